// SPDX-License-Identifier: MIT
/* The Chrome trace format. Events are written one by one, as a tree of them would be huge. */
#include <inttypes.h>
#include <json.h>

#include "timeline.h"

#define FORMAT_VERSION 1
#define NS_PER_US 1000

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

static struct json_object *describe_kernel(const struct kernel *kernel)
{
	struct json_object *object = json_object_new_object();

	json_object_object_add(object, "name", json_object_new_string(kernel->name));
	add_number(object, "launches", kernel->launches);
	add_number(object, "time_ns", kernel->time_ns);
	add_number(object, "groups", kernel->totals.groups);
	add_number(object, "group_ns", kernel->totals.group_ns);
	add_number(object, "copies", kernel->totals.copies);
	add_number(object, "copy_bytes", kernel->totals.copy_bytes);
	add_number(object, "copy_ns", kernel->totals.copy_ns);
	add_number(object, "stall_ns", kernel->totals.stall_ns);
	add_number(object, "latency_stall_ns", kernel->totals.latency_stall_ns);
	json_object_object_add(object, "bound", json_object_new_string(kernel_bound(kernel)));
	return object;
}

static struct json_object *describe_run(const struct timeline *timeline)
{
	struct json_object *kernels = json_object_new_array(), *notes = json_object_new_array();
	struct json_object *run = json_object_new_object();

	for (guint i = 0; i < timeline->kernels->len; i++)
		json_object_array_add(kernels, describe_kernel(timeline->kernels->pdata[i]));
	for (guint i = 0; i < timeline->notes->len; i++)
		json_object_array_add(notes, json_object_new_string(timeline->notes->pdata[i]));
	add_number(run, "version", FORMAT_VERSION);
	json_object_object_add(run, "kernels", kernels);
	json_object_object_add(run, "notes", notes);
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
