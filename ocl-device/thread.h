/* SPDX-License-Identifier: MIT */
#ifndef FERRY_THREAD_H
#define FERRY_THREAD_H

#include <pthread.h>
#include <stdint.h>

#define NS_PER_US 1000ULL
#define NS_PER_MS (1000 * NS_PER_US)
#define NS_PER_SECOND (1000 * NS_PER_MS)

/* Start a detached thread. Returns 0 or an errno. */
int ferry_thread_start(const char *name, void *(*run)(void *), void *data);

/* Nanoseconds on CLOCK_MONOTONIC, and a wait that ends at such a time. */
uint64_t ferry_thread_now(void);
void ferry_thread_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, uint64_t deadline);

#endif /* FERRY_THREAD_H */
