// SPDX-License-Identifier: MIT
/*
 * For widening: finds stores that are cheaper as one.
 *
 * It joins those with which several branches end, if they go to one address. Each would need a mask,
 * and the one that takes their place often needs none.
 *
 *	if (x < 0) out[id] = 0; else out[id] = x;	=>	out[id] = x < 0 ? 0 : x;
 *
 * And it finds the runs into which the store of a float4 or the like has been taken apart. Each part
 * would be a scatter, but all lanes' parts together lie end to end.
 */
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

#include "widen.h"

/* The most operations that an address may have been worked out by in each branch. */
#define MAX_DEPTH 4

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool is_same_expression(LLVMValueRef a, LLVMValueRef b, unsigned int depth)
{
	if (a == b)
		return true;
	if (!depth || !LLVMIsAInstruction(b) ||
	    !(LLVMIsAGetElementPtrInst(a) || LLVMIsACastInst(a) || LLVMIsABinaryOperator(a)) ||
	    LLVMGetInstructionOpcode(a) != LLVMGetInstructionOpcode(b) ||
	    LLVMTypeOf(a) != LLVMTypeOf(b) || LLVMGetNumOperands(a) != LLVMGetNumOperands(b))
		return false;
	if (LLVMIsAGetElementPtrInst(a) &&
	    LLVMGetGEPSourceElementType(a) != LLVMGetGEPSourceElementType(b))
		return false;
	for (int i = 0; i < LLVMGetNumOperands(a); i++)
		if (!is_same_expression(LLVMGetOperand(a, i), LLVMGetOperand(b, i), depth - 1))
			return false;
	return true;
}

/* Works out an operand that @users all have alike, from the values that they share. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static LLVMValueRef repeat_operand(struct ferry_unit *u, GPtrArray *users, int operand)
{
	g_autoptr(GPtrArray) copies = g_ptr_array_new();
	LLVMValueRef first = LLVMGetOperand(users->pdata[0], operand), clone;
	bool shared = true;

	for_each_value(user, users) {
		g_ptr_array_add(copies, LLVMGetOperand(user, operand));
		shared &= LLVMGetOperand(user, operand) == first;
	}
	if (shared)
		return first;
	clone = LLVMInstructionClone(first);
	for (int i = 0; i < LLVMGetNumOperands(clone); i++)
		LLVMSetOperand(clone, i, repeat_operand(u, copies, i));
	llvm_drop_poison_flags(clone);
	LLVMInsertIntoBuilder(u->builder, clone);
	return clone;
}

/* The stores that come straight before a jump to @block, and go where the first of them does. */
static GPtrArray *stores_before(LLVMBasicBlockRef block)
{
	GPtrArray *stores = g_ptr_array_new();

	for_each_use(use, LLVMBasicBlockAsValue(block)) {
		LLVMValueRef jump = LLVMGetUser(use), store = LLVMGetPreviousInstruction(jump),
			     first;

		if (LLVMGetNumSuccessors(jump) != 1 || !store || !ir_is_plain_store(store))
			continue;
		first = stores->len ? stores->pdata[0] : store;
		if (ir_access_type(store) == ir_access_type(first) &&
		    LLVMGetAlignment(store) == LLVMGetAlignment(first) &&
		    is_same_expression(ir_access_address(store), ir_access_address(first),
				       MAX_DEPTH))
			g_ptr_array_add(stores, store);
	}
	return stores;
}

static void join(struct ferry_unit *u, GPtrArray *stores, LLVMBasicBlockRef next)
{
	LLVMBasicBlockRef joint = LLVMInsertBasicBlockInContext(u->context, next, "");
	LLVMValueRef first = stores->pdata[0], value;

	LLVMPositionBuilderAtEnd(u->builder, joint);
	LLVMSetCurrentDebugLocation2(u->builder, LLVMInstructionGetDebugLoc(first));
	value = LLVMBuildPhi(u->builder, ir_access_type(first), "");
	LLVMSetAlignment(LLVMBuildStore(u->builder, value, repeat_operand(u, stores, 1)),
			 LLVMGetAlignment(first));
	LLVMBuildBr(u->builder, next);

	for_each_value(store, stores) {
		LLVMBasicBlockRef from = LLVMGetInstructionParent(store);
		LLVMValueRef stored = LLVMGetOperand(store, 0);

		LLVMAddIncoming(value, &stored, &from, 1);
		LLVMSetSuccessor(LLVMGetBasicBlockTerminator(from), 0, joint);
		LLVMInstructionEraseFromParent(store);
	}
}

bool ferry_join_stores(struct ferry_unit *u, LLVMValueRef function)
{
	bool changed = false;

	for_each_block(block, function) {
		g_autoptr(GPtrArray) stores = stores_before(block);

		if (stores->len < 2 || LLVMIsAPHINode(LLVMGetFirstInstruction(block)))
			continue;
		join(u, stores, block);
		changed = true;
	}
	return changed;
}

/* The store from the same place in the source that only addresses part from @store, or NULL. */
static LLVMValueRef neighbour(LLVMValueRef store, LLVMValueRef (*step)(LLVMValueRef instruction))
{
	LLVMValueRef other = step(store);

	while (other && LLVMIsAGetElementPtrInst(other))
		other = step(other);
	if (!other || !ir_is_plain_store(other) || ir_access_type(other) != ir_access_type(store))
		return NULL;
	return LLVMInstructionGetDebugLoc(other) == LLVMInstructionGetDebugLoc(store) ? other :
											NULL;
}

/* Whether @second goes to the @bytes that follow those of @first. */
static bool continues(const struct ferry_unit *u, LLVMValueRef first, LLVMValueRef second,
		      uint64_t bytes)
{
	uint64_t offsets[2];

	return first && second &&
	       llvm_constant_offset(ir_access_address(first), u->module, &offsets[0]) ==
		       llvm_constant_offset(ir_access_address(second), u->module, &offsets[1]) &&
	       offsets[1] - offsets[0] == bytes;
}

struct ferry_run ferry_run_of(const struct ferry_plan *plan, const struct ferry_wide_block *block,
			      LLVMValueRef access)
{
	const uint64_t stride = ferry_shape_of(plan, ir_access_address(access)).stride;
	const uint64_t bytes = LLVMABISizeOfType(plan->u->layout, ir_access_type(access));
	struct ferry_run run = { .count = 1 }, none = { 0 };
	LLVMValueRef store = access, other;

	if (!ir_is_plain_store(access) || stride <= bytes ||
	    stride > FERRY_WIDE_MAX_SPREAD * bytes || ferry_needs_wrap_test(plan, block, access))
		return none;
	while (continues(plan->u, other = neighbour(store, LLVMGetPreviousInstruction), store,
			 bytes))
		store = other;
	run.stores[0] = store;
	while (continues(plan->u, store, other = neighbour(store, LLVMGetNextInstruction), bytes)) {
		if (run.count == FERRY_WIDE_MAX_SPREAD)
			return none;
		run.stores[run.count++] = store = other;
	}
	return run.count * bytes == stride ? run : none;
}
