// SPDX-License-Identifier: MIT
/* Running a checked group's work-items in step, and finding where they part. */
#include <string.h>

#include "arena.h"
#include "check.h"
#include "fault.h"
#include "flight.h"
#include "order.h"
#include "report.h"
#include "shadow.h"

/* Work-items that have parted may loop for ever. After this many calls, the group is dropped. */
#define MAX_DIVERGENT_CALLS 1024

/* So may one that spins on a copy's destination, or searches past an array's end. */
#define MAX_REPEATS 100000

#define COPY_ECHOES                                                            \
	(KIND(DIVERGENT_COPY) | KIND(ACCESS_IN_FLIGHT) | KIND(UNWAITED_COPY) | \
	 KIND(INVALID_EVENT) | KIND(UNINITIALISED_READ))
#define BARRIER_ECHOES \
	(COPY_ECHOES | KIND(DIVERGENT_BARRIER) | KIND(MISSING_BARRIER) | KIND(DATA_RACE))

static const char *const call_names[] = {
	[CALL_COPY] = "copy",
	[CALL_WAIT] = "wait",
	[CALL_FENCE] = "fence",
	[CALL_BARRIER] = "barrier",
};

struct checker *check_create(void)
{
	struct checker *checker = arena_alloc(sizeof(*checker));

	checker->flight = arena_alloc(sizeof(*checker->flight));
	checker->sheets = sheets_create();
	checker->order = order_create();
	checker->shadows = shadows_create();
	checker->folds = folds_create();
	return checker;
}

static void begin_launch(struct checker *checker, const struct ferry_check_object *objects)
{
	static struct lock lock;
	__u64 watched_bytes = objects_begin_launch(checker, objects);

	platform_trust_kernels();
	checker->launch = launch.number;
	folds_clear(checker->folds);
	memset(checker->shadows->recent, 0, sizeof(checker->shadows->recent));
	lock_take(&lock);
	if (sheets_begin_launch(checker, watched_bytes))
		order_forget();
	lock_drop(&lock);
}

void ferry_check_begin(const struct ferry_check_object *objects, __u32 count, __u32 flags)
{
	struct core *core = this_core;
	const __u64 *id = core->group.group_id, *groups = core->group.groups;
	struct checker *checker = core->checker;

	if (!core->spmd.current)
		fault_raise(FERRY_CAUSE_BAD_LAUNCH, 0);
	checker->objects[current_item(core)] = objects;
	checker->repeats[current_item(core)] = 0;
	checker->accesses = 0;
	if (core->spmd.checked)
		return;

	core->spmd.checked = true;
	checker->object_count = count;
	checker->kernel_flags = flags;
	checker->group = (id[2] * groups[1] + id[1]) * groups[0] + id[0];
	checker->muted = 0;
	checker->refused = NULL;
	checker->loose = false;
	if (checker->launch != launch.number)
		begin_launch(checker, objects);
	order_begin_group(checker);
	shadow_begin_group(checker);
}

static const char *differing_argument(const struct call *one, const struct call *other)
{
	const struct ferry_descriptor *a = one->descriptor, *b = other->descriptor;

	if (one->kind == CALL_FENCE)
		return one->flags != other->flags ? "set of flags" : NULL;
	if (one->kind == CALL_WAIT)
		return one->count != other->count || memcmp(one->events, other->events,
							    one->count * sizeof(*one->events)) ?
			       "list of events" :
			       NULL;
	if (one->kind == CALL_BARRIER)
		return NULL;

	if (!memcmp(a, b, sizeof(*a)))
		return one->event != other->event ? "event" : NULL;
	if (a->src != b->src)
		return "source";
	if (a->dst != b->dst)
		return "destination";
	if (a->line_bytes != b->line_bytes || a->lines != b->lines || a->planes != b->planes)
		return "count";
	return "stride";
}

static void stand_at(struct call *call)
{
	struct core *core = this_core;
	struct checker *checker = core->checker;
	unsigned int item = current_item(core);

	checker->calls[item] = call;
	/* Comparing now, with the call in the cache, spares a correct kernel the search. */
	if (!item)
		checker->agreeing = 1;
	else if (checker->agreeing == item && call->site == checker->calls[0]->site &&
		 !differing_argument(checker->calls[0], call))
		checker->agreeing++;
	spmd_suspend(core);
	checker->repeats[item] = 0;
	checker->accesses = 0;
}

void give_way(struct core *core)
{
	struct checker *checker = core->checker;

	checker->calls[current_item(core)] = NULL;
	checker->gave_way = true;
	core->spmd.current->paused = true;
	spmd_suspend(core);
	core->spmd.current->paused = false;
	checker->accesses = 0;
}

ferry_event_t ferry_check_dma_start(const struct ferry_descriptor *descriptor, ferry_event_t event,
				    __u64 element_bytes, const struct ferry_site *site,
				    const struct ferry_check_object *dst,
				    const struct ferry_check_object *src)
{
	struct call call = { CALL_COPY,	    site,	.descriptor = descriptor,
			     .dst = dst,    .src = src, .element_bytes = element_bytes,
			     .event = event };

	stand_at(&call);
	return this_core->checker->event;
}

void ferry_check_dma_wait(__s32 count, const ferry_event_t *events, const struct ferry_site *site,
			  const struct ferry_check_object *list)
{
	struct call call = { CALL_WAIT, site, .count = MAX(count, 0), .events = events };

	if (list &&
	    !range_holds(object_range(list), to_address(events), call.count * sizeof(*events))) {
		const struct report invalid = {
			FERRY_FINDING_INVALID_EVENT, current_item(this_core), site,
			.mend = "Give the number of events that the list holds."
		};
		__u64 offset = MIN(to_address(events) - list->address, list->size);

		call.count = (__s32)((list->size - offset) / sizeof(*events));
		report(this_core->checker, &invalid, "this wait counts %d events in a list of %d",
		       count, call.count);
	}
	stand_at(&call);
}

void ferry_check_dma_fence(__u32 flags, const struct ferry_site *site)
{
	stand_at(&(struct call){ CALL_FENCE, site, .flags = flags });
}

void ferry_check_barrier(__u32 flags, const struct ferry_site *site)
{
	stand_at(&(struct call){ CALL_BARRIER, site, .flags = flags });
}

static void report_absent_lanes(struct checker *checker, unsigned int item,
				const struct meeting *meeting, const struct ferry_site *site)
{
	const struct report divergent = {
		FERRY_FINDING_DIVERGENT_BARRIER, item, site,
		.mend = "Move it out of the branch or loop, or above the return, so that the whole sub-group reaches it together."
	};

	report(checker, &divergent,
	       "only %d of a sub-group's %d work-items reach this sub-group function; %s does not",
	       __builtin_popcount(meeting->present),
	       __builtin_popcount(meeting->present | meeting->absent),
	       name_item(item - item % FERRY_SUB_GROUP_SIZE + __builtin_ctz(meeting->absent)).text);
	report_mute_echoes(checker, &divergent, BARRIER_ECHOES);
}

__u32 ferry_check_meet(__u32 kind, __u32 value, __u32 lane, __u32 order,
		       const struct ferry_site *site)
{
	const struct meeting *meeting = sub_group_meet(kind, value, lane, order);
	struct checker *checker = this_core->checker;
	unsigned int item = current_item(this_core);

	/* The lowest lane goes on first, and acts for all. */
	if (item % FERRY_SUB_GROUP_SIZE != (unsigned int)__builtin_ctz(meeting->present))
		return meeting->result;
	if ((kind & FERRY_MEET_ALL) && meeting->absent)
		report_absent_lanes(checker, item, meeting, site);
	if (meeting->kind == FERRY_MEET_BARRIER)
		order_sub_group_barrier(checker, item / FERRY_SUB_GROUP_SIZE, value);
	return meeting->result;
}

/*
 * How far a work-item has come since the group's last call. One that has gone
 * round a loop is past the rest of its body, but not past what follows the loop.
 */
static __u64 distance(const struct ferry_site *site, __u32 last_order)
{
	if (site->order > last_order)
		return 2ULL * site->order;
	return 2ULL * MAX(site->loop_end, last_order + 1) - 1;
}

/* The work-item that is furthest behind stands at the call that the others left out. */
static struct work_item *find_hindmost(struct core *core, __u32 last_order)
{
	struct call *const *calls = core->checker->calls;
	struct work_item *hindmost = NULL;
	__u64 least = UINT64_MAX;

	for (unsigned int i = 0; i < core->items; i++) {
		if (!core->spmd.items[i].ended && distance(calls[i]->site, last_order) < least) {
			least = distance(calls[i]->site, last_order);
			hindmost = &core->spmd.items[i];
		}
	}
	return hindmost;
}

static void check_arguments(struct checker *checker, unsigned int first, unsigned int item)
{
	const struct call *call = checker->calls[item];
	const char *argument = differing_argument(checker->calls[first], call);
	const struct report divergent = {
		FERRY_FINDING_DIVERGENT_COPY, item, call->site,
		.mend = "Pass the same arguments in every work-item: they describe one call by the whole work-group."
	};

	if (!argument)
		return;
	report(checker, &divergent, "%s gives this %s another %s than %s does",
	       name_item(item).text, call_names[call->kind], argument, name_item(first).text);
	/* Only the first work-item's call is made, which the others do not expect. */
	report_mute_echoes(checker, &divergent, KIND(UNINITIALISED_READ));
	if (call->kind == CALL_WAIT || call->event != checker->calls[first]->event)
		report_mute_echoes(checker, &divergent, COPY_ECHOES);
}

static void report_absence(struct core *core, unsigned int first, unsigned int present,
			   unsigned int absent)
{
	struct checker *checker = core->checker;
	const struct call *call = checker->calls[first];
	const struct call *instead = core->spmd.items[absent].ended ? NULL : checker->calls[absent];
	bool barrier = call->kind == CALL_BARRIER;
	const struct report divergent = {
		.kind = barrier ? FERRY_FINDING_DIVERGENT_BARRIER : FERRY_FINDING_DIVERGENT_COPY,
		.item = first,
		.site = call->site,
		.related = instead ? instead->site : NULL,
		.mend = "Move it out of the branch or loop, or above the return, so that every work-item reaches it equally often.",
	};

	report(checker, &divergent, "only %u of %u work-items reach this %s; %s %s%s", present,
	       core->items, call_names[call->kind], name_item(absent).text,
	       instead ? "goes on to a " : "has ended", instead ? call_names[instead->kind] : "");
	report_mute_echoes(checker, &divergent, barrier ? BARRIER_ECHOES : COPY_ECHOES);
}

/* Chain the work-items that stand where @first does. Return whether that is all of them. */
static bool gather(struct core *core, unsigned int first)
{
	struct checker *checker = core->checker;
	struct work_item *items = core->spmd.items, *last = &items[first];
	unsigned int present = 1, absent = 0;

	for (unsigned int i = first + 1; i < core->items; i++) {
		if (items[i].ended || checker->calls[i]->site != checker->calls[first]->site) {
			absent = absent ?: i;
			continue;
		}
		check_arguments(checker, first, i);
		last->next = &items[i];
		last = last->next;
		present++;
	}
	last->next = NULL;

	if (present < core->items)
		report_absence(core, first, present, first ? 0 : absent);
	return present == core->items;
}

static void make_call(struct core *core, unsigned int first)
{
	struct checker *checker = core->checker;
	const struct call *call = checker->calls[first];

	switch (call->kind) {
	case CALL_COPY:
		checker->event = copy_start(checker, call, first);
		break;
	case CALL_WAIT:
		copy_wait(checker, call, first);
		break;
	case CALL_FENCE:
		flight_fence(checker->flight, call->flags);
		ferry_dma_fence(call->flags, 0);
		break;
	case CALL_BARRIER:
		order_barrier(checker, call->flags);
		break;
	}
}

/* Run those that gave way until all stand at a call. Return false if one seems endless. */
static bool catch_up(struct core *core)
{
	struct checker *checker = core->checker;

	while (checker->gave_way) {
		struct work_item *first = NULL;

		checker->gave_way = false;
		for (unsigned int i = core->items; i--;) {
			if (!core->spmd.items[i].paused)
				continue;
			if (checker->repeats[i] > MAX_REPEATS)
				return false;
			core->spmd.items[i].next = first;
			first = &core->spmd.items[i];
		}
		spmd_run_round(core, first);
	}
	/* That broke the chain, which gather() mends. */
	checker->agreeing = 0;
	return true;
}

/* Make the call that the work-items stand at, and run them on. Return false if all have ended. */
static bool step(struct core *core, __u32 *last_order, unsigned int *divergent_calls)
{
	struct checker *checker = core->checker;
	bool agreed = checker->agreeing == core->items;
	struct work_item *next = agreed ? core->spmd.items : find_hindmost(core, *last_order);
	unsigned int first;

	if (!next)
		return false;
	first = next - core->spmd.items;
	*last_order = checker->calls[first]->site->order;
	if (!agreed && !gather(core, first))
		++*divergent_calls;
	make_call(core, first);
	checker->agreeing = 0;
	spmd_run_round(core, next);
	return true;
}

void check_finish_group(struct core *core)
{
	struct checker *checker = core->checker;
	unsigned int divergent_calls = 0;
	bool gave_way = false;
	__u32 last_order = 0;

	do {
		gave_way |= checker->gave_way;
		if (divergent_calls == MAX_DIVERGENT_CALLS ||
		    (checker->gave_way && !catch_up(core))) {
			checker->muted |= COPY_ECHOES;
			report_gap(
				checker,
				"a work-group seemed endless after its findings, and was dropped");
			break;
		}
	} while (step(core, &last_order, &divergent_calls));

	flight_end_group(checker);
	__atomic_sub_fetch(&checker->run->groups_left, 1, __ATOMIC_RELAXED);
	checker->agreeing = 0;
	checker->gave_way = false;
	core->spmd.checked = false;
	/* The chain of work-items is broken, and some may never have ended. */
	if (divergent_calls || gave_way)
		spmd_begin(core);
}
