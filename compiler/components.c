// SPDX-License-Identifier: MIT
/*
 * The "components" pass makes "v.y = a" touch nothing but v.y.
 *
 * Clang loads the whole vector, changes it, and stores it back. That undoes what a neighbour has
 * stored in v.x meanwhile, and the checker sees a race that the source does not have.
 *
 * It assumes the program's own functions as Clang wrote them, so that a vector which is stored
 * where it was just loaded from can only be such an assignment. It leaves a store for each run of
 * components that the source names. For the checker it narrows loads in the same way; otherwise,
 * reading a neighbour's component does no harm. A private variable is left alone.
 *
 *	%v = load <4 x i32>, ptr %p
 *	%w = insertelement <4 x i32> %v, i32 %a, i64 1	=>	%y = getelementptr i32, ptr %p, i64 1
 *	store <4 x i32> %w, ptr %p				store i32 %a, ptr %y
 */
#include <llvm-c/Target.h>

#include "passes.h"

/* A vector of bools is packed, so its components have no addresses. */
static bool is_shared_vector(LLVMValueRef load)
{
	LLVMTypeRef type = LLVMTypeOf(load);

	return LLVMIsALoadInst(load) && ir_is_vector(type) &&
	       LLVMGetElementType(type) != LLVMInt1TypeInContext(LLVMGetTypeContext(type)) &&
	       !LLVMIsAAllocaInst(LLVMGetOperand(load, 0));
}

/* Whether a shuffle leaves component @i of its first operand where it is. */
static bool keeps(LLVMValueRef shuffle, unsigned int i)
{
	return LLVMGetMaskValue(shuffle, i) == (int)i;
}

/* Whether a shuffle keeps some components, and takes all others from its second operand. */
static bool is_assignment(LLVMValueRef shuffle)
{
	unsigned int count = LLVMGetNumMaskElements(shuffle), kept = 0;

	for (unsigned int i = 0; i < count; i++) {
		if (keeps(shuffle, i))
			kept++;
		else if (LLVMGetMaskValue(shuffle, i) < (int)count)
			return false;
	}
	return kept;
}

bool ferry_rewrites_components(LLVMValueRef store)
{
	LLVMValueRef change = LLVMIsAStoreInst(store) ? LLVMGetOperand(store, 0) : NULL, load;

	if (!LLVMIsAInsertElementInst(change) &&
	    !(LLVMIsAShuffleVectorInst(change) && is_assignment(change)))
		return false;
	load = LLVMGetOperand(change, 0);
	if (!is_shared_vector(load) || LLVMTypeOf(load) != LLVMTypeOf(change) ||
	    LLVMGetOperand(load, 0) != LLVMGetOperand(store, 1))
		return false;

	for (LLVMValueRef i = LLVMGetNextInstruction(load); i != store;
	     i = LLVMGetNextInstruction(i))
		if (!i || llvm_has_side_effects(i))
			return false;
	return true;
}

/*
 * Loads @type from component @index on of the vector that @whole accesses, or stores @value there.
 */
static LLVMValueRef access_part(struct ferry_unit *u, LLVMValueRef whole, LLVMValueRef index,
				LLVMTypeRef type, LLVMValueRef value)
{
	LLVMTypeRef element = LLVMGetElementType(ir_access_type(whole));
	LLVMValueRef wide_index = LLVMBuildIntCast2(u->builder, index, u->i64, false, "");
	LLVMValueRef address = LLVMBuildGEP2(u->builder, element, ir_access_address(whole),
					     &wide_index, 1, "");
	LLVMValueRef access = value ? LLVMBuildStore(u->builder, value, address) :
				      LLVMBuildLoad2(u->builder, type, address, "");

	LLVMSetAlignment(access,
			 MIN(LLVMGetAlignment(whole), LLVMABISizeOfType(u->layout, element)));
	/* The checker still has to find a vector that is misaligned. */
	if (u->mode == FERRY_MODE_CHECK && LLVMIsAConstantInt(index)) {
		uint64_t offsets = LLVMGetAlignment(whole) |
				   LLVMConstIntGetZExtValue(index) *
					   LLVMABISizeOfType(u->layout, element);

		LLVMSetAlignment(access, offsets & -offsets);
	}
	LLVMSetVolatile(access, LLVMGetVolatile(whole));
	return access;
}

/* Components @first to @end of @vector, as a vector. */
static LLVMValueRef slice(struct ferry_unit *u, LLVMValueRef vector, unsigned int first,
			  unsigned int end)
{
	g_autofree LLVMValueRef *picks = g_new(LLVMValueRef, end - first);

	for (unsigned int i = first; i < end; i++)
		picks[i - first] = ir_int(u->i32, i);
	return LLVMBuildShuffleVector(u->builder, vector, LLVMGetPoison(LLVMTypeOf(vector)),
				      LLVMConstVector(picks, end - first), "");
}

static void store_runs(struct ferry_unit *u, LLVMValueRef store, LLVMValueRef shuffle)
{
	unsigned int count = LLVMGetNumMaskElements(shuffle), first = 0;

	for (unsigned int i = 0; i <= count; i++) {
		if (i < count && !keeps(shuffle, i))
			continue;
		if (first < i)
			access_part(u, store, ir_int(u->i32, first), NULL,
				    slice(u, shuffle, first, i));
		first = i + 1;
	}
}

static void narrow_store(struct ferry_unit *u, LLVMValueRef store)
{
	LLVMValueRef change = LLVMGetOperand(store, 0), load = LLVMGetOperand(change, 0);
	bool only_stored = ir_only_user(change) == store && ir_only_user(load) == change;

	LLVMPositionBuilderBefore(u->builder, store);
	if (LLVMIsAInsertElementInst(change))
		access_part(u, store, LLVMGetOperand(change, 2), NULL, LLVMGetOperand(change, 1));
	else
		store_runs(u, store, change);
	LLVMInstructionEraseFromParent(store);
	if (only_stored)
		ir_replace(load, LLVMConstNull(LLVMTypeOf(load)));
}

/* Whether @user may need component @i of @vector. */
static bool reads(LLVMValueRef user, LLVMValueRef vector, unsigned int i)
{
	unsigned int count = LLVMGetVectorSize(LLVMTypeOf(vector));

	if (LLVMIsAExtractElementInst(user) && LLVMIsAConstantInt(LLVMGetOperand(user, 1)))
		return LLVMConstIntGetZExtValue(LLVMGetOperand(user, 1)) == i;
	if (!LLVMIsAShuffleVectorInst(user))
		return true;
	for (unsigned int lane = 0; lane < LLVMGetNumMaskElements(user); lane++) {
		int picked = LLVMGetMaskValue(user, lane);

		if (picked >= 0 && picked % count == i &&
		    LLVMGetOperand(user, picked / count) == vector)
			return true;
	}
	return false;
}

static bool is_needed(LLVMValueRef load, unsigned int i)
{
	for_each_use(use, load)
		if (reads(LLVMGetUser(use), load, i))
			return true;
	return false;
}

static void narrow_load(struct ferry_unit *u, LLVMValueRef load)
{
	LLVMTypeRef type = LLVMTypeOf(load), element = LLVMGetElementType(type);
	LLVMValueRef user = ir_only_user(load), vector = LLVMConstNull(type);
	unsigned int count = LLVMGetVectorSize(type), needed = 0;

	/* The index of v[i] may be computed after the load. */
	if (LLVMIsAExtractElementInst(user)) {
		LLVMPositionBuilderBefore(u->builder, user);
		ir_replace(user, access_part(u, load, LLVMGetOperand(user, 1), element, NULL));
		LLVMInstructionEraseFromParent(load);
		return;
	}
	for (unsigned int i = 0; i < count; i++)
		needed += is_needed(load, i);
	if (!needed || needed == count)
		return;

	LLVMPositionBuilderBefore(u->builder, load);
	for (unsigned int i = 0; i < count; i++) {
		LLVMValueRef index = ir_int(u->i32, i);

		if (is_needed(load, i))
			vector = LLVMBuildInsertElement(u->builder, vector,
							access_part(u, load, index, element, NULL),
							index, "");
	}
	ir_replace(load, vector);
}

static void narrow(struct ferry_unit *u, LLVMValueRef function)
{
	g_autoptr(GPtrArray) stores = ir_pick(function, ferry_rewrites_components);
	g_autoptr(GPtrArray) loads = NULL;

	for_each_value(store, stores)
		narrow_store(u, store);
	if (u->mode != FERRY_MODE_CHECK)
		return;
	loads = ir_pick(function, is_shared_vector);
	for_each_value(load, loads)
		narrow_load(u, load);
}

bool ferry_narrow_components(struct ferry_unit *u)
{
	for_each_function(function, u->module)
		if (ir_is_own(function))
			narrow(u, function);
	return true;
}
