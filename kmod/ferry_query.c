// SPDX-License-Identifier: GPL-2.0

/* The query ioctl. */

#include <drm/drm_drv.h>
#include <linux/uaccess.h>

#include "ferry_context.h"
#include "ferry_mapping.h"
#include "ferry_query.h"
#include "ferry_regs.h"
#include "ferry_watchdog.h"

static int ferry_query_answer(struct ferry_device *fdev, struct drm_ferry_query *args,
			      const void *answer, u32 size)
{
	void __user *pointer = u64_to_user_ptr(args->pointer);
	u32 room = args->size;

	if (room > PAGE_SIZE)
		return ferry_refuse(fdev, -E2BIG, "the size is above a page");
	args->size = size;
	if ((room && copy_to_user(pointer, answer, min(room, size))) ||
	    (room > size && clear_user(pointer + size, room - size)))
		return ferry_refuse(fdev, -EFAULT, "cannot write to %#llx", args->pointer);
	return 0;
}

static int ferry_query_limits(struct ferry_device *fdev, struct drm_ferry_query *args)
{
	const struct drm_ferry_limits limits = {
		.memory_bytes = fdev->info.memory_bytes,
		.host_bytes = FERRY_MAPPING_HOST_BYTES,
		.contexts = fdev->info.contexts,
		.queues = ferry_user_queues(fdev),
		.context_queues = FERRY_MAX_CONTEXT_QUEUES,
		.queue_jobs = FERRY_MAX_QUEUE_JOBS,
		.submit_jobs = FERRY_MAX_SUBMIT_JOBS,
		.job_bytes = FERRY_MAX_JOB_BYTES,
		.job_syncs = FERRY_MAX_JOB_SYNCS,
		.job_buffers = FERRY_MAX_JOB_BUFFERS,
		.timeout_ms = ferry_watchdog_timeout_ms(),
		.context_memory_mib = ferry_mappings_limit_mib(),
	};

	return ferry_query_answer(fdev, args, &limits, sizeof(limits));
}

static int ferry_query_context(struct ferry_context *ctx, struct drm_ferry_query *args)
{
	struct drm_ferry_context_state state;

	scoped_guard(spinlock_irq, &ctx->fdev->job_lock)
		state = ctx->state;
	return ferry_query_answer(ctx->fdev, args, &state, sizeof(state));
}

static int ferry_query_usage(struct ferry_device *fdev, struct drm_ferry_query *args)
{
	const struct drm_ferry_usage usage = {
		.memory_bytes = atomic64_read(&fdev->memory_bytes),
		.contexts = atomic_read(&fdev->context_count),
		.queues = atomic_read(&fdev->queue_count),
		.resets = atomic64_read(&fdev->resets),
	};

	return ferry_query_answer(fdev, args, &usage, sizeof(usage));
}

static int ferry_query_bus(struct ferry_context *ctx, struct drm_ferry_query *args)
{
	const struct drm_ferry_bus bus = {
		.flags = ctx->fdev->needs_sync ? DRM_FERRY_BUS_SYNCHRONISED : 0,
		.line_bytes = ctx->fdev->line_bytes,
	};

	return ferry_query_answer(ctx->fdev, args, &bus, sizeof(bus));
}

static int ferry_query_time(struct ferry_device *fdev, struct drm_ferry_query *args)
{
	int cookie;
	u64 now;

	if (!drm_dev_enter(&fdev->drm, &cookie))
		return ferry_refuse(fdev, -ENODEV, "the device is gone");
	now = ferry_regs_time(fdev);
	drm_dev_exit(cookie);
	return ferry_query_answer(fdev, args, &now, sizeof(now));
}

int ferry_query_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct ferry_device *fdev = to_ferry_device(drm);
	struct drm_ferry_query *args = data;

	switch (args->type) {
	case DRM_FERRY_QUERY_CHIP:
		return ferry_query_answer(fdev, args, &fdev->info, sizeof(fdev->info));
	case DRM_FERRY_QUERY_LIMITS:
		return ferry_query_limits(fdev, args);
	case DRM_FERRY_QUERY_CONTEXT:
		return ferry_query_context(file->driver_priv, args);
	case DRM_FERRY_QUERY_USAGE:
		return ferry_query_usage(fdev, args);
	case DRM_FERRY_QUERY_TIME:
		return ferry_query_time(fdev, args);
	case DRM_FERRY_QUERY_TIMING:
		return ferry_query_answer(fdev, args, &fdev->timing, sizeof(fdev->timing));
	case DRM_FERRY_QUERY_BUS:
		return ferry_query_bus(file->driver_priv, args);
	default:
		return ferry_refuse(fdev, -EINVAL, "unknown query %u", args->type);
	}
}
