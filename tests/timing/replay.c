// SPDX-License-Identifier: MIT
/* Properties of the replay, on random launches and chips. What is expected is summed here. */
#include <errno.h>
#include <glib.h>
#include <math.h>

#include "tap.h"
#include "timing.h"

#define SEEDS 400
#define LINES 4
#define BLOCKS 4
#define FIRST_BLOCK (LINES * FERRY_LINE_COUNTERS)
#define SPAN_ROOM 20000

/* Block N has 2^N integer operations on line N, and the last one a load of 4 bytes too. */
static const struct {
	struct ferry_count_table head;
	struct ferry_term terms[BLOCKS + 1];
	struct ferry_count_line lines[LINES];
	char strings[4];
} kernel = {
	.head = { FERRY_COUNTS_VERSION, FIRST_BLOCK + BLOCKS, BLOCKS + 1, LINES, 4, 0, 0 },
	.terms = {
		{ FIRST_BLOCK, 0, 1, 1, FERRY_OP_INTEGER, 0 },
		{ FIRST_BLOCK + 1, 1, 2, 1, FERRY_OP_INTEGER, 0 },
		{ FIRST_BLOCK + 2, 2, 4, 1, FERRY_OP_INTEGER, 0 },
		{ FIRST_BLOCK + 3, 3, 8, 1, FERRY_OP_INTEGER, 0 },
		{ FIRST_BLOCK + 3, 3, 1, 4, FERRY_TERM_LOAD, 0 },
	},
};

/* A launch as its stream of pieces, and what it asks of a chip. */
struct launch {
	GRand *random;
	struct timing_run chip;
	GPtrArray *groups;
	double core_ns;
	double longest_core_ns;
	double memory_bytes;
	double dma_bytes;
	uint64_t copy_bytes;
};

static uint32_t below(struct launch *launch, uint32_t limit)
{
	return g_rand_int_range(launch->random, 0, (gint32)limit);
}

/* A quarter are 0, and the others spread over the powers of two below 2^@bits. */
static uint32_t amount(struct launch *launch, unsigned int bits)
{
	return below(launch, 4) ? 1 + below(launch, 1U << below(launch, bits)) : 0;
}

static void make_chip(struct launch *launch)
{
	struct ferry_chip_timing *timing = &launch->chip.timing;
	struct ferry_chip_info *info = &launch->chip.info;

	info->cores = 1 + amount(launch, 6);
	info->scratchpad_bytes = 1 << 16;
	info->dma_mode = below(launch, FERRY_DMA_BLOCKING + 1);
	info->dma_latency_ns = amount(launch, 12);
	info->dma_bandwidth_mbps = amount(launch, 13);
	timing->clock_hz = 1000000ULL * (1 + below(launch, 2000));
	timing->memory_latency_ns = amount(launch, 10);
	timing->memory_bandwidth_mbps = amount(launch, 14);
	timing->burst_bytes = 4 << below(launch, 5);
	timing->dma_setup_ns = amount(launch, 8);
	timing->cycles[FERRY_OP_INTEGER] = below(launch, 3);
	timing->cycles[FERRY_OP_GROUP] = amount(launch, 6);
}

static void add_step(struct launch *launch, GByteArray *steps, enum ferry_action action,
		     uint64_t *events)
{
	const struct ferry_chip_timing *timing = &launch->chip.timing;
	struct ferry_step step = { .repeats = 1, .counts = 1, .action = action };
	uint64_t block = below(launch, BLOCKS), times = amount(launch, 10);
	uint64_t count = (FIRST_BLOCK + block) << FERRY_COUNT_SHIFT | times;

	step.line = below(launch, LINES);
	if (action != FERRY_ACTION_END) {
		step.repeats += below(launch, 4) ? 0 : below(launch, 8);
		step.copy.event = below(launch, *events + 1);
	}
	if (action == FERRY_ACTION_COPY_IN || action == FERRY_ACTION_COPY_OUT) {
		*events += step.copy.event == *events;
		step.copy.bytes = 1 + amount(launch, 14);
		step.copy.moved_bytes = step.copy.bytes + below(launch, 64);
		launch->copy_bytes += step.copy.bytes * step.repeats;
		launch->dma_bytes += (double)step.copy.moved_bytes * step.repeats;
		launch->core_ns += timing->dma_setup_ns * step.repeats;
	}
	times *= step.repeats;
	launch->core_ns += (double)(times << block) * timing->cycles[FERRY_OP_INTEGER] * 1e9 /
			   (double)timing->clock_hz;
	if (block == BLOCKS - 1) {
		launch->core_ns += (double)times * timing->memory_latency_ns;
		launch->memory_bytes += (double)times * timing->burst_bytes;
	}
	g_byte_array_append(steps, (void *)&step, sizeof(step));
	g_byte_array_append(steps, (void *)&count, sizeof(count));
}

static void make_group(struct launch *launch)
{
	const struct ferry_chip_timing *timing = &launch->chip.timing;
	struct ferry_piece piece = { launch->groups->len, 0, true };
	GByteArray *steps = g_byte_array_new();
	double before_ns = launch->core_ns;
	uint64_t events = 0;

	launch->core_ns += timing->cycles[FERRY_OP_GROUP] * 1e9 / (double)timing->clock_hz;
	for (uint32_t left = amount(launch, 6); left; left--)
		add_step(launch, steps, FERRY_ACTION_COPY_IN + below(launch, 4), &events);
	add_step(launch, steps, FERRY_ACTION_END, &events);
	piece.bytes = steps->len;
	g_ptr_array_add(launch->groups, g_byte_array_prepend(steps, (void *)&piece, sizeof(piece)));
	launch->longest_core_ns = MAX(launch->longest_core_ns, launch->core_ns - before_ns);
}

/* The groups go in as they stand in the list, in bits of any size. */
static int replay(struct launch *launch, struct timing_run *run, guint groups)
{
	const struct timing_grid grid = { { launch->groups->len, 1, 1 }, { 1, 1, 1 }, { 0 } };
	struct timing_table table;
	struct timing_launch *replay;

	timing_table_read(&table, &kernel, sizeof(kernel));
	replay = timing_begin(&table, &grid, run, 1);
	for (guint i = 0; i < groups; i++) {
		GByteArray *bytes = launch->groups->pdata[i];

		for (guint at = 0, part; at < bytes->len; at += part) {
			part = 1 + below(launch, bytes->len - at);
			timing_feed(replay, bytes->data + at, part);
		}
	}
	return timing_end(replay);
}

static int span_order(const void *left, const void *right)
{
	const struct ferry_span *a = left, *b = right;
	int64_t keys[] = { (int64_t)a->core - b->core, (int64_t)a->kind - b->kind,
			   (int64_t)(a->start_ns - b->start_ns), (int64_t)(a->end_ns - b->end_ns) };

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (keys[i])
			return keys[i] < 0 ? -1 : 1;
	return 0;
}

static bool lanes_are_sound(struct timing_run *run)
{
	size_t count = run->result.totals.spans;
	struct ferry_span *spans = run->spans;

	if (count > SPAN_ROOM)
		return false;
	qsort(spans, count, sizeof(*spans), span_order);
	for (size_t i = 0; i < count; i++) {
		if (spans[i].start_ns > spans[i].end_ns || spans[i].end_ns > run->result.time_ns ||
		    spans[i].core >= run->info.cores)
			return false;
		if (i && spans[i].core == spans[i - 1].core && spans[i].kind == spans[i - 1].kind &&
		    spans[i].start_ns < spans[i - 1].end_ns)
			return false;
	}
	return true;
}

/* Each span and each line is rounded to a nanosecond. */
static bool lines_add_up(const struct timing_run *run)
{
	const struct timing_result *result = &run->result;
	double busy_ns = 0, lines_ns = 0;

	for (size_t i = 0; i < result->totals.spans; i++)
		if (run->spans[i].kind == FERRY_SPAN_GROUP)
			busy_ns += (double)(run->spans[i].end_ns - run->spans[i].start_ns);
	for (int i = 0; i < LINES; i++)
		lines_ns += (double)run->line_ns[i];
	return fabs(busy_ns - lines_ns) <= (double)result->totals.groups + LINES &&
	       lines_ns == (double)result->totals.group_ns &&
	       fabs(lines_ns - (double)(result->compute_ns + result->load_latency_ns +
					result->load_contention_ns + result->totals.stall_ns)) <=
		       2 * LINES;
}

static bool beats_nothing(const struct launch *launch, uint64_t time_ns)
{
	double memory_mbps = launch->chip.timing.memory_bandwidth_mbps;
	double dma_mbps = launch->chip.info.dma_bandwidth_mbps;
	double ns = (double)time_ns + 1, cores = launch->chip.info.cores;

	return ns >= launch->core_ns / cores && ns >= launch->longest_core_ns &&
	       (!memory_mbps ||
		ns >= (launch->memory_bytes + launch->dma_bytes) * 1e3 / memory_mbps) &&
	       (!dma_mbps || ns >= launch->dma_bytes * 1e3 / dma_mbps / cores);
}

static bool groups_start_in_order(const struct timing_run *run, guint groups)
{
	g_autofree uint64_t *starts = g_new0(uint64_t, groups);

	for (size_t i = 0; i < run->result.totals.spans; i++)
		if (run->spans[i].kind == FERRY_SPAN_GROUP)
			starts[run->spans[i].value] = run->spans[i].start_ns;
	for (guint i = 1; i < groups; i++)
		if (starts[i] < starts[i - 1] || (i < run->info.cores && starts[i]))
			return false;
	return true;
}

static void shuffle(struct launch *launch)
{
	void **groups = launch->groups->pdata;

	for (guint i = launch->groups->len; i > 1; i--) {
		guint other = below(launch, i);
		void *last = groups[i - 1];

		groups[i - 1] = groups[other];
		groups[other] = last;
	}
}

enum property {
	RUNS,
	LANES,
	FLOORS,
	SUMS,
	ORDER,
	PREDICTION,
	ARRIVAL,
	INCOMPLETE,
	PROPERTIES
};

static const char *const names[PROPERTIES] = {
	[RUNS] = "every group runs, and every byte is copied",
	[LANES] = "no lane overlaps itself",
	[FLOORS] = "nothing beats a bandwidth, or the work divided by the cores",
	[SUMS] = "the lines add up to the cores' busy and stalled time",
	[ORDER] = "groups get cores in order",
	[PREDICTION] = "the prediction for double buffering beats neither",
	[ARRIVAL] = "the order in which groups arrive does not matter",
	[INCOMPLETE] = "a missing group is an error",
};

static void try_seed(guint seed, bool holds[PROPERTIES])
{
	static struct ferry_span spans[SPAN_ROOM];
	g_autoptr(GPtrArray)
		groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct launch launch = { .random = random, .groups = groups };
	struct timing_run run, again;
	uint64_t line_ns[LINES];

	make_chip(&launch);
	for (uint32_t left = 1 + amount(&launch, 10); left; left--)
		make_group(&launch);
	launch.chip.predicts = true;
	run = launch.chip;
	run.spans = spans;
	run.span_room = SPAN_ROOM;
	run.line_ns = line_ns;

	holds[RUNS] = !replay(&launch, &run, groups->len) &&
		      run.result.totals.groups == groups->len &&
		      run.result.totals.copy_bytes == launch.copy_bytes;
	holds[LANES] = lanes_are_sound(&run);
	holds[FLOORS] = beats_nothing(&launch, run.result.time_ns);
	holds[SUMS] = holds[LANES] && lines_add_up(&run);
	holds[ORDER] = holds[LANES] && groups_start_in_order(&run, groups->len);
	holds[PREDICTION] = beats_nothing(&launch, run.result.double_buffered_ns);

	shuffle(&launch);
	again = launch.chip;
	holds[ARRIVAL] = !replay(&launch, &again, groups->len) &&
			 !memcmp(&run.result, &again.result, sizeof(run.result));
	holds[INCOMPLETE] = replay(&launch, &again, groups->len - 1) == -EINVAL;
}

int main(void)
{
	guint first_failure[PROPERTIES] = { 0 };

	for (guint seed = SEEDS; seed; seed--) {
		bool holds[PROPERTIES];

		try_seed(seed, holds);
		for (int i = 0; i < PROPERTIES; i++)
			first_failure[i] = holds[i] ? first_failure[i] : seed;
	}
	for (int i = 0; i < PROPERTIES; i++)
		tap_eq(first_failure[i], 0, "%s", names[i]);
	return tap_done();
}
