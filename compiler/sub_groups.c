// SPDX-License-Identifier: MIT
/*
 * The "sub_groups" pass fixes which work-items meet (sub_groups.h), before LLVM can change that.
 *
 * It assumes prepared functions with Clang's own control flow. In a kernel that calls any sub-group
 * function, it leaves these true:
 *
 * - LLVM can neither copy a meeting nor merge two, and each loop that holds one has a marker.
 * - A loop that may wait for another sub-group yields at its head. Only SPMD mode can do that.
 * - A ballot that the source has in a loop is in that loop for LLVM too. Otherwise one before a
 *   break would follow the loop, and count the work-items of all iterations:
 *
 *	for (;;)				for (;;) { marker();
 *		if (mine()) {		=>		if (mine()) {
 *			ballot();				ballot(); if (never()) continue;
 *			break;					break;
 *		}					} }
 */
#include "sub_groups.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "passes.h"

/* What an instruction may do, itself or through calls. */
enum deed {
	MEETS = 1 << 0,
	TAKES_BALLOT = 1 << 1,
	POLLS = 1 << 2,
};

struct survey {
	struct ferry_unit *u;
	/* The deeds of each function that has been looked at. */
	GHashTable *functions;
};

bool ferry_is_sub_group_function(LLVMValueRef function)
{
	return !ir_is_own(function) && strstr(ir_name(function), "sub_group");
}

/* Whether it reads what another work-item may change meanwhile. */
static bool polls(LLVMValueRef instruction)
{
	/* This one also tells what it has read through a pointer. */
	if (!LLVMGetFirstUse(instruction) && !strstr(ir_callee(instruction), "compare_exchange"))
		return false;
	if (LLVMIsALoadInst(instruction))
		return LLVMGetVolatile(instruction) ||
		       LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
	return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
	       (strstr(ir_callee(instruction), "atom") &&
		!ir_is_own(LLVMGetCalledValue(instruction)));
}

/* NOLINTBEGIN(misc-no-recursion) */

static unsigned int deeds_of_function(struct survey *s, LLVMValueRef function);

static unsigned int deeds_of(struct survey *s, LLVMValueRef instruction)
{
	unsigned int deeds = polls(instruction) ? POLLS : 0;

	/* A ballot's kind is a constant from the start, unlike a shuffle's. */
	if (ir_is_meeting(instruction))
		return LLVMGetOperand(instruction, FERRY_MEET_KIND) ==
				       ir_int(s->u->i32, FERRY_MEET_BALLOT) ?
			       MEETS | TAKES_BALLOT :
			       MEETS;
	if (*ir_callee(instruction))
		deeds |= deeds_of_function(s, LLVMGetCalledValue(instruction));
	return deeds;
}

static unsigned int deeds_of_block(struct survey *s, LLVMBasicBlockRef block)
{
	unsigned int deeds = 0;

	for_each_instruction(instruction, block)
		deeds |= deeds_of(s, instruction);
	return deeds;
}

static unsigned int deeds_of_function(struct survey *s, LLVMValueRef function)
{
	unsigned int deeds = 0;

	if (g_hash_table_contains(s->functions, function))
		return GPOINTER_TO_UINT(g_hash_table_lookup(s->functions, function));
	g_hash_table_insert(s->functions, function, NULL);
	for_each_block(block, function)
		deeds |= deeds_of_block(s, block);
	/* No built-in waits for another work-item by itself. */
	if (!ir_is_own(function))
		deeds &= ~POLLS;
	g_hash_table_insert(s->functions, function, GUINT_TO_POINTER(deeds));
	return deeds;
}

/* NOLINTEND(misc-no-recursion) */

static bool is_location(LLVMMetadataRef node)
{
	return node && LLVMGetMetadataKind(node) == LLVMDILocationMetadataKind;
}

static LLVMMetadataRef file_of(LLVMMetadataRef location)
{
	return LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
}

static uint64_t position_of(LLVMMetadataRef location)
{
	return (uint64_t)LLVMDILocationGetLine(location) << 32 | LLVMDILocationGetColumn(location);
}

/* Clang notes where a loop starts and ends in the source, on each branch back to its head. */
static bool read_loop_note(struct ferry_unit *u, LLVMValueRef branch, LLVMMetadataRef range[2])
{
	static const char kind[] = "llvm.loop";
	LLVMValueRef note =
		LLVMGetMetadata(branch, LLVMGetMDKindIDInContext(u->context, kind, strlen(kind)));
	g_autofree LLVMValueRef *fields = NULL;

	if (!note || !LLVMIsABranchInst(branch) || LLVMGetMDNodeNumOperands(note) < 3)
		return false;
	fields = g_new(LLVMValueRef, LLVMGetMDNodeNumOperands(note));
	LLVMGetMDNodeOperands(note, fields);
	for (int i = 0; i < 2; i++)
		range[i] = fields[1 + i] ? LLVMValueAsMetadata(fields[1 + i]) : NULL;
	return is_location(range[0]) && is_location(range[1]);
}

/*
 * Whether the source has @call in the loop at @head. @between has the blocks from there up to the
 * call's. All of a macro has one position, so there only a later branch back to the head tells.
 */
static bool is_in_loop(struct ferry_unit *u, LLVMValueRef call, LLVMBasicBlockRef head,
		       GHashTable *between)
{
	LLVMMetadataRef here = LLVMInstructionGetDebugLoc(call), range[2];

	for_each_use(edge, LLVMBasicBlockAsValue(head)) {
		LLVMValueRef branch = LLVMGetUser(edge);

		if (!read_loop_note(u, branch, range) || LLVMGetSuccessor(branch, 0) != head)
			continue;
		if (!g_hash_table_contains(between, LLVMGetInstructionParent(branch)))
			return true;
		if (here && file_of(here) == file_of(range[0]) &&
		    file_of(here) == file_of(range[1]) &&
		    position_of(range[0]) < position_of(here) &&
		    position_of(here) <= position_of(range[1]))
			return true;
	}
	return false;
}

static void add_false_edge(struct ferry_unit *u, LLVMValueRef call, LLVMBasicBlockRef head)
{
	LLVMBasicBlockRef block = LLVMGetInstructionParent(call);
	LLVMBasicBlockRef rest = llvm_split_block(LLVMGetNextInstruction(call));
	LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);

	LLVMPositionBuilderBefore(u->builder, jump);
	LLVMBuildCondBr(u->builder, ir_call_named(u, FERRY_LOWERED_PREFIX "never", u->i1, NULL, 0),
			head, rest);
	LLVMInstructionEraseFromParent(jump);
}

/* Clang lays out a function in the source's order, so the heads of the loops come before a call. */
static void keep_in_loops(struct ferry_unit *u, LLVMValueRef call)
{
	LLVMBasicBlockRef own = LLVMGetInstructionParent(call);
	g_autoptr(GHashTable) between = ir_map_new(NULL);

	for (LLVMBasicBlockRef head = own; head; head = LLVMGetPreviousBasicBlock(head)) {
		if (head != own)
			g_hash_table_add(between, head);
		if (is_in_loop(u, call, head, between) &&
		    !LLVMIsAPHINode(LLVMGetFirstInstruction(head)))
			add_false_edge(u, call, head);
	}
}

/* Returns the deeds of all its loops. */
static unsigned int mark_loops(struct survey *s, LLVMValueRef function)
{
	g_autoptr(GArray) order = ir_order_blocks(function, NULL);
	g_autofree unsigned int *ends = ferry_gather_loops(order);
	unsigned int all = 0;

	for (guint head = 0; head < order->len; head++) {
		LLVMBasicBlockRef block = ir_ordered_at(order, head)->block;
		unsigned int deeds = 0;

		for (guint i = head; i < ends[head]; i++)
			deeds |= deeds_of_block(s, ir_ordered_at(order, i)->block);
		if (deeds & POLLS)
			ferry_add_meeting(s->u, block, FERRY_MEET_YIELD, 0);
		if (deeds & MEETS)
			ferry_add_meeting(s->u, block, FERRY_MEET_LOOP, 0);
		all |= deeds;
	}
	return all;
}

static unsigned int prepare_function(struct survey *s, LLVMValueRef function)
{
	g_autoptr(GPtrArray) instructions = ir_instructions(function);

	for_each_value(instruction, instructions)
		if (deeds_of(s, instruction) & TAKES_BALLOT)
			keep_in_loops(s->u, instruction);
	return mark_loops(s, function);
}

static bool uses_sub_groups(LLVMModuleRef module)
{
	for_each_function(function, module)
		if (ferry_is_sub_group_function(function) && LLVMGetFirstUse(function))
			return true;
	return false;
}

/* Clang takes this attribute on any device, and a kernel that has it counts on it. */
static bool check_required_size(struct ferry_unit *u)
{
	static const char name[] = "intel_reqd_sub_group_size";
	unsigned long long size;

	if (!llvm_has_metadata(u->kernel, name))
		return true;
	size = LLVMConstIntGetZExtValue(llvm_metadata_operand(u->kernel, name, 0));
	return size == FERRY_SUB_GROUP_SIZE ||
	       ferry_unit_fail(u, "it requires sub-groups of %llu work-items, and they have %d",
			       size, FERRY_SUB_GROUP_SIZE);
}

bool ferry_prepare_sub_groups(struct ferry_unit *u)
{
	g_autoptr(GHashTable) functions = ir_map_new(NULL);
	struct survey s = { u, functions };
	unsigned int in_loops = 0;
	LLVMValueRef meet;

	if (!uses_sub_groups(u->module))
		return true;
	if (!check_required_size(u))
		return false;
	/* First all are looked at, so that what is added to one does not count for its callers. */
	deeds_of_function(&s, u->kernel);
	for_each_function(function, u->module)
		if (ir_is_own(function) && !LLVMIsDeclaration(function))
			in_loops |= prepare_function(&s, function);

	meet = LLVMGetNamedFunction(u->module, FERRY_MEET_NAME);
	if (meet) {
		ir_pin_calls(meet);
		ir_add_attribute(meet, LLVMAttributeFunctionIndex, "nomerge", 0);
	}
	return u->mode != FERRY_MODE_LOOPS || !(in_loops & POLLS) ||
	       ferry_unit_leave_to_spmd(u, "its sub-groups may wait for each other too long");
}
