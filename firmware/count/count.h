/* SPDX-License-Identifier: MIT */
/*
 * Counting for chip time, as ferry_count.h specifies it. From the lowest: cache.c keeps track of
 * lines, ring.c sends bytes to the host, access.c counts loads and stores, and steps.c writes down
 * each group's steps.
 */
#ifndef FIRMWARE_COUNT_H
#define FIRMWARE_COUNT_H

#include "cache.h"
#include "ferry_count.h"

/* The most different bursts that one call of a built-in is remembered to have touched. */
#define MAX_TOUCHED 16

/**
 * struct counting - One core's state.
 * @on: Whether the launch is counted. If not, a counted kernel's counts are ignored.
 * @counts: What the kernel adds to.
 * @burst_bytes: The chip's burst.
 * @line_shift: Turns an address into the number of a line of @cache and @footprint.
 * @cache_lines: The lines of the chip's cache, or 0.
 * @cache: That cache.
 * @sample_stride: Every group with a multiple of this for its number is a sample; 0 for none.
 * @footprint: In a sample, the lines that the group has touched.
 * @footprint_lines: How many of those it has read first, and how many it has written.
 * @call_flags: What ferry_count_call() was given last.
 * @touched: What that call has touched.
 * @touched_count: The length of @touched.
 * @staged: The pieces that have not gone to the ring yet.
 * @staged_bytes: Their size.
 * @piece: The last of them, to which the group adds its steps.
 * @last_step: That piece's last step, or NULL.
 */
struct counting {
	bool on;
	struct ferry_counts *counts;
	__u32 burst_bytes;
	unsigned int line_shift;
	__u32 cache_lines;
	struct cache cache;
	__u64 sample_stride;
	struct cache footprint;
	__u64 footprint_lines[2];

	__u32 call_flags;
	__u64 touched[MAX_TOUCHED];
	unsigned int touched_count;

	char *staged;
	__u64 staged_bytes;
	struct ferry_piece *piece;
	struct ferry_step *last_step;
};

/* ring.c: send these bytes with no other core's in between. This waits for room. */
void count_ring_send(const void *data, __u64 bytes);

/* access.c: empty the cache for a new group, and measure its footprint if it is a sample. */
void count_reset_accesses(struct counting *counting, bool is_sample);

/* steps.c. The calls after count_begin() are only for a launch that is counted. */
void count_init(struct counting *counting);
void count_begin(struct counting *counting);
void count_group_begin(struct counting *counting, __u64 group);
void count_copy(struct counting *counting, const struct ferry_descriptor *descriptor, bool is_in,
		__u64 event);
void count_wait(struct counting *counting, __u64 event);
void count_fence(struct counting *counting);
void count_group_end(struct counting *counting);
void count_end(struct counting *counting);

#endif /* FIRMWARE_COUNT_H */
