// SPDX-License-Identifier: MIT
/*
 * A program to trace: it copies data in, streams it through the scratchpad, and copies it out.
 * Usage: tiles TILES TURNS LAUNCHES NAME... A name that starts with "double" has two buffers,
 * one that starts with "trap" faults, and "die" kills the process.
 */
#include <signal.h>

#include "fixture.h"

#define GROUPS 2
#define TILE_BYTES (4 * KIB)

static uint64_t entry_of(const char *name)
{
	if (!strcmp(name, "die"))
		raise(SIGKILL);
	if (!strncmp(name, "trap", strlen("trap")))
		return TEST_ENTRY_TRAP;
	return strncmp(name, "double", strlen("double")) ? TEST_ENTRY_STREAM :
							   TEST_ENTRY_STREAM_DOUBLE;
}

int main(int argc, char **argv)
{
	struct test_args args = { .m = TILE_BYTES };
	struct accel_buffer *src, *dst;
	uint64_t launches, bytes;
	char *in, *out;
	struct rig rig;

	tap_require(argc > 4);
	args.n = strtoull(argv[1], NULL, 0);
	args.b = strtoull(argv[2], NULL, 0);
	launches = strtoull(argv[3], NULL, 0);
	bytes = GROUPS * args.n * TILE_BYTES;
	in = random_bytes(bytes, 1);
	out = zeroes(bytes);

	rig_open(&rig, 0);
	src = rig_buffer(&rig, bytes, 0);
	dst = rig_buffer(&rig, bytes, 0);
	args.a = accel_buffer_address(src);
	args.out = accel_buffer_address(dst);
	rig_write(&rig, src, in, bytes);
	for (int i = 4; i < argc; i++) {
		struct accel_launch launch = rig_kernel(&rig, entry_of(argv[i]), GROUPS, &args);

		launch.name = argv[i];
		launch.scratchpad_bytes = 2 * TILE_BYTES;
		for (uint64_t turn = 0; turn < launches; turn++)
			must(accel_async_launch(rig.queue, &launch, sizeof(launch), NULL));
		must(accel_queue_finish(rig.queue));
	}
	rig_read(&rig, dst, out, bytes);
	tap_require(!memcmp(in, out, bytes));
	puts("right");

	/* Nothing on the device is released, as in many programs. */
	fflush(stdout);
	_Exit(EXIT_SUCCESS);
}
