// SPDX-License-Identifier: MIT
/*
 * For the "varying" pass: finds the reads whose result may depend on which work-item makes them,
 * even if all read the same address.
 *
 * In the source such a read would be a race. But LLVM optimises the body as one thread's code, and
 * may hoist a load out of a branch that only the leader takes:
 *
 *	if (id == 0) taken = total;		t = total;
 *	if (id == 0) total = 0;		=>	if (id == 0) total = 0;
 *	barrier();				barrier();
 *	use(taken);				use(id == 0 ? t : 0);
 *
 * The work-items run one after another, so t is the total for the first and 0 for the rest. A read
 * is therefore a *hazard* if some region holds both it and a write that may reach the same memory.
 * Writes after which the kernel can only end do not count, because then no value is kept. Nor do
 * reads that go straight into a branch or an address, such as a loop's bound. LLVM never makes
 * those on speculation, so each work-item that makes one also does in the source, where it cannot
 * race.
 */
#include "group.h"

/* A set of the places that memory is divided into. Objects may share a bit, but never have two. */
typedef guintptr places;

#define NOWHERE ((places)0)
#define ANYWHERE (~NOWHERE)
#define PLACE_BITS (8 * sizeof(places))

/* A launch may pass one buffer twice, so all that are not restrict are one place. */
#define BUFFERS ((places)1)

static places place_of_base(const struct ferry_unit *u, LLVMValueRef base)
{
	if (LLVMIsAAllocaInst(base) ||
	    (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base)) ||
	    base == LLVMGetParam(u->body, FERRY_BODY_ARGS) ||
	    base == LLVMGetParam(u->body, FERRY_BODY_ITEM))
		return NOWHERE;

	for (guint i = 0; i < u->objects->len; i++) {
		const struct ferry_object *object = ferry_object_at(u, i);

		if (base != LLVMGetParam(u->body, FERRY_BODY_OBJECTS + i))
			continue;
		if (ferry_object_is_apart(object))
			return BUFFERS << (1 + i % (PLACE_BITS - 1));
		return BUFFERS;
	}
	return ANYWHERE;
}

static places places_of(const struct ferry_unit *u, LLVMValueRef pointer)
{
	LLVMValueRef bases[8];
	unsigned int count = llvm_base_objects(pointer, bases, G_N_ELEMENTS(bases));
	places found = count ? NOWHERE : ANYWHERE;

	for (unsigned int i = 0; i < count; i++)
		found |= place_of_base(u, bases[i]);
	return found;
}

/* An atomic operation or a fence may let another group write, so it counts for all memory. */
static places written_by(const struct ferry_unit *u, LLVMValueRef instruction)
{
	if (ir_is_plain_store(instruction))
		return places_of(u, ir_access_address(instruction));
	if (LLVMIsAMemIntrinsic(instruction))
		return places_of(u, LLVMGetOperand(instruction, 0));
	return llvm_may_write(instruction) && !ir_is_hint(instruction) ? ANYWHERE : NOWHERE;
}

static places read_by(const struct ferry_unit *u, LLVMValueRef instruction)
{
	if (LLVMIsALoadInst(instruction))
		return places_of(u, ir_access_address(instruction));
	return llvm_may_read(instruction) && !ir_is_hint(instruction) ? ANYWHERE : NOWHERE;
}

bool ferry_reads_shared(const struct ferry_unit *u, LLVMValueRef instruction)
{
	return read_by(u, instruction);
}

static places places_at(GHashTable *map, LLVMBasicBlockRef block)
{
	return (places)g_hash_table_lookup(map, block);
}

/* Adds to a block's set. The block is queued if it is new to the map, or if its set grew. */
static void add_places(GHashTable *map, GQueue *queue, LLVMBasicBlockRef block, places more)
{
	places old = places_at(map, block);

	if (g_hash_table_insert(map, block, (void *)(old | more)) || (more & ~old))
		g_queue_push_tail(queue, block);
}

/* For each block that leads to a sync: what may be written from its start until that sync. */
static GHashTable *writes_ahead(const struct ferry_group *g)
{
	g_autoptr(GHashTable) own = ir_map_new(NULL);
	GHashTable *ahead = ir_map_new(NULL);
	GQueue queue = G_QUEUE_INIT;
	LLVMBasicBlockRef later;

	for_each_block(block, g->u->body) {
		places written = NOWHERE;

		for_each_instruction(instruction, block)
			written |= written_by(g->u, instruction);
		g_hash_table_insert(own, block, (void *)written);
		if (ferry_sync_at(g, block))
			add_places(ahead, &queue, block, NOWHERE);
	}
	while ((later = g_queue_pop_tail(&queue))) {
		for_each_use(edge, LLVMBasicBlockAsValue(later)) {
			LLVMBasicBlockRef block = LLVMGetInstructionParent(LLVMGetUser(edge));

			if (!ferry_sync_at(g, block))
				add_places(ahead, &queue, block,
					   places_at(own, block) | places_at(ahead, later));
		}
	}
	return ahead;
}

/* For each block: what may be written by any region that holds it. */
static GHashTable *writes_around(const struct ferry_group *g)
{
	g_autoptr(GHashTable) ahead = writes_ahead(g);
	GHashTable *around = ir_map_new(NULL);
	GQueue queue = G_QUEUE_INIT;
	LLVMBasicBlockRef block;

	for (guint region = 0; region <= g->syncs->len; region++) {
		block = ferry_region_start(g, region);
		add_places(around, &queue, block, places_at(ahead, block));
	}
	while ((block = g_queue_pop_head(&queue))) {
		LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);

		for (unsigned int i = 0; i < LLVMGetNumSuccessors(branch); i++)
			if (!ferry_sync_at(g, LLVMGetSuccessor(branch, i)))
				add_places(around, &queue, LLVMGetSuccessor(branch, i),
					   places_at(around, block));
	}
	return around;
}

GPtrArray *ferry_find_hazards(const struct ferry_group *g)
{
	g_autoptr(GHashTable) around = writes_around(g);
	GPtrArray *hazards = g_ptr_array_new();

	for_each_block(block, g->u->body) {
		places written = places_at(around, block);

		for_each_instruction(instruction, block)
			if (written && (written & read_by(g->u, instruction)) &&
			    !llvm_cannot_be_poison(instruction))
				g_ptr_array_add(hazards, instruction);
	}
	return hazards;
}
