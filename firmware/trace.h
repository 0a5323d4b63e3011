/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_TRACE_H
#define FIRMWARE_TRACE_H

#include "util.h"

#define TRACE_BATCH 128

/**
 * struct tracer - One core's share of a launch's trace.
 * @on: Whether the launch is traced. Nothing below is called otherwise.
 * @core: The core's number.
 * @totals: What the core has yet to add to the trace buffer's header.
 * @copying_until_ns: The end of the time that @totals counts as copying.
 * @count: The spans in @batch.
 * @batch: Spans on their way to the buffer, so that cores seldom contend.
 */
struct tracer {
	bool on;
	unsigned int core;
	struct ferry_trace totals;
	__u64 copying_until_ns;
	unsigned int count;
	struct ferry_span batch[TRACE_BATCH];
};

void trace_begin(struct tracer *trace, unsigned int core);
void trace_group(struct tracer *trace, __u64 start_ns, __u64 end_ns, __u64 group);
void trace_copy(struct tracer *trace, __u64 start_ns, __u64 end_ns, __u64 bytes);
void trace_stall(struct tracer *trace, __u64 start_ns, __u64 end_ns, __u64 latency_ns);
void trace_end(struct tracer *trace);

#endif /* FIRMWARE_TRACE_H */
