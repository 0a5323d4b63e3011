// SPDX-License-Identifier: MIT
/*
 * The "zeros" pass keeps the sign of a zero that a comparison lets through. If a conversion stands
 * between, LLVM 16 takes "x < 0 ? 0 : x" for a maximum, and turns -0 into +0.
 *
 * It assumes that constants have reached the comparisons, and that LLVM has not combined
 * instructions. In a kernel that converts between sizes of floats, it leaves no strict comparison
 * with zero. One with the least subnormal number means the same, unless those are flushed.
 *
 *	fcmp olt float %x, 0.0	=>	fcmp ole float %x, -0x1p-149
 */
#include <llvm-c/Target.h>

#include "passes.h"

static bool converts_reals(LLVMModuleRef module)
{
	for_each_function(function, module)
		for_each_block(block, function)
			for_each_instruction(instruction, block)
				if (LLVMIsAFPExtInst(instruction) ||
				    LLVMIsAFPTruncInst(instruction))
					return true;
	return false;
}

/* A predicate is a set of outcomes, with a bit for each. */
static bool is_strict_with_zero(LLVMValueRef compare)
{
	unsigned int outcomes;

	if (!LLVMIsAFCmpInst(compare))
		return false;
	outcomes = LLVMGetFCmpPredicate(compare) & LLVMRealORD;
	return (outcomes == LLVMRealOLT || outcomes == LLVMRealOGT) &&
	       (LLVMIsNull(LLVMGetOperand(compare, 0)) || LLVMIsNull(LLVMGetOperand(compare, 1)));
}

static LLVMValueRef least_subnormal(struct ferry_unit *u, LLVMTypeRef type, bool negative)
{
	unsigned int count = ir_is_vector(type) ? LLVMGetVectorSize(type) : 1;
	unsigned int bits = LLVMSizeOfTypeInBits(u->layout, type) / count;
	g_autofree LLVMValueRef *elements = g_new(LLVMValueRef, count);

	for (unsigned int i = 0; i < count; i++)
		elements[i] = ir_int(LLVMIntTypeInContext(u->context, bits),
				     (uint64_t)negative << (bits - 1) | 1);
	return LLVMConstBitCast(ir_is_vector(type) ? LLVMConstVector(elements, count) : elements[0],
				type);
}

static void include_equal(struct ferry_unit *u, LLVMValueRef compare)
{
	LLVMValueRef sides[] = { LLVMGetOperand(compare, 0), LLVMGetOperand(compare, 1) };
	LLVMRealPredicate predicate = LLVMGetFCmpPredicate(compare);
	bool zero_is_right = LLVMIsNull(sides[1]), less = predicate & LLVMRealOLT;

	sides[zero_is_right] = least_subnormal(u, LLVMTypeOf(sides[0]), less == zero_is_right);
	LLVMPositionBuilderBefore(u->builder, compare);
	ir_replace(compare,
		   LLVMBuildFCmp(u->builder, predicate | LLVMRealOEQ, sides[0], sides[1], ""));
}

bool ferry_keep_signed_zeros(struct ferry_unit *u)
{
	if (u->options->flush_denormals || !converts_reals(u->module))
		return true;
	for_each_function(function, u->module) {
		g_autoptr(GPtrArray) compares = ir_pick(function, is_strict_with_zero);

		for_each_value(compare, compares)
			include_equal(u, compare);
	}
	return true;
}
