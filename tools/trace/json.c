// SPDX-License-Identifier: MIT
/* The Chrome trace format. Events are written one by one, as a tree of them would be huge. */
#include <inttypes.h>
#include <json.h>

#include "timeline.h"

#define FORMAT_VERSION 1

static void write_value(FILE *out, struct json_object *value)
{
	fputs(json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN), out);
	json_object_put(value);
}

static void write_microseconds(FILE *out, const char *key, uint64_t ns)
{
	fprintf(out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ns / NS_PER_US, ns % NS_PER_US);
}

static void write_bar(FILE *out, const struct timeline *timeline, const struct lane *lane, guint id,
		      const struct bar *bar)
{
	fprintf(out, ",\n{\"ph\":\"X\",\"pid\":%u,\"tid\":%u,\"name\":", lane->pid, id);
	write_value(out, json_object_new_string(bar_name(timeline, lane, bar)));
	write_microseconds(out, "ts", bar->start_ns);
	write_microseconds(out, "dur", bar->end_ns - bar->start_ns);
	if (lane->kind != LANE_STALL && bar->value != NO_GROUP) {
		fprintf(out, ",\"args\":{\"%s\":%" PRIu64,
			lane->kind == LANE_COMPUTE ? "group" : "bytes", bar->value);
		if (bar->job->error)
			fprintf(out, ",\"error\":%d", bar->job->error);
		fputc('}', out);
	}
	fputc('}', out);
}

static void write_lane(FILE *out, const struct timeline *timeline, const struct lane *lane,
		       guint id)
{
	fprintf(out,
		"\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"thread_name\",\"args\":{\"name\":\"%s\"}},",
		lane->pid, id, lane->name);
	fprintf(out,
		"\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"thread_sort_index\",\"args\":{\"sort_index\":%u}}",
		lane->pid, id, id);
	for (guint i = 0; i < lane->bars->len; i++)
		write_bar(out, timeline, lane, id, &g_array_index(lane->bars, struct bar, i));
}

static void add_number(struct json_object *object, const char *key, uint64_t value)
{
	json_object_object_add(object, key, json_object_new_uint64(value));
}

static void add_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, json_object_new_string(text));
}

static struct json_object *describe_lines(const struct kernel *kernel)
{
	struct json_object *lines = json_object_new_array();

	for (guint i = 0; i < kernel->lines->len; i++) {
		const struct line *line = kernel->lines->pdata[i];
		struct json_object *object = json_object_new_object();

		add_number(object, "line", line->number);
		add_text(object, "text", line->text);
		json_object_object_add(object, "file",
				       *line->file ? json_object_new_string(line->file) : NULL);
		add_number(object, "time_ns", line->time_ns);
		json_object_array_add(lines, object);
	}
	return lines;
}

static void add_chip_time(struct json_object *object, const struct kernel *kernel)
{
	const struct timing_result *chip = &kernel->chip;

	json_object_object_add(object, "chip_time", json_object_new_boolean(kernel->is_timed));
	json_object_object_add(object, "approximate", json_object_new_boolean(!!chip->steers));
	add_text(object, "options", kernel->options);
	add_number(object, "global_bytes", chip->global_bytes);
	add_number(object, "scratchpad_bytes", kernel->scratchpad_bytes);
	add_number(object, "fetched_bytes", chip->fetched_bytes);
	add_number(object, "used_bytes", chip->used_bytes);
	add_number(object, "operations", chip->operations);
	add_number(object, "compute_ns", chip->compute_ns);
	add_number(object, "load_stall_ns", chip->load_latency_ns + chip->load_contention_ns);
	add_number(object, "memory_busy_ns", chip->memory_busy_ns);
	add_number(object, "local_copy_ns", chip->local_copy_ns);
	add_number(object, "double_buffered_ns", chip->double_buffered_ns);
	json_object_object_add(object, "lines", describe_lines(kernel));
}

/* Each key of a chip file, with sizes in bytes, times in nanoseconds, and so on. */
static struct json_object *describe_chip(const struct ferry_chip_spec *chip)
{
	g_autofree char *name = clean_text(chip->timing.name, sizeof(chip->timing.name));
	struct json_object *object = json_object_new_object();

	for (const struct ferry_chip_key *key = ferry_chip_keys; key->name; key++) {
		uint64_t value = ferry_chip_get_key(chip, key);
		const char *const *words = key->quantity.words;

		if (!key->quantity.expected)
			add_text(object, key->name, name);
		else if (!words)
			add_number(object, key->name, value);
		else if (value < g_strv_length((char **)words))
			add_text(object, key->name, words[value]);
	}
	return object;
}

static struct json_object *describe_sweep(const struct sweep *sweep)
{
	struct json_object *values = json_object_new_array(), *kernels = json_object_new_array();
	struct json_object *object = json_object_new_object();

	for (unsigned int column = 0; column < sweep->count; column++)
		json_object_array_add(values, json_object_new_string(sweep->values[column]));
	for (guint i = 0; i < sweep->kernels->len; i++) {
		const struct kernel *kernel = sweep->kernels->pdata[i];
		struct json_object *row = json_object_new_object(),
				   *times = json_object_new_array();

		for (unsigned int column = 0; column < sweep->count; column++)
			json_object_array_add(times, kernel->swept_ns[column] ?
							     json_object_new_uint64(
								     kernel->swept_ns[column]) :
							     NULL);
		add_text(row, "name", kernel->name);
		add_text(row, "options", kernel->options);
		json_object_object_add(row, "time_ns", times);
		json_object_array_add(kernels, row);
	}
	add_text(object, "key", sweep->key->name);
	json_object_object_add(object, "values", values);
	json_object_object_add(object, "kernels", kernels);
	return object;
}

static struct json_object *describe_kernel(const struct kernel *kernel, bool has_clock)
{
	struct json_object *object = json_object_new_object();

	add_text(object, "name", kernel->name);
	add_number(object, "launches", kernel->launches);
	add_number(object, "time_ns", kernel->time_ns);
	add_number(object, "groups", kernel->totals.groups);
	add_number(object, "group_ns", kernel->totals.group_ns);
	add_number(object, "copies", kernel->totals.copies);
	add_number(object, "copy_bytes", kernel->totals.copy_bytes);
	add_number(object, "copy_ns", kernel->totals.copy_ns);
	add_number(object, "stall_ns", kernel->totals.stall_ns);
	add_number(object, "latency_stall_ns", kernel->totals.latency_stall_ns);
	add_text(object, "bound", kernel_bound(kernel));
	if (has_clock)
		add_chip_time(object, kernel);
	return object;
}

static struct json_object *describe_run(const struct timeline *timeline)
{
	struct json_object *kernels = json_object_new_array(), *notes = json_object_new_array();
	struct json_object *run = json_object_new_object();
	bool has_clock = timeline->chip.timing.clock_hz;

	for (guint i = 0; i < timeline->kernels->len; i++)
		json_object_array_add(kernels,
				      describe_kernel(timeline->kernels->pdata[i], has_clock));
	for (guint i = 0; i < timeline->notes->len; i++)
		json_object_array_add(notes, json_object_new_string(timeline->notes->pdata[i]));
	add_number(run, "version", FORMAT_VERSION);
	json_object_object_add(run, "kernels", kernels);
	json_object_object_add(run, "notes", notes);
	if (has_clock)
		json_object_object_add(run, "chip", describe_chip(&timeline->chip));
	if (timeline->sweep)
		json_object_object_add(run, "sweep", describe_sweep(timeline->sweep));
	return run;
}

void write_json(const struct timeline *timeline, FILE *out)
{
	fputs("{\"traceEvents\":[", out);
	for (guint i = 0; i < timeline->lanes->len; i++) {
		fputs(i ? "," : "", out);
		write_lane(out, timeline, timeline->lanes->pdata[i], i + 1);
	}
	fputs("\n],\n\"displayTimeUnit\":\"ns\",\n\"otherData\":", out);
	write_value(out, describe_run(timeline));
	fputs("}\n", out);
}
