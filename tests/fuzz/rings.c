// SPDX-License-Identifier: MIT
/* A hostile driver's commands, entries and page tables: the chip survives, and still resets. */
#include "guest.h"

static void act(struct input *input, size_t *packets_bytes)
{
	const size_t table_words = RIG_ADDRESS(packets) / sizeof(uint64_t);
	uint64_t action = take(input, 1) % 8, *word;
	uint32_t queue = take(input, 1) % RIG_QUEUES;
	struct ferry_command command;

	if (action < 3) {
		rig_submit(queue, guest_take_entry(input, *packets_bytes));
	} else if (action < 6) {
		command = guest_take_command(input);
		rig_post_command(&command);
		/* Sometimes it races with what follows. */
		if (action < 5 && rig_read(FERRY_REG_STATUS) == FERRY_STATUS_ENABLED)
			rig_await_command();
	} else if (action == 6) {
		guest_take_packets(input, rig.bus.packets, RIG_PACKET_BYTES, packets_bytes);
	} else {
		word = (uint64_t *)&rig.bus +
		       take_or(input, queue * FERRY_TABLE_WORDS + take(input, 1) % 16) %
			       table_words;
		*word = take_or(input, take(input, 2));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	size_t packets_bytes = 0;

	guest_start();
	rig_add_queue(VICTIM, RIG_QUEUES - 1);
	rig_write(FERRY_REG_IRQ_DELAY, 1);
	while (input.size) {
		rig_write(FERRY_REG_IRQ_ARM, 1);
		act(&input, &packets_bytes);
	}
	return 0;
}
