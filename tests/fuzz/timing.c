// SPDX-License-Identifier: MIT
/* The replay, on a good table and a good stream of steps with a few bytes overwritten. */
#include "timing.h"

#include "fuzz.h"

#define MAX_EDITS 4
#define GROUPS 3
#define STEPS 5

struct seed {
	struct {
		struct ferry_count_table head;
		struct ferry_term terms[2];
		struct ferry_count_line line;
		char strings[4];
	} table;
	struct {
		struct ferry_piece piece;
		struct {
			struct ferry_step step;
			__u64 count;
		} steps[STEPS];
	} groups[GROUPS];
};

static void make_seed(struct seed *seed)
{
	static const enum ferry_action actions[STEPS] = { FERRY_ACTION_COPY_IN, FERRY_ACTION_FENCE,
							  FERRY_ACTION_COPY_OUT, FERRY_ACTION_WAIT,
							  FERRY_ACTION_END };
	const __u32 counter = FERRY_LINE_COUNTERS;

	*seed = (struct seed){ .table = { { FERRY_COUNTS_VERSION, counter + 1, 2, 1, 4, 0, 0 },
					  { { counter, 0, 3, 4, FERRY_OP_FLOAT, FERRY_TERM_WIDE },
					    { counter, 0, 1, 4, FERRY_TERM_LOAD, 0 } } } };
	for (int g = 0; g < GROUPS; g++) {
		seed->groups[g].piece = (struct ferry_piece){ GROUPS - 1 - g,
							      sizeof(seed->groups[g].steps), true };
		for (int i = 0; i < STEPS; i++) {
			seed->groups[g].steps[i].step =
				(struct ferry_step){ 1, 1, actions[i], 0, { { 0, 100, 128 } } };
			seed->groups[g].steps[i].count = (__u64)counter << FERRY_COUNT_SHIFT |
							 (g + i);
		}
	}
}

static int replay(const struct seed *seed, uint32_t dma_mode)
{
	struct timing_run run = {
		.info = { .cores = 2,
			  .scratchpad_bytes = 1024,
			  .dma_mode = dma_mode,
			  .dma_latency_ns = 50 },
		.timing = { .clock_hz = 1000000000,
			    .memory_latency_ns = 10,
			    .memory_bandwidth_mbps = 100,
			    .burst_bytes = 32,
			    .cycles = { [FERRY_OP_FLOAT] = 1 } },
		.predicts = true,
	};
	const struct timing_grid grid = { { GROUPS, 1, 1 }, { 8, 1, 1 }, { 3 } };
	struct timing_launch *launch;
	struct timing_table table;
	int error;

	if (!timing_table_read(&table, &seed->table, sizeof(seed->table)))
		return -1;
	launch = timing_begin(&table, &grid, &run, 1);
	fuzz_check(launch);
	timing_feed(launch, seed->groups, sizeof(seed->groups));
	error = timing_end(launch);
	fuzz_check(error || run.result.totals.groups == GROUPS);
	return error;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	int edits = (int)take(&input, 1) % (MAX_EDITS + 1);
	struct seed seed;

	make_seed(&seed);
	for (int i = 0; i < edits; i++) {
		size_t at = take(&input, 2) % sizeof(seed);

		((uint8_t *)&seed)[at] = take(&input, 1);
	}
	/* A step that is repeated millions of times is valid, and only slow. */
	for (int g = 0; g < GROUPS; g++)
		for (int i = 0; i < STEPS; i++)
			seed.groups[g].steps[i].step.repeats &= UINT8_MAX;
	fuzz_check(!replay(&seed, take(&input, 1) % (FERRY_DMA_BLOCKING + 1)) || edits);
	return 0;
}
