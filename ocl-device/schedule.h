/* SPDX-License-Identifier: MIT */
#ifndef FERRY_SCHEDULE_H
#define FERRY_SCHEDULE_H

#include "driver.h"

/**
 * DOC: Scheduler
 *
 * A command starts as soon as all that it depends on has a fence. It retires
 * when its own fence has signalled and those events have ended, so that events
 * end in their order.
 *
 * A thread that waits for a command waits on the fence and retires the command
 * itself, so that a short launch wakes no other thread. The scheduler's thread
 * does the rest: it starts held commands, marks those that run, and retires
 * what nobody waits for. Neither runs the program's callbacks (callback.c).
 *
 * Each of these files calls only those before it: command.c (the shared state),
 * waiters.c (which thread to wake), running.c, start.c, retire.c, wait.c
 * (clFinish() and clWaitForEvents()) and schedule.c (the thread).
 */

/**
 * struct ferry_scheduler - What all devices and contexts share.
 * @lock: Covers the rest. No thread waits for a lock of PoCL's under it.
 * @work: Wakes the scheduler's thread.
 * @busy: The queues that have commands.
 * @changed: Held commands at which the thread must look again.
 * @retiring: The commands that some thread is retiring, oldest first.
 * @clock: Counts up, to give what happens to commands an order.
 * @active: A command has come or gone since the thread last looked.
 * @asleep: The thread will not look again unless it is woken.
 */
struct ferry_scheduler {
	pthread_mutex_t lock;
	pthread_cond_t work;
	struct ferry_queue *busy;
	struct ferry_cl_command *changed;
	struct ferry_cl_command *retiring;
	uint64_t clock;
	bool active;
	bool asleep;
};

/**
 * struct ferry_waiter - A thread that waits for a command to retire.
 * @event: The command's event.
 * @started: When the command started, by &ferry_scheduler.clock, or 0.
 * @done: It has retired.
 * @wake: The thread sleeps on this, with the scheduler's lock.
 * @prev: In &ferry_cl_command.line, once the command has started.
 * @next: Likewise.
 */
struct ferry_waiter {
	cl_event event;
	uint64_t started;
	bool done;
	pthread_cond_t wake;
	struct ferry_waiter *prev, *next;
};

extern struct ferry_scheduler ferry_scheduler;

static inline void ferry_schedule_lock(void)
{
	pthread_mutex_lock(&ferry_scheduler.lock);
}

static inline void ferry_schedule_unlock(void)
{
	pthread_mutex_unlock(&ferry_scheduler.lock);
}

static inline bool ferry_command_is_doomed(const struct ferry_cl_command *command)
{
	return command->error || command->event->dependency_failed;
}

static inline bool ferry_command_is_profiled(const struct ferry_cl_command *command)
{
	cl_event event = command->event;

	return event->profiling_available && !(event->queue->properties & CL_QUEUE_HIDDEN);
}

void ferry_command_init_ops(struct pocl_device_ops *ops);
void ferry_start_init_ops(struct pocl_device_ops *ops);
void ferry_wait_init_ops(struct pocl_device_ops *ops);

/* The caller of any of the rest holds the scheduler's lock. */

/* command.c */
void ferry_command_move(struct ferry_cl_command *command, struct ferry_cl_command **list);
void ferry_command_note_activity(void);
void ferry_command_note_change(struct ferry_cl_command *command);

/* waiters.c */
void ferry_waiter_add(struct ferry_waiter *waiter, cl_event event);
void ferry_waiters_wake_leader(const struct ferry_cl_command *command);
void ferry_waiters_note_start(struct ferry_cl_command *command);
void ferry_waiters_note_end(const struct ferry_cl_command *command);

/* running.c */
void ferry_running_note_ready(struct ferry_queue *queue);
bool ferry_running_mark(void);

/* start.c */
void ferry_start_again(struct ferry_cl_command *command);

/* retire.c */
bool ferry_retire_is_due(const struct ferry_cl_command *command);
struct ferry_cl_command *ferry_retire_find(cl_context context);
void ferry_retire(struct ferry_cl_command *command);

#endif /* FERRY_SCHEDULE_H */
