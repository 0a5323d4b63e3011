// SPDX-License-Identifier: MIT
/*
 * For the "loops" pass: decides whether a region is widened (widen.h), and by how many lanes.
 *
 * It assumes a region's function, and leaves that as it is. It widens only what lanes can do in
 * step: no irreducible loop, and none in which they may wait for each other.
 *
 *	out[id] = in[id] * n;	=>	store <8 x i32> (load <8 x i32> (in + id) * splat(n)), out + id
 */
#include <llvm-c/Target.h>
#include <math.h>

#include "ferry_sub_group.h"
#include "group.h"
#include "widen.h"

#define MIN_LANES 4
#define LANE_BITS 32

/* A longer region, with loops or without, has too many values to keep each in two registers. */
#define MAX_PAIRED_IN_LOOPS 64
#define MAX_PAIRED_INSTRUCTIONS 200

/* Four vectors fit the registers if the loops have no more instructions whose lanes differ. */
#define MAX_QUADRUPLED_IN_LOOPS 6

/* Two divisions, or one call of the library's maths, in widen_cost.c's unit. */
#define MIN_SLOW_COST 30

/* Longer regions take long to compile once widened, and mostly spill. */
#define MAX_INSTRUCTIONS 8000

/* A copy with guesses takes as long again to compile, so it must be short and clearly faster. */
#define MAX_GUESSING_INSTRUCTIONS 1000
#define MIN_GUESS_GAIN 1.1

/* The lanes' private memory, which comes on top of the scalar region's. */
#define MAX_PRIVATE_BYTES 16384

static bool can_widen_access(const struct ferry_plan *plan, LLVMValueRef access)
{
	LLVMTypeRef type = ir_access_type(access);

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
	if (ferry_needs_turns(instruction))
		return ir_is_scalar(LLVMTypeOf(instruction)) ||
		       LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMVoidTypeKind;
	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
		return can_widen_access(plan, instruction);
	if (LLVMIsATerminatorInst(instruction) || ir_is_hint(instruction))
		return true;
	if (ferry_shape_of(plan, instruction).kind == FERRY_SHAPE_UNIFORM)
		return true;
	if (!ir_is_scalar(LLVMTypeOf(instruction)))
		return false;
	if (LLVMIsAAllocaInst(instruction))
		return ir_private_bytes(plan->u, instruction) <= MAX_PRIVATE_BYTES;
	return LLVMIsACallInst(instruction) ||
	       ir_is_scalar(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
}

static bool can_widen_all(const struct ferry_plan *plan)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < plan->count; i++) {
		for_each_instruction(instruction, plan->blocks[i].block) {
			if (++count <= MAX_INSTRUCTIONS && can_widen(plan, instruction))
				continue;
			if (plan->u->options->dump) {
				g_printerr("; widening stops at instruction %u:", count);
				LLVMDumpValue(instruction);
				g_printerr("\n");
			}
			return false;
		}
	}
	return true;
}

/* Too few to widen on 32-bit cores, since shapes are worked out for 64-bit addresses. */
static unsigned int lanes_of_one_vector(const struct ferry_unit *u)
{
	return u->size == u->i64 ? u->target->vector_bits / LANE_BITS : 0;
}

/*
 * A short loop that all lanes take in step waits for its own results, and so does a chain of slow
 * operations. Two vectors overlap there, or four.
 */
static bool is_bound_by_latency(const struct ferry_plan *plan, LLVMValueRef region)
{
	g_autoptr(GPtrArray) instructions = ir_instructions(region);
	unsigned int in_loops = 0;
	bool loops = false;
	double slow = 0;

	for (unsigned int i = 0; i < plan->count; i++) {
		const struct ferry_wide_block *block = &plan->blocks[i];

		if (block->depth && ferry_block_is_masked(block))
			return false;
		loops |= block->depth;
		for_each_instruction(instruction, block->block) {
			if (ferry_shape_of(plan, instruction).kind != FERRY_SHAPE_VARYING)
				continue;
			in_loops += !!block->depth;
			if (LLVMTypeOf(instruction) == LLVMFloatTypeInContext(plan->u->context))
				slow += MAX(ferry_unit_cost(plan->u, instruction) - 1, 0);
		}
	}
	if (plan->lanes > 2 * lanes_of_one_vector(plan->u) &&
	    (!in_loops || in_loops > MAX_QUADRUPLED_IN_LOOPS))
		return false;
	return loops ? instructions->len <= MAX_PAIRED_IN_LOOPS : slow >= MIN_SLOW_COST;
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

static struct ferry_plan new_plan(struct ferry_unit *u, LLVMValueRef prepared,
				  unsigned int dimension, unsigned int lanes)
{
	return (struct ferry_plan){
		.u = u,
		.function = prepared,
		.lane_id = LLVMGetParam(prepared, FERRY_BODY_LOCAL_ID + dimension),
		.lanes = lanes,
		.shapes = ir_map_new(g_free),
		.guessable = ir_map_new(NULL),
		.guessed = ir_map_new(NULL),
	};
}

static void clear_plan(struct ferry_plan *plan)
{
	g_free(plan->blocks);
	g_hash_table_unref(plan->shapes);
	g_hash_table_unref(plan->guessable);
	g_hash_table_unref(plan->guessed);
}

/* Returns whether the region can be widened by it. */
static bool finish_plan(struct ferry_plan *plan, bool guess)
{
	if (!ferry_order_blocks(plan))
		return false;
	if (guess)
		ferry_find_guessable(plan);
	while (ferry_update_shapes(plan) || ferry_update_flow(plan))
		;
	ferry_find_mask_sources(plan);
	return can_widen_all(plan);
}

static unsigned int first_dimension(const struct ferry_unit *u)
{
	unsigned int d = 0;

	while (d < 2 && u->local_size[d] == 1)
		d++;
	return d;
}

/* Returns the widened region, or NULL. */
static LLVMValueRef try_sub_group(struct ferry_unit *u, LLVMValueRef region, bool partial)
{
	struct ferry_plan plan = new_plan(u, ferry_prepare_region(u, region, true),
					  first_dimension(u), FERRY_SUB_GROUP_SIZE);
	LLVMValueRef function = NULL;

	if (partial)
		leave_out_absent_lanes(&plan, first_dimension(u));
	/* What holds for all the lanes holds for some of them. */
	if (finish_plan(&plan, false) && (partial || ferry_keeps_meetings(&plan)))
		function = ferry_emit_wide(&plan);
	LLVMDeleteFunction(plan.function);
	clear_plan(&plan);
	return function;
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
	wide.function = try_sub_group(u, region, false);
	if (wide.function && !whole) {
		wide.partial = try_sub_group(u, region, true);
		if (!wide.partial)
			wide.function = NULL;
	}
	return wide;
}

/**
 * struct search - The search for the fastest form of a region.
 * @u: The unit.
 * @region: The region.
 * @prepared: What ferry_prepare_region() made of it.
 * @cost: The estimate for the widened form that has been chosen, if any.
 */
struct search {
	struct ferry_unit *u;
	LLVMValueRef region;
	LLVMValueRef prepared;
	double cost;
};

static bool has_guesses(const struct ferry_plan *plan)
{
	for_each_key(instruction,
		     plan->guessed) if (ferry_is_guessed(plan, instruction)) return true;
	return false;
}

static bool pays(struct search *s, const struct ferry_plan *plan, bool guess)
{
	struct ferry_estimate cost = ferry_estimate(plan, s->region);

	if (s->u->options->dump)
		g_printerr("; a work-item costs %.1f, or %.1f in %u lanes%s\n", cost.scalar,
			   cost.wide, plan->lanes, guess ? " with guesses" : "");
	if (s->u->options->widen != FERRY_WIDEN_ALWAYS && cost.wide >= cost.scalar)
		return false;
	if (cost.wide * MIN_GUESS_GAIN >= s->cost)
		return false;
	s->cost = cost.wide;
	return true;
}

/* Returns the widened region, or NULL. */
static LLVMValueRef try_lanes(struct search *s, unsigned int lanes, bool guess)
{
	struct ferry_plan plan = new_plan(s->u, s->prepared, first_dimension(s->u), lanes);
	LLVMValueRef function = NULL;

	if (finish_plan(&plan, guess) && has_guesses(&plan) == guess &&
	    (lanes <= lanes_of_one_vector(s->u) || is_bound_by_latency(&plan, s->region)) &&
	    !ferry_lanes_may_wait(&plan) && pays(s, &plan, guess))
		function = ferry_emit_wide(&plan);
	clear_plan(&plan);
	return function;
}

/* Halves the lanes from @most to @least until they do. Leaves in *@lanes what it took, or @least. */
static LLVMValueRef try_widths(struct search *s, unsigned int most, unsigned int least, bool guess,
			       unsigned int *lanes)
{
	for (*lanes = most; *lanes > least; *lanes /= 2) {
		LLVMValueRef function = try_lanes(s, *lanes, guess);

		if (function)
			return function;
	}
	return try_lanes(s, least, guess);
}

struct ferry_wide ferry_widen(struct ferry_unit *u, LLVMValueRef region)
{
	g_autoptr(GPtrArray) instructions = ir_instructions(region);
	struct ferry_wide wide = { .dimension = first_dimension(u) };
	struct search s = { .u = u, .region = region, .cost = INFINITY };
	/* 0 if the kernel is to serve any local size. */
	size_t size = u->local_size[wide.dimension];
	unsigned int least = MIN(lanes_of_one_vector(u), FERRY_WIDE_MAX_LANES / 2), most;

	while (size && least > size)
		least /= 2;
	if (least < MIN_LANES || instructions->len > MAX_INSTRUCTIONS ||
	    u->options->widen == FERRY_WIDEN_NEVER)
		return wide;
	most = instructions->len <= MAX_PAIRED_INSTRUCTIONS && size ?
		       MIN(4 * least, FERRY_WIDE_MAX_LANES) :
		       least;
	while (most > least && size % most)
		most /= 2;

	s.prepared = ferry_prepare_region(u, region, false);
	wide.function = try_widths(&s, most, least, false, &wide.lanes);
	if (!u->is_long && instructions->len <= MAX_GUESSING_INSTRUCTIONS)
		wide.guess = try_widths(&s, most, wide.lanes, true, &wide.guess_lanes);
	LLVMDeleteFunction(s.prepared);
	return wide;
}
