// SPDX-License-Identifier: MIT
/*
 * For widening: what has no vector form, such as an atomic operation or a call. The lanes take
 * turns at it, lowest first, and the code round it stays widened.
 *
 *	old = atomic_inc(p);	=>	for (lane in mask) old[lane] = atomic_inc(p[lane]);
 */
#include "widen_lanes.h"

bool ferry_needs_turns(LLVMValueRef instruction)
{
	return llvm_has_side_effects(instruction) && !ir_is_plain_store(instruction) &&
	       !LLVMIsAFenceInst(instruction) && !ir_is_hint(instruction) &&
	       !ir_is_meeting(instruction);
}

/* Whether it, or a function that it calls, uses what another work-item may change meanwhile. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool polls(LLVMValueRef instruction, GHashTable *seen)
{
	LLVMValueRef callee;

	if (!LLVMIsACallInst(instruction))
		return ferry_needs_turns(instruction) && LLVMGetFirstUse(instruction);
	callee = LLVMIsAFunction(LLVMGetCalledValue(instruction));
	if (!callee)
		return true;
	if (!g_hash_table_add(seen, callee))
		return false;
	for_each_block(block, callee)
		for_each_instruction(inner, block)
			if (polls(inner, seen))
				return true;
	return false;
}

/*
 * One at a time, a work-item takes a lock and gives it back before the next starts. In step, the
 * first would wait at the loop's end for the others, which wait for the lock.
 */
bool ferry_lanes_may_wait(const struct ferry_plan *plan)
{
	g_autoptr(GHashTable) seen = ir_map_new(NULL);

	for (unsigned int i = 0; i < plan->count; i++)
		for_each_instruction(instruction, plan->blocks[i].block)
			if ((plan->blocks[i].depth || LLVMIsACallInst(instruction)) &&
			    polls(instruction, seen))
				return true;
	return false;
}

static LLVMValueRef clone_for_lane(struct emitter *e, LLVMValueRef instruction,
				   const struct lanes *operands, LLVMValueRef lane)
{
	LLVMValueRef clone = LLVMInstructionClone(instruction);

	for (int i = 0; i < LLVMGetNumOperands(clone); i++)
		LLVMSetOperand(clone, i,
			       operands[i].all ?
				       LLVMBuildExtractElement(e->b, operands[i].all, lane, "") :
				       operands[i].first);
	LLVMInsertIntoBuilder(e->b, clone);
	return clone;
}

LLVMValueRef wide_take_turns(struct emitter *e, LLVMValueRef instruction)
{
	g_autofree struct lanes *operands = g_new(struct lanes, LLVMGetNumOperands(instruction));
	struct ferry_unit *u = e->u;
	LLVMBasicBlockRef turn = ir_new_block(u, e->function), after = ir_new_block(u, e->function);
	LLVMValueRef bits = wide_bits(e, e->mask), left = ir_variable(u, LLVMTypeOf(bits));
	LLVMValueRef results = NULL, lane, result, latch;

	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		operands[i] = wide_lanes(e, LLVMGetOperand(instruction, i));
	if (LLVMGetFirstUse(instruction)) {
		results = ir_variable(u, wide_type(e, LLVMTypeOf(instruction)));
		LLVMBuildStore(e->b, LLVMConstNull(LLVMGetAllocatedType(results)), results);
	}
	LLVMBuildStore(e->b, bits, left);
	LLVMBuildBr(e->b, turn);

	LLVMPositionBuilderAtEnd(e->b, turn);
	bits = ir_get(u, left);
	lane = wide_lowest_lane(e, bits);
	result = clone_for_lane(e, instruction, operands, lane);
	if (results)
		LLVMBuildStore(e->b,
			       LLVMBuildInsertElement(e->b, ir_get(u, results), result, lane, ""),
			       results);
	bits = LLVMBuildAnd(e->b, bits, LLVMBuildSub(e->b, bits, ir_int(LLVMTypeOf(bits), 1), ""),
			    "");
	LLVMBuildStore(e->b, bits, left);
	latch = LLVMBuildCondBr(e->b, LLVMBuildIsNull(e->b, bits, ""), after, turn);
	/* Anything else is too slow or too rare to be worth the longer code. */
	if (!LLVMIsAAtomicRMWInst(instruction))
		llvm_forbid_unrolling(latch);

	LLVMPositionBuilderAtEnd(e->b, after);
	return results ? ir_get(u, results) : NULL;
}
