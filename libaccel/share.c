// SPDX-License-Identifier: MIT
/*
 * Events as file descriptors. A driver's fence travels as a sync_file. Any other is
 * one end of a socket pair, to which its status is sent; readers only peek at that.
 */
#include <fcntl.h>
#include <linux/sync_file.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "queue.h"

#define STATUS_SOCKET_TYPE SOCK_SEQPACKET

int accel_event_import(int fd, accel_event *event)
{
	socklen_t size = sizeof(int);
	struct fence *fence;
	accel_event prepared;
	int error, type;

	if (fcntl(fd, F_GETFD) < 0)
		return fail(-EBADF, "descriptor %d is not open", fd);
	if (!is_sync_file(fd) &&
	    (getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &size) || type != STATUS_SOCKET_TYPE))
		return fail(-EINVAL, "descriptor %d is no sync_file and no exported event", fd);

	fence = fence_new();
	if (!fence)
		return fail_no_memory();
	fence->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	error = fence->fd < 0 ? fail_descriptor() : event_prepare(event, &prepared);
	if (!error)
		event_commit(event, prepared, fence);
	fence_put(fence);
	return error;
}

static int export_socket(accel_event event)
{
	int ends[2], error;

	if (socketpair(AF_UNIX, STATUS_SOCKET_TYPE | SOCK_CLOEXEC, 0, ends))
		return fail_descriptor();
	error = event_notify(event, send_status, NULL, to_pointer(ends[1]));
	if (error) {
		close(ends[0]);
		close(ends[1]);
	}
	return error ?: ends[0];
}

static int fence_to_sync_file(struct fence *fence)
{
	int fd;

	if (fence->queue) {
		if (!fence->queue->backend->export_fence || fence->open_ended)
			return -EOPNOTSUPP;
		queue_wait_handed_over(fence->queue, fence);
		return fence->queue->backend->export_fence(fence);
	}
	if (!is_sync_file(fence->fd))
		return -EOPNOTSUPP;
	fd = fcntl(fence->fd, F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? fail_descriptor() : fd;
}

/* Take over both descriptors, of which the second may be an error. */
static int merge(int first, int second)
{
	struct sync_merge_data merged = { .name = "accel", .fd2 = second };
	int result = second;

	if (second >= 0) {
		result = ioctl(first, SYNC_IOC_MERGE, &merged) ? fail_descriptor() : merged.fence;
		close(second);
	}
	close(first);
	return result;
}

int accel_event_export(accel_event event)
{
	struct fence_set set = {};
	int result;

	if (!event)
		return fail(-EINVAL, "the zero event cannot be exported");
	sharing_begin();
	result = event_snapshot(event, &set);
	/* Looking at a job takes it out of its batch. */
	for (size_t i = 0; i < set.count; i++)
		fence_wait(set.fences[i], 0);
	result = result ?: fence_to_sync_file(set.fences[0]);
	/* A merge drops the fences that have ended, and their errors with them. */
	for (size_t i = 1; result >= 0 && i < set.count && set.fences[0]->status >= 0; i++)
		result = merge(result, fence_to_sync_file(set.fences[i]));
	fence_set_clear(&set);
	return result == -EOPNOTSUPP ? export_socket(event) : result;
}
