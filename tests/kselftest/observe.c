// SPDX-License-Identifier: MIT
/* What can be seen from outside: fdinfo, tracepoints, interrupts, debugfs and devcoredumps. */
#include <linux/sync_file.h>

#include "fixture.h"
#include "trace.h"

#define COREDUMP "/sys/class/devcoredump/devcd*/data"
#define BATCH 8

static const struct drm_ferry_job nothing;

static const char *client_stats(struct client *c)
{
	return read_text("/proc/self/fdinfo/%d", c->fd);
}

static const char *debugfs(const char *name)
{
	const char *text = read_text("/sys/kernel/debug/accel/%s/%s", device_address(0), name);

	must(text);
	return text;
}

FERRY_TEST(fdinfo_has_engine_time)
{
	struct drm_ferry_status fill, launch;
	long copy_ns;

	EXPECT_NE(NULL, strstr(client_stats(c), "drm-driver:\tferry\n"));
	EXPECT_EQ(0, number_after(client_stats(c), "drm-engine-cores:"));
	ASSERT_EQ(0, run(c, launch_job(c, TEST_ENTRY_EMPTY, 1, (struct test_args){})));
	launch = finish(c, c->queue, 1);
	EXPECT_EQ(launch.end_ns - launch.start_ns,
		  number_after(client_stats(c), "drm-engine-cores:"));

	copy_ns = number_after(client_stats(c), "drm-engine-copy:");
	ASSERT_EQ(0, run(c, fill_job(c, device_buffer(c, MIB).address, 1, MIB)));
	fill = finish(c, c->queue, 2);
	EXPECT_EQ(fill.end_ns - fill.start_ns,
		  number_after(client_stats(c), "drm-engine-copy:") - copy_ns);
}

/* Jobs of a fill and a launch each, on more queues than there are engines. */
FERRY_TEST(fdinfo_splits_mixed_and_overlapping_jobs)
{
	struct test_args args = { .out = device_buffer(c, PAGE).address, .n = 1000000 };
	struct buffer buffer = device_buffer(c, 32 * MIB);
	long copy_ns, cores_ns, elapsed_ns, engines;
	struct drm_ferry_job mixed, fill;
	struct queue queues[BATCH];

	ASSERT_TRUE(computes(c));
	fill = fill_job(c, buffer.address, 1, buffer.size);
	mixed = fill;
	mixed.packets_bytes += launch_job(c, TEST_ENTRY_DELAY, 40, args).packets_bytes;
	for (int i = 0; i < BATCH; i++)
		queues[i] = queue_create(c, 1);
	engines = number_after(client_stats(c), "drm-engine-capacity-copy:");

	for (int point = 1; point <= 2; point++) {
		elapsed_ns = -query_time(c);
		copy_ns = -number_after(client_stats(c), "drm-engine-copy:");
		cores_ns = -number_after(client_stats(c), "drm-engine-cores:");
		for (int i = 0; i < BATCH; i++)
			submit(c, queues[i], point == 1 ? mixed : fill);
		for (int i = 0; i < BATCH; i++)
			ASSERT_EQ(0, finish(c, queues[i], point).error);
		copy_ns += number_after(client_stats(c), "drm-engine-copy:");
		cores_ns += number_after(client_stats(c), "drm-engine-cores:");
		elapsed_ns += query_time(c);

		EXPECT_GT(copy_ns, 0);
		EXPECT_LE(copy_ns, engines * elapsed_ns);
		EXPECT_EQ(point == 1, cores_ns > 0);
		EXPECT_LE(cores_ns, elapsed_ns);
	}
}

FERRY_TEST(fdinfo_counts_a_launch_that_runs_and_keeps_it_after_a_fault)
{
	long before;

	submit(c, c->queue, launch_job(c, TEST_ENTRY_SPIN, 1, (struct test_args){}));
	ASSERT_TRUE(eventually(number_after(client_stats(c), "drm-engine-cores:")));
	before = number_after(client_stats(c), "drm-engine-cores:");
	submit(c, queue_create(c, 1), fill_job(c, 0, 0, PAGE));
	ASSERT_EQ(-ECANCELED, finish(c, c->queue, 1).error);
	EXPECT_GT(number_after(client_stats(c), "drm-engine-cores:"), before);
}

FERRY_TEST(fdinfo_has_memory)
{
	struct buffer device = device_buffer(c, 3 * PAGE), host = host_buffer(c, 5 * HOST_PAGE);

	export_buffer(c, host);
	EXPECT_NE(NULL, strstr(client_stats(c), "drm-total-device:\t12 KiB\n"));
	EXPECT_EQ(host.size / 1024, number_after(client_stats(c), "drm-shared-memory:"));
	EXPECT_EQ((c->packets.size + host.size) / 1024,
		  number_after(client_stats(c), "drm-total-memory:"));
	buffer_close(c, device);
	EXPECT_EQ(0, number_after(client_stats(c), "drm-total-device:"));
}

FERRY_TEST(only_the_last_job_of_a_batch_interrupts_at_once)
{
	long client = number_after(client_stats(c), "drm-client-id:"),
	     before = completion_interrupts();
	struct drm_ferry_job jobs[BATCH] = {};

	trace_start();
	ASSERT_EQ(0, try_submit(c, c->queue, jobs, BATCH, NULL));
	ASSERT_EQ(0, run(c, nothing));
	trace_stop();

	for (int point = 1; point <= BATCH + 1; point++) {
		char job[64];

		snprintf(job, sizeof(job), "client=%ld queue=%u point=%d ", client, c->queue.id,
			 point);
		EXPECT_EQ(1, trace_count("ferry_job_submit", "%s", job));
		EXPECT_EQ(1, trace_count("ferry_job_run", "%sbytes=0 lazy=%d", job, point < BATCH));
		EXPECT_EQ(1, trace_count("ferry_job_complete", "%serror=0", job));
	}
	EXPECT_TRUE(eventually(completion_interrupts() > before));
}

FERRY_TEST(deadline_makes_a_job_interrupt_at_once)
{
	struct drm_ferry_sync held;
	struct drm_ferry_job jobs[3] = { { .in_syncs = array_of(&held, 1) } };
	long client = number_after(client_stats(c), "drm-client-id:");
	uint64_t deadline[2] = { now_ns() };
	struct gate gate;
	int fence;

	gate_create(&gate, 0);
	held = import_fence(c, gate_fence(&gate));
	ASSERT_EQ(0, try_submit(c, c->queue, jobs, ARRAY_SIZE(jobs), NULL));
	fence = export_point(c, point_of(c->queue, 2));
	ASSERT_EQ(0, try_ioctl(fence, SET_DEADLINE, deadline));
	trace_start();
	gate_open(&gate);
	finish(c, c->queue, 3);
	trace_stop();

	for (int point = 1; point <= 2; point++)
		EXPECT_EQ(1, trace_count("ferry_job_run",
					 "client=%ld queue=%u point=%d bytes=0 lazy=%d", client,
					 c->queue.id, point, point == 1));
	client_close(c);
	EXPECT_EQ(0, try_ioctl(fence, SET_DEADLINE, deadline));
}

FERRY_TEST(dependent_job_waits_on_the_chip)
{
	struct queue queue;
	struct gate gate;

	gate_create(&gate, 0);
	queue = queue_create(&gate.client, 1);
	trace_start();
	submit_after(&gate.client, queue, nothing, point_of(gate.client.queue, gate.point));
	trace_stop();
	/* Only the host knows when it has synchronised a job's results. */
	EXPECT_EQ(!is_synchronised(c), trace_count("ferry_job_run", "chained=1"));
	EXPECT_FALSE(has_ended(queue, 1));
	gate_open(&gate);
	EXPECT_EQ(0, finish(&gate.client, queue, 1).error);
}

FERRY_TEST(debugfs_shows_queues)
{
	struct gate gate;

	gate_create(&gate, 0);
	ASSERT_EQ(0, run(c, nothing));
	submit_after(c, c->queue, nothing, import_fence(c, gate_fence(&gate)));
	EXPECT_EQ(getpid(), number_after(debugfs("queues"), "pid "));
	EXPECT_NE(NULL, strstr(debugfs("queues"), "submitted 2, started 1, ended 1\n"));
	/* Where memory is synchronised, a worker starts the gate's job. */
	EXPECT_TRUE(eventually(strstr(debugfs("queues"), "submitted 1, started 1, ended 0\n")));
	EXPECT_GT(number_after(debugfs("ping_ns"), ""), 0);
}

FERRY_TEST(devcoredump_tells_of_a_fault)
{
	struct drm_ferry_job job = fill_job(c, 0x5000, 0, PAGE);
	const char *dump;

	/* A device keeps one dump until it is dismissed. */
	while ((dump = find_path(COREDUMP)))
		try_write_text(dump, "1");
	ASSERT_EQ(-EIO, run(c, job));
	ASSERT_TRUE(eventually(find_path(COREDUMP)));

	dump = read_text("%s", find_path(COREDUMP));
	EXPECT_EQ(1, number_after(dump, "ferry devcoredump "));
	EXPECT_EQ(getpid(), number_after(dump, "pid "));
	EXPECT_NE(NULL, strstr(dump, "copy outside the context's memory, address 0x5000,"));
	EXPECT_EQ(job.packets, number_after(dump, "guilty entry: packets "));
	EXPECT_EQ(c->packets.address, number_after(dump, "\nbuffer "));
}

TEST_HARNESS_MAIN
