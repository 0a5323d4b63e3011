// SPDX-License-Identifier: MIT
/*
 * Making events read CL_RUNNING.
 *
 * The device does not say when a job begins, but it follows from the order: a command runs once
 * it is the oldest on its queue and all that it depends on has ended. A context's launches also
 * take turns on its cores, by priority and then first come first served.
 */

#include "schedule.h"

#include "pocl_util.h"
#include "utlist.h"

static bool goes_before(const struct ferry_cl_command *one, const struct ferry_cl_command *other)
{
	if (ferry_command_priority(one) != ferry_command_priority(other))
		return ferry_command_priority(one) > ferry_command_priority(other);
	return one->ready < other->ready;
}

static bool waits_for_cores(const struct ferry_cl_command *command)
{
	const struct ferry_queue *queues = command->context->queues;

	for (int i = 0; command->launches && i < FERRY_CONTEXT_QUEUES; i++) {
		const struct ferry_cl_command *other = queues[i].commands;

		if (other && other->launches && other->ready && goes_before(other, command))
			return true;
	}
	return false;
}

/* Call this when a queue's oldest command changes, or loses its last dependency. */
void ferry_running_note_ready(struct ferry_queue *queue)
{
	struct ferry_cl_command *command = queue->commands;

	if (command && command->unblocked && !command->ready)
		command->ready = ++ferry_scheduler.clock;
}

static void mark(struct ferry_cl_command *command)
{
	cl_event event = command->event;

	command->running = true;
	command->marking = true;
	ferry_schedule_unlock();
	pocl_update_event_running_unlocked(event);
	POCL_UNLOCK_OBJ(event);
	ferry_schedule_lock();
	command->marking = false;
}

/* Mark one command that has begun. If there is one, this drops the scheduler's lock meanwhile. */
bool ferry_running_mark(void)
{
	const struct ferry_queue *queue;

	DL_FOREACH(ferry_scheduler.busy, queue) {
		struct ferry_cl_command *command = queue->commands;

		if (!command->ready || command->running || waits_for_cores(command))
			continue;
		/* An event's lock comes before ours, so if it is taken, look again after a nap. */
		if (!pthread_mutex_trylock(&command->event->pocl_lock)) {
			mark(command);
			return true;
		}
		ferry_scheduler.active = true;
	}
	return false;
}
