// SPDX-License-Identifier: MIT
/*
 * Running the program's callbacks.
 *
 * A callback may take a lock that any of the program's threads holds, so it runs neither on one
 * of those nor on the scheduler's. Many programs also expect it to have run when clFinish()
 * returns, though OpenCL does not promise that. So a call waits for its callbacks, but only until
 * one of them seems to be blocked.
 */

#include <glib.h>

#include "driver.h"
#include "thread.h"

#include "utlist.h"

/*
 * How long a callback may run before it counts as blocked. This halves with each that does, so
 * that a program whose callbacks always block loses little. A slow one that ends restores it.
 */
#define MOST_PATIENCE_NS (500 * NS_PER_MS)
#define LEAST_PATIENCE_NS (50 * NS_PER_MS)
#define SLOW_NS NS_PER_MS

static _Atomic uint64_t patience_ns = MOST_PATIENCE_NS;

static void note_blocked(void)
{
	patience_ns = MAX(patience_ns / 2, LEAST_PATIENCE_NS);
}

static void note_ended(uint64_t began_ns)
{
	if (ferry_thread_now() - began_ns >= SLOW_NS)
		patience_ns = MOST_PATIENCE_NS;
}

/**
 * struct job - One callback that is due.
 * @function: Calls it.
 * @data: For @function.
 * @queue: The queue whose clFinish() waits for it, or NULL.
 * @number: Its place in its runner's order, from 1.
 * @prev: In &runner.jobs.
 * @next: Likewise.
 */
struct job {
	void (*function)(void *data);
	void *data;
	cl_command_queue queue;
	uint64_t number;
	struct job *prev, *next;
};

/**
 * struct runner - The thread that runs commands' callbacks in turn.
 * @lock: Covers the rest.
 * @work: Wakes the thread.
 * @progress: Broadcast when a job begins or ends.
 * @jobs: What has not ended, oldest first.
 * @posted: The newest job's number. It may be read atomically without @lock.
 * @ended: The number of the last job to end.
 * @began_ns: When the first of @jobs began, or 0 if it has not.
 * @blocked: It has run for too long.
 * @running: The thread exists.
 */
struct runner {
	pthread_mutex_t lock;
	pthread_cond_t work;
	pthread_cond_t progress;
	struct job *jobs;
	uint64_t posted;
	uint64_t ended;
	uint64_t began_ns;
	bool blocked;
	bool running;
};

static struct runner for_commands;

static __thread const struct runner *own_runner;

static void reset_runner(void)
{
	for_commands = (struct runner){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.work = PTHREAD_COND_INITIALIZER,
		.progress = PTHREAD_COND_INITIALIZER,
	};
}

__attribute__((constructor)) static void init_runner(void)
{
	reset_runner();
	/* A child lacks the thread, and must not wait for its parent's callbacks. */
	pthread_atfork(NULL, NULL, reset_runner);
}

static void *run(void *data)
{
	struct runner *runner = data;

	own_runner = runner;
	pthread_mutex_lock(&runner->lock);
	for (;;) {
		struct job *job = runner->jobs;

		if (!job) {
			pthread_cond_wait(&runner->work, &runner->lock);
			continue;
		}
		runner->began_ns = ferry_thread_now();
		pthread_cond_broadcast(&runner->progress);
		pthread_mutex_unlock(&runner->lock);

		job->function(job->data);

		pthread_mutex_lock(&runner->lock);
		if (!runner->blocked)
			note_ended(runner->began_ns);
		runner->began_ns = 0;
		runner->blocked = false;
		runner->ended = job->number;
		DL_DELETE(runner->jobs, job);
		g_free(job);
		pthread_cond_broadcast(&runner->progress);
	}
	return NULL;
}

/* If no thread can be had, the job runs here instead. */
static void post(struct runner *runner, struct job job)
{
	bool running;

	pthread_mutex_lock(&runner->lock);
	running = runner->running || !ferry_thread_start("ferry-callback", run, runner);
	runner->running = running;
	if (running) {
		struct job *posted = g_memdup2(&job, sizeof(job));

		posted->number = __atomic_add_fetch(&runner->posted, 1, __ATOMIC_RELAXED);
		DL_APPEND(runner->jobs, posted);
		pthread_cond_signal(&runner->work);
	}
	pthread_mutex_unlock(&runner->lock);
	if (!running)
		job.function(job.data);
}

static void await(struct runner *runner, uint64_t number)
{
	if (!number || runner == own_runner)
		return;

	pthread_mutex_lock(&runner->lock);
	while (runner->ended < number && runner->jobs && !runner->blocked) {
		uint64_t deadline = runner->began_ns + patience_ns;

		if (!runner->began_ns) {
			pthread_cond_wait(&runner->progress, &runner->lock);
		} else if (ferry_thread_now() < deadline) {
			ferry_thread_wait_until(&runner->progress, &runner->lock, deadline);
		} else {
			runner->blocked = true;
			note_blocked();
		}
	}
	pthread_mutex_unlock(&runner->lock);
}

/**
 * struct call - A callback that one of the program's calls causes. It has a thread to itself, so
 *	that it never waits behind another that is blocked.
 * @function: Calls it.
 * @data: For @function.
 * @lock: Covers @ended.
 * @change: Signalled when it has.
 * @ended: It has returned.
 */
struct call {
	void (*function)(void *data);
	void *data;
	pthread_mutex_t lock;
	pthread_cond_t change;
	bool ended;
};

static void *run_call(void *data)
{
	struct call *call = data;

	call->function(call->data);
	pthread_mutex_lock(&call->lock);
	call->ended = true;
	pthread_cond_signal(&call->change);
	pthread_mutex_unlock(&call->lock);
	g_atomic_rc_box_release(call);
	return NULL;
}

/* Have @function called for the call that this thread is in, and wait for it unless it blocks. */
void ferry_callback_call(void (*function)(void *data), void *data)
{
	uint64_t began_ns = ferry_thread_now(), deadline = began_ns + patience_ns;
	struct call *call = g_atomic_rc_box_new(struct call);

	*call = (struct call){ function, data, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
			       false };
	if (ferry_thread_start("ferry-callback", run_call, g_atomic_rc_box_acquire(call)))
		run_call(call);

	pthread_mutex_lock(&call->lock);
	while (!call->ended && ferry_thread_now() < deadline)
		ferry_thread_wait_until(&call->change, &call->lock, deadline);
	if (call->ended)
		note_ended(began_ns);
	else
		note_blocked();
	pthread_mutex_unlock(&call->lock);
	g_atomic_rc_box_release(call);
}

/* Have @function called for a command that has not retired yet. */
void ferry_callback_post(struct ferry_cl_command *command, void (*function)(void *data), void *data)
{
	struct job job = { .function = function, .data = data, .queue = command->event->queue };

	post(&for_commands, job);
}

/* The command has posted all of its callbacks. */
void ferry_callback_note_retired(struct ferry_cl_command *command)
{
	command->last_callback = __atomic_load_n(&for_commands.posted, __ATOMIC_RELAXED);
}

/* Wait for the callbacks of a retired command and of those before it, unless one blocks. */
void ferry_callback_await_command(const struct ferry_cl_command *command)
{
	await(&for_commands, command->last_callback);
}

/* The same, for all of a queue's retired commands. */
void ferry_callback_await_queue(cl_command_queue queue)
{
	struct runner *runner = &for_commands;
	const struct job *job;
	uint64_t number = 0;

	pthread_mutex_lock(&runner->lock);
	job = runner->jobs && !runner->blocked ? runner->jobs->prev : NULL;
	for (; job && !number; job = job == runner->jobs ? NULL : job->prev)
		number = job->queue == queue ? job->number : 0;
	pthread_mutex_unlock(&runner->lock);
	await(runner, number);
}

struct event_call {
	void(CL_CALLBACK *function)(cl_event event, cl_int status, void *data);
	cl_event event;
	cl_int status;
	void *data;
};

static void run_event_call(void *data)
{
	struct event_call *call = data;

	call->function(call->event, call->status, call->data);
	call->event->dispatch->clReleaseEvent(call->event);
	g_free(call);
}

static void call_event_callback(cl_event event,
				void(CL_CALLBACK *function)(cl_event, cl_int, void *),
				cl_int status, void *data, int in_api_call)
{
	struct event_call *call = g_new(struct event_call, 1);

	*call = (struct event_call){ function, event, status, data };
	POCL_RETAIN_OBJECT(event);
	if (in_api_call)
		ferry_callback_call(run_event_call, call);
	else
		ferry_callback_post(event->data, run_event_call, call);
}

void ferry_callback_init_ops(struct pocl_device_ops *ops)
{
	ops->call_event_callback = call_event_callback;
}
