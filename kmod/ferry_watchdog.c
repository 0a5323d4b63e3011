// SPDX-License-Identifier: GPL-2.0

/* The watchdog finds lost interrupts, corrupt completions and hangs, and ends failed contexts. */

#include <linux/module.h>

#include "ferry_admin.h"
#include "ferry_chip.h"
#include "ferry_context.h"
#include "ferry_fault.h"
#include "ferry_flight.h"
#include "ferry_queue.h"
#include "ferry_regs.h"
#include "ferry_watchdog.h"

static unsigned int timeout_ms = 10000;
module_param(timeout_ms, uint, 0644);
MODULE_PARM_DESC(timeout_ms,
		 "Time that a job may run with no progress, 0 for ever (default 10000)");

unsigned int ferry_watchdog_timeout_ms(void)
{
	return READ_ONCE(timeout_ms);
}

static u32 ferry_watchdog_read(struct ferry_queue *queue, u32 reg)
{
	return ferry_read(queue->ctx->fdev, FERRY_REG_QUEUE(queue->ring.id) + reg);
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

	return timeout && time_after(jiffies, queue->watch.since + msecs_to_jiffies(timeout));
}

static void ferry_watchdog_check(struct ferry_queue *queue)
{
	/* Read before the reap, so that all that it counts has been written by then. */
	u32 done = ferry_watchdog_read(queue, FERRY_QUEUE_DONE);
	struct drm_ferry_context_state state = { .queue = queue->id };

	ferry_flight_reap(queue);
	if (queue->ended == queue->started)
		return;
	/* A submitter may be stuck in a page fault, half way through a batch. */
	ferry_flight_kick(queue);

	if ((s32)(done - lower_32_bits(queue->ring.base + queue->ended)) > 0) {
		/* The completion is corrupt, so nobody knows what the job did. */
		state.state = DRM_FERRY_STATE_FAULT;
		state.cause = FERRY_CAUSE_BUS_ERROR;
	} else if (ferry_watchdog_is_hung(queue)) {
		state.state = DRM_FERRY_STATE_TIMEOUT;
		state.cause = FERRY_CAUSE_KILLED;
	} else {
		return;
	}
	state.point = queue->ended + 1;
	ferry_fault_raise(queue->ctx, &state);
}

static void ferry_watchdog_check_context(struct ferry_context *ctx)
{
	struct ferry_queue *queue;

	guard(spinlock_irq)(&ctx->fdev->job_lock);
	list_for_each_entry(queue, &ctx->queues, node) {
		if (!list_empty(&queue->active_node))
			ferry_watchdog_check(queue);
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
			ferry_admin_destroy_context(ctx);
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
