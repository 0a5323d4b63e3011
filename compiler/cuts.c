// SPDX-License-Identifier: MIT
/*
 * The "cuts" pass adds barriers where many regions would each get a copy of the same code.
 *
 * The region after a conditional barrier holds all that follows, since the later conditions may all
 * be false. With n of them, the regions would hold n * n / 2 copies in all. A *cut* is a barrier at
 * a place that all work-items reach together, so it changes nothing but where the regions end:
 *
 *	if (a) barrier();			if (a) barrier();
 *	if (b) barrier();	=>		if (b) barrier();
 *	...					barrier();
 *						...
 *
 * A region that starts deep in a nest of loops has a like cost: it can go round each of them, and
 * needs a phi for every counter at every level. So the heads of very deep loops are cut too.
 *
 * It assumes that the varying values are known, and leaves them known for the new regions. It
 * leaves the regions together at most a fixed number of times as long as the body. If there are too
 * few places to cut for that, it gives the kernel up to SPMD mode.
 */
#include "group.h"

/* A block that more regions than this hold is cut, if it can be. */
#define MAX_COPIES 4

/* Of the loops round a sync, one is cut after each run of this many. */
#define MAX_DEPTH 6

/* The regions may have this many instructions, and MAX_GROWTH more for each of the body's. */
#define FREE_INSTRUCTIONS 2000
#define MAX_GROWTH 8

/*
 * Regions come back to a loop's head from its end, so the blocks are gone through more than once.
 */
#define ROUNDS 3

/*
 * Some of the regions that hold a block, by their first blocks. It is full if there are too many.
 */
struct holders {
	LLVMBasicBlockRef starts[MAX_COPIES + 1];
	unsigned int count;
};

static uint64_t length_of(LLVMBasicBlockRef block)
{
	uint64_t length = 0;

	for_each_instruction(instruction, block)
		length++;
	return length;
}

/* The length of all regions together, or something above @limit. */
static uint64_t regions_length(const struct ferry_group *g, uint64_t limit)
{
	uint64_t length = 0;

	for (guint region = 0; region <= g->syncs->len && length <= limit; region++) {
		g_autoptr(GPtrArray) blocks = g_ptr_array_new();
		g_autoptr(GHashTable) seen = ir_map_new(NULL);

		g_ptr_array_add(blocks, ferry_region_start(g, region));
		for (guint next = 0; next < blocks->len; next++) {
			LLVMValueRef branch = LLVMGetBasicBlockTerminator(blocks->pdata[next]);

			length += length_of(blocks->pdata[next]);
			for (unsigned int i = 0; i < LLVMGetNumSuccessors(branch); i++) {
				LLVMBasicBlockRef block = LLVMGetSuccessor(branch, i);

				if (!ferry_sync_at(g, block) && g_hash_table_add(seen, block))
					g_ptr_array_add(blocks, block);
			}
		}
	}
	return length;
}

static bool can_cut(const struct ferry_group *g, LLVMBasicBlockRef block)
{
	return !ferry_sync_at(g, block) && !g_hash_table_contains(g->apart, block);
}

static void cut(struct ferry_group *g, LLVMBasicBlockRef block)
{
	struct ferry_unit *u = g->u;
	LLVMValueRef args[] = { ir_int(u->i32, 0), ir_int(u->i64, 0) }, call;

	LLVMPositionBuilderBefore(u->builder, ir_after_phis(block));
	call = ir_call_named(u, "ferry_barrier", LLVMVoidTypeInContext(u->context), args, 2);
	ir_pin_calls(LLVMGetCalledValue(call));
	ferry_add_sync(g, call);
}

/* Returns whether it cut any. */
static bool cut_deep_loops(struct ferry_group *g)
{
	g_autoptr(GArray) order = ir_order_blocks(g->u->body, NULL);
	/* For each depth, the head of the loop that the walk is in, until that is cut. */
	g_autofree LLVMBasicBlockRef *heads = g_new0(LLVMBasicBlockRef, order->len + 1);
	bool any = false;

	for (guint i = 1; i < order->len; i++) {
		const struct ir_ordered *here = ir_ordered_at(order, i);

		if (here->depth > ir_ordered_at(order, i - 1)->depth)
			heads[here->depth] = here->block;
		if (!ferry_sync_at(g, here->block))
			continue;
		for (unsigned int depth = MAX_DEPTH + 1; depth <= here->depth; depth += MAX_DEPTH) {
			LLVMBasicBlockRef head = g_steal_pointer(&heads[depth]);

			if (head && can_cut(g, head)) {
				cut(g, head);
				any = true;
			}
		}
	}
	return any;
}

static void add_holder(struct holders *holders, LLVMBasicBlockRef start)
{
	for (unsigned int i = 0; i < holders->count; i++)
		if (holders->starts[i] == start)
			return;
	if (holders->count < G_N_ELEMENTS(holders->starts))
		holders->starts[holders->count++] = start;
}

/* @leaving has the &struct holders at the end of each block that has been looked at. */
static struct holders holders_of(const struct ferry_group *g, GHashTable *leaving,
				 LLVMBasicBlockRef block)
{
	struct holders holders = { 0 };

	if (block == ferry_region_start(g, 0))
		add_holder(&holders, block);
	for_each_use(edge, LLVMBasicBlockAsValue(block)) {
		LLVMBasicBlockRef before = LLVMGetInstructionParent(LLVMGetUser(edge));
		const struct holders *coming = g_hash_table_lookup(leaving, before);

		for (unsigned int i = 0; coming && i < coming->count; i++)
			add_holder(&holders, coming->starts[i]);
	}
	return holders;
}

static void cut_shared_blocks(struct ferry_group *g)
{
	g_autoptr(GHashTable) leaving = ir_map_new(g_free), chosen = ir_map_new(NULL);
	g_autoptr(GArray) order = ir_order_blocks(g->u->body, NULL);

	for (guint i = 0; i < ROUNDS * order->len; i++) {
		LLVMBasicBlockRef block = ir_ordered_at(order, i % order->len)->block;
		struct holders holders = holders_of(g, leaving, block);

		if (holders.count > MAX_COPIES && can_cut(g, block))
			g_hash_table_add(chosen, block);
		if (ferry_sync_at(g, block) || g_hash_table_contains(chosen, block))
			holders = (struct holders){ { block }, 1 };
		g_hash_table_insert(leaving, block, g_memdup2(&holders, sizeof(holders)));
	}
	for (guint i = 0; i < order->len; i++)
		if (g_hash_table_contains(chosen, ir_ordered_at(order, i)->block))
			cut(g, ir_ordered_at(order, i)->block);
}

bool ferry_cut_regions(struct ferry_unit *u)
{
	struct ferry_group *g = u->group;
	uint64_t body = 0, limit;

	u->is_long = cut_deep_loops(g);
	if (u->is_long && !ferry_find_varying(u))
		return false;
	for_each_block(block, u->body)
		body += length_of(block);

	/* A cut costs a loop over the work-items at run time, so modest overlap is left alone. */
	limit = MAX_COPIES * body;
	if (regions_length(g, limit) <= limit)
		return true;
	cut_shared_blocks(g);

	limit = FREE_INSTRUCTIONS + MAX_GROWTH * body;
	if (regions_length(g, limit) > limit)
		return ferry_unit_leave_to_spmd(u, "its regions overlap too much");
	return ferry_find_varying(u);
}
