// SPDX-License-Identifier: MIT
/* Taking commands from PoCL, and starting each once all that it depends on has a fence. */

#include <stdlib.h>

#include "address.h"
#include "interop.h"
#include "schedule.h"

#include "common.h"
#include "pocl_util.h"
#include "utlist.h"

/* Whether the device can wait for an event by itself, and it may yet succeed. */
static bool has_fence(cl_event event)
{
	const struct ferry_cl_command *command = ferry_command_of(event);

	return command && command->state >= FERRY_COMMAND_STARTED && !command->error &&
	       command->fence;
}

/*
 * Count an event's dependencies if all have fences; otherwise return -1. Those that have one go
 * to the back of the list, so that a long list is not walked again each time that one gains one.
 */
static int count_fences(cl_event event)
{
	event_node *node;
	int count = 0;

	for (node = event->wait_list; node && has_fence(node->event); node = node->next)
		count++;
	if (!node)
		return count;

	while (count--) {
		node = event->wait_list;
		DL_DELETE(event->wait_list, node);
		DL_APPEND(event->wait_list, node);
	}
	return -1;
}

/*
 * A queue's own order needs no fence, unless a failure may have to be passed on: another process
 * sees only fences. Returns how many were retained in @fences.
 */
static size_t retain_fences(struct ferry_cl_command *command, accel_event *fences)
{
	const event_node *node;
	size_t count = 0;

	LL_FOREACH(command->event->wait_list, node) {
		const struct ferry_cl_command *before = ferry_command_of(node->event);

		command->fallible |= before->fallible;
		/* That context can be lost while this one goes on. */
		command->fallible |= before->context != command->context &&
				     ferry_device_shares(command->event->queue->device);
		if (before->queue != command->queue || before->fallible)
			fences[count++] = accel_event_retain(before->fence);
	}
	return count;
}

static bool has_logs(const struct ferry_cl_command *command)
{
	if (command->task)
		return command->task->prints;
	return command->launch && ferry_launch_has_logs(command->launch);
}

static bool reserve_logs(struct ferry_cl_command *command)
{
	struct ferry_context *context = command->context;

	if (!has_logs(command))
		return true;
	if (context->logging_launches == FERRY_LOGGING_LAUNCHES) {
		ferry_command_move(command, &context->starved);
		return false;
	}
	context->logging_launches++;
	command->logging = true;
	return true;
}

static void note_start(struct ferry_cl_command *command)
{
	const event_node *node;

	command->state = FERRY_COMMAND_STARTED;
	command->started = ++ferry_scheduler.clock;
	if (!command->queue->commands)
		DL_APPEND(ferry_scheduler.busy, command->queue);
	ferry_command_move(command, &command->queue->commands);

	ferry_running_note_ready(command->queue);
	ferry_command_note_activity();
	ferry_waiters_note_start(command);
	LL_FOREACH(command->event->notify_list, node)
		ferry_command_note_change(ferry_command_of(node->event));
}

static cl_int hand_over(struct ferry_cl_command *command, size_t count, const accel_event *fences)
{
	int err;

	if (ferry_dma_buf_is_misused(command->event)) {
		ferry_context_report(
			command->context,
			"a command uses a dma-buf that is not acquired; call clEnqueueAcquireExternalMemObjectsKHR() first");
		return CL_INVALID_OPERATION;
	}
	err = ferry_queue_start(command->queue, command, count, fences);
	return err ? ferry_context_error(command->context, err, "start a command") : CL_SUCCESS;
}

/* This drops the scheduler's lock meanwhile. */
static void start(struct ferry_cl_command *command, int dependencies)
{
	accel_event *fences = calloc(dependencies + 1, sizeof(accel_event));
	size_t count;
	cl_int err;

	if (!fences) {
		command->error = CL_OUT_OF_HOST_MEMORY;
		return;
	}
	command->state = FERRY_COMMAND_STARTING;
	command->queue = ferry_queue_choose(command);
	count = retain_fences(command, fences);
	ferry_command_move(command, NULL);
	ferry_schedule_unlock();

	err = hand_over(command, count, fences);
	if (err)
		command->error = err;
	while (count)
		accel_event_release(fences[--count]);
	free(fences);

	ferry_schedule_lock();
	if (command->fence)
		note_start(command);
	else
		command->state = FERRY_COMMAND_HELD;
}

/* Start a held command if it can be. The caller holds its event's lock and nothing of ours. */
static void try_start(struct ferry_cl_command *command)
{
	struct ferry_context *context = command->context;
	int dependencies;

	pthread_mutex_lock(&context->start_lock);
	ferry_schedule_lock();
	command->event->data = command;
	command->unblocked = !command->event->wait_list;

	dependencies = ferry_command_is_doomed(command) ? -1 : count_fences(command->event);
	if (dependencies >= 0 && reserve_logs(command))
		start(command, dependencies);

	if (command->unblocked && ferry_command_is_doomed(command))
		ferry_command_note_change(command);
	ferry_schedule_unlock();
	pthread_mutex_unlock(&context->start_lock);
}

/*
 * Try a held command again. This drops the scheduler's lock meanwhile. Only the scheduler's
 * thread starts or retires a held command, so the command does not go away.
 */
void ferry_start_again(struct ferry_cl_command *command)
{
	cl_event event = command->event;

	ferry_command_move(command, NULL);
	ferry_schedule_unlock();
	POCL_LOCK_OBJ(event);
	try_start(command);
	POCL_UNLOCK_OBJ(event);
	ferry_schedule_lock();
}

/* PoCL passes the event locked, and may hold a memory object's lock, so nothing retires here. */
static void submit(_cl_command_node *node, cl_command_queue queue)
{
	struct ferry_cl_command *command = calloc(1, sizeof(*command));
	cl_event event = node->sync.event.event;

	if (!command)
		POCL_ABORT("ferry: out of memory\n");

	command->event = event;
	command->context = queue->data;
	if (ferry_is_halted(queue))
		event->dependency_failed = true;
	ferry_address_count_holder(event, 1);
	if (node->type == CL_COMMAND_NDRANGE_KERNEL)
		command->error = ferry_launch_create(command);
	command->task = ferry_task_of(node);
	command->launches = command->launch || (command->task && command->task->launches);
	command->fallible = command->task && command->task->fallible;
	if (ferry_command_is_profiled(command))
		accel_device_get_time(command->context->device->accel, &event->time_queue);
	event->time_submit = event->time_queue;

	pocl_update_event_submitted(event);
	try_start(command);
	POCL_UNLOCK_OBJ(event);
}

/* PoCL calls this with both events locked, when @finished has left @event's wait list. */
static void notify(cl_device_id device, cl_event event, cl_event finished)
{
	struct ferry_cl_command *command = event->data;

	if (!command)
		return;

	ferry_schedule_lock();
	command->unblocked = !event->wait_list;
	/* Until the last, the end of a command of ours changes nothing: its fence counted. */
	if (command->unblocked || !ferry_command_of(finished))
		ferry_command_note_change(command);
	if (command->unblocked && command->state == FERRY_COMMAND_STARTED) {
		ferry_running_note_ready(command->queue);
		ferry_waiters_wake_leader(command);
	}
	ferry_command_note_activity();
	ferry_schedule_unlock();
}

void ferry_start_init_ops(struct pocl_device_ops *ops)
{
	ops->submit = submit;
	ops->notify = notify;
	ops->broadcast = pocl_broadcast;
}
