// SPDX-License-Identifier: MIT
#include "stacks.h"

#include "arena.h"
#include "platform.h"

/* For the imports, as the core ABI promises. */
#define SPARE_BYTES (64UL << 10)

/*
 * If every top had the same offset in its page, the work-items' frames would
 * all compete for the same few cache sets.
 */
#define COLOURS 16
#define COLOUR_BYTES (FERRY_CORE_ALIGN * 1UL)

static __u64 stride_for(__u64 bytes)
{
	/* An odd number of pages spreads the stacks over the TLB's sets too. */
	return (GUARD_BYTES + page_align(bytes + SPARE_BYTES + COLOURS * COLOUR_BYTES)) |
	       FERRY_PAGE_SIZE;
}

__u64 stacks_arena_bytes(unsigned int count, __u64 bytes)
{
	return count * stride_for(bytes);
}

__u64 stacks_largest_arena_bytes(void)
{
	return ARCH_STACK_BYTES + FERRY_MAX_GROUP_SIZE * (stride_for(0) + 2 * FERRY_PAGE_SIZE);
}

void stacks_prepare(struct stacks *stacks, unsigned int count, __u64 bytes)
{
	__u64 stride = stride_for(bytes);

	if (stride > stacks->stride || count * stacks->stride > stacks->arena.size) {
		stacks_release(stacks);
		stacks->stride = stride;
	}
	for (; stacks->count < count; stacks->count++)
		arena_open_for_kernels(stacks->arena.start + stacks->count * stacks->stride +
					       GUARD_BYTES,
				       stacks->stride - GUARD_BYTES);
	stacks->wanted_bytes = MAX(stacks->wanted_bytes, count * page_align(bytes + 1));
}

void *stacks_top(const struct stacks *stacks, unsigned int index)
{
	return to_pointer(stacks->arena.start + (index + 1) * stacks->stride -
			  index % COLOURS * COLOUR_BYTES);
}

bool stacks_overflowed(const struct stacks *stacks, __u64 address, __u64 stack_pointer)
{
	__u64 guard;

	if (!stacks->stride || !range_holds(stacks->arena, stack_pointer, 1))
		return false;
	/* A frame is small or probes each page, so no fault lies far below the stack pointer. */
	guard = stack_pointer - (stack_pointer - stacks->arena.start) % stacks->stride;
	return range_holds((struct range){ guard, GUARD_BYTES }, address, 1) &&
	       address + 2 * FERRY_PAGE_SIZE >= stack_pointer;
}

void stacks_release(struct stacks *stacks)
{
	if (stacks->count)
		arena_reset((struct range){ stacks->arena.start, stacks->count * stacks->stride });
	*stacks = (struct stacks){ .arena = stacks->arena };
}
