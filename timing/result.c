// SPDX-License-Identifier: MIT
#include "result.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/**
 * struct sums - What the cores' own code did in a launch.
 * @lines: The price of each line.
 * @all: That of all lines.
 * @counters: The sum over the lines of each &enum ferry_line_counter, terms included.
 * @fetched_bytes: What memory delivered to them.
 * @operations: Their operations.
 */
struct sums {
	struct price *lines;
	struct price all;
	double counters[FERRY_LINE_COUNTERS];
	double fetched_bytes;
	double operations;
};

uint64_t result_round(double value)
{
	return value < 0x1p63 ? (uint64_t)(MAX(value, 0) + 0.5) : INT64_MAX;
}

static void add_terms(struct sums *sums, const struct ferry_chip_timing *chip,
		      const struct counted *counted, unsigned int shape)
{
	static const enum ferry_line_counter bytes_of[] = {
		[FERRY_TERM_LOAD] = FERRY_LINE_READ_BYTES,
		[FERRY_TERM_STORE] = FERRY_LINE_WRITTEN_BYTES,
		[FERRY_TERM_LOCAL_LOAD] = FERRY_LINE_LOCAL_BYTES,
	};

	for (uint32_t i = 0; i < counted->table->head->terms; i++) {
		const struct ferry_term *term = &counted->table->terms[i];
		struct price price = price_of_term(chip, term, counted->items[shape]);
		double count = counted->totals[shape][term->counter];

		price_add(&sums->lines[term->line], &price, count);
		if (term->kind < FERRY_MAX_OP_CLASSES)
			sums->operations += count * term->times * term->size /
					    (term->flags & FERRY_TERM_ONCE ? counted->items[shape] :
									     1);
		else
			sums->counters[bytes_of[term->kind]] += count * term->times * term->size;
		if (term->kind == FERRY_TERM_LOAD)
			sums->fetched_bytes += price.bytes * count;
	}
}

static double total_of(const struct counted *counted, uint32_t counter)
{
	double total = 0;

	for (unsigned int shape = 0; shape < GROUP_SHAPES; shape++)
		total += counted->totals[shape] ? counted->totals[shape][counter] : 0;
	return total;
}

static void add_lines(struct sums *sums, const struct ferry_chip_timing *chip,
		      const struct counted *counted)
{
	for (uint32_t line = 0; line < counted->table->head->lines; line++) {
		for (unsigned int i = 0; i < FERRY_LINE_COUNTERS; i++) {
			struct price price = price_of_line_counter(chip, i);
			double count = total_of(counted, line * FERRY_LINE_COUNTERS + i);

			price_add(&sums->lines[line], &price, count);
			sums->counters[i] += count;
			if (i == FERRY_LINE_BURSTS_IN)
				sums->fetched_bytes += price.bytes * count;
		}
		price_add(&sums->all, &sums->lines[line], 1);
	}
}

/* A line takes its part of the contention by the bytes that it moves. Returns the lines' sum. */
static uint64_t fill_lines(struct timing_run *run, const struct sums *sums,
			   const struct tally *tally, uint32_t lines)
{
	double ns_per_byte = sums->all.bytes ? tally->load_contention_ns / sums->all.bytes : 0;
	uint64_t sum = 0;

	for (uint32_t i = 0; i < lines; i++) {
		const struct price *line = &sums->lines[i];
		uint64_t ns = result_round(line->compute_ns + line->latency_ns +
					   line->bytes * ns_per_byte + tally->line_ns[i]);

		if (run->line_ns)
			run->line_ns[i] = ns;
		sum += ns;
	}
	return sum;
}

/* The core's time for a copy of so many bytes, in as many parts as the scratchpad calls for. */
static double copy_ns(const struct timing_run *run, double bytes)
{
	return ceil(bytes / MAX(run->info.scratchpad_bytes, 1)) *
		       ((double)run->timing.dma_setup_ns + run->info.dma_latency_ns) +
	       bytes / MIN(price_rate(run->info.dma_bandwidth_mbps),
			   price_rate(run->timing.memory_bandwidth_mbps));
}

/*
 * With a local copy, each group would copy in what it reads and copy out what it writes, once, and
 * wait for that in place of its own loads and stores. Only atomic and volatile ones would stay.
 */
static double predict_local_copy(const struct timing_run *run, const struct counted *counted,
				 const struct sums *sums, const struct tally *tally)
{
	const struct timing_result *result = &run->result;
	double uncached = sums->counters[FERRY_LINE_UNCACHED], groups = (double)tally->groups;
	double in, out, busy_ns, bytes;

	if (!counted->samples || !result->totals.group_ns)
		return (double)result->time_ns;
	in = counted->read_bytes / (double)counted->samples;
	out = counted->written_bytes / (double)counted->samples;
	busy_ns = (double)result->compute_ns + tally->stall_ns +
		  uncached * run->timing.memory_latency_ns +
		  groups * (copy_ns(run, in) + copy_ns(run, out));
	bytes = tally->moved_in_bytes + tally->moved_out_bytes + groups * (in + out) +
		uncached * run->timing.burst_bytes;
	return MAX((double)result->time_ns * busy_ns / (double)result->totals.group_ns,
		   bytes / price_rate(run->timing.memory_bandwidth_mbps));
}

int result_fill(struct timing_run *run, const struct counted *counted, const struct replay *replay)
{
	const struct ferry_chip_timing *chip = &run->timing;
	const struct tally *tally = &replay->tally;
	const uint32_t lines = counted->table->head->lines;
	struct sums sums = { .lines = calloc(lines, sizeof(*sums.lines)) };
	const double *counters = sums.counters;

	if (!sums.lines)
		return -ENOMEM;
	sums.lines[0].compute_ns =
		price_of_cycles(chip, (double)tally->groups * chip->cycles[FERRY_OP_GROUP]);
	for (unsigned int shape = 0; shape < GROUP_SHAPES; shape++)
		if (counted->totals[shape])
			add_terms(&sums, chip, counted, shape);
	add_lines(&sums, chip, counted);

	run->result = (struct timing_result){
		.time_ns = result_round(replay->now_ns),
		.totals = {
			.groups = tally->groups,
			.group_ns = fill_lines(run, &sums, tally, lines),
			.copies = tally->copies,
			.copy_bytes = tally->copy_bytes,
			.copy_ns = result_round(tally->copy_ns),
			.stall_ns = result_round(tally->stall_ns),
			.latency_stall_ns = result_round(tally->latency_stall_ns),
			.spans = tally->spans,
		},
		.operations = result_round(sums.operations),
		.compute_ns = result_round(sums.all.compute_ns + (double)tally->copies * chip->dma_setup_ns),
		.load_latency_ns = result_round(sums.all.latency_ns),
		.load_contention_ns = result_round(tally->load_contention_ns),
		.dma_transfer_ns = result_round(tally->transfer_ns),
		.dma_contention_ns = result_round(tally->dma_contention_ns),
		.memory_busy_ns = result_round((sums.all.bytes + tally->moved_in_bytes + tally->moved_out_bytes) / replay->memory.rate),
		.global_bytes = result_round(counters[FERRY_LINE_READ_BYTES] + counters[FERRY_LINE_WRITTEN_BYTES]),
		.fetched_bytes = result_round(sums.fetched_bytes + tally->moved_in_bytes),
		.used_bytes = result_round(counters[FERRY_LINE_READ_BYTES] + counters[FERRY_LINE_LOCAL_BYTES]),
		.steers = result_round(counters[FERRY_LINE_STEERS]),
	};
	run->result.local_copy_ns = result_round(predict_local_copy(run, counted, &sums, tally));
	free(sums.lines);
	return 0;
}
