// SPDX-License-Identifier: MIT
/* On Linux, a core's traps and the model's request to halt arrive as signals. */
#include "signals.h"

#include <pthread.h>
#include <signal.h>

#include "arena.h"
#include "ferry_mailbox.h"

#define SIGNAL_STACK_BYTES (64UL << 10)

static void on_signal(int number, siginfo_t *info, void *context)
{
	__u64 address = to_address(info->si_addr);

	if (number == FERRY_HALT_SIGNAL)
		fault_halt();
	if (number == SIGSYS)
		fault_raise(FERRY_CAUSE_SYSTEM_CALL, to_address(info->si_call_addr));
	if (number == SIGSEGV || number == SIGBUS)
		fault_in_memory(context_access(context, address), context_stack_pointer(context));
	fault_raise(FERRY_CAUSE_ILLEGAL_INSTRUCTION, address);
}

void signals_init(void)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS };
	/* No handler returns. One may fault, but each thread must take only one request to halt. */
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER };
	sigset_t blocked;

	sigaddset(&action.sa_mask, FERRY_HALT_SIGNAL);
	sigaction(FERRY_HALT_SIGNAL, &action, NULL);

	/* A terminal signals the whole process group, but only the parent is meant. */
	sigfillset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		sigaction(faults[i], &action, NULL);
		sigdelset(&blocked, faults[i]);
	}
	sigprocmask(SIG_SETMASK, &blocked, NULL);
}

void signals_init_thread(bool is_core)
{
	stack_t stack = { .ss_sp = arena_alloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES };
	sigset_t halt;

	sigemptyset(&halt);
	sigaddset(&halt, FERRY_HALT_SIGNAL);
	if (sigaltstack(&stack, NULL) ||
	    pthread_sigmask(is_core ? SIG_UNBLOCK : SIG_BLOCK, &halt, NULL))
		fault_raise(FERRY_CAUSE_CORE_LOST, 0);
}
