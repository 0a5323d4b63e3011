// SPDX-License-Identifier: MIT
/* Replaces the body with one that runs a whole group: each region in loops, and the syncs between. */
#include <string.h>

#include "ferry_core.h"
#include "group.h"
#include "widen.h"

struct assembly {
	struct ferry_group *g;
	struct ferry_unit *u;
	LLVMValueRef function;
	/* The arguments of a region's function, with the ids of the loops that are open. */
	LLVMValueRef *args;
	LLVMValueRef frame_in, frame_out;
	/* The AND and the OR of what a region returned. They are equal if the work-items agree. */
	LLVMValueRef all, any;
	/* Where each region's sync is called; the first is where the kernel ends. */
	LLVMBasicBlockRef *exits;
	LLVMBasicBlockRef diverged;
};

static void free_sync(void *data)
{
	struct ferry_sync *sync = data;

	g_ptr_array_unref(sync->live);
	g_hash_table_unref(sync->live_set);
	g_free(sync);
}

static void isolate_syncs(struct ferry_group *g)
{
	g_autoptr(GPtrArray) instructions = ir_instructions(g->u->body);

	for_each_value(call, instructions) {
		struct ferry_sync *sync;

		if (!ir_is_group_function(ir_callee(call)))
			continue;
		sync = g_new0(struct ferry_sync, 1);
		g_ptr_array_add(g->syncs, sync);
		g_hash_table_insert(g->sync_at, llvm_split_block(call), sync);
		sync->call = call;
		sync->region = g->syncs->len;
		sync->next = llvm_split_block(LLVMGetNextInstruction(call));
		sync->live = g_ptr_array_new();
		sync->live_set = ir_map_new(NULL);
	}
}

static void inline_always(LLVMValueRef function)
{
	LLVMSetLinkage(function, LLVMPrivateLinkage);
	ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
	ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
}

/* Opens a loop over one dimension's ids, from @first. It runs at least once. */
static LLVMValueRef open_loop(struct assembly *a, unsigned int d, size_t first)
{
	LLVMBasicBlockRef before = LLVMGetInsertBlock(a->u->builder);
	LLVMBasicBlockRef header = ir_new_block(a->u, a->function);
	LLVMValueRef start = ir_int(a->u->i64, first), id;

	LLVMBuildBr(a->u->builder, header);
	LLVMPositionBuilderAtEnd(a->u->builder, header);
	id = LLVMBuildPhi(a->u->builder, a->u->i64, "");
	LLVMAddIncoming(id, &start, &before, 1);
	a->args[FERRY_BODY_LOCAL_ID + d] = id;
	return id;
}

static void close_loop(struct assembly *a, LLVMValueRef id, size_t step, size_t end)
{
	LLVMBuilderRef b = a->u->builder;
	LLVMBasicBlockRef latch = LLVMGetInsertBlock(b), after = ir_new_block(a->u, a->function);
	LLVMValueRef next = LLVMBuildNSWAdd(b, id, ir_int(a->u->i64, step), "");

	LLVMAddIncoming(id, &next, &latch, 1);
	LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntULT, next, ir_int(a->u->i64, end), ""),
			LLVMGetInstructionParent(id), after);
	LLVMPositionBuilderAtEnd(b, after);
}

static void call_region(struct assembly *a, LLVMValueRef function)
{
	LLVMValueRef next = ir_call(a->u, function, a->args);
	LLVMBuilderRef b = a->u->builder;

	LLVMBuildStore(b, LLVMBuildAnd(b, ir_get(a->u, a->all), next, ""), a->all);
	LLVMBuildStore(b, LLVMBuildOr(b, ir_get(a->u, a->any), next, ""), a->any);
}

static void run_items(struct assembly *a, LLVMValueRef function, const struct ferry_wide *wide)
{
	const size_t *size = a->u->local_size;
	unsigned int lane = wide->dimension;
	size_t widened = wide->function ? size[lane] - size[lane] % wide->lanes : 0;
	LLVMValueRef ids[3];

	for (unsigned int d = 2; d > lane; d--)
		ids[d] = open_loop(a, d, 0);
	if (widened) {
		ids[lane] = open_loop(a, lane, 0);
		call_region(a, wide->function);
		close_loop(a, ids[lane], wide->lanes, widened);
	}
	if (widened < size[lane]) {
		ids[lane] = open_loop(a, lane, widened);
		call_region(a, function);
		close_loop(a, ids[lane], 1, size[lane]);
	}
	for (unsigned int d = lane + 1; d < 3; d++)
		close_loop(a, ids[d], 1, size[d]);
}

static void branch_to_exit(struct assembly *a, const struct ferry_region *region)
{
	struct ferry_unit *u = a->u;
	LLVMBasicBlockRef agreed = ir_new_block(u, a->function);
	LLVMValueRef next = ir_get(u, a->any), choice;

	LLVMBuildCondBr(u->builder,
			LLVMBuildICmp(u->builder, LLVMIntEQ, ir_get(u, a->all), next, ""), agreed,
			a->diverged);
	LLVMPositionBuilderAtEnd(u->builder, agreed);
	choice = LLVMBuildSwitch(u->builder, next, a->diverged, region->exits->len + 1);
	if (region->ends)
		LLVMAddCase(choice, ir_int(u->i32, FERRY_REGION_END), a->exits[FERRY_REGION_END]);
	for (guint i = 0; i < region->exits->len; i++) {
		const struct ferry_sync *sync = region->exits->pdata[i];

		LLVMAddCase(choice, ir_int(u->i32, sync->region), a->exits[sync->region]);
	}
}

static void forget_exits(struct assembly *a)
{
	LLVMBuildStore(a->u->builder, LLVMConstAllOnes(a->u->i32), a->all);
	LLVMBuildStore(a->u->builder, ir_int(a->u->i32, 0), a->any);
}

static void take_shortcut(struct assembly *a, LLVMValueRef shortcut,
			  const struct ferry_region *region)
{
	struct ferry_unit *u = a->u;
	LLVMBasicBlockRef decided = ir_new_block(u, a->function);
	LLVMBasicBlockRef undecided = ir_new_block(u, a->function);

	inline_always(shortcut);
	call_region(a, shortcut);
	LLVMBuildCondBr(u->builder,
			LLVMBuildICmp(u->builder, LLVMIntEQ, ir_get(u, a->any),
				      ir_int(u->i32, FERRY_REGION_UNDECIDED), ""),
			undecided, decided);
	LLVMPositionBuilderAtEnd(u->builder, decided);
	branch_to_exit(a, region);
	LLVMPositionBuilderAtEnd(u->builder, undecided);
	forget_exits(a);
}

static void run_region(struct assembly *a, const struct ferry_sync *after)
{
	struct ferry_unit *u = a->u;
	LLVMBasicBlockRef here = LLVMGetInsertBlock(u->builder);
	struct ferry_region region = ferry_extract_region(a->g, after);
	LLVMValueRef shortcut = after && !region.uniform ? ferry_extract_shortcut(a->g, after) :
							   NULL;
	struct ferry_wide wide = { 0 };

	if (!region.uniform)
		wide = ferry_widen(u, region.function);
	if (wide.function)
		inline_always(wide.function);
	inline_always(region.function);

	LLVMPositionBuilderAtEnd(u->builder, here);
	forget_exits(a);
	for (unsigned int d = 0; d < 3; d++)
		a->args[FERRY_BODY_LOCAL_ID + d] = ir_int(u->i64, 0);
	if (shortcut)
		take_shortcut(a, shortcut, &region);
	if (region.uniform)
		call_region(a, region.function);
	else
		run_items(a, region.function, &wide);
	branch_to_exit(a, &region);
	g_ptr_array_unref(region.exits);
}

static void call_sync(struct assembly *a, const struct ferry_sync *sync)
{
	const struct ferry_home *result = ferry_home_of(a->g, sync->call);
	struct ferry_unit *u = a->u;
	LLVMValueRef call;

	/* The end of the loops is all that a barrier needs. */
	if (!g_str_has_prefix(ir_callee(sync->call), FERRY_GROUP_PREFIX))
		return;
	call = LLVMInstructionClone(sync->call);
	for (unsigned int i = 0; i < LLVMGetNumArgOperands(call); i++)
		if (!LLVMIsConstant(LLVMGetOperand(call, i)))
			LLVMSetOperand(call, i,
				       ir_load(u, LLVMTypeOf(LLVMGetOperand(call, i)), a->frame_out,
					       sync->arguments + i * sizeof(uint64_t)));
	LLVMInsertIntoBuilder(u->builder, call);
	inline_always(LLVMGetCalledValue(call));
	if (result)
		LLVMBuildStore(u->builder, call, ir_offset(u, a->frame_out, result->offset));
}

/* Each work-item must start from the same frame, so what they write takes effect only now. */
static void commit_frame(struct assembly *a, const struct ferry_sync *sync)
{
	for_each_value(value, sync->live) {
		const struct ferry_home *home = ferry_home_of(a->g, value);

		if (home->kind == FERRY_HOME_FRAME)
			LLVMBuildStore(a->u->builder,
				       ir_load(a->u, LLVMTypeOf(value), a->frame_out, home->offset),
				       ir_offset(a->u, a->frame_in, home->offset));
	}
}

static LLVMValueRef reserve(struct ferry_unit *u, uint64_t bytes, unsigned int alignment)
{
	LLVMValueRef memory = ir_variable(u, LLVMArrayType(u->i8, bytes));

	LLVMSetAlignment(memory, alignment);
	return memory;
}

static void begin_function(struct assembly *a)
{
	struct ferry_unit *u = a->u;
	LLVMValueRef *extra = a->args + LLVMCountParams(u->body);

	a->function = ir_new_function(u, "__ferry_loops", LLVMGlobalGetValueType(u->body));
	LLVMGetParams(a->function, a->args);

	/* Inlining would lose what its parameters say about aliasing. */
	ir_add_attribute(a->function, LLVMAttributeFunctionIndex, "noinline", 0);
	ferry_mark_constant_params(a->function);
	for (guint i = 0; i < u->objects->len; i++)
		if (g_array_index(u->objects, struct ferry_object, i).is_local)
			ir_add_attribute(a->function, FERRY_BODY_OBJECTS + i + 1, "noalias", 0);

	a->frame_in = reserve(u, a->g->frame_bytes, FERRY_CORE_ALIGN);
	a->frame_out = reserve(u, a->g->frame_bytes, FERRY_CORE_ALIGN);
	extra[FERRY_REGION_FRAME_IN] = a->frame_in;
	extra[FERRY_REGION_FRAME_OUT] = a->frame_out;
	extra[FERRY_REGION_ARRAYS] = reserve(u, a->g->array_bytes, a->g->array_align);
	a->all = ir_variable(u, u->i32);
	a->any = ir_variable(u, u->i32);
}

static LLVMValueRef assemble(struct ferry_group *g)
{
	struct ferry_unit *u = g->u;
	g_autofree LLVMValueRef *args = g_new(LLVMValueRef,
					      LLVMCountParams(u->body) + FERRY_REGION_PARAMS);
	g_autofree LLVMBasicBlockRef *exits = g_new(LLVMBasicBlockRef, g->syncs->len + 1);
	struct assembly a = { .g = g, .u = u, .args = args, .exits = exits };

	begin_function(&a);
	for (guint i = 0; i <= g->syncs->len; i++)
		exits[i] = ir_new_block(u, a.function);
	a.diverged = ir_new_block(u, a.function);

	run_region(&a, NULL);
	for (guint i = 0; i < g->syncs->len; i++) {
		const struct ferry_sync *sync = g->syncs->pdata[i];

		LLVMPositionBuilderAtEnd(u->builder, exits[sync->region]);
		call_sync(&a, sync);
		commit_frame(&a, sync);
		run_region(&a, sync);
	}

	LLVMPositionBuilderAtEnd(u->builder, exits[FERRY_REGION_END]);
	LLVMBuildRetVoid(u->builder);
	LLVMPositionBuilderAtEnd(u->builder, a.diverged);
	ir_call_named(u, "ferry_barrier_diverged", LLVMVoidTypeInContext(u->context), NULL, 0);
	LLVMBuildUnreachable(u->builder);
	return a.function;
}

static void replace_body(struct ferry_group *g)
{
	LLVMValueRef loops = assemble(g);

	LLVMDeleteFunction(g->u->body);
	g->u->body = loops;
}

bool ferry_form_loops(struct ferry_unit *u)
{
	g_autoptr(GHashTable) sync_at = ir_map_new(NULL), varying = ir_map_new(NULL);
	g_autoptr(GPtrArray) syncs = g_ptr_array_new_with_free_func(free_sync);
	g_autoptr(GHashTable) homes = ir_map_new(g_free);
	struct ferry_group g = { u, syncs, sync_at, varying, homes, .array_align = 1 };

	if (!ferry_simplify_body(u))
		return false;
	isolate_syncs(&g);
	ferry_find_varying(&g);
	ferry_find_homes(&g);
	if (g.array_bytes > FERRY_MAX_STACK_BYTES)
		return ferry_unit_fail(u,
				       "a group's private memory takes %" G_GUINT64_FORMAT
				       " bytes, and a core has %llu; use a smaller local size",
				       g.array_bytes, FERRY_MAX_STACK_BYTES);
	replace_body(&g);
	return true;
}
