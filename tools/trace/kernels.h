/* SPDX-License-Identifier: MIT */
/* A run's records, summed for each kernel. */
#ifndef FERRY_TRACE_KERNELS_H
#define FERRY_TRACE_KERNELS_H

#include <glib.h>

#include "accel_trace.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* All strings here are valid UTF-8, with no control character. */
struct line {
	char *file;
	char *text;
	uint32_t number;
	uint64_t time_ns;
};

/**
 * struct kernel - One row of the table.
 * @key: What tells it from all others, in this run and in another of the same program.
 * @name: Its name in the source.
 * @label: That name, and what tells it from the other builds that have it.
 * @launches: Its launches.
 * @time_ns: Their time.
 * @totals: What the cores did in them.
 * @example: The launch to show up close: the last of those that have the most spans.
 * @is_timed: Whether its times are chip time. The rest is only for such a kernel.
 * @options: The options that its program was built with.
 * @scratchpad_bytes: The most scratchpad that a group needed.
 * @chip: What the replays found.
 * @lines: Each &struct line that took any time, the slowest first.
 * @swept_ns: Its time with each value of the sweep, or 0 if it did not run with that.
 */
struct kernel {
	char *key;
	char *name;
	char *label;
	uint64_t launches;
	uint64_t time_ns;
	struct ferry_trace totals;
	const struct trace_job *example;

	bool is_timed;
	char *options;
	uint64_t scratchpad_bytes;
	struct timing_result chip;
	GPtrArray *lines;
	uint64_t swept_ns[TRACE_SWEEP_VALUES];
};

/* The kernels, the slowest first. @by_slot takes the one that each of the file's belongs to. */
GPtrArray *kernels_read(const struct trace_file *file, struct kernel *by_slot[TRACE_KERNELS]);

/* Give each of a list of kernels its label. */
void kernels_label(GPtrArray *kernels);

/* A copy of text that a program has recorded, in at most @size bytes. */
char *clean_text(const char *text, size_t size);

#endif /* FERRY_TRACE_KERNELS_H */
