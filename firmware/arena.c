// SPDX-License-Identifier: MIT
#include "arena.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include "fault.h"

/* Under "ulimit -v", most of the address space is left for what every launch needs. */
#define OPTIONAL_SHARE 32

static void require(bool granted)
{
	if (!granted)
		fault_raise(FERRY_CAUSE_NO_MEMORY, 0);
}

struct range arena_reserve(__u64 size)
{
	void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
			   0);

	require(start != MAP_FAILED);
	return (struct range){ to_address(start), size };
}

__u64 arena_ration(__u64 size)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_AS, &limit) ? size : MIN(size, limit.rlim_cur / OPTIONAL_SHARE);
}

void arena_open(__u64 start, __u64 size)
{
	require(!mprotect(to_pointer(start), size, PROT_READ | PROT_WRITE));
}

void arena_zero(__u64 start, __u64 size)
{
	require(!madvise(to_pointer(start), size, MADV_DONTNEED));
}

void arena_reset(struct range arena)
{
	require(!mprotect(to_pointer(arena.start), arena.size, PROT_NONE));
	arena_zero(arena.start, arena.size);
}

void *arena_alloc(__u64 size)
{
	__u64 start = arena_reserve(page_align(size) + 2 * GUARD_BYTES).start + GUARD_BYTES;

	arena_open(start, page_align(size));
	return to_pointer(start);
}
