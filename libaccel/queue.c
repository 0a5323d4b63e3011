// SPDX-License-Identifier: MIT
/* Making queues, finishing them and releasing them. */
#include "check/check.h"
#include "trace.h"

#define PRIORITY_FLAGS (ACCEL_QUEUE_LOW_PRIORITY | ACCEL_QUEUE_HIGH_PRIORITY)

int queue_new(struct accel_context *context, uint32_t flags, struct accel_queue **queue)
{
	struct accel_queue *made = malloc(sizeof(*made));
	int error;

	if (!made)
		return fail_no_memory();
	*made = (struct accel_queue){
		.refs = 1,
		.generation = fork_generation,
		.users = 1,
		.device = context->device,
		.backend = context->device->backend,
		.context = context,
		.flags = flags,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.handed_over = PTHREAD_COND_INITIALIZER,
		.backlog = TAILQ_HEAD_INITIALIZER(made->backlog),
		.flight = TAILQ_HEAD_INITIALIZER(made->flight),
		.packet_ring.size = QUEUE_PACKET_BYTES,
		.feeder = { "accel-feed", run_feeder, .wake = PTHREAD_COND_INITIALIZER },
		.watcher = { "accel-watch", run_watcher, .wake = PTHREAD_COND_INITIALIZER },
	};
	sem_init(&made->unused, 0, 0);

	/* The packet ring also keeps the context alive. */
	error = accel_buffer_create(context, QUEUE_PACKET_BYTES + QUEUE_RESERVE_BYTES,
				    ACCEL_BUFFER_HOST, &made->packets);
	error = error ?: made->backend->queue_create(made);
	if (error) {
		accel_buffer_destroy(made->packets);
		free(made);
		return error == -ECANCELED ? context_explain(context, error) : error;
	}
	made->reaped_point = made->last_point;
	ref_get(&made->device->refs);
	*queue = made;
	return 0;
}

int accel_queue_create_with_flags(struct accel_context *context, uint32_t flags,
				  struct accel_queue **queue)
{
	unsigned int limit = context->device->info.max_queues;
	struct accel_queue *made = NULL;
	int error = 0;

	if (flags & ~(PRIORITY_FLAGS | ACCEL_QUEUE_LONG_RUNNING))
		return fail(-EINVAL, "the queue flags 0x%x are unknown to this libaccel", flags);
	if ((flags & PRIORITY_FLAGS) == PRIORITY_FLAGS)
		return fail(-EINVAL, "a queue cannot have both a low and a high priority");

	pthread_mutex_lock(&context->queues_lock);
	if (context->queue_count < limit)
		context->queue_count++;
	else
		error = fail(-ENOSPC, "a context may have %u queues; release one", limit);
	pthread_mutex_unlock(&context->queues_lock);
	if (error)
		return error;

	error = queue_new(context, flags, &made) ?: trace_queue_create(made);
	if (error)
		accel_queue_destroy(made);
	pthread_mutex_lock(&context->queues_lock);
	if (error) {
		context->queue_count--;
	} else {
		LIST_INSERT_HEAD(&context->queues, made, link);
		*queue = made;
	}
	pthread_mutex_unlock(&context->queues_lock);
	return error;
}

int accel_queue_create(struct accel_context *context, struct accel_queue **queue)
{
	return accel_queue_create_with_flags(context, 0, queue);
}

static int drain(struct accel_queue *queue)
{
	struct fence *fence = NULL;
	struct job *job;
	int error;

	pthread_mutex_lock(&queue->lock);
	job = TAILQ_LAST(&queue->backlog, job_list) ?: TAILQ_LAST(&queue->flight, job_list);
	if (job)
		fence = fence_get(job->fence);
	pthread_mutex_unlock(&queue->lock);
	if (fence)
		fence_wait(fence, ACCEL_FOREVER);
	fence_put(fence);

	pthread_mutex_lock(&queue->lock);
	error = queue->error;
	queue->error = 0;
	pthread_mutex_unlock(&queue->lock);
	return error;
}

int accel_queue_finish(struct accel_queue *queue)
{
	int error = drain(queue);

	return error ? context_explain(queue->context, error) : 0;
}

void accel_queue_destroy(struct accel_queue *queue)
{
	if (!queue || is_inherited(queue))
		return;
	drain(queue);
	pthread_mutex_lock(&queue->lock);
	queue->closing = true;
	pthread_mutex_unlock(&queue->lock);
	helper_join(&queue->feeder);
	helper_join(&queue->watcher);
	queue_leave(queue);
	while (sem_wait(&queue->unused))
		;

	pthread_mutex_lock(&queue->context->queues_lock);
	if (queue->link.le_prev) {
		LIST_REMOVE(queue, link);
		queue->context->queue_count--;
	}
	pthread_mutex_unlock(&queue->context->queues_lock);

	fence_set_clear(&queue->dependencies);
	queue->backend->queue_destroy(queue);
	if (queue->tracer)
		trace_queue_destroy(queue);
	check_log_destroy(queue);
	accel_buffer_destroy(queue->count_ring);
	free(queue->timer);
	accel_buffer_destroy(queue->bounce);
	accel_buffer_destroy(queue->packets);
	queue_put(queue);
}
