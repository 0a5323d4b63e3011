// SPDX-License-Identifier: MIT
/* Ending a command's event, and letting go of what the command held. */

#include <glib.h>

#include "address.h"
#include "schedule.h"
#include "task.h"

#include "pocl_util.h"
#include "utlist.h"

/* Whether the oldest command of a queue can retire. */
bool ferry_retire_is_due(const struct ferry_cl_command *command)
{
	return command->unblocked && !command->marking &&
	       accel_event_status(command->fence) != ACCEL_PENDING;
}

/* Find a command that can retire, in @context unless that is NULL. */
struct ferry_cl_command *ferry_retire_find(cl_context context)
{
	const struct ferry_queue *queue;

	DL_FOREACH(ferry_scheduler.busy, queue) {
		struct ferry_cl_command *command = queue->commands;

		if ((!context || command->event->context == context) &&
		    ferry_retire_is_due(command))
			return command;
	}
	return NULL;
}

static cl_int deliver(struct ferry_cl_command *command)
{
	if (command->task && command->task->deliver)
		return command->task->deliver(command);
	return command->launch ? ferry_launch_deliver(command) : CL_SUCCESS;
}

static cl_int final_status(struct ferry_cl_command *command)
{
	/* First, so that what a kernel printed comes before the report of its fault. */
	cl_int unread = deliver(command);
	int err = command->fence ? accel_wait_all(1, &command->fence, ACCEL_FOREVER) : 0;
	cl_int status = command->error ?: unread;

	if (command->event->dependency_failed)
		status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	else if (err)
		status = ferry_context_error(command->context, err, "finish a command");
	return command->launch ? ferry_launch_end(command, status) : status;
}

static void free_log_slot(const struct ferry_cl_command *command)
{
	struct ferry_context *context = command->context;

	context->logging_launches -= command->logging;
	if (context->logging_launches < FERRY_LOGGING_LAUNCHES)
		ferry_command_note_change(context->starved);
}

static bool has_destructor(cl_mem mem)
{
	for (; mem; mem = mem->parent ?: mem->buffer) {
		if (__atomic_load_n(&mem->destructor_callbacks, __ATOMIC_RELAXED))
			return true;
	}
	return false;
}

static GSList *retain_those_with_destructors(GSList *retained, const cl_mem *objects, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (has_destructor(objects[i])) {
			POCL_RETAIN_OBJECT(objects[i]);
			retained = g_slist_prepend(retained, objects[i]);
		}
	}
	return retained;
}

/* An object's last release runs its destructor callbacks, which must not happen on this thread. */
static GSList *retain_objects_with_destructors(cl_event event)
{
	const _cl_command_node *node = event->command;
	GSList *storage = retain_those_with_destructors(NULL, event->mem_objs, event->num_buffers);

	/* A transfer also holds the 2D images of buffers that it names. */
	return retain_those_with_destructors(storage, node->memobj_list, node->memobj_count);
}

static void destroy_object(void *data)
{
	cl_mem mem = data;

	mem->dispatch->clReleaseMemObject(mem);
}

/* Drop a reference to an object of PoCL's, unless it is the last. Returns whether it was dropped. */
static bool release_unless_last(pocl_lock_t *lock, int *references)
{
	bool shared;

	POCL_LOCK(*lock);
	shared = *references > 1;
	*references -= shared;
	POCL_UNLOCK(*lock);
	return shared;
}

static void release_object(void *object, void *command)
{
	cl_mem mem = object;

	if (!release_unless_last(&mem->pocl_lock, &mem->pocl_refcount))
		ferry_callback_post(command, destroy_object, mem);
}

static void destroy_event(void *data)
{
	cl_event event = data;

	event->dispatch->clReleaseEvent(event);
}

/* An event may be the last to hold its context, which can have destructor callbacks too. */
static void release_event(cl_event event)
{
	if (!__atomic_load_n(&event->context->destructor_callbacks, __ATOMIC_RELAXED))
		destroy_event(event);
	else if (!release_unless_last(&event->pocl_lock, &event->pocl_refcount))
		ferry_callback_post(event->data, destroy_event, event);
}

/* A map that has failed neither blocks others for writing, nor has anything to write back. */
static void disarm_mapping(cl_event event)
{
	if (event->command->type != CL_COMMAND_MAP_BUFFER &&
	    event->command->type != CL_COMMAND_MAP_IMAGE)
		return;
	POCL_LOCK_OBJ(event->mem_objs[0]);
	event->command->command.map.mapping->map_flags = CL_MAP_READ;
	POCL_UNLOCK_OBJ(event->mem_objs[0]);
}

static void end_event(struct ferry_cl_command *command)
{
	cl_event event = command->event;
	GSList *objects = retain_objects_with_destructors(event);
	cl_int status = final_status(command);

	if (status == CL_COMPLETE && ferry_command_is_profiled(command))
		accel_event_get_times(command->fence, &event->time_start, &event->time_end);
	if (status != CL_COMPLETE)
		disarm_mapping(event);
	if (status == CL_COMPLETE && event->command->type == CL_COMMAND_SVM_FREE)
		ferry_svm_free(command);
	if (command->task && command->task->end)
		command->task->end(command, status);
	ferry_address_count_holder(event, -1);
	pocl_update_event_finished(status, __func__, __LINE__, event, NULL);
	g_slist_foreach(objects, release_object, command);
	g_slist_free(objects);
}

/* End a command's event. This drops the scheduler's lock meanwhile, and may free the command. */
void ferry_retire(struct ferry_cl_command *command)
{
	bool started = command->state == FERRY_COMMAND_STARTED;
	cl_event event = command->event;

	command->state = FERRY_COMMAND_RETIRING;
	command->retiring = ++ferry_scheduler.clock;
	ferry_command_move(command, &ferry_scheduler.retiring);
	if (started && !command->queue->commands)
		DL_DELETE(ferry_scheduler.busy, command->queue);
	if (started)
		ferry_running_note_ready(command->queue);
	ferry_schedule_unlock();

	POCL_RETAIN_OBJECT(event);
	end_event(command);

	ferry_schedule_lock();
	accel_event_release(command->fence);
	command->fence = NULL;
	ferry_callback_note_retired(command);
	command->state = FERRY_COMMAND_RETIRED;
	ferry_command_move(command, NULL);
	free_log_slot(command);
	if (ferry_scheduler.busy)
		ferry_command_note_activity();
	ferry_waiters_note_end(command);
	ferry_schedule_unlock();

	release_event(event);
	ferry_schedule_lock();
}
