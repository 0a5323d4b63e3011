// SPDX-License-Identifier: GPL-2.0

/* A job's end: its error, its status record, and the signal of its fence. */

#include <linux/slab.h>

#include "ferry_context.h"
#include "ferry_fault.h"
#include "ferry_job.h"
#include "ferry_mapping.h"
#include "ferry_module.h"
#include "ferry_queue.h"
#include "ferry_status.h"
#include "ferry_trace.h"

/* Return: A job with room for @mappings buffers, or NULL. */
struct ferry_job *ferry_job_alloc(u32 mappings)
{
	return kzalloc(struct_size_t(struct ferry_job, mappings, mappings), GFP_KERNEL_ACCOUNT);
}

/* Have the watchdog bound the time of a job in flight, and of all that it waits for. */
void ferry_job_share(struct ferry_job *job)
{
	lockdep_assert_held(&job->fdev->job_lock);

	job->queue->shared = max(job->queue->shared, job->fence.seqno);
}

static void ferry_job_note_fault(struct ferry_job *job, const struct ferry_completion *completion)
{
	struct ferry_context *ctx = job->queue->ctx;
	const struct drm_ferry_context_state fault = {
		.state = DRM_FERRY_STATE_FAULT,
		.cause = le32_to_cpu(completion->cause),
		.address = le64_to_cpu(completion->address),
	};

	ferry_fault_raise(ctx, &fault);
	/* Another queue's innocent job may have brought the news first. */
	if (le16_to_cpu(completion->flags) & FERRY_COMPLETION_GUILTY &&
	    ctx->state.state == DRM_FERRY_STATE_FAULT && !ctx->state.point) {
		ctx->state.queue = job->queue->id;
		ctx->state.point = job->fence.seqno;
	}
}

static void ferry_job_note_time(const struct ferry_completion *completion,
				struct drm_ferry_status *status)
{
	status->start_ns = le64_to_cpu(completion->start_ns);
	status->end_ns = max(status->start_ns, le64_to_cpu(completion->end_ns));
	status->engines = le16_to_cpu(completion->engines);
	if (le16_to_cpu(completion->flags) & FERRY_COMPLETION_CORES)
		status->flags |= DRM_FERRY_STATUS_CORES;
}

/* Decide the job's error. The chip ended it in success if it is @clean. */
static void ferry_job_judge(struct ferry_job *job, bool clean, struct drm_ferry_status *status)
{
	struct ferry_context *ctx = job->queue->ctx;
	const struct drm_ferry_context_state *state = &ctx->state;
	bool guilty = state->queue == job->queue->id && state->point == job->fence.seqno;

	if (clean && !guilty && !job->skipped)
		return;
	if (clean && !guilty && job->dependency_failed) {
		status->error = -ECANCELED;
		status->flags |= DRM_FERRY_STATUS_DEPENDENCY;
		return;
	}

	if (guilty) {
		status->error = state->state == DRM_FERRY_STATE_TIMEOUT ? -ETIMEDOUT : -EIO;
		status->flags |= DRM_FERRY_STATUS_GUILTY;
	} else {
		status->error = ctx->error;
	}
	status->cause = state->cause;
	status->address = state->address;
}

/* Signal the fence, and drop the reference that the job had while it was in flight. */
static void ferry_job_signal(struct ferry_job *job)
{
	for (int i = 0; i < FERRY_BEFORE_COUNT; i++)
		dma_fence_put(job->before[i]);
	dma_fence_signal(&job->fence);
	dma_fence_put(&job->fence);
}

/* This runs under another fence's lock, and many jobs may linger in a row: a worker goes on. */
static void ferry_job_linger_cb(struct dma_fence *fence, struct dma_fence_cb *cb)
{
	ferry_module_queue_work(&container_of(cb, struct ferry_job, linger_cb)->linger_work);
}

static void ferry_job_linger_work(struct work_struct *work)
{
	struct ferry_job *job = container_of(work, struct ferry_job, linger_work);

	for (int i = 0; i < FERRY_BEFORE_COUNT; i++) {
		if (job->before[i] &&
		    !dma_fence_add_callback(job->before[i], &job->linger_cb, ferry_job_linger_cb))
			return;
	}
	ferry_job_signal(job);
}

/* Unlike dma_fence_is_signaled(), this calls no other driver under the job lock. */
static bool ferry_fence_is_pending(struct dma_fence *fence)
{
	return fence && !test_bit(DMA_FENCE_FLAG_SIGNALED_BIT, &fence->flags);
}

static bool ferry_job_must_linger(struct ferry_job *job, struct ferry_queue *queue)
{
	/* A job that succeeded has waited for all but the fence of the job before it. */
	return ferry_fence_is_pending(queue->lingering) ||
	       (job->fence.error && (ferry_fence_is_pending(job->before[FERRY_BEFORE_WAITS]) ||
				     ferry_fence_is_pending(job->before[FERRY_BEFORE_CHAIN])));
}

static void ferry_job_linger(struct ferry_job *job, struct ferry_queue *queue)
{
	job->before[FERRY_BEFORE_QUEUE] = queue->lingering;
	queue->lingering = dma_fence_get(&job->fence);
	/* Pairs with ferry_fence_lingers(). */
	smp_store_release(&job->lingers, true);
	wake_up_all(&queue->ctx->lingered);

	/* The queue keeps its own reference, so that the point can still be exported. */
	dma_fence_get(&job->fence);
	INIT_WORK(&job->linger_work, ferry_job_linger_work);
	ferry_module_queue_work(&job->linger_work);
}

/**
 * ferry_job_end() - End the oldest job of its queue.
 * @job: The job, whose reference from the queue this drops unless it lingers.
 * @completion: A copy of what the chip wrote, or NULL if the context has
 *	stopped without it.
 */
void ferry_job_end(struct ferry_job *job, const struct ferry_completion *completion)
{
	struct ferry_queue *queue = job->queue;
	u64 point = job->fence.seqno;
	struct drm_ferry_status *record = &queue->status->records[ferry_queue_slot(queue, point)];
	struct drm_ferry_status status = {};

	lockdep_assert_held(&job->fdev->job_lock);

	if (completion) {
		ferry_job_note_time(completion, &status);
		if (completion->cause)
			ferry_job_note_fault(job, completion);
	}
	ferry_job_judge(job, completion && !completion->cause, &status);

	WRITE_ONCE(queue->ended, point);
	memcpy(record, &status, offsetof(struct drm_ferry_status, point));
	/* Pairs with user space's acquire of the point. */
	smp_store_release(&record->point, point);
	trace_ferry_job_complete(queue, point, &status);

	for (u32 i = 0; i < job->mapping_count; i++)
		ferry_mapping_put_atomic(job->mappings[i]);
	if (status.error)
		dma_fence_set_error(&job->fence, status.error);

	WRITE_ONCE(job->queue, NULL);
	if (ferry_job_must_linger(job, queue)) {
		ferry_job_linger(job, queue);
	} else {
		queue->jobs[ferry_queue_slot(queue, point)] = NULL;
		ferry_job_signal(job);
	}
}
