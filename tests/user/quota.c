// SPDX-License-Identifier: MIT
/* The limit on a context's device memory, which the manifest sets. */
#include "fixture.h"

#define LIMIT (8 * MIB)

int main(void)
{
	struct accel_buffer *most, *more;
	struct rig greedy, other;

	rig_open(&greedy, 0);
	rig_open(&other, 0);
	tap_ok(greedy.info.context_memory_bytes == LIMIT && greedy.info.max_buffer_bytes == LIMIT &&
		       greedy.info.memory_bytes > LIMIT,
	       "the device states the limit");

	most = rig_buffer(&greedy, LIMIT - MIB, 0);
	refused(accel_buffer_create(greedy.context, MIB + 1, 0, &more), -ENOMEM, "--context-memory",
		"a context cannot pass it");
	tap_ok(rig_works(&greedy), "and goes on working");
	accel_buffer_destroy(rig_buffer(&greedy, 2 * LIMIT, ACCEL_BUFFER_HOST));
	tap_eq(accel_buffer_create(other.context, LIMIT - MIB, 0, &more), 0,
	       "another has its own share");
	accel_buffer_destroy(more);

	accel_buffer_destroy(most);
	tap_eq(accel_buffer_create(greedy.context, LIMIT - MIB, 0, &most), 0,
	       "what is released can be used again");
	accel_buffer_destroy(most);
	rig_close(&other);
	rig_close(&greedy);
	return tap_done();
}
