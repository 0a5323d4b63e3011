// SPDX-License-Identifier: MIT
#include "ranges.h"

static unsigned int bin_of(uint64_t size)
{
	return 63 - __builtin_clzll(size);
}

static void put_in_bin(struct ranges *ranges, struct range *range)
{
	range->free = true;
	LIST_INSERT_HEAD(&ranges->bins[bin_of(range->size)], range, link);
}

int ranges_init(struct ranges *ranges, uint64_t start, uint64_t size)
{
	struct range *whole = malloc(sizeof(*whole));

	*ranges = (struct ranges){ .all = TAILQ_HEAD_INITIALIZER(ranges->all) };
	if (!whole)
		return fail_no_memory();
	*whole = (struct range){ .start = start, .size = size };
	TAILQ_INSERT_HEAD(&ranges->all, whole, neighbours);
	put_in_bin(ranges, whole);
	return 0;
}

void ranges_destroy(struct ranges *ranges)
{
	struct range *range = TAILQ_FIRST(&ranges->all), *next;

	for (; range; range = next) {
		next = TAILQ_NEXT(range, neighbours);
		free(range);
	}
}

static bool fits(const struct range *range, uint64_t size, uint64_t align)
{
	return roundup(range->start, align) - range->start + size <= range->size;
}

static struct range *find(struct ranges *ranges, uint64_t size, uint64_t align)
{
	struct range *range;

	/* Try one range of each bin, and search in earnest only when the window is nearly full. */
	for (int thorough = 0; thorough < 2; thorough++) {
		for (unsigned int bin = bin_of(size); bin < ARRAY_SIZE(ranges->bins); bin++) {
			LIST_FOREACH(range, &ranges->bins[bin], link)
			{
				if (fits(range, size, align))
					return range;
				if (!thorough)
					break;
			}
		}
	}
	return NULL;
}

/* Cut @range in two at @address, and return the upper part. Neither is in a bin. */
static struct range *split(struct ranges *ranges, struct range *range, uint64_t address)
{
	struct range *upper = malloc(sizeof(*upper));

	if (!upper)
		return NULL;
	*upper = (struct range){ .start = address, .size = range->start + range->size - address };
	range->size -= upper->size;
	TAILQ_INSERT_AFTER(&ranges->all, range, upper, neighbours);
	return upper;
}

/* Take @size bytes at @address out of a free range. */
static struct range *take(struct ranges *ranges, struct range *range, uint64_t address,
			  uint64_t size)
{
	struct range *upper;

	LIST_REMOVE(range, link);
	range->free = false;

	if (range->start < address) {
		upper = split(ranges, range, address);
		put_in_bin(ranges, range);
		range = upper;
	}
	if (range && range->size > size) {
		upper = split(ranges, range, range->start + size);
		if (!upper) {
			range_free(ranges, range);
			return NULL;
		}
		put_in_bin(ranges, upper);
	}
	return range;
}

struct range *range_alloc(struct ranges *ranges, uint64_t size, uint64_t align)
{
	struct range *range = find(ranges, size, align);

	return range ? take(ranges, range, roundup(range->start, align), size) : NULL;
}

struct range *range_alloc_from(struct ranges *ranges, uint64_t size, uint64_t align, uint64_t least)
{
	struct range *range;

	TAILQ_FOREACH(range, &ranges->all, neighbours) {
		uint64_t end = range->start + range->size, address;

		if (!range->free || end <= least)
			continue;
		address = roundup(MAX(range->start, least), align);
		if (address + size <= end)
			return take(ranges, range, address, size);
	}
	return NULL;
}

static void absorb(struct ranges *ranges, struct range *range, struct range *neighbour)
{
	if (!neighbour || !neighbour->free)
		return;
	range->start = MIN(range->start, neighbour->start);
	range->size += neighbour->size;
	LIST_REMOVE(neighbour, link);
	TAILQ_REMOVE(&ranges->all, neighbour, neighbours);
	free(neighbour);
}

void range_free(struct ranges *ranges, struct range *range)
{
	struct range *below = TAILQ_PREV(range, range_order, neighbours);
	struct range *above = TAILQ_NEXT(range, neighbours);

	absorb(ranges, range, below);
	absorb(ranges, range, above);
	put_in_bin(ranges, range);
}
