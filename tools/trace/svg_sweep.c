// SPDX-License-Identifier: MIT
/* A sweep as a chart: each kernel's time, on a logarithmic axis, against the values in their order. */
#include <math.h>

#include "picture.h"

/* In pixels. */
#define CHART_WIDTH 520
#define CHART_HEIGHT 220
#define INSET 40

#define MAX_LABEL_CHARACTERS 38

/* Each can be told from the others with the common kinds of colour blindness. */
static const char *const colours[] = { "#0072b2", "#d55e00", "#009e73", "#cc79a7",
				       "#e69f00", "#56b4e9", "#000000", "#777777" };

/* Each colour is used for a solid line and for a dashed one. */
#define MAX_CURVES (2 * G_N_ELEMENTS(colours))

struct chart {
	struct picture *picture;
	const struct sweep *sweep;
	guint curves;
	/* The axis runs from 10^low to 10^high nanoseconds. */
	double low;
	double high;
};

static const struct kernel *kernel_at(const struct chart *chart, guint index)
{
	return chart->sweep->kernels->pdata[index];
}

static double x_of(const struct chart *chart, unsigned int column)
{
	unsigned int count = chart->sweep->count;

	return LEFT + INSET +
	       (CHART_WIDTH - 2.0 * INSET) * (count > 1 ? column / (count - 1.0) : 0.5);
}

static double y_of(const struct chart *chart, double ns)
{
	return chart->picture->y +
	       CHART_HEIGHT * (chart->high - log10(ns)) / (chart->high - chart->low);
}

static void choose_axis(struct chart *chart)
{
	const double margin = 0.05, least_range = 0.6;
	double spare;

	chart->low = INFINITY;
	chart->high = 0;
	for (guint i = 0; i < chart->curves; i++) {
		for (unsigned int column = 0; column < chart->sweep->count; column++) {
			double ns = (double)kernel_at(chart, i)->swept_ns[column];

			chart->low = ns ? MIN(chart->low, log10(ns)) : chart->low;
			chart->high = ns ? MAX(chart->high, log10(ns)) : chart->high;
		}
	}
	chart->low = MIN(chart->low, chart->high);
	spare = MAX(margin, (least_range - (chart->high - chart->low)) / 2);
	chart->low -= spare;
	chart->high += spare;
}

static void draw_grid(const struct chart *chart)
{
	static const int steps[] = { 1, 2, 5 };
	struct picture *picture = chart->picture;
	size_t step_count = chart->high - chart->low > 3 ? 1 : G_N_ELEMENTS(steps);

	for (int power = 0; power <= (int)chart->high; power++) {
		for (size_t i = 0; i < step_count; i++) {
			double ns = steps[i] * pow(10, power), y = y_of(chart, ns);
			g_autofree char *label = format_time(ns);

			if (log10(ns) < chart->low || log10(ns) > chart->high)
				continue;
			g_string_append_printf(picture->body,
					       "<path d='M%d %.1fh%d' stroke='#ddd'/>\n", LEFT, y,
					       CHART_WIDTH);
			picture_text(picture, LEFT - 8, (int)y - BAR / 2,
				     "text-anchor='end' fill='#444'", "%s", label);
		}
	}
	/* Many values take turns on two rows. */
	for (unsigned int column = 0; column < chart->sweep->count; column++)
		picture_text(picture, x_of(chart, column),
			     picture->y + CHART_HEIGHT + 4 +
				     (chart->sweep->count > 8 && column % 2 ? BAR : 0),
			     "text-anchor='middle' fill='#444'", "%s",
			     chart->sweep->values[column]);
}

static void draw_curve(const struct chart *chart, guint index)
{
	const char *colour = colours[index % G_N_ELEMENTS(colours)];
	const struct kernel *kernel = kernel_at(chart, index);
	struct picture *picture = chart->picture;
	int key_x = LEFT + CHART_WIDTH + MARGIN, key_y = picture->y + BAR * (int)index;
	g_autofree char *label = g_utf8_substring(
		kernel->label, 0, MIN(g_utf8_strlen(kernel->label, -1), MAX_LABEL_CHARACTERS));
	g_autoptr(GString) path = g_string_new(NULL);

	for (unsigned int column = 0; column < chart->sweep->count; column++) {
		double x = x_of(chart, column), y = y_of(chart, (double)kernel->swept_ns[column]);

		if (!kernel->swept_ns[column])
			continue;
		g_string_append_printf(path, "%c%.1f %.1f",
				       column && kernel->swept_ns[column - 1] ? 'L' : 'M', x, y);
		g_string_append_printf(picture->body,
				       "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>\n", x, y,
				       colour);
	}
	g_string_append_printf(
		picture->body,
		"<path d='%sM%d %dh%d' fill='none' stroke='%s' stroke-width='2'%s/>\n", path->str,
		key_x, key_y + BAR / 2, LINE, colour,
		index < G_N_ELEMENTS(colours) ? "" : " stroke-dasharray='5 3'");
	picture_text(picture, key_x + LINE + 6, key_y, "", "%s", label);
}

void draw_sweep(struct picture *picture)
{
	const struct sweep *sweep = picture->timeline->sweep;
	struct chart chart = { picture, sweep, MIN(sweep->kernels->len, MAX_CURVES), 0, 0 };
	g_autofree char *title = g_strdup_printf("Time against %s", sweep->key->name);

	picture_heading(picture, title, "the scale is logarithmic");
	choose_axis(&chart);
	draw_grid(&chart);
	for (guint i = 0; i < chart.curves; i++)
		draw_curve(&chart, i);
	picture->y += CHART_HEIGHT + 3 * LINE;
	if (chart.curves < sweep->kernels->len)
		picture_note(picture, "Further kernels are left out. A .json file has them all.");
}
