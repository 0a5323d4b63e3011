// SPDX-License-Identifier: MIT
/*
 * The "pictures" pass makes each read or write of an OpenCL image look the same on all cores, so
 * that the checker can find its coordinates and each component of its colour.
 *
 * It assumes prepared functions. RISC-V passes a vector of four as one integer or behind a pointer,
 * and may return one through a pointer. The pass leaves the program calling a function that takes
 * and returns such vectors as vectors, and that makes the real call.
 *
 *	call void @read_imagef(ptr sret %out, ptr %image, ptr %at)
 *
 *	=>	%v = call <4 x i32> @read_imagef.plain(ptr %image, <4 x i32> (load %at))
 *		store %v, ptr %out
 */
#include <string.h>

#include "check.h"
#include "passes.h"

#define PLAIN_SUFFIX ".plain"
#define COMPONENTS 4

/* The result, the image, a sampler or a colour, the coordinates, and a level of detail. */
#define MAX_PARAMS 5

/* Those for halves are inlined, and call the ones for floats. */
bool ferry_is_pixel_function(const char *symbol)
{
	return (strstr(symbol, "_cl_read_image") || strstr(symbol, "_cl_write_image")) &&
	       !strstr(symbol, "_imageh");
}

static LLVMTypeRef vector_type(const struct ferry_unit *u)
{
	return LLVMVectorType(u->i32, COMPONENTS);
}

/* 1 if the first parameter points at the result, and otherwise 0. */
static unsigned int result_params(LLVMValueRef builtin)
{
	return ir_has_attribute(builtin, 1, "sret");
}

static bool hides_vector(const struct ferry_unit *u, LLVMValueRef builtin, unsigned int param)
{
	unsigned int handles = strstr(ir_name(builtin), "ocl_sampler") ? 2 : 1;
	LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(builtin, param));

	return param >= result_params(builtin) + handles &&
	       (type == u->ptr || type == LLVMInt128TypeInContext(u->context));
}

static bool is_plain(const struct ferry_unit *u, LLVMValueRef builtin)
{
	for (unsigned int i = 0; i < LLVMCountParams(builtin); i++)
		if (hides_vector(u, builtin, i))
			return false;
	return !result_params(builtin);
}

static LLVMValueRef hide(struct ferry_unit *u, LLVMValueRef vector, LLVMTypeRef type)
{
	LLVMValueRef variable;

	if (type != u->ptr)
		return LLVMBuildBitCast(u->builder, vector, type, "");
	variable = ir_variable(u, vector_type(u));
	LLVMBuildStore(u->builder, vector, variable);
	return variable;
}

static LLVMValueRef reveal(struct ferry_unit *u, LLVMValueRef value)
{
	return LLVMTypeOf(value) == u->ptr ?
		       LLVMBuildLoad2(u->builder, vector_type(u), value, "") :
		       LLVMBuildBitCast(u->builder, value, vector_type(u), "");
}

static LLVMValueRef define_plain(struct ferry_unit *u, LLVMValueRef builtin)
{
	g_autofree char *name = g_strconcat(ir_name(builtin), PLAIN_SUFFIX, NULL);
	const unsigned int first = result_params(builtin), count = LLVMCountParams(builtin);
	LLVMTypeRef result = first ? vector_type(u) :
				     LLVMGetReturnType(LLVMGlobalGetValueType(builtin));
	LLVMValueRef plain, call, args[MAX_PARAMS];
	LLVMTypeRef types[MAX_PARAMS];

	for (unsigned int i = first; i < count; i++)
		types[i] = hides_vector(u, builtin, i) ? vector_type(u) :
							 LLVMTypeOf(LLVMGetParam(builtin, i));
	plain = ir_new_function(u, name,
				LLVMFunctionType(result, types + first, count - first, false));
	LLVMSetLinkage(plain, LLVMPrivateLinkage);

	if (first)
		args[0] = ir_variable(u, result);
	LLVMGetParams(plain, args + first);
	for (unsigned int i = first; i < count; i++)
		if (hides_vector(u, builtin, i))
			args[i] = hide(u, args[i], LLVMTypeOf(LLVMGetParam(builtin, i)));
	call = ir_call(u, builtin, args);
	if (LLVMGetTypeKind(result) == LLVMVoidTypeKind)
		LLVMBuildRetVoid(u->builder);
	else
		LLVMBuildRet(u->builder, first ? ir_get(u, args[0]) : call);
	return plain;
}

static void call_plain(struct ferry_unit *u, LLVMValueRef call, LLVMValueRef plain)
{
	LLVMValueRef builtin = LLVMGetCalledValue(call), args[MAX_PARAMS], result;
	const unsigned int first = result_params(builtin);

	LLVMPositionBuilderBefore(u->builder, call);
	for (unsigned int i = 0; i < LLVMCountParams(builtin); i++) {
		args[i] = LLVMGetOperand(call, i);
		if (hides_vector(u, builtin, i))
			args[i] = reveal(u, args[i]);
	}
	result = ir_call(u, plain, args + first);
	if (first) {
		LLVMBuildStore(u->builder, result, args[0]);
		LLVMInstructionEraseFromParent(call);
	} else {
		ir_replace(call, result);
	}
}

bool ferry_reveal_pixels(struct ferry_unit *u)
{
	for_each_function(builtin, u->module) {
		g_autoptr(GPtrArray) calls = NULL;
		LLVMValueRef plain;

		if (!ferry_is_pixel_function(ir_name(builtin)) || ir_is_own(builtin) ||
		    LLVMCountParams(builtin) > MAX_PARAMS || is_plain(u, builtin))
			continue;
		calls = ir_users(builtin);
		plain = define_plain(u, builtin);
		for_each_value(call, calls)
			if (LLVMIsACallInst(call))
				call_plain(u, call, plain);
	}
	return true;
}
