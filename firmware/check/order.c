// SPDX-License-Identifier: MIT
/*
 * The order that barriers, releases and acquires give to accesses.
 *
 * A vector clock for each of a launch's work-items would not fit. Instead, every release gets a
 * time, and a colour from its atomic's address. A work-item's *knowledge* is the latest time and
 * all the colours of the releases that it has acquired, directly or through others. It is taken to
 * know every release that is no later and has one of those colours. That can be too many, and never
 * too few: a race may be missed, but none is invented.
 */
#include "order.h"

#include <string.h>

#include "arena.h"

#define LOCATION_BITS 14
#define COLOUR_BITS 6
#define GROUP_BUCKETS 65536

/* 32-bit cores are short of addresses. */
#define MAX_RELEASES (sizeof(void *) == 4 ? 512U << 10 : 4U << 20)

/* A search that goes on for longer takes the accesses to be ordered. */
#define MAX_SEARCH (2 * FERRY_MAX_GROUP_SIZE)

/* Stamps start again between two groups once they pass this. */
#define MAX_STAMP (1U << 31)

struct knowledge {
	__u64 time;
	__u64 colours;
};

/**
 * struct release - A release, by a fence or by an atomic write.
 * @self: Its time and its colour.
 * @older: The index of the one before it in its bucket, or 0.
 * @run: Its launch's serial number.
 * @group: Its group, as in a mark.
 * @stamp: It covers its work-item's marks from before this.
 * @barrier: And all of its group's from before this.
 * @sub_group_barrier: And all of its sub-group's from before this.
 * @item: Its work-item.
 */
struct release {
	struct knowledge self;
	__u32 older;
	__u32 run;
	__u32 group;
	__u32 stamp;
	__u32 barrier;
	__u32 sub_group_barrier;
	__u32 item;
};

/**
 * struct item_order - One work-item.
 * @known: What it has acquired.
 * @seen: What its relaxed reads have seen, for a later acquire fence.
 * @fenced: What its last release fence covers, for later relaxed writes.
 * @released: The colours of its releases since it last left a mark.
 */
struct item_order {
	struct knowledge known;
	struct knowledge seen;
	struct knowledge fenced;
	__u64 released;
};

/**
 * struct order - One group.
 * @by_any: What any work-item has acquired.
 * @by_all: What they had acquired at the last barrier.
 * @items: The work-items.
 */
struct order {
	struct knowledge by_any;
	struct knowledge by_all;
	struct item_order items[FERRY_MAX_GROUP_SIZE];
};

static struct {
	struct lock lock;
	__u64 time;
	/* The time of the first release that found no room, or 0. */
	__u64 overflow_time;
	__u32 count;
	struct release *releases;
	__u32 newest[GROUP_BUCKETS];
	/* What has been released to each atomic. Those with the same hash share an entry. */
	struct knowledge locations[1U << LOCATION_BITS];
} shared;

struct order *order_create(void)
{
	if (!shared.releases)
		shared.releases = arena_alloc(MAX_RELEASES * sizeof(*shared.releases));
	return arena_alloc(sizeof(struct order));
}

void order_forget(void)
{
	if (!shared.count)
		return;
	shared.count = 0;
	shared.overflow_time = 0;
	memset(shared.newest, 0, sizeof(shared.newest));
	memset(shared.locations, 0, sizeof(shared.locations));
}

static void learn(struct knowledge *knowledge, struct knowledge more)
{
	knowledge->time = MAX(knowledge->time, more.time);
	knowledge->colours |= more.colours;
}

static __u64 hash(__u64 value, unsigned int bits)
{
	return value * 0x9e3779b97f4a7c15ULL >> (64 - bits);
}

static void renew_releases(struct order *order)
{
	for (unsigned int i = 0; i < launch.items; i++)
		order->items[i].released = 0;
}

static void pass_barrier(struct checker *checker, __u32 since[SHARED_SPACES][2], __u32 flags)
{
	checker->stamp++;
	for (int space = 0; space < SHARED_SPACES; space++) {
		since[space][false] = checker->stamp;
		if (flags & fence_flag(space))
			since[space][true] = checker->stamp;
	}
}

void order_sub_group_barrier(struct checker *checker, unsigned int sub_group, __u32 flags)
{
	unsigned int first = sub_group * FERRY_SUB_GROUP_SIZE;
	unsigned int end = MIN(first + FERRY_SUB_GROUP_SIZE, this_core->items);
	struct item_order *items = checker->order->items;
	struct knowledge known = { 0 };

	pass_barrier(checker, checker->sub_group_since[sub_group], flags);
	if (!(checker->kernel_flags & FERRY_KERNEL_ORDERS))
		return;
	for (unsigned int i = first; i < end; i++)
		learn(&known, items[i].known);
	for (unsigned int i = first; i < end; i++) {
		items[i].known = known;
		items[i].released = 0;
	}
}

void order_barrier(struct checker *checker, __u32 flags)
{
	pass_barrier(checker, checker->since, flags);
	if (checker->kernel_flags & FERRY_KERNEL_ORDERS) {
		checker->order->by_all = checker->order->by_any;
		renew_releases(checker->order);
	}
}

void order_begin_group(struct checker *checker)
{
	if (unlikely(checker->stamp >= MAX_STAMP)) {
		sheets_clear_local(checker->sheets);
		memset(checker->sub_group_since, 0, sizeof(checker->sub_group_since));
		checker->stamp = 0;
	}
	if (checker->kernel_flags & FERRY_KERNEL_ORDERS)
		memset(checker->order, 0, offsetof(struct order, items[launch.items]));
	order_barrier(checker, FERRY_FENCE_LOCAL | FERRY_FENCE_GLOBAL);
}

void order_note_access(struct checker *checker, const struct access *access)
{
	if (access->by_copy)
		renew_releases(checker->order);
	else
		checker->order->items[access->item].released = 0;
}

/* Returns all that the release passes on. The lock is held. */
static struct knowledge release(struct checker *checker, unsigned int item, __u64 key)
{
	struct item_order *own = &checker->order->items[item];
	struct knowledge self = { ++shared.time, 1ULL << hash(key, COLOUR_BITS) };
	__u32 group = checker->group & MARK_GROUP_MASK;
	__u32 *newest = &shared.newest[group % GROUP_BUCKETS];

	/* A work-item that spins repeats a release, which covers nothing new. */
	if (!(own->released & self.colours)) {
		if (shared.count + 1 == MAX_RELEASES) {
			shared.overflow_time = shared.overflow_time ?: self.time;
		} else {
			shared.releases[++shared.count] = (struct release){
				.self = self,
				.older = *newest,
				.run = checker->run->serial,
				.group = group,
				.stamp = ++checker->stamp,
				.barrier = checker->since[FERRY_SPACE_GLOBAL][false],
				.sub_group_barrier =
					checker->sub_group_since[item / FERRY_SUB_GROUP_SIZE]
								[FERRY_SPACE_GLOBAL][false],
				.item = item,
			};
			*newest = shared.count;
		}
	}
	own->released |= self.colours;
	learn(&self, own->known);
	learn(&self, checker->order->by_all);
	return self;
}

void ferry_check_order(const void *pointer, __u32 flags)
{
	struct checker *checker = this_core->checker;
	unsigned int item = current_item(this_core);
	struct item_order *own = &checker->order->items[item];
	struct knowledge *location = &shared.locations[hash(to_address(pointer), LOCATION_BITS)];
	struct knowledge acquired = own->seen;

	lock_take(&shared.lock);
	if (flags & FERRY_ORDER_READ) {
		acquired = *location;
		learn(&own->seen, acquired);
	}
	if (flags & FERRY_ORDER_ACQUIRE) {
		learn(&own->known, acquired);
		learn(&checker->order->by_any, acquired);
	}
	if ((flags & FERRY_ORDER_RELEASE) && pointer)
		learn(location, release(checker, item, to_address(pointer)));
	else if (flags & FERRY_ORDER_RELEASE)
		learn(&own->fenced, release(checker, item, checker->group * launch.items + item));
	if (flags & FERRY_ORDER_WRITE)
		learn(location, own->fenced);
	lock_drop(&shared.lock);
}

static bool covers(const struct release *release, const struct mark *mark)
{
	return release->barrier > mark->stamp || release->item == mark->item ||
	       mark->item == MARK_COPY ||
	       (release->sub_group_barrier > mark->stamp &&
		release->item / FERRY_SUB_GROUP_SIZE == mark->item / FERRY_SUB_GROUP_SIZE);
}

static bool knows_release(struct knowledge known, __u32 run, const struct mark *earlier,
			  bool atomic)
{
	__u32 index = shared.newest[earlier->group % GROUP_BUCKETS];

	if (shared.overflow_time && known.time >= shared.overflow_time)
		return true;
	for (unsigned int steps = 0; index; index = shared.releases[index].older) {
		const struct release *release = &shared.releases[index];

		if (++steps == MAX_SEARCH)
			return true;
		if (release->run != run || release->group != earlier->group)
			continue;
		if (release->stamp <= earlier->stamp && !atomic)
			break;
		if (release->self.time <= known.time && (release->self.colours & known.colours) &&
		    covers(release, earlier))
			return true;
	}
	return false;
}

bool order_precedes(const struct checker *checker, const struct mark *earlier, bool atomic,
		    const struct access *access)
{
	const struct order *order = checker->order;
	struct knowledge known = access->by_copy ? order->by_any : order->by_all;
	bool precedes;

	learn(&known, order->items[access->item].known);
	if (!known.time)
		return false;
	lock_take(&shared.lock);
	precedes = knows_release(known, checker->run->serial, earlier, atomic);
	lock_drop(&shared.lock);
	return precedes;
}
