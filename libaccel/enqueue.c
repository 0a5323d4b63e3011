// SPDX-License-Identifier: MIT
/* Giving a queue its jobs, with their dependencies and batches. */
#include "queue.h"

static bool uses_dma_buf(const struct job *job)
{
	for (unsigned int i = 0; i < job->buffer_count; i++) {
		if (job->buffers[i]->shared)
			return true;
	}
	return false;
}

static int check_job(struct accel_queue *queue, bool implicit)
{
	if (queue->context->failed)
		return context_explain(queue->context, -ECANCELED);
	if (is_long_running(queue) && implicit)
		return fail(-EINVAL,
			    "a long-running queue cannot use a dma-buf; use another queue");
	return 0;
}

/* The queue's lock is held, and @job is not in the backlog yet. */
static bool is_open_ended(struct accel_queue *queue, const struct job *job)
{
	const struct job *before = TAILQ_LAST(&queue->backlog, job_list);
	bool open_ended = is_long_running(queue) || (before && before->fence->open_ended);

	for (size_t i = 0; i < job->dependencies.count; i++)
		open_ended |= job->dependencies.fences[i]->open_ended;
	return open_ended;
}

/* The queue's lock is held. */
static void append(struct accel_queue *queue, struct job *job)
{
	struct fence *fence = job->fence;

	ref_get(&queue->refs);
	fence->queue = queue;
	job->dependencies = queue->dependencies;
	queue->dependencies = (struct fence_set){};
	fence->fallible = job->dependencies.count || job->staged;
	fence->open_ended = is_open_ended(queue, job);
	fence->number = ++queue->last_number;
	TAILQ_INSERT_TAIL(&queue->backlog, job, link);
}

int queue_add(struct accel_queue *queue, struct job *job, accel_event *handle)
{
	struct job *follower = job->follower;
	struct fence *fence = (follower ?: job)->fence;
	bool implicit = uses_dma_buf(job);
	accel_event event;
	int error;

	error = check_job(queue, implicit) ?: event_prepare(handle, &event);
	if (error) {
		job_free(job);
		return error;
	}
	/* The job may be gone as soon as it is in the backlog. */
	fence_get(fence);
	job->follower = NULL;

	pthread_mutex_lock(&queue->lock);
	append(queue, job);
	if (follower)
		append(queue, follower);
	/* A long batch goes in parts, so that the device works meanwhile. */
	if (!queue->batch_depth || fence->number - queue->released >= SUBMIT_JOBS)
		queue_release(queue, fence->number);
	/* The feeder may not have seen yet that sharing has begun. */
	if (implicit)
		queue_pump(queue);
	pthread_mutex_unlock(&queue->lock);

	event_commit(handle, event, fence);
	fence_put(fence);
	return 0;
}

int accel_async_marker(struct accel_queue *queue, accel_event *event)
{
	struct job *job = job_new(0, 0, NULL);

	return job ? queue_add(queue, job, event) : fail_no_memory();
}

int accel_queue_depend(struct accel_queue *queue, size_t count, const accel_event *events)
{
	struct fence_set *dependencies = &queue->dependencies;
	struct fence_set set = {};
	int error = 0;

	for (size_t i = 0; !error && i < count; i++)
		error = events[i] ? event_snapshot(events[i], &set) : 0;

	pthread_mutex_lock(&queue->lock);
	error = error ?: fence_set_reserve(dependencies, set.count);
	for (size_t i = 0; !error && i < set.count; i++) {
		struct fence *fence = set.fences[i];

		/* The queue's own order covers its own jobs, unless they can fail alone. */
		if (fence->status && (fence->queue != queue || fence->fallible))
			dependencies->fences[dependencies->count++] = fence_get(fence);
	}
	pthread_mutex_unlock(&queue->lock);

	for (size_t i = 0; !error && i < set.count; i++) {
		struct fence *fence = set.fences[i];

		if (!fence->queue || fence->queue == queue || fence->handed_over)
			continue;
		pthread_mutex_lock(&fence->queue->lock);
		queue_release(fence->queue, fence->number);
		pthread_mutex_unlock(&fence->queue->lock);
	}
	fence_set_clear(&set);
	return error;
}

void accel_batch_begin(struct accel_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	queue->batch_depth++;
	pthread_mutex_unlock(&queue->lock);
}

int accel_batch_end(struct accel_queue *queue)
{
	int error = 0;

	pthread_mutex_lock(&queue->lock);
	if (!queue->batch_depth)
		error = fail(-EINVAL, "no batch is open; call accel_batch_begin() first");
	else if (!--queue->batch_depth)
		queue_release(queue, queue->last_number);
	pthread_mutex_unlock(&queue->lock);
	return error;
}
