// SPDX-License-Identifier: MIT
/* The calls of timing.h: each group is checked once, and then planned and started on each chip. */
#include <errno.h>
#include <stdlib.h>

#include "result.h"
#include "stream.h"

/**
 * struct chip_state - The work for one &struct timing_run.
 * @prices: For each shape of group, the price of each counter.
 * @planner: Makes its plans.
 * @replay: Runs them.
 * @overlapped: Runs them with double buffering, if that is to be predicted.
 */
struct chip_state {
	struct price *prices[GROUP_SHAPES];
	struct planner planner;
	struct replay replay;
	struct replay overlapped;
};

struct timing_launch {
	struct timing_grid grid;
	struct stream stream;
	struct counted counted;
	struct timing_run *runs;
	int error;
	unsigned int count;
	struct chip_state chips[];
};

static bool count_step(struct counted *counted, unsigned int shape, const struct ferry_step *step,
		       size_t room)
{
	const struct ferry_count_table *head = counted->table->head;

	if (room < sizeof(*step) || step->counts > (room - sizeof(*step)) / sizeof(__u64) ||
	    !step->repeats || step->action > FERRY_ACTION_FENCE || step->line >= head->lines)
		return false;
	for (uint32_t i = 0; i < step->counts; i++) {
		uint64_t count = step_counts(step)[i];

		if (COUNTER_OF(count) >= head->counters)
			return false;
		counted->totals[shape][COUNTER_OF(count)] += (double)VALUE_OF(count) *
							     step->repeats;
	}
	return true;
}

/* Adds a group's counts to the totals, and tells whether its steps are sound. */
static bool count_group(struct counted *counted, unsigned int shape, const struct ferry_step *step,
			size_t bytes)
{
	while (count_step(counted, shape, step, bytes)) {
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

static unsigned int shape_of(const struct timing_grid *grid, uint64_t group)
{
	unsigned int shape = 0;

	for (int d = 0; d < 3; d++) {
		if (grid->last_size[d] && group % grid->groups[d] + 1 == grid->groups[d])
			shape |= 1U << d;
		group /= grid->groups[d];
	}
	return shape;
}

static int start_group(struct chip_state *chip, uint64_t group, unsigned int shape,
		       const struct ferry_step *steps)
{
	struct plan *plan = replay_next_plan(&chip->replay);
	int error;

	chip->planner.prices = chip->prices[shape];
	error = plan_group(&chip->planner, plan, steps);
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
	unsigned int shape = shape_of(&launch->grid, group);
	int error = count_group(&launch->counted, shape, steps, bytes) ? 0 : -EINVAL;

	for (unsigned int i = 0; !error && i < launch->count; i++)
		error = start_group(&launch->chips[i], group, shape, steps);
	return error;
}

static int init_chip(struct chip_state *chip, const struct timing_run *run,
		     const struct timing_launch *launch)
{
	const struct timing_table *table = launch->counted.table;

	chip->planner.run = run;
	for (unsigned int shape = 0; shape < GROUP_SHAPES; shape++) {
		if (!launch->counted.totals[shape])
			continue;
		chip->prices[shape] = price_counters(&run->timing, table,
						     launch->counted.items[shape]);
		if (!chip->prices[shape])
			return -ENOMEM;
	}
	if (replay_init(&chip->replay, run, launch->stream.groups, table->head->lines))
		return -ENOMEM;
	chip->replay.spans = run->spans;
	return run->predicts ? replay_init(&chip->overlapped, run, launch->stream.groups,
					   table->head->lines) :
			       0;
}

static int init_shapes(struct counted *counted, const struct timing_grid *grid)
{
	for (unsigned int shape = 0; shape < GROUP_SHAPES; shape++) {
		counted->items[shape] = 1;
		for (int d = 0; d < 3; d++)
			counted->items[shape] *= shape & 1U << d ? grid->last_size[d] :
								   grid->local_size[d];
		if (!counted->items[shape])
			continue;
		counted->totals[shape] = calloc(counted->table->head->counters, sizeof(double));
		if (!counted->totals[shape])
			return -ENOMEM;
	}
	return 0;
}

struct timing_launch *timing_begin(const struct timing_table *table, const struct timing_grid *grid,
				   struct timing_run *runs, unsigned int count)
{
	struct timing_launch *launch = calloc(1, sizeof(*launch) + count * sizeof(*launch->chips));

	if (!launch)
		return NULL;
	launch->grid = *grid;
	launch->stream.groups = grid->groups[0] * grid->groups[1] * grid->groups[2];
	launch->counted.table = table;
	launch->runs = runs;
	launch->count = count;
	launch->error = init_shapes(&launch->counted, grid);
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
		for (unsigned int shape = 0; shape < GROUP_SHAPES; shape++)
			free(chip->prices[shape]);
		free(chip->planner.events);
	}
	stream_clear(&launch->stream);
	for (unsigned int shape = 0; shape < GROUP_SHAPES; shape++)
		free(launch->counted.totals[shape]);
	free(launch);
	return error;
}
