// SPDX-License-Identifier: MIT
/*
 * From the built-ins to the platform functions. In loops mode the compiler calls each
 * __ferry_group_*() function once for the group, between work-item loops. They take only values,
 * so that no work-item needs memory of its own for a descriptor or an event.
 */
#include "lowered.h"

void *__ferry_group_copy(__u64 dst, __u64 src, __u64 element_bytes, __u64 elements, __u64 lines,
			 __u64 planes, __u64 src_line_pitch, __u64 src_plane_pitch,
			 __u64 dst_line_pitch, __u64 dst_plane_pitch, void *event)
{
	const struct ferry_descriptor descriptor = {
		.src = src,
		.dst = dst,
		.line_bytes = elements * element_bytes,
		.lines = lines,
		.planes = planes,
		.src_line_pitch = src_line_pitch,
		.src_plane_pitch = src_plane_pitch,
		.dst_line_pitch = dst_line_pitch,
		.dst_plane_pitch = dst_plane_pitch,
	};

	return (void *)ferry_dma_start(&descriptor, (ferry_event_t)event, element_bytes, 0);
}

void __ferry_group_wait(void *event)
{
	const ferry_event_t handle = (ferry_event_t)event;

	ferry_dma_wait(1, &handle, 0);
}

void __ferry_group_fence(unsigned int flags)
{
	ferry_dma_fence(flags, 0);
}

void __ferry_wait(int count, void *const *events)
{
	/* The checker has to see the list whole, since it may name an event twice. */
	if (__ferry_lowered_spmd()) {
		ferry_dma_wait(count, (const ferry_event_t *)events, 0);
		return;
	}
	for (int i = 0; i < count; i++)
		__ferry_group_wait(events[i]);
}

void BUILTIN async_work_group_copy_fence(unsigned int flags)
{
	__ferry_group_fence(flags);
}

/* The cores' own prefetchers follow on from the first line. */
void __ferry_prefetch(size_t address)
{
	__builtin_prefetch((const void *)address);
}
