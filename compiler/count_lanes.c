// SPDX-License-Identifier: MIT
/*
 * For the "count" pass: the parts of a loop over work-items that only one of a row can enter, such
 * as the body of "if (get_local_id(0) == 0)". Neighbours cannot share a core's lanes there.
 */
#include "count.h"
#include "group.h"

/* Enough for the conditions that people write, and it bounds the search. */
#define MAX_DEPTH 6

/* What the questions below are about. @same has the instructions that all work-items agree on. */
struct row {
	LLVMValueRef id;
	GHashTable *same;
};

static bool is_same_for_all(const struct row *row, LLVMValueRef value)
{
	return value != row->id &&
	       (!LLVMIsAInstruction(value) || g_hash_table_contains(row->same, value));
}

/* An id, or a sum or bitwise or with one, equals a given number for at most one work-item. */
static bool follows_id(const struct row *row, LLVMValueRef value, unsigned int depth)
{
	LLVMOpcode opcode = LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : 0;

	if (value == row->id)
		return true;
	if (depth == MAX_DEPTH)
		return false;
	if (opcode == LLVMTrunc || opcode == LLVMZExt || opcode == LLVMSExt)
		return follows_id(row, LLVMGetOperand(value, 0), depth + 1);
	/* The optimiser writes a truncation as a mask. */
	if (opcode == LLVMAnd && LLVMIsAConstantInt(LLVMGetOperand(value, 1)) &&
	    (uint32_t)LLVMConstIntGetZExtValue(LLVMGetOperand(value, 1)) == UINT32_MAX)
		return follows_id(row, LLVMGetOperand(value, 0), depth + 1);
	return (opcode == LLVMAdd || opcode == LLVMOr) &&
	       follows_id(row, LLVMGetOperand(value, 0), depth + 1) !=
		       follows_id(row, LLVMGetOperand(value, 1), depth + 1);
}

/* Whether @condition has the value @taken for at most one work-item of a row. */
static bool picks_one(const struct row *row, LLVMValueRef condition, bool taken, unsigned int depth)
{
	LLVMValueRef left, right;

	if (!LLVMIsAInstruction(condition) || LLVMGetNumOperands(condition) < 2 ||
	    depth == MAX_DEPTH)
		return false;
	left = LLVMGetOperand(condition, 0);
	right = LLVMGetOperand(condition, 1);
	if (LLVMIsAICmpInst(condition))
		return LLVMGetICmpPredicate(condition) == (taken ? LLVMIntEQ : LLVMIntNE) &&
		       ((follows_id(row, left, 0) && is_same_for_all(row, right)) ||
			(follows_id(row, right, 0) && is_same_for_all(row, left)));

	/* "a && b" is "a ? b : false", and "a || b" is "a ? true : b". */
	if (LLVMIsASelectInst(condition)) {
		if (LLVMGetOperand(condition, taken ? 2 : 1) != ir_int(LLVMTypeOf(left), !taken))
			return false;
		right = LLVMGetOperand(condition, taken ? 1 : 2);
	} else if (LLVMGetInstructionOpcode(condition) != (taken ? LLVMAnd : LLVMOr)) {
		return false;
	}
	return picks_one(row, left, taken, depth + 1) || picks_one(row, right, taken, depth + 1);
}

static bool edge_picks_one(const struct row *row, LLVMValueRef branch, unsigned int successor)
{
	return LLVMIsABranchInst(branch) && LLVMIsConditional(branch) &&
	       picks_one(row, LLVMGetCondition(branch), !successor, 0);
}

GHashTable *ferry_blocks_for_many(LLVMValueRef function, GHashTable *same)
{
	const struct row row = { LLVMGetParam(function, FERRY_BODY_LOCAL_ID), same };
	g_autoptr(GPtrArray) reached = g_ptr_array_new();
	GHashTable *blocks = ir_map_new(NULL);

	g_ptr_array_add(reached, LLVMGetEntryBasicBlock(function));
	g_hash_table_add(blocks, reached->pdata[0]);
	for (guint i = 0; i < reached->len; i++) {
		LLVMValueRef end = LLVMGetBasicBlockTerminator(reached->pdata[i]);

		for (unsigned int s = 0; s < LLVMGetNumSuccessors(end); s++)
			if (!edge_picks_one(&row, end, s) &&
			    g_hash_table_add(blocks, LLVMGetSuccessor(end, s)))
				g_ptr_array_add(reached, LLVMGetSuccessor(end, s));
	}
	return blocks;
}
