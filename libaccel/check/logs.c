// SPDX-License-Identifier: MIT
/* Making and releasing the queues' findings logs. */
#include "log.h"

#define LOG_BYTES (1UL << 20)

/* A log leaves most of a small device's memory to the program. */
#define LOG_SHARE 64

/* The lock is taken before a queue's. */
static LIST_HEAD(, check_log) logs;
static pthread_mutex_t logs_lock = PTHREAD_MUTEX_INITIALIZER;

static void free_log(struct check_log *log)
{
	accel_buffer_destroy(log->device);
	accel_buffer_destroy(log->landings);
	free(log);
}

static int make_log(struct accel_context *context, struct check_log **made)
{
	const struct accel_device_info *info = &context->device->info;
	uint64_t memory = info->context_memory_bytes ?: info->memory_bytes;
	struct accel_buffer device = { .kind = BUFFER_DEVICE,
				       .size = MIN(LOG_BYTES, memory / LOG_SHARE) };
	struct accel_buffer landings = { .kind = BUFFER_HOST, .size = LANDINGS * device.size };
	struct check_log *log = calloc(1, sizeof(*log));
	int error;

	if (!log)
		return fail_no_memory();
	error = buffer_try_new(context, &device, &log->device);
	if (error == -ENOMEM && check_drop_shadows(context))
		error = buffer_try_new(context, &device, &log->device);
	error = error ?: buffer_try_new(context, &landings, &log->landings);
	if (error)
		free_log(log);
	else
		*made = log;
	return error == -ENOMEM ? fail(error, "no room for the checker's log; raise --memory") :
				  error;
}

/* Return false if this is a process that was forked with the lock held. */
static bool lock_soon(pthread_mutex_t *lock)
{
	struct timespec deadline = to_timespec(deadline_after(NS_PER_S));

	return !pthread_mutex_clocklock(lock, CLOCK_MONOTONIC, &deadline);
}

/* A program may know by another queue that a launch has ended, and never look at its own. */
static void report_at_exit(void)
{
	struct check_log *log;

	if (!lock_soon(&logs_lock))
		return;
	LIST_FOREACH(log, &logs, link)
	{
		if (is_inherited(log->queue) || !lock_soon(&log->queue->lock))
			continue;
		queue_reap(log->queue);
		pthread_mutex_unlock(&log->queue->lock);
	}
	pthread_mutex_unlock(&logs_lock);
}

static int give_log(struct accel_queue *queue)
{
	static bool registered;
	int error = make_log(queue->context, &queue->check_log);

	if (error)
		return error;
	queue->check_log->queue = queue;
	LIST_INSERT_HEAD(&logs, queue->check_log, link);
	registered = registered || !atexit(report_at_exit);
	return 0;
}

int check_log_attach(struct accel_queue *queue, struct job *job)
{
	struct ferry_launch *launch = job->packets;
	int error;

	pthread_mutex_lock(&logs_lock);
	error = queue->check_log ? 0 : give_log(queue);
	pthread_mutex_unlock(&logs_lock);
	if (error)
		return error;
	launch->findings.address = queue->check_log->device->address;
	launch->findings.size = queue->check_log->device->size;
	job->check = JOB_CHECKED;
	return 0;
}

void check_log_destroy(struct accel_queue *queue)
{
	if (!queue->check_log)
		return;
	pthread_mutex_lock(&logs_lock);
	LIST_REMOVE(queue->check_log, link);
	pthread_mutex_unlock(&logs_lock);
	free_log(queue->check_log);
}
