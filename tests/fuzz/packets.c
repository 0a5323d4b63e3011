// SPDX-License-Identifier: MIT
/* User space's packets: every job ends, and touches only its own context. */
#include "guest.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t packets[RIG_PACKET_BYTES / RIG_QUEUES] = {};
	struct input input = { data, size };
	struct ferry_completion completion;
	size_t bytes;

	guest_start();
	do {
		guest_take_packets(&input, packets, sizeof(packets), &bytes);
		completion = rig_run(VICTIM, packets, bytes);
		fuzz_check(completion.point == rig.points[VICTIM]);
		fuzz_check(completion.cause < FERRY_CAUSE_COUNT);
	} while (input.size && !completion.cause);
	guest_check_bystander();
	return 0;
}
