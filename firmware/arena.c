// SPDX-License-Identifier: MIT
#include "arena.h"

#include "fault.h"
#include "platform.h"

static void require(bool granted)
{
	if (!granted)
		fault_raise(FERRY_CAUSE_NO_MEMORY, 0);
}

static struct range granted_range(__u64 start, __u64 size)
{
	require(start);
	return (struct range){ start, size };
}

struct range arena_reserve(__u64 size)
{
	return granted_range(platform_reserve(size), size);
}

struct range arena_reserve_stacks(__u64 size)
{
	return granted_range(platform_reserve_stacks(size), size);
}

void arena_open(__u64 start, __u64 size)
{
	require(platform_protect(start, size, PLATFORM_READ | PLATFORM_WRITE));
}

void arena_open_for_kernels(__u64 start, __u64 size)
{
	require(platform_protect(start, size, PLATFORM_READ | PLATFORM_WRITE | PLATFORM_KERNELS));
}

void arena_reset(struct range arena)
{
	require(platform_reset(arena.start, arena.size));
}

static void *allocate(__u64 size, void (*open)(__u64 start, __u64 size))
{
	__u64 start = arena_reserve(page_align(size) + 2 * GUARD_BYTES).start + GUARD_BYTES;

	open(start, page_align(size));
	return to_pointer(start);
}

void *arena_alloc(__u64 size)
{
	return allocate(size, arena_open);
}

void *arena_alloc_for_kernels(__u64 size)
{
	return allocate(size, arena_open_for_kernels);
}
