// SPDX-License-Identifier: MIT
/*
 * The "varying" pass finds the values that may differ between a group's work-items.
 *
 * It assumes that the syncs have blocks of their own, and that the work-items reach the same syncs
 * in the same order. It changes no code. A value that it does not mark is the same for all whenever
 * the group stands at a sync. These are varying, and so is all that is computed from them:
 *
 * - the local ids, private memory, and the results of what has side effects;
 * - a read of memory that may be written before the next sync (hazards.c);
 * - each phi between a varying branch and the place where its ways meet again;
 * - each read there that the branch leads back to. Some work-items make it again, while the others
 *   keep what they read before the last sync.
 *
 *	n = args->n;			uniform
 *	x = id < 4 ? n : 0;		varying
 *	e = async_copy(...);		uniform: the group makes one call
 */
#include "group.h"

struct search {
	struct ferry_group *g;
	/* Varying values whose users have yet to be looked at. */
	GPtrArray *found;
	GHashTable *post_dominator;
	/* Each block's number in an order in which it follows all that dominate it. */
	GHashTable *places;
};

static void mark(struct search *s, LLVMValueRef value)
{
	/* A sync's result is the group's, whatever its arguments. */
	if (!ir_is_sync(value) && g_hash_table_add(s->g->varying, value))
		g_ptr_array_add(s->found, value);
}

static bool varies_by_itself(LLVMValueRef instruction)
{
	if (LLVMIsAStoreInst(instruction))
		return !ir_is_plain_store(instruction);
	return LLVMIsAAllocaInst(instruction) ||
	       (llvm_has_side_effects(instruction) && !ir_is_hint(instruction));
}

static void mark_reads(struct search *s, LLVMBasicBlockRef block)
{
	for_each_instruction(instruction, block)
		if (ferry_reads_shared(s->g->u, instruction))
			mark(s, instruction);
}

/* Adds to @seen the blocks that follow @start, as far as a sync or @stop. */
static void walk(const struct ferry_group *g, LLVMBasicBlockRef start, LLVMBasicBlockRef stop,
		 GHashTable *seen)
{
	g_autoptr(GPtrArray) branches = g_ptr_array_new();

	g_ptr_array_add(branches, LLVMGetBasicBlockTerminator(start));
	for_each_value(branch, branches) {
		for (unsigned int i = 0; i < LLVMGetNumSuccessors(branch); i++) {
			LLVMBasicBlockRef block = LLVMGetSuccessor(branch, i);

			if (g_hash_table_add(seen, block) && block != stop &&
			    !ferry_sync_at(g, block))
				g_ptr_array_add(branches, LLVMGetBasicBlockTerminator(block));
		}
	}
}

/* Whether work-items can go on from @join to a sync that others, in @before, reach without it. */
static bool can_overtake(const struct ferry_group *g, LLVMBasicBlockRef join, GHashTable *before)
{
	g_autoptr(GHashTable) after = ir_map_new(NULL);

	for_each_key(block, before)
	{
		if (!ferry_sync_at(g, block) || block == join)
			continue;
		if (!g_hash_table_size(after))
			walk(g, join, NULL, after);
		if (g_hash_table_contains(after, block))
			return true;
	}
	return false;
}

/*
 * Work-items that part at a branch meet again at its post-dominator, or sooner at a sync. In a
 * loop, though, some may pass the post-dominator and come round to the sync at which the others
 * stand:
 *
 *	for (;;) { v = *p; do barrier(); while (varying); }
 */
static void mark_divergence(struct search *s, LLVMBasicBlockRef start)
{
	LLVMBasicBlockRef join = g_hash_table_lookup(s->post_dominator, start);
	g_autoptr(GHashTable) between = ir_map_new(NULL);
	struct ferry_group *g = s->g;

	walk(g, start, join, between);
	if (g_hash_table_contains(between, join) && !ferry_sync_at(g, join) &&
	    can_overtake(g, join, between))
		walk(g, g_steal_pointer(&join), NULL, between);

	for_each_key(block, between)
	{
		if (g_hash_table_add(g->joins, block))
			for_each_phi(phi, block)
				mark(s, phi);
		if (block == join || ferry_sync_at(g, block))
			continue;
		g_hash_table_add(g->apart, block);
		if (g_hash_table_lookup(s->places, block) <= g_hash_table_lookup(s->places, start))
			mark_reads(s, block);
	}
}

static GHashTable *number_blocks(LLVMValueRef body)
{
	g_autoptr(GArray) order = ir_order_blocks(body, NULL);
	GHashTable *places = ir_map_new(NULL);

	for (guint i = 0; i < order->len; i++)
		g_hash_table_insert(places, ir_ordered_at(order, i)->block, GUINT_TO_POINTER(i));
	return places;
}

bool ferry_find_varying(struct ferry_unit *u)
{
	LLVMValueRef body = u->body;
	g_autofree LLVMBasicBlockRef *joins = g_new(LLVMBasicBlockRef, LLVMCountBasicBlocks(body));
	g_autoptr(GHashTable) post_dominator = ir_map_new(NULL), places = number_blocks(body);
	g_autoptr(GPtrArray) hazards = ferry_find_hazards(u->group), found = g_ptr_array_new();
	struct search s = { u->group, found, post_dominator, places };
	unsigned int count = 0;

	g_hash_table_remove_all(s.g->varying);
	g_hash_table_remove_all(s.g->joins);
	g_hash_table_remove_all(s.g->apart);

	llvm_post_dominators(body, joins);
	for_each_value(hazard, hazards)
		mark(&s, hazard);
	for (unsigned int d = 0; d < 3; d++)
		mark(&s, LLVMGetParam(body, FERRY_BODY_LOCAL_ID + d));
	for_each_block(block, body) {
		g_hash_table_insert(post_dominator, block, joins[count++]);
		for_each_instruction(instruction, block)
			if (varies_by_itself(instruction))
				mark(&s, instruction);
	}

	for_each_value(value, found) {
		if (LLVMIsATerminatorInst(value))
			mark_divergence(&s, LLVMGetInstructionParent(value));
		for_each_use(use, value)
			mark(&s, LLVMGetUser(use));
	}
	return true;
}
