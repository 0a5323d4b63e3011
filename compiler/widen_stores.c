// SPDX-License-Identifier: MIT
/*
 * For widening: finds stores that are cheaper as one.
 *
 * It joins those with which several branches end, if they go to one address. Each would need a mask,
 * and the one that takes their place often needs none.
 *
 *	if (x < 0) out[id] = 0; else out[id] = x;	=>	out[id] = x < 0 ? 0 : x;
 *
 * And it finds runs of stores that fill a record, such as the parts of a float4. Each would be a
 * scatter, but all lanes' parts together lie end to end.
 *
 *	out[2 * id] = x; out[2 * id + 1] = y;		=>	store <x0, y0, x1, y1, ...>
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

static bool only_computes(const struct ferry_unit *u, LLVMValueRef instruction)
{
	return LLVMIsAGetElementPtrInst(instruction) || LLVMIsACastInst(instruction) ||
	       LLVMIsABinaryOperator(instruction) || LLVMIsAUnaryOperator(instruction) ||
	       LLVMIsACmpInst(instruction) || LLVMIsASelectInst(instruction) ||
	       LLVMIsAFreezeInst(instruction) || ferry_works_on_vectors(u, instruction);
}

/* The store of the same type that only arithmetic parts from @store, or NULL. */
static LLVMValueRef neighbour(const struct ferry_unit *u, LLVMValueRef store,
			      LLVMValueRef (*step)(LLVMValueRef instruction))
{
	LLVMValueRef other = step(store);

	while (other && only_computes(u, other))
		other = step(other);
	if (!other || !ir_is_plain_store(other) || ir_access_type(other) != ir_access_type(store))
		return NULL;
	return other;
}

/**
 * struct place - An address, as &base[extension(index)] + offset.
 * @base: The pointer.
 * @element: The type that the index counts, or NULL if there is no index.
 * @extension: What makes 64 bits of a 32-bit index, or 0.
 * @index: The index, less any constant that is added to it.
 * @offset: The bytes that all constants add.
 */
struct place {
	LLVMValueRef base;
	LLVMTypeRef element;
	LLVMOpcode extension;
	LLVMValueRef index;
	uint64_t offset;
};

static bool is_with_constant(LLVMValueRef value, LLVMOpcode opcode, int64_t *constant)
{
	if (!LLVMIsAInstruction(value) || LLVMGetInstructionOpcode(value) != opcode ||
	    !LLVMIsAConstantInt(LLVMGetOperand(value, 1)))
		return false;
	*constant = LLVMConstIntGetSExtValue(LLVMGetOperand(value, 1));
	return true;
}

/* LLVM also writes an extension as a mask, or as a shift down from the upper half. */
static bool extends_index(const struct ferry_unit *u, LLVMValueRef index)
{
	int64_t constant;

	if (LLVMIsASExtInst(index) || LLVMIsAZExtInst(index))
		return LLVMTypeOf(LLVMGetOperand(index, 0)) == u->i32;
	return (is_with_constant(index, LLVMAnd, &constant) && constant == UINT32_MAX) ||
	       (is_with_constant(index, LLVMAShr, &constant) && constant == 32);
}

/*
 * If a sum wraps before it is extended, two places are 4 GiB or more further apart than their offsets
 * say. With small buffers, no work-item can store to both.
 */
static struct place place_of(const struct ferry_unit *u, LLVMValueRef store)
{
	struct place place = { 0 };
	LLVMValueRef gep = llvm_constant_offset(ir_access_address(store), u->module, &place.offset);
	int64_t constant, unit = 1;

	place.base = gep;
	if (!LLVMIsAGetElementPtrInst(gep) || LLVMGetNumOperands(gep) != 2 ||
	    LLVMTypeOf(LLVMGetOperand(gep, 1)) != u->i64)
		return place;
	place.base = LLVMGetOperand(gep, 0);
	place.element = LLVMGetGEPSourceElementType(gep);
	place.index = LLVMGetOperand(gep, 1);
	if (u->options->small_buffers && extends_index(u, place.index)) {
		place.extension = LLVMGetInstructionOpcode(place.index);
		place.index = LLVMGetOperand(place.index, 0);
		unit = place.extension == LLVMAShr ? 1LL << 32 : 1;
	}
	if (is_with_constant(place.index, LLVMAdd, &constant) && constant % unit == 0) {
		place.index = LLVMGetOperand(place.index, 0);
		place.offset += constant / unit * LLVMABISizeOfType(u->layout, place.element);
	}
	return place;
}

/* Whether @second goes to the @bytes that follow those of @first. */
static bool continues(const struct ferry_unit *u, LLVMValueRef first, LLVMValueRef second,
		      uint64_t bytes)
{
	struct place a, b;

	if (!first || !second)
		return false;
	a = place_of(u, first);
	b = place_of(u, second);
	return a.base == b.base && a.element == b.element && a.extension == b.extension &&
	       a.index == b.index && b.offset - a.offset == bytes;
}

/* Only the first store's address is used, so all of a run come to the same answer. */
struct ferry_run ferry_run_of(const struct ferry_plan *plan, const struct ferry_wide_block *block,
			      LLVMValueRef access)
{
	const struct ferry_unit *u = plan->u;
	const uint64_t bytes = LLVMABISizeOfType(u->layout, ir_access_type(access));
	struct ferry_run run = { 0 }, none = { 0 };
	LLVMValueRef store = access, other;

	if (!ir_is_plain_store(access))
		return none;
	for (unsigned int steps = 0; steps < FERRY_WIDE_MAX_SPREAD; steps++) {
		other = neighbour(u, store, LLVMGetPreviousInstruction);
		if (!continues(u, other, store, bytes))
			break;
		store = other;
	}
	for (;; store = other) {
		if (run.count == FERRY_WIDE_MAX_SPREAD)
			return none;
		run.stores[run.count++] = store;
		other = neighbour(u, store, LLVMGetNextInstruction);
		if (!continues(u, store, other, bytes))
			break;
	}
	store = run.stores[0];
	if (run.count < 2 || ferry_needs_wrap_test(plan, block, store) ||
	    (uint64_t)ferry_shape_of(plan, ir_access_address(store)).stride != run.count * bytes)
		return none;
	return run;
}
