// SPDX-License-Identifier: MIT
/* Contexts live through a suspend to RAM. wake.py runs this, and ends the sleep. */
#include "fixture.h"

#define BYTES (3 * MIB)

static int try_suspend(void)
{
	must(!try_write_text("/sys/power/mem_sleep", "deep"));
	return try_write_text("/sys/power/state", "mem");
}

FERRY_TEST(contexts_survive)
{
	struct buffer host = host_buffer(c, BYTES), device = device_buffer(c, BYTES);
	struct test_args args = { .out = device_buffer(c, PAGE).address, .n = 1000000 };
	struct drm_ferry_sync busy;
	struct client other, failed;
	uint64_t point;

	for (size_t i = 0; i < BYTES / sizeof(uint32_t); i++)
		host.words[i] = i;
	ASSERT_EQ(0, run(c, copy_job(c, device.address, host.address, BYTES)));
	memset(host.words, 0, BYTES);
	client_open(&failed, 0);
	ASSERT_EQ(-EIO, run(&failed, fill_job(&failed, 0, 0, PAGE)));

	/* One job is on the chip, and another waits for it in the scheduler. */
	client_open(&other, 0);
	busy = point_of(c->queue, submit(c, c->queue, launch_job(c, TEST_ENTRY_DELAY, 400, args)));
	point = submit_after(&other, other.queue, (struct drm_ferry_job){},
			     import_fence(&other, export_point(c, busy)));
	ASSERT_EQ(0, try_suspend());

	EXPECT_EQ(0, finish(c, c->queue, busy.point).error);
	EXPECT_EQ(0, finish(&other, other.queue, point).error);
	ASSERT_EQ(0, run(c, copy_job(c, host.address, device.address, BYTES)));
	for (size_t i = 0; i < BYTES / sizeof(uint32_t); i++)
		ASSERT_EQ(i, host.words[i]);
	ASSERT_EQ(0, run(c, copy_job(c, host.address, args.out, sizeof(uint32_t))));
	EXPECT_EQ(400, host.words[0]);
	EXPECT_TRUE(computes(c) && computes(&other));
	EXPECT_EQ(DRM_FERRY_STATE_FAULT, query_state(&failed).state);
	EXPECT_EQ(0, query_usage(c).resets);
}

TEST_HARNESS_MAIN
