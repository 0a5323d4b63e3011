// SPDX-License-Identifier: MIT
#include "spmd.h"

#include "arena.h"
#include "check/check.h"
#include "core.h"
#include "debugger.h"
#include "fault.h"

void spmd_init(struct spmd *spmd)
{
	spmd->items = arena_alloc(FERRY_MAX_GROUP_SIZE * sizeof(*spmd->items));
}

/*
 * Work-items hand over directly, and only the last goes back to the thread.
 * That is one switch each, whose return the CPU predicts.
 */
void spmd_suspend(struct core *core)
{
	struct work_item *item = core->spmd.current, *next = item->next;

	core->spmd.current = next;
	if (next && next->next)
		__builtin_prefetch(next->next->fiber);
	fiber_switch(&item->fiber, next ? next->fiber : core->thread);
}

struct work_item *spmd_first_waiting(struct core *core)
{
	for (unsigned int i = 0; launch_is_spmd() && i < core->items; i++) {
		struct work_item *item = &core->spmd.items[i];

		if (item->fiber && !item->ended)
			return item;
	}
	return NULL;
}

void spmd_local_id(unsigned int number, __u64 id[3])
{
	for (int d = 0; d < 3; d++) {
		id[d] = number % this_core->group.local_size[d];
		number /= this_core->group.local_size[d];
	}
}

static void item_fiber(void *data)
{
	struct core *core = this_core;
	struct work_item *item = data;
	struct ferry_item ids = core->group;

	spmd_local_id(item - core->spmd.items, ids.local_id);
	item->ids = &ids;

	for (;;) {
		for (int d = 0; d < 3; d++)
			ids.group_id[d] = core->group.group_id[d];
		item->starts = 0;
		item->fences = 0;
		item->ended = false;
		launch.entry(launch.args, &ids);
		item->ended = true;
		spmd_suspend(core);
	}
}

void spmd_begin(struct core *core)
{
	stacks_prepare(&core->item_stacks, launch.items, launch.packet.stack_bytes);
	for (unsigned int i = 0; i < core->items; i++) {
		struct work_item *item = &core->spmd.items[i];

		item->fiber = fiber_make(stacks_top(&core->item_stacks, i), item_fiber, item);
		item->next = i + 1 < core->items ? item + 1 : NULL;
		item->paused = false;
		item->meeting.waits = false;
	}
	core->spmd.meeting = 0;
}

void spmd_run_round(struct core *core, struct work_item *first)
{
	core->spmd.waiting = 0;
	core->spmd.mixed = false;
	core->spmd.current = first;
	fiber_switch(&core->thread, first->fiber);
	if (core->spmd.meeting)
		sub_groups_run(core);
}

static void run_rounds(struct core *core)
{
	struct spmd *spmd = &core->spmd;

	for (;;) {
		spmd_run_round(core, spmd->items);
		if (spmd->checked) {
			check_finish_group(core);
			return;
		}
		if (!spmd->waiting)
			return;
		if (spmd->waiting != core->items || spmd->mixed)
			ferry_barrier_diverged();
	}
}

void spmd_run_group(struct core *core)
{
	if (debugger_wants(&core->group))
		debugger_group_begins();
	run_rounds(core);
	if (debugger_wants(&core->group))
		debugger_group_ends();
}

void ferry_barrier(__u32 flags, __u64 site)
{
	struct core *core = this_core;
	struct spmd *spmd = &core->spmd;

	if (!spmd->current)
		return;
	if (!spmd->waiting++)
		spmd->site = site;
	spmd->mixed |= site != spmd->site;
	spmd_suspend(core);
}

void ferry_barrier_diverged(void)
{
	fault_raise(FERRY_CAUSE_DIVERGENT_BARRIER, 0);
}
