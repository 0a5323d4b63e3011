/* SPDX-License-Identifier: MIT */
#ifndef FERRY_LOG_H
#define FERRY_LOG_H

#include "driver.h"
#include "ferry_core.h"

/**
 * DOC: Logs
 *
 * A log is a device buffer in which a launch leaves its printf() records. It
 * starts with a &struct ferry_log, which is zeroed before the launch. What was
 * used is read back and printed before the event completes.
 * That holds for a launch that faults or times out too.
 *
 * The launches of a command buffer share one log. Each kernel numbers its own
 * formats, so the header is copied after each launch, to tell their records apart.
 */

/**
 * struct ferry_log_buffer - A log, which launches of its context use in turn.
 * @accel: Its device memory.
 * @copy: Room on the host to read it into. It is kept, as fresh pages cost more than the copy.
 * @cleared: The event of its zeroing, from then until it is read.
 * @next: In &ferry_context.spare_logs.
 */
struct ferry_log_buffer {
	struct accel_buffer *accel;
	void *copy;
	accel_event cleared;
	struct ferry_log_buffer *next;
};

/**
 * struct ferry_log_part - What one launch has added to a log.
 * @kernel: The launch's kernel.
 * @end: The log's header after the launch. It is all ones if that copy was never made.
 */
struct ferry_log_part {
	const struct accel_kernel_info *kernel;
	struct ferry_log end;
};

cl_int ferry_log_init_device(cl_device_id device);
int ferry_log_get(struct ferry_context *context, size_t size, struct ferry_log_buffer **log);
int ferry_log_clear(struct ferry_log_buffer *log, struct accel_queue *queue);
cl_int ferry_log_print(struct ferry_context *context, struct ferry_log_buffer *log,
		       const struct accel_kernel_info *kernel);
int ferry_log_end_part(struct ferry_log_buffer *log, const struct accel_kernel_info *kernel,
		       struct ferry_log_part *part, struct accel_queue *queue, accel_event *fence);
cl_int ferry_log_print_parts(struct ferry_context *context, struct ferry_log_buffer *log,
			     const struct ferry_log_part *parts, size_t count);
void ferry_log_put(struct ferry_context *context, struct ferry_log_buffer *log);
void ferry_log_free_context(struct ferry_context *context);

#endif /* FERRY_LOG_H */
