// SPDX-License-Identifier: MIT
/* The scheduler's lists of commands, and waking its thread for them. */

#include <stdlib.h>

#include "schedule.h"

#include "utlist.h"

struct ferry_scheduler ferry_scheduler = {
	.lock = PTHREAD_MUTEX_INITIALIZER,
	.work = PTHREAD_COND_INITIALIZER,
};

static void free_command(cl_event event)
{
	free(event->data);
}

/* An event's command, or NULL if it has none here, or none yet. Needs the scheduler's lock. */
struct ferry_cl_command *ferry_command_of(cl_event event)
{
	bool ours = event->queue && event->queue->device->ops->free_event_data == free_command;

	return ours ? event->data : NULL;
}

/* Put a command at the end of @list, or with NULL in none. */
void ferry_command_move(struct ferry_cl_command *command, struct ferry_cl_command **list)
{
	if (command->list)
		DL_DELETE(*command->list, command);
	command->list = list;
	if (list)
		DL_APPEND(*list, command);
}

/* Have the scheduler's thread look within a nap. */
void ferry_command_note_activity(void)
{
	ferry_scheduler.active = true;
	if (ferry_scheduler.asleep)
		pthread_cond_signal(&ferry_scheduler.work);
}

/* Have it try a command again now, if there is one and it is held. */
void ferry_command_note_change(struct ferry_cl_command *command)
{
	if (command && command->state == FERRY_COMMAND_HELD) {
		ferry_command_move(command, &ferry_scheduler.changed);
		pthread_cond_signal(&ferry_scheduler.work);
	}
}

void ferry_command_init_ops(struct pocl_device_ops *ops)
{
	ops->free_event_data = free_command;
}
