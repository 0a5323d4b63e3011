/* SPDX-License-Identifier: MIT */
#ifndef FERRY_GROUP_H
#define FERRY_GROUP_H

#include "passes.h"

/**
 * DOC: Work-item loops
 *
 * A *sync* is a barrier, copy, wait or copy fence: a call that the whole group
 * makes. A *region* is all that a work-item can run from the kernel's start, or
 * from one sync, until it reaches the next or the end. Regions may overlap. Each
 * becomes a function of its own that returns where it stopped. The group runs
 * one for every work-item, makes that sync's call once, and goes on with the
 * region after it. This holds for any control flow in which the work-items reach
 * the same syncs in the same order, and when they do not, it is noticed.
 *
 * A value is *uniform* if all of a group's work-items have the same, and
 * otherwise *varying*. A uniform value that outlives a sync is kept once, in the
 * group's *frame*, as loop counters and events are. A varying one is computed
 * again if it follows from the ids, and only otherwise kept for each work-item.
 */

/* A region returns this at the kernel's end, and otherwise the number of the next region. */
#define FERRY_REGION_END 0

/* A shortcut or a guess returns this where the work-items have to run the region itself. */
#define FERRY_REGION_UNDECIDED INT32_MAX

/* Stands for several work-items that did not all stop at the same place. */
#define FERRY_REGION_DIVERGED UINT32_MAX

/* A region's parameters are the body's, and then these. */
enum ferry_region_param {
	/* The frame as the region found it, and as it leaves it. */
	FERRY_REGION_FRAME_IN,
	FERRY_REGION_FRAME_OUT,
	FERRY_REGION_ARRAYS,
	FERRY_REGION_PARAMS,
};

/**
 * enum ferry_home_kind - How a value outlives a sync.
 * @FERRY_HOME_FRAME: It is the same for all work-items, and kept once.
 * @FERRY_HOME_ARRAY: It is kept for each work-item.
 * @FERRY_HOME_RECOMPUTED: It follows cheaply from ids and values in the frame,
 *	which also shows the next region how it runs from lane to lane.
 * @FERRY_HOME_MEMORY: It is private memory, of which each work-item has its own.
 */
enum ferry_home_kind {
	FERRY_HOME_FRAME,
	FERRY_HOME_ARRAY,
	FERRY_HOME_RECOMPUTED,
	FERRY_HOME_MEMORY,
};

/**
 * struct ferry_home - Where a value is kept across a sync.
 * @kind: How.
 * @offset: Its place in the frame. For an array or private memory, its place
 *	among the arrays is this times the number of work-items.
 */
struct ferry_home {
	enum ferry_home_kind kind;
	uint64_t offset;
};

/**
 * struct ferry_sync - A call that has a block to itself.
 * @call: The call.
 * @region: The number of the region that follows it.
 * @next: That region's first block.
 * @live: The values that outlive it, each after those that it is recomputed from.
 * @live_set: The same, as a set.
 * @arguments: Where in the frame its arguments are left, 8 bytes apart.
 */
struct ferry_sync {
	LLVMValueRef call;
	unsigned int region;
	LLVMBasicBlockRef next;
	GPtrArray *live;
	GHashTable *live_set;
	uint64_t arguments;
};

/**
 * struct ferry_group - What is known about the body's syncs and values.
 * @u: The unit.
 * @syncs: Each &struct ferry_sync.
 * @sync_at: The same, by block.
 * @varying: The values that may differ between work-items.
 * @joins: The blocks that work-items may enter by different edges, or a
 *	different number of times.
 * @apart: Those of @joins that some work-items may run while others do not.
 * @homes: A &struct ferry_home for each value that outlives a sync.
 * @frame_bytes: The size of the frame.
 * @item_bytes: The size of all arrays and private memory, for one work-item.
 * @array_align: Their alignment.
 */
struct ferry_group {
	struct ferry_unit *u;
	GPtrArray *syncs;
	GHashTable *sync_at;
	GHashTable *varying;
	GHashTable *joins;
	GHashTable *apart;
	GHashTable *homes;
	uint64_t frame_bytes;
	uint64_t item_bytes;
	unsigned int array_align;
};

/**
 * struct ferry_region - A region as a function.
 * @function: It runs one work-item.
 * @exits: The syncs that it can reach.
 * @written: The values that it may leave in the frame.
 * @ends: Whether it can reach the kernel's end.
 * @uniform: Whether all work-items do the same, so that running one is enough.
 */
struct ferry_region {
	LLVMValueRef function;
	GPtrArray *exits;
	GPtrArray *written;
	bool ends;
	bool uniform;
};

static inline bool ferry_is_varying(const struct ferry_group *g, LLVMValueRef value)
{
	return g_hash_table_contains(g->varying, value);
}

static inline const struct ferry_home *ferry_home_of(const struct ferry_group *g,
						     LLVMValueRef value)
{
	return g_hash_table_lookup(g->homes, value);
}

static inline struct ferry_sync *ferry_sync_at(const struct ferry_group *g, LLVMBasicBlockRef block)
{
	return g_hash_table_lookup(g->sync_at, block);
}

/* The first block of a region. Region 0 is the one at the kernel's start. */
static inline LLVMBasicBlockRef ferry_region_start(const struct ferry_group *g, unsigned int region)
{
	const struct ferry_sync *after = region ? g->syncs->pdata[region - 1] : NULL;

	return after ? after->next : LLVMGetEntryBasicBlock(g->u->body);
}

/* syncs.c */
void ferry_add_sync(struct ferry_group *g, LLVMValueRef call);
void ferry_group_free(struct ferry_group *g);

/*
 * hazards.c: the loads and calls that may read what another work-item writes before the next sync.
 */
GPtrArray *ferry_find_hazards(const struct ferry_group *g);

/* hazards.c: whether it may read memory that the kernel can write. */
bool ferry_reads_shared(const struct ferry_unit *u, LLVMValueRef instruction);

/* region.c. @after is NULL for the first region. */
struct ferry_region ferry_extract_region(struct ferry_group *g, const struct ferry_sync *after);
void ferry_region_clear(struct ferry_region *region);

/*
 * The ways through a region that are the same for all work-items, as a function to run once, or
 * NULL if none leads to a sync. It spares a loop of copies the loop over work-items that follows.
 */
LLVMValueRef ferry_extract_shortcut(struct ferry_group *g, const struct ferry_sync *after);

/*
 * items.c: a function, with a region's parameters, that runs @region for every work-item and
 * returns where they stopped. @shortcut may be NULL.
 */
LLVMValueRef ferry_loop_over_items(struct ferry_group *g, const struct ferry_region *region,
				   LLVMValueRef shortcut);

#endif /* FERRY_GROUP_H */
