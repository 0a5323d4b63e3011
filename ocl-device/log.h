/* SPDX-License-Identifier: MIT */
#ifndef FERRY_LOG_H
#define FERRY_LOG_H

#include "driver.h"

/**
 * DOC: Logs
 *
 * A log is a device buffer in which a launch leaves records for the host. It
 * starts with a &struct ferry_log, which is zeroed before the launch. What was
 * used is read back and handed to the log's kind before the event completes.
 * That holds for a launch that faults or times out too.
 */

/**
 * enum ferry_log_id - The kinds of log, each a field of &struct accel_grid.
 * @FERRY_LOG_PRINT: printf() records.
 * @FERRY_LOG_KINDS: Their number.
 */
enum ferry_log_id {
	FERRY_LOG_PRINT,
	FERRY_LOG_KINDS,
};

/**
 * struct ferry_log_kind - What one kind of log is for.
 * @size: Gives the buffer's size for a launch of @kernel, or 0 if it needs none.
 * @consume: Takes a host copy of the log, from its header to its last record.
 *	The copy is not to be trusted. Several threads may be in here at once.
 */
struct ferry_log_kind {
	size_t (*size)(cl_device_id device, const struct accel_kernel_info *kernel);
	void (*consume)(const struct accel_kernel_info *kernel, const void *log, size_t size);
};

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

extern const struct ferry_log_kind *const ferry_log_kinds[FERRY_LOG_KINDS];

cl_int ferry_log_init_device(cl_device_id device);
int ferry_log_get(struct ferry_context *context, size_t size, struct ferry_log_buffer **log);
int ferry_log_clear(struct ferry_log_buffer *log, struct accel_queue *queue);
cl_int ferry_log_read(struct ferry_context *context, struct ferry_log_buffer *log, void **copy,
		      size_t *size);
void ferry_log_put(struct ferry_context *context, struct ferry_log_buffer *log);
void ferry_log_free_context(struct ferry_context *context);

#endif /* FERRY_LOG_H */
