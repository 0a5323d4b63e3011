// SPDX-License-Identifier: MIT
/* OpenCL C's copies, waits and prefetches for every type, in terms of dma.c. */
#define __FERRY_CLANG_EVENTS
#include "ferry-builtins.h"

#define BUILTIN __attribute__((overloadable))

/* Pitches are in bytes, and every other count is in elements. */
event_t __ferry_group_copy(ulong dst, ulong src, ulong element_bytes, ulong elements, ulong lines,
			   ulong planes, ulong src_line_pitch, ulong src_plane_pitch,
			   ulong dst_line_pitch, ulong dst_plane_pitch, event_t event);
void __ferry_wait(int count, private event_t *events);
void __ferry_prefetch(size_t address);

#define COPY(type, to, from, src_stride, dst_stride)                                               \
	event_t BUILTIN async_work_group_copy(to type *dst, const from type *src, size_t count,    \
					      event_t event)                                       \
	{                                                                                          \
		return __ferry_group_copy((ulong)dst, (ulong)src, sizeof(type), count, 1, 1, 0, 0, \
					  0, 0, event);                                            \
	}                                                                                          \
	event_t BUILTIN async_work_group_strided_copy(to type *dst, const from type *src,          \
						      size_t count, size_t stride, event_t event)  \
	{                                                                                          \
		return __ferry_group_copy((ulong)dst, (ulong)src, sizeof(type), 1, count, 1,       \
					  (ulong)(src_stride) * sizeof(type), 0,                   \
					  (ulong)(dst_stride) * sizeof(type), 0, event);           \
	}

#define TYPE(type)                                                                                 \
	COPY(type, local, global, stride, 1)                                                       \
	COPY(type, global, local, 1, stride)                                                       \
	void BUILTIN prefetch(const global type *first, size_t count)                              \
	{                                                                                          \
		__ferry_prefetch((size_t)first);                                                   \
	}

#define WIDTHS(type)                                                                               \
	TYPE(type) TYPE(type##2) TYPE(type##3) TYPE(type##4) TYPE(type##8) TYPE(type##16)

WIDTHS(char)
WIDTHS(uchar)
WIDTHS(short)
WIDTHS(ushort)
WIDTHS(int)
WIDTHS(uint)
WIDTHS(long)
WIDTHS(ulong)
WIDTHS(float)
WIDTHS(double)

#define EXTENDED(to, from)                                                                         \
	event_t BUILTIN async_work_group_copy_3D3D(                                                \
		to void *dst, size_t dst_offset, const from void *src, size_t src_offset,          \
		size_t size, size_t elements, size_t lines, size_t planes, size_t src_line,        \
		size_t src_plane, size_t dst_line, size_t dst_plane, event_t event)                \
	{                                                                                          \
		return __ferry_group_copy((size_t)dst + dst_offset * size,                         \
					  (size_t)src + src_offset * size, size, elements, lines,  \
					  planes, (ulong)src_line * size, (ulong)src_plane * size, \
					  (ulong)dst_line * size, (ulong)dst_plane * size, event); \
	}                                                                                          \
	event_t BUILTIN async_work_group_copy_2D2D(                                                \
		to void *dst, size_t dst_offset, const from void *src, size_t src_offset,          \
		size_t size, size_t elements, size_t lines, size_t src_line, size_t dst_line,      \
		event_t event)                                                                     \
	{                                                                                          \
		return async_work_group_copy_3D3D(dst, dst_offset, src, src_offset, size,          \
						  elements, lines, 1, src_line, 0, dst_line, 0,    \
						  event);                                          \
	}

EXTENDED(local, global)
EXTENDED(global, local)

void BUILTIN wait_group_events(int count, private event_t *events)
{
	__ferry_wait(count, events);
}

void BUILTIN wait_group_events(int count, generic event_t *events)
{
	__ferry_wait(count, (private event_t *)events);
}
