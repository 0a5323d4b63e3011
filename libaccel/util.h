/* SPDX-License-Identifier: MIT */
/* What every file uses: error.c, sized.c, clock.c, thread.c, ring.c, and reference counts. */
#ifndef ACCEL_UTIL_H
#define ACCEL_UTIL_H

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <time.h>

#include "accel.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define offsetofend(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

#define BYTES_PER_MIB (1ULL << 20)
#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL

__attribute__((format(printf, 1, 2))) void set_last_error(const char *format, ...);

/* Leave a message for accel_last_error(), and evaluate to @error. */
#define fail(error, ...)                     \
	({                                   \
		int error_ = (error);        \
		set_last_error(__VA_ARGS__); \
		error_;                      \
	})
#define fail_no_memory()                                \
	fail(-ENOMEM, "the process is out of memory%s", \
	     address_space_is_limited() ? " or of address space; see ulimit -v" : "")

#define NO_DESCRIPTORS "the process is out of file descriptors; close some, or raise ulimit -n"

/*
 * Whether the process cannot open two more files; cannot map @bytes more, with some to spare; and
 * has a ulimit -v.
 */
bool lacks_descriptors(void);
bool lacks_address_space(uint64_t bytes);
bool address_space_is_limited(void);

/* Structures that may grow. @first is the size of their first version. */
int struct_in(void *known, size_t known_size, size_t first, const void *given, size_t given_size);
int struct_out(void *given, size_t given_size, size_t first, const void *known, size_t known_size);

/* Times are nanoseconds on CLOCK_MONOTONIC, and a deadline may be ACCEL_FOREVER. */
uint64_t now_ns(void);
uint64_t deadline_after(uint64_t timeout_ns);
struct timespec to_timespec(uint64_t ns);
/* Return false once the deadline has passed. */
bool cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, uint64_t deadline);
bool spin_until(bool (*ready)(void *data), void *data, uint64_t deadline);

/* With a NULL @thread it is detached. */
int thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *data);

/* A thread that starts when it is first woken. */
struct helper {
	const char *name;
	void *(*run)(void *data);
	pthread_t thread;
	pthread_cond_t wake;
	bool started;
};

int helper_wake(struct helper *helper, void *data);
/* It has been told to end. */
void helper_join(struct helper *helper);

/* Room that is given back in the order it was taken. Head and tail count bytes, and never wrap. */
struct ring {
	uint64_t size;
	uint64_t head;
	uint64_t tail;
};

bool ring_take(struct ring *ring, uint64_t bytes, uint64_t *offset);
/* Give back all that was taken until the head stood at @head. */
void ring_release(struct ring *ring, uint64_t head);

static inline void ref_get(atomic_uint *refs)
{
	atomic_fetch_add_explicit(refs, 1, memory_order_relaxed);
}

/* Return true for the last reference. */
static inline bool ref_put(atomic_uint *refs)
{
	return atomic_fetch_sub_explicit(refs, 1, memory_order_acq_rel) == 1;
}

/* Sizes have 64 bits even where pointers have 32, and must not be cut short on their way to a call. */
static inline bool fits_address_space(const void *pointer, uint64_t size)
{
	return size <= UINTPTR_MAX - (uintptr_t)pointer;
}

static inline void *to_pointer(uint64_t address)
{
	return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

#endif /* ACCEL_UTIL_H */
