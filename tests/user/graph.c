// SPDX-License-Identifier: MIT
/*
 * A seeded random graph of copies and fills across queues, against the CPU. Only the
 * dependencies that the data needs order the jobs. Usage: graph [FIRST_SEED [SEEDS]]
 */
#include <inttypes.h>
#include <unistd.h>

#include "fixture.h"

#define QUEUES 6
#define BLOCKS 12
#define BYTES (32 * KIB)
#define JOBS 1500

struct block {
	struct accel_place place;
	char *plain;
	char *expected;
	accel_event written;
	/* Extended by each reader since. */
	accel_event read;
	/* The latest jobs that pinned it for writing, if those must be few. */
	accel_event pinned[DEBUG_WRITE_PINS];
	unsigned int pins;
};

static struct rig rig;
static bool has_dma_debugging;

static void block_init(struct block *block, int index)
{
	*block = (struct block){ .expected = zeroes(BYTES) };
	if (index % 6 == 0) {
		block->plain = zeroes(BYTES);
		block->place = accel_host(block->plain);
	} else {
		block->place.buffer = rig_buffer(&rig, BYTES, index % 3 ? 0 : ACCEL_BUFFER_HOST);
	}
}

static struct accel_place at(struct block *block, uint64_t offset)
{
	return accel_at(block->place.buffer, block->place.offset + offset);
}

static void limit_pins(struct block *block)
{
	accel_event *oldest = &block->pinned[block->pins++ % DEBUG_WRITE_PINS];

	must(accel_wait_group_events(1, oldest));
	*oldest = block->written;
	accel_event_retain(*oldest);
}

static void add_job(struct accel_queue *queue, struct block *dst, struct block *src, uint64_t *seed)
{
	uint64_t to = random_below(seed, BYTES / 4), from = random_below(seed, BYTES / 4);
	struct accel_shape shape = random_shape(seed, BYTES * 3 / 4);
	accel_event before[] = { dst->written, dst->read, src->written };

	must(accel_queue_depend(queue, ARRAY_SIZE(before), before));
	accel_event_release(dst->written);
	accel_event_release(dst->read);
	dst->written = NULL;
	dst->read = NULL;

	if (dst == src) {
		must(accel_async_fill_3d(queue, at(dst, to), seed, 7, &shape, &dst->written));
		reference_fill(dst->expected + to, seed, 7, &shape);
	} else {
		must(accel_async_copy_3d(queue, at(dst, to), at(src, from), &shape, &dst->written));
		must(accel_async_marker(queue, &src->read));
		reference_copy(dst->expected + to, src->expected + from, &shape);
	}
	if (dst->plain && has_dma_debugging)
		limit_pins(dst);
}

static bool block_finish(struct block *block)
{
	static char result[BYTES];
	bool right;

	must(accel_wait_group_events(1, &block->written));
	must(accel_wait_group_events(1, &block->read));
	must(accel_wait_group_events(DEBUG_WRITE_PINS, block->pinned));
	must(accel_async_copy(rig.queue, accel_host(result), block->place, BYTES, NULL));
	must(accel_queue_finish(rig.queue));
	right = !memcmp(result, block->expected, BYTES);
	accel_buffer_destroy(block->place.buffer);
	free(block->plain);
	free(block->expected);
	return right;
}

static bool run_graph(uint64_t seed)
{
	struct accel_queue *queues[QUEUES];
	struct block blocks[BLOCKS];
	bool right = true;

	for (int i = 0; i < QUEUES; i++)
		queues[i] = rig_queue(&rig);
	for (int i = 0; i < BLOCKS; i++)
		block_init(&blocks[i], i);
	accel_batch_begin(queues[0]);

	for (int i = 0; i < JOBS; i++) {
		struct accel_queue *queue = queues[random_below(&seed, QUEUES)];
		struct block *dst = &blocks[random_below(&seed, BLOCKS)];
		struct block *src = &blocks[random_below(&seed, BLOCKS)];

		/* A long job makes this queue lag, so that a lost dependency shows. */
		if (!random_below(&seed, 50)) {
			struct accel_buffer *ballast = rig_buffer(&rig, MIB, 0);

			must(accel_async_fill(queue, accel_at(ballast, 0), "x", 1, MIB, NULL));
			accel_buffer_destroy(ballast);
		}
		add_job(queue, dst, src, &seed);
	}

	for (int i = 0; i < BLOCKS; i++)
		right &= block_finish(&blocks[i]);
	for (int i = 0; i < QUEUES; i++)
		accel_queue_destroy(queues[i]);
	return right;
}

int main(int argc, char **argv)
{
	uint64_t first = argc > 1 ? strtoull(argv[1], NULL, 0) : 1;
	uint64_t seeds = argc > 2 ? strtoull(argv[2], NULL, 0) : 3;

	rig_open(&rig, 0);
	has_dma_debugging = !access("/sys/kernel/debug/dma-api", F_OK);
	for (uint64_t seed = first; seed < first + seeds; seed++)
		tap_ok(run_graph(seed), "the graph of seed %" PRIu64 " matches the CPU", seed);
	rig_close(&rig);
	return tap_done();
}
