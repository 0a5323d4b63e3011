/* SPDX-License-Identifier: MIT */
/* A run's records, as bars in lanes. */
#ifndef FERRY_TIMELINE_H
#define FERRY_TIMELINE_H

#include <glib.h>
#include <stdio.h>

#include "sweep.h"

#define NS_PER_US 1000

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
	/* A group's number or NO_GROUP in a compute lane, and otherwise bytes; 0 for a DMA stall. */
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

struct timeline {
	GPtrArray *lanes;
	/* The slowest first. */
	GPtrArray *kernels;
	struct kernel *kernel_by_slot[TRACE_KERNELS];
	uint64_t origin_ns;
	/* If it has a clock, all is in chip time. */
	struct ferry_chip_spec chip;
	/* Or NULL. */
	const struct sweep *sweep;
	/* Sentences about what was left out. */
	GPtrArray *notes;
};

/* In chip time, this moves the file's jobs to where they would be on the chip. */
struct timeline *timeline_new(struct trace_file *file, const struct sweep *sweep);
void timeline_free(struct timeline *timeline);
/* Valid UTF-8, with no control character. */
const char *bar_name(const struct timeline *timeline, const struct lane *lane,
		     const struct bar *bar);

/* Removing stalls below this share of the cores' time would gain little. */
#define NEGLIGIBLE_STALLS 0.1

static inline double share(uint64_t part, uint64_t whole)
{
	return whole ? (double)MIN(part, whole) / (double)whole : 0;
}

/* How often a kernel in chip time uses each byte that it fetches. */
static inline double kernel_reuse(const struct kernel *kernel)
{
	return (double)kernel->chip.used_bytes / (double)MAX(kernel->chip.fetched_bytes, 1);
}

enum bound {
	BOUND_UNKNOWN,
	BOUND_COMPUTE,
	BOUND_LOADS,
	BOUND_LATENCY,
	BOUND_BANDWIDTH,
	BOUND_MEMORY,
};

enum bound chip_bound(const struct timing_result *chip);

/* These return static text or a new string, as their types say. */
char *format_time(double ns);
char *format_hidden(const struct kernel *kernel);
const char *kernel_bound(const struct kernel *kernel);
const char *kernel_bound_words(const struct kernel *kernel);
char *format_chip(const struct ferry_chip_spec *chip);

void write_table(const struct timeline *timeline, FILE *out);
void write_report(const struct timeline *timeline, FILE *out);
void write_json(const struct timeline *timeline, FILE *out);
void write_svg(const struct timeline *timeline, FILE *out);

#endif /* FERRY_TIMELINE_H */
