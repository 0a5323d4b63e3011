// SPDX-License-Identifier: MIT
#include "stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define FIRST_WINDOW 256

struct pending_group {
	char *steps;
	uint32_t bytes;
	uint32_t room;
	bool is_whole;
};

static struct pending_group *slot_of(const struct stream *stream, uint64_t group)
{
	return &stream->window[group & (stream->window_size - 1)];
}

static int account(struct stream *stream, uint64_t more_bytes)
{
	stream->pending_bytes += more_bytes;
	return stream->pending_bytes > TIMING_MAX_PENDING_BYTES ? -E2BIG : 0;
}

static int widen_window(struct stream *stream)
{
	uint64_t size = MAX(2 * stream->window_size, FIRST_WINDOW);
	struct pending_group *window;

	if (account(stream, (size - stream->window_size) * sizeof(*window)))
		return -E2BIG;
	window = calloc(size, sizeof(*window));
	if (!window)
		return -ENOMEM;
	for (uint64_t i = 0; i < stream->window_size; i++)
		window[(stream->next_group + i) & (size - 1)] = *slot_of(stream,
									 stream->next_group + i);
	free(stream->window);
	stream->window = window;
	stream->window_size = size;
	return 0;
}

/* The piece's header has arrived, so make room for its steps. */
static int begin_piece(struct stream *stream)
{
	const struct ferry_piece *piece = &stream->piece;
	struct pending_group *group;
	uint64_t room;
	char *steps;

	if (piece->group < stream->next_group || piece->group >= stream->groups)
		return -EINVAL;
	while (piece->group - stream->next_group >= stream->window_size) {
		int error = widen_window(stream);

		if (error)
			return error;
	}
	group = slot_of(stream, piece->group);
	if (group->is_whole)
		return -EINVAL;
	room = (uint64_t)group->bytes + piece->bytes;
	if (room <= group->room)
		return 0;

	room = MAX(room, group->room + group->room / 2);
	if (account(stream, room - group->room))
		return -E2BIG;
	steps = realloc(group->steps, room);
	if (!steps)
		return -ENOMEM;
	group->steps = steps;
	group->room = room;
	return 0;
}

static int end_piece(struct stream *stream)
{
	struct pending_group *group = slot_of(stream, stream->piece.group);

	group->is_whole = stream->piece.is_last;
	stream->piece_bytes = 0;
	return group->is_whole && !group->bytes ? -EINVAL : 0;
}

int stream_feed(struct stream *stream, const void *data, size_t size)
{
	const size_t header = sizeof(stream->piece);
	int error = 0;

	for (size_t part; size && !error; data = (const char *)data + part, size -= part) {
		if (stream->piece_bytes < header) {
			part = MIN(size, header - stream->piece_bytes);
			memcpy((char *)&stream->piece + stream->piece_bytes, data, part);
			if (stream->piece_bytes + part == header)
				error = begin_piece(stream);
		} else {
			struct pending_group *group = slot_of(stream, stream->piece.group);

			part = MIN(size, header + stream->piece.bytes - stream->piece_bytes);
			memcpy(group->steps + group->bytes, data, part);
			group->bytes += part;
		}
		stream->piece_bytes += part;
		if (!error && stream->piece_bytes == header + stream->piece.bytes)
			error = end_piece(stream);
	}
	return error;
}

const void *stream_next(const struct stream *stream, size_t *bytes)
{
	const struct pending_group *group = stream->window ? slot_of(stream, stream->next_group) :
							     NULL;

	if (!group || !group->is_whole)
		return NULL;
	*bytes = group->bytes;
	return group->steps;
}

void stream_drop(struct stream *stream)
{
	struct pending_group *group = slot_of(stream, stream->next_group++);

	stream->pending_bytes -= group->room;
	free(group->steps);
	*group = (struct pending_group){ 0 };
}

void stream_clear(struct stream *stream)
{
	for (uint64_t i = 0; i < stream->window_size; i++)
		free(stream->window[i].steps);
	free(stream->window);
}
