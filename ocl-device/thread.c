// SPDX-License-Identifier: MIT
/* Starting the driver's threads, and their timed waits. */
#include "thread.h"

#include <signal.h>
#include <time.h>

int ferry_thread_start(const char *name, void *(*run)(void *), void *data)
{
	pthread_attr_t attributes;
	pthread_t thread;
	sigset_t signals;
	int err;

	/* The program's signals are for its own threads. */
	sigfillset(&signals);
	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	err = pthread_attr_setsigmask_np(&attributes, &signals) ?:
		      pthread_create(&thread, &attributes, run, data);
	pthread_attr_destroy(&attributes);
	if (!err)
		pthread_setname_np(thread, name);
	return err;
}

uint64_t ferry_thread_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

void ferry_thread_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, uint64_t deadline)
{
	struct timespec until = { .tv_sec = (time_t)(deadline / NS_PER_SECOND),
				  .tv_nsec = (long)(deadline % NS_PER_SECOND) };

	pthread_cond_clockwait(cond, lock, CLOCK_MONOTONIC, &until);
}
