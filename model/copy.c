// SPDX-License-Identifier: MIT
/* The copy engines: COPY and FILL packets, a bounded piece at a time. */
#include <string.h>
#include <sys/param.h>

#include "window.h"

/* The most that one step moves, which bounds the wait of other queues and of the admin thread. */
#define STEP_BYTES (2U << 20)
#define STEP_SPANS 1024

_Static_assert(offsetof(struct ferry_copy, descriptor) == offsetof(struct ferry_fill, descriptor),
	       "a fill's descriptor is read as a copy's");

static bool is_fill(const struct job *job)
{
	return job->packet.header.opcode == FERRY_PACKET_FILL;
}

/* Find the last byte on one side of a descriptor that is not empty. Fails if that wraps. */
static bool last_byte(const struct ferry_descriptor *d, bool dst, uint64_t *last)
{
	uint64_t lines, planes;

	*last = dst ? d->dst : d->src;
	return !__builtin_mul_overflow(d->lines - 1, dst ? d->dst_line_pitch : d->src_line_pitch,
				       &lines) &&
	       !__builtin_mul_overflow(d->planes - 1, dst ? d->dst_plane_pitch : d->src_plane_pitch,
				       &planes) &&
	       !__builtin_add_overflow(*last, lines, last) &&
	       !__builtin_add_overflow(*last, planes, last) &&
	       !__builtin_add_overflow(*last, d->line_bytes - 1, last);
}

/* Lines that touch are one long line. Planes of one line are lines. */
static void simplify(struct ferry_descriptor *d, bool fill, uint64_t period)
{
	for (unsigned int round = 0; round < 2; round++) {
		if (d->dst_line_pitch == d->line_bytes && d->line_bytes % period == 0 &&
		    (fill || d->src_line_pitch == d->line_bytes)) {
			d->line_bytes *= d->lines;
			d->lines = 1;
		}
		if (d->lines == 1) {
			d->lines = d->planes;
			d->planes = 1;
			d->src_line_pitch = d->src_plane_pitch;
			d->dst_line_pitch = d->dst_plane_pitch;
		}
	}
}

struct fault copy_prepare(struct job *job)
{
	struct ferry_descriptor *d = &job->packet.copy.descriptor;
	const struct ferry_fill *fill = &job->packet.fill;
	uint64_t bytes;

	if (is_fill(job) &&
	    (!fill->pattern_bytes || fill->pattern_bytes > FERRY_MAX_PATTERN_BYTES ||
	     fill->reserved || d->src || d->src_line_pitch || d->src_plane_pitch))
		return FAULT(BAD_PACKET, job->packet_address);

	job->plane = 0;
	job->line = 0;
	job->byte = 0;
	if (!d->line_bytes || !d->lines || !d->planes) {
		d->planes = 0;
		return NO_FAULT;
	}

	/* The last test bounds a copy's time by the memory that it covers. */
	if (!last_byte(d, false, &job->src_last) || !last_byte(d, true, &job->dst_last) ||
	    __builtin_mul_overflow(d->line_bytes, d->lines, &bytes) ||
	    __builtin_mul_overflow(bytes, d->planes, &bytes) || bytes - 1 > job->dst_last - d->dst)
		return FAULT(BAD_DESCRIPTOR, job->packet_address);

	simplify(d, is_fill(job), is_fill(job) ? fill->pattern_bytes : 1);
	return NO_FAULT;
}

/* Lay the pattern out so that a piece can start at any of its bytes. */
static void repeat_pattern(uint8_t *buffer, const struct ferry_fill *fill)
{
	size_t size = MIN(fill->descriptor.line_bytes, ENGINE_BUFFER_BYTES) + fill->pattern_bytes;

	memcpy(buffer, fill->pattern, fill->pattern_bytes);
	for (size_t done = fill->pattern_bytes; done < size; done *= 2)
		memcpy(buffer + done, buffer, MIN(done, size - done));
}

/* Move up to @size bytes from where the job has got to, and say how many that was. */
static struct fault move(const struct job *job, struct walk *src_walk, struct walk *dst_walk,
			 uint8_t *buffer, uint64_t *size)
{
	const struct ferry_descriptor *d = &job->packet.copy.descriptor;
	struct span src, dst;
	struct fault fault;

	fault = walk_find(dst_walk,
			  d->dst + job->plane * d->dst_plane_pitch + job->line * d->dst_line_pitch +
				  job->byte,
			  &dst);
	if (fault.cause)
		return fault;
	*size = MIN(*size, dst.size);

	if (is_fill(job)) {
		*size = MIN(*size, ENGINE_BUFFER_BYTES);
		return span_write(dst_walk, &dst,
				  buffer + job->byte % job->packet.fill.pattern_bytes, *size);
	}

	fault = walk_find(src_walk,
			  d->src + job->plane * d->src_plane_pitch + job->line * d->src_line_pitch +
				  job->byte,
			  &src);
	if (fault.cause)
		return fault;
	*size = MIN(*size, src.size);

	if (dst.pointer)
		return span_read(src_walk, &src, dst.pointer, *size);
	if (src.pointer)
		return span_write(dst_walk, &dst, src.pointer, *size);

	*size = MIN(*size, ENGINE_BUFFER_BYTES);
	fault = span_read(src_walk, &src, buffer, *size);
	return fault.cause ? fault : span_write(dst_walk, &dst, buffer, *size);
}

static void advance(struct job *job, uint64_t size)
{
	const struct ferry_descriptor *d = &job->packet.copy.descriptor;

	job->byte += size;
	if (job->byte < d->line_bytes)
		return;
	job->byte = 0;
	if (++job->line < d->lines)
		return;
	job->line = 0;
	job->plane++;
}

struct fault copy_step(struct queue *queue, struct worker *engine)
{
	struct context *context = queue->context;
	struct job *job = &queue->job;
	const struct ferry_descriptor *d = &job->packet.copy.descriptor;
	struct fault fault = NO_FAULT;
	uint64_t budget = STEP_BYTES;
	struct walk src, dst;

	job->completion.engines |= 1U << engine->engine;
	if (is_fill(job))
		repeat_pattern(engine->buffer, &job->packet.fill);

	pthread_rwlock_rdlock(&context->map_lock);
	walk_start(&src, context, job->src_last, false);
	walk_start(&dst, context, job->dst_last, true);
	for (unsigned int i = 0; i < STEP_SPANS && budget && job->plane < d->planes; i++) {
		uint64_t size = MIN(budget, d->line_bytes - job->byte);

		fault = move(job, &src, &dst, engine->buffer, &size);
		if (fault.cause)
			break;
		advance(job, size);
		budget -= size;
	}
	pthread_rwlock_unlock(&context->map_lock);

	if (job->plane == d->planes)
		job_packet_ended(queue);
	else
		atomic_fetch_add(&queue->progress, 1);
	return fault;
}
