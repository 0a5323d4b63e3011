// SPDX-License-Identifier: MIT
/* Any register accesses, with faked faults: the chip survives, and still resets. */
#include "guest.h"

static uint64_t take_offset(struct input *input)
{
	const uint64_t blocks[] = { 0, 0, FERRY_REG_QUEUES, FERRY_REG_INFO,
				    FERRY_REGISTERS_SIZE - 2 * FERRY_QUEUE_STRIDE };
	uint64_t block = blocks[take(input, 1) % (sizeof(blocks) / sizeof(*blocks))];

	return take_or(input, block + take(input, 1) % 16 * sizeof(uint32_t));
}

static uint32_t take_value(struct input *input)
{
	const uint32_t values[] = { 0,
				    1,
				    2,
				    4,
				    RIG_SLOTS,
				    RIG_ADDRESS(commands),
				    RIG_ADDRESS(admin_completions),
				    RIG_ADDRESS(entries) };

	return take_or(input, values[take(input, 1) % (sizeof(values) / sizeof(*values))]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };

	guest_start();
	while (input.size) {
		uint64_t action = take(&input, 1) % 16, offset = take_offset(&input);

		if (action < 10)
			rig_write(offset, take_value(&input));
		else if (action < 13)
			rig_read(offset);
		else if (action < 15)
			usleep(1); /* The chip's threads get a turn. */
		else
			ferry_model_inject(rig.model,
					   offset / sizeof(uint32_t) % FERRY_INJECT_COUNT, 1);
	}
	for (unsigned int i = 0; i < FERRY_INJECT_COUNT; i++)
		ferry_model_inject(rig.model, i, 0);

	/* A new chip, since an interrupt on its way would miscount the next input's commands. */
	ferry_model_reset(rig.model);
	fuzz_check(rig_read(FERRY_REG_STATUS) == 0 && rig_read(FERRY_REG_ID) == FERRY_ID);
	rig_stop();
	return 0;
}
