// SPDX-License-Identifier: MIT
/* The program's waits: for one event, and for a queue. */

#include <sys/param.h>

#include "schedule.h"

#include "utlist.h"

static void wait_fence(accel_event fence)
{
	accel_event_retain(fence);
	ferry_schedule_unlock();
	accel_wait_all(1, &fence, ACCEL_FOREVER);
	accel_event_release(fence);
	ferry_schedule_lock();
}

/* Do one thing that brings a started command nearer to its end. Returns false if there is none. */
static bool advance(struct ferry_cl_command *command, const struct ferry_waiter *waiter)
{
	struct ferry_cl_command *ended = command->queue->commands;

	if (accel_event_status(command->fence) == ACCEL_PENDING) {
		if (waiter != *command->line)
			return false;
		wait_fence(command->fence);
		return true;
	}
	if (!ferry_retire_is_due(ended))
		ended = ferry_retire_find(command->event->context);
	if (ended)
		ferry_retire(ended);
	return ended;
}

/* Needs the scheduler's lock, and no reference to the event: it lasts until it has retired. */
static void wait_retired(cl_event event)
{
	struct ferry_cl_command *command = event->data;
	struct ferry_waiter waiter;

	if (command && command->state == FERRY_COMMAND_RETIRED)
		return;

	ferry_waiter_add(&waiter, event);
	while (!waiter.done) {
		command = event->data;
		if (!command || command->state != FERRY_COMMAND_STARTED ||
		    !advance(command, &waiter))
			pthread_cond_wait(&waiter.wake, &ferry_scheduler.lock);
	}
	pthread_cond_destroy(&waiter.wake);
}

static void wait_event(cl_device_id device, cl_event event)
{
	ferry_schedule_lock();
	wait_retired(event);
	ferry_schedule_unlock();
	ferry_callback_await_command(event->data);
}

/* Wait for one of a queue's events. This drops the queue's lock meanwhile. */
static void wait_queued(cl_command_queue queue, cl_event event)
{
	ferry_schedule_lock();
	POCL_UNLOCK_OBJ(queue);
	wait_retired(event);
	ferry_schedule_unlock();
	POCL_LOCK_OBJ(queue);
}

/* Wait until the events that a locked queue has now have left it, but for no later one. */
static void drain(cl_command_queue queue)
{
	uint64_t newest = 0;
	cl_event event;

	if (!queue->events)
		return;

	/* Threads may enqueue events in another order than they made them. */
	if (queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
		DL_FOREACH(queue->events, event)
			newest = MAX(newest, event->id);
	}
	/* In order, the last stands for all. Otherwise one sleep for it often covers the rest. */
	wait_queued(queue, queue->events->prev);
	while (queue->events && queue->events->id <= newest)
		wait_queued(queue, queue->events);
}

static cl_event find_retiring(cl_command_queue queue, uint64_t until)
{
	const struct ferry_cl_command *command;

	DL_FOREACH(ferry_scheduler.retiring, command) {
		if (command->event->queue == queue && command->retiring <= until)
			return command->event;
	}
	return NULL;
}

static void join(cl_device_id device, cl_command_queue queue)
{
	struct ferry_context *context = queue->data;
	cl_event event;
	uint64_t now;
	cl_int error;

	POCL_LOCK_OBJ(queue);
	drain(queue);
	error = ferry_is_halted(queue) ? CL_OUT_OF_RESOURCES :
					 __atomic_load_n(&context->error, __ATOMIC_RELAXED);
	__atomic_store_n(&queue->error, error, __ATOMIC_RELAXED);
	POCL_UNLOCK_OBJ(queue);

	/* An event leaves its queue before its callbacks are due and its objects are released. */
	ferry_schedule_lock();
	now = ferry_scheduler.clock;
	while ((event = find_retiring(queue, now)))
		wait_retired(event);
	ferry_schedule_unlock();
	ferry_callback_await_queue(queue);
}

void ferry_wait_init_ops(struct pocl_device_ops *ops)
{
	ops->wait_event = wait_event;
	ops->join = join;
}
