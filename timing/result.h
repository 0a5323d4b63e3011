/* SPDX-License-Identifier: MIT */
/* From what a launch counted and what its replay found, to the figures of a result. */
#ifndef TIMING_RESULT_H
#define TIMING_RESULT_H

#include "replay.h"

/*
 * What lanes and loops over work-items cost depends on a group's size. A group's *shape* has a bit
 * for each dimension in which it is smaller than the others.
 */
#define GROUP_SHAPES 8

/**
 * struct counted - What a whole launch counted, which is the same for each chip.
 * @table: Its kernel's table.
 * @items: For each shape, the work-items of a group.
 * @totals: For each shape, the sum of each counter; NULL if no group can have that shape.
 * @samples: The groups whose footprint was measured.
 * @read_bytes: The sum of what those read.
 * @written_bytes: The sum of what they wrote.
 */
struct counted {
	const struct timing_table *table;
	uint32_t items[GROUP_SHAPES];
	double *totals[GROUP_SHAPES];
	uint64_t samples;
	double read_bytes;
	double written_bytes;
};

/* Fills in the run's result and lines, but for double buffering. Returns 0 or -ENOMEM. */
int result_fill(struct timing_run *run, const struct counted *counted, const struct replay *replay);

/* A time or a size as a whole number. What is too large for one is the largest. */
uint64_t result_round(double value);

#endif /* TIMING_RESULT_H */
