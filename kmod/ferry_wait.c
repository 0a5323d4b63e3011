// SPDX-License-Identifier: GPL-2.0

/* Waiting for points, in the driver or through a sync_file. */

#include <drm/drm_drv.h>
#include <linux/dma-fence-unwrap.h>
#include <linux/file.h>
#include <linux/sync_file.h>

#include "ferry_array.h"
#include "ferry_compat.h"
#include "ferry_context.h"
#include "ferry_deps.h"
#include "ferry_fence.h"
#include "ferry_wait.h"

/**
 * struct ferry_waiter - One point of a wait.
 * @fence: Its fence.
 * @is_job: It is a queue's point, which is reached when the job ends.
 * @task: The task that waits.
 * @cb: Wakes @task.
 */
struct ferry_waiter {
	struct dma_fence *fence;
	bool is_job;
	struct task_struct *task;
	struct dma_fence_cb cb;
};

/* Return: A fence that stands for the point, or an error. One to @export is shared. */
static struct dma_fence *ferry_wait_find(struct ferry_context *ctx,
					 const struct drm_ferry_sync *sync, bool export)
{
	struct ferry_deps deps = {};
	int ret = ferry_deps_add_sync(&deps, ctx, sync);
	struct dma_fence *fence = NULL;

	if (!ret && export && deps.long_running)
		ret = ferry_refuse(ctx->fdev, -EOPNOTSUPP,
				   "a long-running queue has no sync_files");
	if (!ret)
		fence = export ? ferry_deps_export(&deps) : ferry_deps_take_waits(&deps);
	ferry_deps_fini(&deps);
	return fence ?: ERR_PTR(ret ?: -ENOMEM);
}

static void ferry_wait_wake(struct dma_fence *fence, struct dma_fence_cb *cb)
{
	wake_up_process(container_of(cb, struct ferry_waiter, cb)->task);
}

/* Return: Whether one of the points has been reached. Its index is then in @first. */
static bool ferry_wait_look(const struct ferry_waiter *waiters, u32 count, u32 *first)
{
	for (u32 i = 0; i < count; i++) {
		if (dma_fence_is_signaled(waiters[i].fence) ||
		    (waiters[i].is_job && ferry_fence_lingers(waiters[i].fence))) {
			*first = i;
			return true;
		}
	}
	return false;
}

/* dma_fence_wait_any_timeout() would miss the end of a job that lingers. */
static int ferry_wait_sleep(struct ferry_context *ctx, struct ferry_waiter *waiters, u32 count,
			    s64 deadline_ns, u32 *first)
{
	long timeout, ret;

	for (u32 i = 0; i < count; i++) {
		waiters[i].task = current;
		dma_fence_add_callback(waiters[i].fence, &waiters[i].cb, ferry_wait_wake);
	}
	/* Jiffies lag behind the clock in a guest whose CPU was stopped, and then catch up. */
	do {
		timeout = deadline_ns == S64_MAX ? MAX_SCHEDULE_TIMEOUT :
						   drm_timeout_abs_to_jiffies(deadline_ns);
		ret = wait_event_interruptible_timeout(ctx->lingered,
						       ferry_wait_look(waiters, count, first),
						       timeout);
	} while (!ret && timeout);
	for (u32 i = 0; i < count; i++)
		dma_fence_remove_callback(waiters[i].fence, &waiters[i].cb);

	return ret > 0 ? 0 : ret ?: -ETIME;
}

static int ferry_wait_any(struct ferry_context *ctx, struct ferry_waiter *waiters, u32 count,
			  s64 deadline_ns, u32 *first)
{
	struct dma_fence_unwrap cursor;
	struct dma_fence *fence;

	for (u32 i = 0; deadline_ns && i < count; i++) {
		dma_fence_unwrap_for_each(fence, &cursor, waiters[i].fence)
			ferry_fence_hurry(fence);
	}
	return ferry_wait_sleep(ctx, waiters, count, deadline_ns, first);
}

static int ferry_wait_points(struct ferry_context *ctx, struct ferry_waiter *waiters,
			     struct drm_ferry_wait *args)
{
	u32 count = args->points.count;
	int ret = 0;

	args->first = 0;
	if (args->flags & DRM_FERRY_WAIT_ANY)
		return ferry_wait_any(ctx, waiters, count, args->deadline_ns, &args->first);

	/* Points mostly come in order, and then the last one's interrupt serves all. */
	while (!ret && count--)
		ret = ferry_wait_any(ctx, &waiters[count], 1, args->deadline_ns, &args->first);
	return ret;
}

int ferry_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct ferry_context *ctx = file->driver_priv;
	struct drm_ferry_wait *args = data;
	struct ferry_waiter *waiters;
	u32 found;
	int ret;

	if (args->flags & ~DRM_FERRY_WAIT_ANY)
		return ferry_refuse(ctx->fdev, -EINVAL, "unknown flags %#x", args->flags);
	if (!args->points.count || args->deadline_ns < 0)
		return ferry_refuse(ctx->fdev, -EINVAL, "no points, or a negative deadline");
	ret = ferry_array_check(ctx->fdev, "points", &args->points, sizeof(struct drm_ferry_sync),
				FERRY_MAX_JOB_SYNCS);
	if (ret)
		return ret;
	waiters = kvmalloc_array(args->points.count, sizeof(*waiters), GFP_KERNEL);
	if (!waiters)
		return -ENOMEM;

	for (found = 0; found < args->points.count; found++) {
		struct drm_ferry_sync sync;

		ret = ferry_array_read(ctx->fdev, &args->points, found, &sync, sizeof(sync));
		if (ret)
			break;
		waiters[found].is_job = sync.flags & DRM_FERRY_SYNC_QUEUE;
		waiters[found].fence = ferry_wait_find(ctx, &sync, false);
		ret = PTR_ERR_OR_ZERO(waiters[found].fence);
		if (ret)
			break;
	}
	ret = ret ?: ferry_wait_points(ctx, waiters, args);

	while (found--)
		dma_fence_put(waiters[found].fence);
	kvfree(waiters);
	return drm_dev_is_unplugged(drm) ? -ENODEV : ret;
}

int ferry_export_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_ferry_export *args = data;
	struct sync_file *sync_file;
	struct dma_fence *fence;
	int fd;

	if (args->flags)
		return ferry_refuse(to_ferry_device(drm), -EINVAL, "unknown flags %#x",
				    args->flags);
	fence = ferry_wait_find(file->driver_priv, &args->point, true);
	if (IS_ERR(fence))
		return PTR_ERR(fence);
	sync_file = sync_file_create(fence);
	dma_fence_put(fence);
	if (!sync_file)
		return -ENOMEM;

	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0) {
		fput(sync_file->file);
		return ferry_refuse(to_ferry_device(drm), fd, "no descriptor is left");
	}
	fd_install(fd, sync_file->file);
	args->fd = fd;
	return 0;
}
