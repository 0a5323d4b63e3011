// SPDX-License-Identifier: MIT
/*
 * The "names" pass keeps the program's names apart from the libraries'.
 *
 * It assumes Clang's module, not yet linked. It leaves no alias, and FERRY_OWN_SUFFIX on the name
 * of all that the program defines. So when a built-in calls ldexpf(), or the code generator calls
 * memcpy(), it never gets the program's function of that name. The built-ins that take events get
 * the symbols that builtins/copies.cl defines.
 *
 *	define float @ldexpf(...)		define float @ldexpf.own(...)
 *	@other = alias ptr @ldexpf	=>
 *	call float @other(...)			call float @ldexpf.own(...)
 */
#include <string.h>

#include "passes.h"

/* How a symbol spells the event_t of builtins/ferry-builtins.h, and how it spells Clang's. */
#define DECLARED_EVENT "PU9CLprivate13__ferry_event"
#define CLANG_EVENT "9ocl_event"

static void resolve_aliases(LLVMModuleRef module)
{
	LLVMValueRef alias;

	while ((alias = LLVMGetFirstGlobalAlias(module))) {
		LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
		llvm_erase_global(alias);
	}
}

static void mark_as_own(LLVMValueRef definition)
{
	g_autofree char *name = g_strconcat(ir_name(definition), FERRY_OWN_SUFFIX, NULL);

	LLVMSetValueName2(definition, name, strlen(name));
}

/* A program may be linked from stored objects and new ones, and then has both spellings. */
static void respell_events(struct ferry_unit *u, LLVMValueRef function)
{
	g_autoptr(GString) symbol = g_string_new(ir_name(function));
	LLVMValueRef twin;

	if (!g_string_replace(symbol, DECLARED_EVENT, CLANG_EVENT, 0))
		return;
	twin = LLVMGetNamedFunction(u->module, symbol->str);
	if (!twin)
		LLVMSetValueName2(function, symbol->str, symbol->len);
	else if (LLVMIsDeclaration(function))
		LLVMReplaceAllUsesWith(function, twin);
	else if (LLVMIsDeclaration(twin))
		LLVMReplaceAllUsesWith(twin, function);
}

bool ferry_separate_names(struct ferry_unit *u)
{
	resolve_aliases(u->module);
	for_each_variable(variable, u->module) if (!LLVMIsDeclaration(variable) &&
						   !ir_is_llvm_variable(variable))
		mark_as_own(variable);
	for_each_function(function, u->module)
		respell_events(u, function);

	for_each_function(function, u->module) {
		const char *name = ir_name(function);

		if (!LLVMIsDeclaration(function))
			mark_as_own(function);
		/* Later passes know these by name, and take their parameters on trust. */
		else if (LLVMGetFirstUse(function) &&
			 (g_str_has_prefix(name, "ferry_") || g_str_has_prefix(name, "__ferry_")))
			ferry_unit_fail(u, "the function '%s' is called but not defined", name);
	}
	return !u->log->len;
}
