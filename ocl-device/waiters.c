// SPDX-License-Identifier: MIT
/*
 * The threads that wait for commands, and which of them to wake.
 *
 * A queue's jobs end in order, and so as a rule do a context's launches of one priority that wait
 * only for its cores. The threads that wait for such commands stand in one line. The first waits
 * on a fence, and the others sleep until they are first, as its leader, or their command has retired. An end thus wakes
 * one or two threads, however many are waiting. If a command ends out of turn, the scheduler's
 * thread retires it.
 */

#include "schedule.h"

#include "utlist.h"

/* Those whose commands have not started. The others are in their commands' lines. */
static struct ferry_waiter *unplaced;

static void place(struct ferry_waiter *waiter, const struct ferry_cl_command *command)
{
	struct ferry_waiter **list = command->line;
	struct ferry_waiter *earlier = *list ? (*list)->prev : NULL;

	waiter->started = command->started;
	while (earlier && earlier->started > waiter->started)
		earlier = earlier == *list ? NULL : earlier->prev;

	if (!earlier)
		DL_PREPEND(*list, waiter);
	else if (earlier->next)
		DL_PREPEND(earlier->next, waiter);
	else
		DL_APPEND(*list, waiter);
}

/* The command has not retired. The waiter stays listed until it has, and is then done. */
void ferry_waiter_add(struct ferry_waiter *waiter, cl_event event)
{
	const struct ferry_cl_command *command = event->data;

	*waiter = (struct ferry_waiter){ .event = event, .wake = PTHREAD_COND_INITIALIZER };
	if (command && command->line)
		place(waiter, command);
	else
		DL_APPEND(unplaced, waiter);
}

void ferry_waiters_wake_leader(const struct ferry_cl_command *command)
{
	if (command->line && *command->line)
		pthread_cond_signal(&(*command->line)->wake);
}

void ferry_waiters_note_start(struct ferry_cl_command *command)
{
	struct ferry_waiter *waiter, *next;

	command->line = command->launches && command->unblocked ?
				&command->context->launch_waiters[ferry_command_priority(command)] :
				&command->queue->waiters;
	DL_FOREACH_SAFE(unplaced, waiter, next) {
		if (waiter->event != command->event)
			continue;
		DL_DELETE(unplaced, waiter);
		place(waiter, command);
		if (waiter == *command->line)
			pthread_cond_signal(&waiter->wake);
	}
}

void ferry_waiters_note_end(const struct ferry_cl_command *command)
{
	struct ferry_waiter **list = command->line ?: &unplaced;
	struct ferry_waiter *waiter, *next;

	DL_FOREACH_SAFE(*list, waiter, next) {
		if (waiter->started > command->started)
			break;
		if (waiter->event != command->event)
			continue;
		DL_DELETE(*list, waiter);
		waiter->done = true;
		pthread_cond_signal(&waiter->wake);
	}
	ferry_waiters_wake_leader(command);
}
