// SPDX-License-Identifier: MIT
/* What kernels call for their ids, their copies and printf. */
#include "core.h"
#include "descriptor.h"
#include "fault.h"

const struct ferry_item *ferry_self(void)
{
	const struct core *core = this_core;

	return core->spmd.current ? core->spmd.current->ids : core->kernel_ids;
}

void *ferry_print_reserve(__u32 format, __u32 bytes)
{
	return log_reserve_shared(&launch.packet.print, &this_core->print, format, bytes);
}

static _Noreturn void refuse_copy(__u64 address, __u32 flags)
{
	fault_raise_access(FERRY_CAUSE_BAD_DESCRIPTOR,
			   (struct fault_access){ address, 0, flags | FERRY_CRASH_COPY });
}

/*
 * A copy faults here, while its kernel still stands at the line that starts it. Memory may have
 * been allocated since the launch began, so only touching it tells.
 */
static __attribute__((noinline, cold)) void examine_reach(const struct core *core, __u64 address,
							  __u64 extent, __u32 flags)
{
	if (range_holds(core->scratchpad, address, 1))
		refuse_copy(core->scratchpad.start + core->scratchpad.size, flags);
	if (!range_holds(device_window(), address, extent))
		refuse_copy(address, flags);
	fault_probe(MAX(address, launch.memory.start + launch.memory.size), flags);
	fault_probe(address + extent - 1, flags);
}

static inline void require_reach(const struct core *core, __u64 address, __u64 extent, __u32 flags)
{
	if (!range_holds(core->scratchpad, address, extent) &&
	    !range_holds(launch.memory, address, extent) &&
	    !range_holds(launch.image, address, extent))
		examine_reach(core, address, extent, flags);
}

static void start_copy(struct core *core, const struct ferry_descriptor *descriptor,
		       ferry_event_t event)
{
	__u64 src_extent = descriptor->line_bytes, dst_extent = descriptor->line_bytes;

	if (descriptor_is_empty(descriptor))
		return;
	if (!descriptor_is_plain(descriptor)) {
		if (descriptor_bytes(descriptor) > chip.device_window_bytes)
			refuse_copy(descriptor->dst, FERRY_CRASH_WRITE);
		src_extent = descriptor_extent(descriptor, descriptor_src(descriptor));
		dst_extent = descriptor_extent(descriptor, descriptor_dst(descriptor));
	}
	require_reach(core, descriptor->src, src_extent, FERRY_CRASH_READ);
	require_reach(core, descriptor->dst, dst_extent, FERRY_CRASH_WRITE);
	if (core->counting.on)
		count_copy(&core->counting, descriptor,
			   !range_holds(core->scratchpad, descriptor->src, 1),
			   event - core->first_event);
	dma_start(core->dma, descriptor, event);
}

/*
 * A new event is named after the number of the call that made it. So every
 * work-item finds the same handle with no table, however far ahead the first
 * one has run, and events cannot run out.
 */
ferry_event_t ferry_dma_start(const struct ferry_descriptor *descriptor, ferry_event_t event,
			      __u64 element_bytes, __u64 site)
{
	struct core *core = this_core;
	struct work_item *item = core->spmd.current;
	__u64 call = item ? item->starts++ : core->starts;

	if (event - core->first_event >= call)
		event = core->first_event + call;
	if (call == core->starts) {
		core->starts++;
		start_copy(core, descriptor, event);
	}
	return event;
}

void ferry_dma_wait(__s32 count, const ferry_event_t *events, __u64 site)
{
	struct core *core = this_core;
	/* In SPMD mode, a counted kernel's first work-item is always the first to arrive. */
	bool is_counted = core->counting.on &&
			  (!core->spmd.current || core->spmd.current == core->spmd.items);

	for (__s32 i = 0; i < count; i++) {
		if (events[i] - core->first_event >= core->starts)
			continue;
		if (is_counted)
			count_wait(&core->counting, events[i] - core->first_event);
		dma_wait(core->dma, events[i]);
	}
}

/* The unit orders whole copies, whichever memories the flags name. */
void ferry_dma_fence(__u32 flags, __u64 site)
{
	struct core *core = this_core;
	struct work_item *item = core->spmd.current;

	if (item && item->fences++ != core->fences)
		return;
	core->fences++;
	if (core->counting.on)
		count_fence(&core->counting);
	dma_fence(core->dma);
}
