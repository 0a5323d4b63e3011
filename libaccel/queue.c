// SPDX-License-Identifier: MIT
/* Making queues, and giving them jobs. */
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
		.feeder.wake = PTHREAD_COND_INITIALIZER,
		.watcher.wake = PTHREAD_COND_INITIALIZER,
	};
	sem_init(&made->unused, 0, 0);

	/* The packet ring also keeps the context alive. */
	error = accel_buffer_create(context, QUEUE_PACKET_BYTES, ACCEL_BUFFER_HOST, &made->packets) ?:
			made->backend->queue_create(made);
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

void queue_put(struct accel_queue *queue)
{
	if (!ref_put(&queue->refs))
		return;
	accel_device_close(queue->device);
	free(queue);
}

bool queue_enter(struct accel_queue *queue)
{
	unsigned int users = queue->users;

	while (users && !atomic_compare_exchange_weak(&queue->users, &users, users + 1))
		;
	return users;
}

void queue_leave(struct accel_queue *queue)
{
	if (ref_put(&queue->users))
		sem_post(&queue->unused);
}

int helper_wake(struct accel_queue *queue, struct helper *helper, const char *name,
		void *(*run)(void *))
{
	if (!helper->started && thread_start(&helper->thread, name, run, queue))
		return -ENOMEM;
	helper->started = true;
	pthread_cond_signal(&helper->wake);
	return 0;
}

static void helper_join(struct helper *helper)
{
	pthread_cond_signal(&helper->wake);
	if (helper->started)
		pthread_join(helper->thread, NULL);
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
	accel_buffer_destroy(queue->bounce);
	accel_buffer_destroy(queue->packets);
	queue_put(queue);
}

struct job *job_new(size_t packet_bytes, size_t buffers, const char *name)
{
	size_t list_bytes = buffers * sizeof(struct accel_buffer *);
	size_t name_bytes = name ? strnlen(name, MAX_KERNEL_NAME - 1) + 1 : 0;
	struct job *job = calloc(1, sizeof(*job) + list_bytes + packet_bytes + name_bytes);

	if (!job)
		return NULL;
	job->fence = fence_new();
	if (!job->fence) {
		free(job);
		return NULL;
	}
	job->buffers = (void *)(job + 1);
	job->packets = job->buffers + buffers;
	job->packet_bytes = packet_bytes;
	if (name)
		job->name = memcpy((char *)job->packets + packet_bytes, name, name_bytes - 1);
	return job;
}

void job_hold(struct job *job, struct accel_buffer *buffer)
{
	ref_get(&buffer->refs);
	job->buffers[job->buffer_count++] = buffer;
}

void job_free(struct job *job)
{
	for (unsigned int i = 0; i < job->buffer_count; i++)
		accel_buffer_destroy(job->buffers[i]);
	fence_set_clear(&job->dependencies);
	fence_put(job->fence);
	free(job);
}

static int check_job(struct accel_queue *queue, const struct job *job)
{
	if (queue->context->failed)
		return context_explain(queue->context, -ECANCELED);
	for (unsigned int i = 0; is_long_running(queue) && i < job->buffer_count; i++) {
		if (job->buffers[i]->shared)
			return fail(-EINVAL,
				    "a long-running queue cannot use a dma-buf; use another queue");
	}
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

int queue_add(struct accel_queue *queue, struct job *job, accel_event *handle)
{
	struct fence *fence = job->fence;
	accel_event event;
	int error;

	error = check_job(queue, job) ?: event_prepare(handle, &event);
	if (error) {
		job_free(job);
		return error;
	}
	/* The job may be gone as soon as it is in the backlog. */
	fence_get(fence);
	ref_get(&queue->refs);
	fence->queue = queue;

	pthread_mutex_lock(&queue->lock);
	job->dependencies = queue->dependencies;
	queue->dependencies = (struct fence_set){};
	fence->fallible = job->dependencies.count || job->staged;
	fence->open_ended = is_open_ended(queue, job);
	fence->number = ++queue->last_number;
	TAILQ_INSERT_TAIL(&queue->backlog, job, link);
	/* A long batch goes in parts, so that the device works meanwhile. */
	if (!queue->batch_depth || fence->number - queue->released >= SUBMIT_JOBS)
		queue_release(queue, fence->number);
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
