// SPDX-License-Identifier: MIT
#include "log.h"

void *log_reserve(const struct ferry_buffer_ref *buffer, __u32 tag, __u32 bytes)
{
	struct ferry_log *log = to_pointer(buffer->address);
	__u64 size = roundup(sizeof(struct ferry_record) + bytes, FERRY_RECORD_ALIGN);
	struct ferry_record *record;
	struct range room;
	__u64 at;

	if (buffer->size < sizeof(*log))
		return NULL;

	room = (struct range){ 0, buffer->size - sizeof(*log) };
	at = __atomic_fetch_add(&log->used, size, __ATOMIC_RELAXED);
	record = to_pointer(to_address(log + 1) + at);
	if (range_holds(room, at, size) && size <= UINT32_MAX) {
		*record = (struct ferry_record){ size, tag };
		return record + 1;
	}

	/* The first record that does not fit ends the log, ahead of any stale bytes. */
	if (range_holds(room, at, sizeof(*record)))
		*record = (struct ferry_record){ 0 };
	__atomic_add_fetch(&log->lost, 1, __ATOMIC_RELAXED);
	return NULL;
}
