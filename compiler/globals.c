// SPDX-License-Identifier: MIT
/*
 * The "globals" pass lays out a program's variables in one *block* of device memory.
 *
 * They cannot stay in an image: each kernel and local size has its own, which the cores may drop
 * and load again at another address. For that reason a constant goes into the block too if its
 * address may be kept in memory, and so does one that points into the block.
 *
 * It assumes a linked program. It leaves each of those globals with its offset and with no value,
 * and the module with the note from which the host fills the block. For each kernel, the
 * "variables" pass then replaces them as it does __local variables.
 *
 *	@n = global i32 7		=>	@n = global i32 0, !ferry.place !{i64 0, ...}
 *	@p = global ptr @n			@p = global ptr null, !ferry.place !{i64 8, ...}
 */
#include <string.h>

#include "globals.h"
#include "passes.h"

/* So that offsets fit in 32 bits, and the block in the window of any cores. */
#define MAX_BLOCK_BYTES (1U << 30)

static bool is_candidate(LLVMValueRef global)
{
	return ir_is_own(global) && !LLVMIsDeclaration(global) && !ir_is_local_variable(global);
}

/* Clang keeps every pointer in a variable, so this looks at a copy in which SROA has run. */
static void find_escaping_constants(struct ferry_unit *u, GHashTable *members)
{
	LLVMModuleRef copy = LLVMCloneModule(u->module);

	for_each_function(function, copy)
		if (ir_is_own(function) && !LLVMIsDeclaration(function))
			llvm_run_function_passes(function, "sroa");
	for_each_variable(global, u->module)
	{
		if (is_candidate(global) &&
		    !ferry_is_only_read(LLVMGetNamedGlobal(copy, ir_name(global))))
			g_hash_table_add(members, global);
	}
	LLVMDisposeModule(copy);
}

/* Adds the constants and globals that hold the address of @constant, however deeply. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void find_holders(GHashTable *holders, LLVMValueRef constant)
{
	if (!g_hash_table_add(holders, constant))
		return;
	for_each_use(use, constant)
		if (LLVMIsConstant(LLVMGetUser(use)))
			find_holders(holders, LLVMGetUser(use));
}

/*
 * Lists the block's globals, with those that start as zeros last. One that holds a __local
 * variable's address is only Clang's pattern for a private one, which the "variables" pass builds.
 */
static GPtrArray *list_members(struct ferry_unit *u)
{
	g_autoptr(GHashTable) roots = ir_map_new(NULL), members = ir_map_new(NULL);
	g_autoptr(GHashTable) of_locals = ir_map_new(NULL);
	GPtrArray *list = g_ptr_array_new();
	bool may_escape = false;

	for_each_variable(global, u->module)
	{
		if (ir_is_local_variable(global))
			find_holders(of_locals, global);
		else if (is_candidate(global) && !LLVMIsGlobalConstant(global))
			g_hash_table_add(roots, global);
		else if (is_candidate(global))
			may_escape |= !ferry_is_only_read(global);
	}
	if (may_escape)
		find_escaping_constants(u, roots);
	for_each_key(global, roots) find_holders(members, global);

	for (int zeros = 0; zeros < 2; zeros++) {
		for_each_variable(global, u->module)
		{
			if (is_candidate(global) && g_hash_table_contains(members, global) &&
			    !g_hash_table_contains(of_locals, global) &&
			    LLVMIsNull(LLVMGetInitializer(global)) == zeros)
				g_ptr_array_add(list, global);
		}
	}
	return list;
}

/* Returns the block's size. */
static uint64_t lay_out(struct ferry_unit *u, GPtrArray *members)
{
	uint64_t end = 0;

	for_each_value(global, members) {
		uint64_t bytes = LLVMABISizeOfType(u->layout, LLVMGlobalGetValueType(global));
		uint64_t alignment = LLVMGetAlignment(global) ?:
					     LLVMPreferredAlignmentOfGlobal(u->layout, global);
		g_autofree char *name = ir_variable_name(global);

		if (bytes > FERRY_MAX_VARIABLE_BYTES && !LLVMIsGlobalConstant(global))
			ferry_unit_fail(u,
					"the variable '%s' has %" G_GUINT64_FORMAT
					" bytes, and may have %d; use a buffer",
					name, bytes, FERRY_MAX_VARIABLE_BYTES);
		if (alignment > FERRY_PAGE_SIZE)
			ferry_unit_fail(u, "the variable '%s' is aligned to more than %llu bytes",
					name, FERRY_PAGE_SIZE);
		end = ir_align(end, alignment);
		ferry_block_place(u, global, end);
		end += MIN(bytes, MAX_BLOCK_BYTES + 1);
	}
	if (end > MAX_BLOCK_BYTES && !u->log->len)
		ferry_unit_fail(u, "the program's variables take more than %u MiB; use buffers",
				MAX_BLOCK_BYTES >> 20);
	return MAX(end, 1);
}

/* Clang makes one constant of equal strings, and a format has to stay where it can be read. */
static void copy_formats(struct ferry_unit *u, LLVMValueRef global)
{
	g_autoptr(GPtrArray) users = ir_users(global);

	for_each_value(call, users)
		if (!strcmp(ir_callee(call), "printf") && LLVMGetOperand(call, 0) == global)
			LLVMSetOperand(call, 0, ir_constant(u, LLVMGetInitializer(global)));
}

bool ferry_place_globals(struct ferry_unit *u)
{
	g_autoptr(GArray) pointers = g_array_new(false, false, sizeof(uint32_t));
	g_autoptr(GByteArray) data = g_byte_array_new();
	g_autoptr(GPtrArray) members = list_members(u);
	struct ferry_initial initial = { data, pointers };
	uint64_t bytes = lay_out(u, members);

	if (!members->len || u->log->len)
		return !u->log->len;

	for_each_value(global, members) {
		g_autofree char *name = ir_variable_name(global);

		if (!ferry_initial_add(&initial, u, LLVMGetInitializer(global),
				       ferry_block_offset(global)))
			ferry_unit_fail(
				u,
				"the variable '%s' must start with numbers and variables' addresses",
				name);
		copy_formats(u, global);
		LLVMSetGlobalConstant(global, false);
		LLVMSetInitializer(global, LLVMConstNull(LLVMGlobalGetValueType(global)));
	}
	ferry_block_set_note(u, &initial, bytes);
	return !u->log->len;
}
