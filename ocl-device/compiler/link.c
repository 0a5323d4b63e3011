// SPDX-License-Identifier: MIT
/*
 * Links a program with Ferry's built-ins and then PoCL's library. Bitcode is read lazily, so a
 * link costs what the program uses and not what the library holds.
 */
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <stdlib.h>
#include <string.h>

#include "ferry_core.h"
#include "ir.h"
#include "pocl_util.h"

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

static bool link_file(struct ferry_unit *u, const char *path)
{
	LLVMModuleRef source = open_bitcode(u, path);

	return source && llvm_link_needed(u->module, source);
}

bool ferry_link_builtins(struct ferry_unit *u)
{
	g_autofree char *path = ferry_compiler_file("ferry-builtins.bc");

	return link_file(u, path);
}

static bool is_import(const char *name)
{
#define FERRY_IMPORT(name) #name,
	static const char *const imports[] = { FERRY_RUNTIME_IMPORTS NULL };
	static const char *const platform[] = { "ferry_dma_start", "ferry_dma_wait",
						"ferry_dma_fence", "ferry_barrier", NULL };

	return g_strv_contains(imports, name) || g_strv_contains(platform, name);
}

static bool is_missing(LLVMValueRef function)
{
	const char *name = ir_name(function);

	return LLVMIsDeclaration(function) && LLVMGetFirstUse(function) &&
	       !LLVMGetIntrinsicID(function) && strcmp(name, "printf") != 0 &&
	       !g_str_has_prefix(name, FERRY_LOWERED_PREFIX) && !is_import(name);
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
static void use_library_name(struct ferry_unit *u, LLVMValueRef function, LLVMModuleRef library)
{
	const char *parameters;
	g_autofree char *name = source_name(ir_name(function), &parameters);
	g_autofree char *own = g_strconcat("_cl_", name, NULL);
	g_autofree char *symbol = g_strdup_printf("_Z%zu%s%s", strlen(own), own, parameters);
	LLVMValueRef twin = LLVMGetNamedFunction(u->module, symbol);

	if (twin)
		LLVMReplaceAllUsesWith(function, twin);
	else if (LLVMGetNamedFunction(library, symbol))
		LLVMSetValueName2(function, symbol, strlen(symbol));
}

static bool link_library(struct ferry_unit *u)
{
	g_autoptr(GPtrArray) missing = g_ptr_array_new();
	char directory[POCL_MAX_PATHNAME_LENGTH];
	g_autofree char *path = NULL;
	LLVMValueRef own_printf;
	LLVMModuleRef library;

	for_each_function(function, u->module)
		if (is_missing(function))
			g_ptr_array_add(missing, function);
	if (!missing->len)
		return true;

	pocl_get_private_datadir(directory);
	path = g_strdup_printf("%s/%s.bc", directory, u->device->kernellib_name);
	library = open_bitcode(u, path);
	if (!library)
		return false;
	/* ferry_lower_printf() takes the calls, so the library's must not be found. */
	own_printf = LLVMGetNamedFunction(library, "printf");
	if (own_printf)
		LLVMSetValueName2(own_printf, "", 0);
	for_each_value(function, missing)
		use_library_name(u, function, library);
	return llvm_link_needed(u->module, library);
}

static bool all_is_defined(struct ferry_unit *u)
{
	for_each_function(function, u->module) {
		if (is_missing(function)) {
			const char *parameters;
			g_autofree char *name = source_name(ir_name(function), &parameters);

			ferry_unit_fail(u, "the function '%s' is called but not defined", name);
		}
	}
	for (LLVMValueRef v = LLVMGetFirstGlobal(u->module); v; v = LLVMGetNextGlobal(v))
		if (LLVMIsDeclaration(v) && LLVMGetFirstUse(v))
			ferry_unit_fail(u, "the variable '%s' is used but not defined", ir_name(v));
	return !u->log->len;
}

bool ferry_link_program(struct ferry_unit *u, const void *bitcode, size_t bytes, const char *path)
{
	LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode, bytes, "",
									   false);
	g_autoptr(GError) error = NULL;
	LLVMModuleRef program;
	bool done = !LLVMParseBitcodeInContext2(u->context, buffer, &program);

	LLVMDisposeMemoryBuffer(buffer);
	if (!done)
		return ferry_unit_fail(u, "the program's binary is damaged");
	LLVMDisposeModule(u->module);
	u->module = program;
	ferry_define_vector_accesses(u);
	if (!ferry_link_builtins(u) || !link_library(u) || !all_is_defined(u))
		return false;

	buffer = LLVMWriteBitcodeToMemoryBuffer(u->module);
	done = g_file_set_contents_full(
		path, LLVMGetBufferStart(buffer), (gssize)LLVMGetBufferSize(buffer),
		G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, &error);
	LLVMDisposeMemoryBuffer(buffer);
	return done || ferry_unit_fail(u, "%s", error->message);
}

bool ferry_link_kernel(struct ferry_unit *u, const char *path)
{
	/* The linker replaces a declaration whatever its type. */
	LLVMAddFunction(u->module, u->kernel->name, LLVMFunctionType(u->i8, NULL, 0, false));
	if (!link_file(u, path))
		return false;
	if (LLVMIsDeclaration(LLVMGetNamedFunction(u->module, u->kernel->name)))
		return ferry_unit_fail(u, "the program's binary lacks this kernel");
	return true;
}
