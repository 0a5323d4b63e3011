// SPDX-License-Identifier: MIT
/* Kinds of queue: priorities, long-running queues, and the limit on a shared fence. */
#include <sys/mman.h>

#include "fixture.h"
#include "nobody.h"

#define LIMIT_MS 1000
#define SLOTS 16

static const struct drm_ferry_job nothing;

static int try_queue(struct client *c, uint32_t flags, struct queue *queue)
{
	struct drm_ferry_queue_create args = { .slots = SLOTS, .flags = flags };
	int error = try_ioctl(c->fd, DRM_IOCTL_FERRY_QUEUE_CREATE, &args);

	if (error)
		return error;
	*queue = (struct queue){ args.queue, SLOTS, args.mmap_offset,
				 mmap(NULL, SLOTS * sizeof(*queue->status), PROT_READ, MAP_SHARED,
				      c->fd, (off_t)args.mmap_offset) };
	must(queue->status != MAP_FAILED);
	return 0;
}

static struct queue queue_with(struct client *c, uint32_t flags)
{
	struct queue queue;

	must(!try_queue(c, flags, &queue));
	return queue;
}

/* A launch that makes progress for ever. */
static struct drm_ferry_job endless_job(struct client *c)
{
	struct test_args args = { .out = device_buffer(c, PAGE).address, .n = 100000 };

	return launch_job(c, TEST_ENTRY_DELAY, 1ULL << 40, args);
}

static long tasks(void)
{
	return number_after(read_text("/proc/loadavg"), "/");
}

FERRY_TEST(queues_take_no_kernel_threads)
{
	uint32_t count = query_limits(c).context_queues - 1;
	long before = tasks();

	for (uint32_t i = 0; i < count; i++)
		queue_with(c, 0);
	EXPECT_LT(tasks() - before, (long)count / 2);
}

FERRY_TEST(high_priority_needs_privilege)
{
	const uint32_t both = DRM_FERRY_QUEUE_LOW_PRIORITY | DRM_FERRY_QUEUE_HIGH_PRIORITY;
	struct queue queue;

	EXPECT_EQ(-EINVAL, try_queue(c, both, &queue));
	EXPECT_EQ(-EINVAL, try_queue(c, DRM_FERRY_QUEUE_LONG_RUNNING << 1, &queue));
	EXPECT_EQ(0, try_queue(c, DRM_FERRY_QUEUE_HIGH_PRIORITY, &queue));

	ASSERT_EQ(0, setuid(NOBODY));
	EXPECT_EQ(-EPERM, try_queue(c, DRM_FERRY_QUEUE_HIGH_PRIORITY, &queue));
	EXPECT_EQ(0, try_queue(c, DRM_FERRY_QUEUE_LOW_PRIORITY, &queue));
	EXPECT_EQ(0, try_queue(c, DRM_FERRY_QUEUE_LONG_RUNNING, &queue));
}

FERRY_TEST(priorities_reach_the_chip)
{
	struct drm_ferry_job empty = launch_job(c, TEST_ENTRY_EMPTY, 1, (struct test_args){});
	struct queue low = queue_with(c, DRM_FERRY_QUEUE_LOW_PRIORITY);
	struct queue high = queue_with(c, DRM_FERRY_QUEUE_HIGH_PRIORITY);

	submit(c, low, endless_job(c));
	EXPECT_EQ(-ETIME, try_wait(c, point_of(low, 1), LIMIT_MS / 10));
	EXPECT_EQ(0, run(c, empty));
	submit(c, c->queue, endless_job(c));
	EXPECT_EQ(-ETIME, try_wait(c, point_of(low, 1), LIMIT_MS / 10));
	EXPECT_EQ(0, finish(c, high, submit(c, high, empty)).error);
}

FERRY_TEST(long_running_fences_stay_inside)
{
	struct queue lasting = queue_with(c, DRM_FERRY_QUEUE_LONG_RUNNING);
	struct drm_ferry_sync point = point_of(lasting, submit(c, lasting, nothing));
	struct drm_ferry_sync out = { .handle = syncobj_create(c) };
	struct drm_ferry_use use = { .handle = host_buffer(c, PAGE).handle };
	struct drm_ferry_job signals = { .out_syncs = array_of(&out, 1) };
	struct drm_ferry_job waits = { .in_syncs = array_of(&point, 1) };
	struct drm_ferry_job lists = { .buffers = array_of(&use, 1) };
	struct drm_ferry_export export = { .point = point };

	EXPECT_EQ(0, try_wait(c, point, PATIENCE_MS));
	EXPECT_EQ(-EOPNOTSUPP, try_ioctl(c->fd, DRM_IOCTL_FERRY_EXPORT, &export));
	EXPECT_EQ(-EOPNOTSUPP, try_submit(c, lasting, &signals, 1, NULL));
	EXPECT_EQ(-EOPNOTSUPP, try_submit(c, lasting, &lists, 1, NULL));
	EXPECT_EQ(-EOPNOTSUPP, try_submit(c, c->queue, &waits, 1, NULL));
	EXPECT_EQ(0, try_submit(c, queue_with(c, DRM_FERRY_QUEUE_LONG_RUNNING), &waits, 1, NULL));

	point = point_of(c->queue, submit(c, c->queue, signals));
	EXPECT_EQ(0, finish(c, lasting, submit(c, lasting, waits)).error);
}

/* Leave a shared fence no more than the watchdog's own time. */
static void shorten_limit(struct client *c)
{
	must(computes(c));
	set_parameter("fence_timeout_ms", 1);
	set_parameter("timeout_ms", LIMIT_MS);
}

#define LIMIT_TEST(name)                                                               \
	static void limit_##name(struct __test_metadata *_metadata, struct client *c); \
	FERRY_TEST(name)                                                               \
	{                                                                              \
		shorten_limit(c);                                                      \
		limit_##name(_metadata, c);                                            \
	}                                                                              \
	static void limit_##name(struct __test_metadata *_metadata, struct client *c)

static bool is_spared(struct client *c, struct queue on, uint64_t point)
{
	return try_wait(c, point_of(on, point), 2L * LIMIT_MS) == -ETIME;
}

static void expect_overdue(struct __test_metadata *_metadata, struct client *c, struct queue on,
			   uint64_t point)
{
	struct drm_ferry_status status = finish(c, on, point);

	EXPECT_EQ(-ETIMEDOUT, status.error);
	EXPECT_EQ(FERRY_CAUSE_OVERDUE, status.cause);
	EXPECT_EQ(DRM_FERRY_STATE_TIMEOUT, query_state(c).state);
}

LIMIT_TEST(limit_starts_at_the_export)
{
	uint64_t point = submit(c, c->queue, endless_job(c));
	int64_t exported;

	EXPECT_TRUE(is_spared(c, c->queue, point));
	exported = now_ns();
	EXPECT_EQ(-ETIMEDOUT, fence_result(export_point(c, point_of(c->queue, point))));
	/* The kernel's ticks can lag behind the clock, and then catch up. */
	EXPECT_GT(now_ns() - exported, LIMIT_MS / 10 * MS);
	expect_overdue(_metadata, c, c->queue, point);
}

LIMIT_TEST(out_sync_is_bounded)
{
	struct drm_ferry_sync out = { .handle = syncobj_create(c) };
	struct drm_ferry_job job = endless_job(c);

	job.out_syncs = array_of(&out, 1);
	expect_overdue(_metadata, c, c->queue, submit(c, c->queue, job));
}

LIMIT_TEST(exported_buffer_is_bounded)
{
	struct buffer buffer = host_buffer(c, PAGE);
	struct drm_ferry_use use = { .handle = buffer.handle };
	struct drm_ferry_job job = endless_job(c);

	job.buffers = array_of(&use, 1);
	export_buffer(c, buffer);
	expect_overdue(_metadata, c, c->queue, submit(c, c->queue, job));
}

LIMIT_TEST(buffer_is_bounded_once_it_is_exported)
{
	struct buffer buffer = host_buffer(c, PAGE);
	struct drm_ferry_use use = { .handle = buffer.handle };
	struct drm_ferry_job job = endless_job(c);
	uint64_t point;

	job.buffers = array_of(&use, 1);
	point = submit(c, c->queue, job);
	EXPECT_TRUE(is_spared(c, c->queue, point));
	export_buffer(c, buffer);
	expect_overdue(_metadata, c, c->queue, point);
}

/* The shared job follows one in its queue, which the host holds for one that the chip holds. */
LIMIT_TEST(limit_reaches_all_that_a_fence_waits_for)
{
	struct queue chained[] = { queue_with(c, 0), queue_with(c, 0) }, last = queue_with(c, 0);
	uint64_t point = submit(c, c->queue, endless_job(c));
	struct drm_ferry_sync both[ARRAY_SIZE(chained)];

	for (size_t i = 0; i < ARRAY_SIZE(chained); i++)
		both[i] = point_of(chained[i],
				   submit_after(c, chained[i], nothing, point_of(c->queue, point)));
	submit(c, last, (struct drm_ferry_job){ .in_syncs = array_of(both, ARRAY_SIZE(both)) });
	EXPECT_EQ(-ECANCELED,
		  fence_result(export_point(c, point_of(last, submit(c, last, nothing)))));
	expect_overdue(_metadata, c, c->queue, point);
}

LIMIT_TEST(long_running_kernel_cannot_hold_up_a_shared_fence)
{
	struct queue lasting = queue_with(c, DRM_FERRY_QUEUE_LONG_RUNNING);
	struct drm_ferry_job empty = launch_job(c, TEST_ENTRY_EMPTY, 1, (struct test_args){});
	uint64_t point;

	submit(c, lasting, launch_job(c, TEST_ENTRY_SPIN, 1, (struct test_args){}));
	EXPECT_EQ(1,
		  fence_result(export_point(c, point_of(c->queue, submit(c, c->queue, nothing)))));
	EXPECT_TRUE(is_spared(c, lasting, 1));

	point = submit(c, c->queue, empty);
	EXPECT_EQ(-ETIMEDOUT, fence_result(export_point(c, point_of(c->queue, point))));
	EXPECT_EQ(-ECANCELED, finish(c, lasting, 1).error);
}

LIMIT_TEST(limit_is_for_each_job)
{
	int64_t end = now_ns() + 2L * LIMIT_MS * MS;
	struct test_args args = { .out = device_buffer(c, PAGE).address, .n = 10000000 };
	struct drm_ferry_sync out = { .handle = syncobj_create(c) };
	struct drm_ferry_job job = launch_job(c, TEST_ENTRY_DELAY, 1, args);
	uint64_t point;

	/* The queue is never without a shared fence. */
	job.out_syncs = array_of(&out, 1);
	for (int i = 0; i < SLOTS; i++)
		point = submit(c, c->queue, job);
	while (now_ns() < end && !finish(c, c->queue, point - SLOTS + 1).error)
		point = submit(c, c->queue, job);
	EXPECT_EQ(0, finish(c, c->queue, point).error);
}

TEST_HARNESS_MAIN
