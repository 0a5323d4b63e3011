// SPDX-License-Identifier: MIT
/*
 * The "loops" pass replaces the body with one that runs a whole group.
 *
 * It assumes that the regions are marked out, and that each value which outlives a sync has a home.
 * It leaves no barrier, and one call for the group of each copy, wait and copy fence. If the
 * work-items stop at different syncs, the launch fails.
 *
 *	a();				for (id...) next = region0(id);
 *	e = async_copy();	=>	if (next != 1) ferry_barrier_diverged();
 *	b();				frame->e = __ferry_group_copy();
 *					for (id...) next = region1(id);
 */
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "count.h"
#include "group.h"
#include "lines.h"

/*
 * With up to this many syncs the regions are inlined into one function, which keeps the frame in
 * registers. LLVM's time grows faster than a function does, so with more they stay apart.
 */
#define MAX_INLINED_SYNCS 16

/**
 * struct assembly - The new body, while it is being written.
 * @g: The group.
 * @u: The unit.
 * @function: The new body.
 * @args: The arguments for a region's function.
 * @extra: Those of @args that follow the body's parameters.
 * @exits: Where each region's sync is called. The first is where the kernel ends.
 */
struct assembly {
	struct ferry_group *g;
	struct ferry_unit *u;
	LLVMValueRef function;
	LLVMValueRef *args, *extra;
	LLVMBasicBlockRef *exits;
};

/* Says which parameters alias nothing else. Inlining would lose that, so it is forbidden. */
static void keep_apart(LLVMValueRef function)
{
	LLVMSetLinkage(function, LLVMPrivateLinkage);
	ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
	ferry_mark_constant_params(function);
}

/*
 * Only the frames are certain to have no other name in a region. An earlier region may have left it
 * a pointer into local memory, or into the arrays.
 */
static void keep_region_apart(const struct ferry_unit *u, LLVMValueRef function)
{
	const unsigned int extra = FERRY_BODY_OBJECTS + u->objects->len + 1;

	keep_apart(function);
	ir_add_attribute(function, extra + FERRY_REGION_FRAME_IN, "noalias", 0);
	ir_add_attribute(function, extra + FERRY_REGION_FRAME_OUT, "noalias", 0);
}

/* Each region has a call of its own, with the line of a sync at which its work-items can stop. */
static LLVMBasicBlockRef fail_launch(struct assembly *a, const struct ferry_region *region)
{
	struct ferry_unit *u = a->u;
	LLVMBasicBlockRef block = ir_new_block(u, a->function);
	LLVMMetadataRef first = NULL;
	LLVMValueRef call;

	LLVMPositionBuilderAtEnd(u->builder, block);
	call = ir_call_named(u, "ferry_barrier_diverged", LLVMVoidTypeInContext(u->context), NULL,
			     0);
	LLVMBuildUnreachable(u->builder);
	ir_add_attribute(call, LLVMAttributeFunctionIndex, "nomerge", 0);

	for (guint i = 0; i < region->exits->len; i++) {
		const struct ferry_sync *sync = region->exits->pdata[i];
		LLVMMetadataRef location = ferry_location_of(sync->call);

		if (location &&
		    (!first || LLVMDILocationGetLine(location) < LLVMDILocationGetLine(first)))
			first = location;
	}
	LLVMInstructionSetDebugLoc(call, first);
	if (region->exits->len > 1)
		LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
					 LLVMCreateStringAttribute(u->context, FERRY_NEAR_ATTRIBUTE,
								   strlen(FERRY_NEAR_ATTRIBUTE), "",
								   0));
	return block;
}

static void run_region(struct assembly *a, const struct ferry_sync *after)
{
	struct ferry_unit *u = a->u;
	LLVMBasicBlockRef here = LLVMGetInsertBlock(u->builder), diverged;
	struct ferry_region region = ferry_extract_region(a->g, after);
	LLVMValueRef shortcut = after && !region.uniform ? ferry_extract_shortcut(a->g, after) :
							   NULL;
	LLVMValueRef items = ferry_loop_over_items(a->g, &region, shortcut), choice;

	if (!a->u->is_long)
		ir_inline_always(items);
	else
		keep_region_apart(u, items);

	diverged = fail_launch(a, &region);
	LLVMPositionBuilderAtEnd(u->builder, here);
	choice = LLVMBuildSwitch(u->builder, ir_call(u, items, a->args), diverged,
				 region.exits->len + 1);
	if (region.ends)
		LLVMAddCase(choice, ir_int(u->i32, FERRY_REGION_END), a->exits[FERRY_REGION_END]);
	for (guint i = 0; i < region.exits->len; i++) {
		const struct ferry_sync *sync = region.exits->pdata[i];

		LLVMAddCase(choice, ir_int(u->i32, sync->region), a->exits[sync->region]);
	}
	ferry_region_clear(&region);
}

static void call_sync(struct assembly *a, const struct ferry_sync *sync)
{
	const struct ferry_home *result = ferry_home_of(a->g, sync->call);
	LLVMValueRef frame_out = a->extra[FERRY_REGION_FRAME_OUT], call;
	struct ferry_unit *u = a->u;

	/* The end of the loops is all that a barrier needs. */
	if (!ir_in_family(ir_callee(sync->call), FERRY_GROUP_PREFIX)) {
		if (u->to_count)
			LLVMInstructionSetDebugLoc(ir_call_named(u, FERRY_BARRIER_MARK,
								 LLVMVoidTypeInContext(u->context),
								 NULL, 0),
						   ferry_location_of(sync->call));
		return;
	}
	call = LLVMInstructionClone(sync->call);
	for (unsigned int i = 0; i < LLVMGetNumArgOperands(call); i++)
		if (!LLVMIsConstant(LLVMGetOperand(call, i)))
			LLVMSetOperand(call, i,
				       ir_load(u, LLVMTypeOf(LLVMGetOperand(call, i)), frame_out,
					       sync->arguments + i * sizeof(uint64_t)));
	LLVMInsertIntoBuilder(u->builder, call);
	if (!a->u->is_long)
		ir_inline_always(LLVMGetCalledValue(call));
	if (result)
		LLVMBuildStore(u->builder, call,
			       ir_offset(u, a->extra[FERRY_REGION_FRAME_IN], result->offset));
}

static LLVMValueRef reserve(struct ferry_unit *u, uint64_t bytes, LLVMValueRef count,
			    unsigned int alignment)
{
	LLVMValueRef memory = LLVMBuildArrayAlloca(u->builder, LLVMArrayType(u->i8, bytes), count,
						   "");

	LLVMSetAlignment(memory, alignment);
	return memory;
}

static void begin_function(struct assembly *a)
{
	struct ferry_unit *u = a->u;
	const struct ferry_group *g = a->g;
	LLVMValueRef one = ir_int(u->size, 1), items;

	a->function = ir_new_function(u, "__ferry_loops", LLVMGlobalGetValueType(u->body));
	LLVMGetParams(a->function, a->args);
	keep_apart(a->function);
	for (guint i = 0; i < u->objects->len; i++)
		if (ferry_object_at(u, i)->is_local)
			ir_add_attribute(a->function, FERRY_BODY_OBJECTS + i + 1, "noalias", 0);
	/* Until the entry point calls it, nothing else would keep it. */
	LLVMSetLinkage(a->function, LLVMExternalLinkage);

	a->extra[FERRY_REGION_FRAME_IN] = reserve(u, g->frame_bytes, one, FERRY_CORE_ALIGN);
	a->extra[FERRY_REGION_FRAME_OUT] = reserve(u, g->frame_bytes, one, FERRY_CORE_ALIGN);
	items = g->item_bytes ? ir_group_size(u, a->args[FERRY_BODY_ITEM]) : one;
	a->extra[FERRY_REGION_ARRAYS] = reserve(u, g->item_bytes, items, g->array_align);
	if (!LLVMIsConstant(items))
		u->item_stack_bytes = g->item_bytes;
}

static LLVMValueRef assemble(struct ferry_group *g)
{
	struct ferry_unit *u = g->u;
	g_autofree LLVMValueRef *args = g_new(LLVMValueRef,
					      LLVMCountParams(u->body) + FERRY_REGION_PARAMS);
	g_autofree LLVMBasicBlockRef *exits = g_new(LLVMBasicBlockRef, g->syncs->len + 1);
	struct assembly a = {
		.g = g,
		.u = u,
		.args = args,
		.extra = args + LLVMCountParams(u->body),
		.exits = exits,
	};

	begin_function(&a);
	for (guint i = 0; i <= g->syncs->len; i++)
		exits[i] = ir_new_block(u, a.function);

	run_region(&a, NULL);
	for (guint i = 0; i < g->syncs->len; i++) {
		const struct ferry_sync *sync = g->syncs->pdata[i];

		LLVMPositionBuilderAtEnd(u->builder, exits[sync->region]);
		call_sync(&a, sync);
		run_region(&a, sync);
	}

	LLVMPositionBuilderAtEnd(u->builder, exits[FERRY_REGION_END]);
	LLVMBuildRetVoid(u->builder);
	return a.function;
}

bool ferry_form_loops(struct ferry_unit *u)
{
	LLVMValueRef loops;

	u->is_long |= u->group->syncs->len > MAX_INLINED_SYNCS;
	loops = assemble(u->group);
	LLVMDeleteFunction(u->body);
	u->body = loops;
	return !u->needs_spmd;
}
