// SPDX-License-Identifier: MIT
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

#include "util.h"

/* About what going to sleep and being woken costs, so spinning at most doubles a wait's price. */
#define SPIN_NS 50000

static __thread char last_error[2 * ACCEL_MESSAGE_SIZE];

void set_last_error(const char *format, ...)
{
	/* An argument may be the previous message. */
	char message[sizeof(last_error)];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	for (char *c = message; (c = strpbrk(c, "\r\n"));)
		*c = ' ';
	memcpy(last_error, message, sizeof(message));
}

const char *accel_last_error(void)
{
	return last_error[0] ? last_error : "no call has failed";
}

static int check_struct(const void *given, size_t given_size, size_t first)
{
	if (!given || given_size < first)
		return fail(-EINVAL, "a structure is missing or under %zu bytes; pass its sizeof",
			    first);
	return 0;
}

int struct_in(void *known, size_t known_size, size_t first, const void *given, size_t given_size)
{
	if (check_struct(given, given_size, first))
		return -EINVAL;
	for (size_t i = known_size; i < given_size; i++) {
		if (((const char *)given)[i])
			return fail(-E2BIG, "a field at offset %zu needs a newer libaccel", i);
	}
	memset(known, 0, known_size);
	memcpy(known, given, MIN(known_size, given_size));
	return 0;
}

int struct_out(void *given, size_t given_size, size_t first, const void *known, size_t known_size)
{
	if (check_struct(given, given_size, first))
		return -EINVAL;
	memset(given, 0, given_size);
	memcpy(given, known, MIN(known_size, given_size));
	return 0;
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

uint64_t deadline_after(uint64_t timeout_ns)
{
	return timeout_ns > INT64_MAX / 2 ? ACCEL_FOREVER : now_ns() + timeout_ns;
}

struct timespec to_timespec(uint64_t ns)
{
	return (struct timespec){ .tv_sec = (time_t)(ns / NS_PER_S),
				  .tv_nsec = (long)(ns % NS_PER_S) };
}

bool cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, uint64_t deadline)
{
	struct timespec until = to_timespec(deadline);

	if (deadline == ACCEL_FOREVER)
		return !pthread_cond_wait(cond, lock);
	return !pthread_cond_clockwait(cond, lock, CLOCK_MONOTONIC, &until);
}

bool spin_until(bool (*ready)(void *data), void *data, uint64_t deadline)
{
	uint64_t now = now_ns();

	deadline = MIN(deadline, now + SPIN_NS);
	for (; now < deadline; now = now_ns()) {
		if (ready(data))
			return true;
		/* The model may need this very CPU to get the job done. */
		sched_yield();
	}
	return ready(data);
}

int thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data)
{
	sigset_t all, old;
	pthread_t started;
	int error;

	/* The program's signals are for its own threads. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	error = pthread_create(&started, NULL, run, data);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (error)
		return fail(-ENOMEM, "cannot start a thread: %s; see ulimit -u", strerror(error));

	pthread_setname_np(started, name);
	if (thread)
		*thread = started;
	else
		pthread_detach(started);
	return 0;
}

bool ring_take(struct ring *ring, uint64_t bytes, uint64_t *offset)
{
	uint64_t start = ring->head;

	if (start % ring->size + bytes > ring->size)
		start = roundup(start, ring->size);
	if (start + bytes - ring->tail > ring->size)
		return false;
	ring->head = start + bytes;
	*offset = start % ring->size;
	return true;
}

void ring_release(struct ring *ring, uint64_t head)
{
	ring->tail = MAX(ring->tail, head);
	/* An empty ring starts again at its beginning, whose pages are warm. */
	if (ring->tail == ring->head) {
		ring->head = roundup(ring->head, ring->size);
		ring->tail = ring->head;
	}
}
