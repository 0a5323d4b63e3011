/* SPDX-License-Identifier: MIT */
/* What libaccel's tests and benchmarks share. Set-up that fails ends the program. */
#ifndef USER_FIXTURE_H
#define USER_FIXTURE_H

#include <accel.h>
#include <errno.h>
#include <string.h>
#include <sys/types.h>

#include "kernels.h"
#include "tap.h"
#include "test_image.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define KIB 1024ULL
#define MIB (1024 * KIB)
#define MS 1000000ULL
/* Long enough for anything that is bound to happen. */
#define PATIENCE_MS 60000

/* The kernel's DMA API debugging takes more than seven writable mappings of a page for a leak. */
#define DEBUG_WRITE_PINS 5

#define must(call) must_succeed(call, #call, __FILE__, __LINE__)
int must_succeed(int result, const char *call, const char *file, int line);

/* Check that a call gives this error, and a message with these words. The rest names the check. */
#define refused(call, error, words, ...)                                                       \
	do {                                                                                   \
		int got = (call);                                                              \
		if (!tap_ok(got == (error) && strstr(accel_last_error(), words), __VA_ARGS__)) \
			tap_diag("got %d: %s", got, accel_last_error());                       \
	} while (0)

/* A context with one queue and the test kernels. */
struct rig {
	struct accel_device *device;
	struct accel_device_info info;
	struct accel_context *context;
	struct accel_queue *queue;
	struct accel_image *image;
};

void rig_open(struct rig *rig, unsigned int device);
void rig_close(struct rig *rig);
struct accel_queue *rig_queue(struct rig *rig);
/* A copy of @rig with another queue, which has these flags. Release only that queue. */
struct rig rig_with_queue(const struct rig *rig, uint32_t flags);
struct accel_buffer *rig_buffer(struct rig *rig, uint64_t size, uint32_t flags);
/* These two wait, on the rig's queue. */
void rig_write(struct rig *rig, struct accel_buffer *buffer, const void *data, size_t size);
void rig_read(struct rig *rig, struct accel_buffer *buffer, void *data, size_t size);
uint32_t rig_word(struct rig *rig, struct accel_buffer *buffer);
/* A launch of @groups groups of one work-item, named "test". */
struct accel_launch rig_kernel(struct rig *rig, uint64_t entry, uint64_t groups,
			       const struct test_args *args);
int rig_launch(struct rig *rig, uint64_t entry, uint64_t groups, struct test_args args,
	       accel_event *event);
/* Add two arrays on the cores, and check the sum. */
bool rig_works(struct rig *rig);

/* A kernel on the rig's queue that runs until it is let go. */
struct gate {
	struct accel_queue *opener;
	struct accel_buffer *flag;
	accel_event event;
};

void gate_close(struct gate *gate, struct rig *rig);
void gate_open(struct gate *gate);

/* A launch on the rig's queue, whose groups are slow until its flag is set. */
struct slog {
	uint64_t groups;
	struct accel_buffer *flag;
	struct accel_buffer *counts;
	accel_event event;
};

/* Each group computes for @turns. If they are @chained, it also waits for the one before. */
void slog_begin(struct slog *slog, struct rig *rig, uint64_t groups, uint64_t turns, bool chained);
/* Set its flag, on a queue of its context that is not held up. */
void slog_hasten(struct slog *slog, struct rig *rig);
/* Wait for it and release it. Return whether each of its groups ran exactly once. */
bool slog_end(struct slog *slog, struct rig *rig);

uint64_t now_ns(void);
uint64_t random_below(uint64_t *seed, uint64_t limit);
void *random_bytes(size_t size, uint64_t seed);
void *zeroes(size_t size);
/* A whole file, for the caller to free. */
void *read_file(const char *path, size_t *size);
bool all_equal(const void *data, size_t size, uint8_t value);
/* A field such as "VmRSS" of a file in /proc, in its own unit, or -1. */
long read_field(const char *path, const char *field);
long process_status(pid_t pid, const char *field);
/* Fill @children with @pid's, and count them. */
size_t process_children(pid_t pid, pid_t *children, size_t room);
bool child_succeeds(pid_t child);

/* The CPU's reference for a copy. */
void reference_copy(void *dst, const void *src, const struct accel_shape *shape);
void reference_fill(void *dst, const void *pattern, size_t pattern_bytes,
		    const struct accel_shape *shape);
/* A shape with gaps, both of whose ends span at most @bytes. */
struct accel_shape random_shape(uint64_t *seed, uint64_t bytes);

#endif /* USER_FIXTURE_H */
