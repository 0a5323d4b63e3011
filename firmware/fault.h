/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_FAULT_H
#define FIRMWARE_FAULT_H

#include "ferry_crash.h"
#include "ferry_hw.h"

/**
 * struct fault_access - A use of memory that has failed.
 * @address: The address at fault.
 * @bytes: As in &struct ferry_crash.
 * @flags: ``FERRY_CRASH_*``.
 */
struct fault_access {
	__u64 address;
	__u64 bytes;
	__u32 flags;
};

/* Tell the model why the context failed and where this core stands, and end the process. */
_Noreturn void fault_raise(enum ferry_cause cause, __u64 address);
_Noreturn void fault_raise_access(enum ferry_cause cause, struct fault_access access);

/* Touch a byte on behalf of a copy, so that any fault is that copy's. @flags say how. */
void fault_probe(__u64 address, __u32 flags);

/* The platform calls this for a trap in a use of memory, with the stack pointer of that time. */
_Noreturn void fault_in_memory(struct fault_access access, __u64 stack_pointer);

/* The platform calls this when the model asks where this core stands. */
_Noreturn void fault_halt(void);

#endif /* FIRMWARE_FAULT_H */
