// SPDX-License-Identifier: MIT
#include "fault.h"

#include <signal.h>
#include <stdlib.h>

#include "arena.h"
#include "core.h"

#define SIGNAL_STACK_BYTES (64UL << 10)

void fault_raise(enum ferry_cause cause, __u64 address)
{
	static bool raised;

	/* The first fault is the one to report, and its core ends this one too. */
	if (__atomic_exchange_n(&raised, true, __ATOMIC_RELAXED))
		for (;;)
			sched_yield();

	mailbox->cause = cause;
	mailbox->address = address;
	ferry_signal_post(&mailbox->done);
	_exit(EXIT_FAILURE);
}

static bool is_stack_guard(__u64 address)
{
	const struct core *core = this_core;

	return core && (range_holds(core->group_stack.arena, address, 1) ||
			range_holds(core->item_stacks.arena, address, 1));
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	__u64 address = to_address(info->si_addr);

	switch (number) {
	case SIGSYS:
		fault_raise(FERRY_CAUSE_SYSTEM_CALL, to_address(info->si_call_addr));
	case SIGSEGV:
	case SIGBUS:
		fault_raise(is_stack_guard(address) ? FERRY_CAUSE_STACK_OVERFLOW :
						      FERRY_CAUSE_CORE_ACCESS,
			    address);
	default:
		fault_raise(FERRY_CAUSE_ILLEGAL_INSTRUCTION, address);
	}
}

void fault_init(void)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS };
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO | SA_ONSTACK };
	sigset_t blocked;

	/* A terminal signals the whole process group, but only the parent is meant. */
	sigfillset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		sigaction(faults[i], &action, NULL);
		sigdelset(&blocked, faults[i]);
	}
	sigprocmask(SIG_SETMASK, &blocked, NULL);
}

void fault_init_thread(void)
{
	stack_t stack = { .ss_sp = arena_alloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES };

	if (sigaltstack(&stack, NULL))
		fault_raise(FERRY_CAUSE_CORE_LOST, 0);
}
