/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_CHECK_CHECKER_H
#define FIRMWARE_CHECK_CHECKER_H

/*
 * The checker runs a group's work-items in step: each goes as far as its next
 * copy, wait, fence or barrier, and the group then makes that call once
 * (group.c). So "in flight" is a state of the whole group (flight.c, copy.c).
 *
 * Each access (access.c) leaves a mark on its memory (sheets.c), and races with
 * the marks (history.c) that neither a barrier nor a release and an acquire
 * (order.c) have put before it. Shadows tell what is uninitialised (shadow.c).
 */

#include "core.h"
#include "descriptor.h"
#include "ferry_check.h"

#define SHARED_SPACES FERRY_SPACE_PRIVATE
#define KIND(name) (1U << FERRY_FINDING_##name)

/* The most buffers and local arrays that a kernel can have. */
#define MAX_SHARED_OBJECTS 65536

/* An address below this is taken for an offset from a null pointer. */
#define NULL_BYTES (1UL << 20)

#define hot_inline inline __attribute__((always_inline))
#define cold_path __attribute__((cold, noinline))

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
	const ferry_event_t *events;
};

/**
 * struct access - An access of a work-item, or one side of a copy.
 * @site: Its site.
 * @object: Its object.
 * @value: The bytes that it writes, if they are known.
 * @item: The work-item that makes it.
 * @write: Whether it writes.
 * @by_copy: Whether it is a copy's, and so the whole group's.
 */
struct access {
	const struct ferry_site *site;
	const struct ferry_check_object *object;
	const __u8 *value;
	unsigned int item;
	bool write;
	bool by_copy;
};

/**
 * struct extra - What is known of a buffer or a local array beyond what the kernel says.
 * @to_shadow: The distance from a byte to its shadow, or 0 if it has none.
 * @flags: ``FERRY_BUFFER_*``.
 * @watched: Whether its accesses can race, and so leave marks.
 * @has_atomics: Whether this core has seen an atomic function use it in this launch.
 */
struct extra {
	__u64 to_shadow;
	__u32 flags;
	bool watched;
	bool has_atomics;
};

/**
 * struct checker - One core's checker.
 * @objects: The objects of each work-item.
 * @object_count: Their number.
 * @kernel_flags: ``FERRY_KERNEL_*``.
 * @options: The launch's options.
 * @launch: The launch that it last saw, by &launch.number.
 * @run: What all cores share about that launch.
 * @group: The linear number of its group.
 * @stamp: Counts its groups, barriers and releases.
 * @since: For each space, the stamps from which reads, and writes, are unordered. Any
 *	barrier puts a read behind it; a write needs one whose flags name its memory.
 * @sub_group_since: As @since, among the work-items of each sub-group, by its own barriers.
 * @muted: A mask of kinds. After a divergence these would only be its echo.
 * @refused: The site of an access that has been reported already, and is not to be made.
 * @loose: Whether the group has stored a pointer that lies outside its own array.
 * @calls: Where each work-item stands; NULL if it only gave way to the others.
 * @repeats: Each one's findings since its last call.
 * @accesses: The accesses since a work-item last gave way.
 * @gave_way: Whether one has done so in this round.
 * @agreeing: The work-items, from the first on, that have made one call in this round.
 * @event: What the group's last copy returns.
 * @flight: The copies in flight.
 * @sheets: Its way to the marks.
 * @order: What its work-items have acquired.
 * @shadows: The scratchpad's shadow, and the recent loads of uninitialised memory.
 * @folds: The launch's findings so far.
 * @extras: For each buffer and local array, by its place among @objects.
 * @indirect: The buffers that are no arguments, by address. See ``FERRY_CHECK_INDIRECT``.
 * @indirect_count: Their number.
 * @indirect_extra: For all of those.
 * @stand_in: Takes the accesses that are not made.
 */
struct checker {
	const struct ferry_check_object *objects[FERRY_MAX_GROUP_SIZE];
	__u32 object_count;
	__u32 kernel_flags;
	struct ferry_check_options options;
	__u64 launch;
	struct run *run;
	__u64 group;
	__u32 stamp;
	__u32 since[SHARED_SPACES][2];
	__u32 sub_group_since[MAX_SUB_GROUPS][SHARED_SPACES][2];
	unsigned int muted;
	const struct ferry_site *refused;
	bool loose;
	struct call *calls[FERRY_MAX_GROUP_SIZE];
	unsigned int repeats[FERRY_MAX_GROUP_SIZE];
	unsigned int accesses;
	bool gave_way;
	unsigned int agreeing;
	__u64 event;
	struct flight *flight;
	struct sheets *sheets;
	struct order *order;
	struct shadows *shadows;
	struct folds *folds;
	struct extra extras[MAX_SHARED_OBJECTS];
	const struct ferry_check_object *indirect;
	size_t indirect_count;
	struct extra indirect_extra;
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

/* The access is to a buffer or a local array. */
static inline struct extra *extra_of(struct checker *checker, const struct access *access)
{
	if (unlikely(access->object->flags & FERRY_OBJECT_INDIRECT))
		return &checker->indirect_extra;
	return &checker->extras[(access->object - checker->objects[access->item]) &
				(MAX_SHARED_OBJECTS - 1)];
}

/* For what cores share. It is never held while a work-item is suspended. */
struct lock {
	unsigned int held;
};

static inline void lock_take(struct lock *lock)
{
	while (unlikely(__atomic_exchange_n(&lock->held, true, __ATOMIC_ACQUIRE)))
		platform_yield();
}

static inline void lock_drop(struct lock *lock)
{
	__atomic_store_n(&lock->held, false, __ATOMIC_RELEASE);
}

/* group.c: let the other work-items run, as this one may be spinning until they do. */
void give_way(struct core *core);

/* objects.c: read the launch's options. Return the bytes of the buffers that are watched. */
__u64 objects_begin_launch(struct checker *checker, const struct ferry_check_object *objects);

/* objects.c: the object at an address, for a pointer of unknown origin; or NULL. */
const struct ferry_check_object *object_at(const struct checker *checker, unsigned int item,
					   __u64 address);

/* objects.c: the object to which an access must keep, if its pointer came from @origin or NULL. */
const struct ferry_check_object *object_for(const struct checker *checker, unsigned int item,
					    const struct ferry_check_object *origin, __u64 address);

/* objects.c: report an access that a buffer's flags forbid. */
void check_buffer_flags(struct checker *checker, const struct access *access);

/* objects.c: report an access that is in no object's bounds, if its pointer is null. */
bool check_null(struct checker *checker, const struct access *access, __u64 address);

/* copy.c: make a group's call, in the name of one work-item. */
__u64 copy_start(struct checker *checker, const struct call *call, unsigned int item);
void copy_wait(struct checker *checker, const struct call *call, unsigned int item);

#endif /* FIRMWARE_CHECK_CHECKER_H */
