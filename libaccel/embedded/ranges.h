/* SPDX-License-Identifier: MIT */
/* Hands out parts of an address window, at a cost that does not grow with their number. */
#ifndef ACCEL_RANGES_H
#define ACCEL_RANGES_H

#include "util.h"

struct range {
	uint64_t start;
	uint64_t size;
	bool free;
	/* All ranges, by address. */
	TAILQ_ENTRY(range) neighbours;
	/* In a bin while it is free, and otherwise its owner's to use. */
	LIST_ENTRY(range) link;
};

LIST_HEAD(range_list, range);

struct ranges {
	TAILQ_HEAD(range_order, range) all;
	/* Free ranges, by the highest bit of their size. */
	struct range_list bins[64];
};

int ranges_init(struct ranges *ranges, uint64_t start, uint64_t size);
void ranges_destroy(struct ranges *ranges);
struct range *range_alloc(struct ranges *ranges, uint64_t size, uint64_t align);
/* The lowest place from @least up. This one does look at each range below that. */
struct range *range_alloc_from(struct ranges *ranges, uint64_t size, uint64_t align,
			       uint64_t least);
void range_free(struct ranges *ranges, struct range *range);

#endif /* ACCEL_RANGES_H */
