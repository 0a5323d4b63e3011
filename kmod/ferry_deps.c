// SPDX-License-Identifier: GPL-2.0

/* Dependencies: from points and reservations to the few fences that stand for them. */

#include <drm/drm_syncobj.h>
#include <linux/dma-fence-chain.h>
#include <linux/dma-fence-unwrap.h>
#include <linux/dma-resv.h>

#include "ferry_compat.h"
#include "ferry_context.h"
#include "ferry_deps.h"
#include "ferry_fence.h"
#include "ferry_job.h"
#include "ferry_queue.h"
#include "ferry_status.h"

static int ferry_fences_add(struct ferry_fences *list, struct dma_fence *fence)
{
	if (list->count == list->room) {
		u32 room = max(2 * list->room, 4U);
		void *fences = krealloc_array(list->fences, room, sizeof(*list->fences),
					      GFP_KERNEL_ACCOUNT | __GFP_NOWARN);

		if (!fences)
			return -ENOMEM;
		list->fences = fences;
		list->room = room;
	}
	list->fences[list->count++] = dma_fence_get(fence);
	return 0;
}

static void ferry_fences_fini(struct ferry_fences *list)
{
	for (u32 i = 0; i < list->count; i++)
		dma_fence_put(list->fences[i]);
	kfree(list->fences);
}

static int ferry_deps_add_wait(struct ferry_deps *deps, struct dma_fence *fence)
{
	if (dma_fence_is_signaled(fence))
		return 0;

	for (u32 i = 0; i < deps->waits.count; i++) {
		struct dma_fence **known = &deps->waits.fences[i];

		if ((*known)->context != fence->context)
			continue;
		if (dma_fence_is_later(fence, *known)) {
			dma_fence_put(*known);
			*known = dma_fence_get(fence);
		}
		return 0;
	}
	return ferry_fences_add(&deps->waits, fence);
}

static int ferry_deps_add_check(struct ferry_deps *deps, struct dma_fence *fence)
{
	int status = dma_fence_get_status(fence);

	if (!status)
		return ferry_fences_add(&deps->checks, fence);
	if (status < 0 && !deps->error)
		deps->error = status;
	return 0;
}

/* Call @add for each plain fence in @container. */
static int ferry_deps_unwrap(struct ferry_deps *deps, struct dma_fence *container,
			     int (*add)(struct ferry_deps *deps, struct dma_fence *fence))
{
	struct dma_fence_unwrap cursor;
	struct dma_fence *fence;
	int ret = 0;

	/* The cursor holds a reference, so the walk goes on to its end. */
	dma_fence_unwrap_for_each(fence, &cursor, container)
		ret = ret ?: add(deps, fence);
	return ret;
}

/* A timeline's point waits for all earlier ones too, but has only its own error. */
static int ferry_deps_add_fence(struct ferry_deps *deps, struct dma_fence *fence)
{
	int ret = ferry_deps_unwrap(deps, dma_fence_chain_contained(fence), ferry_deps_add_check);

	return ret ?: ferry_deps_unwrap(deps, fence, ferry_deps_add_wait);
}

/* Return: The fence of a job that is in flight or lingered, NULL for another, or an error. */
static struct dma_fence *ferry_deps_find_point(struct ferry_deps *deps, struct ferry_queue *queue,
					       u64 point)
{
	u32 slot = ferry_queue_slot(queue, point);
	const struct drm_ferry_status *record = &queue->status->records[slot];

	guard(spinlock_irq)(&queue->ctx->fdev->job_lock);
	if (point > queue->submitted)
		return ERR_PTR(ferry_refuse(queue->ctx->fdev, -EINVAL,
					    "point %llu has not been submitted", point));
	if (queue->jobs[slot] && queue->jobs[slot]->fence.seqno == point)
		return dma_fence_get(&queue->jobs[slot]->fence);
	if (record->point == point && !deps->error)
		deps->error = record->error;
	return NULL;
}

int ferry_deps_add_sync(struct ferry_deps *deps, struct ferry_context *ctx,
			const struct drm_ferry_sync *sync)
{
	struct dma_fence *fence;
	int ret;

	if (sync->flags & ~DRM_FERRY_SYNC_QUEUE)
		return ferry_refuse(ctx->fdev, -EINVAL, "unknown sync flags %#x", sync->flags);

	if (sync->flags & DRM_FERRY_SYNC_QUEUE) {
		struct ferry_queue *queue = ferry_queue_lookup(ctx, sync->handle);

		if (!queue)
			return ferry_refuse(ctx->fdev, -ENOENT, "no queue %u", sync->handle);
		deps->long_running |= queue->long_running;
		fence = ferry_deps_find_point(deps, queue, sync->point);
		ferry_queue_put(queue);
		if (IS_ERR_OR_NULL(fence))
			return PTR_ERR_OR_ZERO(fence);
	} else {
		ret = drm_syncobj_find_fence(ctx->file, sync->handle, sync->point, 0, &fence);
		if (ret)
			return ferry_refuse(ctx->fdev, ret,
					    "no syncobj %u, or it has no point %llu", sync->handle,
					    sync->point);
	}
	ret = ferry_deps_add_fence(deps, fence);
	dma_fence_put(fence);
	return ret;
}

int ferry_deps_add_resv(struct ferry_deps *deps, struct dma_resv *resv, bool write)
{
	struct dma_resv_iter cursor;
	struct dma_fence *fence;

	dma_resv_for_each_fence(&cursor, resv, dma_resv_usage_rw(write), fence) {
		int ret = ferry_deps_add_wait(deps, fence);

		if (ret)
			return ret;
	}
	return 0;
}

/* Wait on the host for the last job of @queue, whose error does not count. */
int ferry_deps_add_previous(struct ferry_deps *deps, struct ferry_queue *queue)
{
	struct dma_fence *fence;
	int ret;

	lockdep_assert_held(&queue->submit_lock);

	scoped_guard(spinlock_irq, &queue->ctx->fdev->job_lock) {
		if (queue->ended == queue->submitted)
			return 0;
		fence = dma_fence_get(&ferry_queue_job(queue, queue->submitted)->fence);
	}
	ret = ferry_deps_add_wait(deps, fence);
	dma_fence_put(fence);
	return ret;
}

/* Return: Whether the chip can be left to run a job of @queue after @fence. */
static bool ferry_deps_leave_to_chip(struct ferry_deps *deps, struct ferry_queue *queue,
				     struct dma_fence *fence)
{
	struct ferry_device *fdev = queue->ctx->fdev;
	struct ferry_job *job;

	guard(spinlock_irq)(&fdev->job_lock);
	job = ferry_fence_job(fdev, fence);
	if (!job)
		return false;
	if (job->queue == queue)
		return true;

	/*
	 * The chip's wait ends on failure too. That is safe only within a context,
	 * where the fault stops the waiter as well. An entry has room for one wait.
	 * And the chip cannot know when the host has synchronised a job's results.
	 */
	if (job->queue->ctx != queue->ctx || deps->chain_queue || fdev->needs_sync) {
		if (job->queue->started < fence->seqno)
			job->lazy = false;
		return false;
	}
	kref_get(&job->queue->refs);
	deps->chain_queue = job->queue;
	deps->chain = dma_fence_get(fence);
	deps->chain_scheduled = dma_fence_get(job->scheduled);
	return true;
}

/* For a job of @queue, drop the waits that the ring's order or its wait field can keep. */
void ferry_deps_chain(struct ferry_deps *deps, struct ferry_queue *queue)
{
	struct ferry_fences *waits = &deps->waits;
	u32 kept = 0;

	for (u32 i = 0; i < waits->count; i++) {
		if (ferry_deps_leave_to_chip(deps, queue, waits->fences[i]))
			dma_fence_put(waits->fences[i]);
		else
			waits->fences[kept++] = waits->fences[i];
	}
	waits->count = kept;
}

/* Return: One fence that signals after all waits, which it may take from @deps, or NULL. */
struct dma_fence *ferry_deps_take_waits(struct ferry_deps *deps)
{
	struct dma_fence_array *array;

	if (!deps->waits.count)
		return dma_fence_get_stub();
	if (deps->waits.count == 1)
		return dma_fence_get(deps->waits.fences[0]);

	array = ferry_compat_fence_array(deps->waits.count, deps->waits.fences);
	if (!array)
		return NULL;
	deps->waits = (struct ferry_fences){};
	/* An array gathers its members' errors only once signalling is enabled. */
	dma_fence_enable_signaling(&array->base);
	return &array->base;
}

/* Return: One shared fence that signals after all waits and carries the error, or NULL. */
struct dma_fence *ferry_deps_export(struct ferry_deps *deps)
{
	/* A fence may have signalled between its check and its wait being added. */
	int error = ferry_deps_error(deps);
	struct dma_fence *fence;

	for (u32 i = 0; i < deps->waits.count; i++)
		ferry_fence_share(deps->waits.fences[i]);
	if (error) {
		fence = ferry_fence_failed(error);
		if (!fence)
			return NULL;
		error = ferry_fences_add(&deps->waits, fence);
		dma_fence_put(fence);
		if (error)
			return NULL;
	}
	return ferry_deps_take_waits(deps);
}

void ferry_deps_fini(struct ferry_deps *deps)
{
	ferry_fences_fini(&deps->waits);
	ferry_fences_fini(&deps->checks);
	dma_fence_put(deps->chain);
	/* This fence points at the queue's scheduler, so it goes first. */
	dma_fence_put(deps->chain_scheduled);
	if (deps->chain_queue)
		ferry_queue_put(deps->chain_queue);
}
