// SPDX-License-Identifier: MIT
/*
 * For widening: works out where lanes may be waiting while each block of a region runs.
 *
 * It assumes simple loops with two-way branches, and shapes that may still grow. Once neither
 * changes any more, a block's set holds every block at which a lane can wait while it runs.
 *
 *	0: br varying, 1, 2		waiting: none
 *	1: br 3				waiting: 2
 *	2: br 3				waiting: 3
 *	3: ret				waiting: none, and it is a join
 */
#include "widen.h"

unsigned int ferry_first_block(const struct ferry_block_set *set, unsigned int also)
{
	for (unsigned int i = 0; i < G_N_ELEMENTS(set->words); i++)
		if (set->words[i])
			return MIN(also, i * 64 + __builtin_ctzll(set->words[i]));
	return also;
}

bool ferry_block_is_masked(const struct ferry_wide_block *block)
{
	return ferry_first_block(&block->waiting, FERRY_WIDE_MAX_BLOCKS) < FERRY_WIDE_MAX_BLOCKS;
}

static struct ferry_block_set with(struct ferry_block_set set, unsigned int block)
{
	set.words[block / 64] |= 1ULL << block % 64;
	return set;
}

static bool raise_flag(bool *flag, bool value)
{
	bool changed = value && !*flag;

	*flag |= value;
	return changed;
}

/* Block @to runs next, while lanes may wait at the rest of @set. */
static bool go_to(struct ferry_plan *plan, unsigned int to, struct ferry_block_set set,
		  bool maybe_empty)
{
	struct ferry_wide_block *block = &plan->blocks[to];
	bool changed = raise_flag(&block->maybe_empty, maybe_empty);

	set.words[to / 64] &= ~(1ULL << to % 64);
	for (unsigned int i = 0; i < G_N_ELEMENTS(set.words); i++) {
		changed |= set.words[i] & ~block->waiting.words[i];
		block->waiting.words[i] |= set.words[i];
	}
	return changed;
}

/*
 * The current block is done, and the first block at which lanes may wait runs next. Lanes *may*
 * wait at those of @set, but all that have just run *do* wait at @taken. So the next block can turn
 * out to have no lanes only if it is not @taken. FERRY_WIDE_MAX_BLOCKS stands for no such block.
 */
static bool go_on(struct ferry_plan *plan, struct ferry_block_set set, unsigned int taken)
{
	unsigned int first = ferry_first_block(&set, taken);

	if (taken < FERRY_WIDE_MAX_BLOCKS)
		set = with(set, taken);
	return first < FERRY_WIDE_MAX_BLOCKS && go_to(plan, first, set, first != taken);
}

/*
 * Follows each way in which a block can end. It may be skipped for lack of lanes. Its earlier
 * target may close a loop, which then runs again at once. Its lanes may split between the two
 * targets. Or they may all go to one.
 */
static bool update_block(struct ferry_plan *plan, unsigned int index)
{
	struct ferry_wide_block *block = &plan->blocks[index];
	LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->block);
	unsigned int early = MIN(block->targets[0], block->targets[1]);
	unsigned int late = MAX(block->targets[0], block->targets[1]);
	bool changed = false;

	if (early != late)
		changed |= raise_flag(&block->splits,
				      ferry_shape_of(plan, LLVMGetCondition(branch)).kind >
					      FERRY_SHAPE_UNIFORM);
	if (block->maybe_empty)
		changed |= go_on(plan, block->waiting, FERRY_WIDE_MAX_BLOCKS);

	if (early <= index)
		changed |= go_to(plan, early,
				 block->splits ? with(block->waiting, late) : block->waiting,
				 false);
	else if (block->splits)
		changed |= go_on(plan, with(with(block->waiting, early), late),
				 FERRY_WIDE_MAX_BLOCKS);
	else
		changed |= go_on(plan, block->waiting, early);
	if (early != late && (early <= index || !block->splits))
		changed |= go_on(plan, block->waiting, late);

	for (unsigned int i = 0; i < 2; i++)
		changed |= raise_flag(&plan->blocks[block->targets[i]].joins,
				      ferry_set_has(&block->waiting, block->targets[i]));
	return changed;
}

bool ferry_update_flow(struct ferry_plan *plan)
{
	bool changed = false;

	for (unsigned int i = 0; i + 1 < plan->count; i++)
		changed |= update_block(plan, i);
	return changed;
}

/* Hands a block's lanes to its targets. Returns whether that changed an earlier block's source. */
static bool hand_on_mask(struct ferry_plan *plan, const struct ferry_wide_block *block)
{
	bool again = false;

	for (unsigned int i = 0; i < 2; i++) {
		struct ferry_wide_block *to = &plan->blocks[block->targets[i]];
		bool same = !block->splits && !to->joins &&
			    (!to->mask_from || to->mask_from == block->mask_from);

		again |= !same && to <= block && to->mask_from != to;
		to->mask_from = same ? block->mask_from : to;
	}
	return again;
}

void ferry_find_mask_sources(struct ferry_plan *plan)
{
	bool again;

	plan->blocks[0].mask_from = plan->blocks;
	do {
		again = false;
		for (unsigned int i = 0; i < plan->count; i++)
			if (plan->blocks[i].mask_from != &plan->blocks[i])
				plan->blocks[i].mask_from = NULL;
		for (unsigned int i = 0; i + 1 < plan->count; i++)
			again |= hand_on_mask(plan, &plan->blocks[i]);
	} while (again);
}

bool ferry_order_blocks(struct ferry_plan *plan)
{
	g_autoptr(GHashTable) places = ir_map_new(NULL);
	bool irreducible;
	g_autoptr(GArray) order = ir_order_blocks(plan->function, &irreducible);

	if (order->len > FERRY_WIDE_MAX_BLOCKS)
		return false;
	plan->count = order->len;
	plan->blocks = g_new0(struct ferry_wide_block, plan->count);
	for (unsigned int i = 0; i < plan->count; i++)
		g_hash_table_insert(places, ir_ordered_at(order, i)->block, GUINT_TO_POINTER(i));

	for (unsigned int i = 0; i < plan->count; i++) {
		LLVMValueRef last = LLVMGetBasicBlockTerminator(ir_ordered_at(order, i)->block);
		struct ferry_wide_block *block = &plan->blocks[i];
		unsigned int successors = LLVMGetNumSuccessors(last);

		if (LLVMGetInstructionOpcode(last) != (i + 1 < plan->count ? LLVMBr : LLVMRet))
			return false;
		block->block = ir_ordered_at(order, i)->block;
		block->depth = ir_ordered_at(order, i)->depth;
		for (unsigned int s = 0; s < 2 && successors; s++)
			block->targets[s] = GPOINTER_TO_UINT(g_hash_table_lookup(
				places, LLVMGetSuccessor(last, s % successors)));
	}
	return !irreducible;
}
