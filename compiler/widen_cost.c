// SPDX-License-Identifier: MIT
/*
 * For widening: estimates whether a region gains by it. The unit is one simple instruction.
 *
 * It assumes a finished plan. Nothing is known about the data, so each loop is taken to run
 * LOOP_TURNS times, and a work-item to run a fixed share of what its lanes run together. The
 * benchmark's rows "estimate-*" hold the choices against measurement.
 */
#include <llvm-c/Target.h>
#include <string.h>

#include "widen.h"

#define LOOP_TURNS 8

/* Of a block that has a mask, the share of the lanes that are in it. */
#define BUSY_SHARE 0.6

/* Of the arithmetic on ids outside loops, the share that scalar code is left with. */
#define INDEX_SHARE 0.4

/* A branch that goes by the data is often mispredicted. This is its mean cost. */
#define BRANCH_COST 6

#define DIVISION_COST 16
#define CALL_COST 30
#define GUESS_COST 3
#define LOCKED_COST 30
#define MASKED_LOAD_COST 2
#define MASKED_STORE_COST 12
#define INTERLEAVE_COST 6

/* For each lane: moving an operand out of a vector and a result back in, and the loop round that. */
#define TURN_COST 4
#define GATHER_COST 4
#define SCATTER_COST 5

static bool is_access(LLVMValueRef instruction)
{
	return LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction);
}

/* How many registers @count values of @type fill, and at least one. */
static double registers_for(const struct ferry_unit *u, LLVMTypeRef type, unsigned int count)
{
	if (!LLVMTypeIsSized(type))
		return 1;
	return MAX(1.0,
		   (double)LLVMSizeOfTypeInBits(u->layout, type) * count / u->target->vector_bits);
}

double ferry_unit_cost(const struct ferry_unit *u, LLVMValueRef instruction)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);

	if (opcode == LLVMPHI || opcode == LLVMFreeze || opcode == LLVMBitCast ||
	    opcode == LLVMAlloca)
		return 0;
	if (opcode == LLVMFDiv || g_str_has_prefix(ir_callee(instruction), "llvm.sqrt.") ||
	    (ir_is_division(instruction) && !LLVMIsConstant(LLVMGetOperand(instruction, 1))))
		return DIVISION_COST;
	if (opcode == LLVMAtomicRMW)
		return LLVMIsAtomicSingleThread(instruction) ? 3 : LOCKED_COST;
	if (opcode == LLVMFRem || (opcode == LLVMCall && !ferry_works_on_vectors(u, instruction)))
		return ferry_maths_cost(u, instruction) ?: CALL_COST;
	return ferry_maths_cost(u, instruction) ?: 1;
}

static double access_cost(const struct ferry_plan *plan, const struct ferry_wide_block *block,
			  LLVMValueRef access)
{
	double registers = registers_for(plan->u, ir_access_type(access), plan->lanes);
	bool masked = ferry_block_is_masked(block);

	if (ferry_run_of(plan, block, access).count)
		return registers * (INTERLEAVE_COST + (masked ? MASKED_STORE_COST : 1));
	if (masked)
		registers *= LLVMIsAStoreInst(access) ? MASKED_STORE_COST : MASKED_LOAD_COST;
	switch (ferry_access_of(plan, access)) {
	case FERRY_ACCESS_GATHER:
		return (LLVMIsAStoreInst(access) ? SCATTER_COST : GATHER_COST) * plan->lanes;
	case FERRY_ACCESS_SPREAD:
		return 2 * FERRY_WIDE_MAX_SPREAD * registers;
	default:
		return registers;
	}
}

/* Whether the code generator takes the vector apart for it. */
static bool goes_by_lane(const struct ferry_unit *u, LLVMValueRef instruction)
{
	if (LLVMIsACallInst(instruction))
		return !ferry_works_on_vectors(u, instruction);
	if (LLVMGetInstructionOpcode(instruction) == LLVMFRem)
		return !ferry_maths_cost(u, instruction);
	return ir_is_division(instruction) && !LLVMIsConstant(LLVMGetOperand(instruction, 1)) &&
	       !ferry_divides_as_doubles(u, instruction);
}

static double wide_cost(const struct ferry_plan *plan, const struct ferry_wide_block *block,
			LLVMValueRef instruction, double busy)
{
	double unit = ferry_unit_cost(plan->u, instruction);

	if (ferry_needs_turns(instruction))
		return (unit + TURN_COST) * plan->lanes * busy;
	if (ferry_is_guessed(plan, instruction))
		return unit + GUESS_COST;
	if (ferry_shape_of(plan, instruction).kind != FERRY_SHAPE_VARYING)
		return unit;
	if (is_access(instruction))
		return access_cost(plan, block, instruction);
	if (goes_by_lane(plan->u, instruction))
		return (unit + TURN_COST) * plan->lanes;
	/* The masks for both ways, and a test for lanes in them. */
	if (LLVMIsABranchInst(instruction))
		return 4;
	/* Where lanes join, a phi is a blend. */
	return MAX(unit, LLVMIsAPHINode(instruction) ? 1 : 0) *
	       registers_for(plan->u, LLVMTypeOf(instruction), plan->lanes);
}

/* In a loop over work-items, LLVM hoists what is uniform, and steps what is strided along. */
static double scalar_cost(const struct ferry_plan *plan, const struct ferry_wide_block *block,
			  LLVMValueRef instruction)
{
	double unit = ferry_unit_cost(plan->u, instruction);

	if (block->depth || ferry_is_guessed(plan, instruction) ||
	    ferry_shape_of(plan, instruction).kind == FERRY_SHAPE_VARYING)
		return unit;
	return unit * INDEX_SHARE;
}

static unsigned int count_work(LLVMValueRef function)
{
	unsigned int count = 0;

	for_each_block(block, function)
		for_each_instruction(instruction, block)
			count++;
	return count;
}

struct ferry_estimate ferry_estimate(const struct ferry_plan *plan, LLVMValueRef region)
{
	/* The plan has the region's own vectors in pieces, which the region does at one go. */
	double packing = MIN(1.0, (double)count_work(region) / count_work(plan->function));
	double scalar = 0, wide = 0;

	for (unsigned int i = 0; i < plan->count; i++) {
		const struct ferry_wide_block *block = &plan->blocks[i];
		double busy = ferry_block_is_masked(block) ? BUSY_SHARE : 1, turns = 1;

		for (unsigned int depth = 0; depth < block->depth; depth++)
			turns *= LOOP_TURNS;
		for_each_instruction(instruction, block->block) {
			scalar += turns * busy * scalar_cost(plan, block, instruction) * packing;
			wide += turns * wide_cost(plan, block, instruction, busy);
		}
		if (block->splits && !block->depth)
			scalar += busy * BRANCH_COST;
	}
	return (struct ferry_estimate){ scalar, wide / plan->lanes };
}
