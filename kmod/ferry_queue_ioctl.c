// SPDX-License-Identifier: GPL-2.0

/* Putting queues on the chip, and taking them off it. */

#include <linux/capability.h>

#include "ferry_admin.h"
#include "ferry_context.h"
#include "ferry_queue.h"
#include "ferry_queue_ioctl.h"
#include "ferry_sched.h"
#include "ferry_status.h"

#define FERRY_PRIORITY_FLAGS (DRM_FERRY_QUEUE_LOW_PRIORITY | DRM_FERRY_QUEUE_HIGH_PRIORITY)

/* Put the queue on the chip, and make it known under a new @id. */
static int ferry_queue_attach(struct ferry_queue *queue, u32 *id)
{
	struct ferry_context *ctx = queue->ctx;
	struct ferry_device *fdev = ctx->fdev;
	int ret;

	guard(mutex)(&ctx->lock);
	ret = ferry_context_check(ctx);
	if (ret)
		return ret;
	if (list_count_nodes(&ctx->queues) >= FERRY_MAX_CONTEXT_QUEUES)
		return ferry_refuse(fdev, -ENOSPC, "the context has no queue left");

	ret = xa_alloc_cyclic(&ctx->queue_ids, &queue->id, NULL, xa_limit_32b, &ctx->next_queue_id,
			      GFP_KERNEL);
	if (ret < 0)
		return ret;
	ret = ida_alloc_max(&fdev->queue_ids, ferry_user_queues(fdev) - 1, GFP_KERNEL);
	if (ret < 0) {
		ret = ferry_refuse(fdev, ret, "the chip has no queue left");
		goto release_id;
	}
	queue->ring.id = ret;
	ret = ferry_ring_alloc(fdev, &queue->ring) ?: ferry_admin_create_queue(ctx, &queue->ring);
	if (ret)
		goto free_ring;

	scoped_guard(spinlock_irq, &fdev->job_lock)
		list_add_tail(&queue->node, &ctx->queues);
	atomic_inc(&fdev->queue_count);
	*id = queue->id;
	/* The slot is reserved, so this cannot fail. */
	xa_store(&ctx->queue_ids, queue->id, queue, GFP_KERNEL);
	return 0;

free_ring:
	ferry_ring_free(fdev, &queue->ring);
	ida_free(&fdev->queue_ids, queue->ring.id);
release_id:
	xa_release(&ctx->queue_ids, queue->id);
	return ret;
}

/* The queue takes no more jobs, and those that have not ended are about to. */
static void ferry_queue_destroy(struct ferry_queue *queue)
{
	struct ferry_context *ctx = queue->ctx;
	struct ferry_device *fdev = ctx->fdev;

	xa_erase(&ctx->queue_ids, queue->id);
	ferry_sched_drain(queue);

	scoped_guard(mutex, &ctx->lock) {
		/* This also waits for the interrupt that signalled the last job to be done. */
		scoped_guard(spinlock_irq, &fdev->job_lock)
			list_del(&queue->node);
		ferry_admin_destroy_queue(ctx, &queue->ring, queue->started);
		ferry_ring_free(fdev, &queue->ring);
	}
	ida_free(&fdev->queue_ids, queue->ring.id);
	atomic_dec(&fdev->queue_count);

	ferry_sched_fini(queue);
	ferry_queue_put(queue);
}

/* The context has stopped, and its file is closed. */
void ferry_queue_destroy_all(struct ferry_context *ctx)
{
	struct ferry_queue *queue;
	unsigned long id;

	xa_for_each(&ctx->queue_ids, id, queue)
		ferry_queue_destroy(queue);
}

static int ferry_queue_check(struct ferry_device *fdev, const struct drm_ferry_queue_create *args)
{
	u32 priority = args->flags & FERRY_PRIORITY_FLAGS;

	if (args->flags & ~(FERRY_PRIORITY_FLAGS | DRM_FERRY_QUEUE_LONG_RUNNING) || args->pad)
		return ferry_refuse(fdev, -EINVAL, "unknown flags, or padding");
	if (!is_power_of_2(args->slots) || args->slots > FERRY_MAX_QUEUE_JOBS)
		return ferry_refuse(fdev, -EINVAL, "%u slots are too many, or no power of two",
				    args->slots);
	if (priority == FERRY_PRIORITY_FLAGS)
		return ferry_refuse(fdev, -EINVAL, "two priorities");
	if (priority && !fdev->has_priorities)
		return ferry_refuse(fdev, -EOPNOTSUPP, "the chip has no priorities");
	if (priority == DRM_FERRY_QUEUE_HIGH_PRIORITY && !capable(CAP_SYS_NICE))
		return ferry_refuse(fdev, -EPERM, "a high priority needs CAP_SYS_NICE");
	return 0;
}

int ferry_queue_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_ferry_queue_create *args = data;
	struct ferry_queue *queue;
	int ret;

	ret = ferry_queue_check(to_ferry_device(drm), args);
	if (ret)
		return ret;
	queue = ferry_queue_alloc(file->driver_priv, args->slots);
	if (!queue)
		return -ENOMEM;
	if (ferry_sched_init(queue)) {
		ferry_queue_put(queue);
		return -ENOMEM;
	}

	queue->long_running = args->flags & DRM_FERRY_QUEUE_LONG_RUNNING;
	if (args->flags & DRM_FERRY_QUEUE_LOW_PRIORITY)
		queue->ring.priority = FERRY_PRIORITY_LOW;
	if (args->flags & DRM_FERRY_QUEUE_HIGH_PRIORITY)
		queue->ring.priority = FERRY_PRIORITY_HIGH;
	args->mmap_offset = drm_vma_node_offset_addr(&queue->status->base.vma_node);
	ret = ferry_queue_attach(queue, &args->queue);
	if (ret) {
		ferry_sched_fini(queue);
		ferry_queue_put(queue);
	}
	return ret;
}

static int ferry_queue_close(struct ferry_queue *queue)
{
	struct ferry_device *fdev = queue->ctx->fdev;
	int ret = mutex_lock_interruptible(&queue->submit_lock);

	if (ret)
		return ret;
	scoped_guard(spinlock_irq, &fdev->job_lock) {
		if (queue->closed)
			ret = ferry_refuse(fdev, -ENOENT, "the queue is being destroyed");
		else if (queue->ended != queue->submitted)
			ret = ferry_refuse(fdev, -EBUSY, "the queue has jobs in flight");
		else
			queue->closed = true;
	}
	mutex_unlock(&queue->submit_lock);
	return ret;
}

int ferry_queue_destroy_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_ferry_queue_destroy *args = data;
	struct ferry_queue *queue;
	int ret;

	if (args->pad)
		return ferry_refuse(to_ferry_device(drm), -EINVAL, "padding");
	queue = ferry_queue_lookup(file->driver_priv, args->queue);
	if (!queue)
		return ferry_refuse(to_ferry_device(drm), -ENOENT, "no queue %u", args->queue);
	ret = ferry_queue_close(queue);
	if (!ret)
		ferry_queue_destroy(queue);
	ferry_queue_put(queue);
	return ret;
}
