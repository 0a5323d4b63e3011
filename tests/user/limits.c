// SPDX-License-Identifier: MIT
/* The stated limits are the true ones, and reaching one loses nothing. */
#include "fixture.h"

#define LIVE_JOBS 20000

static struct rig rig;

static void test_queues(void)
{
	struct accel_queue **queues = zeroes(rig.info.max_queues * sizeof(*queues)), *extra;
	struct accel_image *image = NULL;

	for (uint32_t i = 1; i < rig.info.max_queues; i++)
		queues[i] = rig_queue(&rig);
	tap_eq(accel_queue_create(rig.context, &extra), -ENOSPC, "a context has %u queues",
	       rig.info.max_queues);
	tap_eq(accel_image_create(rig.context, test_image, sizeof(test_image), &image), 0,
	       "an image needs none of them");
	accel_image_destroy(image);
	accel_queue_destroy(queues[1]);
	tap_eq(accel_queue_create(rig.context, &queues[1]), 0, "releasing one makes room");
	for (uint32_t i = 0; i < rig.info.max_queues; i++)
		accel_queue_destroy(queues[i]);
	free(queues);
}

static void test_contexts(void)
{
	struct accel_context **contexts = zeroes(rig.info.max_contexts * sizeof(*contexts));
	uint32_t made = 0;
	int error;

	while (!(error = accel_context_create(rig.device, &contexts[made])))
		made++;
	tap_eq(error, -ENOSPC, "contexts run out");
	tap_eq(made + 1, rig.info.max_contexts, "at the stated limit");
	tap_ok(rig_works(&rig), "the first still works");
	while (made)
		accel_context_destroy(contexts[--made]);
	free(contexts);
}

static void test_memory(void)
{
	uint64_t most = rig.info.memory_bytes - MIB;
	struct accel_buffer *large = rig_buffer(&rig, most, 0), *extra;
	accel_event event = NULL;
	struct gate gate;

	tap_eq(accel_buffer_create(rig.context, 2 * MIB, 0, &extra), -ENOMEM,
	       "device memory runs out");
	tap_ok(rig_works(&rig), "the context goes on working");

	gate_close(&gate, &rig);
	must(accel_async_fill(rig.queue, accel_at(large, most - 1), "x", 1, 1, &event));
	accel_buffer_destroy(large);
	tap_eq(accel_buffer_create(rig.context, most, 0, &extra), -ENOMEM,
	       "a job keeps a released buffer alive");
	gate_open(&gate);
	tap_eq(accel_wait_group_events(1, &event), 0, "and can use it");
	tap_eq(accel_buffer_create(rig.context, most, 0, &extra), 0, "then the memory is free");
	accel_buffer_destroy(extra);
}

/* Buffers of many sizes come and go, and must neither overlap nor use the window up. */
static void test_churn(void)
{
	struct accel_buffer *buffers[32] = {};
	uint64_t seed = 5;
	bool apart = true;

	for (int turn = 0; turn < 2000; turn++) {
		uint64_t slot = random_below(&seed, ARRAY_SIZE(buffers)), start, size;

		size = 1 +
		       random_below(&seed, rig.info.memory_bytes / 64 >> random_below(&seed, 12));
		accel_buffer_destroy(buffers[slot]);
		buffers[slot] = rig_buffer(&rig, size, 0);
		start = accel_buffer_address(buffers[slot]);
		for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
			uint64_t other = buffers[i] && i != slot ?
						 accel_buffer_address(buffers[i]) :
						 0;

			apart &= !other || other >= start + size ||
				 start >= other + accel_buffer_size(buffers[i]);
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		accel_buffer_destroy(buffers[i]);
	tap_ok(apart, "buffers never overlap");
}

static void test_jobs(void)
{
	struct accel_buffer *words = rig_buffer(&rig, LIVE_JOBS * sizeof(uint32_t), 0);
	struct accel_launch launch = rig_kernel(&rig, TEST_ENTRY_EMPTY, 1, NULL);
	void *args = zeroes(rig.info.max_args_bytes);
	static uint32_t result[LIVE_JOBS];
	struct gate gate;
	bool right = true;

	launch.args = args;
	launch.args_bytes = rig.info.max_args_bytes;
	gate_close(&gate, &rig);
	for (uint32_t i = 0; i < LIVE_JOBS; i++) {
		must(accel_async_fill(rig.queue, accel_at(words, i * sizeof(i)), &i, sizeof(i),
				      sizeof(i), NULL));
		if (i % 100 == 0)
			must(accel_async_launch(rig.queue, &launch, sizeof(launch), NULL));
	}
	tap_ok(rig.info.max_jobs_in_flight < LIVE_JOBS, "jobs past the ring's size do not block");
	gate_open(&gate);
	rig_read(&rig, words, result, sizeof(result));
	for (uint32_t i = 0; i < LIVE_JOBS; i++)
		right &= result[i] == i;
	tap_ok(right, "and each of them runs");
	accel_buffer_destroy(words);
	free(args);
}

int main(void)
{
	rig_open(&rig, 0);
	test_queues();
	test_contexts();
	test_memory();
	test_churn();
	test_jobs();
	rig_close(&rig);
	return tap_done();
}
