// SPDX-License-Identifier: MIT
/* What a kernel's totals say. */
#include <inttypes.h>

#include "timeline.h"

/* Removing stalls below this share of the cores' time would gain little. */
#define NEGLIGIBLE_STALLS 0.1

char *format_time(double ns)
{
	static const char *const units[] = { "ns", "µs", "ms", "s" };
	size_t unit = 0;

	for (; ns >= 999.5 && unit < G_N_ELEMENTS(units) - 1; unit++)
		ns /= 1000;
	return g_strdup_printf(ns < 999.5 ? "%.3g %s" : "%.0f %s", ns, units[unit]);
}

static double share(uint64_t part, uint64_t whole)
{
	return whole ? (double)MIN(part, whole) / (double)whole : 0;
}

char *format_hidden(const struct kernel *kernel)
{
	const struct ferry_trace *totals = &kernel->totals;

	if (!totals->copy_ns)
		return g_strdup("-");
	return g_strdup_printf("%.0f%%", 100 * (1 - share(totals->stall_ns, totals->copy_ns)));
}

/* Whichever of the core and its DMA unit is the busier sets the pace. */
const char *kernel_bound(const struct kernel *kernel)
{
	const struct ferry_trace *totals = &kernel->totals;

	if (!totals->groups)
		return "-";
	if (share(totals->stall_ns, totals->group_ns) < NEGLIGIBLE_STALLS ||
	    totals->group_ns >= totals->stall_ns + totals->copy_ns)
		return "compute";
	return totals->latency_stall_ns > totals->stall_ns / 2 ? "latency" : "bandwidth";
}

/* printf() pads by bytes, and not by characters. */
static void write_cell(FILE *out, int width, const char *text)
{
	fprintf(out, "%*s",
		width + (int)(strlen(text) - g_utf8_strlen(text, -1)) * (width < 0 ? -1 : 1), text);
}

static void write_row(FILE *out, int name_width, const char *const cells[])
{
	static const int widths[] = { 10, 10, 12, 16, 8 };

	write_cell(out, -name_width, cells[0]);
	for (size_t i = 0; i < G_N_ELEMENTS(widths); i++)
		write_cell(out, widths[i], cells[i + 1]);
	fprintf(out, "  %s\n", cells[G_N_ELEMENTS(widths) + 1]);
}

static void write_kernel(FILE *out, int name_width, const struct kernel *kernel)
{
	const struct ferry_trace *totals = &kernel->totals;
	g_autofree char *launches = g_strdup_printf("%" PRIu64, kernel->launches);
	g_autofree char *time = format_time((double)kernel->time_ns);
	g_autofree char *bytes = g_format_size_full(totals->copy_bytes, G_FORMAT_SIZE_IEC_UNITS);
	g_autofree char *stall = format_time((double)totals->stall_ns);
	g_autofree char *stalled = g_strdup_printf("%s (%.0f%%)", stall,
						   100 * share(totals->stall_ns, totals->group_ns));
	g_autofree char *hidden = format_hidden(kernel);

	write_row(out, name_width,
		  (const char *[]){ kernel->name, launches, time, bytes, stalled, hidden,
				    kernel_bound(kernel) });
}

void write_table(const struct timeline *timeline, FILE *out)
{
	const char *const heading[] = { "Kernel",  "Launches", "Time",	  "Copied",
					"Stalled", "Hidden",   "Bound by" };
	struct kernel **kernels = (struct kernel **)timeline->kernels->pdata;
	int width = (int)strlen(heading[0]);

	for (guint i = 0; i < timeline->kernels->len; i++)
		width = MAX(width, (int)g_utf8_strlen(kernels[i]->name, -1));
	if (timeline->kernels->len)
		write_row(out, width, heading);
	for (guint i = 0; i < timeline->kernels->len; i++)
		write_kernel(out, width, kernels[i]);
	for (guint i = 0; i < timeline->notes->len; i++)
		fprintf(out, "%s\n", (char *)timeline->notes->pdata[i]);
}
