// SPDX-License-Identifier: MIT
/* Sub-groups in SPMD mode: which of their work-items meet, and what each takes away. */
#include "sub_group.h"

#include "core.h"
#include "fault.h"

#define for_each_lane(i, mask) \
	for (__u32 rest = (mask), i; rest && (i = __builtin_ctz(rest), true); rest &= rest - 1)

const struct meeting *sub_group_meet(__u32 kind, __u32 value, __u32 lane, __u32 order)
{
	struct core *core = this_core;
	struct work_item *item = core->spmd.current;

	if (!item)
		fault_raise(FERRY_CAUSE_BAD_LAUNCH, 0);
	item->meeting = (struct meeting){ .kind = kind & ~FERRY_MEET_ALL,
					  .value = value,
					  .lane = lane % FERRY_SUB_GROUP_SIZE,
					  .order = order,
					  .waits = true };
	core->spmd.meeting++;
	spmd_suspend(core);
	return &item->meeting;
}

__u32 ferry_meet(__u32 kind, __u32 value, __u32 lane, __u32 order)
{
	const struct meeting *meeting = sub_group_meet(kind, value, lane, order);

	if ((kind & FERRY_MEET_ALL) && meeting->absent)
		ferry_barrier_diverged();
	return meeting->result;
}

/* The lanes that go on next. Those that only yield may yet come to any meeting, so they go first. */
static __u32 choose(const struct work_item *lanes, __u32 all)
{
	__u32 yielding = 0, lowest = 0, order = UINT32_MAX;

	for_each_lane(i, all) {
		const struct meeting *meeting = &lanes[i].meeting;

		if (lanes[i].paused)
			return 0;
		if (!meeting->waits)
			continue;
		if (meeting->kind == FERRY_MEET_YIELD) {
			yielding |= 1U << i;
		} else if (meeting->order <= order) {
			lowest = (meeting->order == order ? lowest : 0) | 1U << i;
			order = meeting->order;
		}
	}
	return yielding ?: lowest;
}

static void hold(struct work_item *lanes, __u32 present, __u32 all)
{
	__u32 ballot = 0;

	for_each_lane(i, present)
		ballot |= (__u32) !!lanes[i].meeting.value << i;
	for_each_lane(i, present) {
		struct meeting *meeting = &lanes[i].meeting;

		if (meeting->kind == FERRY_MEET_BALLOT)
			meeting->result = ballot;
		else if (present >> meeting->lane & 1)
			meeting->result = lanes[meeting->lane].meeting.value;
		meeting->present = present;
		meeting->absent = all & ~present;
		meeting->waits = false;
	}
}

/* Runs these lanes, lowest first. The round's own chain of work-items is put back afterwards. */
static void resume(struct core *core, struct work_item *lanes, __u32 present)
{
	struct work_item *chain[FERRY_SUB_GROUP_SIZE], **link = &core->spmd.current;

	for_each_lane(i, present) {
		chain[i] = lanes[i].next;
		*link = &lanes[i];
		link = &lanes[i].next;
		core->spmd.meeting--;
	}
	*link = NULL;
	fiber_switch(&core->thread, lanes[__builtin_ctz(present)].fiber);
	for_each_lane(i, present)
		lanes[i].next = chain[i];
}

/* Runs a sub-group until it has yielded, or can hold no meeting. Returns whether it ran at all. */
static bool advance(struct core *core, unsigned int first)
{
	const __u32 all = (1U << MIN(core->items - first, FERRY_SUB_GROUP_SIZE)) - 1;
	struct work_item *lanes = &core->spmd.items[first];
	bool ran = false, yielded = false;
	__u32 present;

	while (!yielded && (present = choose(lanes, all))) {
		yielded = lanes[__builtin_ctz(present)].meeting.kind == FERRY_MEET_YIELD;
		hold(lanes, present, all);
		resume(core, lanes, present);
		ran = true;
	}
	return ran;
}

void sub_groups_run(struct core *core)
{
	for (bool ran = true; ran && core->spmd.meeting;) {
		ran = false;
		for (unsigned int first = 0; first < core->items; first += FERRY_SUB_GROUP_SIZE)
			ran |= advance(core, first);
	}
}
