// SPDX-License-Identifier: MIT
/*
 * The "opaque" pass hides the library's built-ins from LLVM, in a kernel that is to be counted.
 *
 * It assumes prepared functions. It leaves the program's own functions calling only declarations
 * in their place, whose parameters and attributes are the same for every CPU. A function beside
 * each declaration makes the real call, and takes its place once the kernel has been counted.
 *
 *	call @_Z7_cl_sinDv8_f(ptr byval %p)	=>	%v = load <8 x float>, ptr %p
 *							call @_Z7_cl_sinDv8_f.opaque(%v) memory(none)
 */
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "count.h"

#define OPAQUE_SUFFIX ".opaque"
#define REAL_SUFFIX ".real"

/* The library's built-ins have this before their names; see link.c. */
#define LIBRARY_PREFIX "_cl_"

static bool is_library_builtin(LLVMValueRef function)
{
	const char *name = ir_name(function);

	return !LLVMIsDeclaration(function) && !ir_is_own(function) &&
	       g_str_has_prefix(name, "_Z") &&
	       g_str_has_prefix(name + 2 + strspn(name + 2, "0123456789"), LIBRARY_PREFIX);
}

const char *ferry_opaque_symbol(LLVMValueRef instruction)
{
	const char *name = ir_callee(instruction);

	return g_str_has_suffix(name, OPAQUE_SUFFIX) ? name : NULL;
}

/* One that returns nothing, such as mem_fence(), can only be there for its effect on memory. */
static bool accesses_memory(LLVMValueRef function)
{
	LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));

	for (unsigned int i = 0; i < LLVMCountParams(function); i++)
		if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetParam(function, i))) == LLVMPointerTypeKind)
			return true;
	return LLVMGetTypeKind(result) == LLVMVoidTypeKind;
}

bool ferry_opaque_accesses(LLVMValueRef call)
{
	return accesses_memory(LLVMGetCalledValue(call));
}

static LLVMTypeRef type_by_value(LLVMValueRef builtin)
{
	unsigned int count = LLVMCountParams(builtin);
	g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);

	for (unsigned int i = 0; i < count; i++)
		types[i] = ir_byval_type(builtin, i) ?: LLVMTypeOf(LLVMGetParam(builtin, i));
	return LLVMFunctionType(LLVMGetReturnType(LLVMGlobalGetValueType(builtin)), types, count,
				false);
}

/* It is external, so that LLVM keeps it although nothing calls it yet. */
static void define_real(struct ferry_unit *u, LLVMValueRef builtin, LLVMTypeRef type)
{
	g_autofree char *name = g_strconcat(ir_name(builtin), REAL_SUFFIX, NULL);
	LLVMValueRef real = ir_new_function(u, name, type), result;
	g_autofree LLVMValueRef *args = g_new(LLVMValueRef, LLVMCountParams(real));

	LLVMSetLinkage(real, LLVMExternalLinkage);
	LLVMGetParams(real, args);
	for (unsigned int i = 0; i < LLVMCountParams(real); i++) {
		LLVMValueRef value = args[i];

		if (!ir_byval_type(builtin, i))
			continue;
		args[i] = ir_variable(u, LLVMTypeOf(value));
		LLVMBuildStore(u->builder, value, args[i]);
	}
	result = ir_call(u, builtin, args);
	if (LLVMGetTypeKind(LLVMTypeOf(result)) == LLVMVoidTypeKind)
		LLVMBuildRetVoid(u->builder);
	else
		LLVMBuildRet(u->builder, result);
}

static LLVMValueRef opaque_form(struct ferry_unit *u, LLVMValueRef builtin)
{
	g_autofree char *name = g_strconcat(ir_name(builtin), OPAQUE_SUFFIX, NULL);
	LLVMValueRef opaque = LLVMGetNamedFunction(u->module, name);

	if (opaque)
		return opaque;
	opaque = LLVMAddFunction(u->module, name, type_by_value(builtin));
	ir_add_attribute(opaque, LLVMAttributeFunctionIndex, "nounwind", 0);
	ir_add_attribute(opaque, LLVMAttributeFunctionIndex, "willreturn", 0);
	/* The value of this attribute is the memory that may be accessed. */
	if (!accesses_memory(opaque))
		ir_add_attribute(opaque, LLVMAttributeFunctionIndex, "memory", 0);
	define_real(u, builtin, LLVMGlobalGetValueType(opaque));
	return opaque;
}

static void hide_call(struct ferry_unit *u, LLVMValueRef call)
{
	LLVMValueRef builtin = LLVMGetCalledValue(call), opaque = opaque_form(u, builtin);
	g_autofree LLVMValueRef *args = g_new(LLVMValueRef, LLVMCountParams(builtin));

	LLVMPositionBuilderBefore(u->builder, call);
	for (unsigned int i = 0; i < LLVMCountParams(builtin); i++) {
		LLVMTypeRef in_memory = ir_byval_type(builtin, i);

		args[i] = LLVMGetOperand(call, i);
		if (in_memory)
			args[i] = LLVMBuildLoad2(u->builder, in_memory, args[i], "");
	}
	ir_replace(call, ir_call(u, opaque, args));
}

static bool calls_library(LLVMValueRef instruction)
{
	return *ir_callee(instruction) && is_library_builtin(LLVMGetCalledValue(instruction));
}

bool ferry_hide_builtins(struct ferry_unit *u)
{
	LLVMMetadataRef kernel = LLVMGetSubprogram(u->kernel);

	if (!u->to_count)
		return true;
	if (kernel)
		u->kernel_location = LLVMDIBuilderCreateDebugLocation(
			u->context, LLVMDISubprogramGetLine(kernel), 0, kernel, NULL);
	for_each_function(function, u->module) {
		g_autoptr(GPtrArray) calls = ir_is_own(function) ?
						     ir_pick(function, calls_library) :
						     g_ptr_array_new();

		for_each_value(call, calls)
			hide_call(u, call);
	}
	return true;
}

GPtrArray *ferry_reveal_builtins(struct ferry_unit *u)
{
	GPtrArray *accessing = g_ptr_array_new();

	for_each_function(function, u->module) {
		g_autoptr(GString) name = g_string_new(ir_name(function));
		LLVMValueRef real;

		if (!g_str_has_suffix(name->str, OPAQUE_SUFFIX))
			continue;
		g_string_replace(name, OPAQUE_SUFFIX, REAL_SUFFIX, 0);
		real = LLVMGetNamedFunction(u->module, name->str);
		if (accesses_memory(function))
			g_ptr_array_add(accessing, real);
		LLVMReplaceAllUsesWith(function, real);
	}
	return accessing;
}
