// SPDX-License-Identifier: MIT
/*
 * The timeline as a picture: the whole run with its idle stretches cut out, and then each
 * kernel up close. Its size depends on the lanes shown, and not on the length of the run.
 */
#include <math.h>
#include <stdbool.h>

#include "picture.h"

/* In pixels. */
#define CUT 12
#define TICKS 8
#define CHARACTER 6.6

#define MAX_CUTS 16
#define MAX_LANES 40
#define MAX_CLOSE_UPS 8
#define CLOSE_UP_LANES 6
/* A close-up spans about this many copies, and turns at computing. */
#define CLOSE_UP_BARS 16
/* Kernels whose launches differ by less than this factor share a scale. */
#define SHARED_SCALE 4

#define COMPUTE_COLOUR "#2f6fb5"
#define STALL_COLOUR "#d1402f"
#define LOAD_COLOUR "#e8a33d"
#define DMA_COLOUR "#2e9460"
#define TRANSFER_COLOUR "#a9690a"
#define LAUNCH_COLOUR "#6b52a3"

struct stretch {
	uint64_t start_ns;
	uint64_t end_ns;
	double x;
};

struct panel {
	struct stretch stretches[MAX_CUTS + 1];
	size_t count;
	double pixels_per_ns;
};

static void box(struct picture *picture, double x, double width, const char *colour, double opacity)
{
	g_string_append_printf(
		picture->body,
		"<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='%s' opacity='%.1f'/>\n", x,
		picture->y, width, BAR, colour, opacity);
}

static double x_of(const struct panel *panel, uint64_t ns)
{
	const struct stretch *stretch = panel->stretches;

	while (stretch + 1 < panel->stretches + panel->count && ns >= stretch[1].start_ns)
		stretch++;
	ns = CLAMP(ns, stretch->start_ns, stretch->end_ns);
	return stretch->x + (double)(ns - stretch->start_ns) * panel->pixels_per_ns;
}

/* A lane has bars of up to two kinds: transfers and launches, or stalls for DMA and for loads. */
static bool is_second_kind(const struct lane *lane, const struct bar *bar)
{
	return lane->kind == LANE_STALL ? bar->value : bar->job->kind == TRACE_LAUNCH;
}

static const char *colour_of(const struct lane *lane, bool second)
{
	static const char *const colours[] = {
		[LANE_COMPUTE] = COMPUTE_COLOUR,
		[LANE_STALL] = STALL_COLOUR,
		[LANE_DMA] = DMA_COLOUR,
	};

	if (lane->kind == LANE_STALL && second)
		return LOAD_COLOUR;
	return colours[lane->kind] ?: second ? LAUNCH_COLOUR : TRANSFER_COLOUR;
}

/* Bars too thin to see darken their pixel by the share of it that they cover. */
static void draw_haze(struct picture *picture, const double cover[PLOT + 1], const char *colour)
{
	for (int start = 0, end = 0; start <= PLOT; start = end) {
		double tenths = ceil(10 * MIN(cover[start], 1));

		while (end <= PLOT && ceil(10 * MIN(cover[end], 1)) == tenths)
			end++;
		if (tenths > 0)
			box(picture, LEFT + start, end - start, colour, MAX(tenths, 2) / 10);
	}
}

static void draw_lane(struct picture *picture, const struct panel *panel, const struct lane *lane)
{
	/* For each kind of bar. */
	double cover[2][PLOT + 1] = {};

	picture_text(picture, LEFT - 8, picture->y, "text-anchor='end'", "%s", lane->name);
	box(picture, LEFT, PLOT, "#f1f1f1", 1);
	for (guint i = 0; i < lane->bars->len; i++) {
		const struct bar *bar = &g_array_index(lane->bars, struct bar, i);
		double x = x_of(panel, bar->start_ns), end = x_of(panel, bar->end_ns);
		const char *name = bar_name(picture->timeline, lane, bar);
		bool second = is_second_kind(lane, bar);

		if (end - x < 3) {
			for (int pixel = (int)x; pixel < end && pixel <= LEFT + PLOT; pixel++)
				cover[second][pixel - LEFT] += MIN(end, pixel + 1) - MAX(x, pixel);
			continue;
		}
		box(picture, x, end - x - 0.6, colour_of(lane, second), 1);
		if (lane->kind < LANE_COMPUTE && end - x > CHARACTER * (double)strlen(name) + 6)
			picture_text(picture, x + 3, picture->y, "fill='white'", "%s", name);
	}
	draw_haze(picture, cover[false], colour_of(lane, false));
	draw_haze(picture, cover[true], colour_of(lane, true));
	picture->y += LINE;
}

/* The least of 1, 2, 5, 10, 20 and so on that is not below @value. */
static double round_up(double value)
{
	double power = pow(10, floor(log10(MAX(value, 1))));

	return power * (value <= power ? 1 : value <= 2 * power ? 2 : value <= 5 * power ? 5 : 10);
}

/* The axis counts the time that is shown, so that lengths can be read from it. */
static void draw_axis(struct picture *picture, const struct panel *panel, int top)
{
	double step = round_up(PLOT / panel->pixels_per_ns / (TICKS + 2)), before = 0;
	int tick = 0;

	for (size_t i = 0; i < panel->count; i++) {
		const struct stretch *stretch = &panel->stretches[i];
		double length = (double)(stretch->end_ns - stretch->start_ns);

		if (i)
			g_string_append_printf(
				picture->body,
				"<path d='M%.1f %dV%d' stroke='#777' stroke-dasharray='3'/>\n",
				stretch->x - CUT / 2.0, top, picture->y);
		for (; tick * step <= before + length; tick++) {
			double x = stretch->x + (tick * step - before) * panel->pixels_per_ns;
			g_autofree char *label = format_time(tick * step);

			g_string_append_printf(picture->body,
					       "<path d='M%.1f %dv5' stroke='#444'/>\n", x,
					       picture->y - 3);
			picture_text(picture, x, picture->y + 2, "text-anchor='middle' fill='#444'",
				     "%s", tick ? label : "0");
		}
		before += length;
	}
	picture->y += 2 * LINE;
}

static int stretch_order(const void *left, const void *right)
{
	const struct stretch *a = left, *b = right;

	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* Join the jobs that are at most @gap_ns apart. Return false if that leaves too many parts. */
static bool join_jobs(struct panel *panel, GArray *jobs, double gap_ns)
{
	struct stretch *last = panel->stretches;

	*last = g_array_index(jobs, struct stretch, 0);
	for (guint i = 1; i < jobs->len; i++) {
		struct stretch *job = &g_array_index(jobs, struct stretch, i);

		if ((double)job->start_ns <= (double)last->end_ns + gap_ns) {
			last->end_ns = MAX(last->end_ns, job->end_ns);
			continue;
		}
		if (last == panel->stretches + MAX_CUTS)
			return false;
		*++last = *job;
	}
	panel->count = last - panel->stretches + 1;
	return true;
}

static void lay_out(struct panel *panel)
{
	double shown_ns = 0, x = LEFT;

	for (size_t i = 0; i < panel->count; i++)
		shown_ns += (double)(panel->stretches[i].end_ns - panel->stretches[i].start_ns);
	panel->pixels_per_ns = (double)(PLOT - CUT * (panel->count - 1)) / MAX(shown_ns, 1);
	for (size_t i = 0; i < panel->count; i++) {
		struct stretch *stretch = &panel->stretches[i];

		stretch->x = x;
		x += (double)(stretch->end_ns - stretch->start_ns) * panel->pixels_per_ns + CUT;
	}
}

static struct panel whole_run(const struct timeline *timeline)
{
	g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(struct stretch));
	struct panel panel = {};
	double gap_ns = 1;

	for (guint i = 0; i < timeline->lanes->len; i++) {
		const struct lane *lane = timeline->lanes->pdata[i];

		for (guint j = 0; lane->kind == LANE_QUEUE && j < lane->bars->len; j++) {
			const struct bar *bar = &g_array_index(lane->bars, struct bar, j);
			struct stretch job = { bar->start_ns, bar->end_ns, 0 };

			g_array_append_val(jobs, job);
			/* A gap is worth cutting if it is a twentieth of the work. */
			gap_ns += (double)(bar->end_ns - bar->start_ns) / 20;
		}
	}
	g_array_sort(jobs, stretch_order);
	while (!join_jobs(&panel, jobs, gap_ns))
		gap_ns *= 2;
	lay_out(&panel);
	return panel;
}

static void draw_whole_run(struct picture *picture)
{
	GPtrArray *lanes = picture->timeline->lanes;
	struct lane **lane = (struct lane **)lanes->pdata;
	struct panel panel = whole_run(picture->timeline);
	bool processes = lane[0]->pid != lane[lanes->len - 1]->pid;
	g_autofree char *chip = format_chip(&picture->timeline->chip);
	guint shown = 0, alike = 0;
	int top;

	if (picture->timeline->chip.timing.clock_hz)
		picture_heading(picture, "The whole run", chip);
	else
		picture_heading(picture, "The whole run",
				panel.count > 1 ? "idle time is cut out at the dashed lines" : "");
	top = picture->y;
	for (guint i = 0; i < lanes->len && shown < MAX_LANES; i++) {
		/* Many queues must not crowd the cores out. */
		alike = i && lane[i]->kind == lane[i - 1]->kind ? alike + 1 : 0;
		if (alike >= MAX_LANES / 4)
			continue;
		if (processes && (!i || lane[i]->pid != lane[i - 1]->pid)) {
			picture_text(picture, MARGIN, picture->y, "font-style='italic'",
				     "process %u", lane[i]->pid);
			picture->y += LINE;
		}
		draw_lane(picture, &panel, lane[i]);
		shown++;
	}
	draw_axis(picture, &panel, top);
	if (shown < lanes->len)
		picture_note(picture, "Further lanes are left out. A .json file has them all.");
}

static bool shows(const struct lane *lane, const struct trace_job *job)
{
	return lane->kind >= LANE_COMPUTE && lane->pid == job->pid && lane->device == job->device;
}

/* The time that @wanted bars take in the middle of a launch, in the fullest lane of their kind. */
static struct stretch middle_of(const struct timeline *timeline, const struct trace_job *job,
				enum lane_kind kind, guint wanted)
{
	struct stretch best = {};
	guint most = wanted;

	for (guint i = 0; i < timeline->lanes->len; i++) {
		const struct lane *lane = timeline->lanes->pdata[i];
		const struct bar *bars = (struct bar *)lane->bars->data;
		guint first = 0, count = 0;

		if (lane->kind != kind || !shows(lane, job))
			continue;
		for (guint j = 0; j < lane->bars->len; j++) {
			if (bars[j].job == job && !count++)
				first = j;
		}
		if (count <= most)
			continue;
		most = count;
		first += (count - wanted) / 2;
		best.start_ns = bars[first].start_ns;
		best.end_ns = bars[first + wanted - 1].end_ns;
	}
	return best;
}

static uint64_t length_of(struct stretch stretch)
{
	return stretch.end_ns - stretch.start_ns;
}

/* Enough copies and enough turns at computing to show the pattern, or else the whole launch. */
static struct stretch close_up(const struct timeline *timeline, const struct trace_job *job)
{
	struct stretch copies = middle_of(timeline, job, LANE_DMA, CLOSE_UP_BARS);
	struct stretch turns = middle_of(timeline, job, LANE_COMPUTE, CLOSE_UP_BARS);

	if (length_of(copies) || length_of(turns))
		return length_of(copies) > length_of(turns) ? copies : turns;
	return (struct stretch){ job->start_ns - timeline->origin_ns,
				 job->end_ns - timeline->origin_ns, 0 };
}

static bool are_comparable(const struct kernel *a, const struct kernel *b)
{
	uint64_t first = a->time_ns / MAX(a->launches, 1),
		 second = b->time_ns / MAX(b->launches, 1);

	return MAX(first, second) / SHARED_SCALE <= MIN(first, second);
}

static void draw_kernel(struct picture *picture, const struct kernel *kernel, struct stretch window)
{
	g_autofree char *time = format_time((double)kernel->time_ns / (double)kernel->launches);
	g_autofree char *hidden = format_hidden(kernel);
	g_autofree char *remark = g_strdup_printf("%s a launch; %s%s; bound by %s", time,
						  kernel->totals.copy_ns ? hidden : "no copies",
						  kernel->totals.copy_ns ? " of copy time hidden" :
									   "",
						  kernel_bound_words(kernel));
	struct panel panel = { .stretches = { window }, .count = 1 };
	GPtrArray *lanes = picture->timeline->lanes;

	lay_out(&panel);
	picture_heading(picture, kernel->label, remark);
	for (guint i = 0, shown = 0; i < lanes->len && shown < CLOSE_UP_LANES; i++) {
		if (shows(lanes->pdata[i], kernel->example)) {
			draw_lane(picture, &panel, lanes->pdata[i]);
			shown++;
		}
	}
	draw_axis(picture, &panel, 0);
}

static void draw_kernels(struct picture *picture)
{
	GPtrArray *all = picture->timeline->kernels;
	const struct kernel *kernels[MAX_CLOSE_UPS];
	struct stretch windows[MAX_CLOSE_UPS];
	size_t count = 0;

	for (guint i = 0; i < all->len && count < MAX_CLOSE_UPS; i++) {
		kernels[count] = all->pdata[i];
		if (kernels[count]->example) {
			windows[count] = close_up(picture->timeline, kernels[count]->example);
			count++;
		}
	}
	for (size_t i = 0; i < count; i++) {
		struct stretch window = windows[i];
		size_t pace = i;

		/* The one that stalls the most has the pattern that sets the scale. */
		for (size_t j = 0; j < count; j++) {
			if (are_comparable(kernels[i], kernels[j]) &&
			    kernels[j]->totals.stall_ns > kernels[pace]->totals.stall_ns)
				pace = j;
		}
		window.end_ns = window.start_ns + length_of(windows[pace]);
		draw_kernel(picture, kernels[i], window);
	}
	if (count < all->len)
		picture_note(picture, "Further kernels are not shown up close.");
}

static void draw_legend(struct picture *picture)
{
	static const char *const entries[][2] = {
		{ LAUNCH_COLOUR, "kernel launch" },  { TRANSFER_COLOUR, "copy or fill" },
		{ COMPUTE_COLOUR, "core computes" }, { STALL_COLOUR, "core waits" },
		{ DMA_COLOUR, "DMA unit copies" },   { LOAD_COLOUR, "core waits for loads" },
	};
	/* Only chip time has the last. */
	size_t count = G_N_ELEMENTS(entries) - !picture->timeline->chip.timing.clock_hz;
	double x = LEFT;

	for (size_t i = 0; i < count; i++) {
		box(picture, x, BAR, entries[i][0], 1);
		picture_text(picture, x + LINE, picture->y, "", "%s", entries[i][1]);
		x += 2 * LINE + CHARACTER * (double)strlen(entries[i][1]);
	}
	picture->y += LINE + 8;
}

void write_svg(const struct timeline *timeline, FILE *out)
{
	g_autoptr(GString) body = g_string_new("");
	struct picture picture = { timeline, body, MARGIN };

	if (timeline->sweep && timeline->sweep->kernels->len)
		draw_sweep(&picture);
	if (timeline->lanes->len) {
		draw_legend(&picture);
		draw_whole_run(&picture);
		draw_kernels(&picture);
	}
	for (guint i = 0; i < timeline->notes->len; i++)
		picture_note(&picture, timeline->notes->pdata[i]);

	fprintf(out,
		"<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' font-family='sans-serif' font-size='12'>\n"
		"<title>Ferry timeline</title>\n<rect width='100%%' height='100%%' fill='white'/>\n%s</svg>\n",
		WIDTH, picture.y, WIDTH, picture.y, body->str);
}
