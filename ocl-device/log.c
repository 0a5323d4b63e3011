// SPDX-License-Identifier: MIT
/* The device buffers in which launches leave records, and reading them back. */

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <glib.h>

#include "decode.h"
#include "log.h"

#include "utlist.h"

#define PRINT_SIZE_VARIABLE "FERRY_PRINTF_BUFFER"
#define DEFAULT_PRINT_BYTES (16UL << 20)

/* By default, the print logs of a context leave three quarters of a small device free. */
#define DEFAULT_PRINT_SHARE (4 * FERRY_LOGGING_LAUNCHES)

/* The log is not to be trusted. */
static void print(const struct accel_kernel_info *kernel, const void *log, size_t size)
{
	struct ferry_print_result result = ferry_print_log(stdout, kernel->formats,
							   kernel->format_bytes, log, size);

	if (result.lost)
		fprintf(stderr,
			"ferry: kernel '%s': %" PRIu64
			" printf calls were lost to a full buffer; enlarge it with %s=SIZE\n",
			kernel->name, result.lost, PRINT_SIZE_VARIABLE);
	if (result.corrupt)
		fprintf(stderr,
			"ferry: kernel '%s' overwrote its printf records; 'ferry check' finds the store\n",
			kernel->name);
}

cl_int ferry_log_init_device(cl_device_id device)
{
	const size_t least = sizeof(struct ferry_log) + sizeof(struct ferry_record);
	uint64_t size = min(DEFAULT_PRINT_BYTES, device->global_mem_size / DEFAULT_PRINT_SHARE);
	const char *text = getenv(PRINT_SIZE_VARIABLE);

	if (text && *text &&
	    (accel_parse_size(text, &size) || size < least || size > device->max_mem_alloc_size)) {
		fprintf(stderr,
			"ferry: %s is '%s'; give a size from %zu to %zu bytes, such as 64M\n",
			PRINT_SIZE_VARIABLE, text, least, (size_t)device->max_mem_alloc_size);
		return CL_DEVICE_NOT_FOUND;
	}
	device->printf_buffer_size = size;
	return CL_SUCCESS;
}

/* Take a spare log of this size, or make one. Returns 0 or a negative errno. */
int ferry_log_get(struct ferry_context *context, size_t size, struct ferry_log_buffer **log)
{
	struct ferry_log_buffer *spare;
	int err;

	pthread_mutex_lock(&context->lock);
	LL_FOREACH(context->spare_logs, spare) {
		if (accel_buffer_size(spare->accel) == size) {
			LL_DELETE(context->spare_logs, spare);
			break;
		}
	}
	pthread_mutex_unlock(&context->lock);

	if (!spare) {
		spare = calloc(1, sizeof(*spare));
		if (!spare)
			return -ENOMEM;
		err = accel_buffer_create(context->accel, size, 0, &spare->accel);
		if (err) {
			free(spare);
			return err;
		}
	}
	*log = spare;
	return 0;
}

void ferry_log_put(struct ferry_context *context, struct ferry_log_buffer *log)
{
	pthread_mutex_lock(&context->lock);
	LL_PREPEND(context->spare_logs, log);
	pthread_mutex_unlock(&context->lock);
}

int ferry_log_clear(struct ferry_log_buffer *log, struct accel_queue *queue)
{
	const char zero = 0;

	return accel_async_fill(queue, accel_at(log->accel, 0), &zero, sizeof(zero),
				sizeof(struct ferry_log), &log->cleared);
}

static struct ferry_log_part open_part(const struct accel_kernel_info *kernel)
{
	return (struct ferry_log_part){ kernel, { UINT64_MAX, UINT64_MAX } };
}

/* Have @part say how far the log has got, after the launch that @queue was last given. */
int ferry_log_end_part(struct ferry_log_buffer *log, const struct accel_kernel_info *kernel,
		       struct ferry_log_part *part, struct accel_queue *queue, accel_event *fence)
{
	*part = open_part(kernel);
	return accel_async_copy(queue, accel_host(&part->end), accel_at(log->accel, 0),
				sizeof(part->end), fence);
}

/* Logs have a queue of their own, where they never wait behind a later launch. */
static cl_int read_start(struct ferry_context *context, struct ferry_log_buffer *log, void *dst,
			 size_t size)
{
	accel_event event = NULL;
	int err = 0;

	pthread_mutex_lock(&context->lock);
	if (!context->log_queue)
		err = accel_queue_create(context->accel, &context->log_queue);
	pthread_mutex_unlock(&context->lock);

	if (!err)
		err = accel_async_copy(context->log_queue, accel_host(dst), accel_at(log->accel, 0),
				       size, &event);
	if (!err)
		err = accel_wait_group_events(1, &event);
	/* This launch, or a later one, may have failed the context. */
	if (err == -ECANCELED)
		err = accel_buffer_salvage(log->accel, 0, dst, size);
	return err ? ferry_context_error(context, err, "read a launch's records") : CL_SUCCESS;
}

/*
 * Print the records that lie between @done and the end of @part, and advance @done. They are given
 * a header of their own, in the place of bytes that have been printed.
 */
static void print_part(const struct ferry_log_part *part, char *copy, const struct ferry_log *all,
		       struct ferry_log *done)
{
	struct ferry_log own = { CLAMP(part->end.used, done->used, all->used) - done->used,
				 CLAMP(part->end.lost, done->lost, all->lost) - done->lost };

	if (own.used || own.lost)
		print(part->kernel, memcpy(copy + done->used, &own, sizeof(own)),
		      sizeof(own) + own.used);
	done->used += own.used;
	done->lost += own.lost;
}

/**
 * ferry_log_print_parts() - Print what ended launches left in a log.
 * @context: The log's context.
 * @log: The log.
 * @parts: Each launch's part of it, in their order.
 * @count: The length of @parts.
 *
 * Return: CL_SUCCESS or an error.
 */
cl_int ferry_log_print_parts(struct ferry_context *context, struct ferry_log_buffer *log,
			     const struct ferry_log_part *parts, size_t count)
{
	accel_event cleared = g_steal_pointer(&log->cleared);
	struct ferry_log header = { 0 }, done = { 0 };
	cl_int err;

	/* If it was never zeroed, its launch did not run, and it has an earlier one's records. */
	if (!cleared || accel_wait_group_events(1, &cleared))
		return CL_SUCCESS;
	err = read_start(context, log, &header, sizeof(header));
	if (err || (!header.used && !header.lost))
		return err;

	header.used = min(header.used, accel_buffer_size(log->accel) - sizeof(header));
	log->copy = log->copy ?: malloc(accel_buffer_size(log->accel));
	err = log->copy ? read_start(context, log, log->copy, sizeof(header) + header.used) :
			  CL_OUT_OF_HOST_MEMORY;
	for (size_t i = 0; !err && i < count; i++)
		print_part(&parts[i], log->copy, &header, &done);
	return err;
}

/* The same for a log that one launch of @kernel has had to itself. */
cl_int ferry_log_print(struct ferry_context *context, struct ferry_log_buffer *log,
		       const struct accel_kernel_info *kernel)
{
	const struct ferry_log_part whole = open_part(kernel);

	return ferry_log_print_parts(context, log, &whole, 1);
}

void ferry_log_free_context(struct ferry_context *context)
{
	struct ferry_log_buffer *log, *next;

	accel_queue_destroy(context->log_queue);
	LL_FOREACH_SAFE(context->spare_logs, log, next) {
		accel_buffer_destroy(log->accel);
		free(log->copy);
		free(log);
	}
}
