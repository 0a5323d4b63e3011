/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_TRACE_HOOKS_H
#define ACCEL_TRACE_HOOKS_H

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

#endif /* ACCEL_TRACE_HOOKS_H */
