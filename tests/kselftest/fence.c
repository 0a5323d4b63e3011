// SPDX-License-Identifier: MIT
/* Points, fences and their errors: between queues, contexts, devices and drivers. */
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <sys/epoll.h>

#include "fixture.h"

/* Long enough for a job that is wrongly free to run to have ended, as a rule. */
#define SETTLE_MS 50
#define HIGH_POINT (1ULL << 40)
/* Half of the watchdog's period, after which it rings a doorbell that was left out. */
#define PROMPT_MS 50

static const struct drm_ferry_job nothing;

static bool is_held(struct client *c, struct queue q, uint64_t point)
{
	return try_wait(c, point_of(q, point), SETTLE_MS) == -ETIME && !has_ended(q, point);
}

/* Return: A sync_file of a job that has faulted, or soon will. */
static int faulting_fence(struct client *other, struct drm_ferry_sync after)
{
	uint64_t point = submit_after(other, other->queue, fill_job(other, 0, 0, PAGE), after);

	return export_point(other, point_of(other->queue, point));
}

FERRY_TEST(status_and_timestamps)
{
	struct drm_ferry_job launch = launch_job(c, TEST_ENTRY_EMPTY, 1, (struct test_args){});
	struct buffer buffer = device_buffer(c, MIB);
	uint64_t before = query_time(c);
	struct drm_ferry_status fill, kernel;

	submit(c, c->queue, fill_job(c, buffer.address, 1, MIB));
	submit(c, c->queue, launch);
	/* With no system call to help it along. */
	ASSERT_TRUE(eventually(has_ended(c->queue, 2)));
	fill = c->queue.status[0];
	kernel = c->queue.status[1];

	EXPECT_EQ(0, fill.error | kernel.error);
	EXPECT_NE(0, fill.engines);
	EXPECT_EQ(0, fill.flags);
	EXPECT_EQ(DRM_FERRY_STATUS_CORES, kernel.flags);
	EXPECT_LE(before, fill.start_ns);
	EXPECT_LT(fill.start_ns, fill.end_ns);
	EXPECT_LE(fill.end_ns, kernel.start_ns);
	EXPECT_LE(kernel.end_ns, query_time(c));
}

FERRY_TEST(timeline_has_64_bit_points)
{
	struct drm_ferry_sync low = { .handle = syncobj_create(c), .point = 1 };
	struct drm_ferry_sync high = { .handle = low.handle, .point = HIGH_POINT + 1 };
	struct queue second = queue_create(c, 1);
	uint64_t reached = 0;
	struct drm_syncobj_timeline_array query = { address_of(&low.handle), address_of(&reached),
						    1, 0 };
	struct drm_syncobj_timeline_wait wait = {
		.handles = address_of(&high.handle),
		.points = address_of(&high.point),
		.timeout_nsec = now_ns() + PATIENCE_MS * MS,
		.count_handles = 1,
	};
	struct gate gate;

	gate_create(&gate, 0);
	ASSERT_EQ(0, run(c, (struct drm_ferry_job){ .out_syncs = array_of(&low, 1) }));
	submit_after(c, c->queue, (struct drm_ferry_job){ .out_syncs = array_of(&high, 1) },
		     import_fence(c, gate_fence(&gate)));
	submit_after(c, second, nothing, high);
	EXPECT_EQ(0, try_wait(c, low, 0));
	EXPECT_TRUE(is_held(c, second, 1));

	gate_open(&gate);
	EXPECT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT, &wait));
	EXPECT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_SYNCOBJ_QUERY, &query));
	EXPECT_EQ(high.point, reached);
	EXPECT_EQ(0, finish(c, second, 1).error);
}

FERRY_TEST(timeline_point_waits_for_earlier_ones)
{
	struct drm_ferry_sync first = { .handle = syncobj_create(c), .point = 1 };
	struct drm_ferry_sync second = { .handle = first.handle, .point = 2 };
	struct queue held = queue_create(c, 1), last = queue_create(c, 1);
	struct gate gate;
	int fence;

	gate_create(&gate, 0);
	submit_after(c, held, (struct drm_ferry_job){ .out_syncs = array_of(&first, 1) },
		     import_fence(c, gate_fence(&gate)));
	ASSERT_EQ(0, run(c, (struct drm_ferry_job){ .out_syncs = array_of(&second, 1) }));
	submit_after(c, last, nothing, second);
	fence = export_point(c, second);
	EXPECT_TRUE(is_held(c, last, 1));
	EXPECT_FALSE(is_readable(fence, 0));

	gate_open(&gate);
	EXPECT_EQ(0, finish(c, last, 1).error);
	EXPECT_EQ(1, fence_result(fence));
}

FERRY_TEST(wait_for_all_or_any)
{
	struct queue held = queue_create(c, 1);
	struct drm_ferry_sync points[] = { point_of(held, 1), point_of(c->queue, 1) };
	struct drm_ferry_wait wait = { array_of(points, 2), INT64_MAX, DRM_FERRY_WAIT_ANY, 0 };
	struct gate gate;

	gate_create(&gate, 0);
	submit_after(c, held, nothing, import_fence(c, gate_fence(&gate)));
	submit(c, c->queue, nothing);
	EXPECT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_FERRY_WAIT, &wait));
	EXPECT_EQ(1, wait.first);

	wait.flags = 0;
	wait.deadline_ns = now_ns() + SETTLE_MS * MS;
	EXPECT_EQ(-ETIME, try_ioctl(c->fd, DRM_IOCTL_FERRY_WAIT, &wait));
	EXPECT_GE(now_ns(), wait.deadline_ns);
	EXPECT_EQ(-ETIME, try_wait(c, points[0], 0));

	gate_open(&gate);
	wait.deadline_ns = INT64_MAX;
	EXPECT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_FERRY_WAIT, &wait));
	EXPECT_TRUE(has_ended(held, 1));
}

FERRY_TEST(sync_file_works_with_epoll_in_another_process)
{
	struct gate gate;
	pid_t child;
	int fence;

	gate_create(&gate, 0);
	fence = gate_fence(&gate);
	EXPECT_EQ(FD_CLOEXEC, fcntl(fence, F_GETFD));
	child = fork();
	if (!child) {
		struct epoll_event event = { .events = EPOLLIN };
		int epoll = epoll_create1(0);

		must(!epoll_ctl(epoll, EPOLL_CTL_ADD, fence, &event));
		must(epoll_wait(epoll, &event, 1, PATIENCE_MS) == 1);
		_exit(!has_ended(gate.client.queue, gate.point));
	}
	EXPECT_FALSE(is_readable(fence, SETTLE_MS));
	gate_open(&gate);
	EXPECT_EQ(0, exit_status(child));
}

FERRY_TEST(waits_for_merged_fences_of_two_devices)
{
	struct sync_merge_data merge = {};
	struct gate gates[2];

	gate_create(&gates[0], 0);
	gate_create(&gates[1], 1);
	merge.fd2 = gate_fence(&gates[1]);
	ASSERT_EQ(0, try_ioctl(gate_fence(&gates[0]), SYNC_IOC_MERGE, &merge));
	submit_after(c, c->queue, nothing, import_fence(c, merge.fence));

	gate_open(&gates[0]);
	EXPECT_TRUE(is_held(c, c->queue, 1));
	gate_open(&gates[1]);
	EXPECT_EQ(0, finish(c, c->queue, 1).error);
}

FERRY_TEST(fence_outlives_its_file)
{
	struct sync_fence_info detail = {};
	struct sync_file_info info = { .num_fences = 1, .sync_fence_info = address_of(&detail) };
	struct gate gate;
	int running, waiting;

	gate_create(&gate, 0);
	running = gate_fence(&gate);
	submit_after(c, c->queue, nothing, import_fence(c, dup(running)));
	waiting = export_point(c, point_of(c->queue, 1));

	/* Later kernels give a fence's driver only until it signals. */
	ASSERT_EQ(0, try_ioctl(running, SYNC_IOC_FILE_INFO, &info));
	EXPECT_STREQ(DRM_FERRY_NAME, detail.driver_name);

	/* What it waits for has not signalled, and must not hold up the close. */
	client_close(c);
	EXPECT_FALSE(is_readable(waiting, SETTLE_MS));
	client_close(&gate.client);
	EXPECT_EQ(-ECANCELED, fence_result(waiting));
	ASSERT_EQ(0, try_ioctl(running, SYNC_IOC_FILE_INFO, &info));
	EXPECT_EQ(-ECANCELED, info.status);
	EXPECT_EQ(-ECANCELED, detail.status);
}

/* One job waits for the gate, one follows it in its queue, and one in another queue. */
FERRY_TEST(cancelled_fences_signal_after_their_dependencies)
{
	struct queue held = queue_create(c, 2), chained = queue_create(c, 1);
	struct drm_ferry_sync points[] = { point_of(held, 1), point_of(held, 2),
					   point_of(chained, 1) };
	int early[ARRAY_SIZE(points)], late[ARRAY_SIZE(points)];
	struct gate gate;

	gate_create(&gate, 0);
	submit_after(c, held, nothing, import_fence(c, gate_fence(&gate)));
	submit(c, held, nothing);
	submit_after(c, chained, nothing, points[0]);
	for (size_t i = 0; i < ARRAY_SIZE(points); i++)
		early[i] = export_point(c, points[i]);

	/* The points end with the context, so nothing in the program hangs. */
	submit(c, c->queue, fill_job(c, 0, 0, PAGE));
	EXPECT_EQ(-ECANCELED, finish(c, held, 2).error);
	EXPECT_EQ(-ECANCELED, finish(c, chained, 1).error);
	for (size_t i = 0; i < ARRAY_SIZE(points); i++)
		late[i] = export_point(c, points[i]);
	queue_destroy(c, held);
	client_close(c);

	for (size_t i = 0; i < ARRAY_SIZE(points); i++) {
		EXPECT_FALSE(is_readable(early[i], SETTLE_MS));
		EXPECT_FALSE(is_readable(late[i], 0));
	}
	gate_open(&gate);
	for (size_t i = 0; i < ARRAY_SIZE(points); i++) {
		EXPECT_EQ(-ECANCELED, fence_result(early[i]));
		EXPECT_EQ(-ECANCELED, fence_result(late[i]));
	}
}

static uint64_t signal_time(int sync_file)
{
	struct sync_fence_info detail = {};
	struct sync_file_info info = { .num_fences = 1, .sync_fence_info = address_of(&detail) };

	must(is_readable(sync_file, PATIENCE_MS));
	must(!try_ioctl(sync_file, SYNC_IOC_FILE_INFO, &info));
	return detail.timestamp_ns;
}

/* The older queue is the first to be emptied, although it waits for the newer one on the chip. */
FERRY_TEST(killed_fences_signal_in_order)
{
	struct drm_ferry_job spin = launch_job(c, TEST_ENTRY_SPIN, 1, (struct test_args){});
	struct queue newer = queue_create(c, 1);
	int first, second;

	submit_after(c, c->queue, nothing, point_of(newer, submit(c, newer, spin)));
	first = export_point(c, point_of(newer, 1));
	second = export_point(c, point_of(c->queue, 1));
	client_close(c);
	EXPECT_LE(signal_time(first), signal_time(second));
}

/* Far more jobs than a ring holds, or than a kernel stack could signal one inside the other. */
FERRY_TEST(long_row_of_cancelled_fences)
{
	static const struct drm_ferry_job jobs[4 * QUEUE_SLOTS - 1];
	struct queue queue = queue_create(c, ARRAY_SIZE(jobs) + 1);
	struct gate gate;
	int last;

	gate_create(&gate, 0);
	submit_after(c, queue, nothing, import_fence(c, gate_fence(&gate)));
	ASSERT_EQ(0, try_submit(c, queue, jobs, ARRAY_SIZE(jobs), NULL));
	last = export_point(c, point_of(queue, queue.slots));
	client_close(c);
	EXPECT_FALSE(is_readable(last, SETTLE_MS));
	gate_open(&gate);
	EXPECT_EQ(-ECANCELED, fence_result(last));
}

FERRY_TEST(failed_in_sync_fails_only_the_job)
{
	struct queue chained = queue_create(c, 4);
	struct buffer out = host_buffer(c, PAGE);
	struct drm_ferry_job spoil = fill_job(c, out.address, 1, PAGE);
	struct drm_ferry_status status;
	struct drm_ferry_sync bad;
	struct client other;
	struct gate gate;

	gate_create(&gate, 0);
	client_open(&other, 0);
	bad = import_fence(c, faulting_fence(&other, import_fence(&other, gate_fence(&gate))));
	submit_after(c, c->queue, spoil, bad);
	submit_after(c, c->queue, spoil, point_of(c->queue, 1));
	submit_after(c, chained, spoil, point_of(c->queue, 2));
	submit(c, c->queue, nothing);
	gate_open(&gate);

	status = finish(c, chained, 1);
	EXPECT_EQ(-ECANCELED, status.error);
	EXPECT_EQ(DRM_FERRY_STATUS_DEPENDENCY, status.flags);
	EXPECT_EQ(-ECANCELED, finish(c, c->queue, 1).error);
	EXPECT_EQ(-ECANCELED, finish(c, c->queue, 2).error);
	EXPECT_EQ(0, finish(c, c->queue, 3).error);

	/* The error stays with a point that has ended. */
	EXPECT_EQ(-ECANCELED, finish(c, chained, submit_after(c, chained, spoil, bad)).error);
	submit_after(c, chained, spoil, point_of(c->queue, 1));
	EXPECT_EQ(-ECANCELED, finish(c, chained, 3).error);
	EXPECT_EQ(-ECANCELED, fence_result(export_point(c, point_of(c->queue, 1))));
	EXPECT_EQ(1, fence_result(export_point(c, point_of(c->queue, 3))));

	EXPECT_TRUE(all_words_are(out.words, PAGE, 0));
	EXPECT_EQ(DRM_FERRY_STATE_OK, query_state(c).state);
	EXPECT_TRUE(computes(c));
}

FERRY_TEST(timeline_point_carries_its_error)
{
	struct drm_ferry_sync out = { .handle = syncobj_create(c), .point = HIGH_POINT };
	struct drm_ferry_job job = { .out_syncs = array_of(&out, 1) };
	struct client other;

	client_open(&other, 0);
	submit_after(c, c->queue, job,
		     import_fence(c, faulting_fence(&other, point_of(other.queue, 0))));
	EXPECT_EQ(-ECANCELED, finish(c, c->queue, submit_after(c, c->queue, nothing, out)).error);
	EXPECT_EQ(-ECANCELED, fence_result(export_point(c, out)));
}

/* More jobs than a ring holds pass a word along, from one queue to the next. */
FERRY_TEST(queues_chain_in_order)
{
	enum {
		QUEUES = 3,
		STEPS = 1800
	};
	struct buffer words = host_buffer(c, (STEPS + 1) * sizeof(uint32_t));
	struct queue queues[QUEUES];
	struct drm_ferry_sync last;
	struct gate gate;

	for (int i = 0; i < QUEUES; i++)
		queues[i] = queue_create(c, QUEUE_SLOTS);
	words.words[0] = 7;
	gate_create(&gate, 0);
	last = import_fence(c, gate_fence(&gate));
	for (size_t step = 0; step < STEPS; step++) {
		uint64_t from = words.address + step * sizeof(uint32_t);
		struct queue queue = queues[step % QUEUES];

		if (step == STEPS / 2)
			gate_open(&gate);
		last = point_of(queue,
				submit_after(c, queue, copy_job(c, from + 4, from, 4), last));
	}
	ASSERT_EQ(0, try_wait(c, last, PATIENCE_MS));
	EXPECT_TRUE(all_words_are(words.words, words.size, 7));
}

FERRY_TEST(implicit_fences_order_contexts)
{
	struct buffer shared = host_buffer(c, PAGE), imported, result;
	struct drm_ferry_use use = { shared.handle, DRM_FERRY_USE_WRITE };
	struct dma_buf_export_sync_file export = { .flags = DMA_BUF_SYNC_READ };
	struct drm_ferry_job job = fill_job(c, shared.address, 7, PAGE);
	int dmabuf = export_buffer(c, shared);
	struct client reader;
	struct gate gate;

	gate_create(&gate, 0);
	job.buffers = array_of(&use, 1);
	submit_after(c, c->queue, job, import_fence(c, gate_fence(&gate)));
	EXPECT_FALSE(is_readable(dmabuf, 0));
	ASSERT_EQ(0, try_ioctl(dmabuf, DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &export));

	client_open(&reader, 1);
	imported = import_buffer(&reader, dmabuf);
	result = host_buffer(&reader, PAGE);
	job = copy_job(&reader, result.address, imported.address, PAGE);
	use = (struct drm_ferry_use){ .handle = imported.handle };
	job.buffers = array_of(&use, 1);
	submit(&reader, reader.queue, job);
	EXPECT_TRUE(is_held(&reader, reader.queue, 1));

	gate_open(&gate);
	EXPECT_EQ(0, finish(&reader, reader.queue, 1).error);
	EXPECT_TRUE(all_words_are(result.words, PAGE, 7));
	EXPECT_EQ(1, fence_result(export.fd));
}

/* Each queue's fence takes another slot in the reservation, until one finds it full. */
FERRY_TEST(job_lists_a_buffer_twice)
{
	struct buffer shared = host_buffer(c, PAGE);
	struct drm_ferry_use uses[] = { { shared.handle, 0 },
					{ c->packets.handle, 0 },
					{ shared.handle, 0 } };
	struct drm_ferry_job job = { .buffers = array_of(uses, ARRAY_SIZE(uses)) };
	int dmabuf = export_buffer(c, shared);
	struct drm_ferry_sync held;
	struct queue queue;
	struct gate gate;

	gate_create(&gate, 0);
	held = import_fence(c, gate_fence(&gate));
	for (int i = 0; i < 20; i++) {
		uses[0].flags = i % 5 ? DRM_FERRY_USE_WRITE : 0;
		uses[2].flags = i % 5 ? 0 : DRM_FERRY_USE_WRITE;
		queue = queue_create(c, 1);
		submit_after(c, queue, job, held);
		EXPECT_FALSE(is_readable(dmabuf, 0));
	}
	gate_open(&gate);
	EXPECT_EQ(0, finish(c, queue, 1).error);
	EXPECT_TRUE(is_readable(dmabuf, PATIENCE_MS));
}

FERRY_TEST(readers_wait_only_for_writers)
{
	struct buffer shared = host_buffer(c, PAGE);
	struct drm_ferry_use use = { .handle = shared.handle };
	struct drm_ferry_job job = { .buffers = array_of(&use, 1) };
	struct dma_buf_import_sync_file reader = { .flags = DMA_BUF_SYNC_READ };
	struct gate gate;

	gate_create(&gate, 0);
	reader.fd = gate_fence(&gate);
	ASSERT_EQ(0, try_ioctl(export_buffer(c, shared), DMA_BUF_IOCTL_IMPORT_SYNC_FILE, &reader));
	EXPECT_EQ(0, run(c, job));
	use.flags = DRM_FERRY_USE_WRITE;
	EXPECT_TRUE(is_held(c, c->queue, submit(c, c->queue, job)));

	/* An implicit fence's error does not fail the job. */
	client_close(&gate.client);
	EXPECT_EQ(0, finish(c, c->queue, 2).error);
}

/* Debian 12 has no header for vgem's two ioctls. */
struct vgem_attach {
	uint32_t handle, write, fence, pad;
};

struct vgem_signal {
	uint32_t fence, flags;
};

#define VGEM_ATTACH DRM_IOWR(DRM_COMMAND_BASE + 1, struct vgem_attach)
#define VGEM_SIGNAL DRM_IOW(DRM_COMMAND_BASE + 2, struct vgem_signal)

FERRY_TEST(waits_for_another_driver)
{
	struct drm_mode_create_dumb dumb = { .width = PAGE, .height = 1, .bpp = 8 };
	struct drm_ferry_use use = {};
	struct drm_ferry_job job = { .buffers = array_of(&use, 1) };
	struct vgem_attach attach = { .write = 1 };
	struct client vgem = {};

	ASSERT_EQ(0, run_modprobe("--", "vgem"));
	vgem.fd = open("/dev/dri/card0", O_RDWR);
	ASSERT_EQ(0, try_ioctl(vgem.fd, DRM_IOCTL_MODE_CREATE_DUMB, &dumb));
	attach.handle = dumb.handle;
	use.handle = import_buffer(c,
				   export_buffer(&vgem, (struct buffer){ .handle = dumb.handle }))
			     .handle;
	ASSERT_EQ(0, try_ioctl(vgem.fd, VGEM_ATTACH, &attach));

	EXPECT_TRUE(is_held(c, c->queue, submit(c, c->queue, job)));
	ASSERT_EQ(0, try_ioctl(vgem.fd, VGEM_SIGNAL, &(struct vgem_signal){ attach.fence, 0 }));
	EXPECT_EQ(0, finish(c, c->queue, 1).error);
}

FERRY_TEST(batch_starts_although_its_last_job_waits)
{
	struct drm_ferry_sync held;
	struct drm_ferry_job jobs[2] = { [1].in_syncs = array_of(&held, 1) };
	bool prompt = false;
	struct gate gate;

	/* On the other device, so that this one's watchdog is idle between the rounds. */
	gate_create(&gate, 1);
	held = import_fence(c, gate_fence(&gate));
	for (int round = 0; round < 10 && !prompt; round++) {
		struct queue queue = queue_create(c, 2);
		uint64_t before;

		usleep(6 * PROMPT_MS * 1000);
		before = query_time(c);
		ASSERT_EQ(0, try_submit(c, queue, jobs, 2, NULL));
		/* A wait in the driver would ring the doorbell. */
		ASSERT_TRUE(eventually(has_ended(queue, 1)));
		prompt = queue.status[0].start_ns - before < PROMPT_MS * MS;
	}
	EXPECT_TRUE(prompt);
}

FERRY_TEST(queue_holds_as_many_jobs_as_it_has_slots)
{
	static const struct drm_ferry_job jobs[QUEUE_SLOTS / 2];
	struct queue queue = c->queue;
	struct gate gate;

	gate_create(&gate, 0);
	submit_after(c, queue, nothing, import_fence(c, gate_fence(&gate)));
	EXPECT_EQ(0, try_submit(c, queue, jobs, ARRAY_SIZE(jobs), NULL));
	EXPECT_EQ(-EBUSY, try_submit(c, queue, jobs, ARRAY_SIZE(jobs), NULL));

	gate_open(&gate);
	finish(c, queue, queue.slots);
	for (uint64_t point = 1; point <= queue.slots; point++)
		ASSERT_TRUE(has_ended(queue, point) && !queue.status[point - 1].error);
}

TEST_HARNESS_MAIN
