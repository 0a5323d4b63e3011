// SPDX-License-Identifier: MIT
/*
 * Commands, from their submission to the end of their events.
 *
 * A command starts as soon as all that it depends on has a fence. It retires when its own
 * fence has signalled and those events have ended, so that events end in their order.
 *
 * A thread that waits for a command waits on the fence and retires the command itself, so
 * that a short launch wakes no other thread. The scheduler's thread does the rest: it
 * starts held commands, runs callbacks, and retires what nobody waits for.
 */

#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "driver.h"

#include "common.h"
#include "pocl_util.h"
#include "utlist.h"

/* While commands come and go, the thread looks this often, so that none has to wake it. */
#define NAP_NS 250000
#define NS_PER_SECOND 1000000000

/**
 * struct scheduler - What all devices and contexts share.
 * @lock: Covers the rest. No lock of PoCL's is taken under it.
 * @progress: Broadcast when a command has started or retired.
 * @work: Wakes the thread.
 * @busy: The queues that have commands.
 * @changed: Held commands at which the thread must look again.
 * @retiring: The commands that some thread is retiring.
 * @active: A command has come or gone since the thread last looked.
 * @asleep: The thread will not look again unless it is woken.
 * @running: The thread exists.
 */
static struct scheduler {
	pthread_mutex_t lock;
	pthread_cond_t progress;
	pthread_cond_t work;
	struct ferry_queue *busy;
	struct ferry_cl_command *changed;
	struct ferry_cl_command *retiring;
	bool active;
	bool asleep;
	bool running;
} scheduler = {
	.lock = PTHREAD_MUTEX_INITIALIZER,
	.progress = PTHREAD_COND_INITIALIZER,
	.work = PTHREAD_COND_INITIALIZER,
};

static void submit(_cl_command_node *node, cl_command_queue queue);

static void lock(void)
{
	pthread_mutex_lock(&scheduler.lock);
}

static void unlock(void)
{
	pthread_mutex_unlock(&scheduler.lock);
}

/* An event's command, or NULL if it has none here, or none yet. Needs the scheduler's lock. */
struct ferry_cl_command *ferry_command_of(cl_event event)
{
	return event->queue && event->queue->device->ops->submit == submit ? event->data : NULL;
}

static void move_to(struct ferry_cl_command *command, struct ferry_cl_command **list)
{
	if (command->list)
		DL_DELETE(*command->list, command);
	command->list = list;
	if (list)
		DL_APPEND(*list, command);
}

/* Have the thread look within a nap. */
static void note_activity(void)
{
	scheduler.active = true;
	if (scheduler.asleep)
		pthread_cond_signal(&scheduler.work);
}

/* Have the thread try a held command again, now. */
static void note_change(struct ferry_cl_command *command)
{
	if (command && command->state == FERRY_COMMAND_HELD) {
		move_to(command, &scheduler.changed);
		pthread_cond_signal(&scheduler.work);
	}
}

static bool is_doomed(const struct ferry_cl_command *command)
{
	return command->error || command->event->dependency_failed;
}

/* Count the command's dependencies if all have fences that may succeed; otherwise return -1. */
static int count_fences(const struct ferry_cl_command *command)
{
	const event_node *node;
	int count = 0;

	LL_FOREACH(command->event->wait_list, node) {
		const struct ferry_cl_command *before = ferry_command_of(node->event);

		if (!before || before->state < FERRY_COMMAND_STARTED || before->error ||
		    !before->fence)
			return -1;
		count++;
	}
	return count;
}

/* A queue's own order needs no fence. Returns how many were retained in @fences. */
static size_t retain_fences(const struct ferry_cl_command *command, accel_event *fences)
{
	const event_node *node;
	size_t count = 0;

	LL_FOREACH(command->event->wait_list, node) {
		const struct ferry_cl_command *before = ferry_command_of(node->event);

		if (before->queue != command->queue)
			fences[count++] = accel_event_retain(before->fence);
	}
	return count;
}

static bool reserve_logs(struct ferry_cl_command *command)
{
	struct ferry_context *context = command->context;

	if (!command->launch || !ferry_launch_has_logs(command->launch))
		return true;
	if (context->logging_launches == FERRY_LOGGING_LAUNCHES) {
		move_to(command, &context->starved);
		return false;
	}
	context->logging_launches++;
	command->logging = true;
	return true;
}

static void start(struct ferry_cl_command *command, int dependencies)
{
	accel_event *fences = calloc(dependencies + 1, sizeof(accel_event));
	size_t count;
	int err;

	if (!fences) {
		command->error = CL_OUT_OF_HOST_MEMORY;
		return;
	}
	command->state = FERRY_COMMAND_STARTING;
	command->queue = ferry_queue_choose(command);
	count = retain_fences(command, fences);
	move_to(command, NULL);
	unlock();

	err = ferry_queue_start(command->queue, command, count, fences);
	if (err)
		command->error = ferry_context_error(command->context, err, "start a command");
	while (count)
		accel_event_release(fences[--count]);
	free(fences);

	lock();
	command->state = command->fence ? FERRY_COMMAND_STARTED : FERRY_COMMAND_HELD;
	if (!command->fence)
		return;

	if (!command->queue->commands)
		DL_APPEND(scheduler.busy, command->queue);
	move_to(command, &command->queue->commands);
	note_activity();
}

/* Start a held command if it can be. The caller holds its event's lock and nothing of ours. */
static bool try_start(struct ferry_cl_command *command)
{
	struct ferry_context *context = command->context;
	int dependencies;
	bool started;

	pthread_mutex_lock(&context->start_lock);
	lock();
	command->event->data = command;
	command->unblocked = !command->event->wait_list;

	dependencies = is_doomed(command) ? -1 : count_fences(command);
	if (dependencies >= 0 && reserve_logs(command))
		start(command, dependencies);

	started = command->state == FERRY_COMMAND_STARTED;
	if (!started && command->unblocked && is_doomed(command))
		note_change(command);
	pthread_cond_broadcast(&scheduler.progress);
	unlock();
	pthread_mutex_unlock(&context->start_lock);
	return started;
}

static cl_int final_status(struct ferry_cl_command *command)
{
	int err = command->fence ? accel_wait_all(1, &command->fence, ACCEL_FOREVER) : 0;
	cl_int status = command->error;

	if (command->event->dependency_failed)
		status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	else if (err)
		status = ferry_context_error(command->context, err, "finish a command");
	return command->launch ? ferry_launch_end(command, status) : status;
}

static bool is_profiled(cl_event event)
{
	return event->profiling_available && !(event->queue->properties & CL_QUEUE_HIDDEN);
}

/* End a command's event. This drops the scheduler's lock, and may free the command. */
static void retire(struct ferry_cl_command *command)
{
	struct ferry_context *context = command->context;
	bool started = command->state == FERRY_COMMAND_STARTED;
	cl_event event = command->event;
	cl_int status;

	command->state = FERRY_COMMAND_RETIRING;
	command->retirer = pthread_self();
	move_to(command, &scheduler.retiring);
	if (started && !command->queue->commands)
		DL_DELETE(scheduler.busy, command->queue);
	unlock();

	status = final_status(command);
	if (status == CL_COMPLETE && is_profiled(event))
		accel_event_get_times(command->fence, &event->time_start, &event->time_end);

	lock();
	context->logging_launches -= command->logging;
	if (context->logging_launches < FERRY_LOGGING_LAUNCHES)
		note_change(context->starved);
	unlock();

	pocl_update_event_running(event);
	pocl_update_event_finished(status, __func__, __LINE__, event, NULL);
	lock();
}

/* PoCL calls this from within retire(), once the command holds nothing. */
static void notify_event_finished(cl_event event)
{
	struct ferry_cl_command *command = event->data;

	lock();
	accel_event_release(command->fence);
	command->fence = NULL;
	command->state = FERRY_COMMAND_RETIRED;
	move_to(command, NULL);
	if (scheduler.busy)
		note_activity();
	pthread_cond_broadcast(&scheduler.progress);
	unlock();
}

static bool can_retire(const struct ferry_cl_command *command)
{
	return command->unblocked && accel_event_status(command->fence) != ACCEL_PENDING;
}

/*
 * Find a command to retire. A waiting thread gives its own context, and gets no command
 * with callbacks: it may hold a lock that they take.
 */
static struct ferry_cl_command *find_ended(cl_context waiter)
{
	const struct ferry_queue *queue;

	DL_FOREACH(scheduler.busy, queue) {
		struct ferry_cl_command *command = queue->commands;

		if ((waiter && command->event->context != waiter) || !can_retire(command))
			continue;
		if (!waiter || !__atomic_load_n(&command->event->callback_list, __ATOMIC_RELAXED))
			return command;
		pthread_cond_signal(&scheduler.work);
	}
	return NULL;
}

/* Only this thread changes a held command, so none goes away while the lock is dropped. */
static void reconsider(struct ferry_cl_command *command)
{
	cl_event event = command->event;
	const event_node *node;
	bool started;

	if (command->unblocked && is_doomed(command)) {
		retire(command);
		return;
	}
	move_to(command, NULL);
	unlock();

	POCL_LOCK_OBJ(event);
	started = try_start(command);
	lock();
	if (started) {
		LL_FOREACH(event->notify_list, node)
			note_change(ferry_command_of(node->event));
	}
	POCL_UNLOCK_OBJ(event);
}

static void fence_signalled(int status, void *data)
{
	lock();
	pthread_cond_signal(&scheduler.work);
	unlock();
}

static void nap(void)
{
	struct timespec until;

	clock_gettime(CLOCK_MONOTONIC, &until);
	until.tv_nsec += NAP_NS;
	until.tv_sec += until.tv_nsec / NS_PER_SECOND;
	until.tv_nsec %= NS_PER_SECOND;
	scheduler.active = false;
	pthread_cond_clockwait(&scheduler.work, &scheduler.lock, CLOCK_MONOTONIC, &until);
}

/* Have each queue's oldest command wake the thread. Returns false if one cannot. */
static bool watch_queues(void)
{
	const struct ferry_queue *queue;

	DL_FOREACH(scheduler.busy, queue) {
		struct ferry_cl_command *command = queue->commands;

		if (!command->watched &&
		    accel_event_add_callback(command->fence, fence_signalled, NULL))
			return false;
		command->watched = true;
	}
	return true;
}

static void *run(void *unused)
{
	lock();
	for (;;) {
		struct ferry_cl_command *ended = scheduler.changed ? NULL : find_ended(NULL);

		if (scheduler.changed) {
			reconsider(scheduler.changed);
		} else if (ended) {
			retire(ended);
		} else if (scheduler.active || !watch_queues()) {
			nap();
		} else {
			scheduler.asleep = true;
			pthread_cond_wait(&scheduler.work, &scheduler.lock);
			scheduler.asleep = false;
		}
	}
	return NULL;
}

/* Start the thread, once. PoCL initialises one device at a time. Returns 0 or an errno. */
int ferry_schedule_init(void)
{
	pthread_attr_t attributes;
	pthread_t thread;
	sigset_t signals;
	int err;

	if (scheduler.running)
		return 0;

	sigfillset(&signals);
	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	err = pthread_attr_setsigmask_np(&attributes, &signals) ?:
		      pthread_create(&thread, &attributes, run, NULL);
	pthread_attr_destroy(&attributes);
	if (err)
		return err;

	pthread_setname_np(thread, "ferry-opencl");
	scheduler.running = true;
	return 0;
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
	if (node->type == CL_COMMAND_NDRANGE_KERNEL)
		command->error = ferry_launch_create(command);
	if (is_profiled(event))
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

	lock();
	command->unblocked = !event->wait_list;
	/* A walk of a long wait list for each of its events would be quadratic. */
	if (command->unblocked || !ferry_command_of(finished))
		note_change(command);
	note_activity();
	unlock();
}

/* A callback that waits for its own event would otherwise wait for itself. */
static bool is_mine(const struct ferry_cl_command *command)
{
	return command->state == FERRY_COMMAND_RETIRING &&
	       pthread_equal(command->retirer, pthread_self());
}

static void wait_fence(accel_event fence)
{
	accel_event_retain(fence);
	unlock();
	accel_wait_all(1, &fence, ACCEL_FOREVER);
	accel_event_release(fence);
	lock();
}

static void wait_event(cl_device_id device, cl_event event)
{
	lock();
	for (;;) {
		const struct ferry_cl_command *command = event->data;
		struct ferry_cl_command *ended;

		if (command && (command->state == FERRY_COMMAND_RETIRED || is_mine(command)))
			break;

		/* The order matters: a fence may signal at any time, and broadcasts nothing. */
		if (command && command->state == FERRY_COMMAND_STARTED &&
		    accel_event_status(command->fence) == ACCEL_PENDING) {
			wait_fence(command->fence);
			continue;
		}
		ended = find_ended(event->context);
		if (ended)
			retire(ended);
		else
			pthread_cond_wait(&scheduler.progress, &scheduler.lock);
	}
	unlock();
}

static cl_event retain_last_event(cl_command_queue queue)
{
	cl_event event;

	POCL_LOCK_OBJ(queue);
	event = queue->events ? queue->events->prev : NULL;
	if (event)
		POCL_RETAIN_OBJECT(event);
	POCL_UNLOCK_OBJ(queue);
	return event;
}

static bool others_are_retiring(cl_command_queue queue)
{
	const struct ferry_cl_command *command;

	DL_FOREACH(scheduler.retiring, command) {
		if (command->event->queue == queue && !is_mine(command))
			return true;
	}
	return false;
}

static void join(cl_device_id device, cl_command_queue queue)
{
	struct ferry_context *context = queue->data;
	cl_event event;

	while ((event = retain_last_event(queue))) {
		wait_event(device, event);
		event->dispatch->clReleaseEvent(event);
	}

	/* An event leaves its queue before its callbacks run and its objects are released. */
	lock();
	while (others_are_retiring(queue))
		pthread_cond_wait(&scheduler.progress, &scheduler.lock);
	unlock();

	POCL_LOCK_OBJ(queue);
	queue->error = __atomic_load_n(&context->error, __ATOMIC_RELAXED);
	POCL_UNLOCK_OBJ(queue);
}

static void free_event_data(cl_event event)
{
	free(event->data);
}

void ferry_schedule_init_ops(struct pocl_device_ops *ops)
{
	ops->submit = submit;
	ops->notify = notify;
	ops->broadcast = pocl_broadcast;
	ops->notify_event_finished = notify_event_finished;
	ops->wait_event = wait_event;
	ops->join = join;
	ops->free_event_data = free_event_data;
}
