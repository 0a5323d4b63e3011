// SPDX-License-Identifier: MIT
/*
 * The "ballots" pass refuses a ballot in SPIR-V for which it cannot tell who takes part.
 *
 * These two give the same module. On the left the work-items of each iteration have a ballot of
 * their own, and on the right all share one. Only Clang's notes tell them apart (sub_groups.c).
 *
 *	for (;;)					while (!mine())
 *		if (mine()) { ballot(); break; }		;
 *							ballot();
 *
 * It assumes a linked program. It leaves a barrier on each way from a loop of SPIR-V to a later
 * ballot. A whole sub-group passes that together, so both readings agree.
 */
#include <string.h>

#include "passes.h"
#include "spirv.h"
#include "sub_groups.h"

/* The functions that may take a ballot among only some work-items, themselves or through calls. */
static GHashTable *find_takers(struct ferry_unit *u, LLVMValueRef meet)
{
	g_autoptr(GPtrArray) reached = g_ptr_array_new();
	GHashTable *takers = ir_map_new(NULL);

	g_ptr_array_add(reached, meet);
	for_each_value(callee, reached) {
		for_each_use(use, callee) {
			LLVMValueRef call = LLVMGetUser(use), caller;

			if (!LLVMIsACallInst(call) ||
			    (callee == meet && LLVMGetOperand(call, FERRY_MEET_KIND) !=
						       ir_int(u->i32, FERRY_MEET_BALLOT)))
				continue;
			caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
			if (g_hash_table_add(takers, caller))
				g_ptr_array_add(reached, caller);
		}
	}
	return takers;
}

static bool is_barrier(LLVMValueRef instruction)
{
	return strstr(ir_callee(instruction), "barrier") &&
	       !ir_is_own(LLVMGetCalledValue(instruction));
}

/* A block's first call that is a barrier or may take a ballot, or NULL. */
static LLVMValueRef first_of_note(LLVMBasicBlockRef block, GHashTable *takers)
{
	for_each_instruction(call, block)
		if (is_barrier(call) ||
		    (*ir_callee(call) && g_hash_table_contains(takers, LLVMGetCalledValue(call))))
			return call;
	return NULL;
}

/* Whether a branch leads to the block from one in @set. */
static bool follows(LLVMBasicBlockRef block, GHashTable *set)
{
	for_each_use(edge, LLVMBasicBlockAsValue(block))
		if (g_hash_table_contains(set, LLVMGetInstructionParent(LLVMGetUser(edge))))
			return true;
	return false;
}

/* The loop has the blocks of @order from @head up to @end. */
static bool leads_to_ballot(GArray *order, unsigned int head, unsigned int end, GHashTable *takers)
{
	g_autoptr(GHashTable) apart = ir_map_new(NULL);

	for (guint i = head; i < end; i++)
		g_hash_table_add(apart, ir_ordered_at(order, i)->block);
	for (guint i = end; i < order->len; i++) {
		LLVMBasicBlockRef block = ir_ordered_at(order, i)->block;
		LLVMValueRef call;

		if (!follows(block, apart))
			continue;
		call = first_of_note(block, takers);
		if (!call)
			g_hash_table_add(apart, block);
		else if (!is_barrier(call))
			return true;
	}
	return false;
}

static bool has_doubtful_ballot(LLVMValueRef function, GHashTable *takers)
{
	g_autoptr(GArray) order = ir_order_blocks(function, NULL);
	g_autofree unsigned int *ends = ferry_gather_loops(order);

	for (guint head = 0; head < order->len; head++)
		if (ends[head] && leads_to_ballot(order, head, ends[head], takers))
			return true;
	return false;
}

bool ferry_check_ballots(struct ferry_unit *u)
{
	LLVMValueRef meet = LLVMGetNamedFunction(u->module, FERRY_MEET_NAME);
	g_autoptr(GHashTable) takers = meet ? find_takers(u, meet) : NULL;

	for_each_function(function, u->module) {
		g_autofree char *name = NULL;

		if (!takers || !g_hash_table_contains(takers, function) ||
		    !LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex,
						   FERRY_SPIRV_ATTRIBUTE,
						   strlen(FERRY_SPIRV_ATTRIBUTE)) ||
		    !has_doubtful_ballot(function, takers))
			continue;
		name = ir_source_name(function);
		ferry_unit_fail(
			u,
			"in '%s', a sub-group ballot, vote or election follows a loop, and SPIR-V does not say whether it is part of the last iteration; put a sub_group_barrier() between them, or move it into the loop before the test that leaves it",
			name);
	}
	return !u->log->len;
}
