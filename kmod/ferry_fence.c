// SPDX-License-Identifier: GPL-2.0

/* A job as a dma_fence: what its holders, in this driver or another, can ask of it. */

#include "ferry_compat.h"
#include "ferry_context.h"
#include "ferry_fence.h"
#include "ferry_flight.h"
#include "ferry_job.h"
#include "ferry_module.h"
#include "ferry_queue.h"

static struct ferry_job *to_ferry_job(struct dma_fence *fence)
{
	return container_of(fence, struct ferry_job, fence);
}

static const char *ferry_fence_driver_name(struct dma_fence *fence)
{
	return DRM_FERRY_NAME;
}

static const char *ferry_fence_timeline_name(struct dma_fence *fence)
{
	return "queue";
}

static void ferry_fence_release(struct dma_fence *fence)
{
	dma_fence_free(fence);
	ferry_module_put();
}

/* Call @visit with the job lock held, unless the job has ended. Its device may be gone then. */
static void ferry_fence_visit_job(struct dma_fence *fence, void (*visit)(struct ferry_job *job))
{
	struct ferry_job *job = to_ferry_job(fence);

	/* The device is freed a grace period after its last job has ended. */
	guard(rcu)();
	if (!READ_ONCE(job->queue))
		return;

	guard(spinlock_irqsave)(&job->fdev->job_lock);
	if (job->queue)
		visit(job);
}

/* The chip has one speed, but it can be told to interrupt as soon as the job ends. */
static void ferry_fence_set_deadline(struct dma_fence *fence, ktime_t deadline)
{
	ferry_fence_visit_job(fence, ferry_flight_hurry);
}

static const struct dma_fence_ops ferry_fence_ops = {
	.get_driver_name = ferry_fence_driver_name,
	.get_timeline_name = ferry_fence_timeline_name,
	.set_deadline = ferry_fence_set_deadline,
	.release = ferry_fence_release,
};

static void ferry_fence_init(struct ferry_job *job, u64 context, u64 seqno)
{
	/* dma_fence_free() frees the job by way of its fence. */
	BUILD_BUG_ON(offsetof(struct ferry_job, fence));

	ferry_module_get();
	spin_lock_init(&job->lock);
	dma_fence_init(&job->fence, &ferry_fence_ops, &job->lock, context, seqno);
}

/* Give the job the queue's next point. It must now be published, and will end. */
void ferry_fence_arm(struct ferry_job *job, struct ferry_queue *queue)
{
	lockdep_assert_held(&queue->submit_lock);

	job->fdev = queue->ctx->fdev;
	job->queue = queue;
	ferry_fence_init(job, queue->fence_context, queue->submitted + 1);
}

/* Return: The job behind @fence if it is one of this device and has not ended, or NULL. */
struct ferry_job *ferry_fence_job(struct ferry_device *fdev, struct dma_fence *fence)
{
	struct ferry_job *job = to_ferry_job(fence);

	lockdep_assert_held(&fdev->job_lock);

	if (ferry_compat_fence_ops(fence) != &ferry_fence_ops || job->fdev != fdev || !job->queue)
		return NULL;
	/* A reservation shows the fence a moment before the job is published. */
	return fence->seqno <= job->queue->submitted ? job : NULL;
}

/* Someone is about to sleep on @fence. Another driver's fence is left alone. */
void ferry_fence_hurry(struct dma_fence *fence)
{
	if (ferry_compat_fence_ops(fence) == &ferry_fence_ops)
		dma_fence_set_deadline(fence, 0);
}

/* From now on others can wait for @fence. Another driver's fence is left alone. */
void ferry_fence_share(struct dma_fence *fence)
{
	if (ferry_compat_fence_ops(fence) == &ferry_fence_ops)
		ferry_fence_visit_job(fence, ferry_job_share);
}

/* Return: Whether @fence is that of a job which has ended before it could signal. */
bool ferry_fence_lingers(struct dma_fence *fence)
{
	if (ferry_compat_fence_ops(fence) != &ferry_fence_ops)
		return false;
	/* Pairs with ferry_job_linger(), so that the job's status record can be seen. */
	return smp_load_acquire(&to_ferry_job(fence)->lingers);
}

/* Return: A fence that has signalled with @error, for a job whose own is gone, or NULL. */
struct dma_fence *ferry_fence_failed(int error)
{
	struct ferry_job *job = ferry_job_alloc(0);

	if (!job)
		return NULL;
	ferry_fence_init(job, dma_fence_context_alloc(1), 1);
	dma_fence_set_error(&job->fence, error);
	dma_fence_signal(&job->fence);
	return &job->fence;
}
