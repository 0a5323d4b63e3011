/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_SIGNALS_H
#define FIRMWARE_SIGNALS_H

#include <stdbool.h>
#include <ucontext.h>

#include "fault.h"

/* Turn the signals that a kernel can cause into faults, and block all others. */
void signals_init(void);

/* Give this thread a stack on which it can report another's overflow. Only a core can be halted. */
void signals_init_thread(bool is_core);

/* In each instruction set's context.c: what the state saved for a signal's handler tells. */
__u64 context_stack_pointer(const ucontext_t *context);

/* @address is the one that Linux gives with SIGSEGV or SIGBUS. */
struct fault_access context_access(const ucontext_t *context, __u64 address);

#endif /* FIRMWARE_SIGNALS_H */
