// SPDX-License-Identifier: MIT
/* What a kernel's chip time says, in words: what bounds it, where, and what would help. */
#include <inttypes.h>

#include "timeline.h"

#define MAX_KERNELS 8
#define MAX_LINES 3
#define MAX_TEXT_CHARACTERS 72

/* Memory that is busy for this share of the time is what the launch waits for. */
#define SATURATED 0.9

/* A rewrite that gains less than this is not worth making. */
#define LEAST_GAIN 1.05

static uint64_t load_stall_ns(const struct timing_result *chip)
{
	return chip->load_latency_ns + chip->load_contention_ns;
}

/* A copy in flight is being moved, or is held up by the others' copies, or is on its way. */
static enum bound copies_bound(const struct timing_result *chip)
{
	uint64_t moving_ns = chip->dma_transfer_ns + chip->dma_contention_ns;
	uint64_t latency_ns = chip->totals.copy_ns - MIN(moving_ns, chip->totals.copy_ns);

	if (chip->dma_contention_ns > MAX(chip->dma_transfer_ns, latency_ns))
		return BOUND_MEMORY;
	return latency_ns > chip->dma_transfer_ns ? BOUND_LATENCY : BOUND_BANDWIDTH;
}

enum bound chip_bound(const struct timing_result *chip)
{
	const struct ferry_trace *totals = &chip->totals;
	/* Copies that hardly stall the cores bound nothing, however long they take. */
	uint64_t copy_ns = share(totals->stall_ns, totals->group_ns) < NEGLIGIBLE_STALLS ?
				   0 :
				   totals->copy_ns;
	uint64_t most_ns = MAX(MAX(chip->compute_ns, copy_ns), chip->load_contention_ns);

	if (chip->load_latency_ns > most_ns)
		return BOUND_LOADS;
	if (share(chip->memory_busy_ns, chip->time_ns) >= SATURATED &&
	    share(chip->compute_ns, totals->group_ns) < SATURATED)
		return BOUND_MEMORY;
	if (load_stall_ns(chip) > MAX(chip->compute_ns, copy_ns))
		return chip->load_latency_ns > chip->load_contention_ns ? BOUND_LOADS :
									  BOUND_MEMORY;
	return chip->compute_ns >= copy_ns ? BOUND_COMPUTE : copies_bound(chip);
}

static void write_bound(FILE *out, const struct kernel *kernel)
{
	const struct timing_result *chip = &kernel->chip;
	uint64_t all_ns = chip->totals.group_ns;

	fprintf(out, "%s is bound by %s.\n", kernel->label, kernel_bound_words(kernel));
	fprintf(out, "  Its cores compute for %.0f%% of their time",
		100 * share(chip->compute_ns, all_ns));
	if (load_stall_ns(chip))
		fprintf(out, ", wait for their own loads and stores for %.0f%%",
			100 * share(load_stall_ns(chip), all_ns));
	if (chip->totals.copies)
		fprintf(out, ", wait for copies for %.0f%%",
			100 * share(chip->totals.stall_ns, all_ns));
	fputs(".\n", out);
	if (chip->memory_busy_ns)
		fprintf(out, "  It uses %.0f%% of the bandwidth that all cores share.\n",
			100 * share(chip->memory_busy_ns, chip->time_ns));
}

static void write_cores(FILE *out, const struct kernel *kernel, uint32_t cores)
{
	double busy = (double)kernel->totals.group_ns / (double)MAX(kernel->time_ns, 1);

	if (busy * LEAST_GAIN * LEAST_GAIN < cores)
		fprintf(out,
			"  On average %.3g of the %u cores have a group; more groups, or more even ones, would use the rest.\n",
			busy, cores);
}

static void write_gain(FILE *out, const struct kernel *kernel, const char *rewrite,
		       const char *hedge, uint64_t ns)
{
	double gain = (double)kernel->time_ns / (double)MAX(ns, 1);
	g_autofree char *time = format_time((double)ns);

	if (gain < LEAST_GAIN)
		fprintf(out, "  %s would not pay.\n", rewrite);
	else
		fprintf(out, "  %s would make it %s %.3g times as fast: %s.\n", rewrite, hedge,
			gain, time);
}

static void write_lines(FILE *out, const struct kernel *kernel)
{
	for (guint i = 0; i < MIN(kernel->lines->len, MAX_LINES); i++) {
		const struct line *line = kernel->lines->pdata[i];
		double percent = 100 * share(line->time_ns, kernel->totals.group_ns);
		bool is_long = g_utf8_strlen(line->text, -1) > MAX_TEXT_CHARACTERS;
		g_autofree char *text = is_long ? g_utf8_substring(line->text, 0,
								   MAX_TEXT_CHARACTERS) :
						  g_strdup(line->text);

		if (i && percent < 1)
			break;
		fprintf(out, "%s  %5.0f%%  line %u%s%s: %s%s\n", i ? "" : "  Its slowest lines:\n",
			percent, line->number, *line->file ? " of " : "", line->file, text,
			is_long ? "..." : "");
	}
}

static void write_kernel(FILE *out, const struct kernel *kernel, uint32_t cores)
{
	const struct timing_result *chip = &kernel->chip;

	fputc('\n', out);
	write_bound(out, kernel);
	write_cores(out, kernel, cores);
	if (chip->fetched_bytes)
		fprintf(out, "  Each byte that it fetches is used %.3g times.\n",
			kernel_reuse(kernel));
	if (chip->global_bytes)
		write_gain(out, kernel,
			   chip->totals.copies ? "A local copy of the rest" : "A local copy",
			   "up to", chip->local_copy_ns);
	if (chip->totals.copies)
		write_gain(out, kernel, "Double buffering", "about", chip->double_buffered_ns);
	if (chip->steers)
		fputs("  Its time is approximate: its groups use the results of global atomics, in the host's order.\n",
		      out);
	write_lines(out, kernel);
}

void write_report(const struct timeline *timeline, FILE *out)
{
	guint shown = 0;

	for (guint i = 0; i < timeline->kernels->len; i++) {
		const struct kernel *kernel = timeline->kernels->pdata[i];

		if (!kernel->is_timed)
			continue;
		if (shown++ == MAX_KERNELS) {
			fputs("\nA .json file has these figures for the faster kernels too.\n",
			      out);
			break;
		}
		write_kernel(out, kernel, timeline->chip.info.cores);
	}
}
