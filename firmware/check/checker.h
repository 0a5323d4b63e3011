/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_CHECK_CHECKER_H
#define FIRMWARE_CHECK_CHECKER_H

/*
 * The checker runs a group's work-items in step: each goes as far as its next
 * copy, wait, fence or barrier, and the group then makes that call once
 * (group.c). So "in flight" is a state of the whole group (flight.c, copy.c).
 * Only barriers order the work-items' own accesses (history.c, access.c).
 */

#include "core.h"
#include "descriptor.h"
#include "ferry_check.h"

#define SHARED_SPACES FERRY_SPACE_PRIVATE

enum call_kind {
	CALL_COPY,
	CALL_WAIT,
	CALL_FENCE,
	CALL_BARRIER,
};

/* A call at which a work-item stands, on its stack. The fields are the import's arguments. */
struct call {
	enum call_kind kind;
	const struct ferry_site *site;
	__u32 flags;
	const struct ferry_descriptor *descriptor;
	const struct ferry_check_object *dst;
	const struct ferry_check_object *src;
	__u64 element_bytes;
	__u64 event;
	__s32 count;
	const __u64 *events;
};

/* An access of a work-item, or one side of a copy. */
struct access {
	const struct ferry_site *site;
	const struct ferry_check_object *object;
	unsigned int item;
	bool write;
};

/**
 * struct checker - One core's checker.
 * @objects: The objects of each work-item.
 * @object_count: Their number.
 * @copies: Whether the kernel has any copy.
 * @launch: The launch that it last saw, by &launch.number.
 * @muted: A mask of kinds. After a divergence these would only be its echo.
 * @calls: Where each work-item stands; NULL if it only gave way to the others.
 * @repeats: Each one's findings since its last call.
 * @accesses: The accesses since a work-item last gave way.
 * @gave_way: Whether one has done so in this round.
 * @agreeing: The work-items, from the first on, that have made one call in this round.
 * @event: What the group's last copy returns.
 * @flight: The copies in flight.
 * @history: The accesses that no barrier has ordered.
 * @folds: The launch's findings so far.
 * @stand_in: Takes the accesses that are out of bounds.
 */
struct checker {
	const struct ferry_check_object *objects[FERRY_MAX_GROUP_SIZE];
	__u32 object_count;
	bool copies;
	__u64 launch;
	unsigned int muted;
	struct call *calls[FERRY_MAX_GROUP_SIZE];
	unsigned int repeats[FERRY_MAX_GROUP_SIZE];
	unsigned int accesses;
	bool gave_way;
	unsigned int agreeing;
	__u64 event;
	struct flight *flight;
	struct history *history;
	struct folds *folds;
	_Alignas(FERRY_MAX_STRAY_BYTES) __u8 stand_in[FERRY_MAX_STRAY_BYTES];
};

static inline unsigned int current_item(const struct core *core)
{
	return core->spmd.current - core->spmd.items;
}

static inline __u32 fence_flag(__u64 space)
{
	return space == FERRY_SPACE_LOCAL ? FERRY_FENCE_LOCAL : FERRY_FENCE_GLOBAL;
}

static inline struct range object_range(const struct ferry_check_object *object)
{
	return (struct range){ object->address, object->size };
}

/* group.c: let the other work-items run, as this one may be spinning until they do. */
void give_way(struct core *core);

/* access.c: the object at an address, for a pointer of unknown origin; or NULL. */
const struct ferry_check_object *object_at(const struct checker *checker, unsigned int item,
					   __u64 address);

/* copy.c: make a group's call, in the name of one work-item. */
__u64 copy_start(struct checker *checker, const struct call *call, unsigned int item);
void copy_wait(struct checker *checker, const struct call *call, unsigned int item);

#endif /* FIRMWARE_CHECK_CHECKER_H */
