// SPDX-License-Identifier: GPL-2.0

/* Jobs in flight: their entries go to the chip, and their completions come back by interrupt. */

#include "ferry_context.h"
#include "ferry_debug.h"
#include "ferry_deps.h"
#include "ferry_dma_sync.h"
#include "ferry_fault.h"
#include "ferry_flight.h"
#include "ferry_job.h"
#include "ferry_queue.h"
#include "ferry_trace.h"
#include "ferry_watchdog.h"

/* The longest that a job in the middle of a batch waits for a shared interrupt. */
#define FERRY_IRQ_DELAY_US 4000
/* A long batch interrupts this often, so that the ring is refilled before it runs dry. */
#define FERRY_MAX_LAZY_RUN (FERRY_RING_SHARE / 2)

/* Count an armed job as submitted. The queue takes over a reference. */
void ferry_flight_publish(struct ferry_job *job)
{
	struct ferry_queue *queue = job->queue;
	struct ferry_job **slot = &queue->jobs[ferry_queue_slot(queue, job->fence.seqno)];

	lockdep_assert_held(&job->fdev->job_lock);

	if (*slot)
		dma_fence_put(&(*slot)->fence);
	*slot = job;
	queue->submitted = job->fence.seqno;
	trace_ferry_job_submit(queue, queue->submitted);
	ferry_fault_cancel_wait(queue);
}

/* Tell the chip of the entries that it does not know yet. */
void ferry_flight_kick(struct ferry_queue *queue)
{
	struct ferry_device *fdev = queue->ctx->fdev;

	lockdep_assert_held(&fdev->job_lock);

	if (queue->rung == queue->started || queue->ctx->error || !fdev->running)
		return;
	queue->rung = queue->started;
	ferry_ring_doorbell(fdev, &queue->ring, queue->rung);
}

static void ferry_flight_write(struct ferry_job *job, const struct ferry_deps *deps)
{
	struct ferry_queue *queue = job->queue, *other = deps->chain_queue;
	u64 point = job->fence.seqno;
	struct ferry_entry entry = {};

	/* A job that must not run still takes its turn, so that fences signal in order. */
	if (!job->skipped) {
		entry.packets = cpu_to_le64(job->packets);
		entry.packets_bytes = cpu_to_le32(job->packets_bytes);
	}
	if (other && other->ended < deps->chain->seqno) {
		ferry_flight_kick(other);
		entry.wait_queue = cpu_to_le32(other->ring.id);
		entry.wait_point = cpu_to_le64(other->ring.base + deps->chain->seqno);
	}
	if (point - queue->eager >= FERRY_MAX_LAZY_RUN)
		job->lazy = false;
	if (job->lazy)
		entry.flags = cpu_to_le32(FERRY_ENTRY_LAZY);
	else
		queue->eager = point;

	queue->ring.entries[ferry_ring_slot(&queue->ring, point)] = entry;
	trace_ferry_job_run(queue, point, &entry);
}

static void ferry_flight_activate(struct ferry_queue *queue)
{
	struct ferry_device *fdev = queue->ctx->fdev;

	if (!list_empty(&queue->active_node))
		return;
	list_add_tail(&queue->active_node, &fdev->active);
	queue->watch.since = jiffies;
	ferry_watchdog_run_soon(fdev);
}

/*
 * Hand the chip the host memory of a job that is about to start. All before it have
 * ended. This can take long, so the watchdog gets to see it.
 */
void ferry_flight_sync_for_device(struct ferry_job *job)
{
	struct ferry_context *ctx = job->queue->ctx;
	bool writes_host;

	scoped_guard(spinlock_irq, &ctx->fdev->job_lock) {
		if (ctx->error)
			return;
		job->syncing = true;
		ferry_flight_activate(job->queue);
	}
	writes_host = ferry_dma_sync_for_device(ctx, job->packets, job->packets_bytes);

	guard(spinlock_irq)(&ctx->fdev->job_lock);
	job->syncing = false;
	job->writes_host = writes_host;
	job->queue->watch.since = jiffies;
}

/**
 * ferry_flight_start() - Put the next job of its queue in the ring.
 * @job: The job, which may have ended when this returns.
 * @deps: Its dependencies. Each has signalled, or is a job that has started.
 *
 * A lazy job waits for a later ferry_flight_kick(). A failed context's job gets
 * no entry, and ends when the context stops.
 */
void ferry_flight_start(struct ferry_job *job, const struct ferry_deps *deps)
{
	struct ferry_queue *queue = job->queue;
	struct ferry_context *ctx = queue->ctx;

	lockdep_assert_held(&ctx->fdev->job_lock);

	queue->started = job->fence.seqno;
	job->gate = NULL;
	job->scheduled = NULL;
	ferry_fault_cancel_wait(queue);
	if (ctx->stopped) {
		ferry_job_end(job, NULL);
		return;
	}

	job->dependency_failed = ferry_deps_error(deps);
	job->skipped = job->dependency_failed || ctx->error;
	/* Jobs that follow this one on the chip look at its error before it signals. */
	if (job->skipped)
		dma_fence_set_error(&job->fence, -ECANCELED);

	if (!ctx->error)
		ferry_flight_write(job, deps);
	if (!job->lazy)
		ferry_flight_kick(queue);
	ferry_flight_activate(queue);
}

static void ferry_flight_end_next(struct ferry_queue *queue,
				  const struct ferry_completion *completion)
{
	struct ferry_job *job = ferry_queue_job(queue, queue->ended + 1);

	if (job->hurried && !--job->fdev->hurried)
		ferry_flight_set_irq_delay(job->fdev);
	ferry_job_end(job, completion);
}

/* End the jobs whose completions are there. Calling this needlessly does no harm. */
void ferry_flight_reap(struct ferry_queue *queue)
{
	struct ferry_completion completion;

	if (ferry_queue_is_syncing(queue))
		return;
	while (queue->ended < queue->rung &&
	       ferry_ring_read(&queue->ring, queue->ended + 1, &completion)) {
		struct ferry_job *job = ferry_queue_job(queue, queue->ended + 1);

		if (job->writes_host && !completion.cause) {
			job->syncing = true;
			queue_work(queue->ctx->sync_wq, &queue->sync_work);
			return;
		}
		ferry_flight_end_next(queue, &completion);
	}
	if (queue->ended == queue->started)
		list_del_init(&queue->active_node);
}

/* A job whose data has not all reached the CPU must not succeed, so it ends with its context. */
static void ferry_flight_sync_for_cpu(struct ferry_queue *queue)
{
	struct drm_ferry_context_state fault = {
		.state = DRM_FERRY_STATE_FAULT,
		.cause = FERRY_CAUSE_PAGE_FAULT,
		.queue = queue->id,
	};
	struct ferry_context *ctx = queue->ctx;
	struct ferry_job *job;
	u32 packets_bytes;
	u64 packets;
	int ret;

	scoped_guard(spinlock_irq, &ctx->fdev->job_lock) {
		if (ctx->error)
			return;
		job = ferry_queue_job(queue, queue->ended + 1);
		packets = job->packets;
		packets_bytes = job->packets_bytes;
		fault.point = job->fence.seqno;
	}
	ret = ferry_dma_sync_for_cpu(ctx, packets, packets_bytes, &fault.address);

	guard(spinlock_irq)(&ctx->fdev->job_lock);
	if (ret)
		ferry_fault_raise(ctx, &fault);
	/* Only a context that has failed can have ended the job meanwhile. */
	if (ctx->error)
		return;
	job->syncing = false;
	job->writes_host = false;
	ferry_flight_reap(queue);
}

void ferry_flight_sync_work(struct work_struct *work)
{
	bool cookie = dma_fence_begin_signalling();

	ferry_flight_sync_for_cpu(container_of(work, struct ferry_queue, sync_work));
	dma_fence_end_signalling(cookie);
}

/* Someone waits for a job that has not ended, so its interrupt must not be held back. */
void ferry_flight_hurry(struct ferry_job *job)
{
	struct ferry_queue *queue = job->queue;

	lockdep_assert_held(&job->fdev->job_lock);

	if (!job->lazy)
		return;
	job->lazy = false;
	if (queue->started < job->fence.seqno)
		return;

	job->hurried = true;
	if (!job->fdev->hurried++)
		ferry_flight_set_irq_delay(job->fdev);
	ferry_flight_kick(queue);
	/* Its interrupt may be on hold already. */
	ferry_flight_reap(queue);
}

/* End the jobs that a stopped context leaves in the ring. */
static void ferry_flight_abandon(struct ferry_queue *queue)
{
	while (queue->ended < queue->started)
		ferry_flight_end_next(queue, NULL);
	list_del_init(&queue->active_node);
}

/* The chip has let go of the context: end what it did not, with @error if nothing failed yet. */
void ferry_flight_stop(struct ferry_context *ctx, int error)
{
	struct ferry_device *fdev = ctx->fdev;
	struct ferry_queue *queue;

	lockdep_assert_held(&fdev->chip_lock);

	list_del_init(&ctx->live_node);

	scoped_guard(spinlock_irq, &fdev->job_lock) {
		list_for_each_entry(queue, &ctx->queues, node)
			ferry_flight_reap(queue);
		if (ferry_fault_set_error(ctx, error))
			ctx->state.state = DRM_FERRY_STATE_RESET;
	}
	ferry_dma_sync_drain(ctx);

	guard(spinlock_irq)(&fdev->job_lock);
	ctx->stopped = true;
	list_for_each_entry(queue, &ctx->queues, node)
		ferry_flight_abandon(queue);

	if (ctx->state.state == DRM_FERRY_STATE_FAULT ||
	    ctx->state.state == DRM_FERRY_STATE_TIMEOUT)
		ferry_debug_dump(ctx);
}

void ferry_flight_set_irq_delay(struct ferry_device *fdev)
{
	lockdep_assert_held(&fdev->job_lock);

	if (fdev->running)
		ferry_write(fdev, FERRY_REG_IRQ_DELAY, fdev->hurried ? 0 : FERRY_IRQ_DELAY_US);
}

irqreturn_t ferry_flight_irq(int irq, void *data)
{
	struct ferry_device *fdev = data;
	struct ferry_queue *queue, *next;

	guard(spinlock_irqsave)(&fdev->job_lock);
	if (!fdev->running)
		return IRQ_HANDLED;

	/* Arm first, and read back to flush: what ends from now on raises another. */
	ferry_write(fdev, FERRY_REG_IRQ_ARM, 1);
	ferry_read(fdev, FERRY_REG_IRQ_ARM);
	list_for_each_entry_safe(queue, next, &fdev->active, active_node)
		ferry_flight_reap(queue);
	return IRQ_HANDLED;
}
