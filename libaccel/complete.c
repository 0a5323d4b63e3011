// SPDX-License-Identifier: MIT
/* The way up: seeing that jobs have ended, and sleeping until they do. */
#include <stdio.h>

#include "check/check.h"
#include "scene.h"
#include "trace.h"

void context_note_failure(struct accel_context *context, const char *culprit)
{
	pthread_mutex_lock(&context->culprit_lock);
	if (culprit && !context->culprit_known) {
		snprintf(context->culprit, sizeof(context->culprit), "%s", culprit);
		context->culprit_known = true;
	}
	pthread_mutex_unlock(&context->culprit_lock);
	context->failed = true;
}

/* Only one job is ever guilty. Its buffers and its image must still be there. */
static void note_report(struct accel_context *context, const struct job *job)
{
	struct report report;

	report_make(&report, context, job);
	pthread_mutex_lock(&context->culprit_lock);
	context->report = report;
	pthread_mutex_unlock(&context->culprit_lock);
}

static bool has_ended(struct accel_queue *queue, struct fence *fence, struct outcome *outcome)
{
	/* A refused job is at the front, so all before it have ended. */
	if (fence->refusal) {
		*outcome = (struct outcome){ .error = fence->refusal, .skipped = true };
		return true;
	}
	if (queue->backend->ended(queue, fence->point, outcome)) {
		uint64_t skew_ns = outcome->end_ns ? queue->device->skew_ns : 0;

		outcome->start_ns += skew_ns;
		outcome->end_ns += skew_ns;
		return true;
	}
	*outcome = (struct outcome){ .error = queue->lost };
	return queue->lost;
}

static void retire(struct accel_queue *queue, struct job *job, const struct outcome *outcome)
{
	struct fence *fence = fence_get(job->fence);

	TAILQ_REMOVE(&queue->flight, job, link);
	queue->reaped_point = fence->point;
	ring_release(&queue->packet_ring, job->packet_end);
	if (queue->tracer && !job->counted)
		trace_job_ended(queue, job, outcome);
	if (job->check)
		check_job_ended(queue, job, outcome);
	queue->error = queue->error ?: outcome->error;
	if (outcome->guilty && job->image && !is_inherited(queue))
		note_report(queue->context, job);
	if (outcome->error && !outcome->skipped)
		context_note_failure(queue->context, outcome->guilty ? job->name ?: "" : NULL);

	/* A staged job began with its first chunk, and a launch in chip time has both its times. */
	fence->start_ns = fence->start_ns ?: outcome->start_ns;
	fence->end_ns = fence->end_ns ?: outcome->end_ns;
	/* Whoever sees the end must find the job's memory unpinned and free. */
	job_free(job);
	if (!LIST_EMPTY(&fence->watches))
		queue->watched--;
	fence_end(fence, outcome->error);
	fence_put(fence);
}

void queue_reap(struct accel_queue *queue)
{
	struct outcome outcome;
	struct job *job;

	while ((job = TAILQ_FIRST(&queue->flight)) && has_ended(queue, job->fence, &outcome))
		retire(queue, job, &outcome);
}

struct target {
	struct accel_queue *queue;
	uint64_t point;
};

static bool target_ended(void *data)
{
	struct target *target = data;

	return target->queue->backend->ended(target->queue, target->point, NULL);
}

bool queue_sleep(struct accel_queue *queue, uint64_t point, uint64_t deadline, bool spin)
{
	struct target target = { queue, point };
	int error = 0;

	queue_reap(queue);
	if (point <= queue->reaped_point)
		return true;

	/* A job is in flight, so the queue cannot be on its way out. */
	queue_enter(queue);
	pthread_mutex_unlock(&queue->lock);
	if (!spin || !spin_until(target_ended, &target, deadline))
		error = queue->backend->wait(queue, point, deadline);
	pthread_mutex_lock(&queue->lock);
	if (error && error != -ETIME)
		queue->lost = error;
	queue_reap(queue);
	queue_leave(queue);
	return error != -ETIME;
}

void *run_watcher(void *data)
{
	struct accel_queue *queue = data;

	pthread_mutex_lock(&queue->lock);
	while (!queue->closing) {
		struct job *oldest = TAILQ_FIRST(&queue->flight);

		/* The oldest, as any job may gain a watch during the sleep. */
		if (queue->watched && oldest)
			queue_sleep(queue, oldest->fence->point, ACCEL_FOREVER, false);
		else
			pthread_cond_wait(&queue->watcher.wake, &queue->lock);
	}
	pthread_mutex_unlock(&queue->lock);
	return NULL;
}

int queue_watch(struct accel_queue *queue, struct fence *fence, struct watch *watch)
{
	int error = 0;

	pthread_mutex_lock(&queue->lock);
	if (fence->status != ACCEL_PENDING) {
		watch->fire(watch, fence->status);
	} else {
		error = helper_wake(&queue->watcher, queue);
		if (!error) {
			queue->watched += LIST_EMPTY(&fence->watches);
			LIST_INSERT_HEAD(&fence->watches, watch, link);
		}
	}
	pthread_mutex_unlock(&queue->lock);
	return error;
}

void queue_unwatch(struct accel_queue *queue, struct fence *fence, struct watch *watch)
{
	pthread_mutex_lock(&queue->lock);
	if (fence->status == ACCEL_PENDING) {
		LIST_REMOVE(watch, link);
		queue->watched -= LIST_EMPTY(&fence->watches);
	}
	pthread_mutex_unlock(&queue->lock);
}
