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

#include "ferry_core.h"

#define TRACE_VARIABLE "FERRY_TRACE"
#define TRACE_MAGIC 0x43525446 /* "FTRC" */
#define TRACE_VERSION 1

#define TRACE_KERNELS 1024
#define TRACE_JOBS 65536
#define TRACE_SPANS 524288
/* A kernel that has this many gets no more, which leaves room for later kernels. */
#define TRACE_KERNEL_SPANS 65536
#define TRACE_NAME_SIZE 128

enum trace_job_kind {
	TRACE_NONE,
	TRACE_TO_DEVICE,
	TRACE_TO_HOST,
	TRACE_COPY,
	TRACE_FILL,
	TRACE_LAUNCH,
	TRACE_KINDS,
};

/* Sums over all launches of one name. They stay exact when the arrays are full. */
struct trace_kernel {
	char name[TRACE_NAME_SIZE];
	/* Set once @name is there. */
	uint64_t named;
	uint64_t launches;
	uint64_t time_ns;
	uint64_t kept_spans;
	struct ferry_trace totals;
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
};

#define trace_add(counter, amount) __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED)

static inline void trace_add_totals(struct ferry_trace *sum, const struct ferry_trace *part)
{
	trace_add(&sum->groups, part->groups);
	trace_add(&sum->group_ns, part->group_ns);
	trace_add(&sum->copies, part->copies);
	trace_add(&sum->copy_bytes, part->copy_bytes);
	trace_add(&sum->copy_ns, part->copy_ns);
	trace_add(&sum->stall_ns, part->stall_ns);
	trace_add(&sum->latency_stall_ns, part->latency_stall_ns);
	trace_add(&sum->spans, part->spans);
}

#endif /* ACCEL_TRACE_H */
