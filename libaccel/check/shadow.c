// SPDX-License-Identifier: MIT
/*
 * Which bytes of a device buffer were never written. Until a checked kernel needs to know, that is
 * mostly just its tail. After that the buffer has a shadow of its own size in device memory, which
 * the cores keep up to date, and each copy or fill is followed by one of the shadow.
 *
 * A job can only depend on jobs that were enqueued before it. So noting a write when it is enqueued
 * is never too late.
 */
#include "check.h"

#define SHADOW_UNSET 0xff

void accel_check_unset_buffer(struct accel_buffer *buffer)
{
	if (check_is_on() &&
	    !(check_options_for("").ignored & 1U << FERRY_FINDING_UNINITIALISED_READ))
		buffer->unset_bytes = buffer->size;
}

static struct ferry_descriptor describe(const struct accel_shape *shape, uint64_t dst, uint64_t src)
{
	return (struct ferry_descriptor){ .dst = dst,
					  .src = src,
					  .line_bytes = shape->line_bytes,
					  .lines = shape->lines,
					  .planes = shape->planes,
					  .dst_line_pitch = shape->dst_line_pitch,
					  .dst_plane_pitch = shape->dst_plane_pitch,
					  .src_line_pitch = src ? shape->src_line_pitch : 0,
					  .src_plane_pitch = src ? shape->src_plane_pitch : 0 };
}

/* Copy from @src, or with no buffer there fill with @byte. */
static int write_shadow(struct accel_queue *queue, struct accel_place dst, struct accel_place src,
			uint8_t byte, const struct accel_shape *shape, accel_event *event)
{
	size_t bytes = src.buffer ? sizeof(struct ferry_copy) : sizeof(struct ferry_fill);
	uint64_t to = dst.buffer->address + dst.offset;
	struct job *job = job_new(bytes, 2, NULL);

	if (!job)
		return fail_no_memory();
	job_hold(job, dst.buffer);
	if (src.buffer) {
		job_hold(job, src.buffer);
		*(struct ferry_copy *)job->packets = (struct ferry_copy){
			{ FERRY_PACKET_COPY, bytes },
			describe(shape, to, src.buffer->address + src.offset)
		};
	} else {
		*(struct ferry_fill *)job->packets =
			(struct ferry_fill){ { FERRY_PACKET_FILL, bytes },
					     describe(shape, to, 0),
					     .pattern_bytes = 1,
					     .pattern = { byte } };
	}
	return queue_add(queue, job, event);
}

/* On the queue that is set aside for images, where no job of the program's can be in the way. */
static int unset_tail(struct accel_buffer *shadow, uint64_t bytes)
{
	const struct accel_shape line = { .line_bytes = bytes, .lines = 1, .planes = 1 };
	struct accel_queue *queue = NULL;
	int error;

	pthread_mutex_lock(&shadow->context->image_lock);
	error = queue_new(shadow->context, 0, &queue);
	error = error ?:
			write_shadow(queue, accel_at(shadow, shadow->size - bytes),
				     accel_at(NULL, 0), SHADOW_UNSET, &line, NULL);
	error = error ?: accel_queue_finish(queue);
	accel_queue_destroy(queue);
	pthread_mutex_unlock(&shadow->context->image_lock);
	return error;
}

/* NULL if there is no room for it. */
static struct accel_buffer *make_shadow(struct accel_buffer *buffer, uint64_t unset_bytes)
{
	const struct accel_buffer wanted = { .kind = BUFFER_DEVICE, .size = buffer->size };
	struct accel_buffer *shadow = NULL;
	int error;

	context_reap(buffer->context);
	error = buffer_try_new(buffer->context, &wanted, &shadow);
	if (!error && unset_bytes)
		error = unset_tail(shadow, unset_bytes);
	if (!error)
		return shadow;

	accel_buffer_destroy(shadow);
	if (unset_bytes && !buffer->context->failed)
		check_note_no_shadow();
	buffer->untracked = true;
	return NULL;
}

struct accel_buffer *check_get_shadow(struct accel_buffer *buffer)
{
	struct accel_context *context = buffer->context;
	struct accel_buffer *made = NULL, *shadow = NULL;
	uint64_t unset_bytes = 0;

	/* The lock is the last to be taken, so a shadow is made without it, and may be outdated. */
	while (!shadow && buffer->kind == BUFFER_DEVICE && !buffer->untracked) {
		pthread_mutex_lock(&context->shadow_lock);
		if (made && !buffer->shadow && buffer->unset_bytes == unset_bytes) {
			buffer->shadow = made;
			made = NULL;
			LIST_INSERT_HEAD(&context->shadowed, buffer, shadowed);
		}
		shadow = buffer->shadow;
		if (shadow)
			ref_get(&shadow->refs);
		unset_bytes = buffer->unset_bytes;
		pthread_mutex_unlock(&context->shadow_lock);

		accel_buffer_destroy(made);
		made = shadow ? NULL : make_shadow(buffer, unset_bytes);
	}
	accel_buffer_destroy(made);
	return shadow;
}

static bool is_tracked(const struct accel_buffer *buffer)
{
	return buffer && buffer->kind == BUFFER_DEVICE && !buffer->untracked;
}

/* Note a write of initialised bytes without a shadow, if all that stays unset is still a tail. */
static bool shorten_tail(struct accel_place dst, const struct accel_shape *shape)
{
	struct accel_buffer *buffer = dst.buffer;
	uint64_t set_bytes = buffer->size - buffer->unset_bytes;
	uint64_t plane_bytes = shape->line_bytes * shape->lines;

	if (buffer->shadow)
		return false;
	if (!buffer->unset_bytes)
		return true;
	if (dst.offset > set_bytes ||
	    (shape->lines > 1 && shape->dst_line_pitch != shape->line_bytes) ||
	    (shape->planes > 1 && shape->dst_plane_pitch != plane_bytes))
		return false;
	buffer->unset_bytes = buffer->size -
			      MAX(set_bytes, dst.offset + plane_bytes * shape->planes);
	return true;
}

void check_mirror(struct accel_queue *queue, struct accel_place dst, struct accel_place src,
		  const struct accel_shape *shape, accel_event *event)
{
	struct accel_buffer *buffer = dst.buffer;
	bool src_set, noted;

	if (!check_is_on() || !is_tracked(buffer))
		return;
	pthread_mutex_lock(&queue->context->shadow_lock);
	src_set = !is_tracked(src.buffer) || (!src.buffer->shadow && !src.buffer->unset_bytes);
	noted = src_set && shorten_tail(dst, shape);
	pthread_mutex_unlock(&queue->context->shadow_lock);
	if (noted)
		return;

	dst.buffer = check_get_shadow(buffer);
	src.buffer = src_set ? NULL : check_get_shadow(src.buffer);
	/* The copy itself is under way, so a shadow that cannot follow it is given up. */
	if (dst.buffer && write_shadow(queue, dst, src, 0, shape, event)) {
		buffer->untracked = true;
		if (!queue->context->failed)
			check_note_no_shadow();
	}
	accel_buffer_destroy(dst.buffer);
	accel_buffer_destroy(src.buffer);
}
