// SPDX-License-Identifier: MIT
/*
 * The "meetings" pass numbers the body's meetings (sub_groups.h), for the cores to hold in order.
 *
 * It assumes that all meetings are in the body. It leaves each with a number above those of all
 * that lead to it in the same iteration. A loop's marker comes after all in the loop, so no
 * work-item starts an iteration while another is still in the one before.
 *
 *	for (...) {			for (...) { meet(LOOP, 3);
 *		reduce();	=>		meet(SHUFFLE, 1);
 *		if (c) ballot();		if (c) meet(BALLOT, 2);
 *	}				}
 */
#include "passes.h"
#include "sub_groups.h"

void ferry_add_meeting(struct ferry_unit *u, LLVMBasicBlockRef block, unsigned int kind,
		       unsigned int order)
{
	LLVMValueRef args[] = { ir_int(u->i32, kind), ir_int(u->i32, 0), ir_int(u->i32, 0),
				ir_int(u->i32, order) };

	LLVMPositionBuilderBefore(u->builder, ir_after_phis(block));
	ir_call_named(u, FERRY_MEET_NAME, u->i32, args, FERRY_MEET_PARAMS);
}

void ferry_drop_markers(LLVMValueRef function)
{
	g_autoptr(GPtrArray) meetings = ir_pick(function, ir_is_meeting);

	for_each_value(meeting, meetings)
		if (ferry_meeting_kind(meeting) == FERRY_MEET_LOOP)
			LLVMInstructionEraseFromParent(meeting);
}

unsigned int *ferry_find_loop_ends(GArray *order)
{
	g_autoptr(GHashTable) follows = ir_map_new(NULL);
	unsigned int *ends = g_new0(unsigned int, order->len);

	for (guint i = order->len; i--;) {
		LLVMBasicBlockRef block = ir_ordered_at(order, i)->block;

		/* Only this block and later ones are in the map, so these edges lead backwards. */
		g_hash_table_insert(follows, block, GUINT_TO_POINTER(i + 1));
		for_each_use(edge, LLVMBasicBlockAsValue(block)) {
			LLVMBasicBlockRef from = LLVMGetInstructionParent(LLVMGetUser(edge));

			ends[i] = MAX(ends[i],
				      GPOINTER_TO_UINT(g_hash_table_lookup(follows, from)));
		}
		for (guint inner = i + 1; inner < ends[i]; inner++)
			ends[i] = MAX(ends[i], ends[inner]);
	}
	return ends;
}

/* A loop whose blocks are being numbered: its head's place, and the last number before it. */
struct open_loop {
	unsigned int head;
	unsigned int number;
};

static void number_meetings(struct ferry_unit *u)
{
	g_autoptr(GArray) order = ir_order_blocks(u->body, NULL);
	g_autofree unsigned int *ends = ferry_find_loop_ends(order);
	g_autofree struct open_loop *open = g_new(struct open_loop, order->len);
	unsigned int number = 0, depth = 0;

	for (guint i = 0; i < order->len; i++) {
		if (ends[i])
			open[depth++] = (struct open_loop){ i, number };
		for_each_instruction(call, ir_ordered_at(order, i)->block)
			if (ferry_meeting_works(call))
				LLVMSetOperand(call, FERRY_MEET_ORDER, ir_int(u->i32, ++number));
		for (; depth && ends[open[depth - 1].head] == i + 1; depth--)
			if (number > open[depth - 1].number)
				ferry_add_meeting(u,
						  ir_ordered_at(order, open[depth - 1].head)->block,
						  FERRY_MEET_LOOP, ++number);
	}
}

bool ferry_order_meetings(struct ferry_unit *u)
{
	if (!LLVMGetNamedFunction(u->module, FERRY_MEET_NAME))
		return true;
	/* After inlining, another block may count as the head of an irreducible loop. */
	ferry_drop_markers(u->body);
	number_meetings(u);
	return true;
}
