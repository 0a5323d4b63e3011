// SPDX-License-Identifier: MIT
/* Writes down each group's steps. A core collects them, and sends many to the ring at a time. */
#include <string.h>

#include "arena.h"
#include "core.h"
#include "count.h"
#include "descriptor.h"

#define SEND_BYTES (16UL << 10)

/* What may be staged beyond that: a step with every counter, and the start of a piece. */
#define SPARE_BYTES                                                       \
	(sizeof(struct ferry_step) + FERRY_MAX_COUNTERS * sizeof(__u64) + \
	 sizeof(struct ferry_piece))

#define MAX_COUNT ((1ULL << FERRY_COUNT_SHIFT) - 1)

void count_init(struct counting *counting)
{
	counting->counts = arena_alloc_for_kernels(sizeof(*counting->counts));
	counting->staged = arena_alloc(SEND_BYTES + SPARE_BYTES);
	cache_init(&counting->cache);
	cache_init(&counting->footprint);
}

/* Writes the counters that are not 0 to @out, and clears them. Returns their number. */
static __u32 take_counts(struct ferry_counts *counts, __u64 *out)
{
	const __u32 marks = howmany(MIN(counts->used, FERRY_MAX_COUNTERS), FERRY_LINE_COUNTERS);
	__u32 taken = 0;
	__u64 word;

	/* Few have changed, so look at eight marks at a time. */
	for (__u32 first = 0; first < marks; first += sizeof(word)) {
		memcpy(&word, &counts->changed[first], sizeof(word));
		if (word)
			memset(&counts->changed[first], 0, sizeof(word));
		for (word &= ~0ULL / 0xff; word; word &= word - 1) {
			__u64 index = (first + __builtin_ctzll(word) / 8UL) * FERRY_LINE_COUNTERS;

			for (__u64 end = index + FERRY_LINE_COUNTERS; index < end; index++) {
				__u64 count = counts->counters[index];

				if (!count)
					continue;
				counts->counters[index] = 0;
				out[taken++] = index << FERRY_COUNT_SHIFT | MIN(count, MAX_COUNT);
			}
		}
	}
	return taken;
}

void count_begin(struct counting *counting)
{
	const struct ferry_count_ring *ring = to_pointer(launch.packet.trace.address);

	counting->on = (launch.packet.flags & FERRY_LAUNCH_COUNT) &&
		       launch.packet.trace.size > sizeof(*ring);
	if (!counting->on) {
		/* Reading first leaves the page untouched where nothing is ever counted. */
		if (counting->burst_bytes)
			counting->counts->mask = 0;
		return;
	}
	counting->burst_bytes = MAX(ring->burst_bytes, 1);
	counting->line_shift = __builtin_ctz(MAX(counting->burst_bytes, FERRY_MIN_LINE_BYTES));
	counting->cache_lines = MIN(ring->cache_bytes >> counting->line_shift,
				    FERRY_MAX_CACHE_LINES);
	counting->sample_stride = ring->samples ? howmany(launch.groups, ring->samples) : 0;

	/* A counted kernel may have run in a launch that was not. */
	counting->counts->used = FERRY_MAX_COUNTERS;
	take_counts(counting->counts, (__u64 *)counting->staged);
}

static void *stage(struct counting *counting, __u64 bytes)
{
	counting->staged_bytes += bytes;
	return counting->staged + counting->staged_bytes - bytes;
}

static void send(struct counting *counting)
{
	count_ring_send(counting->staged, counting->staged_bytes);
	counting->staged_bytes = 0;
}

/* Sends what is staged, if that is much. */
static void begin_piece(struct counting *counting, __u64 group)
{
	if (counting->staged_bytes >= SEND_BYTES)
		send(counting);
	counting->piece = stage(counting, sizeof(*counting->piece));
	*counting->piece = (struct ferry_piece){ .group = group };
	counting->last_step = NULL;
}

void count_group_begin(struct counting *counting, __u64 group)
{
	__u64 stride = counting->sample_stride;

	/* The middle of each stride, since the groups at the edges of a launch are often special. */
	count_reset_accesses(counting, stride && group % stride == stride / 2);
	begin_piece(counting, group);
}

/* A tile is often copied row by row, in steps that are all alike. */
static bool repeats(const struct ferry_step *last, const struct ferry_step *step, __u64 bytes)
{
	return last && last->repeats < UINT32_MAX && last->counts == step->counts &&
	       !memcmp(&last->counts, &step->counts, bytes - offsetof(struct ferry_step, counts));
}

static void add_step(struct counting *counting, const struct ferry_step *action)
{
	struct ferry_step *step = stage(counting, 0);
	__u64 bytes;

	*step = *action;
	step->repeats = 1;
	step->line = counting->counts->line;
	step->counts = take_counts(counting->counts, (__u64 *)(step + 1));
	bytes = sizeof(*step) + step->counts * sizeof(__u64);
	if (repeats(counting->last_step, step, bytes)) {
		counting->last_step->repeats++;
		return;
	}
	counting->last_step = stage(counting, bytes);
	counting->piece->bytes += bytes;
	if (counting->staged_bytes >= SEND_BYTES && step->action != FERRY_ACTION_END)
		begin_piece(counting, counting->piece->group);
}

/* Lines that lie end to end in device memory are one line to the DMA unit. */
static __u64 moved_bytes(const struct ferry_descriptor *descriptor, struct side side, __u64 burst)
{
	__u64 bytes = descriptor->line_bytes, lines = descriptor->lines,
	      planes = descriptor->planes;

	if (lines == 1 || side.line_pitch == bytes) {
		bytes *= lines;
		lines = 1;
		if (side.plane_pitch == bytes) {
			bytes *= planes;
			planes = 1;
		}
	}
	return ((bytes + burst - 1) & -burst) * lines * planes;
}

void count_copy(struct counting *counting, const struct ferry_descriptor *descriptor, bool is_in,
		__u64 event)
{
	struct side side = is_in ? descriptor_src(descriptor) : descriptor_dst(descriptor);
	const struct ferry_step step = {
		.action = is_in ? FERRY_ACTION_COPY_IN : FERRY_ACTION_COPY_OUT,
		.copy = { event, descriptor_bytes(descriptor),
			  moved_bytes(descriptor, side, counting->burst_bytes) },
	};

	add_step(counting, &step);
}

void count_wait(struct counting *counting, __u64 event)
{
	add_step(counting,
		 &(struct ferry_step){ .action = FERRY_ACTION_WAIT, .copy.event = event });
}

void count_fence(struct counting *counting)
{
	add_step(counting, &(struct ferry_step){ .action = FERRY_ACTION_FENCE });
}

void count_group_end(struct counting *counting)
{
	const struct ferry_step step = {
		.action = FERRY_ACTION_END,
		.footprint = { !!counting->footprint.capacity,
			       counting->footprint_lines[false] << counting->line_shift,
			       counting->footprint_lines[true] << counting->line_shift },
	};

	counting->counts->line = 0;
	add_step(counting, &step);
	counting->piece->is_last = true;
}

void count_end(struct counting *counting)
{
	if (counting->staged_bytes)
		send(counting);
}
