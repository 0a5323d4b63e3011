/* SPDX-License-Identifier: MIT */
/* A group's plan: what it asks of a core of one chip and of that core's DMA unit, in order. */
#ifndef TIMING_PLAN_H
#define TIMING_PLAN_H

#include "price.h"

enum task_kind {
	TASK_WORK,
	TASK_COPY_IN,
	TASK_COPY_OUT,
	TASK_WAIT,
	TASK_FENCE,
};

/**
 * struct task - One part of a plan.
 * @kind: An &enum task_kind.
 * @line: The line of a copy or a wait.
 * @awaited: For a wait, the index of the copy that it waits for. A unit makes
 *	its copies in order, so that is the last of the event's.
 * @copies: For a copy, how many it stands for, which were started in quick succession.
 * @core_ns: The core's time for the work, or for starting the copies.
 * @latency_ns: For work, the part of that in which the core waits for memory.
 * @bytes: What the memory moves.
 * @payload_bytes: For a copy, what the kernel asked for.
 * @at_ns: The replay's own: when a copy was started, and later when it lands.
 */
struct task {
	uint32_t kind : 3;
	uint32_t line : 29;
	union {
		uint32_t awaited;
		uint32_t copies;
	};
	double core_ns;
	double bytes;
	union {
		double latency_ns;
		uint64_t payload_bytes;
	};
	double at_ns;
};

static inline bool task_is_copy(const struct task *task)
{
	return task->kind == TASK_COPY_IN || task->kind == TASK_COPY_OUT;
}

struct plan {
	struct task *tasks;
	uint32_t count;
	uint32_t room;
};

/* An event of the group that is being planned, and the index of its last copy so far. */
struct planned_event {
	uint64_t event;
	uint32_t copy;
	bool is_awaited;
};

/**
 * struct planner - Makes plans for one chip.
 * @run: The chip.
 * @prices: The price of each counter, for the next group.
 * @events: The group's events, in rising order.
 * @event_count: Their number.
 * @event_room: The room for them.
 */
struct planner {
	const struct timing_run *run;
	const struct price *prices;
	struct planned_event *events;
	uint32_t event_count;
	uint32_t event_room;
};

static inline const __u64 *step_counts(const struct ferry_step *step)
{
	return (const __u64 *)(step + 1);
}

static inline const struct ferry_step *step_next(const struct ferry_step *step)
{
	return (const struct ferry_step *)(step_counts(step) + step->counts);
}

#define COUNTER_OF(count) ((count) >> FERRY_COUNT_SHIFT)
#define VALUE_OF(count) ((count) & ((1ULL << FERRY_COUNT_SHIFT) - 1))

/* These return 0 or an error as timing_end() does. */
int plan_add(struct plan *plan, struct task task);

/* plan.c: replaces @plan with that of a group, whose steps have been checked. */
int plan_group(struct planner *planner, struct plan *plan, const struct ferry_step *step);

/* overlap.c: makes @to the plan that the group would have with double buffering. */
int plan_overlap(struct plan *to, const struct plan *from);

#endif /* TIMING_PLAN_H */
