/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_CORE_H
#define FIRMWARE_CORE_H

#include "count/count.h"
#include "dma.h"
#include "ferry_mailbox.h"
#include "log.h"
#include "spmd.h"
#include "stacks.h"
#include "trace.h"
#include "wait.h"

/**
 * struct launch - The launch that runs. Cores only read it.
 * @args: Its arguments, in ``FERRY_MAX_ARGS_BYTES`` that kernels can reach.
 * @packet: Its packet, with the last groups' sizes taken out of the local size.
 * @last_size: Those sizes. Where groups are uniform, this is the local size.
 * @number: Its number, from 1.
 * @entry: Its entry point.
 * @image: Its loaded image.
 * @unwind_table: That image's.
 * @memory: The part of the device window that is known not to fault.
 * @groups: Its groups in all.
 * @items: The work-items of a whole group.
 * @cores: The cores that take part: those numbered below this.
 */
struct launch {
	__u8 *args;
	struct ferry_launch packet;
	__u32 last_size[3];
	__u64 number;
	ferry_entry_fn entry;
	struct range image;
	const void *unwind_table;
	struct range memory;
	__u64 groups;
	unsigned int items;
	unsigned int cores;
};

/**
 * struct core - One core. No other touches it during a launch.
 * @group: The ids and sizes of the group that it runs.
 * @kernel_ids: The copy of @group that an entry point for a whole group is given.
 * @items: That group's work-items.
 * @scratchpad: Its scratchpad.
 * @dma: Its DMA unit.
 * @first_event: The first event of that group.
 * @starts: The copies that the group has started.
 * @fences: The fences that the group has set.
 * @spmd: The group's work-items, in SPMD mode.
 * @thread: The core's own fiber, while a kernel's runs.
 * @group_stack: The stack for an entry point that runs a whole group.
 * @item_stacks: The stacks for work-items.
 * @checker: Its checker.
 * @trace: Its share of the trace.
 * @counting: What it counts for chip time.
 * @print: Its share of the printf log.
 */
struct core {
	struct ferry_item group;
	struct ferry_item *kernel_ids;
	unsigned int items;
	struct range scratchpad;
	struct dma_unit *dma;
	ferry_event_t first_event;
	__u64 starts;
	__u64 fences;
	struct spmd spmd;
	void *thread;
	struct stacks group_stack;
	struct stacks item_stacks;
	struct checker *checker;
	struct tracer trace;
	struct counting counting;
	struct log_share print;
};

extern struct ferry_mailbox *mailbox;
extern struct ferry_chip_info chip;
extern struct launch launch;
extern _Thread_local struct core *this_core;

static inline struct range device_window(void)
{
	return (struct range){ chip.device_window, chip.device_window_bytes };
}

static inline bool launch_is_spmd(void)
{
	return launch.packet.flags & FERRY_LAUNCH_SPMD;
}

/* The size in dimension @d of the groups that have this id there. */
static inline __u32 launch_group_size(int d, __u64 id)
{
	return id + 1 == launch.packet.groups[d] ? launch.last_size[d] :
						   launch.packet.local_size[d];
}

struct core *core_create(unsigned int number);

/* Run groups of the launch until none is left to start. */
void core_run(struct core *core);

#endif /* FIRMWARE_CORE_H */
