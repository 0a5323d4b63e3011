// SPDX-License-Identifier: MIT
/* Each field of each ioctl, made wrong on its own, and each stated limit. */
#include <fcntl.h>
#include <sys/resource.h>

#include "fixture.h"

#define BAD_POINTER 8
#define KERNEL_POINTER 0xffff888000000000ULL
#define NO_HANDLE 0x7fffffff
#define UNKNOWN_FLAG (1U << 31)

#define DRM_DEBUG "/sys/module/drm/parameters/debug"
#define DRM_DEBUG_DRIVER 2
/* No call returns this. */
#define UNEXPLAINED 1

static int listen_for_reasons(void)
{
	write_number(DRM_DEBUG, DRM_DEBUG_DRIVER);
	return kernel_log_open();
}

/* Return: @result, unless it is an error for which the driver has logged no reason. */
static int if_explained(int log, int result)
{
	bool found = false;
	char record[PAGE];
	ssize_t size;

	write_number(DRM_DEBUG, 0);
	while ((size = read(log, record, sizeof(record))) > 0)
		found |= !!memmem(record, size, "[drm:ferry_", strlen("[drm:ferry_"));
	close(log);
	return result && !found ? UNEXPLAINED : result;
}

/* The result of a request whose argument is "good", but for one field. */
#define WITH(request, field, value)                                                      \
	({                                                                               \
		int log_ = listen_for_reasons();                                         \
		typeof(good) args_ = good;                                               \
		args_.field = (value);                                                   \
		if_explained(log_, try_ioctl(c->fd, DRM_IOCTL_FERRY_##request, &args_)); \
	})

/* The same for a submit of the job "good". */
#define JOB_WITH(field, value)                                               \
	({                                                                   \
		int log_ = listen_for_reasons();                             \
		struct drm_ferry_job job_ = good;                            \
		job_.field = (value);                                        \
		if_explained(log_, try_submit(c, c->queue, &job_, 1, NULL)); \
	})

FERRY_TEST(version_and_capabilities)
{
	char name[16] = "";
	struct drm_version version = { .name = name, .name_len = sizeof(name) - 1 };
	struct drm_get_cap cap = { .capability = DRM_CAP_SYNCOBJ_TIMELINE };

	ASSERT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_VERSION, &version));
	EXPECT_STREQ(DRM_FERRY_NAME, name);
	EXPECT_EQ(DRM_FERRY_MAJOR, version.version_major);
	ASSERT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_GET_CAP, &cap));
	EXPECT_EQ(1, cap.value);
	EXPECT_EQ(0, access("/dev/accel0", R_OK | W_OK));
}

FERRY_TEST(bad_argument_pointer)
{
	static const unsigned long requests[] = {
		DRM_IOCTL_FERRY_QUERY,	       DRM_IOCTL_FERRY_BUFFER_CREATE,
		DRM_IOCTL_FERRY_BUFFER_INFO,   DRM_IOCTL_FERRY_QUEUE_CREATE,
		DRM_IOCTL_FERRY_QUEUE_DESTROY, DRM_IOCTL_FERRY_SUBMIT,
		DRM_IOCTL_FERRY_WAIT,	       DRM_IOCTL_FERRY_EXPORT,
	};

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		EXPECT_EQ(-EFAULT, try_ioctl(c->fd, requests[i], NULL));
	EXPECT_EQ(-EINVAL, try_ioctl(c->fd, DRM_IO(DRM_COMMAND_END - 1), NULL));
}

FERRY_TEST(query)
{
	struct {
		struct ferry_chip_info info;
		uint32_t rest;
	} answer = { .rest = 1 };
	struct drm_ferry_query good = { DRM_FERRY_QUERY_CHIP, sizeof(answer), address_of(&answer) };

	EXPECT_EQ(-EINVAL, WITH(QUERY, type, DRM_FERRY_QUERY_TIME + 1));
	EXPECT_EQ(-E2BIG, WITH(QUERY, size, UINT32_MAX));
	EXPECT_EQ(-EFAULT, WITH(QUERY, pointer, BAD_POINTER));
	EXPECT_EQ(-EFAULT, WITH(QUERY, pointer, KERNEL_POINTER));
	EXPECT_EQ(0, WITH(QUERY, size, 0));

	EXPECT_EQ(0, WITH(QUERY, size, sizeof(answer.info.memory_bytes)));
	EXPECT_EQ(query_limits(c).memory_bytes, answer.info.memory_bytes);
	EXPECT_EQ(0, answer.info.cores);

	ASSERT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_FERRY_QUERY, &good));
	EXPECT_EQ(sizeof(answer.info), good.size);
	EXPECT_GT(answer.info.cores, 0);
	EXPECT_EQ(0, answer.rest);
}

FERRY_TEST(buffer_create)
{
	struct drm_ferry_buffer_create good = { .size = 1, .kind = DRM_FERRY_BUFFER_DEVICE };
	struct drm_ferry_limits limits = query_limits(c);

	for (; good.kind <= DRM_FERRY_BUFFER_HOST; good.kind++) {
		uint64_t limit = good.kind ? limits.host_bytes : limits.memory_bytes;

		EXPECT_EQ(0, WITH(BUFFER_CREATE, pad, 0));
		EXPECT_EQ(-EINVAL, WITH(BUFFER_CREATE, pad, 1));
		EXPECT_EQ(-EINVAL, WITH(BUFFER_CREATE, size, 0));
		EXPECT_EQ(-EINVAL, WITH(BUFFER_CREATE, size, UINT64_MAX));
		EXPECT_EQ(-ENOSPC, WITH(BUFFER_CREATE, size, limit + 1));
		EXPECT_EQ(-EINVAL, WITH(BUFFER_CREATE, pointer, address_of(&good)));
		EXPECT_EQ(-EINVAL, WITH(BUFFER_CREATE, flags, DRM_FERRY_BUFFER_READ_ONLY));
		EXPECT_EQ(-EINVAL, WITH(BUFFER_CREATE, flags, UNKNOWN_FLAG));
	}
	EXPECT_EQ(-EINVAL, WITH(BUFFER_CREATE, kind, DRM_FERRY_BUFFER_IMPORTED));
	EXPECT_EQ(-EINVAL, WITH(BUFFER_CREATE, kind, UINT32_MAX));

	good.pointer = address_of(&limits);
	good.size = sizeof(limits);
	EXPECT_EQ(0, WITH(BUFFER_CREATE, flags, DRM_FERRY_BUFFER_READ_ONLY));
	EXPECT_EQ(-EINVAL, WITH(BUFFER_CREATE, flags, UNKNOWN_FLAG));
	EXPECT_EQ(-EINVAL, WITH(BUFFER_CREATE, size, -good.pointer + 1));
	EXPECT_EQ(-EINVAL, WITH(BUFFER_CREATE, pointer, UINT64_MAX - 1));
	EXPECT_EQ(-EFAULT, WITH(BUFFER_CREATE, pointer, 0));
	EXPECT_EQ(-EFAULT, WITH(BUFFER_CREATE, pointer, KERNEL_POINTER));
	EXPECT_EQ(-ENOMEM, WITH(BUFFER_CREATE, size, limits.host_bytes));
}

FERRY_TEST(buffer_info)
{
	struct buffer buffer = host_buffer(c, HOST_PAGE + 1), stale = device_buffer(c, PAGE);
	struct drm_ferry_buffer_info good = { .handle = buffer.handle };
	struct client other;

	buffer_close(c, stale);
	EXPECT_EQ(-EINVAL, WITH(BUFFER_INFO, pad, 1));
	EXPECT_EQ(-ENOENT, WITH(BUFFER_INFO, handle, 0));
	EXPECT_EQ(-ENOENT, WITH(BUFFER_INFO, handle, stale.handle));
	client_open(&other, 0);
	EXPECT_EQ(-ENOENT, try_ioctl(other.fd, DRM_IOCTL_FERRY_BUFFER_INFO, &good));

	ASSERT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_FERRY_BUFFER_INFO, &good));
	EXPECT_EQ(buffer.address, good.address);
	EXPECT_EQ(2 * HOST_PAGE, good.size);
	EXPECT_EQ(DRM_FERRY_BUFFER_HOST, good.kind);

	good.handle = device_buffer(c, PAGE + 1).handle;
	ASSERT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_FERRY_BUFFER_INFO, &good));
	EXPECT_EQ(2 * PAGE, good.size);
}

/* Programs that were built for the first version compare the answer's size with their own. */
FERRY_TEST(limits_keep_their_size)
{
	struct drm_ferry_query args = { .type = DRM_FERRY_QUERY_LIMITS };

	EXPECT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_FERRY_QUERY, &args));
	EXPECT_EQ(56, args.size);
}

FERRY_TEST(queue_create_fields)
{
	struct drm_ferry_queue_create good = { .slots = 1 };
	struct drm_ferry_limits limits = query_limits(c);

	EXPECT_EQ(-EINVAL, WITH(QUEUE_CREATE, slots, 0));
	EXPECT_EQ(-EINVAL, WITH(QUEUE_CREATE, slots, 3));
	EXPECT_EQ(-EINVAL, WITH(QUEUE_CREATE, slots, 2 * limits.queue_jobs));
	EXPECT_EQ(-EINVAL, WITH(QUEUE_CREATE, flags, 1));
	EXPECT_EQ(-EINVAL, WITH(QUEUE_CREATE, pad, 1));
	EXPECT_EQ(0, WITH(QUEUE_CREATE, slots, limits.queue_jobs));

	for (uint32_t queues = 2; queues < limits.context_queues; queues++)
		ASSERT_EQ(0, WITH(QUEUE_CREATE, pad, 0));
	EXPECT_EQ(-ENOSPC, WITH(QUEUE_CREATE, pad, 0));
	queue_destroy(c, c->queue);
	EXPECT_EQ(0, WITH(QUEUE_CREATE, pad, 0));
}

FERRY_TEST(queue_destroy_fields)
{
	struct queue queue = queue_create(c, 1);
	struct drm_ferry_queue_destroy good = { .queue = queue.id };
	struct gate gate;

	gate_create(&gate, 0);
	submit_after(c, queue, (struct drm_ferry_job){}, import_fence(c, gate_fence(&gate)));
	EXPECT_EQ(-EBUSY, WITH(QUEUE_DESTROY, pad, 0));
	gate_open(&gate);
	finish(c, queue, 1);

	EXPECT_EQ(-EINVAL, WITH(QUEUE_DESTROY, pad, 1));
	EXPECT_EQ(-ENOENT, WITH(QUEUE_DESTROY, queue, 0));
	EXPECT_EQ(-ENOENT, try_ioctl(gate.client.fd, DRM_IOCTL_FERRY_QUEUE_DESTROY, &good));
	EXPECT_EQ(0, WITH(QUEUE_DESTROY, pad, 0));
	queue_create(c, 1);
	EXPECT_EQ(-ENOENT, WITH(QUEUE_DESTROY, pad, 0));
	EXPECT_TRUE(has_ended(queue, 1));
}

FERRY_TEST(submit_fields)
{
	struct {
		struct drm_ferry_job job;
		uint64_t later_field;
	} longer = {};
	struct drm_ferry_submit good = { .jobs = array_of(&longer, 1), .queue = c->queue.id };

	EXPECT_EQ(0, WITH(SUBMIT, pad, 0));
	EXPECT_EQ(-EINVAL, WITH(SUBMIT, pad, 1));
	EXPECT_EQ(-EINVAL, WITH(SUBMIT, flags, 1));
	EXPECT_EQ(-EINVAL, WITH(SUBMIT, submitted, 1));
	EXPECT_EQ(-ENOENT, WITH(SUBMIT, queue, NO_HANDLE));
	EXPECT_EQ(-EINVAL, WITH(SUBMIT, jobs.count, 0));
	EXPECT_EQ(-EINVAL, WITH(SUBMIT, jobs.count, query_limits(c).submit_jobs + 1));
	EXPECT_EQ(-EINVAL, WITH(SUBMIT, jobs.stride, sizeof(longer.job) - 1));
	EXPECT_EQ(-E2BIG, WITH(SUBMIT, jobs.stride, UINT32_MAX));
	EXPECT_EQ(-EFAULT, WITH(SUBMIT, jobs.pointer, BAD_POINTER));
	EXPECT_EQ(-EFAULT, WITH(SUBMIT, jobs.pointer, KERNEL_POINTER));
	longer.later_field = 1;
	EXPECT_EQ(-E2BIG, WITH(SUBMIT, pad, 0));

	/* None of the failures took a point. */
	EXPECT_EQ(2, submit(c, c->queue, longer.job));
}

FERRY_TEST(job_fields)
{
	struct buffer buffer = host_buffer(c, PAGE), stale = host_buffer(c, PAGE);
	struct drm_ferry_sync in = point_of(c->queue, 0), out = { .handle = syncobj_create(c) };
	struct drm_ferry_job good = fill_job(c, buffer.address, 1, PAGE);
	struct drm_ferry_use use = { .handle = buffer.handle };
	struct drm_ferry_limits limits = query_limits(c);

	good.in_syncs = array_of(&in, 1);
	good.out_syncs = array_of(&out, 1);
	good.buffers = array_of(&use, 1);
	EXPECT_EQ(-EINVAL, JOB_WITH(flags, 1));
	EXPECT_EQ(-EINVAL, JOB_WITH(packets, good.packets + 1));
	EXPECT_EQ(-EINVAL, JOB_WITH(packets, -(uint64_t)FERRY_PACKET_ALIGN));
	EXPECT_EQ(-EINVAL, JOB_WITH(packets_bytes, good.packets_bytes + 1));
	EXPECT_EQ(-EINVAL, JOB_WITH(packets_bytes, limits.job_bytes + FERRY_PACKET_ALIGN));

	EXPECT_EQ(-EFAULT, JOB_WITH(in_syncs.pointer, BAD_POINTER));
	EXPECT_EQ(-EINVAL, JOB_WITH(in_syncs.count, limits.job_syncs + 1));
	EXPECT_EQ(-EINVAL, JOB_WITH(in_syncs.stride, 0));
	EXPECT_EQ(-EFAULT, JOB_WITH(out_syncs.pointer, BAD_POINTER));
	EXPECT_EQ(-EINVAL, JOB_WITH(out_syncs.count, limits.job_syncs + 1));
	EXPECT_EQ(-EINVAL, JOB_WITH(out_syncs.stride, 0));
	EXPECT_EQ(-EFAULT, JOB_WITH(buffers.pointer, BAD_POINTER));
	EXPECT_EQ(-EINVAL, JOB_WITH(buffers.count, limits.job_buffers + 1));
	EXPECT_EQ(-EINVAL, JOB_WITH(buffers.stride, 0));

	out.flags = DRM_FERRY_SYNC_QUEUE;
	EXPECT_EQ(-EINVAL, JOB_WITH(flags, 0));
	out = (struct drm_ferry_sync){ .handle = NO_HANDLE };
	EXPECT_EQ(-ENOENT, JOB_WITH(flags, 0));
	out.handle = syncobj_create(c);

	use.flags = UNKNOWN_FLAG;
	EXPECT_EQ(-EINVAL, JOB_WITH(flags, 0));
	buffer_close(c, stale);
	use = (struct drm_ferry_use){ .handle = stale.handle };
	EXPECT_EQ(-ENOENT, JOB_WITH(flags, 0));
	use.handle = buffer.handle;

	EXPECT_EQ(1, submit(c, c->queue, good));
	EXPECT_EQ(0, finish(c, c->queue, 1).error);
}

/* A submit, a wait and an export all refuse the same points. */
FERRY_TEST(point_fields)
{
	struct drm_ferry_sync timeline = { .handle = syncobj_create(c), .point = 5 };
	struct drm_syncobj_destroy stale = { .handle = syncobj_create(c) };
	const uint32_t empty = syncobj_create(c);
	const struct {
		struct drm_ferry_sync sync;
		int error;
	} cases[] = {
		{ { c->queue.id, DRM_FERRY_SYNC_QUEUE | UNKNOWN_FLAG, 1 }, -EINVAL },
		{ { c->queue.id, DRM_FERRY_SYNC_QUEUE, 2 }, -EINVAL },
		{ { c->queue.id, DRM_FERRY_SYNC_QUEUE, (1ULL << 32) + 1 }, -EINVAL },
		{ { NO_HANDLE, DRM_FERRY_SYNC_QUEUE, 1 }, -ENOENT },
		{ { timeline.handle, 0, 6 }, -EINVAL },
		{ { timeline.handle, 0, (1ULL << 32) + 5 }, -EINVAL },
		{ { empty, 0, 0 }, -EINVAL },
		{ { stale.handle, 0, 0 }, -ENOENT },
	};
	struct client other;

	ASSERT_EQ(0, run(c, (struct drm_ferry_job){ .out_syncs = array_of(&timeline, 1) }));
	ASSERT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_SYNCOBJ_DESTROY, &stale));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct drm_ferry_job job = { .in_syncs = array_of(&cases[i].sync, 1) };
		struct drm_ferry_export good = { .point = cases[i].sync };

		EXPECT_EQ(cases[i].error, try_submit(c, c->queue, &job, 1, NULL));
		EXPECT_EQ(cases[i].error, try_wait(c, cases[i].sync, 0));
		EXPECT_EQ(cases[i].error, WITH(EXPORT, flags, 0));
	}
	client_open(&other, 0);
	EXPECT_EQ(-ENOENT, try_wait(&other, timeline, 0));
}

FERRY_TEST(wait_and_export_fields)
{
	struct drm_ferry_sync sync = point_of(c->queue, 0);
	struct drm_ferry_wait good = { .points = array_of(&sync, 1) };
	struct drm_ferry_export export = { .point = sync, .flags = 1 };

	EXPECT_EQ(0, WITH(WAIT, flags, 0));
	EXPECT_EQ(-EINVAL, WITH(WAIT, flags, UNKNOWN_FLAG));
	EXPECT_EQ(-EINVAL, WITH(WAIT, deadline_ns, -1));
	EXPECT_EQ(-EINVAL, WITH(WAIT, points.count, 0));
	EXPECT_EQ(-EINVAL, WITH(WAIT, points.count, query_limits(c).job_syncs + 1));
	EXPECT_EQ(-EINVAL, WITH(WAIT, points.stride, 1));
	EXPECT_EQ(-EFAULT, WITH(WAIT, points.pointer, BAD_POINTER));

	EXPECT_EQ(-EINVAL, try_ioctl(c->fd, DRM_IOCTL_FERRY_EXPORT, &export));
	export.flags = 0;
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, 0 }));
	EXPECT_EQ(-EMFILE, try_ioctl(c->fd, DRM_IOCTL_FERRY_EXPORT, &export));
}

FERRY_TEST(submit_carries_on_where_it_stopped)
{
	struct drm_ferry_job jobs[6] = { [2].flags = 1 };
	struct queue queue = queue_create(c, 4);
	struct drm_ferry_submit args = { .jobs = array_of(jobs, 6), .queue = queue.id };
	struct drm_ferry_sync held;
	struct gate gate;

	gate_create(&gate, 0);
	held = import_fence(c, gate_fence(&gate));
	jobs[0].in_syncs = array_of(&held, 1);
	EXPECT_EQ(-EINVAL, try_ioctl(c->fd, DRM_IOCTL_FERRY_SUBMIT, &args));
	EXPECT_EQ(2, args.submitted);

	jobs[2].flags = 0;
	EXPECT_EQ(-EBUSY, try_ioctl(c->fd, DRM_IOCTL_FERRY_SUBMIT, &args));
	EXPECT_EQ(4, args.submitted);
	EXPECT_EQ(4, args.point);

	gate_open(&gate);
	finish(c, queue, 4);
	EXPECT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_FERRY_SUBMIT, &args));
	EXPECT_EQ(6, args.point);
	EXPECT_EQ(0, finish(c, queue, 6).error);
}

static int try_map(int fd, size_t size, int protection, uint64_t offset)
{
	return mmap(NULL, size, protection, MAP_SHARED, fd, (off_t)offset) == MAP_FAILED ? -errno :
											   0;
}

FERRY_TEST(mmap_rules)
{
	struct drm_ferry_buffer_info info = { .handle = host_buffer(c, PAGE).handle };
	struct queue queue = queue_create(c, 1);
	struct client other;

	ASSERT_EQ(0, try_ioctl(c->fd, DRM_IOCTL_FERRY_BUFFER_INFO, &info));
	EXPECT_EQ(-EINVAL, try_map(c->fd, PAGE, PROT_READ, 0));
	EXPECT_EQ(-EINVAL, try_map(c->fd, 2 * HOST_PAGE, PROT_READ, info.mmap_offset));
	EXPECT_EQ(-EINVAL, try_map(c->fd, 2 * HOST_PAGE, PROT_READ, queue.mmap_offset));
	EXPECT_EQ(-EPERM, try_map(c->fd, PAGE, PROT_READ | PROT_WRITE, queue.mmap_offset));
	EXPECT_EQ(-1, mprotect((void *)queue.status, PAGE, PROT_READ | PROT_WRITE));

	client_open(&other, 0);
	EXPECT_EQ(-EACCES, try_map(other.fd, PAGE, PROT_READ, info.mmap_offset));
	EXPECT_EQ(-EACCES, try_map(other.fd, PAGE, PROT_READ, queue.mmap_offset));
}

FERRY_TEST(context_limit)
{
	uint32_t room = query_limits(c).contexts - query_usage(c).contexts;
	int fd = -1;

	while (room--) {
		fd = try_open_device(0);
		ASSERT_GE(fd, 0);
	}
	EXPECT_EQ(-ENOSPC, try_open_device(0));
	close(fd);
	EXPECT_GE(try_open_device(0), 0);
}

FERRY_TEST(file_for_queries_takes_no_context)
{
	struct client queries = { .fd = open("/dev/accel0", O_ACCMODE) };
	struct drm_ferry_queue_create create = { .slots = 1 };
	struct drm_prime_handle prime = { .fd = export_buffer(c, c->packets) };
	struct buffer buffer;

	ASSERT_GE(queries.fd, 0);
	EXPECT_EQ(1, query_usage(&queries).contexts);
	EXPECT_GT(query_time(&queries), 0);
	EXPECT_EQ(-EBADF, try_buffer(&queries, DRM_FERRY_BUFFER_DEVICE, NULL, 1, 0, &buffer));
	EXPECT_EQ(-EBADF, try_ioctl(queries.fd, DRM_IOCTL_FERRY_QUEUE_CREATE, &create));
	EXPECT_EQ(-EBADF, try_ioctl(queries.fd, DRM_IOCTL_PRIME_FD_TO_HANDLE, &prime));
	EXPECT_EQ(0,
		  number_after(read_text("/proc/self/fdinfo/%d", queries.fd), "drm-engine-copy:"));
	close(queries.fd);
	EXPECT_TRUE(computes(c));
}

FERRY_TEST(queue_limit)
{
	struct drm_ferry_limits limits = query_limits(c);
	struct drm_ferry_queue_create args = { .slots = 1 };
	uint32_t room = limits.queues - query_usage(c).queues;
	int fd = -1;

	for (uint32_t i = 0; i <= room; i++) {
		if (i % limits.context_queues == 0)
			fd = try_open_device(0);
		ASSERT_EQ(i < room ? 0 : -ENOSPC,
			  try_ioctl(fd, DRM_IOCTL_FERRY_QUEUE_CREATE, &args));
	}
	EXPECT_EQ(0, run(c, (struct drm_ferry_job){}));
}

TEST_HARNESS_MAIN
