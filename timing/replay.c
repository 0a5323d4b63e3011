// SPDX-License-Identifier: MIT
/*
 * Actors meet only in the shared memory. So a core runs ahead of the clock for as long as it only
 * computes and starts copies, and goes back to the clock to use memory, to wait or to end.
 *
 * A DMA unit moves its core's copies one after another. Each lands one latency after its last byte
 * has moved, and the unit is free meanwhile. After a fence, it goes on when all have landed.
 */
#include "replay.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define NEVER INFINITY
#define NO_COPY UINT32_MAX

/**
 * struct unit - A core's DMA unit.
 * @next: The first task that it has not finished with.
 * @released: It may look at the tasks before this one.
 * @is_moving: Whether it has a flow, for the task @next.
 * @began_ns: When that flow began.
 * @alone_ns: How long it would take with the memory to itself.
 * @landed_ns: When its latest copy lands.
 * @fenced_ns: It begins no copy before this time.
 */
struct unit {
	uint32_t next;
	uint32_t released;
	bool is_moving;
	double began_ns;
	double alone_ns;
	double landed_ns;
	double fenced_ns;
};

/**
 * struct replay_core - A core.
 * @plan: Its group's plan.
 * @group: That group's number.
 * @next: The first task that it has not finished.
 * @last_copy: The latest copy that it has started, or NO_COPY.
 * @awaited: The copy that it stands still for, or NO_COPY.
 * @now_ns: Its own time, which may be ahead of the replay's.
 * @started_ns: When the group started.
 * @unit: Its DMA unit.
 */
struct replay_core {
	struct plan plan;
	uint64_t group;
	uint32_t next;
	uint32_t last_copy;
	uint32_t awaited;
	double now_ns;
	double started_ns;
	struct unit unit;
};

static unsigned int actor_of(const struct replay *replay, const struct replay_core *core)
{
	return 2 * (core - replay->cores);
}

static void add_span(struct replay *replay, const struct replay_core *core,
		     enum ferry_span_kind kind, double start_ns, double end_ns, uint64_t value)
{
	if (replay->spans && replay->tally.spans < replay->run->span_room)
		replay->spans[replay->tally.spans] = (struct ferry_span){
			llround(start_ns), llround(end_ns), value, kind, core - replay->cores
		};
	replay->tally.spans++;
}

static void run_unit(struct replay *replay, struct replay_core *core)
{
	const struct ferry_chip_info *chip = &replay->run->info;
	unsigned int actor = actor_of(replay, core) + 1;
	struct unit *unit = &core->unit;
	double rate = MIN(price_rate(chip->dma_bandwidth_mbps), replay->memory.rate), begin_ns,
	       last_ns;
	const struct task *copy;

	if (unit->is_moving)
		return;
	for (; unit->next < unit->released && !task_is_copy(&core->plan.tasks[unit->next]);
	     unit->next++) {
		if (core->plan.tasks[unit->next].kind == TASK_FENCE)
			unit->fenced_ns = unit->landed_ns;
	}
	if (unit->next >= unit->released)
		return;

	copy = &core->plan.tasks[unit->next];
	begin_ns = MAX(copy->at_ns, unit->fenced_ns);
	if (begin_ns > replay->now_ns + SAME_NS) {
		replay->wake_ns[actor] = begin_ns;
		return;
	}
	/* Of several copies, the last cannot move before the core has started it. */
	last_ns = chip->dma_mode == FERRY_DMA_DEFERRED ?
			  0 :
			  copy->at_ns + copy->core_ns - replay->run->timing.dma_setup_ns;
	unit->alone_ns = MAX(copy->bytes / rate,
			     last_ns - replay->now_ns + copy->bytes / copy->copies / rate);
	unit->began_ns = replay->now_ns;
	unit->is_moving = true;
	replay->tally.transfer_ns += copy->bytes / rate;
	share_add(&replay->memory, actor, copy->bytes, unit->alone_ns);
}

static void start_copy(struct replay *replay, struct replay_core *core, struct task *copy)
{
	struct tally *tally = &replay->tally;
	double setup_ns = replay->run->timing.dma_setup_ns;

	copy->at_ns = core->now_ns + setup_ns;
	core->now_ns += copy->core_ns;
	core->last_copy = core->next;
	if (replay->run->info.dma_mode != FERRY_DMA_DEFERRED)
		core->unit.released = core->next + 1;

	tally->copies += copy->copies;
	tally->copy_bytes += copy->payload_bytes;
	*(copy->kind == TASK_COPY_IN ? &tally->moved_in_bytes :
				       &tally->moved_out_bytes) += copy->bytes;
	tally->line_ns[copy->line] += setup_ns * copy->copies;
}

/* Returns false if it is not known yet when the copy lands. */
static bool wait_for(struct replay *replay, struct replay_core *core, uint32_t index, uint32_t line)
{
	struct unit *unit = &core->unit;
	double stall_ns;

	/* On the deferred platform a copy begins only now. */
	for (; unit->released <= index; unit->released++)
		core->plan.tasks[unit->released].at_ns = core->now_ns;
	core->awaited = index < unit->next ? NO_COPY : index;
	if (core->awaited != NO_COPY)
		return false;

	stall_ns = core->plan.tasks[index].at_ns - core->now_ns;
	if (stall_ns <= 0)
		return true;
	replay->tally.stall_ns += stall_ns;
	replay->tally.latency_stall_ns += MIN(stall_ns, replay->run->info.dma_latency_ns);
	replay->tally.line_ns[line] += stall_ns;
	add_span(replay, core, FERRY_SPAN_STALL, core->now_ns, core->plan.tasks[index].at_ns, 0);
	core->now_ns = core->plan.tasks[index].at_ns;
	return true;
}

/* Returns false if the core has to wait for the clock to catch up with it. */
static bool is_on_time(struct replay *replay, struct replay_core *core)
{
	if (core->now_ns <= replay->now_ns + SAME_NS)
		return true;
	replay->wake_ns[actor_of(replay, core)] = core->now_ns;
	return false;
}

/* Returns false if the core stands still. */
static bool run_task(struct replay *replay, struct replay_core *core, struct task *task)
{
	if (task->kind == TASK_WAIT)
		return wait_for(replay, core, task->awaited, task->line);
	if (task->kind == TASK_WORK && task->bytes) {
		if (is_on_time(replay, core))
			share_add(&replay->memory, actor_of(replay, core), task->bytes,
				  task->core_ns);
		return false;
	}
	if (task_is_copy(task))
		start_copy(replay, core, task);
	else
		core->now_ns += task->core_ns;
	return true;
}

/* A group ends when all its copies have landed. */
static void end_group(struct replay *replay, struct replay_core *core)
{
	uint32_t last = core->last_copy;

	if (last != NO_COPY && !wait_for(replay, core, last, core->plan.tasks[last].line))
		return;
	if (!is_on_time(replay, core))
		return;
	add_span(replay, core, FERRY_SPAN_GROUP, core->started_ns, replay->now_ns, core->group);
	replay->tally.groups++;
	replay->idle[replay->idle_count++] = core - replay->cores;
}

static void run_core(struct replay *replay, struct replay_core *core)
{
	while (core->next < core->plan.count &&
	       run_task(replay, core, &core->plan.tasks[core->next]))
		core->next++;
	if (core->next == core->plan.count)
		end_group(replay, core);
	run_unit(replay, core);
}

/* The waits of a stretch of work are drawn together, at its end. */
static void end_work(struct replay *replay, struct replay_core *core)
{
	const struct task *work = &core->plan.tasks[core->next++];
	double compute_end_ns = core->now_ns + work->core_ns - work->latency_ns;

	replay->tally.load_contention_ns += MAX(replay->now_ns - core->now_ns - work->core_ns, 0);
	core->now_ns = replay->now_ns;
	if (compute_end_ns + SAME_NS < core->now_ns)
		add_span(replay, core, FERRY_SPAN_STALL, compute_end_ns, core->now_ns,
			 (uint64_t)work->bytes);
	run_core(replay, core);
}

static void end_copy(struct replay *replay, struct replay_core *core)
{
	struct unit *unit = &core->unit;
	struct task *copy = &core->plan.tasks[unit->next++];
	/* The latencies of copies overlap, and the time that they share counts once. */
	double start_ns = MAX(unit->began_ns, unit->landed_ns);

	copy->at_ns = replay->now_ns + replay->run->info.dma_latency_ns;
	unit->landed_ns = copy->at_ns;
	unit->is_moving = false;
	replay->tally.copy_ns += copy->at_ns - start_ns;
	replay->tally.dma_contention_ns += MAX(replay->now_ns - unit->began_ns - unit->alone_ns, 0);
	add_span(replay, core, FERRY_SPAN_COPY, start_ns, copy->at_ns, copy->payload_bytes);

	if (core->awaited < unit->next)
		run_core(replay, core);
	else
		run_unit(replay, core);
}

static int compare_numbers(const void *a, const void *b)
{
	return (int)*(const unsigned int *)a - (int)*(const unsigned int *)b;
}

/* Goes on to the next time at which anything happens. */
static void advance(struct replay *replay)
{
	const unsigned int actors = 2 * replay->core_count;
	double wake_ns = NEVER, flow_ns = share_next_ns(&replay->memory);
	unsigned int count;

	for (unsigned int actor = 0; actor < actors; actor++)
		wake_ns = MIN(wake_ns, replay->wake_ns[actor]);
	if (flow_ns < wake_ns - replay->now_ns) {
		count = share_advance(&replay->memory, flow_ns, replay->due);
		replay->now_ns += flow_ns;
	} else {
		count = share_advance(&replay->memory, wake_ns - replay->now_ns, replay->due);
		replay->now_ns = wake_ns;
	}

	for (unsigned int i = 0; i < count; i++)
		(replay->due[i] % 2 ? end_copy : end_work)(replay,
							   &replay->cores[replay->due[i] / 2]);
	for (unsigned int actor = 0; wake_ns <= replay->now_ns + SAME_NS && actor < actors;
	     actor++) {
		if (replay->wake_ns[actor] > replay->now_ns + SAME_NS)
			continue;
		replay->wake_ns[actor] = NEVER;
		(actor % 2 ? run_unit : run_core)(replay, &replay->cores[actor / 2]);
	}
}

struct plan *replay_next_plan(struct replay *replay)
{
	if (replay->idle_first == replay->idle_count) {
		replay->idle_first = 0;
		replay->idle_count = 0;
		while (!replay->idle_count)
			advance(replay);
		qsort(replay->idle, replay->idle_count, sizeof(*replay->idle), compare_numbers);
	}
	return &replay->cores[replay->idle[replay->idle_first]].plan;
}

void replay_start(struct replay *replay, uint64_t group)
{
	struct replay_core *core = &replay->cores[replay->idle[replay->idle_first++]];

	*core = (struct replay_core){
		.plan = core->plan,
		.group = group,
		.last_copy = NO_COPY,
		.awaited = NO_COPY,
		.now_ns = replay->now_ns,
		.started_ns = replay->now_ns,
	};
	replay->started++;
	/* Even a group that takes no time must end in advance(), where idle cores are put in order. */
	if (core->plan.count &&
	    replay->now_ns + core->plan.tasks->core_ns > replay->now_ns + SAME_NS)
		run_core(replay, core);
	else
		replay->wake_ns[actor_of(replay, core)] = replay->now_ns;
}

void replay_finish(struct replay *replay)
{
	while (replay->tally.groups < replay->started) {
		replay->idle_count = 0;
		advance(replay);
	}
}

int replay_init(struct replay *replay, const struct timing_run *run, uint64_t groups,
		uint32_t lines)
{
	const unsigned int cores = MAX(MIN(run->info.cores, groups), 1), actors = 2 * cores;

	*replay = (struct replay){
		.run = run,
		.cores = calloc(cores, sizeof(*replay->cores)),
		.wake_ns = calloc(actors, sizeof(*replay->wake_ns)),
		.memory.rate = price_rate(run->timing.memory_bandwidth_mbps),
		.memory.flows = calloc(actors, sizeof(*replay->memory.flows)),
		.due = calloc(actors, sizeof(*replay->due)),
		.idle = calloc(cores, sizeof(*replay->idle)),
		.tally.line_ns = calloc(lines, sizeof(*replay->tally.line_ns)),
	};
	if (!replay->cores || !replay->wake_ns || !replay->memory.flows || !replay->due ||
	    !replay->idle || !replay->tally.line_ns)
		return -ENOMEM;

	replay->core_count = cores;
	for (unsigned int actor = 0; actor < actors; actor++)
		replay->wake_ns[actor] = NEVER;
	for (; replay->idle_count < cores; replay->idle_count++)
		replay->idle[replay->idle_count] = replay->idle_count;
	return 0;
}

void replay_clear(struct replay *replay)
{
	for (unsigned int i = 0; i < replay->core_count; i++)
		free(replay->cores[i].plan.tasks);
	free(replay->cores);
	free(replay->wake_ns);
	free(replay->memory.flows);
	free(replay->due);
	free(replay->idle);
	free(replay->tally.line_ns);
}
