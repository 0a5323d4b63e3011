/* SPDX-License-Identifier: MIT */
/* An event simulation of one chip's cores and DMA units, as they work through groups' plans. */
#ifndef TIMING_REPLAY_H
#define TIMING_REPLAY_H

#include "plan.h"
#include "share.h"

/**
 * struct tally - What only the simulation can tell. Times are sums over the cores.
 * @groups: The groups that have ended.
 * @copies: Their copies.
 * @copy_bytes: What those were asked to move.
 * @moved_in_bytes: What memory delivered for them.
 * @moved_out_bytes: What it took from them.
 * @copy_ns: The time during which a unit had a copy that had not landed.
 * @transfer_ns: The time that the units would have moved bytes for, with memory to themselves.
 * @dma_contention_ns: How much longer they did.
 * @stall_ns: The time that cores waited for copies.
 * @latency_stall_ns: The part of that in which the copy had been moved already.
 * @load_contention_ns: How much longer work took because memory is shared.
 * @spans: The spans that occurred.
 * @line_ns: For each line, the time for starting its copies and for its waits.
 */
struct tally {
	uint64_t groups;
	uint64_t copies;
	uint64_t copy_bytes;
	double moved_in_bytes;
	double moved_out_bytes;
	double copy_ns;
	double transfer_ns;
	double dma_contention_ns;
	double stall_ns;
	double latency_stall_ns;
	double load_contention_ns;
	uint64_t spans;
	double *line_ns;
};

/**
 * struct replay - A chip that runs a launch. Core N is actor 2 N, and its DMA unit the next.
 * @run: The chip.
 * @spans: Takes spans as @run says, unless it is NULL.
 * @core_count: The cores that get a group.
 * @cores: Those cores.
 * @wake_ns: When each actor goes on, or INFINITY if that is not up to the clock.
 * @memory: The shared memory.
 * @due: Room for a list of all actors.
 * @idle: The cores without a group, in the order in which they get one.
 * @idle_first: The first of those that has not got one yet.
 * @idle_count: The end of @idle.
 * @started: The groups that have got a core.
 * @now_ns: The time.
 * @tally: The sums so far.
 */
struct replay {
	const struct timing_run *run;
	struct ferry_span *spans;
	unsigned int core_count;
	struct replay_core *cores;
	double *wake_ns;
	struct share memory;
	unsigned int *due;
	unsigned int *idle;
	unsigned int idle_first;
	unsigned int idle_count;
	uint64_t started;
	double now_ns;
	struct tally tally;
};

/* Returns 0 or -ENOMEM. Either way the replay is to be cleared. */
int replay_init(struct replay *replay, const struct timing_run *run, uint64_t groups,
		uint32_t lines);
void replay_clear(struct replay *replay);

/* Runs until a core is idle, and gives its plan, for the caller to fill in with the next group's. */
struct plan *replay_next_plan(struct replay *replay);

/* Starts that core on its plan. */
void replay_start(struct replay *replay, uint64_t group);

/* Runs until all cores are idle. */
void replay_finish(struct replay *replay);

#endif /* TIMING_REPLAY_H */
