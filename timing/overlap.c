// SPDX-License-Identifier: MIT
/*
 * Rewrites a group's plan as its author would for double buffering.
 *
 * A line of the source is a *blocking* wait if little work lies between its copies and it. Where
 * such a line waits for copies in, each round's copies move up to before the wait of the round
 * before. Where it waits for copies out, it waits for those of the round before instead.
 *
 *	in 0, wait 0, work, in 1, wait 1, work	=>	in 0, in 1, wait 0, work, wait 1, work
 *	work, out 0, wait 0, work, out 1, wait 1	=>	work, out 0, work, out 1, wait 0
 */
#include <errno.h>
#include <stdlib.h>

#include "plan.h"

/* A kernel with more lines that wait keeps the later ones as they are. */
#define MAX_SITES 32
#define NONE UINT32_MAX

/**
 * struct site - The waits of one line, for copies in one direction.
 * @line: The line.
 * @kind: The kind of those copies.
 * @covered_ns: The work that the group did between those copies and their waits.
 * @round: While the plan is walked, the first wait of its latest round.
 * @latest_copy: The copy that it waited for last.
 * @earlier_copy: The one that it waited for last in the round before.
 */
struct site {
	uint32_t line;
	uint32_t kind;
	double covered_ns;
	uint32_t round;
	uint32_t latest_copy;
	uint32_t earlier_copy;
};

/**
 * struct note - What becomes of one task.
 * @work_before_ns: The group's work before it.
 * @moved: The first of the copies that move up to before it, or NONE.
 * @next_moved: The next copy that moves to where it does.
 * @is_moved: Whether it moves.
 * @awaited: For a wait, the copy that it now waits for, or NONE.
 * @new_index: Its place in the new plan.
 */
struct note {
	double work_before_ns;
	uint32_t moved;
	uint32_t next_moved;
	bool is_moved;
	uint32_t awaited;
	uint32_t new_index;
};

struct rewrite {
	const struct task *tasks;
	uint32_t count;
	struct note *notes;
	struct site sites[MAX_SITES];
	unsigned int site_count;
	double work_ns;
};

static struct site *site_of(struct rewrite *r, const struct task *wait)
{
	const struct site wanted = {
		wait->line, r->tasks[wait->awaited].kind, 0, NONE, NONE, NONE
	};
	struct site *site = r->sites;

	for (; site < r->sites + r->site_count; site++) {
		if (site->line == wanted.line && site->kind == wanted.kind)
			return site;
	}
	if (r->site_count == MAX_SITES)
		return NULL;
	r->site_count++;
	*site = wanted;
	return site;
}

static void measure_sites(struct rewrite *r)
{
	for (uint32_t i = 0; i < r->count; i++) {
		const struct task *task = &r->tasks[i];
		struct site *site = task->kind == TASK_WAIT ? site_of(r, task) : NULL;

		r->notes[i] = (struct note){ r->work_ns, NONE, NONE, false, task->awaited, 0 };
		if (site)
			site->covered_ns += r->work_ns - r->notes[task->awaited].work_before_ns;
		if (task->kind == TASK_WORK)
			r->work_ns += task->core_ns;
	}
}

/* Moves the copies in since the latest wait for any, at @after, to before the task @target. */
static void move_up(struct rewrite *r, uint32_t target, uint32_t after, uint32_t wait)
{
	for (uint32_t i = wait; --i > after;) {
		if (r->tasks[i].kind != TASK_COPY_IN)
			continue;
		r->notes[i].is_moved = true;
		r->notes[i].next_moved = r->notes[target].moved;
		r->notes[target].moved = i;
	}
}

static void choose_changes(struct rewrite *r)
{
	uint32_t last_in_wait = 0;

	for (uint32_t i = 0; i < r->count; i++) {
		const struct task *task = &r->tasks[i];
		struct site *site = task->kind == TASK_WAIT ? site_of(r, task) : NULL;
		uint32_t round;

		if (!site)
			continue;
		/* Waits for several events in a row are one round, which begins with the first. */
		round = site->round;
		if (round == NONE || task->awaited > round) {
			site->round = i;
			site->earlier_copy = site->latest_copy;
		}
		site->latest_copy = task->awaited;

		if (site->covered_ns <= r->work_ns / 2) {
			if (site->kind == TASK_COPY_OUT)
				r->notes[i].awaited = site->earlier_copy;
			else if (round != NONE && site->round == i)
				move_up(r, round, last_in_wait, i);
		}
		if (site->kind == TASK_COPY_IN)
			last_in_wait = i;
	}
}

static int emit(struct rewrite *r, struct plan *to, uint32_t index)
{
	struct task task = r->tasks[index];

	if (task.kind == TASK_WAIT) {
		if (r->notes[index].awaited == NONE)
			return 0;
		task.awaited = r->notes[r->notes[index].awaited].new_index;
	}
	r->notes[index].new_index = to->count;
	return plan_add(to, task);
}

int plan_overlap(struct plan *to, const struct plan *from)
{
	struct rewrite r = { .tasks = from->tasks, .count = from->count };
	int error = 0;

	r.notes = reallocarray(NULL, r.count + 1, sizeof(*r.notes));
	if (!r.notes)
		return -ENOMEM;
	measure_sites(&r);
	choose_changes(&r);

	to->count = 0;
	for (uint32_t i = 0; !error && i < r.count; i++) {
		for (uint32_t copy = r.notes[i].moved; !error && copy != NONE;
		     copy = r.notes[copy].next_moved)
			error = emit(&r, to, copy);
		if (!error && !r.notes[i].is_moved)
			error = emit(&r, to, i);
	}
	free(r.notes);
	return error;
}
