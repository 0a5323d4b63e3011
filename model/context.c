// SPDX-License-Identifier: MIT
/* The life of a context: making, failing, killing and destroying it. */
#include <stdlib.h>

#include "chip.h"

static void context_free(struct context *context)
{
	worker_join(&context->launcher);
	memory_release(context);
	pthread_rwlock_destroy(&context->map_lock);
	pthread_cond_destroy(&context->launches.wake);
	free(context->crash);
	free(context);
}

static void set_context(struct ferry_model *model, uint32_t number, struct context *context)
{
	pthread_mutex_lock(&model->lock);
	model->contexts[number] = context;
	pthread_mutex_unlock(&model->lock);
}

enum ferry_cause context_create(struct ferry_model *model, uint32_t number, uint64_t root)
{
	struct context *context = calloc(1, sizeof(*context));

	if (!context)
		return FERRY_CAUSE_NO_MEMORY;

	context->model = model;
	context->root = root;
	context->launcher.context = context;
	TAILQ_INIT(&context->queues);
	pool_init(&context->launches);
	/* Two busy engines must not keep the admin thread out. */
	context->map_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

	if (!memory_init(context) || !worker_start(&context->launcher, model, &context->launches,
						   launcher_run_locked, "ferry-launch")) {
		context_free(context);
		return FERRY_CAUSE_NO_MEMORY;
	}
	set_context(model, number, context);
	return FERRY_CAUSE_NONE;
}

/* Returns whether this is the context's first fault. Workers notice at their next step. */
bool context_fail_locked(struct context *context, struct fault fault)
{
	struct queue *queue;

	if (context->fault.cause)
		return false;

	context->fault = fault;
	atomic_store(&context->failed, true);
	if (fault.cause != FERRY_CAUSE_KILLED)
		chip_mistake(context->model, FERRY_MISTAKE_FAULT, fault.cause);

	TAILQ_FOREACH(queue, &context->queues, sibling)
		if (queue->blocker)
			queue_unblock_locked(queue);
	return true;
}

void context_kill(struct context *context, bool wants_stops)
{
	struct queue *queue;

	pthread_mutex_lock(&context->model->lock);
	context->wants_stops = wants_stops;
	context_fail_locked(context, FAULT(KILLED, 0));
	TAILQ_FOREACH(queue, &context->queues, sibling)
		queue_await_locked(queue);
	pthread_mutex_unlock(&context->model->lock);
}

/* End all that runs, and leave only the memory and the crash record. */
void context_stop(struct context *context, bool wants_stops)
{
	context_kill(context, wants_stops);
	while (!TAILQ_EMPTY(&context->queues))
		queue_destroy(TAILQ_FIRST(&context->queues), true);
	worker_join(&context->launcher);
	context->stopped = true;
}

void context_destroy(struct ferry_model *model, uint32_t number)
{
	struct context *context = model->contexts[number];

	context_stop(context, false);
	set_context(model, number, NULL);
	context_free(context);
}
