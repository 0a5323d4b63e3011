/* SPDX-License-Identifier: MIT */
/* A run's records, as bars in lanes. */
#ifndef FERRY_TIMELINE_H
#define FERRY_TIMELINE_H

#include <glib.h>
#include <stdio.h>

#include "accel_trace.h"

enum lane_kind {
	LANE_QUEUE,
	LANE_ENGINE,
	LANE_COMPUTE,
	LANE_STALL,
	LANE_DMA,
};

#define NO_GROUP UINT64_MAX

/* Times count from the start of the first job. */
struct bar {
	uint64_t start_ns;
	uint64_t end_ns;
	/* A group's number or NO_GROUP in a compute lane, and otherwise bytes. */
	uint64_t value;
	const struct trace_job *job;
};

struct lane {
	uint32_t pid;
	uint32_t device;
	enum lane_kind kind;
	uint32_t number;
	char *name;
	/* In order, and with no overlap. */
	GArray *bars;
};

struct kernel {
	char *name;
	uint64_t launches;
	uint64_t time_ns;
	struct ferry_trace totals;
	/* The launch to show up close: the last of those that have the most spans. */
	const struct trace_job *example;
};

struct timeline {
	GPtrArray *lanes;
	/* The slowest first. */
	GPtrArray *kernels;
	struct kernel *kernel_by_slot[TRACE_KERNELS];
	uint64_t origin_ns;
	/* Sentences about what was left out. */
	GPtrArray *notes;
};

struct timeline *timeline_new(const struct trace_file *file);
void timeline_free(struct timeline *timeline);
/* Valid UTF-8, with no control character. */
const char *bar_name(const struct timeline *timeline, const struct lane *lane,
		     const struct bar *bar);

/* These return static text or a new string, as their types say. */
char *format_time(double ns);
char *format_hidden(const struct kernel *kernel);
const char *kernel_bound(const struct kernel *kernel);

void write_table(const struct timeline *timeline, FILE *out);
void write_json(const struct timeline *timeline, FILE *out);
void write_svg(const struct timeline *timeline, FILE *out);

#endif /* FERRY_TIMELINE_H */
