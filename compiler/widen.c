// SPDX-License-Identifier: MIT
/*
 * For the "loops" pass: decides whether a region is widened (widen.h), and by how many lanes.
 *
 * It assumes a region's function, and leaves that as it is. It widens only what lanes can do in
 * step: no call, atomic operation or volatile access, and no irreducible loop. Only the lanes of a
 * sub-group, which have to stay together, take turns at the first three.
 *
 *	out[id] = in[id] * n;	=>	store <8 x i32> (load <8 x i32> (in + id) * splat(n)), out + id
 */
#include <llvm-c/Target.h>

#include "ferry_sub_group.h"
#include "group.h"
#include "widen.h"

#define MIN_LANES 4
#define LANE_BITS 32

/* A longer region has too many values to keep each in two registers. */
#define MAX_PAIRED_INSTRUCTIONS 64

/* Longer regions take long to compile once widened, and mostly spill. */
#define MAX_INSTRUCTIONS 8000

/* The lanes' private memory, which comes on top of the scalar region's. */
#define MAX_PRIVATE_BYTES 16384

/* A loop is taken to run this many times. */
#define LOOP_WEIGHT 8

static bool can_widen_access(const struct ferry_plan *plan, LLVMValueRef access)
{
	LLVMTypeRef type = ir_access_type(access);

	/* Lanes in step could wait for each other for ever. */
	if (LLVMGetVolatile(access) || LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic)
		return false;
	if (ferry_shape_of(plan, access).kind == FERRY_SHAPE_UNIFORM)
		return true;
	return ir_is_scalar(type) && (ferry_access_of(plan, access) == FERRY_ACCESS_SCALAR ||
				      LLVMSizeOfTypeInBits(plan->u->layout, type) ==
					      8 * LLVMABISizeOfType(plan->u->layout, type));
}

static bool can_widen(const struct ferry_plan *plan, LLVMValueRef instruction)
{
	if (ir_is_meeting(instruction))
		return true;
	if (ferry_needs_turns(plan, instruction))
		return ir_is_scalar(LLVMTypeOf(instruction)) ||
		       LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMVoidTypeKind;
	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
		return can_widen_access(plan, instruction);
	if (LLVMIsATerminatorInst(instruction) || ir_is_hint(instruction))
		return true;
	if (ferry_shape_of(plan, instruction).kind == FERRY_SHAPE_UNIFORM)
		return !llvm_has_side_effects(instruction) || LLVMIsAFenceInst(instruction);
	if (!ir_is_scalar(LLVMTypeOf(instruction)))
		return false;
	if (LLVMIsAAllocaInst(instruction))
		return ir_private_bytes(plan->u, instruction) <= MAX_PRIVATE_BYTES;
	if (LLVMIsACallInst(instruction))
		return plan->is_sub_group || ferry_works_on_vectors(instruction);
	return ir_is_scalar(LLVMTypeOf(LLVMGetOperand(instruction, 0))) &&
	       !LLVMIsAAtomicRMWInst(instruction);
}

/* In units of one scalar instruction. */
static double wide_cost(const struct ferry_plan *plan, LLVMValueRef instruction,
			unsigned int vector_bits)
{
	enum ferry_shape_kind kind = ferry_shape_of(plan, instruction).kind;
	bool access = LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction);
	LLVMTypeRef type = access ? ir_access_type(instruction) : LLVMTypeOf(instruction);
	double registers;

	if (kind != FERRY_SHAPE_VARYING || !ir_is_scalar(type))
		return 1;
	registers = MAX(1.0, (double)LLVMSizeOfTypeInBits(plan->u->layout, type) * plan->lanes /
				     vector_bits);
	if (access && ferry_access_of(plan, instruction) == FERRY_ACCESS_GATHER)
		return (LLVMIsAStoreInst(instruction) ? 3.0 : 2.0) * plan->lanes;
	if (access && ferry_access_of(plan, instruction) == FERRY_ACCESS_SPREAD)
		return 2 * FERRY_WIDE_MAX_SPREAD * registers;
	if (ir_is_division(instruction) && !LLVMIsConstant(LLVMGetOperand(instruction, 1)))
		return 2.0 * plan->lanes;
	return 1.5 * registers;
}

/* The region had @original instructions, before its own vectors were taken apart. */
static bool pays(const struct ferry_plan *plan, unsigned int vector_bits, unsigned int original)
{
	double scalar = 0, wide = 0;
	unsigned int count = 0;

	for (unsigned int i = 0; i < plan->count; i++) {
		const struct ferry_wide_block *block = &plan->blocks[i];
		double weight = 1;

		for (unsigned int depth = 0; depth < block->depth; depth++)
			weight *= LOOP_WEIGHT;
		for_each_instruction(instruction, block->block) {
			if (!can_widen(plan, instruction))
				return false;
			count++;
			scalar += weight * plan->lanes;
			wide += weight * wide_cost(plan, instruction, vector_bits);
		}
	}
	return count <= MAX_INSTRUCTIONS &&
	       (plan->is_sub_group || wide < scalar * MIN(1.0, (double)original / count));
}

/* A short loop that all lanes take in step waits for its own results, so two vectors overlap. */
static bool is_bound_by_latency(const struct ferry_plan *plan)
{
	bool loops = false;

	for (unsigned int i = 0; i < plan->count; i++) {
		const struct ferry_wide_block *block = &plan->blocks[i];

		if (block->depth && ferry_block_is_masked(block))
			return false;
		loops |= block->depth;
	}
	return loops;
}

/* Sends the lanes that are no work-items straight to the region's end. */
static void leave_out_absent_lanes(struct ferry_plan *plan, unsigned int dimension)
{
	LLVMBasicBlockRef start = LLVMGetEntryBasicBlock(plan->function), from[2], end;
	g_autoptr(GPtrArray) instructions = ir_instructions(plan->function);
	struct ferry_unit *u = plan->u;
	LLVMValueRef last = NULL, exits[2], exit, size;

	/* The region has been widened as a whole, so it has one return. */
	for_each_value(instruction, instructions)
		last = LLVMIsAReturnInst(instruction) ?: last;
	from[0] = LLVMGetInstructionParent(last);
	from[1] = LLVMInsertBasicBlockInContext(u->context, start, "");
	exits[0] = LLVMGetOperand(last, 0);
	exits[1] = ir_int(u->i32, FERRY_REGION_END);
	end = llvm_split_block(last);

	LLVMPositionBuilderBefore(u->builder, last);
	LLVMSetCurrentDebugLocation2(u->builder, NULL);
	exit = LLVMBuildPhi(u->builder, u->i32, "");
	LLVMAddIncoming(exit, exits, from, 2);
	LLVMSetOperand(last, 0, exit);

	LLVMPositionBuilderAtEnd(u->builder, from[1]);
	plan->is_partial = true;
	size = ir_local_size(u, LLVMGetParam(plan->function, FERRY_BODY_ITEM), dimension);
	LLVMBuildCondBr(u->builder, LLVMBuildICmp(u->builder, LLVMIntULT, plan->lane_id, size, ""),
			start, end);
}

enum purpose {
	FOR_SPEED,
	FOR_SUB_GROUP,
	FOR_PARTIAL_SUB_GROUP,
};

static bool suits(const struct ferry_plan *plan, enum purpose purpose)
{
	if (purpose == FOR_SPEED)
		return plan->lanes * LANE_BITS <= plan->u->target->vector_bits ||
		       is_bound_by_latency(plan);
	/* What holds for all the lanes holds for some of them. */
	return purpose == FOR_PARTIAL_SUB_GROUP || ferry_keeps_meetings(plan);
}

/* Returns the widened region, or NULL. */
static LLVMValueRef try_lanes(struct ferry_unit *u, LLVMValueRef region, struct ferry_wide wide,
			      enum purpose purpose)
{
	g_autoptr(GPtrArray) original = ir_instructions(region);
	g_autoptr(GHashTable) shapes = ir_map_new(g_free);
	struct ferry_plan plan = {
		.u = u, .shapes = shapes, .lanes = wide.lanes, .is_sub_group = purpose != FOR_SPEED
	};
	LLVMValueRef function = NULL;

	plan.function = llvm_scalarised_copy(region);
	llvm_run_function_passes(plan.function, "early-cse,adce,lowerswitch,loop-simplify,lcssa");
	plan.lane_id = LLVMGetParam(plan.function, FERRY_BODY_LOCAL_ID + wide.dimension);
	if (purpose == FOR_PARTIAL_SUB_GROUP)
		leave_out_absent_lanes(&plan, wide.dimension);
	if (ferry_order_blocks(&plan)) {
		while (ferry_update_shapes(&plan) || ferry_update_flow(&plan))
			;
		ferry_find_mask_sources(&plan);
		if (suits(&plan, purpose) && pays(&plan, u->target->vector_bits, original->len))
			function = ferry_emit_wide(&plan);
	}
	g_free(plan.blocks);
	LLVMDeleteFunction(plan.function);
	return function;
}

/* Too few to widen on 32-bit cores, since shapes are worked out for 64-bit addresses. */
static unsigned int lanes_of_one_vector(const struct ferry_unit *u)
{
	return u->size == u->i64 ? u->target->vector_bits / LANE_BITS : 0;
}

static unsigned int first_dimension(const struct ferry_unit *u)
{
	unsigned int d = 0;

	while (d < 2 && u->local_size[d] == 1)
		d++;
	return d;
}

struct ferry_wide ferry_widen_sub_group(struct ferry_unit *u, LLVMValueRef region)
{
	struct ferry_wide wide = { .dimension = first_dimension(u), .lanes = FERRY_SUB_GROUP_SIZE };
	size_t row = u->local_size[wide.dimension];
	bool whole = row % wide.lanes == 0 && !ir_is_non_uniform(u, wide.dimension);

	/* The lanes lie in one row, so a sub-group must not run on into the next. */
	if (lanes_of_one_vector(u) < MIN_LANES || !row ||
	    (!whole && row != u->local_size[0] * u->local_size[1] * u->local_size[2]))
		return wide;
	wide.function = try_lanes(u, region, wide, FOR_SUB_GROUP);
	if (wide.function && !whole) {
		wide.partial = try_lanes(u, region, wide, FOR_PARTIAL_SUB_GROUP);
		if (!wide.partial)
			wide.function = NULL;
	}
	return wide;
}

struct ferry_wide ferry_widen(struct ferry_unit *u, LLVMValueRef region)
{
	g_autoptr(GPtrArray) instructions = ir_instructions(region);
	unsigned int one_vector = lanes_of_one_vector(u);
	struct ferry_wide wide = { .lanes = MIN(2 * one_vector, FERRY_WIDE_MAX_LANES) };
	size_t size;

	if (one_vector < MIN_LANES)
		return wide;
	wide.dimension = first_dimension(u);

	/* 0 if the kernel is to serve any local size. */
	size = u->local_size[wide.dimension];
	if (instructions->len <= MAX_PAIRED_INSTRUCTIONS && size && size % wide.lanes == 0)
		wide.function = try_lanes(u, region, wide, FOR_SPEED);
	if (wide.function)
		return wide;

	do
		wide.lanes /= 2;
	while (size && wide.lanes > size);
	if (wide.lanes >= MIN_LANES && instructions->len <= MAX_INSTRUCTIONS)
		wide.function = try_lanes(u, region, wide, FOR_SPEED);
	return wide;
}
