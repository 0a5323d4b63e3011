// SPDX-License-Identifier: MIT
#include "log.h"

#include "ferry_mailbox.h"
#include "platform.h"

/*
 * Cores that reserve each record fight over the log's cache lines. So one that has made many takes
 * a stretch at a time, but not near the log's end, where what it left over would be missed.
 */
#define MANY_RECORDS 4096
#define SHARE_BYTES 4096
#define MAX_SHARED_BYTES (SHARE_BYTES / 32)
#define TAIL_BYTES (1U << 20)

/* After this many tries, the lock's holder is taken to be waiting for a CPU. */
#define LOCK_SPINS 64

static __u64 record_bytes(__u32 bytes)
{
	return roundup(sizeof(struct ferry_record) + bytes, FERRY_RECORD_ALIGN);
}

/*
 * A core can be stopped at any instruction, by a fault or the watchdog, and the host still reads
 * the log. So a record's header is written before the count that covers it, which takes a lock.
 */
static struct {
	_Alignas(FERRY_CACHE_LINE) unsigned int taken;
} lock;

static void take_lock(void)
{
	for (unsigned int turn = 0; __atomic_exchange_n(&lock.taken, true, __ATOMIC_ACQUIRE);
	     turn++) {
		if (turn < LOCK_SPINS)
			arch_relax();
		else
			platform_yield();
	}
}

void *log_reserve(const struct ferry_buffer_ref *buffer, __u32 tag, __u32 bytes)
{
	struct ferry_log *log = to_pointer(buffer->address);
	__u64 size = record_bytes(bytes);
	struct ferry_record *record;
	struct range room;
	bool fits;
	__u64 at;

	if (buffer->size < sizeof(*log))
		return NULL;

	room = (struct range){ 0, buffer->size - sizeof(*log) };
	if (__atomic_load_n(&log->used, __ATOMIC_RELAXED) > room.size) {
		__atomic_add_fetch(&log->lost, 1, __ATOMIC_RELAXED);
		return NULL;
	}

	take_lock();
	at = log->used;
	record = to_pointer(to_address(log + 1) + at);
	fits = range_holds(room, at, size) && size <= UINT32_MAX;
	/* The first record that does not fit ends the log, ahead of any stale bytes. */
	if (range_holds(room, at, sizeof(*record)))
		*record = fits ? (struct ferry_record){ size, tag } : (struct ferry_record){ 0 };
	__atomic_store_n(&log->used, at + size, __ATOMIC_RELEASE);
	__atomic_store_n(&lock.taken, false, __ATOMIC_RELEASE);

	if (fits)
		return record + 1;
	__atomic_add_fetch(&log->lost, 1, __ATOMIC_RELAXED);
	return NULL;
}

static void take_share(const struct ferry_buffer_ref *buffer, struct log_share *share, __u64 size)
{
	const struct ferry_log *log = to_pointer(buffer->address);
	/* A whole number of these records, since the next are mostly alike. */
	__u32 bytes = SHARE_BYTES - SHARE_BYTES % size;
	struct ferry_record *room;

	/* What is left of the last one is lost, so a large record starts the count again. */
	share->left = 0;
	share->records = size > MAX_SHARED_BYTES ? 0 : share->records + 1;
	if (share->records < MANY_RECORDS || buffer->size < TAIL_BYTES ||
	    __atomic_load_n(&log->used, __ATOMIC_RELAXED) > buffer->size - TAIL_BYTES)
		return;
	room = log_reserve(buffer, FERRY_RECORD_PADDING, bytes - sizeof(*room));
	if (room) {
		share->next = room - 1;
		share->left = bytes;
	}
}

void *log_reserve_shared(const struct ferry_buffer_ref *buffer, struct log_share *share, __u32 tag,
			 __u32 bytes)
{
	__u64 size = record_bytes(bytes);
	struct ferry_record *record;

	if (size > share->left)
		take_share(buffer, share, size);
	if (size > share->left)
		return log_reserve(buffer, tag, bytes);

	record = share->next;
	share->next = to_pointer(to_address(record) + size);
	share->left -= size;
	if (share->left)
		*share->next = (struct ferry_record){ share->left, FERRY_RECORD_PADDING };
	/* Until now, the padding has covered the new padding's header too. */
	__atomic_signal_fence(__ATOMIC_RELEASE);
	*record = (struct ferry_record){ size, tag };
	return record + 1;
}

__u64 log_used(const struct ferry_buffer_ref *buffer)
{
	const struct ferry_log *log = to_pointer(buffer->address);

	return buffer->size < sizeof(*log) ? 0 : MIN(log->used, buffer->size - sizeof(*log));
}

struct ferry_record *log_next(const struct ferry_buffer_ref *buffer, __u64 used,
			      const struct ferry_record *record)
{
	struct range records = { buffer->address + sizeof(struct ferry_log), used };
	__u64 at = record ? to_address(record) + record->bytes : records.start;
	struct ferry_record *next = to_pointer(at);

	return range_holds(records, at, sizeof(*next)) && next->bytes ? next : NULL;
}
