// SPDX-License-Identifier: MIT
#include "sandbox.h"

#include <linux/futex.h>
#include <pthread.h>
#include <seccomp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "fault.h"
#include "platform.h"
#include "signals.h"

/* Kernels run on stacks of their own. */
#define THREAD_STACK_BYTES (256UL << 10)

struct thread_start {
	void (*run)(void *data);
	void *data;
	bool is_core;
};

/* A system call that is allowed, if need be only with one value of one argument. */
struct rule {
	int call;
	unsigned int conditions;
	struct scmp_arg_cmp condition;
};

static const struct rule allowed[] = {
	{ .call = SCMP_SYS(exit_group) },
	{ .call = SCMP_SYS(mprotect) },
	{ .call = SCMP_SYS(restart_syscall) },
	{ .call = SCMP_SYS(sched_yield) },
	{ SCMP_SYS(clock_gettime), 1, { 0, SCMP_CMP_EQ, CLOCK_MONOTONIC, 0 } },
	{ SCMP_SYS(futex), 1, { 1, SCMP_CMP_EQ, FUTEX_WAIT, 0 } },
	{ SCMP_SYS(futex), 1, { 1, SCMP_CMP_EQ, FUTEX_WAKE, 0 } },
	{ SCMP_SYS(madvise), 1, { 2, SCMP_CMP_EQ, MADV_DONTNEED, 0 } },
};

/* Counts the threads that may still make a call that the filter forbids. */
static unsigned int starting;

static void require(bool succeeded)
{
	if (!succeeded)
		fault_raise(FERRY_CAUSE_CORE_LOST, 0);
}

static void *thread_main(void *data)
{
	const struct thread_start *start = data;

	signals_init_thread(start->is_core);
	__atomic_sub_fetch(&starting, 1, __ATOMIC_RELEASE);
	start->run(start->data);
	return NULL;
}

static void add_thread(void (*run)(void *data), void *data, bool is_core)
{
	struct thread_start *start = malloc(sizeof(*start));
	pthread_attr_t attributes;
	pthread_t thread;

	require(start);
	*start = (struct thread_start){ run, data, is_core };
	__atomic_add_fetch(&starting, 1, __ATOMIC_RELAXED);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
	require(!pthread_create(&thread, &attributes, thread_main, start));
	pthread_attr_destroy(&attributes);
}

void platform_start_core(void (*run)(void *data), void *data)
{
	add_thread(run, data, true);
}

void platform_start_mover(void (*run)(void *data), void *data)
{
	add_thread(run, data, false);
}

void sandbox_enter(int writable)
{
	/* A trap never runs the call, and lets the fault be reported with its address. */
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_TRAP);

	require(filter);
	require(!seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRAP));
	require(!seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1));
	for (size_t i = 0; i < ARRAY_SIZE(allowed); i++)
		require(!seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, allowed[i].call,
						allowed[i].conditions, &allowed[i].condition));

	require(!setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 }));
	if (writable >= 0)
		require(!seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(write), 1,
					  SCMP_A0(SCMP_CMP_EQ, writable)));
	for (int fd = 0; fd < writable; fd++)
		close(fd);
	closefrom(writable + 1);
	while (__atomic_load_n(&starting, __ATOMIC_ACQUIRE))
		sched_yield();
	/* The filter is not freed: the allocator might make a system call. */
	require(!seccomp_load(filter));
}
