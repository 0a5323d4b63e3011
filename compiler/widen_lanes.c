// SPDX-License-Identifier: MIT
/*
 * For widening: finds the lanes of a region's values in the widened function.
 *
 * Its blocks follow each other differently from the original's, so all that passes between them
 * goes through variables, which LLVM turns back into phis.
 */
#include "widen_lanes.h"

LLVMTypeRef wide_type(struct emitter *e, LLVMTypeRef type)
{
	return LLVMVectorType(type, e->plan->lanes);
}

LLVMValueRef wide_splat(struct emitter *e, LLVMValueRef scalar)
{
	LLVMValueRef empty = LLVMGetPoison(wide_type(e, LLVMTypeOf(scalar)));

	return LLVMBuildShuffleVector(
		e->b, LLVMBuildInsertElement(e->b, empty, scalar, ir_int(e->u->i32, 0), ""), empty,
		LLVMConstNull(wide_type(e, e->u->i32)), "");
}

LLVMValueRef wide_series(struct emitter *e, LLVMTypeRef type, int64_t first, int64_t step)
{
	LLVMValueRef elements[FERRY_WIDE_MAX_LANES];

	for (unsigned int i = 0; i < e->plan->lanes; i++)
		elements[i] = ir_int(type, first + i * step);
	return LLVMConstVector(elements, e->plan->lanes);
}

LLVMValueRef wide_bits(struct emitter *e, LLVMValueRef mask)
{
	return LLVMBuildBitCast(e->b, mask, LLVMIntTypeInContext(e->u->context, e->plan->lanes),
				"");
}

LLVMValueRef wide_stray_lanes(struct emitter *e, LLVMValueRef all, LLVMValueRef first,
			      int64_t stride)
{
	LLVMValueRef series = wide_series(e, LLVMTypeOf(first), 0, stride);

	series = LLVMBuildAdd(e->b, wide_splat(e, first), series, "");
	return wide_bits(e, LLVMBuildICmp(e->b, LLVMIntNE, all, series, ""));
}

LLVMValueRef wide_lowest_lane(struct emitter *e, LLVMValueRef bits)
{
	LLVMValueRef args[] = { bits, ir_int(e->u->i1, true) };
	LLVMTypeRef type = LLVMTypeOf(bits);

	return ir_call(e->u, ir_intrinsic(e->u, "llvm.cttz", &type, 1), args);
}

const struct lanes *wide_variables(struct emitter *e, GHashTable *table, LLVMValueRef value)
{
	enum ferry_shape_kind kind = ferry_shape_of(e->plan, value).kind;
	struct lanes *variables = g_hash_table_lookup(table, value);

	if (variables)
		return variables;
	variables = g_new0(struct lanes, 1);
	if (kind != FERRY_SHAPE_VARYING)
		variables->first = ir_variable(e->u, LLVMTypeOf(value));
	if (kind != FERRY_SHAPE_UNIFORM)
		variables->all = ir_variable(e->u, wide_type(e, LLVMTypeOf(value)));
	g_hash_table_insert(table, value, variables);
	return variables;
}

struct lanes wide_load(struct emitter *e, const struct lanes *variables)
{
	return (struct lanes){ variables->first ? ir_get(e->u, variables->first) : NULL,
			       variables->all ? ir_get(e->u, variables->all) : NULL };
}

struct lanes wide_lanes(struct emitter *e, LLVMValueRef value)
{
	const struct lanes *known = g_hash_table_lookup(e->values, value);

	if (!LLVMIsAInstruction(value))
		return known ? *known : (struct lanes){ value, NULL };
	if (LLVMGetInstructionParent(value) == e->block->block)
		return *known;
	return wide_load(e, wide_variables(e, e->variables, value));
}

LLVMValueRef wide_all(struct emitter *e, LLVMValueRef value)
{
	struct lanes lanes = wide_lanes(e, value);

	return lanes.all ?: wide_splat(e, lanes.first);
}

LLVMValueRef wide_first(struct emitter *e, LLVMValueRef instruction)
{
	LLVMValueRef clone = LLVMInstructionClone(instruction);
	bool strided_operand = false;

	for (int i = 0; i < LLVMGetNumOperands(clone); i++) {
		struct lanes operand = wide_lanes(e, LLVMGetOperand(clone, i));

		strided_operand |= !!operand.all;
		LLVMSetOperand(clone, i, operand.first);
	}
	/*
	 * The other lanes' addresses are counted from the first, even where that lane is masked
	 * off. So its value must not be poison, as "id - 1" with a no-wrap flag would be. That
	 * holds in a block without a mask too, since LLVM hoists such sums out of branches and
	 * keeps their flags.
	 */
	if (strided_operand && e->has_masks)
		llvm_drop_poison_flags(clone);
	LLVMInsertIntoBuilder(e->b, clone);
	return clone;
}
