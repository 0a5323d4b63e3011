// SPDX-License-Identifier: MIT
#include "descriptor.h"

#include <string.h>

#include "ferry_mailbox.h"

/* More than this only makes the core wait for its own prefetches. */
#define PREFETCH_LINES 16

static inline __attribute__((always_inline)) void move_lines(
	const struct ferry_descriptor *descriptor, char *dst, const char *src, size_t line_bytes)
{
	__u64 src_pitch = descriptor->src_line_pitch, dst_pitch = descriptor->dst_line_pitch;

	for (__u64 left = descriptor->lines; left; left--, src += src_pitch, dst += dst_pitch)
		memcpy(dst, src, line_bytes);
}

static void move_plane(const struct ferry_descriptor *descriptor, char *dst, const char *src)
{
	__u64 bytes = descriptor->line_bytes;

	if (descriptor->lines == 1 ||
	    (descriptor->src_line_pitch == bytes && descriptor->dst_line_pitch == bytes)) {
		memcpy(dst, src, bytes * descriptor->lines);
		return;
	}

	/* A strided copy has a line for each element: a constant size saves it a call each. */
	if (bytes == 1)
		move_lines(descriptor, dst, src, 1);
	else if (bytes == 2)
		move_lines(descriptor, dst, src, 2);
	else if (bytes == 4)
		move_lines(descriptor, dst, src, 4);
	else if (bytes == 8)
		move_lines(descriptor, dst, src, 8);
	else if (bytes == 16)
		move_lines(descriptor, dst, src, 16);
	else
		move_lines(descriptor, dst, src, bytes);
}

void descriptor_move(const struct ferry_descriptor *descriptor)
{
	for (__u64 plane = 0; plane < descriptor->planes; plane++)
		move_plane(descriptor,
			   to_pointer(descriptor->dst + plane * descriptor->dst_plane_pitch),
			   to_pointer(descriptor->src + plane * descriptor->src_plane_pitch));
}

void descriptor_prefetch(const struct ferry_descriptor *descriptor, struct side side)
{
	unsigned int left = PREFETCH_LINES;

	for (__u64 line = 0; line < descriptor->lines && left; line++)
		for (__u64 at = 0; at < descriptor->line_bytes && left;
		     at += FERRY_CACHE_LINE, left--)
			__builtin_prefetch(to_pointer(side.address + line * side.line_pitch + at),
					   0, 2);
}
