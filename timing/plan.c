// SPDX-License-Identifier: MIT
#include "plan.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#define FIRST_ROOM 8

/* Copies of one event that are started within so many cycles of each other make one task. */
#define QUICK_CYCLES 256

static int make_room(void **array, uint32_t *room, uint32_t count, size_t size)
{
	uint32_t more = MAX(*room + *room / 2, FIRST_ROOM);
	void *larger;

	if (count >= TIMING_MAX_TASKS)
		return -E2BIG;
	if (count < *room)
		return 0;
	larger = reallocarray(*array, more, size);
	if (!larger)
		return -ENOMEM;
	*array = larger;
	*room = more;
	return 0;
}

int plan_add(struct plan *plan, struct task task)
{
	int error = make_room((void **)&plan->tasks, &plan->room, plan->count, sizeof(task));

	if (!error)
		plan->tasks[plan->count++] = task;
	return error;
}

static int compare_events(const void *key, const void *element)
{
	uint64_t a = *(const uint64_t *)key, b = ((const struct planned_event *)element)->event;

	return (a > b) - (a < b);
}

static struct planned_event *find_event(const struct planner *planner, uint64_t event)
{
	if (!planner->event_count || planner->events[planner->event_count - 1].event < event)
		return NULL;
	return bsearch(&event, planner->events, planner->event_count, sizeof(*planner->events),
		       compare_events);
}

/* An event whose first copy was empty can turn up late, so a new one is not always the last. */
static int note_copy(struct planner *planner, uint64_t event, uint32_t copy)
{
	struct planned_event *known = find_event(planner, event);
	int error;

	if (!known) {
		error = make_room((void **)&planner->events, &planner->event_room,
				  planner->event_count, sizeof(*known));
		if (error)
			return error;
		known = &planner->events[planner->event_count++];
		for (; known > planner->events && known[-1].event > event; known--)
			*known = known[-1];
	}
	*known = (struct planned_event){ event, copy, false };
	return 0;
}

static int add_work(struct plan *plan, const struct price *work)
{
	const struct task task = {
		.kind = TASK_WORK,
		.core_ns = work->compute_ns + work->latency_ns,
		.latency_ns = work->latency_ns,
		.bytes = work->bytes,
	};

	return task.core_ns || task.bytes ? plan_add(plan, task) : 0;
}

static int add_wait(struct plan *plan, uint32_t line, uint32_t copy)
{
	return plan_add(plan, (struct task){ .kind = TASK_WAIT, .line = line, .awaited = copy });
}

/* The work between the copies is part of starting them. */
static int add_copies(struct planner *planner, struct plan *plan, const struct ferry_step *step,
		      uint32_t copies, double between_ns)
{
	const struct task task = {
		.kind = step->action == FERRY_ACTION_COPY_IN ? TASK_COPY_IN : TASK_COPY_OUT,
		.line = step->line,
		.copies = copies,
		.core_ns = (double)copies * planner->run->timing.dma_setup_ns +
			   (copies - 1) * between_ns,
		.bytes = (double)step->copy.moved_bytes * copies,
		.payload_bytes = step->copy.bytes * copies,
	};
	int error = note_copy(planner, step->copy.event, plan->count) ?: plan_add(plan, task);

	if (!error && planner->run->info.dma_mode == FERRY_DMA_BLOCKING)
		error = add_wait(plan, step->line, plan->count - 1);
	return error;
}

static int add_action(struct planner *planner, struct plan *plan, const struct ferry_step *step)
{
	struct planned_event *event;

	switch (step->action) {
	case FERRY_ACTION_COPY_IN:
	case FERRY_ACTION_COPY_OUT:
		return add_copies(planner, plan, step, 1, 0);
	case FERRY_ACTION_WAIT:
		event = find_event(planner, step->copy.event);
		if (!event || event->is_awaited ||
		    planner->run->info.dma_mode == FERRY_DMA_BLOCKING)
			return 0;
		event->is_awaited = true;
		return add_wait(plan, step->line, event->copy);
	case FERRY_ACTION_FENCE:
		return plan_add(plan, (struct task){ .kind = TASK_FENCE });
	default:
		return 0;
	}
}

static int add_step(struct planner *planner, struct plan *plan, const struct ferry_step *step)
{
	const struct timing_run *run = planner->run;
	bool is_copy = step->action == FERRY_ACTION_COPY_IN ||
		       step->action == FERRY_ACTION_COPY_OUT;
	struct price work = { 0 }, rest = { 0 };
	int error = 0;

	for (uint32_t i = 0; i < step->counts; i++) {
		uint64_t count = step_counts(step)[i];

		price_add(&work, &planner->prices[COUNTER_OF(count)], (double)VALUE_OF(count));
	}

	/* Only the first of several waits for one event, or of several fences, does anything. */
	if (!is_copy) {
		price_add(&rest, &work, step->repeats - 1);
		error = add_work(plan, &work) ?: add_action(planner, plan, step);
		return error ?: add_work(plan, &rest);
	}
	if (!work.bytes && work.compute_ns <= price_of_cycles(&run->timing, QUICK_CYCLES) &&
	    run->info.dma_mode != FERRY_DMA_BLOCKING)
		return add_work(plan, &work) ?:
			       add_copies(planner, plan, step, step->repeats, work.compute_ns);
	for (uint32_t i = 0; !error && i < step->repeats; i++)
		error = add_work(plan, &work) ?: add_action(planner, plan, step);
	return error;
}

int plan_group(struct planner *planner, struct plan *plan, const struct ferry_step *step)
{
	const struct ferry_chip_timing *chip = &planner->run->timing;
	const struct price start = { price_of_cycles(chip, chip->cycles[FERRY_OP_GROUP]), 0, 0 };
	int error;

	plan->count = 0;
	planner->event_count = 0;
	error = add_work(plan, &start);
	for (; !error; step = step_next(step)) {
		error = add_step(planner, plan, step);
		if (step->action == FERRY_ACTION_END)
			break;
	}
	return error;
}
