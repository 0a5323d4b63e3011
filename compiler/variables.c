// SPDX-License-Identifier: MIT
/*
 * The "variables" pass puts the body's parameters in the place of __local variables, and of those
 * in the program's block (globals.c).
 *
 * Clang makes each a global, so to LLVM its address is a constant. That constant may lie deep
 * inside others: in an expression, in an aggregate, or in the initialiser of a hidden global from
 * which Clang copies a private struct or array. Each of those is built at the body's start instead.
 *
 * It assumes that the kernels are inlined. It leaves no global for such a variable, and no constant
 * that holds the address of one.
 *
 *	@view = constant { ptr, i32 } { ptr @tile, i32 64 }	%view = alloca { ptr, i32 }
 *							=>	store ptr %tile, ptr %view
 *	memcpy(%v, @view, 16)					...
 *								memcpy(%v, %view, 16)
 */
#include <llvm-c/Target.h>

#include "globals.h"
#include "passes.h"

/**
 * struct pass - The state of the replacement.
 * @u: The unit.
 * @holders: The variables, and each constant that holds the address of one.
 * @values: What has been built for each of those so far.
 */
struct pass {
	struct ferry_unit *u;
	GHashTable *holders;
	GHashTable *values;
};

static void find_holders(struct pass *pass, LLVMValueRef constant)
{
	if (!g_hash_table_add(pass->holders, constant))
		return;
	for_each_use(use, constant)
		if (LLVMIsConstant(LLVMGetUser(use)))
			find_holders(pass, LLVMGetUser(use));
}

static bool is_aggregate(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMStructTypeKind ||
	       LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

static LLVMValueRef value_of(struct pass *pass, LLVMValueRef constant);

/* Makes the memory at @address hold @constant. A plain part may be large, so it is copied. */
static void fill(struct pass *pass, LLVMValueRef address, LLVMValueRef constant)
{
	struct ferry_unit *u = pass->u;
	LLVMTypeRef type = LLVMTypeOf(constant);

	if (!is_aggregate(type)) {
		LLVMSetAlignment(LLVMBuildStore(u->builder, value_of(pass, constant), address), 1);
	} else if (!g_hash_table_contains(pass->holders, constant)) {
		LLVMBuildMemCpy(u->builder, address, 1, ir_constant(u, constant), 1,
				ir_int(u->i64, LLVMABISizeOfType(u->layout, type)));
	} else {
		for (int i = 0; i < LLVMGetNumOperands(constant); i++) {
			LLVMValueRef path[] = { ir_int(u->i32, 0), ir_int(u->i32, i) };

			fill(pass, LLVMBuildInBoundsGEP2(u->builder, type, address, path, 2, ""),
			     LLVMGetOperand(constant, i));
		}
	}
}

static LLVMValueRef private_copy(struct pass *pass, LLVMValueRef global)
{
	LLVMValueRef copy = ir_variable(pass->u, LLVMGlobalGetValueType(global));

	LLVMSetAlignment(copy, MAX(LLVMGetAlignment(copy), LLVMGetAlignment(global)));
	/* Its initialiser may hold its own address. */
	g_hash_table_insert(pass->values, global, copy);
	fill(pass, copy, LLVMGetInitializer(global));
	return copy;
}

static LLVMValueRef build_expression(struct pass *pass, LLVMValueRef expression)
{
	LLVMValueRef instruction = llvm_constant_as_instruction(expression);

	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		LLVMSetOperand(instruction, i, value_of(pass, LLVMGetOperand(instruction, i)));
	LLVMInsertIntoBuilder(pass->u->builder, instruction);
	return instruction;
}

/* A struct, an array or a vector that an instruction takes as a value. */
static LLVMValueRef build_composite(struct pass *pass, LLVMValueRef composite)
{
	LLVMValueRef value = LLVMGetPoison(LLVMTypeOf(composite));
	LLVMBuilderRef b = pass->u->builder;

	for (int i = 0; i < LLVMGetNumOperands(composite); i++) {
		LLVMValueRef part = value_of(pass, LLVMGetOperand(composite, i));

		value = LLVMIsAConstantVector(composite) ?
				LLVMBuildInsertElement(b, value, part, ir_int(pass->u->i32, i),
						       "") :
				LLVMBuildInsertValue(b, value, part, i, "");
	}
	return value;
}

static LLVMValueRef value_of(struct pass *pass, LLVMValueRef constant)
{
	LLVMValueRef value = g_hash_table_lookup(pass->values, constant);

	if (value || !g_hash_table_contains(pass->holders, constant))
		return value ?: constant;
	if (LLVMIsAGlobalVariable(constant))
		value = private_copy(pass, constant);
	else if (LLVMIsAConstantExpr(constant))
		value = build_expression(pass, constant);
	else
		value = build_composite(pass, constant);
	g_hash_table_insert(pass->values, constant, value);
	return value;
}

bool ferry_replace_variables(struct ferry_unit *u)
{
	g_autoptr(GHashTable) holders = ir_map_new(NULL), values = ir_map_new(NULL);
	g_autoptr(GPtrArray) instructions = ir_instructions(u->body);
	struct pass pass = { u, holders, values };

	for (guint i = 0; i < u->objects->len; i++) {
		struct ferry_object *object = ferry_object_at(u, i);

		if (!object->variable)
			continue;
		LLVMSetLinkage(object->variable, LLVMPrivateLinkage);
		find_holders(&pass, object->variable);
		g_hash_table_insert(values, g_steal_pointer(&object->variable), object->pointer);
	}

	LLVMPositionBuilderBefore(u->builder, instructions->pdata[0]);
	for_each_value(instruction, instructions)
		for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
			if (g_hash_table_contains(holders, LLVMGetOperand(instruction, i)))
				LLVMSetOperand(instruction, i,
					       value_of(&pass, LLVMGetOperand(instruction, i)));

	if (!ferry_run_llvm(u, "globaldce"))
		return false;
	for_each_variable(variable, u->module)
	{
		if (ir_is_local_variable(variable))
			return ferry_unit_fail(
				u, "a block or a recursive kernel uses a __local variable");
		if (ferry_is_in_block(variable))
			return ferry_unit_fail(
				u, "a block or a recursive function uses a global variable");
	}
	return true;
}
