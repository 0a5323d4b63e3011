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
 *
 * A *round* is all of a line's waits with little work between them. There are several if it waits
 * for several events, for each row of a tile, or in a helper that is called for each of two tiles.
 */
#include <errno.h>
#include <stdlib.h>

#include "plan.h"

/* A kernel with more lines that wait keeps the later ones as they are. */
#define MAX_SITES 32
#define NONE UINT32_MAX

/* Work between two waits is little if it is less than this part of the average for their line. */
#define LITTLE_WORK 0.25

/**
 * struct site - The waits of one line, for copies in one direction.
 * @line: The line.
 * @kind: The kind of those copies.
 * @covered_ns: The work that the group did between those copies and their waits.
 * @waits: Their number.
 * @first_wait: The first of them.
 * @last_wait: The last.
 * @latest_wait: While the plan is walked, the latest.
 * @round: The first wait of its latest round.
 * @earlier_round: That of the round before; or of the latest, if that is the first.
 * @latest_copy: The copy that it waited for last.
 * @earlier_copy: The one that it waited for last in the round before.
 */
struct site {
	uint32_t line;
	uint32_t kind;
	double covered_ns;
	uint32_t waits;
	uint32_t first_wait;
	uint32_t last_wait;
	uint32_t latest_wait;
	uint32_t round;
	uint32_t earlier_round;
	uint32_t latest_copy;
	uint32_t earlier_copy;
};

/**
 * struct note - What becomes of one task.
 * @work_before_ns: The group's work before it.
 * @moved: The first of the copies that move up to before it, or NONE.
 * @last_moved: The last of them.
 * @next_moved: The next copy that moves to where it does.
 * @is_moved: Whether it moves.
 * @awaited: For a wait, the copy that it now waits for, or NONE.
 * @new_index: Its place in the new plan.
 */
struct note {
	double work_before_ns;
	uint32_t moved;
	uint32_t last_moved;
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
		.line = wait->line,
		.kind = r->tasks[wait->awaited].kind,
		.first_wait = wait - r->tasks,
		.round = NONE,
		.latest_copy = NONE,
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

static double work_between(const struct rewrite *r, uint32_t first, uint32_t last)
{
	return r->notes[last].work_before_ns - r->notes[first].work_before_ns;
}

static void measure_sites(struct rewrite *r)
{
	for (uint32_t i = 0; i < r->count; i++) {
		const struct task *task = &r->tasks[i];
		struct site *site = task->kind == TASK_WAIT ? site_of(r, task) : NULL;

		r->notes[i] =
			(struct note){ r->work_ns, NONE, NONE, NONE, false, task->awaited, 0 };
		if (site) {
			site->covered_ns += work_between(r, task->awaited, i);
			site->last_wait = i;
			site->waits++;
		}
		if (task->kind == TASK_WORK)
			r->work_ns += task->core_ns;
	}
}

/* Moves the copies in since the latest wait for any, at @after, to before the task @target. */
static void move_up(struct rewrite *r, uint32_t target, uint32_t after, uint32_t wait)
{
	struct note *to = &r->notes[target];

	for (uint32_t i = after + 1; i < wait; i++) {
		if (r->tasks[i].kind != TASK_COPY_IN)
			continue;
		r->notes[i].is_moved = true;
		*(to->moved == NONE ? &to->moved : &r->notes[to->last_moved].next_moved) = i;
		to->last_moved = i;
	}
}

static bool follows_little_work(const struct rewrite *r, const struct site *site, uint32_t wait)
{
	return work_between(r, site->latest_wait, wait) * (site->waits - 1) <
	       LITTLE_WORK * work_between(r, site->first_wait, site->last_wait);
}

static void choose_changes(struct rewrite *r)
{
	uint32_t last_in_wait = 0;

	for (uint32_t i = 0; i < r->count; i++) {
		const struct task *task = &r->tasks[i];
		struct site *site = task->kind == TASK_WAIT ? site_of(r, task) : NULL;
		bool is_first, is_new_copy;

		if (!site)
			continue;
		is_first = site->round == NONE;
		is_new_copy = !is_first && task->awaited > site->round;
		if (is_first || (is_new_copy && !follows_little_work(r, site, i))) {
			site->earlier_round = is_first ? i : site->round;
			site->round = i;
			site->earlier_copy = site->latest_copy;
		}
		site->latest_wait = i;
		site->latest_copy = task->awaited;

		if (site->covered_ns <= r->work_ns / 2) {
			if (site->kind == TASK_COPY_OUT)
				r->notes[i].awaited = site->earlier_copy;
			else if (is_new_copy)
				move_up(r, site->earlier_round, last_in_wait, i);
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
