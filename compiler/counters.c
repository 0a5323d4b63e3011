// SPDX-License-Identifier: MIT
/*
 * The "counters" pass splits a loop counter that starts from an id into its start and a uniform
 * count. Only the count then has to be kept across the loop's syncs, and only once.
 *
 * It assumes that the varying values are known, and leaves them known.
 *
 *	for (i = id; ...; i += n)	=>	for (count = 0; ...; count += n) { i = id + count;
 */
#include "group.h"

/* The uniform step by which @next advances @phi, or NULL. */
static LLVMValueRef step_of(struct ferry_group *g, LLVMValueRef phi, LLVMValueRef next)
{
	bool sum = LLVMIsABinaryOperator(next) && LLVMGetInstructionOpcode(next) == LLVMAdd;
	bool advance = LLVMIsAGetElementPtrInst(next) && LLVMGetNumOperands(next) == 2 &&
		       LLVMTypeOf(LLVMGetOperand(next, 1)) == g->u->size;

	for (unsigned int i = 0; i < 2 && (sum || advance); i++)
		if (LLVMGetOperand(next, i) == phi &&
		    !ferry_is_varying(g, LLVMGetOperand(next, !i)))
			return LLVMGetOperand(next, !i);
	return NULL;
}

/* @back is the number of the edge that closes the loop. */
static void split_counter(struct ferry_group *g, LLVMValueRef phi, unsigned int back)
{
	LLVMValueRef next = LLVMGetIncomingValue(phi, back),
		     start = LLVMGetIncomingValue(phi, !back);
	LLVMBasicBlockRef edges[] = { LLVMGetIncomingBlock(phi, !back),
				      LLVMGetIncomingBlock(phi, back) };
	LLVMValueRef step = step_of(g, phi, next), counts[2], count, sum;
	LLVMBuilderRef b = g->u->builder;

	LLVMPositionBuilderBefore(b, phi);
	count = LLVMBuildPhi(b, LLVMTypeOf(step), "");
	LLVMPositionBuilderBefore(b, next);
	counts[0] = LLVMConstNull(LLVMTypeOf(step));
	counts[1] = LLVMBuildAdd(b, count, step, "");
	LLVMAddIncoming(count, counts, edges, 2);

	LLVMPositionBuilderBefore(b, ir_after_phis(LLVMGetInstructionParent(phi)));
	sum = LLVMIsAGetElementPtrInst(next) ?
		      LLVMBuildGEP2(b, LLVMGetGEPSourceElementType(next), start, &count, 1, "") :
		      LLVMBuildAdd(b, start, count, "");
	g_hash_table_add(g->varying, sum);
	g_hash_table_remove(g->varying, phi);
	ir_replace(phi, sum);
}

bool ferry_split_counters(struct ferry_unit *u)
{
	g_autoptr(GPtrArray) instructions = ir_instructions(u->body);
	struct ferry_group *g = u->group;

	for_each_value(phi, instructions) {
		if (!g->syncs->len || !LLVMIsAPHINode(phi) || LLVMCountIncoming(phi) != 2 ||
		    !ferry_is_varying(g, phi) ||
		    g_hash_table_contains(g->joins, LLVMGetInstructionParent(phi)))
			continue;
		for (unsigned int back = 0; back < 2; back++) {
			if (step_of(g, phi, LLVMGetIncomingValue(phi, back))) {
				split_counter(g, phi, back);
				break;
			}
		}
	}
	return true;
}
