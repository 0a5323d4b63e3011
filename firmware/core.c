// SPDX-License-Identifier: MIT
#include "core.h"

#include "arena.h"
#include "check/check.h"
#include "claim.h"

/* Far from the small numbers and the addresses that a stray handle is likely to hold. */
#define FIRST_EVENT ((ferry_event_t)0xe7e0 << (8 * sizeof(ferry_event_t) - 16))

/* Between two groups, events start again after this many, so that they stay clear of 0. */
#define EVENT_CYCLE (~FIRST_EVENT / 2)

_Thread_local struct core *this_core;

struct core *core_create(unsigned int number)
{
	struct core *core = arena_alloc(sizeof(*core));

	core->scratchpad.start = to_address(arena_alloc_for_kernels(chip.scratchpad_bytes));
	core->scratchpad.size = chip.scratchpad_bytes;
	core->group.scratchpad = core->scratchpad.start;
	core->group.core = number;
	core->group.window = chip.device_window;
	core->group.window_bytes = chip.device_window_bytes;
	core->group.exchange = to_address(arena_alloc_for_kernels(sizeof(struct ferry_exchange)));
	core->kernel_ids = arena_alloc_for_kernels(sizeof(*core->kernel_ids));
	core->first_event = FIRST_EVENT;
	core->dma = dma_create(number, &core->trace);
	spmd_init(&core->spmd);
	core->checker = check_create();
	count_init(&core->counting);
	core->group.counts = to_address(core->counting.counts);
	return core;
}

/* Gives the group its own size, in a launch whose last groups are smaller. */
static void resize_group(struct core *core)
{
	struct ferry_item *group = &core->group;
	bool changed = false;

	for (int d = 0; d < 3; d++) {
		__u64 size = launch_group_size(d, group->group_id[d]);

		changed |= size != group->local_size[d];
		group->local_size[d] = size;
		core->kernel_ids->local_size[d] = size;
	}
	core->items = group->local_size[0] * group->local_size[1] * group->local_size[2];
	if (changed && launch_is_spmd())
		spmd_begin(core);
}

static void run_group(struct core *core)
{
	if (launch.packet.flags & FERRY_LAUNCH_NON_UNIFORM_ANY)
		resize_group(core);
	if (launch_is_spmd()) {
		spmd_run_group(core);
	} else {
		/*
		 * Volatile keeps these loads as narrow as the stores that counted the id up. A wider
		 * one would wait until all the last group's stores had reached the cache.
		 */
		const volatile __u64 *id = core->group.group_id;

		for (int d = 0; d < 3; d++)
			core->kernel_ids->group_id[d] = id[d];
		launch.entry(launch.args, core->kernel_ids);
	}

	if (core->starts) {
		dma_wait(core->dma, DMA_ALL_EVENTS);
		if (core->trace.on)
			core->trace.totals.copies += core->starts;
		core->first_event += core->starts;
		if (core->first_event - FIRST_EVENT > EVENT_CYCLE)
			core->first_event = FIRST_EVENT;
		core->starts = 0;
	}
	core->fences = 0;
}

static bool is_held(void)
{
	return __atomic_load_n(&mailbox->held, __ATOMIC_RELAXED);
}

/* Any release lets a group start, even if the launch is held again by the time this wakes. */
static void wait_for_release(void)
{
	__u32 seen = signal_read(&mailbox->released);

	while (is_held() && !signal_wait(&mailbox->released, seen, PLATFORM_FOR_EVER))
		;
}

static void run_batch(struct core *core, struct range batch)
{
	__u32 *progress = &mailbox->progress[core->group.core].groups;
	__u64 start_ns = core->trace.on ? platform_time_ns() : 0;
	const __u64 *groups = core->group.groups;
	__u64 *id = core->group.group_id;

	id[0] = batch.start % groups[0];
	id[1] = batch.start / groups[0] % groups[1];
	id[2] = batch.start / groups[0] / groups[1];

	for (__u64 group = batch.start, end = group + batch.size; group < end; group++) {
		if (__atomic_load_n(&mailbox->yield, __ATOMIC_RELAXED) && group != batch.start &&
		    claim_give_back(core->group.core, (struct range){ group, end - group }))
			return;
		if (is_held()) {
			wait_for_release();
			start_ns = platform_time_ns();
		}
		if (core->counting.on)
			count_group_begin(&core->counting, group);
		run_group(core);
		if (core->counting.on)
			count_group_end(&core->counting);
		__atomic_store_n(progress, *progress + 1, __ATOMIC_RELAXED);
		if (core->trace.on) {
			__u64 end_ns = platform_time_ns();

			trace_group(&core->trace, start_ns, end_ns, group);
			start_ns = end_ns;
		}
		for (int d = 0; d < 3 && ++id[d] == groups[d]; d++)
			id[d] = 0;
	}
}

static void run_batches(struct core *core)
{
	arch_reset_floats(launch.packet.flags & FERRY_LAUNCH_FLUSH_DENORMALS);
	for (struct range batch = claim_batch(core->group.core); batch.size;
	     batch = claim_batch(core->group.core))
		run_batch(core, batch);
}

static void group_fiber(void *data)
{
	struct core *core = data;
	void *ended;

	run_batches(core);
	fiber_switch(&ended, core->thread);
}

void core_run(struct core *core)
{
	const struct ferry_launch *packet = &launch.packet;

	platform_join_launch();
	for (int d = 0; d < 3; d++) {
		core->group.groups[d] = packet->groups[d];
		core->group.local_size[d] = packet->local_size[d];
		core->group.global_offset[d] = packet->global_offset[d];
		core->group.enqueued_size[d] = packet->local_size[d];
		core->group.global_size[d] = (packet->groups[d] - 1) * packet->local_size[d] +
					     launch.last_size[d];
	}
	core->items = launch.items;
	core->group.dimensions = packet->dimensions;
	core->print = (struct log_share){ 0 };
	trace_begin(&core->trace, core->group.core);
	count_begin(&core->counting);

	if (launch_is_spmd()) {
		spmd_begin(core);
		run_batches(core);
	} else {
		*core->kernel_ids = core->group;
		stacks_prepare(&core->group_stack, 1, packet->stack_bytes);
		fiber_switch(&core->thread,
			     fiber_make(stacks_top(&core->group_stack, 0), group_fiber, core));
	}

	if (core->trace.on)
		trace_end(&core->trace);
	if (core->counting.on)
		count_end(&core->counting);
}
