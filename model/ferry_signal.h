/* SPDX-License-Identifier: MIT */
/* The model's side of a &struct ferry_signal, for cores that are threads of Linux. */
#ifndef FERRY_SIGNAL_H
#define FERRY_SIGNAL_H

#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "ferry_mailbox.h"

/* The clock behind the TIME register. */
static inline __u64 ferry_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (__u64)now.tv_sec * 1000000000 + (__u64)now.tv_nsec;
}

static inline __u32 ferry_signal_read(const struct ferry_signal *signal)
{
	return __atomic_load_n(&signal->count, __ATOMIC_SEQ_CST);
}

/* Raise the count, and tell whether anyone must be woken. */
static inline bool ferry_signal_raise(struct ferry_signal *signal)
{
	/* Sequential consistency: either this sees the sleeper, or it sees the count. */
	__atomic_add_fetch(&signal->count, 1, __ATOMIC_SEQ_CST);
	return __atomic_load_n(&signal->sleepers, __ATOMIC_SEQ_CST);
}

static inline void ferry_signal_post(struct ferry_signal *signal)
{
	if (ferry_signal_raise(signal))
		syscall(SYS_futex, &signal->count, FUTEX_WAKE, FERRY_MAX_CORES, NULL, NULL, 0);
}

/* Whether the count soon leaves @seen. This yields, since the other side may need this very CPU. */
static inline bool ferry_signal_spin(const struct ferry_signal *signal, __u32 seen)
{
	__u64 give_up = ferry_time_ns() + FERRY_SPIN_NS;

	do {
		if (ferry_signal_read(signal) != seen)
			return true;
		sched_yield();
	} while (ferry_time_ns() < give_up);
	return false;
}

/*
 * Wait for the count to leave @seen, and tell whether it has. This sleeps at most once, for at most
 * @timeout unless that is NULL.
 */
static inline bool ferry_signal_wait(struct ferry_signal *signal, __u32 seen,
				     const struct timespec *timeout)
{
	if (ferry_signal_spin(signal, seen))
		return true;
	__atomic_add_fetch(&signal->sleepers, 1, __ATOMIC_SEQ_CST);
	syscall(SYS_futex, &signal->count, FUTEX_WAIT, seen, timeout, NULL, 0);
	__atomic_sub_fetch(&signal->sleepers, 1, __ATOMIC_SEQ_CST);
	return ferry_signal_read(signal) != seen;
}

#endif /* FERRY_SIGNAL_H */
