/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_CHECK_FLIGHT_H
#define FIRMWARE_CHECK_FLIGHT_H

#include "checker.h"

#define FLIGHT_COPIES 8192
#define FLIGHT_RELEASES 64

/**
 * struct footprint - The bytes of one side of a copy, whose lines do not overlap.
 * @side: Its start and pitches.
 * @extent: From its first byte to its last, or 0 if it is not watched.
 * @space: Its memory.
 */
struct footprint {
	struct side side;
	__u64 extent;
	__u64 space;
};

/**
 * struct flying - A copy that has not been waited for.
 * @event: Its event.
 * @site: Its site.
 * @fences: The flags of all fences since it started.
 * @descriptor: Its shape.
 * @by_write: What it reads, then what it writes.
 */
struct flying {
	__u64 event;
	const struct ferry_site *site;
	__u32 fences;
	struct ferry_descriptor descriptor;
	struct footprint by_write[2];
};

/* Addresses from @start to below @end. */
struct hull {
	__u64 start;
	__u64 end;
};

/* The wait that released an event. */
struct release {
	__u64 event;
	const struct ferry_site *site;
};

/**
 * struct flight - A group's copies in flight.
 * @hulls: By space, around all that they read and all that they write.
 * @count: Their number.
 * @overflowed: Some did not fit, so an unknown event may be a good one.
 * @releases: Recent waits, by event.
 * @copies: The copies, oldest first.
 */
struct flight {
	struct hull hulls[SHARED_SPACES][2];
	unsigned int count;
	bool overflowed;
	struct release releases[FLIGHT_RELEASES];
	struct flying copies[FLIGHT_COPIES];
};

/* A quick test that spares almost every access a search. */
static inline bool flight_may_clash(const struct flight *flight, const struct access *access,
				    __u64 address, __u64 bytes)
{
	const struct hull *hulls = flight->hulls[access->object->space];

	return (address < hulls[true].end && address + bytes > hulls[true].start) ||
	       (access->write && address < hulls[false].end &&
		address + bytes > hulls[false].start);
}

/*
 * Report a clash between a work-item's access, or a line of a new copy, and a
 * copy in flight. Return whether there is one.
 */
bool flight_check(struct checker *checker, const struct access *access, __u64 address, __u64 bytes);

void flight_add(struct flight *flight, const struct flying *copy);
void flight_fence(struct flight *flight, __u32 flags);
bool flight_has_event(const struct flight *flight, __u64 event);
void flight_release(struct flight *flight, __u64 event, const struct ferry_site *site);

/* The wait that released an event, if it is recent; otherwise NULL. */
const struct ferry_site *flight_releaser(const struct flight *flight, __u64 event);

/* Report the copies that are left, and forget them. */
void flight_end_group(struct checker *checker);

#endif /* FIRMWARE_CHECK_FLIGHT_H */
