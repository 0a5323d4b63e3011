/* SPDX-License-Identifier: MIT */
/*
 * When a DMA unit's copies are due, on a chip with a latency or a bandwidth but no clock. A wait
 * does not return before that. So a copy overlaps the computing between its start and its wait,
 * even if the core itself moves the bytes.
 */
#ifndef FIRMWARE_PACE_H
#define FIRMWARE_PACE_H

#include "core.h"

/**
 * struct pace - One unit's times.
 * @idle_ns: When the last copy has had its share of the bandwidth.
 * @idle_fraction: The rest of that time, in 1/bandwidth of a nanosecond.
 * @ready_ns: When the last copy lands.
 */
struct pace {
	__u64 idle_ns;
	__u64 idle_fraction;
	__u64 ready_ns;
};

static inline bool is_paced(void)
{
	return chip.dma_latency_ns || chip.dma_bandwidth_mbps;
}

/* Returns when a copy that starts now is due. */
__u64 pace_copy(struct pace *pace, struct tracer *trace, __u64 bytes);

static inline void pace_fence(struct pace *pace)
{
	pace->idle_ns = pace->ready_ns;
}

void pace_stall_until(__u64 ready_ns);

#endif /* FIRMWARE_PACE_H */
