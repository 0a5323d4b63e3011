// SPDX-License-Identifier: MIT
/*
 * The "selects" pass keeps the code generator from folding an extension into a choice between two
 * loaded vectors, or two constant ones. LLVM 16 may do that after it has settled the size of the
 * condition's lanes, and then has a mask that does not fit the values. With AVX2 it ends the program.
 *
 * It assumes that LLVM's optimiser has run. It leaves such a choice behind a freeze, which is free.
 *
 *	zext (select %c, (load %a), (load %b))	=>	zext (freeze (select %c, ...))
 */
#include "passes.h"

/* The code generator also makes a load of a load's part, or of its bits as another type. */
static bool comes_from_memory(LLVMValueRef value)
{
	while (LLVMIsACastInst(value) || LLVMIsAShuffleVectorInst(value))
		value = LLVMGetOperand(value, 0);
	return LLVMIsALoadInst(value);
}

static bool may_be_folded(LLVMValueRef select)
{
	LLVMValueRef a, b;

	if (!LLVMIsASelectInst(select) || !ir_is_vector(LLVMTypeOf(LLVMGetOperand(select, 0))))
		return false;
	a = LLVMGetOperand(select, 1);
	b = LLVMGetOperand(select, 2);
	return (LLVMIsConstant(a) && LLVMIsConstant(b)) ||
	       (comes_from_memory(a) && comes_from_memory(b));
}

bool ferry_shield_selects(struct ferry_unit *u)
{
	for_each_function(function, u->module) {
		g_autoptr(GPtrArray) selects = ir_pick(function, may_be_folded);

		for_each_value(select, selects) {
			LLVMValueRef frozen;

			LLVMPositionBuilderBefore(u->builder, LLVMGetNextInstruction(select));
			frozen = LLVMBuildFreeze(u->builder, select, "");
			LLVMReplaceAllUsesWith(select, frozen);
			LLVMSetOperand(frozen, 0, select);
		}
	}
	return true;
}
