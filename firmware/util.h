/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_UTIL_H
#define FIRMWARE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include "ferry_core.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
/* Only some C libraries have this. */
#ifndef roundup
#define roundup(value, unit) (((value) + (unit)-1) / (unit) * (unit))
#endif

#define unlikely(condition) __builtin_expect(!!(condition), 0)

struct range {
	__u64 start;
	__u64 size;
};

/* Whether @size bytes at @start lie inside @range. Nothing here can wrap. */
static inline bool range_holds(struct range range, __u64 start, __u64 size)
{
	return size <= range.size && start - range.start <= range.size - size;
}

/* The cores use context addresses as pointers. */
static inline void *to_pointer(__u64 address)
{
	return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static inline __u64 to_address(const void *pointer)
{
	return (uintptr_t)pointer;
}

/* Copy @size bytes at @offset in @from, unless they pass its end. */
static inline bool range_read(struct range from, __u64 offset, void *to, __u64 size)
{
	if (!range_holds((struct range){ 0, from.size }, offset, size))
		return false;
	memcpy(to, to_pointer(from.start + offset), size);
	return true;
}

static inline __u64 page_align(__u64 size)
{
	return roundup(size, FERRY_PAGE_SIZE);
}

#endif /* FIRMWARE_UTIL_H */
