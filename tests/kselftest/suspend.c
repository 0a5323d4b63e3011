// SPDX-License-Identifier: MIT
/* Contexts live through a suspend to RAM. wake.py runs this, and ends the sleep. */
#include "fixture.h"
#include "trace.h"

#define BYTES (3 * MIB)

/* A machine that cannot suspend to RAM can still put its devices to sleep, and wake them. */
static int try_suspend(void)
{
	if (try_write_text("/sys/power/mem_sleep", "deep")) {
		must(!try_write_text("/sys/power/pm_test", "devices"));
		write_number("/sys/module/suspend/parameters/pm_test_delay", 0);
	}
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

FERRY_TEST(chip_that_is_halted_already)
{
	ASSERT_EQ(0, try_write_device(0, "power/control", "auto"));
	client_close(c);
	ASSERT_TRUE(eventually(is_suspended(0)));
	ASSERT_EQ(0, try_suspend());
	EXPECT_TRUE(eventually(is_suspended(0)));
	client_open(c, 0);
	EXPECT_TRUE(computes(c));
}

/* Its four billion lines would take the driver many minutes to synchronise. */
static uint64_t submit_endless_job(struct client *c)
{
	static struct ferry_copy copies[512];
	const uint64_t bytes = 8 * MIB;
	const struct ferry_copy copy = slow_copy(c, device_buffer(c, bytes).address, bytes);

	for (size_t i = 0; i < ARRAY_SIZE(copies); i++)
		copies[i] = copy;
	return submit(c, c->queue, packet_job(c, copies, sizeof(copies)));
}

FERRY_TEST(endless_sync_cannot_hold_up_a_suspend)
{
	const int limit_ms = 500;
	struct client other;
	uint64_t point;

	if (!is_synchronised(c))
		SKIP(return, "the bus needs no synchronisation");
	client_open(&other, 0);
	set_parameter("timeout_ms", limit_ms);
	point = submit_endless_job(c);
	/* While the system stays awake, it may take as long as it needs. */
	usleep(2 * limit_ms * 1000);
	ASSERT_FALSE(has_ended(c->queue, point));

	ASSERT_EQ(0, try_suspend());
	set_parameter("timeout_ms", 0);
	EXPECT_EQ(-ETIMEDOUT, finish(c, c->queue, point).error);
	EXPECT_TRUE(computes(&other));

	/* Nor can it with the watchdog off. */
	point = submit_endless_job(&other);
	usleep(limit_ms * 1000);
	ASSERT_EQ(0, try_suspend());
	EXPECT_EQ(-ETIMEDOUT, finish(&other, other.queue, point).error);
}

/* Return: How often the trace shows pages being allocated inside a callback of the driver. */
static int allocations_in_callbacks(int *callbacks)
{
	FILE *trace = fopen(TRACING "/trace", "re");
	bool inside = false;
	char line[PAGE];
	int count = 0;

	must(trace);
	while (fgets(line, sizeof(line), trace)) {
		if (strstr(line, "device_pm_callback_")) {
			inside = strstr(line, "_start: " DRM_FERRY_NAME " ");
			*callbacks += inside;
		}
		/* Slabs, which are compound pages, may grow for the PCI core's own needs. */
		count += inside && strstr(line, "mm_page_alloc:") && !strstr(line, "__GFP_COMP");
	}
	fclose(trace);
	return count;
}

FERRY_TEST(callbacks_allocate_nothing)
{
	int callbacks = 0;

	device_buffer(c, BYTES);
	/* So that this task runs all callbacks, one after the other. */
	write_number("/sys/power/pm_async", 0);
	write_number(TRACING "/set_event_pid", getpid());
	must(!try_write_text(TRACING "/trace_clock", "global"));
	must(!try_write_text(TRACING "/set_event", "mm_page_alloc"));
	write_number(TRACING "/events/power/device_pm_callback_start/enable", 1);
	write_number(TRACING "/events/power/device_pm_callback_end/enable", 1);
	ASSERT_EQ(0, try_suspend());
	write_number(TRACING "/events/enable", 0);

	EXPECT_EQ(0, allocations_in_callbacks(&callbacks));
	EXPECT_GE(callbacks, 2);
	EXPECT_TRUE(computes(c));
}

TEST_HARNESS_MAIN
