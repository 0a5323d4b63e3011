// SPDX-License-Identifier: MIT
/*
 * The "symbols" pass gives the built-ins that SPIR-V calls the symbols that Clang would.
 *
 * It assumes that the program's objects are linked, so that a function which is only declared is a
 * built-in. SPIR numbers the address spaces in a symbol, and the cores' target names them. The
 * pass also leaves no strided copy with a stride of one: SPIR-V has no other copy, and each element
 * of a strided one is a line for the DMA unit.
 *
 *	_Z6vload4mPU3AS1Kf	=>	_Z6vload4mPU8CLglobalKf
 *	_Z5frexpfPi			_Z5frexpfPU9CLprivatei
 */
#include <stdlib.h>
#include <string.h>

#include "llvm_spir.h"
#include "passes.h"

#define STRIDED_COPY "_Z29async_work_group_strided_copy"
#define PLAIN_COPY "_Z21async_work_group_copy"
#define COPY_EVENT "9ocl_event"

/* A strided copy's parameters. */
enum {
	DESTINATION,
	SOURCE,
	COUNT,
	STRIDE,
	EVENT,
	COPY_PARAMS,
};

static bool has_unit_stride(LLVMValueRef call)
{
	const char *symbol = ir_callee(call);

	return g_str_has_prefix(symbol, STRIDED_COPY) && g_str_has_suffix(symbol, COPY_EVENT) &&
	       LLVMIsDeclaration(LLVMGetCalledValue(call)) &&
	       LLVMGetNumArgOperands(call) == COPY_PARAMS &&
	       LLVMGetOperand(call, STRIDE) == ir_int(LLVMTypeOf(LLVMGetOperand(call, STRIDE)), 1);
}

static void drop_stride(struct ferry_unit *u, LLVMValueRef call)
{
	const char *params = ir_callee(call) + strlen(STRIDED_COPY);
	/* The stride is the one letter before the event. */
	const int kept = MAX((int)strlen(params) - (int)strlen(COPY_EVENT) - 1, 0);
	g_autofree char *symbol = g_strdup_printf(PLAIN_COPY "%.*s" COPY_EVENT, kept, params);
	LLVMValueRef args[] = { LLVMGetOperand(call, DESTINATION), LLVMGetOperand(call, SOURCE),
				LLVMGetOperand(call, COUNT), LLVMGetOperand(call, EVENT) };

	LLVMPositionBuilderBefore(u->builder, call);
	ir_replace(call, ir_call_named(u, symbol, LLVMTypeOf(call), args, G_N_ELEMENTS(args)));
}

/*
 * A symbol refers to an earlier type by its place (S_, S0_), and "private" takes a place of its
 * own. No built-in has such a reference to a type that follows a private pointer.
 */
static char *respell(const char *symbol)
{
	static const char *const spaces[][2] = {
		{ "PU3AS1", "PU8CLglobal" },
		{ "PU3AS2", "PU10CLconstant" },
		{ "PU3AS3", "PU7CLlocal" },
		{ "PU3AS4", "PU9CLgeneric" },
	};
	char *name;
	const size_t length = strtoul(symbol + strlen("_Z"), &name, 10);
	const char *end = name + strnlen(name, length);
	GString *spelt = g_string_new(end);

	for (size_t i = 0; i < G_N_ELEMENTS(spaces); i++)
		g_string_replace(spelt, spaces[i][0], spaces[i][1], 0);
	/* No built-in's type has a capital P in its name, so each is a pointer. */
	for (size_t i = 0; i < spelt->len; i++)
		if (spelt->str[i] == 'P' && spelt->str[i + 1] != 'U')
			g_string_insert(spelt, (gssize)i + 1, "U9CLprivate");
	return g_string_free(g_string_prepend_len(spelt, symbol, end - symbol), false);
}

bool ferry_respell_symbols(struct ferry_unit *u)
{
	if (!llvm_has_spirv(u->module))
		return true;
	for_each_function(function, u->module) {
		g_autoptr(GPtrArray) copies = ir_pick(function, has_unit_stride);

		for_each_value(copy, copies)
			drop_stride(u, copy);
	}
	for_each_function(function, u->module) {
		g_autofree char *symbol = NULL;
		LLVMValueRef twin;

		if (!LLVMIsDeclaration(function) || !g_str_has_prefix(ir_name(function), "_Z"))
			continue;
		symbol = respell(ir_name(function));
		twin = LLVMGetNamedFunction(u->module, symbol);
		if (!twin)
			LLVMSetValueName2(function, symbol, strlen(symbol));
		else if (twin != function)
			LLVMReplaceAllUsesWith(function, twin);
	}
	return true;
}
