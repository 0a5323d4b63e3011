/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_TRACE_HOOKS_H
#define ACCEL_TRACE_HOOKS_H

#include "accel_trace.h"
#include "queue.h"

/* What a traced launch's job needs after its own packet. */
struct trace_packets {
	struct ferry_copy fetch_totals;
	struct ferry_copy fetch_spans;
	/* For the queue's next launch. */
	struct ferry_fill clear;
};

/* Map the file that "ferry trace" names, if it names one. */
int trace_open(void);
/* Give the queue a tracer if the process is traced. The rest are only for queues that have one. */
int trace_queue_create(struct accel_queue *queue);
void trace_queue_destroy(struct accel_queue *queue);

/* The queue's lock is held for these. The first may run again, if the job did not fit the ring. */
void trace_launch(struct accel_queue *queue, struct job *job);
void trace_job_ended(struct accel_queue *queue, struct job *job, const struct outcome *outcome);

/* The file, and what trace_timed.c needs to add to it. */
extern struct trace_file *_Atomic trace_file;
uint32_t trace_find_kernel(const char *name, const char *options, uint64_t hash);
/* How many spans the kernel's next launch may have kept. */
uint64_t trace_span_room(const struct trace_kernel *kernel);
void trace_keep_spans(struct trace_job *record, const void *spans, uint64_t count);
void trace_add_job(const struct accel_queue *queue, struct trace_job *record, uint32_t kind);
/* Make sure that what has been recorded outlives a guest. */
void trace_flush(void);

/*
 * trace_timed.c, for the job that follows a launch in chip time. The first adds to the run on the
 * device's own chip, and then a run for each value of a sweep. It returns the number of runs.
 */
unsigned int trace_timed_begin(struct job *job, struct timing_run *runs);
void trace_timed_end(struct accel_queue *queue, struct job *job, struct timing_run *runs,
		     unsigned int count, int error);

#endif /* ACCEL_TRACE_HOOKS_H */
