// SPDX-License-Identifier: MIT
#include "pace.h"

/* The end of a stall is spun, as the platform may wake a sleeper this late. */
#define SLEEP_MARGIN_NS 200000

#define NS_PER_US 1000

/* Copies take turns for the bandwidth, but their latencies overlap. */
__u64 pace_copy(struct pace *pace, struct tracer *trace, __u64 bytes)
{
	__u64 now_ns = platform_time_ns(), begin_ns = MAX(now_ns, pace->idle_ns);

	pace->idle_ns = begin_ns;
	if (chip.dma_bandwidth_mbps) {
		__u64 scaled = bytes * NS_PER_US + pace->idle_fraction;

		pace->idle_ns += scaled / chip.dma_bandwidth_mbps;
		pace->idle_fraction = scaled % chip.dma_bandwidth_mbps;
	}
	pace->ready_ns = pace->idle_ns + chip.dma_latency_ns;
	if (trace->on)
		trace_copy(trace, begin_ns, pace->ready_ns, bytes);
	return pace->ready_ns;
}

void pace_stall_until(__u64 ready_ns)
{
	for (__u64 now = platform_time_ns(); now < ready_ns; now = platform_time_ns()) {
		if (ready_ns - now > 2UL * SLEEP_MARGIN_NS)
			sleep_for(ready_ns - now - SLEEP_MARGIN_NS);
		arch_relax();
	}
}
