/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_CHECK_SHADOW_H
#define FIRMWARE_CHECK_SHADOW_H

#include <string.h>

#include "checker.h"

#define SHADOW_UNSET 0xff
#define RECENT_READS 256

/* A load that found uninitialised bits. */
struct unset_read {
	struct access access;
	__u64 offset;
};

/**
 * struct shadows - One core's shadows.
 * @clean: The shadow of memory that has none. It is never written.
 * @sink: Takes the shadows that a kernel stores and nothing keeps.
 * @scratchpad: The shadow of the scratchpad.
 * @recent: The latest such load at each site, by the site's order.
 */
struct shadows {
	__u8 clean[FERRY_MAX_STRAY_BYTES];
	__u8 sink[FERRY_MAX_STRAY_BYTES];
	__u8 *scratchpad;
	struct unset_read recent[RECENT_READS];
};

struct shadows *shadows_create(void);
void shadow_begin_group(struct checker *checker);

static inline __u64 shadow_scratchpad_distance(const struct checker *checker)
{
	return to_address(checker->shadows->scratchpad) - this_core->scratchpad.start;
}

/* The shadow of an address in the access's object, or NULL if that has none. */
static hot_inline __u8 *shadow_at(struct checker *checker, const struct access *access,
				  __u64 address)
{
	const struct ferry_check_object *object = access->object;
	__u64 distance;

	if (!object)
		return NULL;
	if (object->space == FERRY_SPACE_PRIVATE)
		distance = object->flags & FERRY_OBJECT_SHADOWED ? object->size : 0;
	else
		distance = extra_of(checker, access)->to_shadow;
	return distance ? to_pointer(address + distance) : NULL;
}

static hot_inline bool shadow_is_clean(const __u8 *shadow, __u64 bytes)
{
	__u32 word, any = 0;

	for (; bytes >= sizeof(word); bytes -= sizeof(word), shadow += sizeof(word)) {
		memcpy(&word, shadow, sizeof(word));
		any |= word;
	}
	while (bytes--)
		any |= *shadow++;
	return !any;
}

static inline const struct ferry_site *source_site(__u64 source)
{
	return to_pointer(source & ~FERRY_SOURCE_COMPUTED);
}

/* Remember a load from @address, whose shadow is not clean, in case its value is used. */
void shadow_note_read(struct checker *checker, const struct access *access, __u64 address,
		      const __u8 *shadow);

/* Report that the current work-item does @deed, such as "branches on", with such a value. */
void shadow_report(struct checker *checker, const struct ferry_site *site,
		   const struct ferry_site *source, const char *deed);

/* The same for a store to a buffer or a local array. */
void shadow_report_store(struct checker *checker, const struct access *access,
			 const struct ferry_site *source);

/* Either may be NULL, for memory that has no shadow. */
void shadow_move(__u8 *to, const __u8 *from, __u64 bytes);

#endif /* FIRMWARE_CHECK_SHADOW_H */
