// SPDX-License-Identifier: GPL-2.0

/* A queue's memory, and the references that keep it. */

#include <linux/slab.h>

#include "ferry_context.h"
#include "ferry_job.h"
#include "ferry_queue.h"
#include "ferry_status.h"

static void ferry_queue_release(struct kref *refs)
{
	struct ferry_queue *queue = container_of(refs, struct ferry_queue, refs);

	for (u32 i = 0; queue->lingering && i < queue->slots; i++) {
		if (queue->jobs[i])
			dma_fence_put(&queue->jobs[i]->fence);
	}
	dma_fence_put(queue->lingering);
	if (queue->status)
		ferry_status_destroy(queue->status, queue->ctx->file);
	mutex_destroy(&queue->submit_lock);
	kvfree(queue->jobs);
	kfree(queue);
}

void ferry_queue_put(struct ferry_queue *queue)
{
	kref_put(&queue->refs, ferry_queue_release);
}

/* Return: A reference to the queue, or NULL. */
struct ferry_queue *ferry_queue_lookup(struct ferry_context *ctx, u32 id)
{
	struct ferry_queue *queue;

	xa_lock(&ctx->queue_ids);
	queue = xa_load(&ctx->queue_ids, id);
	if (queue)
		kref_get(&queue->refs);
	xa_unlock(&ctx->queue_ids);
	return queue;
}

/* Return: A queue that has no scheduler and is not on the chip yet, or NULL. */
struct ferry_queue *ferry_queue_alloc(struct ferry_context *ctx, u32 slots)
{
	struct ferry_queue *queue = kzalloc(sizeof(*queue), GFP_KERNEL_ACCOUNT);

	if (!queue)
		return NULL;
	queue->ctx = ctx;
	queue->slots = slots;
	queue->fence_context = dma_fence_context_alloc(1);
	kref_init(&queue->refs);
	mutex_init(&queue->submit_lock);
	INIT_LIST_HEAD(&queue->active_node);

	queue->jobs = kvcalloc(slots, sizeof(*queue->jobs), GFP_KERNEL_ACCOUNT);
	queue->status = ferry_status_create(ctx->file, slots);
	if (!queue->jobs || !queue->status) {
		ferry_queue_put(queue);
		return NULL;
	}
	return queue;
}
