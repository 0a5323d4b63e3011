// SPDX-License-Identifier: MIT
/* Queues and jobs: submitting them, and reading the driver's status ring. */
#include <sys/mman.h>
#include <unistd.h>

#include "ferry.h"

#define STATUS_BYTES (QUEUE_SLOTS * sizeof(struct drm_ferry_status))

/* What a job's arrays point at during the ioctl. */
struct job_arrays {
	struct drm_ferry_sync syncs[SUBMIT_DEPENDENCIES];
	/* For each sync, the queue that is kept alive for it, or NULL for a syncobj. */
	struct accel_queue *entered[SUBMIT_DEPENDENCIES];
	/* Only copies and fills reach host buffers. */
	struct drm_ferry_use uses[2];
};

struct drm_queue {
	int fd;
	uint32_t number;
	struct drm_ferry_status *status;
	/* Too large for the stack, and guarded by the queue's lock. */
	struct drm_ferry_job jobs[SUBMIT_JOBS];
	struct job_arrays arrays[SUBMIT_JOBS];
};

void drm_queue_destroy(struct accel_queue *owner)
{
	struct drm_queue *queue = owner->priv;
	struct drm_ferry_queue_destroy args = { .queue = queue->number };

	if (queue->status != MAP_FAILED)
		munmap(queue->status, STATUS_BYTES);
	drmIoctl(queue->fd, DRM_IOCTL_FERRY_QUEUE_DESTROY, &args);
	free(queue);
}

static uint32_t driver_flags(uint32_t flags)
{
	return (flags & ACCEL_QUEUE_LOW_PRIORITY ? DRM_FERRY_QUEUE_LOW_PRIORITY : 0) |
	       (flags & ACCEL_QUEUE_HIGH_PRIORITY ? DRM_FERRY_QUEUE_HIGH_PRIORITY : 0) |
	       (flags & ACCEL_QUEUE_LONG_RUNNING ? DRM_FERRY_QUEUE_LONG_RUNNING : 0);
}

static int fail_queue_create(void)
{
	if (errno == ENOSPC)
		return fail(-ENOSPC, "all queues of the device are in use; release one");
	if (errno == EPERM)
		return fail(-EPERM, "a queue of high priority needs the capability CAP_SYS_NICE");
	if (errno == EINVAL || errno == EOPNOTSUPP)
		return fail(-EOPNOTSUPP, "the driver or the chip is too old for these queue flags");
	return fail_driver("make a queue");
}

int drm_queue_create(struct accel_queue *owner)
{
	struct drm_ferry_queue_create args = {
		.slots = QUEUE_SLOTS,
		.flags = driver_flags(owner->flags),
	};
	struct drm_queue *queue = malloc(sizeof(*queue));
	int error;

	if (!queue)
		return fail_no_memory();
	queue->fd = context_fd(owner->context);
	if (drmIoctl(queue->fd, DRM_IOCTL_FERRY_QUEUE_CREATE, &args)) {
		error = fail_queue_create();
		free(queue);
		return error;
	}

	owner->priv = queue;
	queue->number = args.queue;
	queue->status = mmap(NULL, STATUS_BYTES, PROT_READ, MAP_SHARED, queue->fd,
			     (off_t)args.mmap_offset);
	if (queue->status == MAP_FAILED) {
		error = fail_driver("map a queue's status");
		drm_queue_destroy(owner);
		return error;
	}
	return 0;
}

static struct drm_ferry_sync point_of(struct accel_queue *queue, uint64_t point)
{
	return (struct drm_ferry_sync){
		.handle = ((struct drm_queue *)queue->priv)->number,
		.flags = DRM_FERRY_SYNC_QUEUE,
		.point = point,
	};
}

static int export_signalled(int fd)
{
	uint32_t syncobj;
	int result;

	if (drmSyncobjCreate(fd, DRM_SYNCOBJ_CREATE_SIGNALED, &syncobj))
		return fail_driver("make a syncobj");
	if (drmSyncobjExportSyncFile(fd, syncobj, &result))
		result = fail_driver("export the event");
	drmSyncobjDestroy(fd, syncobj);
	return result;
}

int drm_export_fence(struct fence *fence)
{
	struct accel_queue *queue = fence->queue;
	struct drm_ferry_export args = {};
	int result;

	/* Only the driver can put an error in a sync_file. */
	if (fence->refusal)
		return -EOPNOTSUPP;
	if (!queue_enter(queue))
		return fence->status ? -EOPNOTSUPP : export_signalled(device_fd(queue->device));

	args.point = point_of(queue, fence->point);
	if (drmIoctl(context_fd(queue->context), DRM_IOCTL_FERRY_EXPORT, &args))
		result = errno == ENODEV ? -EOPNOTSUPP : fail_driver("export the event");
	else
		result = args.fd;
	queue_leave(queue);
	return result;
}

bool drm_can_follow(struct accel_queue *queue, const struct fence *fence)
{
	const struct accel_queue *other = fence->queue;

	if (!other)
		return is_sync_file(fence->fd);
	if (is_long_running(other))
		return is_long_running(queue) && other->context == queue->context;
	return other->context == queue->context ||
	       (other->backend == queue->backend && sharing_has_begun());
}

/* Another file's fence gets here as a sync_file. */
static int import_fence(int fd, struct fence *fence, uint32_t *syncobj)
{
	int sync_file = fence->queue ? drm_export_fence(fence) : fence->fd;
	int error = 0;

	if (sync_file < 0)
		return sync_file;
	if (drmSyncobjCreate(fd, 0, syncobj)) {
		error = -errno;
	} else if (drmSyncobjImportSyncFile(fd, *syncobj, sync_file)) {
		error = -errno;
		drmSyncobjDestroy(fd, *syncobj);
	}
	if (fence->queue)
		close(sync_file);
	return error;
}

static int describe_job(struct accel_queue *owner, struct job *job, struct drm_ferry_job *args,
			struct job_arrays *arrays)
{
	*args = (struct drm_ferry_job){
		.packets = job->packet_address,
		.packets_bytes = job->packet_bytes,
		.in_syncs = { (uintptr_t)arrays->syncs, 0, sizeof(*arrays->syncs) },
		.buffers = { (uintptr_t)arrays->uses, 0, sizeof(*arrays->uses) },
	};
	for (unsigned int i = 0; i < job->buffer_count; i++) {
		if (job->buffers[i]->shared)
			arrays->uses[args->buffers.count++] = (struct drm_ferry_use){
				.handle = job->buffers[i]->handle,
				.flags = i ? 0 : DRM_FERRY_USE_WRITE,
			};
	}

	for (size_t i = 0; i < job->dependencies.count; i++) {
		struct fence *fence = job->dependencies.fences[i];
		struct accel_queue *other = fence->queue;
		int error = 0;

		if (other && other->context == owner->context && queue_enter(other)) {
			arrays->syncs[i] = point_of(other, fence->point);
		} else {
			other = NULL;
			arrays->syncs[i] = (struct drm_ferry_sync){};
			error = import_fence(context_fd(owner->context), fence,
					     &arrays->syncs[i].handle);
		}
		if (error)
			return error == -EOPNOTSUPP ? -ECANCELED : error;
		arrays->entered[args->in_syncs.count++] = other;
	}
	return 0;
}

static void release_syncs(struct drm_queue *queue, unsigned int index)
{
	struct job_arrays *arrays = &queue->arrays[index];

	for (uint32_t i = 0; i < queue->jobs[index].in_syncs.count; i++) {
		if (arrays->entered[i])
			queue_leave(arrays->entered[i]);
		else
			drmSyncobjDestroy(queue->fd, arrays->syncs[i].handle);
	}
}

int drm_submit(struct accel_queue *owner, struct job **jobs, unsigned int count)
{
	struct drm_queue *queue = owner->priv;
	struct drm_ferry_submit args = {
		.jobs = { (uintptr_t)queue->jobs, 0, sizeof(*queue->jobs) },
		.queue = queue->number,
	};
	unsigned int described = 0;
	int error = 0;

	for (; !error && described < count; described++) {
		error = describe_job(owner, jobs[described], &queue->jobs[described],
				     &queue->arrays[described]);
		args.jobs.count += !error;
	}
	if (args.jobs.count && drmIoctl(queue->fd, DRM_IOCTL_FERRY_SUBMIT, &args)) {
		error = -errno;
		if (error == -ECANCELED || error == -ENODEV)
			context_note_failure(owner->context, NULL);
	}
	while (described)
		release_syncs(queue, --described);

	for (uint32_t i = 0; i < args.submitted; i++)
		jobs[i]->fence->point = owner->last_point + 1 + i;
	return (int)args.submitted ?: error;
}

bool drm_ended(struct accel_queue *owner, uint64_t point, struct outcome *outcome)
{
	struct drm_queue *queue = owner->priv;
	const struct drm_ferry_status *status = &queue->status[FERRY_SLOT(point, QUEUE_SLOTS)];

	if (__atomic_load_n(&status->point, __ATOMIC_ACQUIRE) < point)
		return false;
	if (outcome)
		*outcome = (struct outcome){
			.start_ns = status->start_ns,
			.end_ns = status->end_ns,
			.error = status->error,
			.guilty = status->flags & DRM_FERRY_STATUS_GUILTY,
			.skipped = status->flags & DRM_FERRY_STATUS_DEPENDENCY,
			.engines = status->engines,
		};
	return true;
}

int drm_wait(struct accel_queue *queue, uint64_t point, uint64_t deadline)
{
	struct drm_ferry_sync sync = point_of(queue, point);
	struct drm_ferry_wait args = {
		.points = { (uintptr_t)&sync, 1, sizeof(sync) },
		.deadline_ns = (int64_t)MIN(deadline, INT64_MAX),
	};

	while (drmIoctl(context_fd(queue->context), DRM_IOCTL_FERRY_WAIT, &args)) {
		/* The job runs on, so a passing shortage must not end it. */
		if (errno != ENOMEM)
			return -errno;
	}
	return 0;
}
