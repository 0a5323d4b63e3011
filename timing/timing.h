/* SPDX-License-Identifier: MIT */
#ifndef FERRY_TIMING_H
#define FERRY_TIMING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ferry_count.h"

/**
 * DOC: Timing
 *
 * The steps of a counted launch and a chip go in, and times come out. This reads
 * no clock and does no I/O, so the same input gives the same nanoseconds. It
 * trusts neither tables nor steps. It takes the steps as they come, and keeps
 * only those of the groups that are on the chip's cores or ahead of their turn.
 *
 * Calls between its files go one way. From the lowest: ``table.c`` checks a
 * kernel's table, ``stream.c`` puts groups in order, ``price.c`` and ``plan.c``
 * turn a group's steps into tasks for one chip, ``overlap.c`` rewrites those for
 * double buffering, ``share.c`` divides the memory's bandwidth, ``replay.c`` runs
 * the tasks, ``result.c`` sums up, and ``launch.c`` joins them all.
 */

/* The most copies, waits and stretches of work in one group. */
#define TIMING_MAX_TASKS (1U << 23)

/* The most bytes of steps that wait for an earlier group. */
#define TIMING_MAX_PENDING_BYTES (1ULL << 30)

/**
 * struct timing_table - A kernel's table that has been checked. It points into the caller's bytes.
 * @head: Its start.
 * @terms: Its terms.
 * @lines: Its lines.
 * @strings: Its strings.
 */
struct timing_table {
	const struct ferry_count_table *head;
	const struct ferry_term *terms;
	const struct ferry_count_line *lines;
	const char *strings;
};

/**
 * timing_table_read() - Check a kernel's table.
 * @table: Takes its parts.
 * @data: Bytes that start with it, aligned to 4.
 * @size: Their number.
 *
 * Return: The table's size, or 0 if it is damaged or of another version.
 */
size_t timing_table_read(struct timing_table *table, const void *data, size_t size);

/**
 * struct timing_result - What a launch took. Every field can be summed over launches.
 * @time_ns: From its start to the end of its last group.
 * @totals: As the cores would have traced it. The time of the groups is that
 *	of all lines together, and the stalls are those for the DMA units.
 * @operations: The operations, with one for each element of a vector.
 * @compute_ns: The cores' time for those, and for starting groups and copies.
 * @load_latency_ns: The time that they waited for their own loads and stores.
 * @load_contention_ns: How much longer those took because memory is shared.
 * @dma_transfer_ns: The time that the DMA units need to move their bytes.
 * @dma_contention_ns: How much longer they took because memory is shared.
 * @memory_busy_ns: The time that the shared memory needs for all that it moved.
 * @global_bytes: What the cores' own loads and stores asked of device memory.
 * @fetched_bytes: What memory delivered to the cores and the DMA units, in whole bursts.
 * @used_bytes: What the cores' loads took from device memory and the scratchpads.
 * @steers: The atomic and volatile reads of device memory whose result was used.
 *	With any, the groups may have shared out the work as the host ran them.
 * @double_buffered_ns: What @time_ns would be with double buffering.
 * @local_copy_ns: What it would be at best, if each group copied what it touches.
 */
struct timing_result {
	uint64_t time_ns;
	struct ferry_trace totals;
	uint64_t operations;
	uint64_t compute_ns;
	uint64_t load_latency_ns;
	uint64_t load_contention_ns;
	uint64_t dma_transfer_ns;
	uint64_t dma_contention_ns;
	uint64_t memory_busy_ns;
	uint64_t global_bytes;
	uint64_t fetched_bytes;
	uint64_t used_bytes;
	uint64_t steers;
	uint64_t double_buffered_ns;
	uint64_t local_copy_ns;
};

/**
 * struct timing_run - One replay of a launch.
 * @info: The chip's cores, scratchpad and DMA units.
 * @timing: The rest of it. Its burst and its cache must be those that were counted with.
 * @predicts: Whether to find the times that rewriting the kernel would give.
 * @spans: Takes the first spans, with times from the launch's start; or NULL.
 * @span_room: The length of @spans.
 * @line_ns: Takes the cores' time for each line of the table; or NULL.
 * @result: Takes the rest.
 */
struct timing_run {
	struct ferry_chip_info info;
	struct ferry_chip_timing timing;
	bool predicts;
	struct ferry_span *spans;
	uint64_t span_room;
	uint64_t *line_ns;
	struct timing_result result;
};

/**
 * struct timing_grid - A launch's groups.
 * @groups: Their number in each dimension.
 * @local_size: Their work-items in each dimension.
 * @last_size: The same for the last in each dimension, or 0 if that is no smaller.
 */
struct timing_grid {
	uint64_t groups[3];
	uint32_t local_size[3];
	uint32_t last_size[3];
};

struct timing_launch;

/**
 * timing_begin() - Start to replay a launch, on one chip or several.
 * @table: Its kernel's table.
 * @grid: Its groups.
 * @runs: The chips, which have a clock. They and @table must last until timing_end().
 * @count: The length of @runs.
 *
 * Return: The launch, or NULL if memory ran out.
 */
struct timing_launch *timing_begin(const struct timing_table *table, const struct timing_grid *grid,
				   struct timing_run *runs, unsigned int count);

/**
 * timing_feed() - Take the next bytes of the cores' ring.
 * @launch: The launch.
 * @data: The bytes, which may start and end anywhere.
 * @size: Their number.
 */
void timing_feed(struct timing_launch *launch, const void *data, size_t size);

/**
 * timing_advance() - Replay until the next group has started, and free its steps.
 * @launch: The launch.
 *
 * Return: false if that group's steps have not all been fed, or after an error.
 */
bool timing_advance(struct timing_launch *launch);

/**
 * timing_end() - Finish the replays, fill in their results, and free the launch.
 * @launch: The launch.
 *
 * Return: 0; or -ENOMEM, -E2BIG past a limit above, or -EINVAL if the steps are damaged or incomplete.
 */
int timing_end(struct timing_launch *launch);

#endif /* FERRY_TIMING_H */
