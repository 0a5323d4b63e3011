// SPDX-License-Identifier: MIT
/*
 * Copies to and from host memory that cannot be pinned. The CPU moves one chunk
 * through a bounce buffer while the copy engine moves the others.
 */
#include "queue.h"

#define CHUNK_BYTES (1U << 20)
#define CHUNKS 4

/* The host memory through which the chunks pass, side by side from @offset on. */
struct area {
	struct accel_buffer *buffer;
	uint64_t offset;
	uint64_t chunk_bytes;
};

/* A place in the area, the part of the descriptor that is there, and the job that moves it. */
struct chunk {
	struct accel_buffer *buffer;
	uint64_t offset;
	struct ferry_descriptor piece;
	struct fence *fence;
};

struct cursor {
	uint64_t byte;
	uint64_t line;
	uint64_t plane;
};

static void cpu_copy(const struct ferry_descriptor *d)
{
	for (uint64_t z = 0; z < d->planes; z++) {
		for (uint64_t y = 0; y < d->lines; y++)
			memmove(to_pointer(d->dst + z * d->dst_plane_pitch + y * d->dst_line_pitch),
				to_pointer(d->src + z * d->src_plane_pitch + y * d->src_line_pitch),
				d->line_bytes);
	}
}

static void cpu_fill(const struct ferry_fill *fill)
{
	const struct ferry_descriptor *d = &fill->descriptor;

	for (uint64_t i = 0; i < d->planes * d->lines; i++) {
		char *line = to_pointer(d->dst + i / d->lines * d->dst_plane_pitch +
					i % d->lines * d->dst_line_pitch);
		uint64_t done = MIN(fill->pattern_bytes, d->line_bytes);

		memcpy(line, fill->pattern, done);
		for (; done < d->line_bytes; done *= 2)
			memcpy(line + done, line, MIN(done, d->line_bytes - done));
	}
}

/* Cut off whole planes if one fits, else whole lines if one fits, else a part of a line. */
static struct ferry_descriptor next_piece(const struct ferry_descriptor *whole, struct cursor *at,
					  uint64_t room)
{
	uint64_t lines = room / whole->line_bytes;
	struct ferry_descriptor piece = *whole;

	piece.src += at->plane * whole->src_plane_pitch + at->line * whole->src_line_pitch +
		     at->byte;
	piece.dst += at->plane * whole->dst_plane_pitch + at->line * whole->dst_line_pitch +
		     at->byte;
	piece.line_bytes = MIN(whole->line_bytes - at->byte, room);
	piece.lines = MIN(whole->lines - at->line, MAX(lines, 1));
	piece.planes = MIN(whole->planes - at->plane, MAX(lines / whole->lines, 1));

	at->byte = (at->byte + piece.line_bytes) % whole->line_bytes;
	if (!at->byte)
		at->line = (at->line + piece.lines) % whole->lines;
	if (!at->byte && !at->line)
		at->plane += piece.planes;
	return piece;
}

static struct ferry_descriptor packed_into(struct ferry_descriptor piece, uint64_t address)
{
	piece.dst = address;
	piece.dst_line_pitch = piece.line_bytes;
	piece.dst_plane_pitch = piece.line_bytes * piece.lines;
	return piece;
}

static struct ferry_descriptor packed_from(struct ferry_descriptor piece, uint64_t address)
{
	piece.src = address;
	piece.src_line_pitch = piece.line_bytes;
	piece.src_plane_pitch = piece.line_bytes * piece.lines;
	return piece;
}

static int start_chunk(struct accel_queue *queue, struct job *whole, struct chunk *chunk)
{
	uint64_t address = chunk->buffer->address + chunk->offset;
	struct job *job = job_new(sizeof(struct ferry_copy), 2, NULL);
	struct ferry_copy *copy;

	if (!job)
		return -ENOMEM;
	copy = job->packets;
	copy->header = (struct ferry_packet){ FERRY_PACKET_COPY, sizeof(*copy) };
	if (whole->staged == STAGE_SRC) {
		copy->descriptor = packed_into(chunk->piece,
					       (uintptr_t)chunk->buffer->pointer + chunk->offset);
		cpu_copy(&copy->descriptor);
		copy->descriptor = packed_from(chunk->piece, address);
	} else {
		copy->descriptor = packed_into(chunk->piece, address);
		job_hold(job, chunk->buffer);
	}
	/* For its implicit fences. */
	job_hold(job, whole->buffers[0]);

	chunk->fence = fence_get(job->fence);
	ref_get(&queue->refs);
	chunk->fence->queue = queue;
	pthread_mutex_lock(&queue->lock);
	queue_hand_over(queue, job);
	pthread_mutex_unlock(&queue->lock);
	return 0;
}

static int finish_chunk(struct job *whole, struct chunk *chunk)
{
	int error = fence_wait(chunk->fence, ACCEL_FOREVER);

	whole->fence->start_ns = whole->fence->start_ns ?: chunk->fence->start_ns;
	fence_put(chunk->fence);
	if (!error && whole->staged == STAGE_DST) {
		chunk->piece = packed_from(chunk->piece,
					   (uintptr_t)chunk->buffer->pointer + chunk->offset);
		cpu_copy(&chunk->piece);
	}
	return error;
}

/* The job was accepted long ago, so it must not fail because others have taken the memory since. */
static struct area find_area(struct accel_queue *queue)
{
	if (!queue->bounce && accel_buffer_create(queue->context, (uint64_t)CHUNKS * CHUNK_BYTES,
						  ACCEL_BUFFER_HOST, &queue->bounce))
		return (struct area){ queue->packets, QUEUE_PACKET_BYTES,
				      QUEUE_RESERVE_BYTES / CHUNKS };
	return (struct area){ queue->bounce, 0, CHUNK_BYTES };
}

static int pipeline(struct accel_queue *queue, struct job *job,
		    const struct ferry_descriptor *whole)
{
	const struct area area = find_area(queue);
	uint64_t started = 0, finished = 0;
	struct chunk chunks[CHUNKS];
	struct cursor at = {};
	int error = 0;

	for (;;) {
		int status;

		if (!error && at.plane < whole->planes && started - finished < CHUNKS) {
			uint64_t slot = started % CHUNKS;

			chunks[slot] = (struct chunk){
				.buffer = area.buffer,
				.offset = area.offset + slot * area.chunk_bytes,
				.piece = next_piece(whole, &at, area.chunk_bytes),
			};
			error = start_chunk(queue, job, &chunks[slot]);
			started += !error;
		} else if (finished < started) {
			status = finish_chunk(job, &chunks[finished++ % CHUNKS]);
			error = error ?: status;
		} else {
			return error;
		}
	}
}

int stage(struct accel_queue *queue, struct job *job)
{
	const struct ferry_copy *copy = job->packets;

	if (copy->header.opcode == FERRY_PACKET_FILL)
		cpu_fill(job->packets);
	else if (job->staged == (STAGE_SRC | STAGE_DST))
		cpu_copy(&copy->descriptor);
	else
		return pipeline(queue, job, &copy->descriptor);
	return 0;
}
