// SPDX-License-Identifier: MIT
/* Copies and fills: from places and shapes to descriptors. */
#include <inttypes.h>

#include "check/check.h"

/* The bytes from the first to the last, or 0 if that overflows. No count is 0. */
static uint64_t span(const struct accel_shape *shape, uint64_t line_pitch, uint64_t plane_pitch)
{
	uint64_t lines, planes, bytes;

	if (__builtin_mul_overflow(shape->lines - 1, line_pitch, &lines) ||
	    __builtin_mul_overflow(shape->planes - 1, plane_pitch, &planes) ||
	    __builtin_add_overflow(lines, planes, &bytes) ||
	    __builtin_add_overflow(bytes, shape->line_bytes, &bytes))
		return 0;
	return bytes;
}

static int check_place(struct accel_queue *queue, struct accel_place place, uint64_t bytes,
		       bool write)
{
	const char *end = write ? "destination" : "source";
	struct accel_buffer *buffer = place.buffer;

	if (!bytes || place.offset + bytes < bytes)
		return fail(-EINVAL, "the %s's last byte lies past 2^64", end);
	if (!buffer && place.offset + bytes - 1 > UINTPTR_MAX)
		return fail(-EFAULT, "the %s is not all mapped: it passes the address space", end);
	if (!buffer)
		return 0;
	if (buffer->context != queue->context)
		return fail(-EINVAL, "the %s belongs to another context; copy through host memory",
			    end);
	if (place.offset + bytes > buffer->size)
		return fail(-EINVAL,
			    "the %s needs %" PRIu64 " bytes at offset %" PRIu64
			    ", but its buffer has only %" PRIu64,
			    end, bytes, place.offset, buffer->size);
	if (write && buffer->read_only)
		return fail(-EACCES, "the destination is a read-only buffer");
	return 0;
}

static int mark_for_staging(struct job *job, struct accel_place place, uint64_t bytes,
			    unsigned int end, __u64 *address)
{
	job->staged |= end;
	*address = place.offset;
	return check_host_range(to_pointer(place.offset), bytes, end == STAGE_DST);
}

/* Find a place's address for the device, or else mark it for staging. */
static int resolve(struct accel_queue *queue, struct job *job, struct accel_place place,
		   uint64_t bytes, unsigned int end, __u64 *address)
{
	struct accel_buffer wanted = {
		.kind = BUFFER_POINTER,
		.read_only = end == STAGE_SRC,
		.size = bytes,
		.pointer = to_pointer(place.offset),
	};
	struct accel_buffer *pinned;
	int error = check_place(queue, place, bytes, end == STAGE_DST);

	if (error)
		return error;
	if (place.buffer) {
		job_hold(job, place.buffer);
		*address = place.buffer->address + place.offset;
		return 0;
	}

	error = buffer_new(queue->context, &wanted, &pinned);
	if (!error) {
		job->buffers[job->buffer_count++] = pinned;
		*address = pinned->address;
		return 0;
	}
	/* Good memory cannot always be pinned either: a mapped file's, say. */
	if (error != -ENOMEM && error != -EFAULT)
		return error;
	return mark_for_staging(job, place, bytes, end, address);
}

/*
 * The program may go on writing between the lines of a destination in its own memory. On a bus
 * that is not coherent, the device must then stay out of the cache lines that hold both.
 */
static bool gaps_share_cache_lines(struct accel_queue *queue, struct accel_place dst,
				   const struct accel_shape *shape, uint64_t bytes)
{
	uint64_t borders = dst.offset | shape->line_bytes |
			   (shape->lines > 1 ? shape->dst_line_pitch : 0) |
			   (shape->planes > 1 ? shape->dst_plane_pitch : 0);

	return !dst.buffer && bytes > shape->line_bytes * shape->lines * shape->planes &&
	       borders % queue->device->info.host_line_bytes;
}

static bool is_empty(const struct accel_shape *shape)
{
	return !shape->line_bytes || !shape->lines || !shape->planes;
}

static int describe_destination(struct accel_queue *queue, struct job *job, struct accel_place dst,
				const struct accel_shape *shape,
				struct ferry_descriptor *descriptor)
{
	uint64_t bytes = span(shape, shape->dst_line_pitch, shape->dst_plane_pitch);

	if (bytes && shape->line_bytes > bytes / shape->lines / shape->planes)
		return fail(-EINVAL,
			    "the destination's lines or planes overlap; raise its pitches");
	descriptor->line_bytes = shape->line_bytes;
	descriptor->lines = shape->lines;
	descriptor->planes = shape->planes;
	descriptor->dst_line_pitch = shape->dst_line_pitch;
	descriptor->dst_plane_pitch = shape->dst_plane_pitch;
	if (gaps_share_cache_lines(queue, dst, shape, bytes))
		return check_place(queue, dst, bytes, true) ?:
			       mark_for_staging(job, dst, bytes, STAGE_DST, &descriptor->dst);
	return resolve(queue, job, dst, bytes, STAGE_DST, &descriptor->dst);
}

int accel_async_copy_3d(struct accel_queue *queue, struct accel_place dst, struct accel_place src,
			const struct accel_shape *shape, accel_event *event)
{
	struct ferry_descriptor *descriptor;
	struct ferry_copy *copy;
	struct job *job;
	int error;

	if (is_empty(shape))
		return accel_async_marker(queue, event);
	job = job_new(sizeof(*copy), 2, NULL);
	if (!job)
		return fail_no_memory();

	copy = job->packets;
	copy->header = (struct ferry_packet){ FERRY_PACKET_COPY, sizeof(*copy) };
	descriptor = &copy->descriptor;
	descriptor->src_line_pitch = shape->src_line_pitch;
	descriptor->src_plane_pitch = shape->src_plane_pitch;
	error = describe_destination(queue, job, dst, shape, descriptor);
	if (!error)
		error = resolve(queue, job, src,
				span(shape, shape->src_line_pitch, shape->src_plane_pitch),
				STAGE_SRC, &descriptor->src);
	if (error) {
		job_free(job);
		return error;
	}
	error = queue_add(queue, job, event);
	if (!error)
		check_mirror(queue, dst, src, shape, event);
	return error;
}

int accel_async_copy(struct accel_queue *queue, struct accel_place dst, struct accel_place src,
		     uint64_t size, accel_event *event)
{
	struct accel_shape line = { .line_bytes = size, .lines = 1, .planes = 1 };

	return accel_async_copy_3d(queue, dst, src, &line, event);
}

int accel_async_fill_3d(struct accel_queue *queue, struct accel_place dst, const void *pattern,
			size_t pattern_bytes, const struct accel_shape *shape, accel_event *event)
{
	struct ferry_fill *fill;
	struct job *job;
	int error;

	if (!pattern || !pattern_bytes || pattern_bytes > FERRY_MAX_PATTERN_BYTES)
		return fail(-EINVAL, "a fill needs a pattern of 1 to %d bytes",
			    FERRY_MAX_PATTERN_BYTES);
	if (is_empty(shape))
		return accel_async_marker(queue, event);
	job = job_new(sizeof(*fill), 1, NULL);
	if (!job)
		return fail_no_memory();

	fill = job->packets;
	fill->header = (struct ferry_packet){ FERRY_PACKET_FILL, sizeof(*fill) };
	fill->pattern_bytes = pattern_bytes;
	memcpy(fill->pattern, pattern, pattern_bytes);
	error = describe_destination(queue, job, dst, shape, &fill->descriptor);
	if (error) {
		job_free(job);
		return error;
	}
	error = queue_add(queue, job, event);
	if (!error)
		check_mirror(queue, dst, accel_at(NULL, 0), shape, event);
	return error;
}

int accel_async_fill(struct accel_queue *queue, struct accel_place dst, const void *pattern,
		     size_t pattern_bytes, uint64_t size, accel_event *event)
{
	struct accel_shape line = { .line_bytes = size, .lines = 1, .planes = 1 };

	return accel_async_fill_3d(queue, dst, pattern, pattern_bytes, &line, event);
}
