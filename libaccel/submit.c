// SPDX-License-Identifier: MIT
/* The way down: from a queue's backlog to the device. */
#include "check/check.h"
#include "trace.h"

static bool can_follow(struct accel_queue *queue, struct fence *fence)
{
	if (fence->queue && (!fence->handed_over || fence->refusal))
		return false;
	return queue->backend->can_follow(queue, fence);
}

/*
 * Drop the dependencies that are over. The job is refused if one failed, but
 * still waits for the rest, as the jobs behind it count on that.
 */
struct fence *queue_find_obstacle(struct accel_queue *queue, struct job *job)
{
	struct fence_set *set = &job->dependencies;
	size_t kept = 0;

	/* From the end, so that a long list is not walked again for each fence. */
	while (kept < set->count) {
		struct fence **slot = &set->fences[set->count - 1 - kept];
		struct fence *fence = *slot;

		if (fence->status == ACCEL_PENDING) {
			if (job->staged || kept == SUBMIT_DEPENDENCIES || !can_follow(queue, fence))
				return fence;
			kept++;
			continue;
		}
		if (fence->status)
			job->fence->refusal = -ECANCELED;
		*slot = set->fences[--set->count];
		fence_put(fence);
	}
	return job->fence->refusal && set->count ? set->fences[0] : NULL;
}

/* Copy the job's packets to the ring, if they fit. */
static bool place_packets(struct accel_queue *queue, struct job *job)
{
	uint32_t more = job->check == JOB_CHECKED ? sizeof(struct check_packets) : 0;
	uint64_t offset;
	char *packets;

	if (more && !check_log_has_room(queue))
		return false;
	if (queue->tracer && job->name && !job->counted)
		trace_launch(queue, job);
	if (!ring_take(&queue->packet_ring, job->packet_bytes + more, &offset))
		return false;
	packets = memcpy((char *)queue->packets->pointer + offset, job->packets, job->packet_bytes);
	if (more)
		check_log_fetch(queue, job, (void *)(packets + job->packet_bytes));
	job->packet_bytes += more;
	job->packet_address = queue->packets->address + offset;
	job->packet_end = queue->packet_ring.head;
	return true;
}

static void take_off(struct accel_queue *queue, struct job *job)
{
	struct fence *fence = job->fence;

	/* A refused job has no point of its own, and ends with the one before it. */
	if (fence->refusal)
		fence->point = queue->last_point;
	queue->last_point = fence->point;
	fence_set_clear(&job->dependencies);
	TAILQ_INSERT_TAIL(&queue->flight, job, link);
	fence->open_ended = is_long_running(queue);
	fence->handed_over = true;
}

static void submit(struct accel_queue *queue, struct job **jobs, unsigned int count)
{
	while (count) {
		unsigned int run = 0;
		int done = 1;

		while (run < count && !jobs[run]->fence->refusal)
			run++;
		if (run)
			done = queue->backend->submit(queue, jobs, run);
		if (done < 0) {
			jobs[0]->fence->refusal = done;
			done = 1;
		}
		for (; done; done--, count--)
			take_off(queue, *jobs++);
	}
	pthread_cond_broadcast(&queue->handed_over);
	if (queue->watched)
		pthread_cond_signal(&queue->watcher.wake);
}

void queue_hand_over(struct accel_queue *queue, struct job *job)
{
	place_packets(queue, job);
	submit(queue, &job, 1);
}

static struct job *next_released(struct accel_queue *queue)
{
	struct job *job = TAILQ_FIRST(&queue->backlog);

	return job && job->fence->number <= queue->released ? job : NULL;
}

struct job *queue_pump(struct accel_queue *queue)
{
	for (;;) {
		struct job *jobs[SUBMIT_JOBS], *job;
		unsigned int count = 0;
		uint64_t points;

		queue_reap(queue);
		points = queue->last_point - queue->reaped_point;
		while (count < SUBMIT_JOBS && (job = next_released(queue))) {
			if (queue_find_obstacle(queue, job) || job->staged)
				break;
			points += MAX(job->dependencies.count, 1);
			if (points > QUEUE_SLOTS || !place_packets(queue, job))
				break;
			TAILQ_REMOVE(&queue->backlog, job, link);
			jobs[count++] = job;
		}
		if (!count)
			return next_released(queue);
		submit(queue, jobs, count);
		if (!next_released(queue))
			return NULL;
	}
}

void queue_release(struct accel_queue *queue, uint64_t number)
{
	struct job *job;

	if (number <= queue->released)
		return;
	/* A job that is stuck already has the feeder's attention, and this one is behind it. */
	job = next_released(queue);
	queue->released = queue->last_number;
	if (job)
		return;

	while ((job = queue_pump(queue)) && helper_wake(&queue->feeder, queue)) {
		TAILQ_REMOVE(&queue->backlog, job, link);
		job->fence->refusal = -ENOMEM;
		submit(queue, &job, 1);
	}
}
