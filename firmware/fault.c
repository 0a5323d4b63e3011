// SPDX-License-Identifier: MIT
/*
 * A core's last act: it fills in its part of the crash record, and tells the model.
 *
 * The kernel may have wrecked its stack, so walking that can fault in turn. The core then arrives
 * here a second time, and reports what it has written so far.
 */
#include "fault.h"

#include "backtrace.h"
#include "core.h"
#include "debugger.h"
#include "ferry_cause.h"

static _Thread_local enum {
	RUNNING,
	FAULTING,
	HALTING
} state;

/* What fault_probe() is doing, as FERRY_CRASH_* flags. */
static _Thread_local volatile __u32 probing;

static _Noreturn void sleep_for_ever(void)
{
	for (;;)
		sleep_for(PLATFORM_FOR_EVER);
}

static _Noreturn void conclude(void)
{
	if (state == FAULTING) {
		debugger_fault(ferry_cause_name(mailbox->cause));
		signal_post(&mailbox->done);
		if (mailbox->debugged)
			debugger_needs_host();
		platform_exit();
	}
	signal_post(&mailbox->halted);
	sleep_for_ever();
}

static struct ferry_stop *own_stop(void)
{
	return &mailbox->stops[this_core->group.core];
}

static void record_group(struct ferry_stop *stop, const struct core *core)
{
	__u64 id[3];

	for (int d = 0; d < 3; d++)
		stop->group_id[d] = core->group.group_id[d];
	stop->scratchpad = core->scratchpad.start;
	stop->flags |= FERRY_STOP_GROUP;
	if (!core->spmd.current)
		return;
	spmd_local_id(core->spmd.current - core->spmd.items, id);
	for (int d = 0; d < 3; d++)
		stop->local_id[d] = id[d];
	stop->flags |= FERRY_STOP_ITEM;
}

/* This runs on the stack of a work-item that waits, as if that had called it. */
static _Noreturn void record_waiting_item(void)
{
	record_group(own_stop(), this_core);
	backtrace_kernel(own_stop()->frames, FERRY_STOP_FRAMES);
	conclude();
}

static _Noreturn void record_and_conclude(bool in_group)
{
	struct core *core = this_core;
	struct work_item *waiting;

	if (in_group)
		record_group(own_stop(), core);
	backtrace_kernel(own_stop()->frames, FERRY_STOP_FRAMES);
	if (own_stop()->frames[0]) {
		record_group(own_stop(), core);
		conclude();
	}

	/* Between two rounds no work-item runs, so take one that stands at a barrier. */
	waiting = core->spmd.current ? NULL : spmd_first_waiting(core);
	if (!waiting)
		conclude();
	core->spmd.current = waiting;
	fiber_call(waiting->fiber, record_waiting_item);
}

static bool is_of_a_group(enum ferry_cause cause)
{
	return cause != FERRY_CAUSE_BAD_IMAGE && cause != FERRY_CAUSE_BAD_LAUNCH &&
	       cause != FERRY_CAUSE_NO_MEMORY && cause != FERRY_CAUSE_CORE_LOST;
}

void fault_raise_access(enum ferry_cause cause, struct fault_access access)
{
	static unsigned int raised;

	if (state != RUNNING)
		conclude();
	/* The first fault is the one to report, and its core ends this one too. */
	if (__atomic_exchange_n(&raised, true, __ATOMIC_RELAXED))
		sleep_for_ever();

	state = FAULTING;
	mailbox->cause = cause;
	mailbox->address = access.address;
	mailbox->crash.bytes = access.bytes;
	mailbox->crash.flags = access.flags;
	if (!this_core || !is_of_a_group(cause))
		conclude();
	own_stop()->flags = FERRY_STOP_GUILTY;
	record_and_conclude(true);
}

void fault_raise(enum ferry_cause cause, __u64 address)
{
	fault_raise_access(cause, (struct fault_access){ .address = address });
}

void fault_probe(__u64 address, __u32 flags)
{
	probing = flags | FERRY_CRASH_COPY;
	(void)*(volatile char *)to_pointer(address);
	probing = 0;
}

void fault_in_memory(struct fault_access access, __u64 stack_pointer)
{
	const struct core *core = this_core;

	if (probing)
		access = (struct fault_access){ .address = access.address, .flags = probing };
	if (core && (stacks_overflowed(&core->group_stack, access.address, stack_pointer) ||
		     stacks_overflowed(&core->item_stacks, access.address, stack_pointer)))
		fault_raise(FERRY_CAUSE_STACK_OVERFLOW, access.address);
	fault_raise_access(FERRY_CAUSE_CORE_ACCESS, access);
}

void fault_halt(void)
{
	if (state != RUNNING)
		conclude();
	state = HALTING;
	if (!this_core)
		conclude();
	record_and_conclude(false);
}
