/* SPDX-License-Identifier: MIT */
/*
 * The memory that all cores and DMA units share. A *flow* is one of them moving bytes at an even
 * rate. When together they ask for more than there is, the memory serves them in turn: a flow that
 * asks for less than an equal share gets it all, and the others get equal parts of the rest.
 */
#ifndef TIMING_SHARE_H
#define TIMING_SHARE_H

#include <stdbool.h>

/* Times closer than this are the same, so that cores which run in step stay in step. */
#define SAME_NS 1e-6

/**
 * struct flow - One user of the memory.
 * @left_ns: How long it would still take with the memory to itself.
 * @demand: The bytes a nanosecond that it would then move.
 * @speed: The part of that which it gets, from 0 to 1.
 * @slowness: The inverse of @speed.
 * @owner: The caller's number for it.
 */
struct flow {
	double left_ns;
	double demand;
	double speed;
	double slowness;
	unsigned int owner;
};

/**
 * struct share - The memory.
 * @rate: Its bytes a nanosecond.
 * @flows: The flows, with room for all that can be there at once.
 * @count: Their number.
 * @is_stale: Whether they have changed since their speeds were set.
 */
struct share {
	double rate;
	struct flow *flows;
	unsigned int count;
	bool is_stale;
};

void share_add(struct share *share, unsigned int owner, double bytes, double alone_ns);

/* The time until the next flow ends, or INFINITY. */
double share_next_ns(struct share *share);

/* Lets at most that time pass. Lists the owners of the flows that end, and returns their number. */
unsigned int share_advance(struct share *share, double ns, unsigned int *ended);

#endif /* TIMING_SHARE_H */
