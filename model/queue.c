// SPDX-License-Identifier: MIT
/* Queues, and which worker takes each one's next step. */
#include <stdlib.h>
#include <string.h>

#include "chip.h"

#define CORRUPT_BYTE 0xa5

enum ferry_cause queue_create(struct context *context, const struct ferry_command *command)
{
	struct ferry_model *model = context->model;
	struct queue *queue = calloc(1, sizeof(*queue));

	if (!queue)
		return FERRY_CAUSE_NO_MEMORY;

	queue->context = context;
	queue->number = command->queue;
	queue->slots = command->size;
	queue->entries = command->address;
	queue->completions = command->completions;
	queue->rank = command->priority - FERRY_PRIORITY_LOW;
	queue->rung = command->point;
	queue->ended = command->point;
	queue->done = command->point;
	queue->state = FERRY_QUEUE_IDLE;
	TAILQ_INIT(&queue->blocked);

	pthread_mutex_lock(&model->lock);
	TAILQ_INSERT_TAIL(&context->queues, queue, sibling);
	model->queues[queue->number] = queue;
	pthread_mutex_unlock(&model->lock);
	return FERRY_CAUSE_NONE;
}

/* Wait for what has been rung so far, and not for what a driver may keep adding. */
void queue_await_locked(struct queue *queue)
{
	struct ferry_model *model = queue->context->model;

	queue->awaited = queue->rung;
	while (queue->done < queue->awaited)
		pthread_cond_wait(&model->settled, &model->lock);
}

/* A failed context's entries end at once, so its queues can be destroyed by force. */
enum ferry_cause queue_destroy(struct queue *queue, bool force)
{
	struct ferry_model *model = queue->context->model;

	pthread_mutex_lock(&model->lock);
	if (!force && queue->ended != queue->rung) {
		pthread_mutex_unlock(&model->lock);
		return FERRY_CAUSE_BUSY;
	}
	model->queues[queue->number] = NULL;
	queue_await_locked(queue);
	TAILQ_REMOVE(&queue->context->queues, queue, sibling);
	pthread_mutex_unlock(&model->lock);

	free(queue);
	return FERRY_CAUSE_NONE;
}

/* Until it has read its next packet, a queue is taken to do what it did last. */
static bool is_likely_to_launch(const struct queue *queue)
{
	return queue->job.step == STEP_LAUNCH ||
	       (queue->job.step != STEP_COPY && queue->launched_last);
}

/*
 * Copies need an engine, and launches the launcher. Either can take the other
 * steps. Leaving them with a free launcher saves two thread switches a launch.
 */
static struct pool *choose_pool(struct queue *queue)
{
	struct pool *launches = &queue->context->launches;
	const struct queue *next = TAILQ_FIRST(&launches->ready);

	if (queue->job.step == STEP_LAUNCH ||
	    (is_likely_to_launch(queue) && !launches->busy && (!next || next->rank < queue->rank)))
		return launches;
	return &queue->context->model->copies;
}

/* By priority and then in order, so a launch that has yielded is the first of its priority. */
static void insert_launch(struct queue_list *ready, struct queue *queue)
{
	bool yielded = queue->job.step == STEP_LAUNCH && queue->job.rest.groups;
	struct queue *other = TAILQ_LAST(ready, queue_list);

	while (other && other->rank < queue->rank + yielded)
		other = TAILQ_PREV(other, queue_list, link);
	if (other)
		TAILQ_INSERT_AFTER(ready, other, queue, link);
	else
		TAILQ_INSERT_HEAD(ready, queue, link);
}

/* @current is the caller's pool, if it is a worker that will look there next. */
static void schedule_locked(struct queue *queue, const struct pool *current)
{
	struct pool *pool = choose_pool(queue);

	if (pool != current || !TAILQ_EMPTY(&pool->ready))
		pool_wake_locked(pool);
	if (pool == &queue->context->launches)
		insert_launch(&pool->ready, queue);
	else
		TAILQ_INSERT_TAIL(&pool->ready, queue, link);
	queue->state = queue->job.step == STEP_LAUNCH ? FERRY_QUEUE_WAITING : FERRY_QUEUE_RUNNING;
	priority_claim_locked(queue, is_likely_to_launch(queue));
}

bool queue_ring_locked(struct queue *queue, uint32_t doorbell)
{
	if (!ring_advance(&queue->rung, queue->ended, queue->slots, doorbell)) {
		context_fail_locked(queue->context, FAULT(BAD_ENTRY, 0));
		return false;
	}
	if (queue->state == FERRY_QUEUE_IDLE && queue->done < queue->rung)
		schedule_locked(queue, NULL);
	return true;
}

void queue_unblock_locked(struct queue *queue)
{
	TAILQ_REMOVE(&queue->blocker->blocked, queue, link);
	queue->blocker = NULL;
	queue->job.step = STEP_PACKET;
	schedule_locked(queue, NULL);
}

static struct fault wait_locked(struct queue *queue)
{
	const struct ferry_entry *entry = &queue->job.entry;
	struct queue *other = queue->context->model->queues[entry->wait_queue];

	if (!other || other->done >= entry->wait_point || queue->context->fault.cause) {
		queue->job.step = STEP_PACKET;
		return NO_FAULT;
	}
	if (other == queue || other->rung < entry->wait_point)
		return FAULT(BAD_ENTRY, 0);

	queue->blocker = other;
	queue->state = FERRY_QUEUE_WAITING;
	TAILQ_INSERT_TAIL(&other->blocked, queue, link);
	return NO_FAULT;
}

static void write_completion_locked(struct queue *queue)
{
	struct ferry_completion *completion = &queue->job.completion;
	struct context *context = queue->context;
	struct ferry_model *model = context->model;
	uint64_t point = queue->ended;
	bool written;

	completion->end_ns = completion->end_ns ?: ferry_time_ns();
	completion->start_ns = completion->start_ns ?: completion->end_ns;
	completion->point = point;
	if (queue->job.failed) {
		completion->cause = context->fault.cause;
		completion->address = context->fault.address;
	}
	if (chip_injects_locked(model, FERRY_INJECT_CORRUPT_COMPLETION))
		memset(completion, CORRUPT_BYTE, sizeof(*completion));

	pthread_mutex_unlock(&model->lock);
	written = ring_complete(model, queue->completions, queue->slots, point, completion);
	pthread_mutex_lock(&model->lock);

	if (!written)
		context_fail_locked(context, FAULT(BUS_ERROR, 0));
}

static void end_locked(struct queue *queue)
{
	struct ferry_model *model = queue->context->model;
	struct job *job = &queue->job;
	struct queue *other, *next;

	queue->ended++;
	if (!(model->regs.status & FERRY_STATUS_RESETTING))
		write_completion_locked(queue);
	queue->done = queue->ended;

	for (other = TAILQ_FIRST(&queue->blocked); other; other = next) {
		next = TAILQ_NEXT(other, link);
		if (other->job.entry.wait_point <= queue->done)
			queue_unblock_locked(other);
	}
	if (queue->done == queue->awaited)
		pthread_cond_broadcast(&model->settled);

	job->step = STEP_ENTRY;
	job->failed = false;
	job->entry = (struct ferry_entry){};
	job->completion = (struct ferry_completion){};
}

static struct fault fetch_locked(struct queue *queue)
{
	pthread_mutex_t *lock = &queue->context->model->lock;
	struct fault fault;

	pthread_mutex_unlock(lock);
	fault = queue->job.step == STEP_ENTRY ? job_fetch_entry(queue) : job_fetch_packet(queue);
	pthread_mutex_lock(lock);
	return fault;
}

/* Take a step of a copy, and count its time for the job and the context. */
static struct fault copy_locked(struct queue *queue, struct worker *engine)
{
	struct ferry_completion *completion = &queue->job.completion;
	uint64_t start = ferry_time_ns();
	struct fault fault;

	pthread_mutex_unlock(&engine->model->lock);
	fault = copy_step(queue, engine);
	pthread_mutex_lock(&engine->model->lock);

	completion->start_ns = completion->start_ns ?: start;
	completion->end_ns = ferry_time_ns();
	queue->context->copy_ns += completion->end_ns - start;
	return fault;
}

static struct fault work_locked(struct queue *queue, struct worker *worker)
{
	queue->launched_last = queue->job.step == STEP_LAUNCH;
	return queue->launched_last ? launch_run_locked(queue) : copy_locked(queue, worker);
}

static void step_locked(struct queue *queue, struct worker *worker)
{
	struct context *context = queue->context;
	struct job *job = &queue->job;
	struct fault fault = context->fault;

	if (!fault.cause && (job->step == STEP_COPY || job->step == STEP_LAUNCH))
		fault = work_locked(queue, worker);
	else if (!fault.cause)
		fault = fetch_locked(queue);
	if (!fault.cause && job->step == STEP_WAIT)
		fault = wait_locked(queue);

	if (fault.cause) {
		if (context_fail_locked(context, fault))
			job->completion.flags |= FERRY_COMPLETION_GUILTY;
		job->failed = true;
		job->step = STEP_END;
	}
}

/* A queue that was left with a free launcher must not wait behind one that has overtaken it. */
static void pass_on_short_steps_locked(struct pool *launches)
{
	struct queue *queue, *next;

	for (queue = TAILQ_FIRST(&launches->ready); queue; queue = next) {
		next = TAILQ_NEXT(queue, link);
		if (queue->job.step != STEP_LAUNCH) {
			TAILQ_REMOVE(&launches->ready, queue, link);
			schedule_locked(queue, NULL);
		}
	}
}

static void turn_locked(struct queue *queue, struct worker *worker)
{
	bool ended, lazy;

	queue->state = FERRY_QUEUE_RUNNING;
	worker->pool->busy++;
	if (worker->context)
		pass_on_short_steps_locked(worker->pool);
	step_locked(queue, worker);

	ended = queue->job.step == STEP_END;
	lazy = (queue->job.entry.flags & FERRY_ENTRY_LAZY) && !queue->job.failed;
	if (ended)
		end_locked(queue);
	worker->pool->busy--;

	if (queue->done == queue->rung)
		queue->state = FERRY_QUEUE_IDLE;
	if (queue->done == queue->rung || queue->blocker)
		priority_claim_locked(queue, false);
	else
		schedule_locked(queue, worker->pool);

	/* Last, because it drops the lock, and an idle queue may then be destroyed. */
	if (ended && !(worker->model->regs.status & FERRY_STATUS_RESETTING))
		irq_entry_ended_locked(worker->model, lazy);
}

/* Queues take turns, one step each, so that none can starve another. */
void queues_run_locked(struct worker *worker)
{
	struct pool *pool = worker->pool;

	while (!pool->stop) {
		struct queue *queue = TAILQ_FIRST(&pool->ready);

		if (queue) {
			TAILQ_REMOVE(&pool->ready, queue, link);
			turn_locked(queue, worker);
		} else {
			pool_sleep_locked(worker);
		}
	}
}
