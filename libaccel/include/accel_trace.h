/* SPDX-License-Identifier: MIT */
/*
 * How libaccel's records reach "ferry trace". This is not installed: the two come together.
 *
 * The command makes one sparse file, and names it in the environment. Every traced
 * process maps it and claims room with atomic additions, so the bound is on the whole
 * run, and what has been recorded survives a crash. A counter runs on past its array.
 */
#ifndef ACCEL_TRACE_H
#define ACCEL_TRACE_H

#include <stdint.h>
#include <string.h>

#include "timing.h"

#define TRACE_VARIABLE "FERRY_TRACE"
#define TRACE_MAGIC 0x43525446 /* "FTRC" */
#define TRACE_VERSION 2

#define TRACE_KERNELS 1024
#define TRACE_JOBS 65536
#define TRACE_SPANS 524288
/* A kernel that has this many gets no more, which leaves room for later kernels. */
#define TRACE_KERNEL_SPANS 65536
#define TRACE_NAME_SIZE 128
#define TRACE_OPTIONS_SIZE 1024
#define TRACE_LINES 32768
#define TRACE_SWEEP_VALUES 32
#define TRACE_SETTING_SIZE 64

/* In a build's hash, above that of its table: it is in chip time. */
#define TRACE_BUILD_TIMED (1ULL << 32)

enum trace_job_kind {
	TRACE_NONE,
	TRACE_TO_DEVICE,
	TRACE_TO_HOST,
	TRACE_COPY,
	TRACE_FILL,
	TRACE_LAUNCH,
	TRACE_KINDS,
};

/* Sums over all launches of one name and build. They stay exact when the arrays are full. */
struct trace_kernel {
	char name[TRACE_NAME_SIZE];
	/* Set once @name is there. */
	uint64_t named;
	uint64_t launches;
	uint64_t time_ns;
	uint64_t kept_spans;
	struct ferry_trace totals;
};

/* What more there is to the kernel of the same index, if it is in chip time. Otherwise zeros. */
struct trace_build {
	uint64_t hash;
	char options[TRACE_OPTIONS_SIZE];
	uint64_t scratchpad_bytes;
	struct timing_result chip;
	uint64_t swept_ns[TRACE_SWEEP_VALUES];
};

/* The chip time of one line of one kernel. */
struct trace_line {
	uint64_t time_ns;
	uint32_t kernel;
	uint32_t number;
	char file[48];
	char text[192];
};

struct trace_job {
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t bytes;
	uint32_t first_span;
	uint32_t spans;
	uint32_t pid;
	uint32_t device;
	uint32_t queue;
	uint32_t kernel;
	uint32_t engines;
	int32_t error;
	uint32_t reserved;
	/* An enum trace_job_kind, written last. */
	uint32_t kind;
};

struct trace_file {
	uint32_t magic;
	uint32_t version;
	uint64_t kernel_count;
	uint64_t job_count;
	uint64_t span_count;
	/* Launches that ran with no totals, as there was no memory for them. */
	uint64_t blind_launches;
	/* The last one takes all kernels that find no other. */
	struct trace_kernel kernels[TRACE_KERNELS];
	struct trace_job jobs[TRACE_JOBS];
	struct ferry_span spans[TRACE_SPANS];

	/* Launches that failed before they got their chip time. */
	uint64_t untimed_launches;
	uint64_t line_count;
	/* The device, if it has a clock. */
	struct ferry_chip_info info;
	struct ferry_chip_timing timing;

	/* The command's: whether the program is in a guest, which may die with its page cache. */
	uint32_t writes_through;
	/* The command's: the settings to replay each launch with too. */
	uint32_t sweep_count;
	char sweep[TRACE_SWEEP_VALUES][TRACE_SETTING_SIZE];

	struct trace_build builds[TRACE_KERNELS];
	struct trace_line lines[TRACE_LINES];
};

#define trace_add(counter, amount) __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED)

/* Both structures are nothing but 64-bit sums. */
static inline void trace_add_words(void *sum, const void *part, size_t bytes)
{
	for (size_t i = 0; i < bytes / sizeof(uint64_t); i++) {
		uint64_t word;

		memcpy(&word, (const uint64_t *)part + i, sizeof(word));
		trace_add((uint64_t *)sum + i, word);
	}
}

static inline void trace_add_totals(struct ferry_trace *sum, const struct ferry_trace *part)
{
	trace_add_words(sum, part, sizeof(*sum));
}

static inline void trace_add_result(struct timing_result *sum, const struct timing_result *part)
{
	trace_add_words(sum, part, sizeof(*sum));
}

#endif /* ACCEL_TRACE_H */
