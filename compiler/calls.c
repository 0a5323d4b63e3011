// SPDX-License-Identifier: MIT
/*
 * The "calls" pass fits SPIR-V's calls to the calling convention of the cores.
 *
 * SPIR-V passes a vector as itself. Clang may pass it as a number or in memory, depending on its
 * size and on the CPU. The pass needs no rules for that: it assumes a linked program, and looks at
 * what each callee takes. It does the reverse where OpenCL C calls SPIR-V. It leaves each of the
 * program's calls with the type of its callee, and fails on any other difference.
 *
 *	%y = call <2 x float> @sin(%x)	=>	%a = bitcast <2 x float> %x to double
 *						%r = call double @sin(double %a)
 *						%y = bitcast double %r to <2 x float>
 */
#include <llvm-c/Target.h>

#include "llvm_spir.h"
#include "passes.h"

static bool is_kind(LLVMTypeRef type, LLVMTypeKind kind)
{
	return LLVMGetTypeKind(type) == kind;
}

/* Whether some calling convention passes it as another type. */
static bool may_be_disguised(LLVMTypeRef type)
{
	return is_kind(type, LLVMHalfTypeKind) ||
	       (ir_is_vector(type) && !is_kind(LLVMGetElementType(type), LLVMPointerTypeKind));
}

static bool is_bits(LLVMTypeRef type)
{
	return may_be_disguised(type) ||
	       (ir_is_scalar(type) && !is_kind(type, LLVMPointerTypeKind));
}

/* A vector of three is passed as one of four. */
static LLVMTypeRef padded(LLVMTypeRef type)
{
	if (ir_is_vector(type) && LLVMGetVectorSize(type) == 3)
		return LLVMVectorType(LLVMGetElementType(type), 4);
	return type;
}

/* Between a vector of three and one of four, whose last component is zero. */
static LLVMValueRef resize(struct ferry_unit *u, LLVMValueRef value, LLVMTypeRef type)
{
	LLVMValueRef picks[] = { ir_int(u->i32, 0), ir_int(u->i32, 1), ir_int(u->i32, 2),
				 ir_int(u->i32, 3) };

	if (LLVMTypeOf(value) == type)
		return value;
	return LLVMBuildShuffleVector(u->builder, value, LLVMConstNull(LLVMTypeOf(value)),
				      LLVMConstVector(picks, LLVMGetVectorSize(type)), "");
}

static LLVMTypeRef integer_for(struct ferry_unit *u, LLVMTypeRef type)
{
	return LLVMIntTypeInContext(u->context, LLVMSizeOfTypeInBits(u->layout, padded(type)));
}

/* A small vector is in the low bits of a register. */
static LLVMValueRef reinterpret(struct ferry_unit *u, LLVMValueRef value, LLVMTypeRef type)
{
	LLVMTypeRef from = integer_for(u, LLVMTypeOf(value)), to = integer_for(u, type);
	LLVMBuilderRef b = u->builder;

	value = resize(u, value, padded(LLVMTypeOf(value)));
	if (from != to)
		value = LLVMBuildIntCast2(b, LLVMBuildBitCast(b, value, from, ""), to, false, "");
	return resize(u, LLVMBuildBitCast(b, value, padded(type), ""), type);
}

static LLVMValueRef load_from(struct ferry_unit *u, LLVMValueRef address, LLVMTypeRef type)
{
	return resize(u, LLVMBuildLoad2(u->builder, padded(type), address, ""), type);
}

static void store_to(struct ferry_unit *u, LLVMValueRef address, LLVMValueRef value)
{
	LLVMBuildStore(u->builder, resize(u, value, padded(LLVMTypeOf(value))), address);
}

/* Returns NULL if no calling convention explains the difference. */
static LLVMValueRef fit(struct ferry_unit *u, LLVMValueRef value, LLVMTypeRef type)
{
	LLVMTypeRef given = LLVMTypeOf(value);

	if (given == type)
		return value;
	if (is_bits(given) && is_bits(type) && (may_be_disguised(given) || may_be_disguised(type)))
		return reinterpret(u, value, type);
	return NULL;
}

static LLVMValueRef fit_argument(struct ferry_unit *u, LLVMValueRef value, LLVMTypeRef type)
{
	LLVMValueRef copy;

	if (LLVMTypeOf(value) == u->ptr && ir_is_vector(type))
		return load_from(u, value, type);
	if (type != u->ptr || !ir_is_vector(LLVMTypeOf(value)))
		return fit(u, value, type);
	copy = ir_variable(u, padded(LLVMTypeOf(value)));
	store_to(u, copy, value);
	return copy;
}

/* Whether the first parameter of @function, which may be a call, takes the vector @result. */
static bool returns_in_memory(LLVMValueRef function, LLVMTypeRef result)
{
	return ir_is_vector(result) && ir_has_attribute(function, 1, "sret");
}

static bool fit_call(struct ferry_unit *u, LLVMValueRef call)
{
	LLVMValueRef callee = LLVMGetCalledValue(call), result;
	LLVMTypeRef type = LLVMGlobalGetValueType(callee), expected = LLVMTypeOf(call);
	const unsigned int hidden = returns_in_memory(callee, expected);
	const unsigned int skipped = returns_in_memory(call, LLVMGetReturnType(type));
	const unsigned int count = LLVMCountParams(callee);
	g_autofree LLVMValueRef *args = g_new(LLVMValueRef, count + 1);

	if (LLVMIsFunctionVarArg(type) || LLVMGetNumArgOperands(call) - skipped != count - hidden)
		return false;
	LLVMPositionBuilderBefore(u->builder, call);
	if (hidden)
		args[0] = ir_variable(u, padded(expected));
	for (unsigned int i = hidden; i < count; i++) {
		args[i] = fit_argument(u, LLVMGetOperand(call, i - hidden + skipped),
				       LLVMTypeOf(LLVMGetParam(callee, i)));
		if (!args[i])
			return false;
	}

	result = ir_call(u, callee, args);
	if (skipped)
		store_to(u, LLVMGetOperand(call, 0), result);
	if (LLVMGetFirstUse(call)) {
		result = hidden ? load_from(u, args[0], expected) : fit(u, result, expected);
		if (!result)
			return false;
		LLVMReplaceAllUsesWith(call, result);
	}
	LLVMInstructionEraseFromParent(call);
	return true;
}

static bool is_direct_call(LLVMValueRef instruction)
{
	return *ir_callee(instruction);
}

bool ferry_fit_calls(struct ferry_unit *u)
{
	if (!llvm_has_spirv(u->module))
		return true;
	for_each_function(function, u->module) {
		g_autoptr(GPtrArray) calls = ir_is_own(function) ?
						     ir_pick(function, is_direct_call) :
						     g_ptr_array_new();

		for_each_value(call, calls) {
			LLVMValueRef callee = LLVMGetCalledValue(call);
			g_autofree char *name = NULL;

			/* Only the callee knows whether it extends a char or a short. */
			ir_remove_attribute(call, LLVMAttributeReturnIndex, "signext");
			ir_remove_attribute(call, LLVMAttributeReturnIndex, "zeroext");
			if (LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee) ||
			    fit_call(u, call))
				continue;
			name = ir_is_own(callee) ? ir_source_name(callee) :
						   g_strdup(ir_name(callee));
			return ferry_unit_fail(
				u,
				"the function '%s' is called with other types than it takes; SPIR-V and OpenCL C can pass each other a structure only by pointer",
				name);
		}
	}
	return true;
}
