// SPDX-License-Identifier: MIT
/*
 * Sharing out the addresses for stacks. Each core has two arenas, one for a whole group's stack and
 * one for its work-items' stacks. With 64-bit pointers an even share serves any launch. With fewer
 * addresses, a launch that needs more than that takes the whole pool, on as many cores as fit.
 */
#include "stack_pool.h"

#include "arena.h"

#define ARENAS_PER_CORE 2

/* Each guarded stack is two mappings, and Linux allows 65,530 by default. */
#define MAX_ITEM_STACKS 28672

/* An idle context gives back stacks above this size. */
#define IDLE_STACK_BYTES (8UL << 20)

static struct range pool;

static __u64 share_among(unsigned int arenas)
{
	return pool.size / FERRY_PAGE_SIZE / arenas * FERRY_PAGE_SIZE;
}

static void release_all(struct core *const *cores)
{
	for (unsigned int i = 0; i < chip.cores; i++) {
		stacks_release(&cores[i]->group_stack);
		stacks_release(&cores[i]->item_stacks);
	}
}

static void share_evenly(struct core *const *cores)
{
	const __u64 share = share_among(ARENAS_PER_CORE * chip.cores);

	for (unsigned int i = 0; i < chip.cores; i++) {
		__u64 start = pool.start + share * ARENAS_PER_CORE * i;

		cores[i]->group_stack.arena = (struct range){ start, share };
		cores[i]->item_stacks.arena = (struct range){ start + share, share };
	}
}

static struct stacks *launch_stacks(struct core *core)
{
	return launch_is_spmd() ? &core->item_stacks : &core->group_stack;
}

static void give_all_to_launch(struct core *const *cores)
{
	const __u64 share = share_among(launch.cores);

	for (unsigned int i = 0; i < chip.cores; i++) {
		cores[i]->group_stack.arena = (struct range){ 0 };
		cores[i]->item_stacks.arena = (struct range){ 0 };
		if (i < launch.cores)
			launch_stacks(cores[i])->arena = (struct range){ pool.start + i * share,
									 share };
	}
}

void stack_pool_init(struct core *const *cores)
{
	const __u64 ample = stacks_largest_arena_bytes();

	/* With 32-bit pointers, there is room for the largest launch on one core. */
	pool = arena_reserve_stacks(sizeof(void *) > 4 ? ample * ARENAS_PER_CORE * chip.cores :
							 ample);
	share_evenly(cores);
}

/* Leave out cores, and drop stacks of earlier launches, until all mappings fit. */
static void ration_item_stacks(struct core *const *cores)
{
	unsigned int total = 0;

	launch.cores = MIN(launch.cores, MAX_ITEM_STACKS / launch.items);
	for (unsigned int i = 0; i < chip.cores; i++)
		total += MAX(cores[i]->item_stacks.count, i < launch.cores ? launch.items : 0);
	if (total > MAX_ITEM_STACKS)
		for (unsigned int i = 0; i < chip.cores; i++)
			stacks_release(&cores[i]->item_stacks);
}

void stack_pool_begin_launch(struct core *const *cores)
{
	const __u64 needed = stacks_arena_bytes(launch_is_spmd() ? launch.items : 1,
						launch.packet.stack_bytes);
	bool fits = true;

	if (launch_is_spmd())
		ration_item_stacks(cores);
	launch.cores = MIN(launch.cores, pool.size / needed);
	for (unsigned int i = 0; i < launch.cores; i++)
		fits = fits && needed <= launch_stacks(cores[i])->arena.size;
	if (fits)
		return;

	release_all(cores);
	if (needed <= share_among(ARENAS_PER_CORE * chip.cores))
		share_evenly(cores);
	else
		give_all_to_launch(cores);
}

void stack_pool_trim(struct core *const *cores)
{
	__u64 bytes = 0;

	for (unsigned int i = 0; i < chip.cores; i++)
		bytes += cores[i]->group_stack.wanted_bytes + cores[i]->item_stacks.wanted_bytes;
	if (bytes > IDLE_STACK_BYTES)
		release_all(cores);
}
