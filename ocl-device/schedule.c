// SPDX-License-Identifier: MIT
/* The scheduler's thread, which sees to the commands that none of the program's does. */

#include <stdio.h>
#include <string.h>

#include "schedule.h"
#include "thread.h"

#include "utlist.h"

/* While commands come and go, the thread looks this often, so that none has to wake it. */
#define NAP_NS (250 * NS_PER_US)

static void fence_signalled(int status, void *data)
{
	ferry_schedule_lock();
	pthread_cond_signal(&ferry_scheduler.work);
	ferry_schedule_unlock();
}

/* Have each queue's oldest command wake the thread. Returns false if one cannot. */
static bool watch_queues(void)
{
	const struct ferry_queue *queue;

	DL_FOREACH(ferry_scheduler.busy, queue) {
		struct ferry_cl_command *command = queue->commands;

		if (!command->watched &&
		    accel_event_add_callback(command->fence, fence_signalled, NULL))
			return false;
		command->watched = true;
	}
	return true;
}

static void rest(struct ferry_scheduler *scheduler)
{
	if (scheduler->active || !watch_queues()) {
		scheduler->active = false;
		ferry_thread_wait_until(&scheduler->work, &scheduler->lock,
					ferry_thread_now() + NAP_NS);
	} else {
		scheduler->asleep = true;
		pthread_cond_wait(&scheduler->work, &scheduler->lock);
		scheduler->asleep = false;
	}
}

static void reconsider(struct ferry_cl_command *command)
{
	if (command->unblocked && ferry_command_is_doomed(command))
		ferry_retire(command);
	else
		ferry_start_again(command);
}

static void *run(void *data)
{
	struct ferry_scheduler *scheduler = data;

	ferry_schedule_lock();
	for (;;) {
		struct ferry_cl_command *ended = scheduler->changed ? NULL :
								      ferry_retire_find(NULL);

		if (scheduler->changed)
			reconsider(scheduler->changed);
		else if (ended)
			ferry_retire(ended);
		else if (!ferry_running_mark())
			rest(scheduler);
	}
	return NULL;
}

/* Start the thread, once. PoCL initialises one device at a time. Returns 0 or an errno. */
int ferry_schedule_init(void)
{
	static bool running;
	int err = running ? 0 : ferry_thread_start("ferry-opencl", run, &ferry_scheduler);

	if (err)
		fprintf(stderr, "ferry: cannot start a thread: %s; see ulimit -v and -u\n",
			strerror(err));
	running = !err;
	return err;
}

void ferry_schedule_init_ops(struct pocl_device_ops *ops)
{
	ferry_callback_init_ops(ops);
	ferry_command_init_ops(ops);
	ferry_start_init_ops(ops);
	ferry_wait_init_ops(ops);
}
