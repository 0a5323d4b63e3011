// SPDX-License-Identifier: MIT
/* Finds the values that outlive each sync, and decides where each is kept. */
#include "group.h"

/* A longer chain of operations is stored rather than recomputed. */
#define MAX_RECOMPUTED_DEPTH 12

/* Arrays start on a cache line, so that whole vectors of them do too. */
#define ARRAY_ALIGN 64

struct search {
	struct ferry_group *g;
	/* For each varying value looked at, the depth of its recomputation plus one. */
	GHashTable *depths;
};

static bool is_cheap(LLVMValueRef instruction)
{
	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMUDiv:
	case LLVMSDiv:
	case LLVMURem:
	case LLVMSRem:
		return LLVMIsConstant(LLVMGetOperand(instruction, 1));
	case LLVMAdd:
	case LLVMSub:
	case LLVMMul:
	case LLVMShl:
	case LLVMLShr:
	case LLVMAShr:
	case LLVMAnd:
	case LLVMOr:
	case LLVMXor:
	case LLVMTrunc:
	case LLVMZExt:
	case LLVMSExt:
	case LLVMICmp:
	case LLVMSelect:
	case LLVMFreeze:
	case LLVMGetElementPtr:
		return true;
	default:
		return false;
	}
}

static unsigned int recomputed_depth(struct search *s, LLVMValueRef value)
{
	unsigned int depth = GPOINTER_TO_UINT(g_hash_table_lookup(s->depths, value));

	if (depth)
		return depth - 1;
	if (!LLVMIsAInstruction(value) || LLVMIsAAllocaInst(value) ||
	    !ferry_is_varying(s->g, value))
		return 0;
	if (!is_cheap(value))
		return MAX_RECOMPUTED_DEPTH + 1;
	for (int i = 0; i < LLVMGetNumOperands(value); i++) {
		unsigned int operand = recomputed_depth(s, LLVMGetOperand(value, i));

		depth = MAX(depth, operand + 1);
	}
	g_hash_table_insert(s->depths, value, GUINT_TO_POINTER(depth + 1));
	return depth;
}

static uint64_t reserve_frame(struct ferry_group *g, uint64_t bytes, unsigned int alignment)
{
	uint64_t offset = ir_align(g->frame_bytes, alignment);

	g->frame_bytes = offset + bytes;
	return offset;
}

static uint64_t reserve_array(struct ferry_group *g, uint64_t bytes, unsigned int alignment)
{
	const size_t *size = g->u->local_size;
	uint64_t offset;

	alignment = MAX(alignment, ARRAY_ALIGN);
	offset = ir_align(g->array_bytes, alignment);
	g->array_align = MAX(g->array_align, alignment);
	g->array_bytes = offset + bytes * size[0] * size[1] * size[2];
	return offset;
}

uint64_t ferry_private_bytes(const struct ferry_unit *u, LLVMValueRef alloca)
{
	return ir_align(LLVMABISizeOfType(u->layout, LLVMGetAllocatedType(alloca)),
			LLVMGetAlignment(alloca));
}

static const struct ferry_home *find_home(struct search *s, LLVMValueRef value)
{
	struct ferry_group *g = s->g;
	struct ferry_home *home = g_hash_table_lookup(g->homes, value);
	unsigned int alignment = LLVMABIAlignmentOfType(g->u->layout, LLVMTypeOf(value));
	uint64_t bytes = LLVMABISizeOfType(g->u->layout, LLVMTypeOf(value));

	if (home)
		return home;
	home = g_new0(struct ferry_home, 1);
	g_hash_table_insert(g->homes, value, home);

	if (LLVMIsAAllocaInst(value)) {
		home->kind = FERRY_HOME_MEMORY;
		home->offset = reserve_array(g, ferry_private_bytes(g->u, value),
					     LLVMGetAlignment(value));
	} else if (!ferry_is_varying(g, value)) {
		home->kind = FERRY_HOME_FRAME;
		home->offset = reserve_frame(g, bytes, alignment);
	} else if (recomputed_depth(s, value) <= MAX_RECOMPUTED_DEPTH) {
		home->kind = FERRY_HOME_RECOMPUTED;
	} else {
		home->kind = FERRY_HOME_ARRAY;
		home->offset = reserve_array(g, bytes, alignment);
	}
	return home;
}

/*
 * A value's operands still are what it was computed from: each dominates it, so had one been
 * computed again since, there would be a way to the sync that avoids the value.
 */
static void keep(struct search *s, struct ferry_sync *sync, LLVMValueRef value)
{
	const struct ferry_home *home;

	if (!LLVMIsAInstruction(value) || !g_hash_table_add(sync->live_set, value))
		return;
	home = find_home(s, value);
	if (home->kind == FERRY_HOME_RECOMPUTED)
		for (int i = 0; i < LLVMGetNumOperands(value); i++)
			keep(s, sync, LLVMGetOperand(value, i));
	if (home->kind != FERRY_HOME_MEMORY)
		g_ptr_array_add(sync->live, value);
}

static void add_using_blocks(LLVMValueRef value, GPtrArray *blocks)
{
	for_each_use(use, value) {
		LLVMValueRef user = LLVMGetUser(use);

		if (!LLVMIsAPHINode(user)) {
			if (!ir_is_hint(user))
				g_ptr_array_add(blocks, LLVMGetInstructionParent(user));
			continue;
		}
		for (unsigned int i = 0; i < LLVMCountIncoming(user); i++)
			if (LLVMGetIncomingValue(user, i) == value)
				g_ptr_array_add(blocks, LLVMGetIncomingBlock(user, i));
	}
}

/* Walks back from the uses of @value to its definition, and keeps it at each sync on the way. */
static void trace(struct search *s, LLVMValueRef value, GPtrArray *blocks, GHashTable *visitor)
{
	add_using_blocks(value, blocks);
	while (blocks->len) {
		LLVMBasicBlockRef block = g_ptr_array_steal_index_fast(blocks, blocks->len - 1);

		if (block == LLVMGetInstructionParent(value) ||
		    g_hash_table_lookup(visitor, block) == value)
			continue;
		g_hash_table_insert(visitor, block, value);

		for_each_use(edge, LLVMBasicBlockAsValue(block)) {
			LLVMBasicBlockRef before = LLVMGetInstructionParent(LLVMGetUser(edge));
			struct ferry_sync *sync = g_hash_table_lookup(s->g->sync_at, before);

			if (sync)
				keep(s, sync, value);
			g_ptr_array_add(blocks, before);
		}
	}
}

void ferry_find_homes(struct ferry_group *g)
{
	g_autoptr(GHashTable) depths = ir_map_new(NULL), visitor = ir_map_new(NULL);
	g_autoptr(GPtrArray) blocks = g_ptr_array_new();
	struct search s = { g, depths };

	for (guint i = 0; i < g->syncs->len; i++) {
		struct ferry_sync *sync = g->syncs->pdata[i];

		sync->arguments = reserve_frame(
			g, LLVMGetNumArgOperands(sync->call) * sizeof(uint64_t), sizeof(uint64_t));
	}
	if (!g->syncs->len)
		return;

	for_each_block(block, g->u->body) {
		for_each_instruction(instruction, block) {
			/* Its address may be kept anywhere, so its uses say nothing of its life. */
			if (LLVMIsAAllocaInst(instruction))
				find_home(&s, instruction);
			else
				trace(&s, instruction, blocks, visitor);
		}
	}
}
