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

/* Those of @later, which has @head too, from which a way through @later leads to @head. */
static GHashTable *find_members(GHashTable *later, LLVMBasicBlockRef head)
{
	g_autoptr(GPtrArray) work = g_ptr_array_new();
	GHashTable *members = ir_map_new(NULL);

	g_ptr_array_add(work, head);
	for (guint next = 0; next < work->len; next++) {
		for_each_use(edge, LLVMBasicBlockAsValue(work->pdata[next])) {
			LLVMBasicBlockRef from = LLVMGetInstructionParent(LLVMGetUser(edge));

			if (g_hash_table_contains(later, from) && g_hash_table_add(members, from))
				g_ptr_array_add(work, from);
		}
	}
	return members;
}

/* Moves @members up to @head's place, in their order. Returns the place that follows them. */
static unsigned int gather(GArray *order, unsigned int head, GHashTable *members)
{
	g_autoptr(GArray) others = g_array_new(false, false, sizeof(struct ir_ordered));
	struct ir_ordered *blocks = (struct ir_ordered *)order->data;
	unsigned int end = head;

	for (guint i = head; end - head < g_hash_table_size(members); i++) {
		if (g_hash_table_contains(members, blocks[i].block))
			blocks[end++] = blocks[i];
		else
			g_array_append_val(others, blocks[i]);
	}
	for (guint i = 0; i < others->len; i++)
		blocks[end + i] = *ir_ordered_at(others, i);
	return end;
}

unsigned int *ferry_gather_loops(GArray *order)
{
	g_autoptr(GHashTable) later = ir_map_new(NULL);
	unsigned int *ends = g_new0(unsigned int, order->len);

	for (guint i = 0; i < order->len; i++)
		g_hash_table_add(later, ir_ordered_at(order, i)->block);
	for (guint i = 0; i < order->len; i++) {
		LLVMBasicBlockRef head = ir_ordered_at(order, i)->block;
		g_autoptr(GHashTable) members = find_members(later, head);

		if (g_hash_table_size(members))
			ends[i] = gather(order, i, members);
		g_hash_table_remove(later, head);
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
	g_autofree unsigned int *ends = ferry_gather_loops(order);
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
