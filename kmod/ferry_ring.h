/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_RING_H
#define FERRY_RING_H

#include <linux/types.h>

#include "ferry_hw.h"

struct ferry_device;

/*
 * A job starts straight from its submit call while fewer than this many are on
 * the chip. The scheduler has as many credits, so the two never overrun a ring.
 */
#define FERRY_RING_SHARE 256
#define FERRY_RING_SLOTS (2 * FERRY_RING_SHARE)

#define FERRY_ENTRIES_BYTES (FERRY_RING_SLOTS * sizeof(struct ferry_entry))
#define FERRY_RING_BYTES (FERRY_ENTRIES_BYTES + FERRY_RING_SLOTS * sizeof(struct ferry_completion))

/**
 * struct ferry_ring - A queue as the chip knows it.
 * @id: Its number on the chip, which the owner picks.
 * @base: What to add to a job's point to get the chip's. It carries on from
 *	the number's last user, so that waits for that one's points stay met.
 * @priority: An &enum ferry_priority.
 * @entries: The entry ring, or NULL once it has been freed.
 * @completions: The completion ring, in the same allocation.
 * @bus: The bus address of @entries.
 */
struct ferry_ring {
	u32 id;
	u64 base;
	enum ferry_priority priority;
	struct ferry_entry *entries;
	struct ferry_completion *completions;
	dma_addr_t bus;
};

static inline u32 ferry_ring_slot(const struct ferry_ring *ring, u64 point)
{
	return FERRY_SLOT(ring->base + point, FERRY_RING_SLOTS);
}

int ferry_ring_alloc(struct ferry_device *fdev, struct ferry_ring *ring);
void ferry_ring_free(struct ferry_device *fdev, struct ferry_ring *ring);
void ferry_ring_doorbell(struct ferry_device *fdev, struct ferry_ring *ring, u64 point);
bool ferry_ring_read(struct ferry_ring *ring, u64 point, struct ferry_completion *completion);

#endif /* FERRY_RING_H */
