// SPDX-License-Identifier: MIT
/*
 * The "simplify" pass optimises the body while it is still one work-item's code.
 *
 * It assumes that the syncs are calls that LLVM cannot copy, and which may read and write any
 * shared memory. It leaves each loop with one way in and one edge back, small private arrays in
 * registers, and sums as sums. With syncs, it leaves no type-based aliasing information: kernels
 * reuse local memory as another type after a barrier, and the loops will have no barrier to keep
 * those accesses in order.
 *
 *	event_t e[2]; ... wait(e[t & 1]);	=>	wait(t & 1 ? e1 : e0);
 */
#include <string.h>

#include "passes.h"

/* An array of up to this many scalars is kept in registers even if its index is a variable. */
#define MAX_SELECTED_ELEMENTS 8

/* Without syncs, no other work-item's stores can be seen, and restrict means what it does in C. */
static void restore_noalias(struct ferry_unit *u)
{
	for (guint i = 0; i < u->objects->len; i++) {
		if (ferry_object_is_apart(ferry_object_at(u, i)))
			ir_add_attribute(u->body, FERRY_BODY_OBJECTS + i + 1, "noalias", 0);
	}
}

static void assume_id_ranges(struct ferry_unit *u)
{
	LLVMPositionBuilderBefore(u->builder,
				  LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(u->body)));
	for (unsigned int d = 0; d < 3; d++) {
		LLVMValueRef id = LLVMGetParam(u->body, FERRY_BODY_LOCAL_ID + d);
		LLVMValueRef inside =
			LLVMBuildICmp(u->builder, LLVMIntULT, id,
				      ir_int(u->size, u->local_size[d] ?: FERRY_MAX_GROUP_SIZE),
				      "");

		ir_call(u, ir_intrinsic(u, "llvm.assume", NULL, 0), &inside);
	}
}

/* The index in &array[index], if that is all that @address is and it is only read and written. */
static LLVMValueRef variable_index(LLVMValueRef address, LLVMTypeRef array)
{
	LLVMTypeRef element = LLVMGetElementType(array);
	LLVMValueRef index;
	int operands;

	if (!LLVMIsAGetElementPtrInst(address))
		return NULL;
	operands = LLVMGetNumOperands(address);
	index = LLVMGetOperand(address, operands - 1);
	if (LLVMGetGEPSourceElementType(address) != (operands == 2 ? element : array) ||
	    operands > 3 || (operands == 3 && !LLVMIsNull(LLVMGetOperand(address, 1))))
		return NULL;

	for_each_use(use, address) {
		LLVMValueRef access = LLVMGetUser(use);
		LLVMValueRef value = LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) :
								LLVMIsALoadInst(access);

		if (!value || value == address || LLVMTypeOf(value) != element ||
		    LLVMGetVolatile(access))
			return NULL;
	}
	return LLVMIsConstant(index) ? NULL : index;
}

static void select_access(struct ferry_unit *u, LLVMValueRef array, LLVMValueRef index,
			  LLVMValueRef access)
{
	LLVMTypeRef type = LLVMGetAllocatedType(array), element = LLVMGetElementType(type);
	LLVMValueRef result = NULL;
	LLVMBuilderRef b = u->builder;

	LLVMPositionBuilderBefore(b, access);
	for (unsigned int i = 0; i < LLVMGetArrayLength(type); i++) {
		LLVMValueRef address = ir_offset(u, array,
						 i * LLVMABISizeOfType(u->layout, element));
		LLVMValueRef old = LLVMBuildLoad2(b, element, address, "");
		LLVMValueRef hit = LLVMBuildICmp(b, LLVMIntEQ, index, ir_int(LLVMTypeOf(index), i),
						 "");

		if (LLVMIsAStoreInst(access))
			LLVMBuildStore(b,
				       LLVMBuildSelect(b, hit, LLVMGetOperand(access, 0), old, ""),
				       address);
		else
			result = result ? LLVMBuildSelect(b, hit, old, result, "") : old;
	}
	if (result)
		LLVMReplaceAllUsesWith(access, result);
	LLVMInstructionEraseFromParent(access);
}

/* Double buffering indexes its events by a variable. In memory, each work-item would keep them. */
static bool select_from_array(struct ferry_unit *u, LLVMValueRef array)
{
	LLVMTypeRef type = LLVMGetAllocatedType(array);
	g_autoptr(GPtrArray) addresses = NULL;
	bool changed = false;

	if (LLVMGetTypeKind(type) != LLVMArrayTypeKind || !LLVMGetArrayLength(type) ||
	    LLVMGetArrayLength(type) > MAX_SELECTED_ELEMENTS ||
	    !ir_is_scalar(LLVMGetElementType(type)))
		return false;
	addresses = ir_users(array);
	for_each_value(address, addresses) {
		LLVMValueRef index = variable_index(address, type);

		if (!index)
			continue;
		while (LLVMGetFirstUse(address))
			select_access(u, array, index, LLVMGetUser(LLVMGetFirstUse(address)));
		LLVMInstructionEraseFromParent(address);
		changed = true;
	}
	return changed;
}

static void forget_types(struct ferry_unit *u)
{
	static const char *const kinds[] = { "tbaa", "tbaa.struct" };

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		unsigned int kind = LLVMGetMDKindIDInContext(u->context, kinds[i],
							     strlen(kinds[i]));

		for_each_function(function, u->module)
			for_each_block(block, function)
				for_each_instruction(instruction, block)
					LLVMSetMetadata(instruction, kind, NULL);
	}
}

/* A sub-group's barrier lets a work-item see the others' stores, as a sync does. */
static bool waits_for_others(LLVMValueRef instruction)
{
	return ir_is_sync(instruction) || ir_is_meeting(instruction);
}

bool ferry_simplify_body(struct ferry_unit *u)
{
	g_autoptr(GPtrArray) syncs = ir_pick(u->body, waits_for_others);
	bool changed = false;

	if (!syncs->len)
		restore_noalias(u);
	assume_id_ranges(u);

	if (!ferry_run_llvm(u, FERRY_SCALAR_PIPELINE))
		return false;
	for_each_instruction(instruction, LLVMGetEntryBasicBlock(u->body))
		if (LLVMIsAAllocaInst(instruction))
			changed |= select_from_array(u, instruction);
	if (changed && !ferry_run_llvm(u, "function(sroa,instcombine)"))
		return false;
	if (!ferry_run_llvm(u, "function(simplifycfg,loop-simplify)"))
		return false;
	/* An "or" would hide how an index runs from lane to lane. */
	llvm_restore_sums(u->body);
	if (syncs->len)
		forget_types(u);
	return true;
}
