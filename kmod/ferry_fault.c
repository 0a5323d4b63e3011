// SPDX-License-Identifier: GPL-2.0

/* Marking a context as failed. That keeps its new work off the chip, and ends no job yet. */

#include "ferry_context.h"
#include "ferry_fault.h"
#include "ferry_job.h"
#include "ferry_queue.h"
#include "ferry_watchdog.h"

/*
 * In a failed context, let the next job pass whatever it waits for: another
 * driver's fence must not delay an unplug or the death of a process. The job
 * then ends, and lingers.
 */
void ferry_fault_cancel_wait(struct ferry_queue *queue)
{
	struct ferry_job *next;

	if (!queue->ctx->error || queue->started == queue->submitted)
		return;
	next = ferry_queue_job(queue, queue->started + 1);
	if (next->gate)
		dma_fence_signal(next->gate);
}

/* Return: Whether this is its first failure, which is the one that counts. */
bool ferry_fault_set_error(struct ferry_context *ctx, int error)
{
	struct ferry_queue *queue;

	lockdep_assert_held(&ctx->fdev->job_lock);

	if (ctx->error)
		return false;
	WRITE_ONCE(ctx->error, error);
	list_for_each_entry(queue, &ctx->queues, node)
		ferry_fault_cancel_wait(queue);
	return true;
}

/* Fail the context, and have the watchdog take it off the chip. */
void ferry_fault_raise(struct ferry_context *ctx, const struct drm_ferry_context_state *state)
{
	if (!ferry_fault_set_error(ctx, -ECANCELED))
		return;
	ctx->state = *state;
	ferry_watchdog_run_now(ctx->fdev);
}
