// SPDX-License-Identifier: MIT
/*
 * For widening: works out how each value of a region runs from lane to lane.
 *
 * It assumes scalar values, loops in LCSSA form, and a first lane whose id is a multiple of the
 * number of lanes. A strided value is exactly the first lane's plus the lane's number times the
 * stride, in its own type's wrapping arithmetic, unless it counts a wrap:
 *
 *	%id				stride 1
 *	%i = add i32 %base, %id		stride 1
 *	%x = zext i32 %i to i64		stride 1, one wrap: 4294967295 may be followed by 0
 *	%p = getelementptr i32, %in, %x	stride 4, one wrap
 */
#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>

#include "group.h"
#include "sub_groups.h"
#include "widen.h"

/* With no larger a stride, a 32-bit index cannot wrap twice within the lanes. */
#define MAX_EXTENDED_STRIDE 1024

static const struct ferry_shape uniform = { .kind = FERRY_SHAPE_UNIFORM };
static const struct ferry_shape varying = { .kind = FERRY_SHAPE_VARYING };

static struct ferry_shape strided(uint64_t stride, bool aligned)
{
	return stride ? (struct ferry_shape){ FERRY_SHAPE_STRIDED, (int64_t)stride, aligned, 0,
					      NULL } :
			varying;
}

struct ferry_shape ferry_shape_of(const struct ferry_plan *plan, LLVMValueRef value)
{
	const struct ferry_shape *shape = g_hash_table_lookup(plan->shapes, value);

	if (shape)
		return *shape;
	if (value == plan->lane_id)
		return strided(1, true);
	return LLVMIsAInstruction(value) ? (struct ferry_shape){ FERRY_SHAPE_UNKNOWN } : uniform;
}

static struct ferry_shape operand_shape(const struct ferry_plan *plan, LLVMValueRef instruction,
					int operand)
{
	return ferry_shape_of(plan, LLVMGetOperand(instruction, operand));
}

bool ferry_is_guessed(const struct ferry_plan *plan, LLVMValueRef instruction)
{
	return g_hash_table_contains(plan->guessed, instruction) &&
	       ferry_shape_of(plan, instruction).kind != FERRY_SHAPE_VARYING;
}

static struct ferry_shape merge(struct ferry_shape a, struct ferry_shape b)
{
	if (a.kind == FERRY_SHAPE_UNKNOWN || b.kind == FERRY_SHAPE_UNKNOWN)
		return a.kind == FERRY_SHAPE_UNKNOWN ? b : a;
	a.aligned &= b.aligned;
	a.wraps = MAX(a.wraps, b.wraps);
	if (a.extended_in != b.extended_in)
		a.extended_in = NULL;
	return a.kind == b.kind && a.stride == b.stride ? a : varying;
}

static bool constant_operand(LLVMValueRef instruction, uint64_t *value)
{
	LLVMValueRef constant = LLVMIsAConstantInt(LLVMGetOperand(instruction, 1));

	if (constant)
		*value = LLVMConstIntGetSExtValue(constant);
	return constant;
}

/* A zero extension, or the mask that LLVM writes for one. */
static bool extends_unsigned(LLVMValueRef instruction)
{
	uint64_t mask;

	if (LLVMGetInstructionOpcode(instruction) != LLVMAnd)
		return LLVMIsAZExtInst(instruction);
	return constant_operand(instruction, &mask) && mask == UINT32_MAX;
}

static struct ferry_shape extended(struct ferry_shape shape)
{
	int64_t stride = (int32_t)shape.stride;

	return llabs(stride) <= MAX_EXTENDED_STRIDE ? strided(stride, shape.aligned) : varying;
}

static struct ferry_shape address_shape(const struct ferry_plan *plan, LLVMValueRef gep)
{
	LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
	uint64_t stride = operand_shape(plan, gep, 0).stride;

	for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
		LLVMValueRef index = LLVMGetOperand(gep, i);
		struct ferry_shape shape = ferry_shape_of(plan, index);

		if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind)
			type = LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(index));
		else if (i > 1)
			type = LLVMGetElementType(type);
		if (shape.stride && LLVMTypeOf(index) != plan->u->i64)
			return varying;
		stride += shape.stride * LLVMABISizeOfType(plan->u->layout, type);
	}
	return strided(stride, false);
}

static bool is_multiple_of_lanes(const struct ferry_plan *plan, LLVMValueRef value)
{
	return llvm_trailing_zeros(value, plan->u->module) >=
	       (unsigned int)__builtin_ctz(plan->lanes);
}

/* The lanes of an aligned value differ in their lowest bits only. Kernels split ids that way. */
static struct ferry_shape split_id_shape(const struct ferry_plan *plan, LLVMValueRef instruction,
					 uint64_t constant)
{
	uint64_t low = constant & (plan->lanes - 1);

	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMAnd:
		if (low == plan->lanes - 1)
			return strided(1, true);
		return low ? varying : uniform;
	case LLVMLShr:
	case LLVMAShr:
		return constant >= (uint64_t)__builtin_ctz(plan->lanes) ? uniform : varying;
	case LLVMUDiv:
		return low ? varying : uniform;
	case LLVMURem:
		return low ? varying : strided(1, true);
	default:
		return varying;
	}
}

static struct ferry_shape binary_shape(const struct ferry_plan *plan, LLVMValueRef instruction)
{
	struct ferry_shape a = operand_shape(plan, instruction, 0);
	struct ferry_shape b = operand_shape(plan, instruction, 1);
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	uint64_t constant;

	if (opcode == LLVMAdd) {
		LLVMValueRef other = LLVMGetOperand(instruction, a.aligned);

		return strided((uint64_t)a.stride + b.stride,
			       (a.aligned || b.aligned) && !(a.stride && b.stride) &&
				       is_multiple_of_lanes(plan, other));
	}
	if (opcode == LLVMSub)
		return strided((uint64_t)a.stride - b.stride, false);
	if (!constant_operand(instruction, &constant))
		return varying;
	if (opcode == LLVMMul)
		return strided(a.stride * constant, false);
	if (opcode == LLVMShl && constant < 64)
		return strided((uint64_t)a.stride << constant, false);
	if (opcode == LLVMXor && constant == UINT64_MAX)
		return strided(-(uint64_t)a.stride, false);
	if (a.aligned)
		return split_id_shape(plan, instruction, constant);
	if (extends_unsigned(instruction))
		return extended(a);
	/* A shift up and back by 32 is a sign extension, which may be folded with a scale. */
	if (opcode == LLVMAShr && constant <= 32 && LLVMTypeOf(instruction) == plan->u->i64 &&
	    !(uint32_t)a.stride && llabs(a.stride >> 32) <= MAX_EXTENDED_STRIDE)
		return strided(a.stride >> constant, false);
	return varying;
}

/* Aligned lanes lie on one side of a multiple of their number, as in "for (i = id; i < 1024; ...)". */
static bool lanes_compare_alike(const struct ferry_plan *plan, LLVMValueRef compare)
{
	LLVMValueRef bound = LLVMGetOperand(compare, 1);

	if (!ferry_compares_in_order(plan, compare) || !operand_shape(plan, compare, 0).aligned)
		return false;
	switch (LLVMGetICmpPredicate(compare)) {
	case LLVMIntULT:
	case LLVMIntSLT:
	case LLVMIntUGE:
	case LLVMIntSGE:
		return is_multiple_of_lanes(plan, bound);
	default:
		return LLVMIsAConstantInt(bound) &&
		       (LLVMConstIntGetZExtValue(bound) + 1) % plan->lanes == 0;
	}
}

bool ferry_compares_in_order(const struct ferry_plan *plan, LLVMValueRef compare)
{
	struct ferry_shape a = operand_shape(plan, compare, 0), b = operand_shape(plan, compare, 1);

	return LLVMGetICmpPredicate(compare) != LLVMIntEQ &&
	       LLVMGetICmpPredicate(compare) != LLVMIntNE &&
	       ((a.kind == FERRY_SHAPE_STRIDED && a.aligned && b.kind == FERRY_SHAPE_UNIFORM) ||
		(b.kind == FERRY_SHAPE_STRIDED && b.aligned && a.kind == FERRY_SHAPE_UNIFORM));
}

/* The shape of an instruction whose operands are strided or uniform, and not all uniform. */
static struct ferry_shape strided_shape(const struct ferry_plan *plan, LLVMValueRef instruction)
{
	struct ferry_shape first = operand_shape(plan, instruction, 0);
	LLVMTypeRef type = LLVMTypeOf(instruction);

	if (LLVMIsAICmpInst(instruction))
		return lanes_compare_alike(plan, instruction) ? uniform : varying;
	/* Narrow integers wrap too readily, unless the lanes are known not to straddle that. */
	if (type != plan->u->i32 && type != plan->u->i64 && type != plan->u->ptr &&
	    (!first.aligned ||
	     (type != plan->u->i8 && type != LLVMInt16TypeInContext(plan->u->context))))
		return varying;

	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMGetElementPtr:
		return address_shape(plan, instruction);
	case LLVMTrunc:
	case LLVMFreeze:
		return first;
	case LLVMZExt:
	case LLVMSExt:
		return first.aligned || LLVMTypeOf(LLVMGetOperand(instruction, 0)) == plan->u->i32 ?
			       extended(first) :
			       varying;
	case LLVMSelect:
		return first.kind == FERRY_SHAPE_UNIFORM ?
			       merge(operand_shape(plan, instruction, 1),
				     operand_shape(plan, instruction, 2)) :
			       varying;
	default:
		return LLVMIsABinaryOperator(instruction) ? binary_shape(plan, instruction) :
							    varying;
	}
}

bool ferry_may_wrap(const struct ferry_plan *plan, LLVMValueRef instruction)
{
	bool extends = extends_unsigned(instruction) || LLVMIsASExtInst(instruction) ||
		       LLVMGetInstructionOpcode(instruction) == LLVMAShr;

	/* The lanes of an aligned value never straddle a power of two. */
	return extends && !operand_shape(plan, instruction, 0).aligned;
}

static struct ferry_shape with_wraps(const struct ferry_plan *plan,
				     const struct ferry_wide_block *block, LLVMValueRef instruction,
				     struct ferry_shape shape)
{
	shape.wraps = 0;
	shape.extended_in = NULL;
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		struct ferry_shape operand = operand_shape(plan, instruction, i);

		shape.wraps += operand.wraps;
		shape.extended_in = shape.extended_in ?: operand.extended_in;
	}
	if (ferry_may_wrap(plan, instruction)) {
		shape.wraps++;
		shape.extended_in = block;
	}
	/* A truncation drops a leap by a multiple of 2^32. */
	if (LLVMIsATruncInst(instruction) && shape.wraps == 1)
		shape.wraps = 0;

	shape.wraps = MIN(shape.wraps, FERRY_MANY_WRAPS);
	if (shape.wraps != 1)
		shape.extended_in = NULL;
	return shape;
}

bool ferry_works_on_vectors(const struct ferry_unit *u, LLVMValueRef call)
{
	static const char *const intrinsics[] = {
		"abs",	 "bitreverse", "bswap",	 "ceil",   "copysign",	"ctlz",
		"ctpop", "cttz",       "fabs",	 "floor",  "fma",	"fmuladd",
		"fshl",	 "fshr",       "maxnum", "minnum", "nearbyint", "rint",
		"round", "sadd.sat",   "smax",	 "smin",   "sqrt",	"ssub.sat",
		"trunc", "uadd.sat",   "umax",	 "umin",   "usub.sat",	NULL,
	};
	g_autofree char *name = ir_intrinsic_name(call);

	return name && (g_strv_contains(intrinsics, name) || ferry_maths_cost(u, call));
}

static struct ferry_shape meeting_shape(const struct ferry_plan *plan, LLVMValueRef call)
{
	bool differs = (ferry_meeting_kind(call) & ~FERRY_MEET_ALL) == FERRY_MEET_SHUFFLE &&
		       operand_shape(plan, call, FERRY_MEET_LANE).kind > FERRY_SHAPE_UNIFORM;

	return differs ? varying : uniform;
}

static struct ferry_shape find_shape(const struct ferry_plan *plan,
				     const struct ferry_wide_block *block, LLVMValueRef instruction)
{
	struct ferry_shape shape = { FERRY_SHAPE_UNKNOWN };
	enum ferry_shape_kind widest = FERRY_SHAPE_UNIFORM;

	if (LLVMIsAAllocaInst(instruction))
		return strided(ir_private_bytes(plan->u, instruction), false);
	if (ir_is_meeting(instruction))
		return meeting_shape(plan, instruction);
	if (ferry_needs_turns(instruction))
		return varying;
	if (LLVMIsAPHINode(instruction)) {
		for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
			shape = merge(shape, operand_shape(plan, instruction, i));
		shape.extended_in = NULL;
		return block->joins ? varying : shape;
	}
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		widest = MAX(widest, operand_shape(plan, instruction, i).kind);
	if (widest != FERRY_SHAPE_STRIDED)
		return widest == FERRY_SHAPE_UNIFORM ? uniform : varying;

	shape = strided_shape(plan, instruction);
	if (shape.kind == FERRY_SHAPE_VARYING && !ferry_block_is_masked(block) &&
	    g_hash_table_contains(plan->guessable, instruction)) {
		g_hash_table_add(plan->guessed, instruction);
		return ferry_guess_shape(plan, instruction);
	}
	return shape.kind == FERRY_SHAPE_STRIDED ? with_wraps(plan, block, instruction, shape) :
						   shape;
}

bool ferry_update_shapes(struct ferry_plan *plan)
{
	bool changed = false;

	for (unsigned int i = 0; i < plan->count; i++) {
		for_each_instruction(instruction, plan->blocks[i].block) {
			struct ferry_shape old = ferry_shape_of(plan, instruction);
			struct ferry_shape now =
				merge(old, find_shape(plan, &plan->blocks[i], instruction));

			if (now.kind == old.kind && now.aligned == old.aligned &&
			    now.wraps == old.wraps && now.extended_in == old.extended_in)
				continue;
			g_hash_table_insert(plan->shapes, instruction,
					    g_memdup2(&now, sizeof(now)));
			changed = true;
		}
	}
	return changed;
}

enum ferry_access ferry_access_of(const struct ferry_plan *plan, LLVMValueRef access)
{
	struct ferry_shape address = ferry_shape_of(plan, ir_access_address(access));
	int64_t bytes = (int64_t)LLVMABISizeOfType(plan->u->layout, ir_access_type(access));

	if (address.kind == FERRY_SHAPE_UNIFORM)
		return FERRY_ACCESS_SCALAR;
	if (address.kind == FERRY_SHAPE_VARYING || address.stride % bytes ||
	    address.stride / bytes > FERRY_WIDE_MAX_SPREAD || address.stride / bytes < -1)
		return FERRY_ACCESS_GATHER;
	if (address.stride == bytes)
		return FERRY_ACCESS_VECTOR;
	/* It would be several masked stores, which some such CPUs take dozens of cycles for. */
	if (LLVMIsAStoreInst(access) && address.stride != -bytes &&
	    !plan->u->target->has_mask_registers)
		return FERRY_ACCESS_GATHER;
	return FERRY_ACCESS_SPREAD;
}

/*
 * A single wrap puts the lanes before it and those after it 4 GiB or more apart, less the stride.
 * With small buffers no object is that large, so all lanes that make the access lie on one side. It
 * is then enough that the addresses are counted from one of them. That is so if there is no mask,
 * or if the extension had the same mask (wide_extend()).
 */
bool ferry_needs_wrap_test(const struct ferry_plan *plan, const struct ferry_wide_block *block,
			   LLVMValueRef access)
{
	struct ferry_shape address = ferry_shape_of(plan, ir_access_address(access));
	const struct ferry_unit *u = plan->u;
	bool small = u->options->small_buffers ||
		     u->target->window_bytes <= FERRY_SMALL_BUFFER_BYTES;

	if (address.kind != FERRY_SHAPE_STRIDED || !address.wraps)
		return false;
	if (!small || address.wraps > 1 ||
	    (uint64_t)address.stride + FERRY_SMALL_BUFFER_BYTES / 2 > FERRY_SMALL_BUFFER_BYTES)
		return true;
	return ferry_block_is_masked(block) &&
	       (!address.extended_in || address.extended_in->mask_from != block->mask_from);
}
