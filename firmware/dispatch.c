// SPDX-License-Identifier: MIT
/*
 * Core 0 takes each launch from the mailbox and starts on it at once. The other
 * cores join as they wake, and the last to leave reports the end. So a short
 * launch never waits for a sleeping core.
 */
#include "dispatch.h"

#include <string.h>

#include "arena.h"
#include "backtrace.h"
#include "claim.h"
#include "core.h"
#include "debugger.h"
#include "fault.h"
#include "image.h"
#include "stack_pool.h"

/* A context that has been idle for this long gives back large stacks. */
#define IDLE_NS 4000000

struct ferry_mailbox *mailbox;
struct ferry_chip_info chip;
struct launch launch;

static struct core *cores[FERRY_MAX_CORES];

/* Counts the launches that have room for more cores than one. */
static struct ferry_signal invitation;

static struct {
	/* The cores inside the launch. It is only replaced while this is 0. */
	_Alignas(FERRY_CACHE_LINE) unsigned int members;
} shared;

static bool join(void)
{
	unsigned int members = __atomic_load_n(&shared.members, __ATOMIC_RELAXED);

	while (members)
		if (__atomic_compare_exchange_n(&shared.members, &members, members + 1, true,
						__ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
			return true;
	return false;
}

static void take_part(struct core *core)
{
	if (core->group.core < launch.cores && claim_any_left())
		core_run(core);
	if (!__atomic_sub_fetch(&shared.members, 1, __ATOMIC_ACQ_REL)) {
		claim_end();
		signal_post(&mailbox->done);
		if (mailbox->debugged)
			debugger_needs_host();
	}
}

static void follow(void *core)
{
	this_core = core;
	for (__u32 seen = 0;;) {
		while (!signal_wait(&invitation, seen, PLATFORM_FOR_EVER))
			;
		seen = signal_read(&invitation);
		if (join())
			take_part(core);
	}
}

void dispatch_init(struct ferry_mailbox *shared_with_model)
{
	mailbox = shared_with_model;
	chip = mailbox->chip;
	if (mailbox->version != FERRY_MAILBOX_VERSION || !chip.cores ||
	    chip.cores > FERRY_MAX_CORES)
		fault_raise(FERRY_CAUSE_CORE_LOST, 0);

	backtrace_init();
	image_cache_init();
	launch.args = arena_alloc_for_kernels(FERRY_MAX_ARGS_BYTES);
	for (unsigned int i = 0; i < chip.cores; i++) {
		cores[i] = core_create(i);
		if (i)
			platform_start_core(follow, cores[i]);
	}
	stack_pool_init(cores);
	this_core = cores[0];
}

static void split_local_size(void)
{
	for (int d = 0; d < 3; d++) {
		launch.last_size[d] = launch.packet.local_size[d];
		if (launch.packet.flags & FERRY_LAUNCH_NON_UNIFORM(d))
			launch.last_size[d] >>= FERRY_LAST_SIZE_SHIFT;
		launch.packet.local_size[d] &= FERRY_LOCAL_SIZE_MASK;
	}
}

static void read_launch(void)
{
	const struct ferry_launch *packet = &launch.packet;
	const struct image *image;

	launch.number++;
	launch.packet = mailbox->launch;
	split_local_size();
	memcpy(launch.args, mailbox->args,
	       MIN(packet->header.bytes - sizeof(*packet), FERRY_MAX_ARGS_BYTES));
	launch.groups = packet->groups[0] * packet->groups[1] * packet->groups[2];
	launch.items = packet->local_size[0] * packet->local_size[1] * packet->local_size[2];
	launch.cores = MIN(chip.cores, launch.groups);

	if (packet->stack_bytes > ARCH_STACK_BYTES / (launch_is_spmd() ? launch.items : 1))
		fault_raise(FERRY_CAUSE_BAD_LAUNCH, 0);
	stack_pool_begin_launch(cores);

	launch.memory = (struct range){ chip.device_window, mailbox->memory_bytes };
	platform_begin_launch(launch.memory);
	image = image_cache_get(packet);
	launch.image = image->memory;
	launch.unwind_table = image->unwind_table;
	launch.entry = loader_entry(image, packet->entry);
	if (!launch.entry)
		fault_raise(FERRY_CAUSE_BAD_IMAGE, packet->image.address);
}

static void wait_for_request(__u32 seen)
{
	if (signal_wait(&mailbox->request, seen, IDLE_NS))
		return;
	if (!__atomic_load_n(&shared.members, __ATOMIC_ACQUIRE))
		stack_pool_trim(cores);
	while (!signal_wait(&mailbox->request, seen, PLATFORM_FOR_EVER))
		;
}

void dispatch_serve(void)
{
	for (__u32 seen = 0;; seen++) {
		wait_for_request(seen);
		read_launch();
		claim_begin();
		__atomic_store_n(&shared.members, 1, __ATOMIC_RELEASE);
		if (launch.cores > 1)
			signal_post(&invitation);
		take_part(cores[0]);
	}
}
