// SPDX-License-Identifier: MIT
/*
 * For the "count" pass: where machine code has other operations than LLVM's instructions show.
 *
 * A code generator keeps an address that advances evenly through a loop in a register of its own,
 * and reaches one that lies a constant away from another through that one's register. The
 * arithmetic on their indices then goes. It scales any other index with a shift. And it needs a
 * move for a phi whose values cannot share one register:
 *
 *	%a = phi [%b, ...]			mv  t, b
 *	%b = phi [%rest, ...]		=>	rem b, a, b
 *	%rest = urem %a, %b			mv  a, t
 */
#include <llvm-c/Target.h>

#include "count.h"

/* The first address of a loop takes a shift and an addition. */
#define FIRST_ADDRESS_OPS 2

/**
 * struct study - What is known of one function.
 * @u: The unit.
 * @result: What has been found.
 * @places: The place of each reachable block in ir_order_blocks(), from 1.
 * @scales: For each index, the size by which it was last scaled.
 */
struct study {
	struct ferry_unit *u;
	struct ferry_codegen *result;
	GHashTable *places;
	GHashTable *scales;
};

static void add_ops(struct study *s, LLVMValueRef instruction, struct ferry_ops ops)
{
	GArray *added = g_hash_table_lookup(s->result->added, instruction);

	if (!added) {
		added = g_array_new(false, false, sizeof(ops));
		g_hash_table_insert(s->result->added, instruction, added);
	}
	g_array_append_val(added, ops);
}

static bool is_dropped(const struct study *s, LLVMValueRef instruction)
{
	return g_hash_table_contains(s->result->dropped, instruction);
}

static unsigned int place_of(const struct study *s, LLVMBasicBlockRef block)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(s->places, block));
}

static void drop_address(struct llvm_address address, void *data)
{
	struct study *s = data;

	g_hash_table_add(s->result->dropped, address.instruction);
	if (address.has_neighbour)
		return;
	add_ops(s, address.instruction, (struct ferry_ops){ FERRY_OP_INTEGER, 1, 1 });
	add_ops(s, address.entry, (struct ferry_ops){ FERRY_OP_INTEGER, FIRST_ADDRESS_OPS, 1 });
}

/* What comes before a loop still has to be computed, for the first address or for the step. */
static bool serves_only_dropped(const struct study *s, LLVMValueRef instruction, GArray *order)
{
	const unsigned int place = place_of(s, LLVMGetInstructionParent(instruction));

	if (!LLVMGetFirstUse(instruction) ||
	    !(LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction) ||
	      LLVMIsAGetElementPtrInst(instruction)))
		return false;
	for_each_use(use, instruction) {
		LLVMValueRef user = LLVMGetUser(use);

		if (!is_dropped(s, user) ||
		    ir_ordered_at(order, place_of(s, LLVMGetInstructionParent(user)) - 1)->depth !=
			    ir_ordered_at(order, place - 1)->depth)
			return false;
	}
	return true;
}

static void drop_index_arithmetic(struct study *s, GArray *order)
{
	for (guint i = order->len; i--;) {
		for (LLVMValueRef instruction =
			     LLVMGetLastInstruction(ir_ordered_at(order, i)->block);
		     instruction; instruction = LLVMGetPreviousInstruction(instruction)) {
			if (serves_only_dropped(s, instruction, order))
				g_hash_table_add(s->result->dropped, instruction);
		}
	}
}

/*
 * An index is scaled where it is computed, so outside any loop that it does not change in. Arrays of
 * one element size share that.
 */
static void scale_indices(struct study *s, LLVMValueRef address)
{
	LLVMTypeRef type = LLVMGetGEPSourceElementType(address);

	for (int i = 1; i < LLVMGetNumOperands(address); i++) {
		LLVMValueRef index = LLVMGetOperand(address, i);
		uint64_t size;

		if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind)
			type = LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(index));
		else if (i > 1)
			type = LLVMGetElementType(type);
		size = LLVMABISizeOfType(s->u->layout, type);
		if (LLVMIsConstant(index) || size <= 1 ||
		    g_hash_table_lookup(s->scales, index) == GSIZE_TO_POINTER(size))
			continue;
		g_hash_table_insert(s->scales, index, GSIZE_TO_POINTER(size));
		add_ops(s, LLVMIsAInstruction(index) && !LLVMIsAPHINode(index) ? index : address,
			(struct ferry_ops){ FERRY_OP_INTEGER, 1, 1 });
	}
}

static bool is_phi_of(LLVMValueRef value, LLVMBasicBlockRef block)
{
	return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == block;
}

/* Whether a loop's @phi must keep its old value until @latch ends the turn. */
static bool outlives_turn(const struct study *s, LLVMValueRef phi, LLVMBasicBlockRef latch)
{
	const bool exits = LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(latch)) > 1;

	for_each_use(use, phi) {
		LLVMValueRef user = LLVMGetUser(use);

		if (is_phi_of(user, LLVMGetInstructionParent(phi)) ||
		    (exits && place_of(s, LLVMGetInstructionParent(user)) > place_of(s, latch)))
			return true;
	}
	return false;
}

static bool needs_move(const struct study *s, LLVMValueRef phi, LLVMValueRef value,
		       LLVMBasicBlockRef from)
{
	LLVMBasicBlockRef block = LLVMGetInstructionParent(phi);

	if (value == phi || LLVMIsUndef(value))
		return false;
	if (LLVMIsConstant(value))
		return true;
	return place_of(s, from) >= place_of(s, block) &&
	       (is_phi_of(value, block) || outlives_turn(s, phi, from));
}

static void add_moves(struct study *s, LLVMValueRef phi)
{
	for (unsigned int i = 0; i < LLVMCountIncoming(phi); i++) {
		LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);

		if (needs_move(s, phi, LLVMGetIncomingValue(phi, i), from))
			add_ops(s, LLVMGetBasicBlockTerminator(from),
				(struct ferry_ops){ FERRY_OP_INTEGER, 1,
						    ferry_elements_of(LLVMTypeOf(phi)) });
	}
}

void ferry_study_codegen(struct ferry_unit *u, LLVMValueRef function, struct ferry_codegen *result)
{
	g_autoptr(GHashTable) places = ir_map_new(NULL), scales = ir_map_new(NULL);
	g_autoptr(GArray) order = ir_order_blocks(function, NULL);
	struct study s = { u, result, places, scales };

	for (guint i = 0; i < order->len; i++)
		g_hash_table_insert(places, ir_ordered_at(order, i)->block,
				    GUINT_TO_POINTER(i + 1));
	llvm_find_cheap_addresses(function, drop_address, &s);
	drop_index_arithmetic(&s, order);
	for (guint i = 0; i < order->len; i++) {
		for_each_instruction(instruction, ir_ordered_at(order, i)->block) {
			if (LLVMIsAPHINode(instruction))
				add_moves(&s, instruction);
			else if (LLVMIsAGetElementPtrInst(instruction) &&
				 !is_dropped(&s, instruction))
				scale_indices(&s, instruction);
		}
	}
}
