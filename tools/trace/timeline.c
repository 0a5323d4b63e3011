// SPDX-License-Identifier: MIT
/* From records to lanes. The traced program could write anything in them. */
#include "timeline.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>

#include "ferry_mailbox.h"

struct builder {
	struct timeline *timeline;
	GTree *lanes;
	uint64_t spans;
};

/* Queues, then engines, then each core's three lanes together. */
static int lane_order(const void *left, const void *right)
{
	const struct lane *a = left, *b = right;

	if (a->pid != b->pid || a->device != b->device)
		return ORDER(a->pid, b->pid) ?: ORDER(a->device, b->device);
	return ORDER(MIN(a->kind, LANE_COMPUTE), MIN(b->kind, LANE_COMPUTE)) ?:
		       ORDER(a->number, b->number)			     ?:
		       ORDER(a->kind, b->kind);
}

static struct lane *find_lane(struct builder *builder, const struct trace_job *job,
			      enum lane_kind kind, uint32_t number)
{
	static const char *const names[][2] = {
		[LANE_QUEUE] = { "queue", "" },		 [LANE_ENGINE] = { "copy engine", "" },
		[LANE_COMPUTE] = { "core", " compute" }, [LANE_STALL] = { "core", " stalls" },
		[LANE_DMA] = { "core", " DMA" },
	};
	struct lane key = {
		.pid = job->pid, .device = job->device, .kind = kind, .number = number
	};
	struct lane *lane = g_tree_lookup(builder->lanes, &key);
	g_autofree char *device = NULL;

	if (lane)
		return lane;
	device = job->device ? g_strdup_printf("device %u ", job->device) : g_strdup("");
	lane = g_memdup2(&key, sizeof(key));
	lane->name = g_strdup_printf("%s%s %u%s", device, names[kind][0], number, names[kind][1]);
	lane->bars = g_array_new(false, false, sizeof(struct bar));
	g_tree_insert(builder->lanes, lane, lane);
	return lane;
}

static void add_bar(struct builder *builder, struct lane *lane, struct bar bar)
{
	const struct trace_job *job = bar.job;

	bar.start_ns = CLAMP(bar.start_ns, job->start_ns, job->end_ns);
	bar.end_ns = CLAMP(bar.end_ns, bar.start_ns, job->end_ns) - builder->timeline->origin_ns;
	bar.start_ns -= builder->timeline->origin_ns;
	g_array_append_val(lane->bars, bar);
}

static int span_order(const void *left, const void *right)
{
	const struct ferry_span *a = left, *b = right;

	return ORDER(a->core, b->core)		       ?:
		       ORDER(a->start_ns, b->start_ns) ?:
							 ORDER(a->kind, b->kind);
}

static void add_compute(struct builder *builder, struct lane *lane, struct bar bar,
			uint64_t until_ns)
{
	bar.end_ns = MIN(bar.end_ns, until_ns);
	if (bar.start_ns < bar.end_ns)
		add_bar(builder, lane, bar);
}

/* A core computes for as much of a group as it does not stall. */
static void add_core(struct builder *builder, const struct trace_job *job,
		     const struct ferry_span *spans, size_t count)
{
	struct lane *compute = find_lane(builder, job, LANE_COMPUTE, spans->core);
	struct lane *stalls = find_lane(builder, job, LANE_STALL, spans->core);
	struct lane *dma = find_lane(builder, job, LANE_DMA, spans->core);
	struct bar rest = {};

	for (const struct ferry_span *span = spans; span < spans + count; span++) {
		struct bar bar = { span->start_ns, span->end_ns, span->value, job };

		if (span->kind == FERRY_SPAN_COPY) {
			add_bar(builder, dma, bar);
		} else if (span->kind == FERRY_SPAN_GROUP) {
			add_compute(builder, compute, rest, UINT64_MAX);
			rest = bar;
		} else if (span->kind == FERRY_SPAN_STALL) {
			add_bar(builder, stalls, bar);
			/* A group's own span comes last, so it may be the one that was left out. */
			if (bar.start_ns > rest.end_ns) {
				add_compute(builder, compute, rest, UINT64_MAX);
				rest = (struct bar){ bar.start_ns, spans[count - 1].start_ns,
						     NO_GROUP, job };
			}
			add_compute(builder, compute, rest, bar.start_ns);
			rest.start_ns = bar.end_ns;
		}
	}
	add_compute(builder, compute, rest, UINT64_MAX);
}

static void add_launch(struct builder *builder, const struct trace_file *file,
		       const struct trace_job *job)
{
	struct kernel *kernel = builder->timeline->kernel_by_slot[job->kernel];
	g_autofree struct ferry_span *spans = NULL;

	if (!job->spans || (uint64_t)job->first_span + job->spans > TRACE_SPANS ||
	    builder->spans + job->spans > TRACE_SPANS)
		return;
	builder->spans += job->spans;
	if (!kernel->example || job->spans >= kernel->example->spans)
		kernel->example = job;

	spans = g_memdup2(&file->spans[job->first_span], job->spans * sizeof(*spans));
	qsort(spans, job->spans, sizeof(*spans), span_order);
	for (size_t first = 0, end = 0; first < job->spans && spans[first].core < FERRY_MAX_CORES;
	     first = end) {
		while (end < job->spans && spans[end].core == spans[first].core)
			end++;
		add_core(builder, job, spans + first, end - first);
	}
}

static bool is_sound(const struct timeline *timeline, const struct trace_job *job)
{
	if (job->kind == TRACE_LAUNCH &&
	    (job->kernel >= TRACE_KERNELS || !timeline->kernel_by_slot[job->kernel]))
		return false;
	return job->kind != TRACE_NONE && job->kind < TRACE_KINDS && job->start_ns &&
	       job->start_ns <= job->end_ns;
}

static void add_job(struct builder *builder, const struct trace_file *file,
		    const struct trace_job *job)
{
	struct bar bar = { job->start_ns, job->end_ns, job->bytes, job };

	add_bar(builder, find_lane(builder, job, LANE_QUEUE, job->queue), bar);
	for (int engine = -1; (engine = g_bit_nth_lsf(job->engines, engine)) >= 0;)
		add_bar(builder, find_lane(builder, job, LANE_ENGINE, engine), bar);
	if (job->kind == TRACE_LAUNCH)
		add_launch(builder, file, job);
}

static int bar_order(const void *left, const void *right)
{
	const struct bar *a = left, *b = right;

	return ORDER(a->start_ns, b->start_ns) ?: ORDER(a->end_ns, b->end_ns);
}

/* Viewers drop bars that overlap, so a transfer starts where the one before it ends. */
static gboolean finish_lane(void *key, void *value, void *lanes)
{
	struct lane *lane = value;
	uint64_t busy_until = 0;

	g_array_sort(lane->bars, bar_order);
	for (guint i = 0; i < lane->bars->len; i++) {
		struct bar *bar = &g_array_index(lane->bars, struct bar, i);

		bar->start_ns = MAX(bar->start_ns, busy_until);
		bar->end_ns = MAX(bar->end_ns, busy_until);
		busy_until = bar->end_ns;
	}
	g_ptr_array_add(lanes, lane);
	return false;
}

static void lane_free(void *data)
{
	struct lane *lane = data;

	g_array_unref(lane->bars);
	g_free(lane->name);
	g_free(lane);
}

static void add_notes(struct timeline *timeline, const struct trace_file *file, uint64_t kept)
{
	uint64_t spans = 0;

	for (size_t slot = 0; slot < TRACE_KERNELS; slot++)
		spans += file->kernels[slot].totals.spans;
	if (!file->job_count && !file->untimed_launches)
		g_ptr_array_add(timeline->notes,
				g_strdup("The program finished no job on a Ferry device."));
	if (file->job_count > TRACE_JOBS)
		g_ptr_array_add(timeline->notes,
				g_strdup_printf("Left out of the timeline: the last %" PRIu64
						" of %" PRIu64 " jobs. The table counts them all.",
						file->job_count - TRACE_JOBS, file->job_count));
	if (spans > kept)
		g_ptr_array_add(timeline->notes,
				g_strdup_printf("Left out of the timeline: %" PRIu64
						" of the cores' %" PRIu64
						" spans. The table counts them all.",
						spans - kept, spans));
	if (file->blind_launches)
		g_ptr_array_add(
			timeline->notes,
			g_strdup_printf("Left out: all but the time of %" PRIu64
					" launches, for lack of device memory; raise --memory.",
					file->blind_launches));
}

static void add_chip_notes(struct timeline *timeline, const struct trace_file *file)
{
	const struct sweep *sweep = timeline->sweep;

	for (guint i = 0; file->timing.clock_hz && i < timeline->kernels->len; i++) {
		const struct kernel *kernel = timeline->kernels->pdata[i];

		if (!kernel->is_timed)
			g_ptr_array_add(
				timeline->notes,
				g_strdup_printf(
					"The time of %s is the host's. For chip time, give --chip to \"ferry compile\" too, and do not check or debug it.",
					kernel->label));
	}
	if (file->untimed_launches)
		g_ptr_array_add(timeline->notes,
				g_strdup_printf("Left out: %" PRIu64 " launches that failed.",
						file->untimed_launches));
	if (sweep && !sweep->key->replayable)
		g_ptr_array_add(
			timeline->notes,
			g_strdup_printf(
				"The program ran once for each value of %s, which no replay can vary.",
				sweep->key->name));
}

static int job_order(const void *left, const void *right)
{
	const struct trace_job *a = *(struct trace_job *const *)left,
			       *b = *(struct trace_job *const *)right;

	return ORDER(a->start_ns, b->start_ns) ?: ORDER(a, b);
}

/*
 * The host's own time says nothing about the chip. So each device's jobs go end to end, in the
 * order in which they started, and a copy or a fill takes what the memory's bandwidth allows.
 */
static void move_to_chip_time(const struct timeline *timeline, struct trace_file *file)
{
	g_autoptr(GHashTable) ends = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GPtrArray) jobs = g_ptr_array_new();
	uint32_t mbps = file->timing.memory_bandwidth_mbps;
	uint64_t moved_spans = 0;

	for (size_t i = 0; i < MIN(file->job_count, TRACE_JOBS); i++) {
		if (is_sound(timeline, &file->jobs[i]))
			g_ptr_array_add(jobs, &file->jobs[i]);
	}
	g_ptr_array_sort(jobs, job_order);

	for (guint i = 0; i < jobs->len; i++) {
		struct trace_job *job = jobs->pdata[i];
		uint64_t *end_ns = g_hash_table_lookup(ends, GUINT_TO_POINTER(job->device)), shift;

		if (!end_ns) {
			/* No sound job starts at 0. */
			end_ns = g_memdup2(&(uint64_t){ 1 }, sizeof(*end_ns));
			g_hash_table_insert(ends, GUINT_TO_POINTER(job->device), end_ns);
		}
		if (job->kind != TRACE_LAUNCH) {
			job->end_ns = job->start_ns + (mbps ? job->bytes * NS_PER_US / mbps : 0);
			job->engines = 0;
		}
		shift = *end_ns - job->start_ns;
		job->start_ns += shift;
		job->end_ns += shift;
		*end_ns = job->end_ns;
		for (uint64_t at = job->first_span;
		     at < MIN((uint64_t)job->first_span + job->spans, TRACE_SPANS) &&
		     moved_spans++ < TRACE_SPANS;
		     at++) {
			file->spans[at].start_ns += shift;
			file->spans[at].end_ns += shift;
		}
	}
}

struct timeline *timeline_new(struct trace_file *file, const struct sweep *sweep)
{
	struct timeline *timeline = g_new0(struct timeline, 1);
	struct builder builder = { .timeline = timeline, .lanes = g_tree_new(lane_order) };
	const struct trace_job *end = file->jobs + MIN(file->job_count, TRACE_JOBS);

	timeline->lanes = g_ptr_array_new_with_free_func(lane_free);
	timeline->kernels = kernels_read(file, timeline->kernel_by_slot);
	timeline->notes = g_ptr_array_new_with_free_func(g_free);
	timeline->origin_ns = UINT64_MAX;
	timeline->chip = (struct ferry_chip_spec){ .info = file->info, .timing = file->timing };
	timeline->sweep = sweep;
	if (file->timing.clock_hz)
		move_to_chip_time(timeline, file);

	for (const struct trace_job *job = file->jobs; job < end; job++) {
		if (is_sound(timeline, job))
			timeline->origin_ns = MIN(timeline->origin_ns, job->start_ns);
	}
	for (const struct trace_job *job = file->jobs; job < end; job++) {
		if (is_sound(timeline, job))
			add_job(&builder, file, job);
	}
	g_tree_foreach(builder.lanes, finish_lane, timeline->lanes);
	g_tree_unref(builder.lanes);
	add_notes(timeline, file, builder.spans);
	add_chip_notes(timeline, file);
	return timeline;
}

void timeline_free(struct timeline *timeline)
{
	g_ptr_array_unref(timeline->lanes);
	g_ptr_array_unref(timeline->kernels);
	g_ptr_array_unref(timeline->notes);
	g_free(timeline);
}

const char *bar_name(const struct timeline *timeline, const struct lane *lane,
		     const struct bar *bar)
{
	static const char *const transfers[TRACE_KINDS] = {
		[TRACE_TO_DEVICE] = "copy to device",
		[TRACE_TO_HOST] = "copy to host",
		[TRACE_COPY] = "copy",
		[TRACE_FILL] = "fill",
	};

	if (lane->kind == LANE_STALL)
		return bar->value ? "load stall" : "stall";
	if (lane->kind == LANE_DMA)
		return "copy";
	return transfers[bar->job->kind] ?: timeline->kernel_by_slot[bar->job->kernel]->label;
}
