// SPDX-License-Identifier: MIT
/*
 * Core 0 takes each launch from the mailbox and starts on it at once. The other
 * cores join as they wake, and the last to leave reports the end. So a short
 * launch never waits for a sleeping core.
 */
#include "dispatch.h"

#include <string.h>

#include "backtrace.h"
#include "claim.h"
#include "core.h"
#include "fault.h"
#include "image.h"

/* Each guarded stack is two mappings, and Linux allows 65,530 by default. */
#define MAX_ITEM_STACKS 28672

/* An idle context gives back stacks above this size, after this long. */
#define IDLE_STACK_BYTES (8UL << 20)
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
	for (unsigned int i = 0; i < chip.cores; i++) {
		cores[i] = core_create(i);
		if (i)
			platform_start_core(follow, cores[i]);
	}
	this_core = cores[0];
}

/* Leave out cores, and drop stacks of earlier launches, until all mappings fit. */
static void ration_item_stacks(void)
{
	unsigned int total = 0;

	launch.cores = MIN(launch.cores, MAX_ITEM_STACKS / launch.items);
	for (unsigned int i = 0; i < chip.cores; i++)
		total += MAX(cores[i]->item_stacks.count, i < launch.cores ? launch.items : 0);
	if (total > MAX_ITEM_STACKS)
		for (unsigned int i = 0; i < chip.cores; i++)
			stacks_release(&cores[i]->item_stacks);
}

static void read_launch(void)
{
	const struct ferry_launch *packet = &launch.packet;
	const struct image *image;

	launch.number++;
	launch.packet = mailbox->launch;
	memcpy(launch.args, mailbox->args,
	       MIN(packet->header.bytes - sizeof(*packet), sizeof(launch.args)));
	launch.groups = packet->groups[0] * packet->groups[1] * packet->groups[2];
	launch.items = packet->local_size[0] * packet->local_size[1] * packet->local_size[2];
	launch.cores = MIN(chip.cores, launch.groups);

	if (packet->stack_bytes > ARCH_STACK_BYTES / (launch_is_spmd() ? launch.items : 1))
		fault_raise(FERRY_CAUSE_BAD_LAUNCH, 0);
	if (launch_is_spmd())
		ration_item_stacks();

	launch.memory = (struct range){ chip.device_window, mailbox->memory_bytes };
	platform_begin_launch(launch.memory);
	image = image_cache_get(packet);
	launch.image = image->memory;
	launch.unwind_table = image->unwind_table;
	launch.entry = loader_entry(image, packet->entry);
	if (!launch.entry)
		fault_raise(FERRY_CAUSE_BAD_IMAGE, packet->image.address);
}

static void release_large_stacks(void)
{
	__u64 bytes = 0;

	for (unsigned int i = 0; i < chip.cores; i++)
		bytes += cores[i]->group_stack.wanted_bytes + cores[i]->item_stacks.wanted_bytes;
	for (unsigned int i = 0; i < chip.cores && bytes > IDLE_STACK_BYTES; i++) {
		stacks_release(&cores[i]->group_stack);
		stacks_release(&cores[i]->item_stacks);
	}
}

static void wait_for_request(__u32 seen)
{
	if (signal_wait(&mailbox->request, seen, IDLE_NS))
		return;
	if (!__atomic_load_n(&shared.members, __ATOMIC_ACQUIRE))
		release_large_stacks();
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
