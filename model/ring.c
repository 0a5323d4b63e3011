// SPDX-License-Identifier: MIT
/* What the admin queue's rings and the other queues' have in common. */
#include <sys/param.h>

#include "chip.h"

bool ring_is_valid(uint64_t address, uint64_t completions, uint64_t slots)
{
	return slots && slots <= FERRY_MAX_SLOTS && powerof2(slots) &&
	       (address | completions) % sizeof(uint64_t) == 0;
}

/* Widen a doorbell's 32 bits to a point. A step backwards looks like an overrun. */
bool ring_advance(uint64_t *rung, uint64_t ended, uint32_t slots, uint32_t doorbell)
{
	uint64_t point = *rung + (uint32_t)(doorbell - *rung);

	if (point - ended > slots)
		return false;
	*rung = point;
	return true;
}

bool ring_complete(struct ferry_model *model, uint64_t completions, uint32_t slots, uint64_t point,
		   const struct ferry_completion *completion)
{
	const size_t body = offsetof(struct ferry_completion, point);
	uint64_t slot = completions + FERRY_SLOT(point, slots) * sizeof(*completion);
	const struct ferry_bus *bus = &model->bus;

	return bus->write(bus->opaque, slot, completion, body) &&
	       bus->write(bus->opaque, slot + body, &completion->point, sizeof(completion->point));
}
