// SPDX-License-Identifier: MIT
/* The platform functions for a Linux process, whose threads are the cores. */
#include "platform.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_S 1000000000

/* Below this, waking another CPU and sharing its cache costs more than the copy. */
#define OFFER_BYTES (64UL << 10)

/* Under "ulimit -v", most of the address space is left for what every launch needs. */
#define OPTIONAL_SHARE 32

_Static_assert(PLATFORM_READ == PROT_READ && PLATFORM_WRITE == PROT_WRITE &&
		       PLATFORM_EXECUTE == PROT_EXEC,
	       "accesses are passed on");

/* Cores with a host CPU each, and another for a mover. */
static unsigned int paired_cores;

__u64 platform_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (__u64)now.tv_sec * NS_PER_S + (__u64)now.tv_nsec;
}

void platform_sleep(const __u32 *word, __u32 seen, __u64 timeout_ns)
{
	const struct timespec timeout = { (time_t)(timeout_ns / NS_PER_S),
					  (long)(timeout_ns % NS_PER_S) };

	syscall(SYS_futex, word, FUTEX_WAIT, seen,
		timeout_ns == PLATFORM_FOR_EVER ? NULL : &timeout, NULL, 0);
}

void platform_wake(const __u32 *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void platform_yield(void)
{
	sched_yield();
}

/* The sandbox allows no new mapping, which bounds the memory that a kernel can take. */
__u64 platform_reserve(__u64 size)
{
	void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
			   0);

	return start == MAP_FAILED ? 0 : to_address(start);
}

__u64 platform_reserve_stacks(__u64 size)
{
	__u64 start = platform_reserve(size);

	if (!start || !platform_protect(start, FERRY_PAGE_SIZE, PLATFORM_READ | PLATFORM_WRITE))
		return 0;
	madvise(to_pointer(start), size, MADV_NOHUGEPAGE);

	/*
	 * Linux merges released stacks back into one mapping only if they share its anon_vma,
	 * which the first write makes.
	 */
	*(volatile char *)to_pointer(start) = 0;
	return platform_reset(start, size) ? start : 0;
}

__u64 platform_ration(__u64 size)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_AS, &limit) ? size : MIN(size, limit.rlim_cur / OPTIONAL_SHARE);
}

bool platform_protect(__u64 start, __u64 size, unsigned int access)
{
	return !mprotect(to_pointer(start), size, (int)(access & ~PLATFORM_KERNELS));
}

/* Threads of one process cannot be kept from each other's memory. */
void platform_trust_kernels(void)
{
}

__u64 platform_runtime_address(__u64 address)
{
	return address;
}

bool platform_reset(__u64 start, __u64 size)
{
	return platform_protect(start, size, 0) && !madvise(to_pointer(start), size, MADV_DONTNEED);
}

unsigned int platform_movers(void)
{
	cpu_set_t cpus;

	if (!sched_getaffinity(0, sizeof(cpus), &cpus))
		paired_cores = CPU_COUNT(&cpus) / 2;
	return paired_cores;
}

bool platform_mover_helps(__u64 bytes, unsigned int cores)
{
	return bytes >= OFFER_BYTES && cores <= paired_cores;
}

/* The whole window is mapped, and Linux keeps all threads' view of memory up to date. */
void platform_begin_launch(struct range memory)
{
}

void platform_join_launch(void)
{
}

void platform_exit(void)
{
	_exit(EXIT_FAILURE);
}
