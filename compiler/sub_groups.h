/* SPDX-License-Identifier: MIT */
#ifndef FERRY_SUB_GROUPS_H
#define FERRY_SUB_GROUPS_H

#include "ferry_sub_group.h"
#include "ir.h"

/**
 * DOC: Sub-groups
 *
 * Every sub-group function comes down to *meetings*: calls of ferry_meet() that
 * shuffle 32 bits, take a ballot or are a barrier. The work-items of a sub-group
 * meet if they reach the same call in the same iteration of each loop round it.
 * A loop that holds a meeting gets an empty one at its head, its *marker*, which
 * keeps LLVM from changing what an iteration is.
 *
 * In loops mode, a region that holds a meeting is widened to the lanes of one
 * sub-group, whatever that costs, and each meeting becomes a vector operation.
 * If that cannot be done, the whole kernel is compiled for SPMD mode.
 *
 * There the cores hold the meetings. They are numbered in the order in which
 * widening runs blocks, and the lowest number goes first. So the same work-items
 * meet in both modes.
 */

/* A meeting's ``FERRY_MEET_*`` kind and flag, once the built-ins are inlined. */
static inline unsigned int ferry_meeting_kind(LLVMValueRef call)
{
	return LLVMConstIntGetZExtValue(LLVMGetOperand(call, FERRY_MEET_KIND));
}

/* Whether it is a meeting that the source asks for, and so neither a marker nor a yield. */
static inline bool ferry_meeting_works(LLVMValueRef instruction)
{
	return ir_is_meeting(instruction) && ferry_meeting_kind(instruction) != FERRY_MEET_LOOP &&
	       ferry_meeting_kind(instruction) != FERRY_MEET_YIELD;
}

/* sub_groups.c: whether it is one of builtins/sub_groups.cl. */
bool ferry_is_sub_group_function(LLVMValueRef function);

/* meetings.c: puts a marker or a yield at a block's start. */
void ferry_add_meeting(struct ferry_unit *u, LLVMBasicBlockRef block, unsigned int kind,
		       unsigned int order);

/* meetings.c: takes the markers out of a function. */
void ferry_drop_markers(LLVMValueRef function);

/*
 * meetings.c: for each block of ir_order_blocks() that heads a loop, the place that follows that
 * loop's blocks, and 0 for the others. To be freed. A loop with several entries may have blocks
 * that follow it among its own, so @order is changed to have those behind it.
 */
unsigned int *ferry_gather_loops(GArray *order);

#endif /* FERRY_SUB_GROUPS_H */
