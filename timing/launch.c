// SPDX-License-Identifier: MIT
/* The calls of timing.h: each group is checked once, and then planned and started on each chip. */
#include <errno.h>
#include <stdlib.h>

#include "result.h"
#include "stream.h"

/**
 * struct chip_state - The work for one &struct timing_run.
 * @planner: Makes its plans.
 * @replay: Runs them.
 * @overlapped: Runs them with double buffering, if that is to be predicted.
 */
struct chip_state {
	struct planner planner;
	struct replay replay;
	struct replay overlapped;
};

struct timing_launch {
	struct stream stream;
	struct counted counted;
	struct timing_run *runs;
	int error;
	unsigned int count;
	struct chip_state chips[];
};

static bool count_step(struct counted *counted, const struct ferry_step *step, size_t room)
{
	const struct ferry_count_table *head = counted->table->head;

	if (room < sizeof(*step) || step->counts > (room - sizeof(*step)) / sizeof(__u64) ||
	    !step->repeats || step->action > FERRY_ACTION_FENCE || step->line >= head->lines)
		return false;
	for (uint32_t i = 0; i < step->counts; i++) {
		uint64_t count = step_counts(step)[i];

		if (COUNTER_OF(count) >= head->counters)
			return false;
		counted->totals[COUNTER_OF(count)] += (double)VALUE_OF(count) * step->repeats;
	}
	return true;
}

/* Adds a group's counts to the totals, and tells whether its steps are sound. */
static bool count_group(struct counted *counted, const struct ferry_step *step, size_t bytes)
{
	while (count_step(counted, step, bytes)) {
		bytes -= (const char *)step_next(step) - (const char *)step;
		if (step->action != FERRY_ACTION_END) {
			step = step_next(step);
			continue;
		}
		if (step->footprint.is_measured) {
			counted->samples++;
			counted->read_bytes += (double)step->footprint.read_bytes;
			counted->written_bytes += (double)step->footprint.written_bytes;
		}
		return !bytes;
	}
	return false;
}

static int start_group(struct chip_state *chip, uint64_t group, const struct ferry_step *steps)
{
	struct plan *plan = replay_next_plan(&chip->replay);
	int error = plan_group(&chip->planner, plan, steps);

	if (error)
		return error;
	replay_start(&chip->replay, group);
	if (!chip->planner.run->predicts)
		return 0;
	error = plan_overlap(replay_next_plan(&chip->overlapped), plan);
	replay_start(&chip->overlapped, group);
	return error;
}

static int take_group(struct timing_launch *launch, uint64_t group, const void *steps, size_t bytes)
{
	int error = count_group(&launch->counted, steps, bytes) ? 0 : -EINVAL;

	for (unsigned int i = 0; !error && i < launch->count; i++)
		error = start_group(&launch->chips[i], group, steps);
	return error;
}

static int init_chip(struct chip_state *chip, const struct timing_run *run,
		     const struct timing_launch *launch)
{
	const struct timing_table *table = launch->counted.table;

	chip->planner.run = run;
	chip->planner.prices = price_counters(&run->timing, table, launch->counted.items);
	if (!chip->planner.prices ||
	    replay_init(&chip->replay, run, launch->stream.groups, table->head->lines))
		return -ENOMEM;
	chip->replay.spans = run->spans;
	return run->predicts ? replay_init(&chip->overlapped, run, launch->stream.groups,
					   table->head->lines) :
			       0;
}

struct timing_launch *timing_begin(const struct timing_table *table, uint64_t groups,
				   uint32_t items, struct timing_run *runs, unsigned int count)
{
	struct timing_launch *launch = calloc(1, sizeof(*launch) + count * sizeof(*launch->chips));

	if (!launch)
		return NULL;
	launch->stream = (struct stream){ .groups = groups };
	launch->counted = (struct counted){
		.table = table,
		.items = items,
		.totals = calloc(table->head->counters, sizeof(*launch->counted.totals)),
	};
	launch->runs = runs;
	launch->count = count;
	launch->error = launch->counted.totals ? 0 : -ENOMEM;
	for (unsigned int i = 0; !launch->error && i < count; i++)
		launch->error = init_chip(&launch->chips[i], &runs[i], launch);
	return launch;
}

void timing_feed(struct timing_launch *launch, const void *data, size_t size)
{
	if (!launch->error)
		launch->error = stream_feed(&launch->stream, data, size);
}

bool timing_advance(struct timing_launch *launch)
{
	size_t bytes;
	const void *steps = launch->error ? NULL : stream_next(&launch->stream, &bytes);

	if (!steps)
		return false;
	launch->error = take_group(launch, launch->stream.next_group, steps, bytes);
	stream_drop(&launch->stream);
	return true;
}

static int finish_chip(struct chip_state *chip, struct timing_run *run,
		       const struct counted *counted)
{
	int error;

	replay_finish(&chip->replay);
	replay_finish(&chip->overlapped);
	error = result_fill(run, counted, &chip->replay);
	run->result.double_buffered_ns = run->predicts ? result_round(chip->overlapped.now_ns) :
							 run->result.time_ns;
	return error;
}

int timing_end(struct timing_launch *launch)
{
	int error;

	while (timing_advance(launch))
		;
	error = launch->error;
	if (!error &&
	    (launch->stream.next_group < launch->stream.groups || launch->stream.piece_bytes))
		error = -EINVAL;
	for (unsigned int i = 0; i < launch->count; i++) {
		struct chip_state *chip = &launch->chips[i];

		if (!error)
			error = finish_chip(chip, &launch->runs[i], &launch->counted);
		replay_clear(&chip->replay);
		replay_clear(&chip->overlapped);
		free(chip->planner.prices);
		free(chip->planner.events);
	}
	stream_clear(&launch->stream);
	free(launch->counted.totals);
	free(launch);
	return error;
}
