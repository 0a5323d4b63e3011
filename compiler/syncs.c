// SPDX-License-Identifier: MIT
/*
 * The "syncs" pass lists the body's syncs, and so marks out its regions (group.h).
 *
 * It assumes that each sync of the source is still one call. It leaves each in a block that holds
 * nothing else, with one block before it and one after.
 *
 *	%a = ...				%a = ...
 *	call @ferry_barrier()	=>	sync:	call @ferry_barrier()
 *	%b = ...			next:	%b = ...
 */
#include "group.h"

static void free_sync(void *data)
{
	struct ferry_sync *sync = data;

	g_ptr_array_unref(sync->live);
	g_hash_table_unref(sync->live_set);
	g_free(sync);
}

void ferry_group_free(struct ferry_group *g)
{
	if (!g)
		return;
	g_ptr_array_unref(g->syncs);
	g_hash_table_unref(g->sync_at);
	g_hash_table_unref(g->varying);
	g_hash_table_unref(g->joins);
	g_hash_table_unref(g->apart);
	g_hash_table_unref(g->homes);
	g_free(g);
}

void ferry_add_sync(struct ferry_group *g, LLVMValueRef call)
{
	struct ferry_sync *sync = g_new0(struct ferry_sync, 1);

	g_ptr_array_add(g->syncs, sync);
	sync->call = call;
	sync->region = g->syncs->len;
	sync->next = llvm_split_block(LLVMGetNextInstruction(call));
	sync->live = g_ptr_array_new();
	sync->live_set = ir_map_new(NULL);
	g_hash_table_insert(g->sync_at, llvm_split_block(call), sync);
}

bool ferry_isolate_syncs(struct ferry_unit *u)
{
	g_autoptr(GPtrArray) calls = ir_pick(u->body, ir_is_sync);

	u->group = g_new(struct ferry_group, 1);
	*u->group = (struct ferry_group){
		.u = u,
		.syncs = g_ptr_array_new_with_free_func(free_sync),
		.sync_at = ir_map_new(NULL),
		.varying = ir_map_new(NULL),
		.joins = ir_map_new(NULL),
		.apart = ir_map_new(NULL),
		.homes = ir_map_new(g_free),
		.array_align = 1,
	};
	/* From the last, so that splitting a block moves each instruction only once. */
	for (guint i = calls->len; i--;)
		ferry_add_sync(u->group, calls->pdata[i]);
	return true;
}
