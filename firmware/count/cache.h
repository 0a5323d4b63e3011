/* SPDX-License-Identifier: MIT */
/*
 * Which lines a cache would hold. It is fully associative and drops the line that was used least
 * recently, so what misses does not depend on where buffers happen to lie.
 */
#ifndef FIRMWARE_COUNT_CACHE_H
#define FIRMWARE_COUNT_CACHE_H

#include "util.h"

/**
 * struct cache - The lines that are held.
 * @entries: One for each line. Entry 0 holds none: it heads the list by age.
 * @buckets: The hash table, of entries' numbers.
 * @hash_bits: The bits of a bucket's number.
 * @capacity: The most lines to hold.
 * @used: The lines that are held.
 */
struct cache {
	struct cache_entry *entries;
	__u32 *buckets;
	unsigned int hash_bits;
	__u32 capacity;
	__u32 used;
};

/* The line was not there. */
#define CACHE_MISSED (1U << 0)
/* This is the first store to the line since it came in, so it will have to be written back. */
#define CACHE_DIRTIED (1U << 1)

void cache_init(struct cache *cache);

/* Empty it, and have it hold up to @capacity lines, at most FERRY_MAX_CACHE_LINES. */
void cache_reset(struct cache *cache, __u32 capacity);

/* Use the line with this number, and return CACHE_*. */
unsigned int cache_use(struct cache *cache, __u64 line, bool write);

#endif /* FIRMWARE_COUNT_CACHE_H */
