/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_QUEUE_H
#define FERRY_QUEUE_H

#include <drm/gpu_scheduler.h>
#include <linux/kref.h>

#include "ferry_job.h"
#include "ferry_ring.h"

struct ferry_context;

/**
 * struct ferry_queue - A queue of a context.
 * @ctx: The context.
 * @id: The number that user space knows.
 * @refs: Held by the context, by ioctls, and by jobs that wait to chain to it.
 * @node: In &ferry_context.queues.
 * @slots: The length of @jobs and of @status.
 * @long_running: Its jobs have no time limit, and its fences are never shared.
 * @status: The status ring.
 * @fence_context: The timeline of its jobs' fences.
 * @submit_lock: Orders submitters, and protects @closed.
 * @closed: It takes no more jobs.
 * @sched: Holds back the jobs that cannot start when they are submitted.
 * @entity: The scheduler's only client.
 * @sched_jobs: The jobs that the scheduler has not freed.
 * @sched_idle: Woken when there are none.
 * @sync_work: Synchronises for the CPU what its first job has written, and ends that job.
 * @ring: Its rings on the chip. The job lock protects this and all below.
 * @jobs: By slot, a reference to each job that has not ended or that lingered.
 * @lingering: The fence of the last job that lingered, or NULL.
 * @submitted: The last point that was submitted, under @submit_lock too.
 * @started: The last point that was written to the ring.
 * @rung: The last point that the chip was told of.
 * @ended: The last point that has ended.
 * @eager: The last point that was not allowed to hold its interrupt back.
 * @shared: The last point whose fence is shared, or holds up one that is.
 * @active_node: In &ferry_device.active, while @ended is behind @started or a job is syncing.
 * @watch: What the watchdog last saw.
 * @watch.state: The ``STATE`` register.
 * @watch.progress: The ``PROGRESS`` register.
 * @watch.ended: @ended.
 * @watch.since: When it last saw no reason for concern, in jiffies.
 * @watch.due_point: The last job that it saw holding up a shared fence.
 * @watch.due_since: When it first saw that, in jiffies.
 */
struct ferry_queue {
	struct ferry_context *ctx;
	u32 id;
	struct kref refs;
	struct list_head node;
	u32 slots;
	bool long_running;
	struct ferry_status *status;
	u64 fence_context;

	struct mutex submit_lock; /* never needed to signal a fence */
	bool closed;

	struct drm_gpu_scheduler sched;
	struct drm_sched_entity entity;
	atomic_t sched_jobs;
	wait_queue_head_t sched_idle;
	struct work_struct sync_work;

	struct ferry_ring ring;
	struct ferry_job **jobs;
	struct dma_fence *lingering;
	u64 submitted;
	u64 started;
	u64 rung;
	u64 ended;
	u64 eager;
	u64 shared;
	struct list_head active_node;

	struct {
		u32 state;
		u32 progress;
		u64 ended;
		unsigned long since;
		u64 due_point;
		unsigned long due_since;
	} watch;
};

/* FERRY_SLOT() without a division. */
static inline u32 ferry_queue_slot(const struct ferry_queue *queue, u64 point)
{
	return (point - 1) & (queue->slots - 1);
}

/* Return: The job at @point, which is in flight. The caller holds the job lock. */
static inline struct ferry_job *ferry_queue_job(const struct ferry_queue *queue, u64 point)
{
	return queue->jobs[ferry_queue_slot(queue, point)];
}

/* The caller holds the job lock. */
static inline bool ferry_queue_is_syncing(const struct ferry_queue *queue)
{
	return queue->ended < queue->submitted && ferry_queue_job(queue, queue->ended + 1)->syncing;
}

struct ferry_queue *ferry_queue_alloc(struct ferry_context *ctx, u32 slots);
struct ferry_queue *ferry_queue_lookup(struct ferry_context *ctx, u32 id);
void ferry_queue_put(struct ferry_queue *queue);

#endif /* FERRY_QUEUE_H */
