// SPDX-License-Identifier: MIT
/* Copies and fills of every shape, between every kind of memory, against the CPU. */
#include <unistd.h>

#include "fixture.h"

#define BYTES (64 * KIB)
#define SHAPES 40

enum kind {
	DEVICE,
	HOST,
	PINNED,
	PLAIN,
	KINDS
};

static const char *const kind_names[] = { "device", "host buffer", "pinned", "plain pointer" };
static struct rig rig;
static uint64_t seed = 1;

struct memory {
	struct accel_buffer *buffer;
	char *allocation;
	/* NULL for device memory. */
	char *bytes;
	char *expected;
};

static struct accel_place place(const struct memory *memory, uint64_t offset)
{
	return memory->buffer ? accel_at(memory->buffer, offset) :
				accel_host(memory->bytes + offset);
}

static struct memory memory_new(enum kind kind)
{
	struct memory memory = { .expected = random_bytes(BYTES, random_below(&seed, ~0ULL)) };

	if (kind == DEVICE) {
		memory.buffer = rig_buffer(&rig, BYTES, 0);
		rig_write(&rig, memory.buffer, memory.expected, BYTES);
		return memory;
	}
	if (kind == HOST) {
		memory.buffer = rig_buffer(&rig, BYTES, ACCEL_BUFFER_HOST);
		must(accel_buffer_map(memory.buffer, (void **)&memory.bytes));
	} else {
		memory.allocation = zeroes(BYTES + 3);
		memory.bytes = memory.allocation + 3;
	}
	if (kind == PINNED)
		must(accel_buffer_from_pointer(rig.context, memory.bytes, BYTES, 0,
					       &memory.buffer));
	memcpy(memory.bytes, memory.expected, BYTES);
	return memory;
}

static bool memory_is_right(struct memory *memory)
{
	static char copy[BYTES];

	must(accel_queue_finish(rig.queue));
	if (!memory->bytes)
		rig_read(&rig, memory->buffer, copy, BYTES);
	return !memcmp(memory->bytes ?: copy, memory->expected, BYTES);
}

static void memory_free(struct memory *memory)
{
	accel_buffer_destroy(memory->buffer);
	free(memory->allocation);
	free(memory->expected);
}

static void test_copies(enum kind to, enum kind from)
{
	struct memory dst = memory_new(to), src = memory_new(from);
	bool right = true;

	for (int i = 0; i < SHAPES; i++) {
		struct accel_shape shape = random_shape(&seed, BYTES / 2);
		uint64_t a = random_below(&seed, BYTES / 2), b = random_below(&seed, BYTES / 2);

		must(accel_async_copy_3d(rig.queue, place(&dst, a), place(&src, b), &shape, NULL));
		reference_copy(dst.expected + a, src.expected + b, &shape);
		right &= memory_is_right(&dst);
	}
	tap_ok(right && memory_is_right(&src), "copies from %s to %s", kind_names[from],
	       kind_names[to]);
	memory_free(&dst);
	memory_free(&src);
}

static void test_fills(enum kind to)
{
	char *pattern = random_bytes(rig.info.max_pattern_bytes, 2);
	struct memory dst = memory_new(to);
	bool right = true;

	for (int i = 0; i < SHAPES; i++) {
		struct accel_shape shape = random_shape(&seed, BYTES / 2);
		size_t bytes = 1 + random_below(&seed, rig.info.max_pattern_bytes);
		uint64_t at = random_below(&seed, BYTES / 2);

		must(accel_async_fill_3d(rig.queue, place(&dst, at), pattern, bytes, &shape, NULL));
		reference_fill(dst.expected + at, pattern, bytes, &shape);
		right &= memory_is_right(&dst);
	}
	tap_ok(right, "fills of %s", kind_names[to]);
	memory_free(&dst);
	free(pattern);
}

static void test_edges(void)
{
	struct accel_shape broadcast = { 16, BYTES / 16, 1, 0, 0, 16, 0 };
	struct memory dst = memory_new(DEVICE), src = memory_new(PLAIN);
	accel_event event = NULL;

	must(accel_async_copy(rig.queue, place(&dst, BYTES), accel_host(NULL), 0, &event));
	tap_ok(event && !accel_wait_group_events(1, &event) && memory_is_right(&dst),
	       "an empty copy has an event, and moves nothing");
	must(accel_async_copy_3d(rig.queue, place(&dst, 0), place(&src, 0), &broadcast, NULL));
	reference_copy(dst.expected, src.expected, &broadcast);
	tap_ok(memory_is_right(&dst), "a source pitch of 0 repeats a line, up to the last byte");
	must(accel_async_copy(rig.queue, place(&dst, 0), accel_host("constant"), 8, NULL));
	memcpy(dst.expected, "constant", sizeof("constant") - 1);
	tap_ok(memory_is_right(&dst), "read-only memory is a good source");
	memory_free(&dst);
	memory_free(&src);
}

/* The program may write between the lines, and with them the device would share cache lines. */
static void test_gaps(void)
{
	const bool pins = rig.info.backend == ACCEL_BACKEND_DRM && rig.info.host_line_bytes == 1;
	const struct accel_shape stripes = { 1, BYTES / 2, 1, 0, 0, 2, 0 };
	struct memory dst = memory_new(PLAIN);
	struct gate gate;

	gate_close(&gate, &rig);
	must(accel_async_fill_3d(rig.queue, place(&dst, 0), "x", 1, &stripes, NULL));
	reference_fill(dst.expected, "x", 1, &stripes);
	tap_eq(process_status(getpid(), "VmPin") > 0, pins,
	       "a destination with gaps is pinned only on a coherent bus");
	gate_open(&gate);
	tap_ok(memory_is_right(&dst), "and is filled either way");
	memory_free(&dst);
}

int main(void)
{
	rig_open(&rig, 0);
	for (enum kind to = 0; to < KINDS; to++) {
		for (enum kind from = 0; from < KINDS; from++)
			test_copies(to, from);
		test_fills(to);
	}
	test_edges();
	test_gaps();
	rig_close(&rig);
	return tap_done();
}
