// SPDX-License-Identifier: MIT
/*
 * For widening: guesses that hold for nearly all vectors, and the tests that check them.
 *
 * Few vectors straddle the end of a range or of a row. So a second copy of a region takes the lanes
 * to agree on a comparison of an id, and a clamped or wrapped id to keep its stride. That spares it
 * masks and gathers. Each guess is tested on all lanes before anything is written. If one is wrong,
 * the copy returns FERRY_REGION_UNDECIDED, and those work-items start again in the general one.
 *
 *	if (id < n)			if (some but not all of ids < n) return UNDECIDED;
 *		out[id % w] = 0;  =>	if (ids % w != first % w + <0, 1, ...>) return UNDECIDED;
 *					if (first < n) store <8 x i32> 0, out + first % w;
 */
#include <stdlib.h>

#include "group.h"
#include "widen_lanes.h"

/* All that comes before a wrong guess is wasted. This is the most, in widen_cost.c's unit. */
#define MAX_WASTE 600

/* A constant period is worth a guess if it spans this many vectors. */
#define MIN_VECTORS 4

void ferry_find_guessable(struct ferry_plan *plan)
{
	double waste = 0;

	for (unsigned int i = 0; i < plan->count && !plan->blocks[i].depth; i++) {
		for_each_instruction(instruction, plan->blocks[i].block) {
			waste += ferry_unit_cost(plan->u, instruction);
			if (waste > MAX_WASTE ||
			    (llvm_has_side_effects(instruction) && !ir_is_hint(instruction)))
				return;
			g_hash_table_add(plan->guessable, instruction);
		}
	}
}

/* A variable mask is taken to pick one high bit for a test, and otherwise the low ones. */
static bool is_only_compared(LLVMValueRef instruction)
{
	for_each_use(use, instruction)
		if (!LLVMIsAICmpInst(LLVMGetUser(use)))
			return false;
	return true;
}

/*
 * For an operation on a strided value and a uniform one: what it gives between the places where it
 * leaps, unless those are known to be close together. @span is the least distance that will do.
 */
static enum ferry_shape_kind between_leaps(LLVMValueRef operation, LLVMValueRef other,
					   uint64_t span)
{
	uint64_t constant = LLVMIsAConstantInt(other) ? LLVMConstIntGetZExtValue(other) : 0;
	bool far = !constant || constant >= span;

	switch (LLVMGetInstructionOpcode(operation)) {
	case LLVMUDiv:
	case LLVMSDiv:
		return far ? FERRY_SHAPE_UNIFORM : FERRY_SHAPE_VARYING;
	case LLVMURem:
	case LLVMSRem:
		return far ? FERRY_SHAPE_STRIDED : FERRY_SHAPE_VARYING;
	case LLVMLShr:
	case LLVMAShr:
		return !constant || constant >= g_bit_storage(span - 1) ? FERRY_SHAPE_UNIFORM :
									  FERRY_SHAPE_VARYING;
	case LLVMXor:
		return (constant & -constant) - 1 >= span - 1 ? FERRY_SHAPE_STRIDED :
								FERRY_SHAPE_VARYING;
	case LLVMAnd:
		if (constant ? (constant & ~(constant + 1)) >= span - 1 :
			       !is_only_compared(operation))
			return FERRY_SHAPE_STRIDED;
		return (constant & -constant) - 1 >= span - 1 ? FERRY_SHAPE_UNIFORM :
								FERRY_SHAPE_VARYING;
	default:
		return FERRY_SHAPE_VARYING;
	}
}

static bool is_clamp(LLVMValueRef instruction)
{
	static const char *const names[] = { "smax", "smin", "umax", "umin", NULL };
	g_autofree char *name = ir_intrinsic_name(instruction);

	return LLVMIsASelectInst(instruction) || (name && g_strv_contains(names, name));
}

struct ferry_shape ferry_guess_shape(const struct ferry_plan *plan, LLVMValueRef instruction)
{
	struct ferry_shape guess = { .kind = FERRY_SHAPE_VARYING };
	LLVMTypeRef type = LLVMTypeOf(instruction);
	int strided = 0;

	if (LLVMIsAICmpInst(instruction))
		return (struct ferry_shape){ .kind = FERRY_SHAPE_UNIFORM };
	if (type != plan->u->i32 && type != plan->u->i64)
		return guess;
	while (!ferry_shape_of(plan, LLVMGetOperand(instruction, strided)).stride)
		strided++;
	guess.stride = ferry_shape_of(plan, LLVMGetOperand(instruction, strided)).stride;

	if (is_clamp(instruction)) {
		guess.kind = FERRY_SHAPE_STRIDED;
	} else if (LLVMIsABinaryOperator(instruction) && guess.stride == (int16_t)guess.stride) {
		LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
		LLVMValueRef other = LLVMGetOperand(instruction, !strided);

		if (!ferry_shape_of(plan, other).stride &&
		    (!strided || opcode == LLVMAnd || opcode == LLVMXor))
			guess.kind = between_leaps(instruction, other,
						   llabs(guess.stride) * plan->lanes * MIN_VECTORS);
	}
	if (guess.kind != FERRY_SHAPE_STRIDED)
		guess.stride = 0;
	return guess;
}

/* Makes a comparison of an aligned value for one lane, without any vector. */
static LLVMValueRef compare_lane(struct emitter *e, LLVMValueRef compare, unsigned int lane)
{
	LLVMValueRef sides[2];

	for (int i = 0; i < 2; i++) {
		LLVMValueRef operand = LLVMGetOperand(compare, i);

		sides[i] = LLVMBuildFreeze(e->b, wide_lanes(e, operand).first, "");
		if (ferry_shape_of(e->plan, operand).stride)
			sides[i] = LLVMBuildAdd(e->b, sides[i], ir_int(LLVMTypeOf(operand), lane),
						"");
	}
	return LLVMBuildICmp(e->b, LLVMGetICmpPredicate(compare), sides[0], sides[1], "");
}

struct lanes wide_test_guess(struct emitter *e, LLVMValueRef instruction, LLVMValueRef all)
{
	struct ferry_shape guess = ferry_shape_of(e->plan, instruction);
	LLVMBasicBlockRef wrong = ir_new_block(e->u, e->function);
	LLVMBasicBlockRef right = ir_new_block(e->u, e->function);
	LLVMTypeRef type = LLVMTypeOf(instruction);
	LLVMValueRef first, differing;

	if (type == e->u->i1 && ferry_compares_in_order(e->plan, instruction)) {
		first = compare_lane(e, instruction, 0);
		differing = LLVMBuildXor(e->b, first,
					 compare_lane(e, instruction, e->plan->lanes - 1), "");
	} else if (type == e->u->i1) {
		LLVMValueRef bits = LLVMBuildZExt(e->b, wide_bits(e, all), e->u->i64, "");

		/* Adding 1 to all ones or to none leaves no bit between the ends. */
		bits = LLVMBuildFreeze(e->b, bits, "");
		first = LLVMBuildIsNotNull(e->b, bits, "");
		differing = LLVMBuildAnd(e->b, LLVMBuildAdd(e->b, bits, ir_int(e->u->i64, 1), ""),
					 ir_int(e->u->i64, (1ULL << e->plan->lanes) - 2), "");
	} else {
		all = LLVMBuildFreeze(e->b, all, "");
		first = LLVMBuildExtractElement(e->b, all, ir_int(e->u->i32, 0), "");
		differing = wide_stray_lanes(e, all, first, guess.stride);
	}
	llvm_mark_unlikely(
		LLVMBuildCondBr(e->b, LLVMBuildIsNotNull(e->b, differing, ""), wrong, right));

	LLVMPositionBuilderAtEnd(e->b, wrong);
	LLVMBuildRet(e->b, ir_int(e->u->i32, FERRY_REGION_UNDECIDED));
	LLVMPositionBuilderAtEnd(e->b, right);
	return (struct lanes){ first, guess.stride ? all : NULL };
}
