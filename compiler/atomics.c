// SPDX-License-Identifier: MIT
/*
 * Two passes that spare __local atomics their locked instructions. In loops mode one thread runs
 * the whole group, so nothing can come between a load and the store that follows it.
 *
 * The "atomics" pass assumes an optimised body, in which each pointer still shows its object. It
 * leaves the scope of one thread on each atomic operation that is known to be in the scratchpad.
 * That is still atomic for widening, whose lanes have to take turns at it.
 *
 * The "unlock" pass assumes that the loops are formed, and leaves none with that scope.
 *
 *	atomicrmw add ptr %tile, i32 1	=>	store (add (load ptr %tile), 1), ptr %tile
 */
#include "passes.h"

static bool is_atomic(LLVMValueRef instruction)
{
	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
		return LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
	return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction);
}

static bool is_local_object(const struct ferry_unit *u, LLVMValueRef base)
{
	for (guint i = 0; i < u->objects->len; i++)
		if (base == LLVMGetParam(u->body, FERRY_BODY_OBJECTS + i))
			return ferry_object_at(u, i)->is_local;
	return false;
}

static bool is_in_scratchpad(const struct ferry_unit *u, LLVMValueRef pointer)
{
	LLVMValueRef bases[8];
	unsigned int count = llvm_base_objects(pointer, bases, G_N_ELEMENTS(bases));

	for (unsigned int i = 0; i < count; i++)
		if (!is_local_object(u, bases[i]))
			return false;
	return count;
}

bool ferry_scope_atomics(struct ferry_unit *u)
{
	g_autoptr(GPtrArray) atomics = ir_pick(u->body, is_atomic);

	/* Chip time charges what a chip would run. */
	if (u->to_count)
		return true;
	for_each_value(atomic, atomics)
		if (is_in_scratchpad(u, ir_access_address(atomic)))
			LLVMSetAtomicSingleThread(atomic, true);
	return true;
}

bool ferry_unlock_atomics(struct ferry_unit *u)
{
	for_each_function(function, u->module) {
		g_autoptr(GPtrArray) atomics = ir_pick(function, is_atomic);

		for_each_value(atomic, atomics)
			if (LLVMIsAtomicSingleThread(atomic))
				llvm_lower_atomic(atomic);
	}
	return true;
}
