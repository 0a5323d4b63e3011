/* SPDX-License-Identifier: MIT */
/* Turns the ring's stream of pieces into whole groups, in the order of their numbers. */
#ifndef TIMING_STREAM_H
#define TIMING_STREAM_H

#include "timing.h"

/**
 * struct stream - The groups that have begun to arrive.
 * @groups: The launch's number of groups.
 * @next_group: The first that has not been taken.
 * @window: The groups from that one on, each at its number modulo @window_size.
 * @window_size: A power of two, or 0.
 * @pending_bytes: The memory that @window and its groups take.
 * @piece: The header of the piece that is arriving.
 * @piece_bytes: How much of that piece has arrived, its header included.
 */
struct stream {
	uint64_t groups;
	uint64_t next_group;
	struct pending_group *window;
	uint64_t window_size;
	uint64_t pending_bytes;
	struct ferry_piece piece;
	uint64_t piece_bytes;
};

/* Returns 0 or an error as timing_end() does. After an error, the stream is only to be cleared. */
int stream_feed(struct stream *stream, const void *data, size_t size);

/* The steps of the next group, aligned to 8 bytes; or NULL if they have not all arrived. */
const void *stream_next(const struct stream *stream, size_t *bytes);

/* Frees those steps, and goes on to the group after. */
void stream_drop(struct stream *stream);
void stream_clear(struct stream *stream);

#endif /* TIMING_STREAM_H */
