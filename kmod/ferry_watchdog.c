// SPDX-License-Identifier: GPL-2.0

/*
 * The watchdog finds lost interrupts, corrupt completions, hangs and overdue
 * shared fences, and ends failed contexts.
 */

#include <linux/dma-fence-array.h>
#include <linux/module.h>

#include "ferry_admin.h"
#include "ferry_chip.h"
#include "ferry_context.h"
#include "ferry_fault.h"
#include "ferry_fence.h"
#include "ferry_flight.h"
#include "ferry_job.h"
#include "ferry_queue.h"
#include "ferry_regs.h"
#include "ferry_watchdog.h"

#define FERRY_DEFAULT_TIMEOUT_MS 10000

static unsigned int timeout_ms = FERRY_DEFAULT_TIMEOUT_MS;
module_param(timeout_ms, uint, 0644);
MODULE_PARM_DESC(timeout_ms,
		 "Time that a job may run with no progress, 0 for ever (default 10000)");

static unsigned int fence_timeout_ms = 60000;
module_param(fence_timeout_ms, uint, 0644);
MODULE_PARM_DESC(fence_timeout_ms,
		 "Time that a job may hold up a shared fence, 0 for ever (default 60000)");

unsigned int ferry_watchdog_timeout_ms(void)
{
	return READ_ONCE(timeout_ms);
}

/* A job that may stand still for timeout_ms may also take that long. */
static unsigned int ferry_watchdog_fence_timeout_ms(void)
{
	unsigned int hang = ferry_watchdog_timeout_ms(), fence = READ_ONCE(fence_timeout_ms);

	return hang && fence ? max(hang, fence) : 0;
}

static u32 ferry_watchdog_read(struct ferry_queue *queue, u32 reg)
{
	return ferry_read(queue->ctx->fdev, FERRY_REG_QUEUE(queue->ring.id) + reg);
}

static bool ferry_watchdog_expired(unsigned long since, unsigned int ms)
{
	return ms && time_after(jiffies, since + msecs_to_jiffies(ms));
}

static bool ferry_watchdog_is_hung(struct ferry_queue *queue)
{
	u32 progress = ferry_watchdog_read(queue, FERRY_QUEUE_PROGRESS);
	u32 state = ferry_watchdog_read(queue, FERRY_QUEUE_STATE);
	unsigned int timeout = ferry_watchdog_timeout_ms();

	if (state == FERRY_QUEUE_WAITING || state != queue->watch.state ||
	    progress != queue->watch.progress || queue->ended != queue->watch.ended)
		queue->watch.since = jiffies;
	queue->watch.state = state;
	queue->watch.progress = progress;
	queue->watch.ended = queue->ended;

	return !queue->long_running && ferry_watchdog_expired(queue->watch.since, timeout);
}

/* Return: Whether @waits, a fence or an array of them, has jobs in flight. They are now shared. */
static bool ferry_watchdog_pass_on(struct ferry_device *fdev, struct dma_fence *waits)
{
	struct dma_fence *fence;
	bool found = false;
	unsigned int i;

	dma_fence_array_for_each(fence, i, waits)
	{
		struct ferry_job *job = ferry_fence_job(fdev, fence);

		if (job) {
			ferry_job_share(job);
			found = true;
		}
	}
	return found;
}

/*
 * Only the first job of a queue is timed, and only while it waits for no other.
 * Otherwise the limit passes to the jobs that it waits for, one step at each look.
 */
static bool ferry_watchdog_is_overdue(struct ferry_queue *queue)
{
	struct ferry_device *fdev = queue->ctx->fdev;
	u64 point = queue->ended + 1;
	struct ferry_job *job;
	bool waits;

	if (queue->shared < point)
		return false;
	job = ferry_queue_job(queue, point);
	waits = ferry_watchdog_pass_on(fdev, job->before[FERRY_BEFORE_CHAIN]);
	waits |= ferry_watchdog_pass_on(fdev, job->before[FERRY_BEFORE_WAITS]);
	if (waits || (queue->started < point && !job->syncing))
		return false;

	if (queue->watch.due_point != point) {
		queue->watch.due_point = point;
		queue->watch.due_since = jiffies;
	}
	return ferry_watchdog_expired(queue->watch.due_since, ferry_watchdog_fence_timeout_ms());
}

/*
 * A suspend must wait for a scheduler that is handing a job's memory to the chip, and
 * a job can make that take hours. Its process is frozen, so nobody else could end it,
 * and there is a limit even with the watchdog off.
 */
static bool ferry_watchdog_blocks_suspend(struct ferry_queue *queue)
{
	unsigned int timeout = ferry_watchdog_timeout_ms() ?: FERRY_DEFAULT_TIMEOUT_MS;

	return READ_ONCE(queue->ctx->fdev->mover) && queue->ended == queue->started &&
	       ferry_queue_is_syncing(queue) && ferry_watchdog_expired(queue->watch.since, timeout);
}

static void ferry_watchdog_blame(struct ferry_queue *queue, enum drm_ferry_state how,
				 enum ferry_cause cause)
{
	const struct drm_ferry_context_state state = {
		.state = how,
		.cause = cause,
		.point = queue->ended + 1,
		.queue = queue->id,
	};

	ferry_fault_raise(queue->ctx, &state);
}

static void ferry_watchdog_check(struct ferry_queue *queue)
{
	/* Read before the reap, so that all that it counts has been written by then. */
	u32 done = ferry_watchdog_read(queue, FERRY_QUEUE_DONE);

	ferry_flight_reap(queue);
	if (queue->ended == queue->started || ferry_queue_is_syncing(queue))
		return;
	/* A submitter may be stuck in a page fault, half way through a batch. */
	ferry_flight_kick(queue);

	/* If the completion is corrupt, nobody knows what the job did. */
	if ((s32)(done - lower_32_bits(queue->ring.base + queue->ended)) > 0)
		ferry_watchdog_blame(queue, DRM_FERRY_STATE_FAULT, FERRY_CAUSE_BUS_ERROR);
	else if (ferry_watchdog_is_hung(queue))
		ferry_watchdog_blame(queue, DRM_FERRY_STATE_TIMEOUT, FERRY_CAUSE_KILLED);
}

static void ferry_watchdog_check_context(struct ferry_context *ctx)
{
	struct ferry_queue *queue;

	guard(spinlock_irq)(&ctx->fdev->job_lock);
	list_for_each_entry(queue, &ctx->queues, node) {
		if (!list_empty(&queue->active_node))
			ferry_watchdog_check(queue);
		if (ferry_watchdog_is_overdue(queue))
			ferry_watchdog_blame(queue, DRM_FERRY_STATE_TIMEOUT, FERRY_CAUSE_OVERDUE);
		if (ferry_watchdog_blocks_suspend(queue))
			ferry_watchdog_blame(queue, DRM_FERRY_STATE_TIMEOUT, FERRY_CAUSE_KILLED);
	}
	/* The chip is about to forget a context that has failed. */
	if (ctx->error)
		ferry_regs_read_times(ctx);
}

static void ferry_watchdog_run(struct ferry_device *fdev)
{
	struct ferry_context *ctx, *next;

	guard(mutex)(&fdev->chip_lock);
	if (!fdev->running)
		return;
	if (!ferry_regs_is_well(fdev)) {
		ferry_chip_reset(fdev, "the chip has stopped");
		return;
	}
	/* An interrupt that was lost has left the chip disarmed. */
	ferry_write(fdev, FERRY_REG_IRQ_ARM, 1);

	list_for_each_entry_safe(ctx, next, &fdev->live, live_node) {
		ferry_watchdog_check_context(ctx);
		if (ferry_context_error(ctx))
			ferry_admin_stop_context(ctx);
		/* That may have taken a reset, which empties the list. */
		if (list_empty(&fdev->live))
			return;
	}

	guard(spinlock_irq)(&fdev->job_lock);
	if (!list_empty(&fdev->active))
		ferry_watchdog_run_soon(fdev);
}

void ferry_watchdog_work(struct work_struct *work)
{
	bool cookie = dma_fence_begin_signalling();

	ferry_watchdog_run(container_of(work, struct ferry_device, watchdog.work));
	dma_fence_end_signalling(cookie);
}
