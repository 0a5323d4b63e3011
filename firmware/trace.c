// SPDX-License-Identifier: MIT
#include "trace.h"

#include <string.h>

#include "core.h"

static __u64 add(__u64 *total, __u64 amount)
{
	return __atomic_fetch_add(total, amount, __ATOMIC_RELAXED);
}

static void flush(struct tracer *trace)
{
	struct ferry_trace *header = to_pointer(launch.packet.trace.address);
	struct ferry_span *spans = (struct ferry_span *)(header + 1);
	__u64 capacity = (launch.packet.trace.size - sizeof(*header)) / sizeof(*spans);
	__u64 first = add(&header->spans, trace->count);

	if (first < capacity)
		memcpy(spans + first, trace->batch,
		       MIN(trace->count, capacity - first) * sizeof(*spans));
	trace->count = 0;
}

static void add_span(struct tracer *trace, enum ferry_span_kind kind, __u64 start_ns, __u64 end_ns,
		     __u64 value)
{
	trace->batch[trace->count++] = (struct ferry_span){ start_ns, end_ns, value, kind,
							    trace->core };
	if (trace->count == TRACE_BATCH)
		flush(trace);
}

void trace_begin(struct tracer *trace, unsigned int core)
{
	trace->on = launch.packet.trace.size >= sizeof(struct ferry_trace) &&
		    !(launch.packet.flags & FERRY_LAUNCH_COUNT);
	trace->core = core;
}

void trace_group(struct tracer *trace, __u64 start_ns, __u64 end_ns, __u64 group)
{
	trace->totals.groups++;
	trace->totals.group_ns += end_ns - start_ns;
	add_span(trace, FERRY_SPAN_GROUP, start_ns, end_ns, group);
}

void trace_copy(struct tracer *trace, __u64 start_ns, __u64 end_ns, __u64 bytes)
{
	/* Copies overlap, and the time that they share counts once. */
	if (end_ns > trace->copying_until_ns) {
		trace->totals.copy_ns += end_ns - MAX(start_ns, trace->copying_until_ns);
		trace->copying_until_ns = end_ns;
	}
	trace->totals.copy_bytes += bytes;
	add_span(trace, FERRY_SPAN_COPY, start_ns, end_ns, bytes);
}

void trace_stall(struct tracer *trace, __u64 start_ns, __u64 end_ns, __u64 latency_ns)
{
	trace->totals.stall_ns += end_ns - start_ns;
	trace->totals.latency_stall_ns += latency_ns;
	add_span(trace, FERRY_SPAN_STALL, start_ns, end_ns, 0);
}

void trace_end(struct tracer *trace)
{
	struct ferry_trace *header = to_pointer(launch.packet.trace.address);

	flush(trace);
	add(&header->groups, trace->totals.groups);
	add(&header->group_ns, trace->totals.group_ns);
	add(&header->copies, trace->totals.copies);
	add(&header->copy_bytes, trace->totals.copy_bytes);
	add(&header->copy_ns, trace->totals.copy_ns);
	add(&header->stall_ns, trace->totals.stall_ns);
	add(&header->latency_stall_ns, trace->totals.latency_stall_ns);
	trace->totals = (struct ferry_trace){ 0 };
}
