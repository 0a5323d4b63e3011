// SPDX-License-Identifier: MIT
/* What a kernel's totals say. */
#include <inttypes.h>

#include "timeline.h"

char *format_time(double ns)
{
	static const char *const units[] = { "ns", "µs", "ms", "s" };
	size_t unit = 0;

	for (; ns >= 999.5 && unit < G_N_ELEMENTS(units) - 1; unit++)
		ns /= 1000;
	return g_strdup_printf(ns < 999.5 ? "%.3g %s" : "%.0f %s", ns, units[unit]);
}

char *format_hidden(const struct kernel *kernel)
{
	const struct ferry_trace *totals = &kernel->totals;

	if (!totals->copy_ns)
		return g_strdup("-");
	return g_strdup_printf("%.0f%%", 100 * (1 - share(totals->stall_ns, totals->copy_ns)));
}

char *format_chip(const struct ferry_chip_spec *chip)
{
	g_autofree char *name = clean_text(chip->timing.name, sizeof(chip->timing.name));

	return g_strdup_printf("Chip time%s%s: %u core%s at %g MHz", *name ? " on " : "", name,
			       chip->info.cores, chip->info.cores == 1 ? "" : "s",
			       (double)chip->timing.clock_hz / 1e6);
}

/* In the host's time, whichever of the core and its DMA unit is the busier sets the pace. */
static enum bound bound_of(const struct kernel *kernel)
{
	const struct ferry_trace *totals = &kernel->totals;

	if (!totals->groups)
		return BOUND_UNKNOWN;
	if (kernel->is_timed)
		return chip_bound(&kernel->chip);
	if (share(totals->stall_ns, totals->group_ns) < NEGLIGIBLE_STALLS ||
	    totals->group_ns >= totals->stall_ns + totals->copy_ns)
		return BOUND_COMPUTE;
	return totals->latency_stall_ns > totals->stall_ns / 2 ? BOUND_LATENCY : BOUND_BANDWIDTH;
}

/* For the table, and for a sentence. */
static const char *const bound_names[][2] = {
	[BOUND_UNKNOWN] = { "-", "nothing" },
	[BOUND_COMPUTE] = { "compute", "compute" },
	[BOUND_LOADS] = { "loads", "its own loads and stores" },
	[BOUND_LATENCY] = { "latency", "DMA latency" },
	[BOUND_BANDWIDTH] = { "bandwidth", "DMA bandwidth" },
	[BOUND_MEMORY] = { "shared memory", "shared memory" },
};

const char *kernel_bound(const struct kernel *kernel)
{
	return bound_names[bound_of(kernel)][0];
}

const char *kernel_bound_words(const struct kernel *kernel)
{
	return bound_names[bound_of(kernel)][kernel->is_timed];
}

/* printf() pads by bytes, and not by characters. */
static void write_cell(FILE *out, int width, const char *text)
{
	fprintf(out, "%*s",
		width + (int)(strlen(text) - g_utf8_strlen(text, -1)) * (width < 0 ? -1 : 1), text);
}

/* A cell that is NULL is left out. */
static void write_row(FILE *out, int name_width, const char *const cells[])
{
	static const int widths[] = { 10, 10, 12, 12, 16, 8 };

	write_cell(out, -name_width, cells[0]);
	for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
		if (cells[i + 1])
			write_cell(out, widths[i], cells[i + 1]);
	}
	fprintf(out, "  %s\n", cells[G_N_ELEMENTS(widths) + 1]);
}

static void write_kernel(FILE *out, int name_width, const struct kernel *kernel, bool has_clock)
{
	const struct ferry_trace *totals = &kernel->totals;
	const struct timing_result *chip = &kernel->chip;
	uint64_t stall_ns = totals->stall_ns + chip->load_latency_ns + chip->load_contention_ns;
	g_autofree char *launches = g_strdup_printf("%" PRIu64, kernel->launches);
	g_autofree char *exact = format_time((double)kernel->time_ns);
	g_autofree char *time = g_strconcat(chip->steers ? "~" : "", exact, NULL);
	g_autofree char *bytes = g_format_size_full(totals->copy_bytes, G_FORMAT_SIZE_IEC_UNITS);
	g_autofree char *direct = kernel->is_timed ? g_format_size_full(chip->global_bytes,
									G_FORMAT_SIZE_IEC_UNITS) :
						     g_strdup("-");
	g_autofree char *stall = format_time((double)stall_ns);
	g_autofree char *stalled = g_strdup_printf("%s (%.0f%%)", stall,
						   100 * share(stall_ns, totals->group_ns));
	g_autofree char *hidden = format_hidden(kernel);

	write_row(out, name_width,
		  (const char *[]){ kernel->label, launches, time, bytes, has_clock ? direct : NULL,
				    stalled, hidden, kernel_bound(kernel) });
}

static int label_width(GPtrArray *kernels, const char *heading)
{
	glong width = (glong)strlen(heading);

	for (guint i = 0; i < kernels->len; i++)
		width = MAX(width, g_utf8_strlen(((struct kernel *)kernels->pdata[i])->label, -1));
	return (int)width;
}

static void write_kernels(const struct timeline *timeline, FILE *out)
{
	bool has_clock = timeline->chip.timing.clock_hz;
	const char *const heading[] = {
		"Kernel",  "Launches", "Time",	  "Copied", has_clock ? "Direct" : NULL,
		"Stalled", "Hidden",   "Bound by"
	};
	g_autofree char *chip = format_chip(&timeline->chip);
	int width = label_width(timeline->kernels, heading[0]);

	if (has_clock)
		fprintf(out, "%s\n", chip);
	write_row(out, width, heading);
	for (guint i = 0; i < timeline->kernels->len; i++)
		write_kernel(out, width, timeline->kernels->pdata[i], has_clock);
}

static int column_width(const struct sweep *sweep, unsigned int column)
{
	return (int)MAX(g_utf8_strlen(sweep->values[column], -1), 8) + 2;
}

static void write_sweep(const struct sweep *sweep, FILE *out)
{
	int width = label_width(sweep->kernels, sweep->key->name);

	fputc('\n', out);
	write_cell(out, -width, sweep->key->name);
	for (unsigned int column = 0; column < sweep->count; column++)
		write_cell(out, column_width(sweep, column), sweep->values[column]);
	fputc('\n', out);

	for (guint i = 0; i < sweep->kernels->len; i++) {
		const struct kernel *kernel = sweep->kernels->pdata[i];

		write_cell(out, -width, kernel->label);
		for (unsigned int column = 0; column < sweep->count; column++) {
			g_autofree char *time = format_time((double)kernel->swept_ns[column]);

			write_cell(out, column_width(sweep, column),
				   kernel->swept_ns[column] ? time : "-");
		}
		fputc('\n', out);
	}
}

void write_table(const struct timeline *timeline, FILE *out)
{
	if (timeline->kernels->len)
		write_kernels(timeline, out);
	write_report(timeline, out);
	if (timeline->sweep && timeline->sweep->kernels->len)
		write_sweep(timeline->sweep, out);
	if (timeline->chip.timing.clock_hz && timeline->notes->len)
		fputc('\n', out);
	for (guint i = 0; i < timeline->notes->len; i++)
		fprintf(out, "%s\n", (char *)timeline->notes->pdata[i]);
}
