// SPDX-License-Identifier: MIT
/*
 * For widening: the meetings (sub_groups.h) that a sub-group's lanes hold.
 *
 *	y = meet(SHUFFLE, x, lane);	=>	y = <x[lane[0]], x[lane[1]], ...>;
 *	b = meet(BALLOT, x);		=>	b = bits(mask & x != 0);
 */
#include "sub_groups.h"
#include "widen_lanes.h"

/* A shuffle's index is followed back through this many operations. */
#define MAX_INDEX_DEPTH 3

static unsigned int count_meetings(const struct ferry_wide_block *block, bool markers)
{
	unsigned int count = 0;

	for_each_instruction(call, block->block)
		count += ir_is_meeting(call) && (!markers || !ferry_meeting_works(call));
	return count;
}

static bool heads_loop_with_meeting(const struct ferry_plan *plan, unsigned int head)
{
	bool meets = false;

	for (unsigned int i = head; i + 1 < plan->count; i++) {
		meets |= count_meetings(&plan->blocks[i], false);
		if (meets &&
		    (plan->blocks[i].targets[0] == head || plan->blocks[i].targets[1] == head))
			return true;
	}
	return false;
}

/*
 * A region that starts inside the source's loops may have other loops than those. Its iterations
 * are the source's if each of its loops starts with a marker, and has no other. That does not
 * matter if all lanes pass all markers and meetings together.
 */
bool ferry_keeps_meetings(const struct ferry_plan *plan)
{
	bool masked = false, same_loops = true;

	for (unsigned int i = 0; i < plan->count; i++) {
		const struct ferry_wide_block *block = &plan->blocks[i];

		masked |= count_meetings(block, false) && ferry_block_is_masked(block);
		if (block->depth)
			same_loops &= count_meetings(block, true) ==
				      heads_loop_with_meeting(plan, i);
	}
	return !masked || same_loops;
}

static void require_all_lanes(struct emitter *e)
{
	LLVMBasicBlockRef some = ir_new_block(e->u, e->function);
	LLVMBasicBlockRef all = ir_new_block(e->u, e->function);
	LLVMValueRef lacking = LLVMBuildICmp(e->b, LLVMIntNE, wide_bits(e, e->mask),
					     wide_bits(e, e->present), "");
	LLVMValueRef call;

	LLVMBuildCondBr(e->b, lacking, some, all);
	LLVMPositionBuilderAtEnd(e->b, some);
	call = ir_call_named(e->u, "ferry_barrier_diverged", LLVMVoidTypeInContext(e->u->context),
			     NULL, 0);
	ir_add_attribute(call, LLVMAttributeFunctionIndex, "nomerge", 0);
	LLVMBuildUnreachable(e->b);
	LLVMPositionBuilderAtEnd(e->b, all);
}

/*
 * A vector whose lowest bits are those of @value's lanes. An aligned value's are the lanes' own
 * numbers, so LLVM finds the pattern of a shuffle such as "lane ^ 4" to be a constant.
 */
/* NOLINTNEXTLINE(misc-no-recursion) */
static LLVMValueRef lowest_bits(struct emitter *e, LLVMValueRef value, unsigned int depth)
{
	struct ferry_shape shape = ferry_shape_of(e->plan, value);
	/* Only in this block are an instruction's operands sure to be at hand. */
	LLVMOpcode opcode = depth < MAX_INDEX_DEPTH && LLVMIsAInstruction(value) &&
					    LLVMGetInstructionParent(value) == e->block->block ?
				    LLVMGetInstructionOpcode(value) :
				    0;

	if (shape.kind == FERRY_SHAPE_STRIDED && shape.aligned)
		return wide_series(e, e->u->i32, 0, 1);
	if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMXor || opcode == LLVMAnd) {
		LLVMValueRef first = lowest_bits(e, LLVMGetOperand(value, 0), depth + 1);

		return LLVMBuildBinOp(e->b, opcode, first,
				      lowest_bits(e, LLVMGetOperand(value, 1), depth + 1), "");
	}
	return wide_all(e, value);
}

/* LLVM makes one permutation of the elements that are moved here. */
static struct lanes shuffle(struct emitter *e, LLVMValueRef values, LLVMValueRef from)
{
	LLVMValueRef last = ir_int(e->u->i32, e->plan->lanes - 1), result = values, indices;

	if (ferry_shape_of(e->plan, from).kind == FERRY_SHAPE_UNIFORM) {
		indices = LLVMBuildAnd(e->b, LLVMBuildFreeze(e->b, wide_lanes(e, from).first, ""),
				       last, "");
		return (struct lanes){ LLVMBuildExtractElement(e->b, values, indices, ""), NULL };
	}
	indices = LLVMBuildAnd(e->b, LLVMBuildFreeze(e->b, lowest_bits(e, from, 0), ""),
			       wide_splat(e, last), "");
	for (unsigned int i = 0; i < e->plan->lanes; i++) {
		LLVMValueRef lane = ir_int(e->u->i32, i);
		LLVMValueRef index = LLVMBuildExtractElement(e->b, indices, lane, "");

		result = LLVMBuildInsertElement(e->b, result,
						LLVMBuildExtractElement(e->b, values, index, ""),
						lane, "");
	}
	return (struct lanes){ NULL, result };
}

struct lanes wide_meet(struct emitter *e, LLVMValueRef call)
{
	unsigned int kind = ferry_meeting_kind(call);
	LLVMValueRef values;

	if ((kind & FERRY_MEET_ALL) && ferry_block_is_masked(e->block))
		require_all_lanes(e);
	/* Lanes that are masked off may hold poison. */
	values = LLVMBuildFreeze(e->b, wide_all(e, LLVMGetOperand(call, FERRY_MEET_VALUE)), "");

	switch (kind & ~FERRY_MEET_ALL) {
	case FERRY_MEET_SHUFFLE:
		return shuffle(e, values, LLVMGetOperand(call, FERRY_MEET_LANE));
	case FERRY_MEET_BALLOT:
		values = LLVMBuildAnd(e->b, LLVMBuildIsNotNull(e->b, values, ""), e->mask, "");
		return (struct lanes){ LLVMBuildZExt(e->b, wide_bits(e, values), e->u->i32, ""),
				       NULL };
	default:
		/* Lanes in step have nothing to wait for. */
		return (struct lanes){ ir_int(e->u->i32, 0), NULL };
	}
}
