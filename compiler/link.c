// SPDX-License-Identifier: MIT
/*
 * The "link" pass links a program with Ferry's built-ins, with those for sub-groups and halves if
 * it needs any, and then with the target's library.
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
#include "sub_groups.h"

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
						"ferry_dma_fence", "ferry_barrier",
						FERRY_MEET_NAME,   NULL };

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
 * A ptrdiff_t may be added to an atomic_uintptr_t. With 32-bit pointers that is an int ("i") and an
 * atomic_uint ("_Atomicj"), which the library lacks. Its function for a uint gives the same bits.
 */
static char *library_symbol(const char *name, const char *parameters)
{
	g_autofree char *own = g_strconcat("_cl_", name, NULL);
	GString *symbol = g_string_new(NULL);

	g_string_printf(symbol, "_Z%zu%s%s", strlen(own), own, parameters);
	if (g_str_has_prefix(name, "atomic_fetch_add") ||
	    g_str_has_prefix(name, "atomic_fetch_sub"))
		g_string_replace(symbol, "_Atomicji", "_Atomicjj", 1);
	return g_string_free(symbol, false);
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
	g_autofree char *symbol = library_symbol(name, parameters);
	LLVMValueRef twin = LLVMGetNamedFunction(u->module, symbol);

	if (twin)
		LLVMReplaceAllUsesWith(function, twin);
	else if (ferry_library_has(library, symbol))
		LLVMSetValueName2(function, symbol, strlen(symbol));
}

bool ferry_link_library(struct ferry_unit *u, const char *path)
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

	library = ferry_library_get(path);
	if (!library)
		return ferry_unit_fail(u, "%s is damaged, or cannot be read", path);
	for_each_value(function, missing)
		use_library_name(u, function, library);
	part = ferry_library_extract(library, u->module);
	if (!part)
		return ferry_unit_fail(u, "%s is damaged", path);

	ferry_correct_half_accesses(part);

	/* The "print" pass takes the calls, so the library's must not be found. */
	own_printf = LLVMGetNamedFunction(part, "printf");
	if (own_printf)
		LLVMSetValueName2(own_printf, "", 0);
	return llvm_link_needed(u->module, part);
}

/* "Dh" stands for a half among a symbol's parameters. The other three only return halves. */
static bool is_for_halves(LLVMValueRef function)
{
	const char *parameters;
	g_autofree char *name = source_name(ir_name(function), &parameters);

	return (strstr(parameters, "Dh") && !ferry_is_half_access(name)) ||
	       g_str_has_prefix(name, "convert_half") || !strcmp(name, "read_imageh") ||
	       (!strcmp(name, "nan") && g_str_has_suffix(parameters, "t"));
}

/* A library that is opened only if needed. It may call Ferry's other built-ins and the target's. */
static bool link_part(struct ferry_unit *u, const char *path, bool (*has)(LLVMValueRef function))
{
	for_each_function(function, u->module)
		if (ferry_is_missing(function) && has(function))
			return ferry_link_library(u, path) && ferry_link_builtins(u);
	return true;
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

/* The library calls these, and on x86-64 builtins/scale.c has them. */
static bool link_scaling(struct ferry_unit *u)
{
	bool scales = LLVMGetNamedFunction(u->module, "ldexpf") ||
		      LLVMGetNamedFunction(u->module, "ldexp");

	return !scales || ferry_link_builtins(u);
}

bool ferry_link_libraries(struct ferry_unit *u)
{
	return ferry_link_builtins(u) &&
	       link_part(u, u->target->sub_groups, ferry_is_sub_group_function) &&
	       link_part(u, u->target->halves, is_for_halves) &&
	       ferry_link_library(u, u->target->library) && link_scaling(u) && all_is_defined(u);
}
