// SPDX-License-Identifier: MIT
/*
 * The "halves" pass does in floats what LLVM 16 would do to a vector of halves one lane at a time.
 * For x86 it keeps only arithmetic and the conversions to and from floats in vectors.
 *
 * It assumes that LLVM's optimiser, which would undo this, has run. It changes no result: a float
 * holds each half, and an integer that no float holds is infinite as a half.
 *
 *	fcmp olt <8 x half> %a, %b	=>	fcmp olt <8 x float> (fpext %a), (fpext %b)
 */
#include "passes.h"

static bool is_half_vector(LLVMValueRef value)
{
	return ir_is_vector(LLVMTypeOf(value)) && ir_holds_halves(value);
}

/* Each takes one or two operands of its result's type, and a float gives it the same result. */
static bool is_exact_intrinsic(LLVMValueRef instruction)
{
	return LLVMIsAIntrinsicInst(instruction) &&
	       g_regex_match_simple("^llvm\\.(fabs|copysign|minnum|maxnum|sqrt|floor|ceil|trunc|"
				    "rint|nearbyint|round|roundeven)\\.",
				    ir_callee(instruction), 0, 0);
}

static bool reads_halves(LLVMValueRef instruction)
{
	return (LLVMIsAFCmpInst(instruction) || LLVMIsAFPToSIInst(instruction) ||
		LLVMIsAFPToUIInst(instruction)) &&
	       is_half_vector(LLVMGetOperand(instruction, 0));
}

static bool makes_halves(LLVMValueRef instruction)
{
	return is_half_vector(instruction) &&
	       (LLVMIsASIToFPInst(instruction) || LLVMIsAUIToFPInst(instruction) ||
		LLVMGetInstructionOpcode(instruction) == LLVMFNeg ||
		is_exact_intrinsic(instruction));
}

static bool goes_by_lane(LLVMValueRef instruction)
{
	return reads_halves(instruction) || makes_halves(instruction);
}

static LLVMTypeRef floats_for(struct ferry_unit *u, LLVMValueRef halves)
{
	return LLVMVectorType(LLVMFloatTypeInContext(u->context),
			      LLVMGetVectorSize(LLVMTypeOf(halves)));
}

static LLVMValueRef wide_operand(struct ferry_unit *u, LLVMValueRef instruction, unsigned int i)
{
	LLVMValueRef halves = LLVMGetOperand(instruction, i);

	return LLVMBuildFPExt(u->builder, halves, floats_for(u, halves), "");
}

static LLVMValueRef wide_result(struct ferry_unit *u, LLVMValueRef instruction)
{
	LLVMTypeRef type = floats_for(u, instruction);
	LLVMValueRef args[2];
	unsigned int id;

	if (LLVMIsACastInst(instruction))
		return LLVMBuildCast(u->builder, LLVMGetInstructionOpcode(instruction),
				     LLVMGetOperand(instruction, 0), type, "");
	if (!LLVMIsACallInst(instruction))
		return LLVMBuildFNeg(u->builder, wide_operand(u, instruction, 0), "");
	for (unsigned int i = 0; i < LLVMGetNumArgOperands(instruction); i++)
		args[i] = wide_operand(u, instruction, i);
	id = LLVMGetIntrinsicID(LLVMGetCalledValue(instruction));
	return ir_call(u, LLVMGetIntrinsicDeclaration(u->module, id, &type, 1), args);
}

static void use_floats(struct ferry_unit *u, LLVMValueRef instruction)
{
	LLVMPositionBuilderBefore(u->builder, instruction);
	if (makes_halves(instruction)) {
		ir_replace(instruction, LLVMBuildFPTrunc(u->builder, wide_result(u, instruction),
							 LLVMTypeOf(instruction), ""));
		return;
	}
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		LLVMSetOperand(instruction, i, wide_operand(u, instruction, i));
}

bool ferry_compute_halves_as_floats(struct ferry_unit *u)
{
	if (!u->target->converts_half_vectors)
		return true;
	for_each_function(function, u->module) {
		g_autoptr(GPtrArray) found = ir_pick(function, goes_by_lane);

		for_each_value(instruction, found)
			use_floats(u, instruction);
	}
	return true;
}
