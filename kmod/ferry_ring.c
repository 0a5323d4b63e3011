// SPDX-License-Identifier: GPL-2.0

/* A queue's rings: entries go to the chip, and completions come back by interrupt. */

#include <linux/dma-mapping.h>

#include "ferry_chip.h"
#include "ferry_context.h"
#include "ferry_deps.h"
#include "ferry_job.h"
#include "ferry_queue.h"
#include "ferry_trace.h"
#include "ferry_watchdog.h"

#define FERRY_ENTRIES_BYTES (FERRY_RING_SLOTS * sizeof(struct ferry_entry))
#define FERRY_RING_BYTES (FERRY_ENTRIES_BYTES + FERRY_RING_SLOTS * sizeof(struct ferry_completion))

/* The longest that a job in the middle of a batch waits for a shared interrupt. */
#define FERRY_IRQ_DELAY_US 4000
/* A long batch interrupts this often, so that the ring is refilled before it runs dry. */
#define FERRY_MAX_LAZY_RUN (FERRY_RING_SHARE / 2)

/* Have the chip make the queue, with all up to the job at @point behind it. */
int ferry_ring_restore(struct ferry_context *ctx, struct ferry_ring *ring, u64 point)
{
	struct ferry_command command = {
		.opcode = cpu_to_le32(FERRY_ADMIN_CREATE_QUEUE),
		.queue = cpu_to_le32(ring->id),
		.address = cpu_to_le64(ring->bus),
		.size = cpu_to_le64(FERRY_RING_SLOTS),
		.completions = cpu_to_le64(ring->bus + FERRY_ENTRIES_BYTES),
		.point = cpu_to_le64(ring->base + point),
	};

	return ferry_chip_command(ctx, &command);
}

int ferry_ring_alloc(struct ferry_device *fdev, struct ferry_ring *ring)
{
	ring->entries = dma_alloc_coherent(fdev->drm.dev, FERRY_RING_BYTES, &ring->bus,
					   GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!ring->entries)
		return -ENOMEM;
	ring->completions = (void *)ring->entries + FERRY_ENTRIES_BYTES;
	return 0;
}

/* Have the chip make a new queue in rings that are allocated. */
int ferry_ring_create(struct ferry_context *ctx, struct ferry_ring *ring)
{
	ring->base = ctx->fdev->last_points[ring->id];
	return ferry_ring_restore(ctx, ring, 0);
}

/* Take the queue off the chip. Its last job, which has ended, was at @point. */
void ferry_ring_destroy(struct ferry_context *ctx, struct ferry_ring *ring, u64 point)
{
	struct ferry_command command = { .opcode = cpu_to_le32(FERRY_ADMIN_DESTROY_QUEUE),
					 .queue = cpu_to_le32(ring->id) };

	ferry_chip_revoke(ctx, &command);
	ctx->fdev->last_points[ring->id] = ring->base + point;
}

void ferry_ring_free(struct ferry_device *fdev, struct ferry_ring *ring)
{
	if (ring->entries)
		dma_free_coherent(fdev->drm.dev, FERRY_RING_BYTES, ring->entries, ring->bus);
	ring->entries = NULL;
}

void ferry_ring_doorbell(struct ferry_device *fdev, struct ferry_ring *ring, u64 point)
{
	ferry_write(fdev, FERRY_REG_QUEUE(ring->id) + FERRY_QUEUE_DOORBELL,
		    lower_32_bits(ring->base + point));
}

/* Return: Whether the job at @point has a completion, which is then in @completion. */
bool ferry_ring_read(struct ferry_ring *ring, u64 point, struct ferry_completion *completion)
{
	const struct ferry_completion *slot = &ring->completions[ferry_ring_slot(ring, point)];

	if (le64_to_cpu(READ_ONCE(slot->point)) != ring->base + point)
		return false;
	/* The chip writes the point last. */
	dma_rmb();
	*completion = *slot;
	/* What the caller checks must be what it uses, whatever the chip writes next. */
	barrier();
	return true;
}

static struct ferry_job *ferry_ring_job(struct ferry_queue *queue, u64 point)
{
	lockdep_assert_held(&queue->ctx->fdev->job_lock);

	return queue->jobs[ferry_queue_slot(queue, point)];
}

/*
 * In a failed context, let the next job pass whatever it waits for: another
 * driver's fence must not delay an unplug or the death of a process. The job
 * then ends, and lingers.
 */
void ferry_ring_cancel_wait(struct ferry_queue *queue)
{
	struct ferry_job *next;

	if (!queue->ctx->error || queue->started == queue->submitted)
		return;
	next = ferry_ring_job(queue, queue->started + 1);
	if (next->gate)
		dma_fence_signal(next->gate);
}

/* Count an armed job as submitted. The queue takes over a reference. */
void ferry_ring_publish(struct ferry_job *job)
{
	struct ferry_queue *queue = job->queue;
	struct ferry_job **slot = &queue->jobs[ferry_queue_slot(queue, job->fence.seqno)];

	lockdep_assert_held(&job->fdev->job_lock);

	if (*slot)
		dma_fence_put(&(*slot)->fence);
	*slot = job;
	queue->submitted = job->fence.seqno;
	trace_ferry_job_submit(queue, queue->submitted);
	ferry_ring_cancel_wait(queue);
}

/* Tell the chip of the entries that it does not know yet. */
void ferry_ring_kick(struct ferry_queue *queue)
{
	struct ferry_device *fdev = queue->ctx->fdev;

	lockdep_assert_held(&fdev->job_lock);

	if (queue->rung == queue->started || queue->ctx->error || !fdev->running)
		return;
	queue->rung = queue->started;
	ferry_ring_doorbell(fdev, &queue->ring, queue->rung);
}

static void ferry_ring_write(struct ferry_job *job, const struct ferry_deps *deps)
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
		ferry_ring_kick(other);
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

/**
 * ferry_ring_start() - Put the next job of its queue in the ring.
 * @job: The job, which may have ended when this returns.
 * @deps: Its dependencies. Each has signalled, or is a job that has started.
 *
 * A lazy job waits for a later ferry_ring_kick(). A failed context's job gets
 * no entry, and ends when the context stops.
 */
void ferry_ring_start(struct ferry_job *job, const struct ferry_deps *deps)
{
	struct ferry_queue *queue = job->queue;
	struct ferry_context *ctx = queue->ctx;
	struct ferry_device *fdev = ctx->fdev;

	lockdep_assert_held(&fdev->job_lock);

	queue->started = job->fence.seqno;
	job->gate = NULL;
	job->scheduled = NULL;
	ferry_ring_cancel_wait(queue);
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
		ferry_ring_write(job, deps);
	if (!job->lazy)
		ferry_ring_kick(queue);
	if (list_empty(&queue->active_node)) {
		list_add_tail(&queue->active_node, &fdev->active);
		ferry_watchdog_watch(queue);
	}
}

static void ferry_ring_end_next(struct ferry_queue *queue,
				const struct ferry_completion *completion)
{
	struct ferry_job *job = ferry_ring_job(queue, queue->ended + 1);

	if (job->hurried && !--job->fdev->hurried)
		ferry_ring_set_irq_delay(job->fdev);
	ferry_job_end(job, completion);
}

/* End the jobs whose completions are there. Calling this needlessly does no harm. */
void ferry_ring_reap(struct ferry_queue *queue)
{
	struct ferry_completion completion;

	while (queue->ended < queue->rung &&
	       ferry_ring_read(&queue->ring, queue->ended + 1, &completion))
		ferry_ring_end_next(queue, &completion);
	if (queue->ended == queue->started)
		list_del_init(&queue->active_node);
}

/* Someone waits for a job that has not ended, so its interrupt must not be held back. */
void ferry_ring_hurry(struct ferry_job *job)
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
		ferry_ring_set_irq_delay(job->fdev);
	ferry_ring_kick(queue);
	/* Its interrupt may be on hold already. */
	ferry_ring_reap(queue);
}

/* End the jobs that a stopped context leaves in the ring. */
void ferry_ring_abandon(struct ferry_queue *queue)
{
	while (queue->ended < queue->started)
		ferry_ring_end_next(queue, NULL);
	list_del_init(&queue->active_node);
}

void ferry_ring_set_irq_delay(struct ferry_device *fdev)
{
	lockdep_assert_held(&fdev->job_lock);

	if (fdev->running)
		ferry_write(fdev, FERRY_REG_IRQ_DELAY, fdev->hurried ? 0 : FERRY_IRQ_DELAY_US);
}

irqreturn_t ferry_ring_irq(int irq, void *data)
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
		ferry_ring_reap(queue);
	return IRQ_HANDLED;
}
