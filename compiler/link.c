// SPDX-License-Identifier: MIT
/*
 * The "link" pass links a program with Ferry's built-ins, and then with the target's library.
 *
 * It assumes that the program's own names are apart from theirs. It leaves no function or variable
 * that is used but not defined, except what the cores provide and what later passes lower.
 * Bitcode is read lazily, so a link costs what the program uses and not what the library holds.
 *
 *	declare float @_Z3sinf(float)	=>	define float @_Z7_cl_sinf(float) { ... }
 */
#include <llvm-c/BitReader.h>
#include <stdlib.h>
#include <string.h>

#include "library.h"
#include "passes.h"

static LLVMModuleRef open_bitcode(struct ferry_unit *u, const char *path)
{
	LLVMMemoryBufferRef buffer;
	LLVMModuleRef module;
	char *message;

	if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message)) {
		ferry_unit_fail(u, "cannot read %s: %s", path, message);
		LLVMDisposeMessage(message);
		return NULL;
	}
	if (LLVMGetBitcodeModuleInContext2(u->context, buffer, &module)) {
		ferry_unit_fail(u, "%s is damaged", path);
		return NULL;
	}
	return module;
}

bool ferry_link_builtins(struct ferry_unit *u)
{
	LLVMModuleRef builtins = open_bitcode(u, u->target->builtins);

	return builtins && llvm_link_needed(u->module, builtins);
}

static bool is_import(const char *name)
{
#define FERRY_IMPORT(name) #name,
	static const char *const imports[] = { FERRY_RUNTIME_IMPORTS NULL };
	static const char *const platform[] = { "ferry_dma_start", "ferry_dma_wait",
						"ferry_dma_fence", "ferry_barrier", NULL };

	return g_strv_contains(imports, name) || g_strv_contains(platform, name);
}

bool ferry_is_missing(LLVMValueRef function)
{
	const char *name = ir_name(function);

	return LLVMIsDeclaration(function) && LLVMGetFirstUse(function) &&
	       !LLVMGetIntrinsicID(function) && strcmp(name, "printf") != 0 &&
	       !ir_in_family(name, FERRY_LOWERED_PREFIX) && !is_import(name);
}

/* Splits the symbol of an overloaded function; any other symbol is all name. */
static char *source_name(const char *symbol, const char **parameters)
{
	char *name;
	size_t length;

	*parameters = "";
	if (!g_str_has_prefix(symbol, "_Z"))
		return g_strdup(symbol);
	length = strtoul(symbol + 2, &name, 10);
	*parameters = name + strnlen(name, length);
	return g_strndup(name, *parameters - name);
}

/*
 * PoCL's headers rename the built-ins, as its library expects, but take most of a second to parse.
 * Programs are compiled with Clang's own declarations instead, and renamed here.
 */
static void use_library_name(struct ferry_unit *u, LLVMValueRef function,
			     struct ferry_library *library)
{
	const char *parameters;
	g_autofree char *name = source_name(ir_name(function), &parameters);
	g_autofree char *own = g_strconcat("_cl_", name, NULL);
	g_autofree char *symbol = g_strdup_printf("_Z%zu%s%s", strlen(own), own, parameters);
	LLVMValueRef twin = LLVMGetNamedFunction(u->module, symbol);

	if (twin)
		LLVMReplaceAllUsesWith(function, twin);
	else if (ferry_library_has(library, symbol))
		LLVMSetValueName2(function, symbol, strlen(symbol));
}

static bool link_library(struct ferry_unit *u)
{
	g_autoptr(GPtrArray) missing = g_ptr_array_new();
	struct ferry_library *library;
	LLVMValueRef own_printf;
	LLVMModuleRef part;

	for_each_function(function, u->module)
		if (ferry_is_missing(function))
			g_ptr_array_add(missing, function);
	if (!missing->len)
		return true;

	library = ferry_library_get(u->target->library);
	if (!library)
		return ferry_unit_fail(u, "%s is damaged, or cannot be read", u->target->library);
	for_each_value(function, missing)
		use_library_name(u, function, library);
	part = ferry_library_extract(library, u->module);
	if (!part)
		return ferry_unit_fail(u, "%s is damaged", u->target->library);

	ferry_unalign_half_accesses(part);

	/* The "print" pass takes the calls, so the library's must not be found. */
	own_printf = LLVMGetNamedFunction(part, "printf");
	if (own_printf)
		LLVMSetValueName2(own_printf, "", 0);
	return llvm_link_needed(u->module, part);
}

static bool all_is_defined(struct ferry_unit *u)
{
	for_each_function(function, u->module) {
		if (ferry_is_missing(function)) {
			const char *parameters;
			g_autofree char *name = source_name(ir_name(function), &parameters);

			ferry_unit_fail(u, "the function '%s' is called but not defined", name);
		}
	}
	for_each_variable(v, u->module) if (LLVMIsDeclaration(v) && LLVMGetFirstUse(v))
		ferry_unit_fail(u, "the variable '%s' is used but not defined", ir_name(v));
	return !u->log->len;
}

bool ferry_link_libraries(struct ferry_unit *u)
{
	return ferry_link_builtins(u) && link_library(u) && all_is_defined(u);
}
