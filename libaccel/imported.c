// SPDX-License-Identifier: MIT
/* Fences that are descriptors: reading their status, waiting for them and watching them. */
#include <linux/sync_file.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "fence.h"

#define MAX_ERRNO 4095

/* One thread serves every imported fence that is watched. Its lock is those fences' lock. */
static struct poller {
	pthread_mutex_t lock;
	int epoll;
} poller;

/* A status orders what follows it. Within a process this says so to C, and thus to TSan. */
static atomic_uint statuses_sent;

static void reset_poller(void)
{
	poller = (struct poller){ .lock = PTHREAD_MUTEX_INITIALIZER, .epoll = -1 };
}

__attribute__((constructor)) static void init_poller(void)
{
	reset_poller();
	pthread_atfork(NULL, NULL, reset_poller);
}

int fail_descriptor(void)
{
	return fail(-errno, "cannot make a descriptor: %s; see ulimit -n", strerror(errno));
}

bool is_sync_file(int fd)
{
	struct sync_file_info info = {};

	return !ioctl(fd, SYNC_IOC_FILE_INFO, &info);
}

static int read_status(int fd)
{
	struct sync_file_info info = {};
	int32_t status;
	ssize_t got;

	if (!ioctl(fd, SYNC_IOC_FILE_INFO, &info))
		return info.status ? MIN(info.status, 0) : ACCEL_PENDING;

	got = recv(fd, &status, sizeof(status), MSG_PEEK | MSG_DONTWAIT);
	if (got < 0 && errno == EAGAIN)
		return ACCEL_PENDING;
	(void)atomic_load(&statuses_sent);
	/* With no status, the exporter died first. */
	return got == sizeof(status) && status <= 0 && status >= -MAX_ERRNO ? status : -EPIPE;
}

static void refresh(struct fence *fence)
{
	int status = fence->status == ACCEL_PENDING ? read_status(fence->fd) : ACCEL_PENDING;

	if (status == ACCEL_PENDING)
		return;
	if (!LIST_EMPTY(&fence->watches))
		epoll_ctl(poller.epoll, EPOLL_CTL_DEL, fence->fd, NULL);
	fence_end(fence, status);
}

int imported_wait(struct fence *fence, uint64_t deadline)
{
	struct pollfd readable = { .fd = fence->fd, .events = POLLIN };

	for (;;) {
		uint64_t now = now_ns();
		struct timespec left = to_timespec(deadline - now);

		pthread_mutex_lock(&poller.lock);
		refresh(fence);
		pthread_mutex_unlock(&poller.lock);
		if (fence->status != ACCEL_PENDING || now >= deadline)
			return fence->status;
		ppoll(&readable, 1, deadline == ACCEL_FOREVER ? NULL : &left, NULL);
	}
}

static void *run_poller(void *epoll)
{
	struct pollfd readable = { .fd = (int)(intptr_t)epoll, .events = POLLIN };

	for (;;) {
		struct epoll_event ready;

		/* Sleep outside the lock, but fetch inside it, where the fence cannot go away. */
		poll(&readable, 1, -1);
		pthread_mutex_lock(&poller.lock);
		if (epoll_wait(readable.fd, &ready, 1, 0) == 1)
			refresh(ready.data.ptr);
		pthread_mutex_unlock(&poller.lock);
	}
	return NULL;
}

static int start_polling(struct fence *fence)
{
	struct epoll_event wanted = { .events = EPOLLIN, .data.ptr = fence };

	if (poller.epoll < 0) {
		int epoll = epoll_create1(EPOLL_CLOEXEC);

		if (epoll < 0)
			return fail_descriptor();
		if (thread_start(NULL, "accel-poll", run_poller, to_pointer(epoll))) {
			close(epoll);
			return -ENOMEM;
		}
		poller.epoll = epoll;
	}
	return epoll_ctl(poller.epoll, EPOLL_CTL_ADD, fence->fd, &wanted) ? fail_no_memory() : 0;
}

int imported_watch(struct fence *fence, struct watch *watch)
{
	int error = 0;

	pthread_mutex_lock(&poller.lock);
	if (fence->status != ACCEL_PENDING) {
		watch->fire(watch, fence->status);
	} else {
		if (LIST_EMPTY(&fence->watches))
			error = start_polling(fence);
		if (!error)
			LIST_INSERT_HEAD(&fence->watches, watch, link);
	}
	pthread_mutex_unlock(&poller.lock);
	return error;
}

void imported_unwatch(struct fence *fence, struct watch *watch)
{
	pthread_mutex_lock(&poller.lock);
	if (fence->status == ACCEL_PENDING) {
		LIST_REMOVE(watch, link);
		if (LIST_EMPTY(&fence->watches))
			epoll_ctl(poller.epoll, EPOLL_CTL_DEL, fence->fd, NULL);
	}
	pthread_mutex_unlock(&poller.lock);
}

void send_status(int status, void *socket)
{
	int32_t message = status;
	int fd = (int)(intptr_t)socket;

	statuses_sent++;
	send(fd, &message, sizeof(message), MSG_NOSIGNAL | MSG_DONTWAIT);
	close(fd);
}
