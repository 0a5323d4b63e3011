// SPDX-License-Identifier: MIT
/* Launches of an entry point, with arguments that are packed already. */
#include "launch.h"

#include <inttypes.h>

#include "check/check.h"
#include "image.h"
#include "timed.h"
#include "trace.h"

int launch_check_dimensions(uint32_t dimensions)
{
	if (dimensions < 1 || dimensions > 3)
		return fail(-EINVAL, "a launch has 1 to 3 dimensions, not %u", dimensions);
	return 0;
}

int launch_check_grid(const struct accel_launch *launch)
{
	uint64_t items = 1;
	int64_t groups = 1;

	if (launch_check_dimensions(launch->dimensions))
		return -EINVAL;
	for (unsigned int i = 0; i < launch->dimensions; i++) {
		items *= launch->local_size[i];
		if (!items || items > FERRY_MAX_GROUP_SIZE)
			return fail(-EINVAL, "a work-group has 1 to %d work-items; fix local_size",
				    FERRY_MAX_GROUP_SIZE);
		if (__builtin_mul_overflow(groups, launch->groups[i], &groups))
			return fail(-EINVAL, "a launch has fewer than 2^63 work-groups");
		if (launch->last_size[i] > launch->local_size[i])
			return fail(-EINVAL,
				    "last_size[%u] is %u, which is more than the local size", i,
				    launch->last_size[i]);
	}
	return 0;
}

uint32_t launch_non_uniform(const struct accel_launch *launch)
{
	uint32_t flags = 0;

	for (unsigned int i = 0; i < launch->dimensions; i++)
		if (launch->last_size[i] && launch->last_size[i] < launch->local_size[i])
			flags |= FERRY_LAUNCH_NON_UNIFORM(i);
	return flags;
}

int launch_check_scratchpad(const struct accel_device *device, const char *kernel, uint64_t bytes)
{
	if (bytes <= device->info.scratchpad_bytes)
		return 0;
	return fail(
		-ENOSPC,
		"kernel '%s' needs %" PRIu64
		" bytes of scratchpad, but a core has %u; use smaller tiles, or raise --scratchpad",
		kernel, bytes, device->info.scratchpad_bytes);
}

static int check_group_size(const struct accel_device *device, const struct accel_launch *launch)
{
	uint32_t items = 1;

	for (unsigned int i = 0; i < launch->dimensions; i++)
		items *= launch->local_size[i];
	if (items <= device->info.max_group_size)
		return 0;
	return fail(-EINVAL,
		    "a work-group has %u work-items, but this chip takes %u; fix local_size", items,
		    device->info.max_group_size);
}

/* A kernel's ids and sizes are of its own size_t. */
static int check_ids(const struct accel_device *device, const struct accel_launch *launch)
{
	for (unsigned int i = 0; device->info.pointer_bits == 32 && i < launch->dimensions; i++) {
		if (launch->global_offset[i] > UINT32_MAX ||
		    launch->groups[i] >
			    (UINT32_MAX - launch->global_offset[i]) / launch->local_size[i])
			return fail(
				-EINVAL,
				"the cores count in 32 bits, and the global ids of dimension %u do not fit; split the launch",
				i);
	}
	return 0;
}

static int check_launch(struct accel_queue *queue, const struct accel_launch *launch)
{
	if (!launch->image)
		return fail(-EINVAL, "a launch needs an image");
	if (launch->flags & ~(ACCEL_LAUNCH_SPMD | ACCEL_LAUNCH_FLUSH_DENORMALS))
		return fail(-EINVAL, "the launch flags %#x are unknown", launch->flags);
	if (launch->reserved)
		return fail(-EINVAL, "the launch's reserved field is set");
	if ((launch->args_bytes && !launch->args) || (launch->buffer_count && !launch->buffers))
		return fail(-EINVAL, "a launch has a size for its args or buffers, but no pointer");
	if (launch_check_scratchpad(queue->device, launch->name ?: "?", launch->scratchpad_bytes))
		return -ENOSPC;
	return launch_check_grid(launch)		       ?:
		       check_group_size(queue->device, launch) ?:
								 check_ids(queue->device, launch);
}

static int hold(struct accel_queue *queue, struct job *job, struct accel_buffer *buffer,
		struct ferry_buffer_ref *ref)
{
	if (!buffer)
		return 0;
	if (buffer->context != queue->context || buffer->kind != BUFFER_DEVICE)
		return fail(-EINVAL, "a kernel reaches only the device memory of its own context");
	job_hold(job, buffer);
	if (ref)
		*ref = (struct ferry_buffer_ref){ buffer->address, buffer->size };
	return 0;
}

static void write_packet(struct ferry_launch *packet, uint32_t bytes,
			 const struct accel_launch *launch)
{
	packet->header = (struct ferry_packet){ FERRY_PACKET_LAUNCH, bytes };
	packet->image_id = launch->image->id;
	packet->entry = launch->entry;
	packet->flags = launch_non_uniform(launch);
	for (unsigned int i = 0; i < 3; i++) {
		bool used = i < launch->dimensions;

		packet->groups[i] = used ? launch->groups[i] : 1;
		packet->global_offset[i] = used ? launch->global_offset[i] : 0;
		packet->local_size[i] = used ? launch->local_size[i] : 1;
		if (packet->flags & FERRY_LAUNCH_NON_UNIFORM(i))
			packet->local_size[i] |= launch->last_size[i] << FERRY_LAST_SIZE_SHIFT;
	}
	packet->dimensions = launch->dimensions;
	if (launch->flags & ACCEL_LAUNCH_SPMD)
		packet->flags |= FERRY_LAUNCH_SPMD;
	if (launch->flags & ACCEL_LAUNCH_FLUSH_DENORMALS)
		packet->flags |= FERRY_LAUNCH_FLUSH_DENORMALS;
	packet->scratchpad_bytes = launch->scratchpad_bytes;
	packet->stack_bytes = launch->stack_bytes;
	if (launch->args_bytes)
		memcpy(packet + 1, launch->args, launch->args_bytes);
}

/* Enter a launch in the checker's ledger, and give it a log if it is checked. */
static int enter_launch(struct accel_queue *queue, struct job *job,
			const struct accel_launch *launch, bool has_options)
{
	const char *name = job->name;
	int error = 0;

	job->check = JOB_LEFT_OUT;
	if (has_options && !launch->findings)
		error = check_log_attach(queue, job);
	if (error)
		return error;
	for (uint32_t i = 0; !has_options && i < launch->buffer_count; i++)
		if (launch->buffers[i])
			launch->buffers[i]->untracked = true;

	if (!ledger_add(CHECK_ENTRY_BEGUN, name))
		return fail(-EIO, "kernel '%s' is not launched, since its findings would be lost",
			    name);
	if (job->check == JOB_CHECKED)
		return 0;
	if (!accel_check_wanted(name))
		error = !ledger_add(CHECK_ENTRY_LEFT_OUT, name);
	else
		error = !ledger_add_gap(
			name, "%s",
			has_options ?
				"its findings went to the program's own buffer" :
			launch->image->twin || launch->image->is_checked ?
				"it was launched by its entry point, not as an accel_kernel" :
				"its image has no checked code; make it with \"ferry compile\", without --no-check");
	/* What could not be said leaves the launch without an end. */
	job->check = error ? JOB_UNCHECKED : JOB_LEFT_OUT;
	return 0;
}

int launch_enqueue(struct accel_queue *queue, const struct accel_launch *launch, bool has_options,
		   accel_event *event)
{
	int error = check_launch(queue, launch);
	struct ferry_launch *packet;
	struct job *job;
	uint32_t bytes;

	if (error)
		return error;

	bytes = sizeof(*packet) + roundup(launch->args_bytes, FERRY_PACKET_ALIGN);
	/* The image and the two kinds of record come on top of the caller's list. */
	job = job_new(bytes + (queue->tracer ? sizeof(struct trace_packets) : 0),
		      launch->buffer_count + 3ULL, launch->name ?: "");
	if (!job)
		return fail_no_memory();
	job->packet_bytes = bytes;
	job->image = launch->image;
	ref_get(&job->image->refs);
	packet = job->packets;
	write_packet(packet, bytes, launch);

	error = hold(queue, job, launch->image->buffer, &packet->image);
	error = error ?: hold(queue, job, launch->print, &packet->print);
	error = error ?: hold(queue, job, launch->findings, &packet->findings);
	for (uint32_t i = 0; !error && i < launch->buffer_count; i++)
		error = hold(queue, job, launch->buffers[i], NULL);
	error = error ?: timed_attach(queue, job);
	if (!error && check_is_on())
		error = enter_launch(queue, job, launch, has_options);
	if (error) {
		job_free(job);
		return error;
	}
	return queue_add(queue, job, event);
}

int accel_async_launch(struct accel_queue *queue, const struct accel_launch *launch, size_t size,
		       accel_event *event)
{
	struct accel_launch known;
	int error;

	error = struct_in(&known, sizeof(known), offsetofend(struct accel_launch, flags), launch,
			  size);
	if (error)
		return error;
	if (known.args_bytes > MAX_DECLARED_ARGS_BYTES)
		return fail(-EINVAL, "the arguments take %u bytes, but may take %d; use a buffer",
			    known.args_bytes, MAX_DECLARED_ARGS_BYTES);
	error = launch_enqueue(queue, &known, false, event);
	if (error)
		accel_check_refused(known.name ?: "");
	return error;
}
