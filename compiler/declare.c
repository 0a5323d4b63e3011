// SPDX-License-Identifier: MIT
/*
 * The "declare" pass keeps for the checker what inlining and SROA would lose.
 *
 * It assumes prepared functions, of which the program's own are as Clang wrote them. It leaves
 * these true:
 *
 * - A variable starts with a value that stands for "uninitialised". With undef, SROA would be free
 *   to take whatever the variable holds on another path.
 * - An array or a structure stays in memory, where SROA cannot drop an access past its end or turn
 *   padding into values. One that holds pointers need not, so that those keep their origins.
 * - Each scalar that is given to a built-in function is marked, since the call may be inlined.
 * - A constant is "externally initialised", and a subscript passes through a call. So the inliner
 *   folds no load past an array's end, and no subscript into the next row.
 * - A long built-in function that touches no memory of the kernel's is noinline, as is one that
 *   reads or writes an image. Only a call of it is instrumented, which keeps the code small.
 * - The library's accesses claim no more order or alignment than OpenCL gives them.
 *
 *	int x;		=>	int x = __ferry_unset.i32("x");
 *	int a[4];		int a[4]; __ferry_declare(a, "a", true);
 */
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <string.h>

#include "check.h"
#include "passes.h"

/* A variable that holds pointers stays in memory too if it is larger than this. */
#define MAX_SPLIT_BYTES 512

/* A built-in function with no branch is inlined up to this size, and gets exact shadows. */
#define MAX_INLINED_INSTRUCTIONS 48

/* Calls the function whose name is @prefix and then @type. */
static LLVMValueRef call_for_type(struct ferry_unit *u, const char *prefix, LLVMTypeRef type,
				  LLVMTypeRef result, LLVMValueRef argument)
{
	char *spelling = LLVMPrintTypeToString(type);
	g_autofree char *callee = g_strconcat(prefix, spelling, NULL);

	LLVMDisposeMessage(spelling);
	return ir_call_named(u, callee, result, &argument, 1);
}

/* NOLINTBEGIN(misc-no-recursion) */

bool ferry_holds_pointer(LLVMTypeRef type)
{
	LLVMTypeKind kind = LLVMGetTypeKind(type);

	if (kind == LLVMArrayTypeKind)
		return ferry_holds_pointer(LLVMGetElementType(type));
	for (unsigned int i = 0;
	     kind == LLVMStructTypeKind && i < LLVMCountStructElementTypes(type); i++)
		if (ferry_holds_pointer(LLVMStructGetTypeAtIndex(type, i)))
			return true;
	return kind == LLVMPointerTypeKind;
}

static void store_unset(struct ferry_unit *u, LLVMValueRef address, LLVMTypeRef type,
			LLVMValueRef name)
{
	if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
		LLVMTypeRef element = LLVMGetElementType(type);

		for (unsigned int i = 0; i < LLVMGetArrayLength(type); i++)
			store_unset(
				u, ir_offset(u, address, i * LLVMABISizeOfType(u->layout, element)),
				element, name);
	} else if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
		for (unsigned int i = 0; i < LLVMCountStructElementTypes(type); i++)
			store_unset(u,
				    ir_offset(u, address, LLVMOffsetOfElement(u->layout, type, i)),
				    LLVMStructGetTypeAtIndex(type, i), name);
	} else {
		LLVMValueRef value = call_for_type(u, FERRY_UNSET_PREFIX, type, type, name);

		LLVMSetAlignment(LLVMBuildStore(u->builder, value, address), 1);
	}
}

/* Whether it works on its arguments alone. @known remembers the answers. */
static bool is_pure(GHashTable *known, LLVMValueRef function)
{
	bool pure = !g_str_has_prefix(ir_name(function), "ferry_");
	void *answer;

	if (g_hash_table_lookup_extended(known, function, NULL, &answer))
		return answer;
	g_hash_table_insert(known, function, function);
	for_each_block(block, function)
		for_each_instruction(instruction, block)
			pure = pure && !ir_needs_body(instruction) &&
			       !LLVMIsAFenceInst(instruction) &&
			       (!*ir_callee(instruction) ||
				is_pure(known, LLVMGetCalledValue(instruction)));
	g_hash_table_insert(known, function, pure ? function : NULL);
	return pure;
}

static bool stays_a_call(GHashTable *known, LLVMValueRef function)
{
	const char *name = ir_name(function);
	unsigned int size = 0;

	if (ir_is_own(function))
		return false;
	if (ferry_is_pixel_function(name))
		return true;
	/* These pass on some components and drop others. */
	if (strstr(name, "_cl_shuffle") || strstr(name, "select"))
		return false;
	for (unsigned int i = 0; i < LLVMCountParams(function); i++)
		if (ferry_is_pointer(LLVMGetParam(function, i)))
			return false;
	for_each_instruction(instruction, LLVMGetEntryBasicBlock(function))
		size++;
	return (LLVMCountBasicBlocks(function) > 1 || size > MAX_INLINED_INSTRUCTIONS) &&
	       is_pure(known, function);
}

static void find_inlined(GHashTable *inlined, GHashTable *known, LLVMValueRef function)
{
	if (LLVMIsDeclaration(function) || g_hash_table_contains(inlined, function) ||
	    stays_a_call(known, function))
		return;
	g_hash_table_add(inlined, function);
	for_each_block(block, function)
		for_each_instruction(instruction, block)
			if (*ir_callee(instruction))
				find_inlined(inlined, known, LLVMGetCalledValue(instruction));
}

/* NOLINTEND(misc-no-recursion) */

static bool has_bad_constant_index(LLVMValueRef user, LLVMTypeRef type)
{
	LLVMValueRef index = LLVMIsAGetElementPtrInst(user) && LLVMGetNumOperands(user) == 3 ?
				     LLVMIsAConstantInt(LLVMGetOperand(user, 2)) :
				     NULL;

	return index && LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
	       LLVMConstIntGetZExtValue(index) >= LLVMGetArrayLength(type);
}

static bool stays_in_memory(struct ferry_unit *u, LLVMValueRef variable, LLVMTypeRef type)
{
	bool splits = ferry_holds_pointer(type) &&
		      LLVMABISizeOfType(u->layout, type) <= MAX_SPLIT_BYTES;

	if (!splits && !ir_is_scalar(type) && !ir_is_vector(type))
		return true;
	for_each_use(use, variable) {
		LLVMValueRef user = LLVMGetUser(use);
		bool direct = ir_is_hint(user) || LLVMIsALoadInst(user) ||
			      (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != variable);

		if (splits ? has_bad_constant_index(user, type) : !direct)
			return true;
	}
	return false;
}

/* Clang's own temporaries have such names, and pass padding on as part of a number. */
static bool is_temporary(const char *name)
{
	return !*name || strpbrk(name, ".-") || strstr(name, "coerce");
}

static void declare_at(struct ferry_unit *u, LLVMValueRef variable, LLVMTypeRef type,
		       bool in_memory, LLVMValueRef before, LLVMValueRef located)
{
	const char *name = ir_name(variable);
	bool unset = LLVMIsAAllocaInst(variable) && !is_temporary(name);
	LLVMValueRef text = ir_constant(u, LLVMConstStringInContext(u->context, name,
								    strcspn(name, ".-"), false));

	LLVMPositionBuilderBefore(u->builder, before);
	LLVMSetCurrentDebugLocation2(u->builder,
				     located ? LLVMInstructionGetDebugLoc(located) : NULL);
	if (in_memory)
		ferry_call_checker(u, FERRY_DECLARE_NAME, variable, text, ir_int(u->i1, unset));
	else if (unset)
		store_unset(u, variable, type, text);
}

static void declare_variable(struct ferry_unit *u, LLVMValueRef variable)
{
	LLVMTypeRef type = LLVMGetAllocatedType(variable);
	g_autoptr(GPtrArray) users = ir_users(variable);
	bool in_memory = stays_in_memory(u, variable, type), scoped = false;

	for_each_value(user, users) {
		if (g_str_has_prefix(ir_callee(user), "llvm.lifetime.start")) {
			declare_at(u, variable, type, in_memory, LLVMGetNextInstruction(user),
				   user);
			scoped = true;
		}
	}
	if (!scoped) {
		LLVMValueRef first = variable;

		/* The inliner moves only the allocas that stand together at the start. */
		while (LLVMIsAAllocaInst(first))
			first = LLVMGetNextInstruction(first);
		declare_at(u, variable, type, in_memory, first, NULL);
	}
}

/* A symbol has "Dv" for a vector, which may be passed as a scalar, and "PU" for a pointer. */
static void mark_operands(struct ferry_unit *u, LLVMValueRef call)
{
	const char *callee = ir_callee(call);
	bool reduces = strstr(callee, "work_group_reduce_") || strstr(callee, "work_group_any") ||
		       strstr(callee, "work_group_all");
	/* A broadcast may rightly be given no value by all work-items but one. */
	bool computes = reduces || strstr(callee, "_cl_") || strstr(callee, "work_group_scan_");

	if (!computes || ir_is_own(LLVMGetCalledValue(call)) || strstr(callee, "Dv") ||
	    strstr(callee, "PU") || strstr(callee, "select"))
		return;
	LLVMPositionBuilderBefore(u->builder, call);
	for (unsigned int i = 0; i < LLVMGetNumArgOperands(call); i++)
		call_for_type(u, reduces ? FERRY_REDUCED_PREFIX : FERRY_OPERAND_PREFIX,
			      LLVMTypeOf(LLVMGetOperand(call, i)),
			      LLVMVoidTypeInContext(u->context), LLVMGetOperand(call, i));
}

static void hide_subscript(struct ferry_unit *u, LLVMValueRef address)
{
	LLVMValueRef index;

	if (!LLVMIsAGetElementPtrInst(address) || LLVMGetNumOperands(address) != 3 ||
	    LLVMGetTypeKind(LLVMGetGEPSourceElementType(address)) != LLVMArrayTypeKind ||
	    ferry_holds_pointer(LLVMGetGEPSourceElementType(address)))
		return;
	index = LLVMGetOperand(address, 2);
	if (LLVMIsNull(index))
		return;
	LLVMPositionBuilderBefore(u->builder, address);
	LLVMSetOperand(address, 2,
		       call_for_type(u, FERRY_INDEX_PREFIX, LLVMTypeOf(index), LLVMTypeOf(index),
				     index));
}

static void declare_variables(struct ferry_unit *u, LLVMValueRef function)
{
	g_autoptr(GPtrArray) instructions = ir_instructions(function);
	LLVMValueRef first = NULL;

	for_each_value(instruction, instructions) {
		if (LLVMIsAAllocaInst(instruction))
			declare_variable(u, instruction);
		else
			first = first ?: instruction;
		mark_operands(u, instruction);
		hide_subscript(u, instruction);
	}
	for (unsigned int i = 0; i < LLVMCountParams(function); i++) {
		LLVMTypeRef type = ir_byval_type(function, i);

		if (type && !ir_is_vector(type) && !ferry_holds_pointer(type))
			declare_at(u, LLVMGetParam(function, i), type, true, first, NULL);
	}
}

/* OpenCL 1's atomics, such as atomic_inc(), and not those that C11 has. */
static bool is_old_atomic(const char *name)
{
	return g_regex_match_simple(
		"_cl_atom(ic)?_(add|sub|xchg|inc|dec|cmpxchg|min|max|and|or|xor)P", name, 0, 0);
}

static void limit_claims(struct ferry_unit *u, LLVMValueRef function)
{
	const char *name = ir_name(function);
	bool halves = strstr(name, "_cl_vload_half") || strstr(name, "_cl_vstore_half");
	bool relaxed = strstr(name, "_cl_atom") && is_old_atomic(name);
	unsigned int kind = LLVMGetMDKindIDInContext(u->context, FERRY_RELAXED_KIND,
						     strlen(FERRY_RELAXED_KIND));

	for_each_block(block, function) {
		for_each_instruction(instruction, block) {
			if (halves &&
			    (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)))
				LLVMSetAlignment(instruction, MIN(LLVMGetAlignment(instruction),
								  sizeof(uint16_t)));
			if (relaxed && llvm_may_write(instruction))
				LLVMSetMetadata(instruction, kind,
						LLVMMDNodeInContext(u->context, NULL, 0));
		}
	}
}

bool ferry_declare_variables(struct ferry_unit *u)
{
	g_autoptr(GHashTable) inlined = ir_map_new(NULL), known = ir_map_new(NULL);

	for_each_variable(variable, u->module)
	{
		if (ir_is_own(variable) && LLVMIsGlobalConstant(variable) &&
		    !ferry_holds_pointer(LLVMGlobalGetValueType(variable)))
			LLVMSetExternallyInitialized(variable, true);
	}
	find_inlined(inlined, known, u->kernel);
	for_each_function(function, u->module) {
		if (ir_is_own(function))
			declare_variables(u, function);
		else if (g_hash_table_contains(inlined, function))
			limit_claims(u, function);
		else if (!LLVMIsDeclaration(function) &&
			 !ir_has_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline"))
			ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
	}
	LLVMSetCurrentDebugLocation2(u->builder, NULL);
	return true;
}
