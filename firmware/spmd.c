// SPDX-License-Identifier: MIT
#include "spmd.h"

#include "arch.h"
#include "arena.h"
#include "core.h"
#include "fault.h"

void spmd_init(struct spmd *spmd)
{
	spmd->items = arena_alloc(FERRY_MAX_GROUP_SIZE * sizeof(*spmd->items));
}

/*
 * Work-items hand over directly, and only the last goes back to the thread.
 * That is one switch each, whose return the CPU predicts.
 */
static void hand_over(struct core *core, struct work_item *item)
{
	struct work_item *next = item->next;

	core->spmd.current = next;
	if (next && next->next)
		__builtin_prefetch(next->next->fiber);
	fiber_switch(&item->fiber, next ? next->fiber : core->thread);
}

static void item_fiber(void *data)
{
	struct core *core = this_core;
	struct work_item *item = data;
	struct ferry_item ids = core->group;
	__u64 number = item - core->spmd.items;

	for (int d = 0; d < 3; d++) {
		ids.local_id[d] = number % ids.local_size[d];
		number /= ids.local_size[d];
	}
	item->ids = &ids;

	for (;;) {
		for (int d = 0; d < 3; d++)
			ids.group_id[d] = core->group.group_id[d];
		item->starts = 0;
		item->fences = 0;
		item->ended = false;
		launch.entry(launch.args, &ids);
		item->ended = true;
		hand_over(core, item);
	}
}

void spmd_begin(struct core *core)
{
	stacks_prepare(&core->item_stacks, launch.items, launch.packet.stack_bytes);
	for (unsigned int i = 0; i < launch.items; i++) {
		struct work_item *item = &core->spmd.items[i];

		item->fiber = fiber_make(stacks_top(&core->item_stacks, i), item_fiber, item);
		item->next = i + 1 < launch.items ? item + 1 : NULL;
	}
}

static void run_round(struct core *core, struct work_item *first)
{
	core->spmd.waiting = 0;
	core->spmd.mixed = false;
	core->spmd.current = first;
	fiber_switch(&core->thread, first->fiber);
}

void spmd_run_group(struct core *core)
{
	struct spmd *spmd = &core->spmd;

	for (;;) {
		run_round(core, spmd->items);
		if (!spmd->waiting)
			return;
		if (spmd->waiting != launch.items || spmd->mixed)
			ferry_barrier_diverged();
	}
}

void ferry_barrier(__u32 flags, __u64 site)
{
	struct core *core = this_core;
	struct spmd *spmd = &core->spmd;
	struct work_item *item = spmd->current;

	if (!item)
		return;
	if (!spmd->waiting++)
		spmd->site = site;
	spmd->mixed |= site != spmd->site;
	item->site = site;
	hand_over(core, item);
}

void ferry_barrier_diverged(void)
{
	fault_raise(FERRY_CAUSE_DIVERGENT_BARRIER, 0);
}
