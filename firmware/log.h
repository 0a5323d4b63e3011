/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_LOG_H
#define FIRMWARE_LOG_H

#include "util.h"

/* Room for @bytes in a new record of the log in @buffer, or NULL if it is full. */
void *log_reserve(const struct ferry_buffer_ref *buffer, __u32 tag, __u32 bytes);

/**
 * struct log_share - A core's own stretch of a log. It is zero at the start of a launch.
 * @records: The small records that it has reserved one by one.
 * @next: The padding record that is left of the stretch.
 * @left: That record's size.
 */
struct log_share {
	__u64 records;
	struct ferry_record *next;
	__u32 left;
};

/* The same, for a log that all cores may write at a high rate. */
void *log_reserve_shared(const struct ferry_buffer_ref *buffer, struct log_share *share, __u32 tag,
			 __u32 bytes);

/* The bytes of records in a log that no core is writing. */
__u64 log_used(const struct ferry_buffer_ref *buffer);

/* The first record after @record, or from the start if that is NULL, within @used bytes. */
struct ferry_record *log_next(const struct ferry_buffer_ref *buffer, __u64 used,
			      const struct ferry_record *record);

#endif /* FIRMWARE_LOG_H */
