// SPDX-License-Identifier: MIT
/*
 * The "cuts" pass adds barriers where many regions would each get a copy of the same code.
 *
 * The region after a conditional barrier holds all that follows, since the later conditions may all
 * be false. With n of them, the regions would hold n * n / 2 copies in all. A *cut* is a barrier at a
 * place that all work-items reach together, so it changes nothing but where the regions end:
 *
 *	if (a) barrier();			if (a) barrier();
 *	if (b) barrier();	=>		if (b) barrier();
 *	...					barrier();
 *						...
 *
 * It assumes that the varying values are known, and leaves them known for the new regions. It leaves
 * the regions together at most a fixed number of times as long as the body. If there are too few
 * places to cut for that, it gives the kernel up to SPMD mode.
 */
#include "group.h"

/* A block that more regions than this hold is cut, if it can be. */
#define MAX_COPIES 4

/* The regions may have this many instructions, and MAX_GROWTH more for each of the body's. */
#define FREE_INSTRUCTIONS 2000
#define MAX_GROWTH 8

/**
 * struct tally - What is known about one block.
 * @regions: The regions so far that hold it.
 * @last_start: The first block of the last of them.
 * @is_cut: Whether it is to get a barrier.
 */
struct tally {
	unsigned int regions;
	LLVMBasicBlockRef last_start;
	bool is_cut;
};

/**
 * struct pass - The state of the search.
 * @g: The group.
 * @tallies: A &struct tally for each block.
 * @starts: The first block of each region, and then each block that is cut.
 * @may_cut: Whether to choose cuts, or only to count.
 */
struct pass {
	struct ferry_group *g;
	GHashTable *tallies;
	GPtrArray *starts;
	bool may_cut;
};

static uint64_t length_of(LLVMBasicBlockRef block)
{
	uint64_t length = 0;

	for_each_instruction(instruction, block)
		length++;
	return length;
}

/* Whether the region from @start goes on into @block, and has not been there yet. */
static bool enters(struct pass *pass, LLVMBasicBlockRef start, LLVMBasicBlockRef block)
{
	struct tally *tally = g_hash_table_lookup(pass->tallies, block);

	if (!tally) {
		tally = g_new0(struct tally, 1);
		g_hash_table_insert(pass->tallies, block, tally);
	}
	if (ferry_sync_at(pass->g, block) || tally->is_cut || tally->last_start == start)
		return false;
	tally->last_start = start;

	if (++tally->regions > MAX_COPIES && pass->may_cut &&
	    !g_hash_table_contains(pass->g->apart, block)) {
		tally->is_cut = true;
		g_ptr_array_add(pass->starts, block);
	}
	return !tally->is_cut;
}

/* Returns the region's length. */
static uint64_t walk_region(struct pass *pass, LLVMBasicBlockRef start)
{
	g_autoptr(GPtrArray) blocks = g_ptr_array_new();
	uint64_t length = 0;

	g_ptr_array_add(blocks, start);
	for (guint next = 0; next < blocks->len; next++) {
		LLVMValueRef branch = LLVMGetBasicBlockTerminator(blocks->pdata[next]);

		length += length_of(blocks->pdata[next]);
		for (unsigned int i = 0; i < LLVMGetNumSuccessors(branch); i++)
			if (enters(pass, start, LLVMGetSuccessor(branch, i)))
				g_ptr_array_add(blocks, LLVMGetSuccessor(branch, i));
	}
	return length;
}

static void cut(struct ferry_group *g, LLVMBasicBlockRef block)
{
	struct ferry_unit *u = g->u;
	LLVMValueRef args[] = { ir_int(u->i32, 0), ir_int(u->i64, 0) }, call;

	LLVMPositionBuilderBefore(u->builder, ir_after_phis(block));
	call = ir_call_named(u, "ferry_barrier", LLVMVoidTypeInContext(u->context), args, 2);
	ir_add_attribute(LLVMGetCalledValue(call), LLVMAttributeFunctionIndex, "convergent", 0);
	ferry_add_sync(g, call);
}

/* Walks every region, and makes the cuts if @may_cut. Returns the length of the regions walked. */
static uint64_t walk_regions(struct ferry_group *g, bool may_cut)
{
	g_autoptr(GHashTable) tallies = ir_map_new(g_free);
	g_autoptr(GPtrArray) starts = g_ptr_array_new();
	struct pass pass = { g, tallies, starts, may_cut };
	guint regions = g->syncs->len + 1;
	uint64_t length = 0;

	for (guint region = 0; region < regions; region++)
		g_ptr_array_add(starts, ferry_region_start(g, region));
	for (guint i = 0; i < starts->len; i++)
		length += walk_region(&pass, starts->pdata[i]);
	for (guint i = regions; i < starts->len; i++)
		cut(g, starts->pdata[i]);
	return length;
}

bool ferry_cut_regions(struct ferry_unit *u)
{
	struct ferry_group *g = u->group;
	uint64_t body = 0;

	for_each_block(block, u->body)
		body += length_of(block);

	/* A cut costs a loop over the work-items at run time, so modest overlap is left alone. */
	if (walk_regions(g, false) <= MAX_COPIES * body)
		return true;
	walk_regions(g, true);

	u->too_tangled = walk_regions(g, false) > FREE_INSTRUCTIONS + MAX_GROWTH * body;
	if (u->too_tangled)
		return ferry_unit_fail(u, "its regions overlap too much for loops mode");
	return ferry_find_varying(u);
}
