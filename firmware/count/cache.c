// SPDX-License-Identifier: MIT
#include "cache.h"

#include "arena.h"

/* 2^64 divided by the golden ratio, which spreads lines that lie at even distances. */
#define HASH_FACTOR 0x9e3779b97f4a7c15ULL

struct cache_entry {
	__u64 line;
	__u32 newer;
	__u32 older;
	/* The next in its bucket, or 0. */
	__u32 next;
	bool dirty;
};

void cache_init(struct cache *cache)
{
	cache->entries = arena_alloc((FERRY_MAX_CACHE_LINES + 1) * sizeof(*cache->entries));
	cache->buckets = arena_alloc(2UL * FERRY_MAX_CACHE_LINES * sizeof(*cache->buckets));
}

static __u32 *bucket_of(const struct cache *cache, __u64 line)
{
	return &cache->buckets[line * HASH_FACTOR >> (64 - cache->hash_bits)];
}

void cache_reset(struct cache *cache, __u32 capacity)
{
	for (; cache->used; cache->used--)
		*bucket_of(cache, cache->entries[cache->used].line) = 0;
	if (!capacity && !cache->capacity)
		return;
	cache->entries[0] = (struct cache_entry){ 0 };
	cache->capacity = capacity;
	for (cache->hash_bits = 1; 1U << cache->hash_bits < 2 * capacity; cache->hash_bits++)
		;
}

static void leave_list(struct cache_entry *entries, __u32 index)
{
	entries[entries[index].newer].older = entries[index].older;
	entries[entries[index].older].newer = entries[index].newer;
}

/* The list is a circle, so the newest entry is the head's older one. */
static void make_newest(struct cache_entry *entries, __u32 index)
{
	entries[index].newer = 0;
	entries[index].older = entries[0].older;
	entries[entries[0].older].newer = index;
	entries[0].older = index;
}

static __u32 evict(struct cache *cache)
{
	struct cache_entry *entries = cache->entries;
	__u32 oldest = entries[0].newer, *link = bucket_of(cache, entries[oldest].line);

	while (*link != oldest)
		link = &entries[*link].next;
	*link = entries[oldest].next;
	leave_list(entries, oldest);
	return oldest;
}

unsigned int cache_use(struct cache *cache, __u64 line, bool write)
{
	struct cache_entry *entries = cache->entries;
	__u32 *bucket = bucket_of(cache, line), index = *bucket;
	unsigned int result = 0;

	while (index && entries[index].line != line)
		index = entries[index].next;
	if (index) {
		leave_list(entries, index);
	} else {
		index = cache->used < cache->capacity ? ++cache->used : evict(cache);
		entries[index] = (struct cache_entry){ .line = line, .next = *bucket };
		*bucket = index;
		result = CACHE_MISSED;
	}
	make_newest(entries, index);
	if (write && !entries[index].dirty) {
		entries[index].dirty = true;
		result |= CACHE_DIRTIED;
	}
	return result;
}
