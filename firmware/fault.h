/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_FAULT_H
#define FIRMWARE_FAULT_H

#include "ferry_hw.h"

/* Turn the signals that a kernel can cause into faults, and block all others. */
void fault_init(void);

/* Give this thread a stack on which it can report the overflow of another. */
void fault_init_thread(void);

/* Tell the model why the context failed, and end the process. */
_Noreturn void fault_raise(enum ferry_cause cause, __u64 address);

#endif /* FIRMWARE_FAULT_H */
