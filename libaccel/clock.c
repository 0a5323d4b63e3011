// SPDX-License-Identifier: MIT
/* The clock, and waiting until a deadline. */
#include <sched.h>

#include "util.h"

/* About what going to sleep and being woken costs, so spinning at most doubles a wait's price. */
#define SPIN_NS 50000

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
