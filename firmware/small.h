/* SPDX-License-Identifier: MIT */
/*
 * A DMA unit's small copies. Keeping track of their events would cost more than making them, so all
 * land at the next wait. Each is prefetched, so that the cache misses of a tile's rows overlap.
 */
#ifndef FIRMWARE_SMALL_H
#define FIRMWARE_SMALL_H

#include "ferry_mailbox.h"
#include "util.h"

#define SMALL_BYTES 512
#define SMALL_SLOTS 64

/* The copies are oldest first. */
struct small_copies {
	unsigned int count;
	struct {
		char *dst;
		unsigned int bytes;
		const char *src;
	} copies[SMALL_SLOTS];
};

static inline void small_add(struct small_copies *small, char *dst, const char *src,
			     unsigned int bytes)
{
	for (unsigned int at = 0; at < bytes; at += FERRY_CACHE_LINE) {
		__builtin_prefetch(src + at, 0, 2);
		__builtin_prefetch(dst + at, 1, 2);
	}
	small->copies[small->count].dst = dst;
	small->copies[small->count].bytes = bytes;
	small->copies[small->count++].src = src;
}

/* Returns the bytes that were moved. */
static inline __u64 small_land(struct small_copies *small)
{
	__u64 bytes = 0;

	for (unsigned int i = 0; i < small->count; i++) {
		memcpy(small->copies[i].dst, small->copies[i].src, small->copies[i].bytes);
		bytes += small->copies[i].bytes;
	}
	small->count = 0;
	return bytes;
}

#endif /* FIRMWARE_SMALL_H */
