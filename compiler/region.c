// SPDX-License-Identifier: MIT
/*
 * For the "loops" pass: copies one region of the body into a function of its own.
 *
 * It assumes that each value which outlives a sync has a home. The function takes from their homes
 * the values that it uses, runs one work-item, and at each exit puts in their homes the values that
 * it has computed and the sync's arguments. It returns the number of the region to run next.
 *
 *	barrier();				int region1(id, ..., frame_in, frame_out, arrays) {
 *	y = x * n;		=>			arrays->y[id] = arrays->x[id] * frame_in->n;
 *	barrier();					return 2;
 *	out[id] = y;				}
 */
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "group.h"

struct copy {
	struct ferry_group *g;
	struct ferry_unit *u;
	struct ferry_region region;
	/* The body's blocks in this region, each after those that dominate it. */
	GPtrArray *blocks;
	/* From the body's values and blocks to the region's. */
	GHashTable *map;
	/*
	 * A value that outlives a sync may both come from its home and be computed again in the
	 * same region. It gets a variable, which leaves the phis to LLVM.
	 */
	GHashTable *variables;
	/* In a shortcut, the blocks at which it gives up. Otherwise NULL. */
	GHashTable *left_out;
	/* The work-item's linear id, and the size of its group. */
	LLVMValueRef item_index;
	LLVMValueRef items;
	LLVMValueRef result;
	LLVMBasicBlockRef end;
};

static LLVMValueRef extra_param(struct copy *c, enum ferry_region_param param)
{
	return LLVMGetParam(c->region.function, LLVMCountParams(c->u->body) + param);
}

static LLVMValueRef variable_of(struct copy *c, LLVMValueRef value)
{
	LLVMValueRef variable = g_hash_table_lookup(c->variables, value);

	if (!variable) {
		variable = ir_variable(c->u, LLVMTypeOf(value));
		g_hash_table_insert(c->variables, value, variable);
	}
	return variable;
}

static LLVMValueRef element(struct copy *c, const struct ferry_home *home, uint64_t bytes)
{
	LLVMBuilderRef b = c->u->builder;
	LLVMValueRef start = LLVMBuildNSWMul(b, c->items, ir_int(c->u->size, home->offset), "");
	LLVMValueRef array = LLVMBuildInBoundsGEP2(b, c->u->i8, extra_param(c, FERRY_REGION_ARRAYS),
						   &start, 1, "");

	return LLVMBuildInBoundsGEP2(b, LLVMArrayType(c->u->i8, bytes), array, &c->item_index, 1,
				     "");
}

static LLVMValueRef use(struct copy *c, LLVMValueRef value)
{
	const struct ferry_home *home = ferry_home_of(c->g, value);

	if (!home)
		return g_hash_table_lookup(c->map, value) ?: value;
	if (home->kind == FERRY_HOME_MEMORY)
		return element(c, home, ir_private_bytes(c->u, value));
	return ir_get(c->u, variable_of(c, value));
}

static LLVMValueRef clone_instruction(struct copy *c, LLVMValueRef instruction)
{
	LLVMValueRef clone = LLVMInstructionClone(instruction);

	for (int i = 0; i < LLVMGetNumOperands(clone); i++)
		LLVMSetOperand(clone, i, use(c, LLVMGetOperand(clone, i)));
	LLVMInsertIntoBuilder(c->u->builder, clone);
	return clone;
}

static void define(struct copy *c, LLVMValueRef value, LLVMValueRef clone)
{
	g_hash_table_insert(c->map, value, clone);
	if (ferry_home_of(c->g, value))
		LLVMBuildStore(c->u->builder, clone, variable_of(c, value));
}

/*
 * An array holds each i1 as an i8. In memory an i1 takes a byte, but a <8 x i1> takes one byte for
 * all eight, so a widened region could not load its neighbouring elements as one vector.
 */
static LLVMTypeRef kept_type(struct copy *c, LLVMValueRef value)
{
	bool array = ferry_home_of(c->g, value)->kind == FERRY_HOME_ARRAY;

	return array && LLVMTypeOf(value) == c->u->i1 ? c->u->i8 : LLVMTypeOf(value);
}

static LLVMValueRef kept_at(struct copy *c, LLVMValueRef value, enum ferry_region_param frame)
{
	const struct ferry_home *home = ferry_home_of(c->g, value);

	if (home->kind == FERRY_HOME_FRAME)
		return ir_offset(c->u, extra_param(c, frame), home->offset);
	return element(c, home, LLVMABISizeOfType(c->u->layout, LLVMTypeOf(value)));
}

static void restore(struct copy *c, LLVMValueRef value)
{
	LLVMBuilderRef b = c->u->builder;
	LLVMValueRef restored;

	if (ferry_home_of(c->g, value)->kind == FERRY_HOME_RECOMPUTED) {
		restored = clone_instruction(c, value);
	} else {
		restored = LLVMBuildLoad2(b, kept_type(c, value),
					  kept_at(c, value, FERRY_REGION_FRAME_IN), "");
		restored = LLVMBuildTruncOrBitCast(b, restored, LLVMTypeOf(value), "");
	}
	LLVMBuildStore(b, restored, variable_of(c, value));
}

/* Restores only what the region uses, or each region would cost as much as all that is live. */
static void restore_used(struct copy *c, const struct ferry_sync *after)
{
	/* Backwards, since a value that is computed again follows its operands in the list. */
	for (guint i = after->live->len; i--;) {
		LLVMValueRef value = after->live->pdata[i];

		if (!g_hash_table_contains(c->variables, value) ||
		    ferry_home_of(c->g, value)->kind != FERRY_HOME_RECOMPUTED)
			continue;
		for (int operand = 0; operand < LLVMGetNumOperands(value); operand++)
			if (g_hash_table_contains(after->live_set, LLVMGetOperand(value, operand)))
				variable_of(c, LLVMGetOperand(value, operand));
	}
	for_each_value(value, after->live)
		if (g_hash_table_contains(c->variables, value))
			restore(c, value);
}

static void leave(struct copy *c, unsigned int next)
{
	LLVMBuildStore(c->u->builder, ir_int(c->u->i32, next), c->result);
	LLVMBuildBr(c->u->builder, c->end);
}

static void leave_at_sync(struct copy *c, const struct ferry_sync *sync)
{
	LLVMBuilderRef b = c->u->builder;

	LLVMSetCurrentDebugLocation2(b, LLVMInstructionGetDebugLoc(sync->call));
	for_each_value(value, sync->live) {
		/* What this region cannot compute is at home already. */
		if (ferry_home_of(c->g, value)->kind == FERRY_HOME_RECOMPUTED ||
		    !g_hash_table_contains(c->map, value))
			continue;
		LLVMBuildStore(b, LLVMBuildZExtOrBitCast(b, use(c, value), kept_type(c, value), ""),
			       kept_at(c, value, FERRY_REGION_FRAME_OUT));
		if (ferry_home_of(c->g, value)->kind == FERRY_HOME_FRAME)
			g_ptr_array_add(c->region.written, value);
	}
	for (unsigned int i = 0; i < LLVMGetNumArgOperands(sync->call); i++) {
		LLVMValueRef argument = LLVMGetOperand(sync->call, i);

		if (!LLVMIsConstant(argument))
			LLVMBuildStore(b, use(c, argument),
				       ir_offset(c->u, extra_param(c, FERRY_REGION_FRAME_OUT),
						 sync->arguments + i * sizeof(uint64_t)));
	}
	leave(c, sync->region);
}

static void enter(struct copy *c, LLVMBasicBlockRef block)
{
	LLVMPositionBuilderAtEnd(c->u->builder, g_hash_table_lookup(c->map, block));
}

/* Whether it is the same for all work-items, and harmless if they then run it again. */
static bool suits_shortcut(struct copy *c, LLVMBasicBlockRef block)
{
	for_each_instruction(instruction, block) {
		if (ir_is_hint(instruction))
			continue;
		if (ferry_is_varying(c->g, instruction) || LLVMIsAStoreInst(instruction) ||
		    LLVMIsAMemIntrinsic(instruction) || LLVMIsAAllocaInst(instruction) ||
		    (LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction)))
			return false;
	}
	return true;
}

static void add_block(struct copy *c, LLVMBasicBlockRef block)
{
	struct ferry_sync *sync = ferry_sync_at(c->g, block);

	if (g_hash_table_contains(c->map, block))
		return;
	g_hash_table_insert(c->map, block, ir_new_block(c->u, c->region.function));
	if (sync)
		g_ptr_array_add(c->region.exits, sync);
	else if (c->left_out && !suits_shortcut(c, block))
		g_hash_table_add(c->left_out, block);
	else
		g_ptr_array_add(c->blocks, block);
}

static void clone_alloca(struct copy *c, LLVMValueRef alloca)
{
	LLVMValueRef clone;

	if (ferry_home_of(c->g, alloca))
		return;
	clone = ir_variable(c->u, LLVMGetAllocatedType(alloca));
	LLVMSetOperand(clone, 0, LLVMGetOperand(alloca, 0));
	LLVMSetAlignment(clone, LLVMGetAlignment(alloca));
	define(c, alloca, clone);
}

static void clone_block(struct copy *c, LLVMBasicBlockRef block)
{
	LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);

	for (unsigned int i = 0; i < LLVMGetNumSuccessors(terminator); i++)
		add_block(c, LLVMGetSuccessor(terminator, i));

	enter(c, block);
	for_each_phi(phi, block)
		g_hash_table_insert(c->map, phi, LLVMBuildPhi(c->u->builder, LLVMTypeOf(phi), ""));
	for_each_instruction(instruction, block) {
		if (LLVMIsAAllocaInst(instruction)) {
			clone_alloca(c, instruction);
			continue;
		}
		if (ir_is_hint(instruction))
			continue;
		c->region.uniform &= !ferry_is_varying(c->g, instruction);
		if (LLVMIsAPHINode(instruction)) {
			define(c, instruction, g_hash_table_lookup(c->map, instruction));
		} else if (LLVMIsAReturnInst(instruction)) {
			c->region.ends = true;
			leave(c, FERRY_REGION_END);
		} else {
			define(c, instruction, clone_instruction(c, instruction));
		}
	}
}

static void connect_phi(struct copy *c, LLVMValueRef phi)
{
	g_autoptr(GHashTable) by_edge = ir_map_new(NULL);

	for (unsigned int i = 0; i < LLVMCountIncoming(phi); i++) {
		LLVMBasicBlockRef from = g_hash_table_lookup(c->map, LLVMGetIncomingBlock(phi, i));
		LLVMValueRef value = g_hash_table_lookup(by_edge, from);

		if (!from || (c->left_out &&
			      g_hash_table_contains(c->left_out, LLVMGetIncomingBlock(phi, i))))
			continue;
		/* A switch may lead here by several cases, which have to bring one value. */
		if (!value) {
			LLVMPositionBuilderBefore(c->u->builder, LLVMGetBasicBlockTerminator(from));
			value = use(c, LLVMGetIncomingValue(phi, i));
			g_hash_table_insert(by_edge, from, value);
		}
		LLVMAddIncoming(g_hash_table_lookup(c->map, phi), &value, &from, 1);
	}
}

static void begin_function(struct copy *c)
{
	struct ferry_unit *u = c->u;
	unsigned int count = LLVMCountParams(u->body);
	g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count + FERRY_REGION_PARAMS);
	LLVMValueRef function, item;

	LLVMGetParamTypes(LLVMGlobalGetValueType(u->body), types);
	for (unsigned int i = 0; i < FERRY_REGION_PARAMS; i++)
		types[count + i] = u->ptr;
	function = ir_new_function(u, "__ferry_region",
				   LLVMFunctionType(u->i32, types, count + FERRY_REGION_PARAMS,
						    false));
	c->region.function = function;
	for (unsigned int i = 0; i < count; i++)
		g_hash_table_insert(c->map, LLVMGetParam(u->body, i), LLVMGetParam(function, i));

	item = LLVMGetParam(function, FERRY_BODY_ITEM);
	c->items = ir_group_size(u, item);
	c->item_index = ir_int(u->size, 0);
	for (int d = 2; d >= 0; d--) {
		LLVMValueRef rows = LLVMBuildNSWMul(u->builder, c->item_index,
						    ir_local_size(u, item, d), "");

		if (u->local_size[d] != 1)
			c->item_index =
				LLVMBuildNSWAdd(u->builder, rows,
						LLVMGetParam(function, FERRY_BODY_LOCAL_ID + d),
						"");
	}
	c->result = ir_variable(u, u->i32);
	c->end = ir_new_block(u, function);
}

static void give_up(void *block, void *unused, void *copy)
{
	enter(copy, block);
	leave(copy, FERRY_REGION_UNDECIDED);
}

static struct ferry_region extract(struct ferry_group *g, const struct ferry_sync *after,
				   GHashTable *left_out)
{
	LLVMBasicBlockRef first = after ? after->next : LLVMGetEntryBasicBlock(g->u->body);
	g_autoptr(GHashTable) map = ir_map_new(NULL), variables = ir_map_new(NULL);
	g_autoptr(GPtrArray) blocks = g_ptr_array_new();
	struct copy c = {
		.g = g,
		.u = g->u,
		.region = { .exits = g_ptr_array_new(),
			    .written = g_ptr_array_new(),
			    .uniform = true },
		.blocks = blocks,
		.map = map,
		.variables = variables,
		.left_out = left_out,
	};

	begin_function(&c);
	add_block(&c, first);
	for (guint i = 0; i < blocks->len; i++)
		clone_block(&c, blocks->pdata[i]);
	for (guint i = 0; i < blocks->len; i++)
		for_each_phi(phi, blocks->pdata[i])
			connect_phi(&c, phi);
	for (guint i = 0; i < c.region.exits->len; i++) {
		const struct ferry_sync *sync = c.region.exits->pdata[i];

		enter(&c, LLVMGetInstructionParent(sync->call));
		leave_at_sync(&c, sync);
	}
	/* What follows is from no line, or has its own. */
	LLVMSetCurrentDebugLocation2(c.u->builder, NULL);
	if (left_out)
		g_hash_table_foreach(left_out, give_up, &c);

	LLVMPositionBuilderAtEnd(c.u->builder, LLVMGetEntryBasicBlock(c.region.function));
	if (after)
		restore_used(&c, after);
	LLVMBuildBr(c.u->builder, g_hash_table_lookup(map, first));
	LLVMPositionBuilderAtEnd(c.u->builder, c.end);
	LLVMBuildRet(c.u->builder, ir_get(c.u, c.result));
	llvm_run_function_passes(c.region.function, "sroa,early-cse,simplifycfg,adce");
	return c.region;
}

struct ferry_region ferry_extract_region(struct ferry_group *g, const struct ferry_sync *after)
{
	return extract(g, after, NULL);
}

void ferry_region_clear(struct ferry_region *region)
{
	g_ptr_array_unref(region->exits);
	g_ptr_array_unref(region->written);
}

LLVMValueRef ferry_extract_shortcut(struct ferry_group *g, const struct ferry_sync *after)
{
	g_autoptr(GHashTable) left_out = ir_map_new(NULL);
	struct ferry_region shortcut = extract(g, after, left_out);
	bool useful = shortcut.exits->len;

	ferry_region_clear(&shortcut);
	if (useful)
		return shortcut.function;
	LLVMDeleteFunction(shortcut.function);
	return NULL;
}
