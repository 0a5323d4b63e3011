// SPDX-License-Identifier: MIT
/* What "ferry trace" gets of a launch in chip time. */
#include <stdio.h>

#include "chip_file.h"
#include "counted.h"
#include "trace.h"

static struct trace_kernel *kernel_of(struct job *job)
{
	const struct timing_table *table = &job->counted->table;

	job->trace.kernel = trace_find_kernel(job->name, table->strings + table->head->options,
					      table->head->build | TRACE_BUILD_TIMED);
	return &trace_file->kernels[job->trace.kernel];
}

/* The command has checked the settings, but the program can overwrite them. */
static unsigned int add_sweep(struct timing_run *runs)
{
	unsigned int count = 0;

	for (; count < MIN(trace_file->sweep_count, TRACE_SWEEP_VALUES); count++) {
		struct ferry_chip_spec spec = { .info = runs[0].info, .timing = runs[0].timing };
		char setting[TRACE_SETTING_SIZE], *message = NULL;

		snprintf(setting, sizeof(setting), "%.*s", TRACE_SETTING_SIZE - 1,
			 trace_file->sweep[count]);
		if (!ferry_chip_set(&spec, setting, &message) || !spec.timing.clock_hz) {
			free(message);
			break;
		}
		runs[1 + count] = (struct timing_run){ .info = spec.info, .timing = spec.timing };
	}
	return count;
}

unsigned int trace_timed_begin(struct job *job, struct timing_run *runs)
{
	uint64_t room = trace_span_room(kernel_of(job));

	runs[0].predicts = true;
	runs[0].line_ns = calloc(job->counted->table.head->lines, sizeof(*runs[0].line_ns));
	runs[0].spans = room ? malloc(room * sizeof(*runs[0].spans)) : NULL;
	runs[0].span_room = runs[0].spans ? room : 0;
	return 1 + add_sweep(runs);
}

/* A race can enter a kernel's lines twice, and the reader adds those up. */
static uint64_t enter_lines(struct counted_kernel *kernel, uint32_t slot)
{
	const struct timing_table *table = &kernel->table;
	uint64_t first;

	if (kernel->first_line)
		return kernel->first_line - 1;
	first = trace_add(&trace_file->line_count, table->head->lines);
	for (uint64_t i = 0; i < table->head->lines && first + i < TRACE_LINES; i++) {
		struct trace_line *line = &trace_file->lines[first + i];

		snprintf(line->file, sizeof(line->file), "%s",
			 table->strings + table->lines[i].file);
		snprintf(line->text, sizeof(line->text), "%s",
			 table->strings + table->lines[i].text);
		line->number = table->lines[i].number;
		line->kernel = slot;
	}
	kernel->first_line = first + 1;
	return first;
}

static void add_lines(struct job *job, const uint64_t *line_ns)
{
	uint64_t first = enter_lines(job->counted, job->trace.kernel);

	for (uint64_t i = 0; i < job->counted->table.head->lines && first + i < TRACE_LINES; i++)
		trace_add(&trace_file->lines[first + i].time_ns, line_ns[i]);
}

static void record(struct accel_queue *queue, struct job *job, struct timing_run *runs,
		   unsigned int count)
{
	struct trace_kernel *kernel = &trace_file->kernels[job->trace.kernel];
	struct trace_build *build = &trace_file->builds[job->trace.kernel];
	const struct timing_result *result = &runs[0].result;
	const struct ferry_launch *packet = job->packets;
	uint64_t spans = MIN(result->totals.spans, runs[0].span_room);
	struct trace_job record = {
		.start_ns = job->fence->start_ns,
		.end_ns = job->fence->end_ns,
		.bytes = result->totals.copy_bytes,
		.kernel = job->trace.kernel,
	};

	trace_add(&kernel->launches, 1);
	trace_add(&kernel->time_ns, result->time_ns);
	trace_add_totals(&kernel->totals, &result->totals);
	trace_add_result(&build->chip, result);
	build->scratchpad_bytes = MAX(build->scratchpad_bytes, packet->scratchpad_bytes);
	for (unsigned int i = 1; i < count; i++)
		trace_add(&build->swept_ns[i - 1], runs[i].result.time_ns);
	if (runs[0].line_ns)
		add_lines(job, runs[0].line_ns);

	for (uint64_t i = 0; i < spans; i++) {
		runs[0].spans[i].start_ns += record.start_ns;
		runs[0].spans[i].end_ns += record.start_ns;
	}
	trace_keep_spans(&record, runs[0].spans, spans);
	trace_add_job(queue, &record, TRACE_LAUNCH);
}

void trace_timed_end(struct accel_queue *queue, struct job *job, struct timing_run *runs,
		     unsigned int count, int error)
{
	if (error)
		trace_add(&trace_file->untimed_launches, 1);
	else
		record(queue, job, runs, count);
	trace_flush();
	free(runs[0].line_ns);
	free(runs[0].spans);
}
