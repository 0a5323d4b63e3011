// SPDX-License-Identifier: MIT
/*
 * For the "loops" pass: decides whether a region is widened (widen.h), and by how many lanes.
 *
 * It assumes a region's function, and leaves that as it is. It widens only what lanes can do in
 * step: no call, atomic operation or volatile access, and no irreducible loop.
 *
 *	out[id] = in[id] * n;	=>	store <8 x i32> (load <8 x i32> (in + id) * splat(n)), out + id
 */
#include <llvm-c/Target.h>
#include <string.h>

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

static bool works_by_lane(LLVMValueRef call)
{
	static const char *const intrinsics[] = {
		"abs",	 "bitreverse", "bswap",	 "ceil",   "copysign",	"ctlz",
		"ctpop", "cttz",       "fabs",	 "floor",  "fma",	"fmuladd",
		"fshl",	 "fshr",       "maxnum", "minnum", "nearbyint", "rint",
		"round", "sadd.sat",   "smax",	 "smin",   "sqrt",	"ssub.sat",
		"trunc", "uadd.sat",   "umax",	 "umin",   "usub.sat",	NULL,
	};
	const char *name = ir_callee(call), *type = strrchr(name, '.');
	g_autofree char *base = NULL;

	if (!g_str_has_prefix(name, "llvm.") || type < name + strlen("llvm."))
		return false;
	name += strlen("llvm.");
	base = g_strndup(name, type - name);
	return g_strv_contains(intrinsics, base);
}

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
		return works_by_lane(instruction);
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
	return count <= MAX_INSTRUCTIONS && wide < scalar * MIN(1.0, (double)original / count);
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

/* Returns the widened region, or NULL. */
static LLVMValueRef try_lanes(struct ferry_unit *u, LLVMValueRef region, struct ferry_wide wide,
			      unsigned int original)
{
	unsigned int vector_bits = u->target->vector_bits;
	g_autoptr(GHashTable) shapes = ir_map_new(g_free);
	struct ferry_plan plan = { .u = u, .shapes = shapes, .lanes = wide.lanes };
	LLVMValueRef function = NULL;

	plan.function = llvm_scalarised_copy(region);
	llvm_run_function_passes(plan.function, "early-cse,adce,lowerswitch,loop-simplify,lcssa");
	plan.lane_id = LLVMGetParam(plan.function, FERRY_BODY_LOCAL_ID + wide.dimension);
	if (ferry_order_blocks(&plan)) {
		while (ferry_update_shapes(&plan) || ferry_update_flow(&plan))
			;
		ferry_find_mask_sources(&plan);
		if ((wide.lanes * LANE_BITS <= vector_bits || is_bound_by_latency(&plan)) &&
		    pays(&plan, vector_bits, original))
			function = ferry_emit_wide(&plan);
	}
	g_free(plan.blocks);
	LLVMDeleteFunction(plan.function);
	return function;
}

struct ferry_wide ferry_widen(struct ferry_unit *u, LLVMValueRef region)
{
	g_autoptr(GPtrArray) instructions = ir_instructions(region);
	unsigned int one_vector = u->target->vector_bits / LANE_BITS;
	struct ferry_wide wide = { .lanes = MIN(2 * one_vector, FERRY_WIDE_MAX_LANES) };
	size_t size;

	if (one_vector < MIN_LANES)
		return wide;
	while (wide.dimension < 2 && u->local_size[wide.dimension] == 1)
		wide.dimension++;

	/* 0 if the kernel is to serve any local size. */
	size = u->local_size[wide.dimension];
	if (instructions->len <= MAX_PAIRED_INSTRUCTIONS && size && size % wide.lanes == 0)
		wide.function = try_lanes(u, region, wide, instructions->len);
	if (wide.function)
		return wide;

	do
		wide.lanes /= 2;
	while (size && wide.lanes > size);
	if (wide.lanes >= MIN_LANES && instructions->len <= MAX_INSTRUCTIONS)
		wide.function = try_lanes(u, region, wide, instructions->len);
	return wide;
}
