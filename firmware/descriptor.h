/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_DESCRIPTOR_H
#define FIRMWARE_DESCRIPTOR_H

#include "util.h"

/* One side of a descriptor. */
struct side {
	__u64 address;
	__u64 line_pitch;
	__u64 plane_pitch;
};

static inline struct side descriptor_src(const struct ferry_descriptor *descriptor)
{
	return (struct side){ descriptor->src, descriptor->src_line_pitch,
			      descriptor->src_plane_pitch };
}

static inline struct side descriptor_dst(const struct ferry_descriptor *descriptor)
{
	return (struct side){ descriptor->dst, descriptor->dst_line_pitch,
			      descriptor->dst_plane_pitch };
}

static inline bool descriptor_is_empty(const struct ferry_descriptor *descriptor)
{
	return !descriptor->line_bytes || !descriptor->lines || !descriptor->planes;
}

static inline bool descriptor_is_plain(const struct ferry_descriptor *descriptor)
{
	return descriptor->lines == 1 && descriptor->planes == 1;
}

/* The bytes that it moves, or UINT64_MAX if they are more. */
static inline __u64 descriptor_bytes(const struct ferry_descriptor *descriptor)
{
	__u64 bytes;

	if (__builtin_mul_overflow(descriptor->line_bytes, descriptor->lines, &bytes) ||
	    __builtin_mul_overflow(bytes, descriptor->planes, &bytes))
		return UINT64_MAX;
	return bytes;
}

/* The bytes from a side's first to its last, or UINT64_MAX. The copy is not empty. */
static inline __u64 descriptor_extent(const struct ferry_descriptor *descriptor, struct side side)
{
	__u64 lines, planes, extent;

	if (__builtin_mul_overflow(descriptor->lines - 1, side.line_pitch, &lines) ||
	    __builtin_mul_overflow(descriptor->planes - 1, side.plane_pitch, &planes) ||
	    __builtin_add_overflow(lines, planes, &extent) ||
	    __builtin_add_overflow(extent, descriptor->line_bytes, &extent))
		return UINT64_MAX;
	return extent;
}

/* Make the copy, here and now. */
void descriptor_move(const struct ferry_descriptor *descriptor);

/* Ask the host's caches for the start of the copy's side in device memory. */
void descriptor_prefetch(const struct ferry_descriptor *descriptor, struct side side);

#endif /* FIRMWARE_DESCRIPTOR_H */
