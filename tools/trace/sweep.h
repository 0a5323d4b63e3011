/* SPDX-License-Identifier: MIT */
/* --sweep: each kernel's chip time for several values of one key. */
#ifndef FERRY_TRACE_SWEEP_H
#define FERRY_TRACE_SWEEP_H

#include "chip_file.h"
#include "kernels.h"

/**
 * struct sweep - A sweep.
 * @key: The key.
 * @values: Its values, as the user typed them.
 * @count: Their number.
 * @chips: The chip with each.
 * @kernels: The kernels that ran with any, in which &kernel.swept_ns is filled in.
 * @runs: The list of kernels from each run of the program, which own those.
 */
struct sweep {
	const struct ferry_chip_key *key;
	GStrv values;
	unsigned int count;
	struct ferry_chip_spec chips[TRACE_SWEEP_VALUES];
	GPtrArray *kernels;
	GPtrArray *runs;
};

/* Read the option's value, or fail. */
struct sweep *sweep_new(const char *text);
void sweep_free(struct sweep *sweep);

/* Ask the first run to replay its launches with each value, if that can serve. */
void sweep_request(const struct sweep *sweep, struct trace_file *file);

/* Whether the program has to run again for the value with this index. */
bool sweep_needs_run(const struct sweep *sweep, unsigned int index);

/* Take what the first run tells, or what the run for one value does. */
void sweep_add_first(struct sweep *sweep, const struct trace_file *file);
void sweep_add_run(struct sweep *sweep, const struct trace_file *file, unsigned int index);

#endif /* FERRY_TRACE_SWEEP_H */
