// SPDX-License-Identifier: MIT
/* The signals that a semaphore holds, and their conversion from and to sync_files. */

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "semaphore_signal.h"

/* This descriptor stands for a fence that has signalled. */
#define SIGNALLED_FD (-1)

static void clear_signal(void *data)
{
	struct ferry_signal *signal = data;

	accel_event_release(signal->fence);
	if (signal->event)
		signal->event->dispatch->clReleaseEvent(signal->event);
	g_mutex_clear(&signal->lock);
	g_cond_clear(&signal->change);
}

struct ferry_signal *ferry_signal_hold(struct ferry_signal *signal)
{
	return g_atomic_rc_box_acquire(signal);
}

void ferry_signal_put(struct ferry_signal *signal)
{
	if (signal)
		g_atomic_rc_box_release_full(signal, clear_signal);
}

static void settle(struct ferry_signal *signal, accel_event fence, bool failed)
{
	g_mutex_lock(&signal->lock);
	signal->fence = signal->fence ?: accel_event_retain(fence);
	signal->failed |= failed;
	signal->settled = true;
	g_cond_broadcast(&signal->change);
	g_mutex_unlock(&signal->lock);
}

static int start_signal(struct ferry_cl_command *command, struct accel_queue *queue)
{
	int err = accel_async_marker(queue, &command->fence);

	settle((struct ferry_signal *)command->task, command->fence, err);
	return err;
}

static void end_signal(struct ferry_cl_command *command, cl_int status)
{
	settle((struct ferry_signal *)command->task, NULL, status != CL_COMPLETE);
	ferry_signal_put((struct ferry_signal *)command->task);
}

struct ferry_signal *ferry_signal_new(void)
{
	struct ferry_signal *signal = g_atomic_rc_box_new0(struct ferry_signal);

	signal->task = (struct ferry_task){ .start = start_signal, .end = end_signal };
	g_mutex_init(&signal->lock);
	g_cond_init(&signal->change);
	return signal;
}

bool ferry_signal_is_settled(struct ferry_signal *signal)
{
	bool settled;

	g_mutex_lock(&signal->lock);
	settled = signal->settled;
	g_mutex_unlock(&signal->lock);
	return settled;
}

cl_int ferry_signal_import(struct ferry_context *context, int fd, cl_int refusal,
			   struct ferry_signal **signal)
{
	accel_event fence = NULL;
	int err = fd == SIGNALLED_FD ? 0 : accel_event_import(fd, &fence);

	if (err) {
		ferry_context_report(context, "cannot import a semaphore: %s", accel_last_error());
		return err == -EBADF || err == -EINVAL ? refusal : CL_OUT_OF_RESOURCES;
	}
	if (fd != SIGNALLED_FD)
		close(fd);
	*signal = ferry_signal_new();
	(*signal)->fence = fence;
	return CL_SUCCESS;
}

/* A sync_file must signal in finite time, so there is none until the driver has the command. */
cl_int ferry_signal_export(struct ferry_context *context, struct ferry_signal *signal, int *result)
{
	struct stat status;
	bool failed;
	int fd = -1;

	g_mutex_lock(&signal->lock);
	while (!signal->settled)
		g_cond_wait(&signal->change, &signal->lock);
	failed = signal->failed;
	g_mutex_unlock(&signal->lock);

	if (!failed) {
		fd = accel_event_export(signal->fence);
		if (fd < 0)
			return ferry_context_error(context, fd, "export a semaphore");
	}
	/* libaccel gives a socket for a job that failed before it reached the driver. */
	if (!failed && !fstat(fd, &status) && !S_ISSOCK(status.st_mode)) {
		*result = fd;
		return CL_SUCCESS;
	}
	if (!failed)
		close(fd);
	ferry_context_report(context, "cannot export a semaphore: its signal has failed");
	return CL_OUT_OF_RESOURCES;
}
