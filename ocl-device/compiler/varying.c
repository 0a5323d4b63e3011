// SPDX-License-Identifier: MIT
/*
 * Finds the values that may differ between a group's work-items. A value counts as the same if
 * it is the same whenever the group stands at a sync.
 */
#include "group.h"

struct search {
	struct ferry_group *g;
	/* Varying values whose users have yet to be looked at. */
	GPtrArray *found;
	GHashTable *post_dominator;
	/* Blocks that work-items may enter by different edges, or a different number of times. */
	GHashTable *divergent;
};

static void mark(struct search *s, LLVMValueRef value)
{
	/* A sync's result is the group's, whatever its arguments. */
	if (!ir_is_group_function(ir_callee(value)) && g_hash_table_add(s->g->varying, value))
		g_ptr_array_add(s->found, value);
}

static bool varies_by_itself(LLVMValueRef instruction)
{
	if (LLVMIsAStoreInst(instruction))
		return LLVMGetVolatile(instruction) ||
		       LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
	return LLVMIsAAllocaInst(instruction) ||
	       (llvm_has_side_effects(instruction) && !ir_is_hint(instruction));
}

/* Work-items that part at @branch meet again at its post-dominator, or sooner at a sync. */
static void mark_divergence(struct search *s, LLVMValueRef branch)
{
	LLVMBasicBlockRef start = LLVMGetInstructionParent(branch);
	LLVMBasicBlockRef join = g_hash_table_lookup(s->post_dominator, start);
	g_autoptr(GPtrArray) branches = g_ptr_array_new();
	g_autoptr(GHashTable) seen = ir_map_new(NULL);

	g_ptr_array_add(branches, branch);
	for_each_value(terminator, branches) {
		for (unsigned int i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
			LLVMBasicBlockRef block = LLVMGetSuccessor(terminator, i);

			if (!g_hash_table_add(seen, block))
				continue;
			if (g_hash_table_add(s->divergent, block))
				for_each_phi(phi, block)
					mark(s, phi);
			if (block != join && !g_hash_table_contains(s->g->sync_at, block))
				g_ptr_array_add(branches, LLVMGetBasicBlockTerminator(block));
		}
	}
}

/* The uniform step by which @next advances @phi, or NULL. */
static LLVMValueRef step_of(struct ferry_group *g, LLVMValueRef phi, LLVMValueRef next)
{
	bool sum = LLVMIsABinaryOperator(next) && LLVMGetInstructionOpcode(next) == LLVMAdd;
	bool advance = LLVMIsAGetElementPtrInst(next) && LLVMGetNumOperands(next) == 2 &&
		       LLVMTypeOf(LLVMGetOperand(next, 1)) == g->u->i64;

	for (unsigned int i = 0; i < 2 && (sum || advance); i++)
		if (LLVMGetOperand(next, i) == phi &&
		    !ferry_is_varying(g, LLVMGetOperand(next, !i)))
			return LLVMGetOperand(next, !i);
	return NULL;
}

/* A counter that starts from an id is its start plus a count that the whole group shares. */
static void split_counter(struct ferry_group *g, LLVMValueRef phi, unsigned int back)
{
	LLVMValueRef next = LLVMGetIncomingValue(phi, back),
		     start = LLVMGetIncomingValue(phi, !back);
	LLVMBasicBlockRef edges[] = { LLVMGetIncomingBlock(phi, !back),
				      LLVMGetIncomingBlock(phi, back) };
	LLVMValueRef step = step_of(g, phi, next), counts[2], count, first, sum;
	LLVMBuilderRef b = g->u->builder;

	LLVMPositionBuilderBefore(b, phi);
	count = LLVMBuildPhi(b, LLVMTypeOf(step), "");
	LLVMPositionBuilderBefore(b, next);
	counts[0] = LLVMConstNull(LLVMTypeOf(step));
	counts[1] = LLVMBuildAdd(b, count, step, "");
	LLVMAddIncoming(count, counts, edges, 2);

	for (first = phi; LLVMIsAPHINode(first);)
		first = LLVMGetNextInstruction(first);
	LLVMPositionBuilderBefore(b, first);
	sum = LLVMIsAGetElementPtrInst(next) ?
		      LLVMBuildGEP2(b, LLVMGetGEPSourceElementType(next), start, &count, 1, "") :
		      LLVMBuildAdd(b, start, count, "");
	g_hash_table_add(g->varying, sum);
	g_hash_table_remove(g->varying, phi);
	ir_replace(phi, sum);
}

static void split_counters(struct search *s)
{
	g_autoptr(GPtrArray) instructions = ir_instructions(s->g->u->body);

	for_each_value(phi, instructions) {
		if (!LLVMIsAPHINode(phi) || LLVMCountIncoming(phi) != 2 ||
		    !ferry_is_varying(s->g, phi) ||
		    g_hash_table_contains(s->divergent, LLVMGetInstructionParent(phi)))
			continue;
		for (unsigned int back = 0; back < 2; back++) {
			if (step_of(s->g, phi, LLVMGetIncomingValue(phi, back))) {
				split_counter(s->g, phi, back);
				break;
			}
		}
	}
}

void ferry_find_varying(struct ferry_group *g)
{
	LLVMValueRef body = g->u->body;
	g_autofree LLVMBasicBlockRef *joins = g_new(LLVMBasicBlockRef, LLVMCountBasicBlocks(body));
	g_autoptr(GHashTable) post_dominator = ir_map_new(NULL), divergent = ir_map_new(NULL);
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	struct search s = { g, found, post_dominator, divergent };
	unsigned int count = 0;

	llvm_post_dominators(body, joins);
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
			mark_divergence(&s, value);
		for_each_use(use, value)
			mark(&s, LLVMGetUser(use));
	}
	if (g->syncs->len)
		split_counters(&s);
}
