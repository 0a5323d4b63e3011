// SPDX-License-Identifier: MIT
/*
 * The "conversions" pass keeps two kinds of conversion out of the vector unit, for a target that
 * asks for that. QEMU before 8.0 ends on an assertion when a RISC-V vector is rounded towards zero,
 * and for no RISC-V core can LLVM 16 convert a vector of halves that it loads.
 *
 * It assumes that Ferry's own widening is done. It leaves each such operation scalar, with its
 * result behind an empty assembly statement, which LLVM's vectorisers do not look through.
 *
 *	%i = fptosi <2 x float> %x	=>	%a = call asm "" (fptosi (extractelement %x, 0))
 *						%b = call asm "" (fptosi (extractelement %x, 1))
 */
#include <string.h>

#include "passes.h"

static bool rounds_towards_zero(LLVMValueRef instruction)
{
	return LLVMIsAFPToSIInst(instruction) || LLVMIsAFPToUIInst(instruction) ||
	       g_str_has_prefix(ir_callee(instruction), "llvm.trunc.");
}

static bool converts_halves(LLVMValueRef instruction)
{
	return (LLVMIsAFPExtInst(instruction) && ir_holds_halves(LLVMGetOperand(instruction, 0))) ||
	       (LLVMIsAFPTruncInst(instruction) && ir_holds_halves(instruction));
}

static LLVMValueRef hide(struct ferry_unit *u, LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value), signature = LLVMFunctionType(type, &type, 1, false);
	char *registers = LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? "=r,0" : "=f,0";
	LLVMValueRef statement = LLVMGetInlineAsm(signature, "", 0, registers, strlen(registers),
						  false, false, LLVMInlineAsmDialectATT, false);
	LLVMValueRef call = LLVMBuildCall2(u->builder, signature, statement, &value, 1, "");

	ir_add_attribute(call, LLVMAttributeFunctionIndex, "nounwind", 0);
	ir_add_attribute(call, LLVMAttributeFunctionIndex, "willreturn", 0);
	/* The value of this attribute is the memory that may be accessed. */
	ir_add_attribute(call, LLVMAttributeFunctionIndex, "memory", 0);
	return call;
}

static LLVMValueRef convert_one(struct ferry_unit *u, LLVMValueRef instruction,
				LLVMValueRef operand, LLVMTypeRef type)
{
	LLVMValueRef result;

	/* Clang makes a double of a half for printf(), even if no register holds one. */
	if (LLVMIsAFPExtInst(instruction)) {
		result = LLVMBuildFPExt(u->builder, operand, LLVMFloatTypeInContext(u->context),
					"");
		return LLVMBuildFPCast(u->builder, hide(u, result), type, "");
	}
	if (LLVMIsACallInst(instruction))
		result = ir_call(u, ir_intrinsic(u, "llvm.trunc", &type, 1), &operand);
	else
		result = LLVMBuildCast(u->builder, LLVMGetInstructionOpcode(instruction), operand,
				       type, "");
	if (!ir_holds_halves(result))
		return hide(u, result);
	/* No kind of register holds a half. */
	result = LLVMBuildBitCast(u->builder, result, LLVMInt16TypeInContext(u->context), "");
	return LLVMBuildBitCast(u->builder, hide(u, result), type, "");
}

static void make_scalar(struct ferry_unit *u, LLVMValueRef instruction)
{
	LLVMValueRef operand = LLVMGetOperand(instruction, 0), result;
	LLVMTypeRef type = LLVMTypeOf(instruction);

	LLVMPositionBuilderBefore(u->builder, instruction);
	if (!ir_is_vector(type)) {
		ir_replace(instruction, convert_one(u, instruction, operand, type));
		return;
	}
	result = LLVMGetUndef(type);
	for (unsigned int lane = 0; lane < LLVMGetVectorSize(type); lane++) {
		LLVMValueRef index = ir_int(u->i32, lane);
		LLVMValueRef one = LLVMBuildExtractElement(u->builder, operand, index, "");

		one = convert_one(u, instruction, one, LLVMGetElementType(type));
		result = LLVMBuildInsertElement(u->builder, result, one, index, "");
	}
	ir_replace(instruction, result);
}

static void make_all_scalar(struct ferry_unit *u, bool (*wanted)(LLVMValueRef instruction))
{
	for_each_function(function, u->module) {
		g_autoptr(GPtrArray) found = ir_pick(function, wanted);

		for_each_value(instruction, found)
			make_scalar(u, instruction);
	}
}

bool ferry_keep_conversions_scalar(struct ferry_unit *u)
{
	if (u->target->converts_only_scalars)
		make_all_scalar(u, rounds_towards_zero);
	if (!u->target->converts_half_vectors)
		make_all_scalar(u, converts_halves);
	return true;
}
