// SPDX-License-Identifier: MIT
/*
 * The "homes" pass finds the values that outlive each sync, and decides where each is kept.
 *
 * It assumes that the varying values are known. It changes no code. It leaves a home for each such
 * value and for all private memory, a list of them at each sync, and the sizes of the frame and the
 * arrays. No varying value has its home in the frame.
 *
 *	n = args->n;		in the frame
 *	i = id + n;		computed again
 *	x = in[i];		in an array
 *	barrier();
 *	out[i] = x * n;
 */
#include "group.h"

/* A longer chain of operations is stored rather than recomputed. */
#define MAX_RECOMPUTED_DEPTH 12

/* The arrays start on a cache line. In most groups, whole vectors of each then do too. */
#define ARRAY_ALIGN 64

struct search {
	struct ferry_group *g;
	/* For each varying value looked at, the depth of its recomputation plus one. */
	GHashTable *depths;
};

/* A freeze is not among them: done again, it may choose another value. */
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
	uint64_t offset = ir_align(g->item_bytes, alignment);

	g->array_align = MAX(g->array_align, MAX(alignment, ARRAY_ALIGN));
	/* Anything past the limit is refused, so the sum need only not wrap. */
	g->item_bytes = offset + MIN(bytes, FERRY_MAX_STACK_BYTES + 1);
	return offset;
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
		home->offset = reserve_array(g, ir_private_bytes(g->u, value),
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
 * A value that is computed again after the sync needs its operands kept instead. That is right only
 * if they have not changed since the value was computed, which SSA form guarantees:
 *
 *	loop:	%i = phi ...		Could %i run again between %v and the barrier? Then the
 *		%v = add %id, %i	first %i could reach the barrier, and the use after it,
 *		barrier; use %v		without passing %v. But %v dominates its uses.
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
			struct ferry_sync *sync = ferry_sync_at(s->g, before);

			if (sync)
				keep(s, sync, value);
			g_ptr_array_add(blocks, before);
		}
	}
}

static bool check_size(struct ferry_group *g)
{
	const size_t *size = g->u->local_size;
	uint64_t bytes = g->item_bytes * MAX(size[0] * size[1] * size[2], 1);

	if (bytes <= FERRY_MAX_STACK_BYTES)
		return true;
	return ferry_unit_fail(
		g->u,
		"a group's private memory takes more than the %llu bytes that a core has; use a smaller local size",
		FERRY_MAX_STACK_BYTES);
}

bool ferry_find_homes(struct ferry_unit *u)
{
	struct ferry_group *g = u->group;
	g_autoptr(GHashTable) depths = ir_map_new(NULL), visitor = ir_map_new(NULL);
	g_autoptr(GPtrArray) blocks = g_ptr_array_new();
	struct search s = { g, depths };

	for (guint i = 0; i < g->syncs->len; i++) {
		struct ferry_sync *sync = g->syncs->pdata[i];

		sync->arguments = reserve_frame(
			g, LLVMGetNumArgOperands(sync->call) * sizeof(uint64_t), sizeof(uint64_t));
	}
	if (!g->syncs->len)
		return true;

	for_each_block(block, g->u->body) {
		for_each_instruction(instruction, block) {
			/* Its address may be kept anywhere, so its uses say nothing of its life. */
			if (LLVMIsAAllocaInst(instruction))
				find_home(&s, instruction);
			else
				trace(&s, instruction, blocks, visitor);
		}
	}
	return check_size(g);
}
