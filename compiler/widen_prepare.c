// SPDX-License-Identifier: MIT
/*
 * For widening: makes the copy of a region that a plan is about.
 *
 * It leaves scalar values, two-way branches, and simple loops in LCSSA form. LLVM's scalariser does
 * most of that. It keeps freezes, and the casts between a vector and a scalar that calling
 * conventions and as_int() bring about. Nor does it take structures apart.
 *
 *	%x = bitcast <2 x i16> %v to i32	=>	%x = zext(%v[0]) | zext(%v[1]) << 16
 */
#include <llvm-c/Target.h>

#include "widen.h"

static bool keeps_vector(LLVMValueRef instruction)
{
	bool gives_vector = ir_is_vector(LLVMTypeOf(instruction));

	if (LLVMIsABitCastInst(instruction))
		return gives_vector != ir_is_vector(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
	return gives_vector && LLVMIsAFreezeInst(instruction);
}

static LLVMTypeRef integer_like(struct ferry_unit *u, LLVMTypeRef type)
{
	return LLVMIntTypeInContext(u->context, LLVMSizeOfTypeInBits(u->layout, type));
}

static LLVMValueRef place_of(LLVMTypeRef whole, LLVMTypeRef part, unsigned int index)
{
	return ir_int(whole, (uint64_t)index * LLVMGetIntTypeWidth(part));
}

static LLVMValueRef pack(struct ferry_unit *u, LLVMValueRef vector, LLVMTypeRef type)
{
	LLVMTypeRef part = integer_like(u, LLVMGetElementType(LLVMTypeOf(vector)));
	LLVMTypeRef whole = integer_like(u, type);
	LLVMValueRef bits = LLVMConstNull(whole);
	LLVMBuilderRef b = u->builder;

	for (unsigned int i = 0; i < LLVMGetVectorSize(LLVMTypeOf(vector)); i++) {
		LLVMValueRef element = LLVMBuildExtractElement(b, vector, ir_int(u->i32, i), "");

		/* A vector of three has a fourth element with no value, which must not spread. */
		element = LLVMBuildBitCast(b, LLVMBuildFreeze(b, element, ""), part, "");
		element = LLVMBuildZExtOrBitCast(b, element, whole, "");
		bits = LLVMBuildOr(b, LLVMBuildShl(b, element, place_of(whole, part, i), ""), bits,
				   "");
	}
	return LLVMBuildBitCast(b, bits, type, "");
}

static LLVMValueRef unpack(struct ferry_unit *u, LLVMValueRef scalar, LLVMTypeRef type)
{
	LLVMTypeRef part = integer_like(u, LLVMGetElementType(type)), whole = integer_like(u, type);
	LLVMBuilderRef b = u->builder;
	LLVMValueRef bits = LLVMBuildBitCast(b, scalar, whole, ""), vector = LLVMGetPoison(type);

	for (unsigned int i = 0; i < LLVMGetVectorSize(type); i++) {
		LLVMValueRef element = LLVMBuildLShr(b, bits, place_of(whole, part, i), "");

		element = LLVMBuildTruncOrBitCast(b, element, part, "");
		element = LLVMBuildBitCast(b, element, LLVMGetElementType(type), "");
		vector = LLVMBuildInsertElement(b, vector, element, ir_int(u->i32, i), "");
	}
	return vector;
}

static LLVMValueRef freeze_each(struct ferry_unit *u, LLVMValueRef vector)
{
	LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(vector));
	LLVMBuilderRef b = u->builder;

	for (unsigned int i = 0; i < LLVMGetVectorSize(LLVMTypeOf(vector)); i++) {
		LLVMValueRef element = LLVMBuildExtractElement(b, vector, ir_int(u->i32, i), "");

		result = LLVMBuildInsertElement(b, result, LLVMBuildFreeze(b, element, ""),
						ir_int(u->i32, i), "");
	}
	return result;
}

/* The library's arithmetic on pairs of doubles does that. */
static bool chooses_structure(LLVMValueRef instruction)
{
	return (LLVMIsASelectInst(instruction) || LLVMIsAPHINode(instruction)) &&
	       LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMStructTypeKind;
}

static LLVMValueRef choose_field(struct ferry_unit *u, LLVMValueRef choice, unsigned int index)
{
	g_autoptr(GHashTable) by_block = ir_map_new(NULL);
	LLVMBuilderRef b = u->builder;
	LLVMValueRef phi, fields[2];

	LLVMPositionBuilderBefore(b, choice);
	if (LLVMIsASelectInst(choice)) {
		for (int i = 0; i < 2; i++)
			fields[i] = LLVMBuildExtractValue(b, LLVMGetOperand(choice, i + 1), index,
							  "");
		return LLVMBuildSelect(b, LLVMGetOperand(choice, 0), fields[0], fields[1], "");
	}
	phi = LLVMBuildPhi(b, LLVMStructGetTypeAtIndex(LLVMTypeOf(choice), index), "");
	for (unsigned int i = 0; i < LLVMCountIncoming(choice); i++) {
		LLVMBasicBlockRef from = LLVMGetIncomingBlock(choice, i);
		/* Several edges of a switch may lead here, and must all bring one value. */
		LLVMValueRef field = g_hash_table_lookup(by_block, from);

		LLVMPositionBuilderBefore(b, LLVMGetBasicBlockTerminator(from));
		field = field ?:
				LLVMBuildExtractValue(b, LLVMGetIncomingValue(choice, i), index,
						      "");
		g_hash_table_insert(by_block, from, field);
		LLVMAddIncoming(phi, &field, &from, 1);
	}
	return phi;
}

/* Chooses each field by itself. LLVM then finds that nothing needs the structure. */
static void split_choice(struct ferry_unit *u, LLVMValueRef choice)
{
	unsigned int count = LLVMCountStructElementTypes(LLVMTypeOf(choice));
	g_autofree LLVMValueRef *fields = g_new(LLVMValueRef, count);
	LLVMValueRef whole = LLVMGetPoison(LLVMTypeOf(choice)), place = choice;

	for (unsigned int i = 0; i < count; i++)
		fields[i] = choose_field(u, choice, i);
	while (LLVMIsAPHINode(place))
		place = LLVMGetNextInstruction(place);
	LLVMPositionBuilderBefore(u->builder, place);
	for (unsigned int i = 0; i < count; i++)
		whole = LLVMBuildInsertValue(u->builder, whole, fields[i], i, "");
	ir_replace(choice, whole);
}

LLVMValueRef ferry_prepare_region(struct ferry_unit *u, LLVMValueRef region, bool keep_flow)
{
	LLVMValueRef copy = llvm_scalarised_copy(region);
	g_autoptr(GPtrArray) left = ir_pick(copy, keeps_vector);
	g_autoptr(GPtrArray) choices = ir_pick(copy, chooses_structure);

	for_each_value(instruction, left) {
		LLVMValueRef operand = LLVMGetOperand(instruction, 0);
		LLVMTypeRef type = LLVMTypeOf(instruction);

		LLVMPositionBuilderBefore(u->builder, instruction);
		if (LLVMIsAFreezeInst(instruction))
			ir_replace(instruction, freeze_each(u, operand));
		else
			ir_replace(instruction,
				   (ir_is_vector(type) ? unpack : pack)(u, operand, type));
	}
	for_each_value(choice, choices)
		split_choice(u, choice);
	if (!keep_flow && ferry_join_stores(u, copy))
		llvm_run_function_passes(copy, "adce,simplifycfg");
	llvm_run_function_passes(copy, "early-cse,adce,lowerswitch,loop-simplify,lcssa");
	return copy;
}
