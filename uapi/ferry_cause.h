/* SPDX-License-Identifier: MIT */
#ifndef FERRY_CAUSE_H
#define FERRY_CAUSE_H

#include "ferry_hw.h"

/**
 * ferry_cause_name() - Describe a cause, in the same words in every message.
 * @cause: An &enum ferry_cause, or any other number.
 *
 * Return: A static string.
 */
static inline const char *ferry_cause_name(__u32 cause)
{
	static const char *const names[FERRY_CAUSE_COUNT] = {
		[FERRY_CAUSE_NONE] = "no fault",
		[FERRY_CAUSE_KILLED] = "killed by the driver",
		[FERRY_CAUSE_BAD_COMMAND] = "invalid admin command",
		[FERRY_CAUSE_NO_MEMORY] = "out of memory",
		[FERRY_CAUSE_BUSY] = "queue still busy",
		[FERRY_CAUSE_BAD_ENTRY] = "invalid queue entry",
		[FERRY_CAUSE_BAD_PACKET] = "invalid packet",
		[FERRY_CAUSE_BAD_DESCRIPTOR] = "invalid descriptor",
		[FERRY_CAUSE_PAGE_FAULT] = "copy outside the context's memory",
		[FERRY_CAUSE_BUS_ERROR] = "bus error",
		[FERRY_CAUSE_BAD_IMAGE] = "invalid kernel image",
		[FERRY_CAUSE_BAD_LAUNCH] = "launch needs more than a core has",
		[FERRY_CAUSE_CORE_ACCESS] = "invalid memory access",
		[FERRY_CAUSE_STACK_OVERFLOW] = "stack overflow",
		[FERRY_CAUSE_ILLEGAL_INSTRUCTION] = "illegal instruction",
		[FERRY_CAUSE_SYSTEM_CALL] = "forbidden system call",
		[FERRY_CAUSE_DIVERGENT_BARRIER] = "barrier that only some work-items reached",
		[FERRY_CAUSE_CORE_LOST] = "cores lost",
		[FERRY_CAUSE_OVERDUE] = "shared fence overdue",
	};

	return cause < FERRY_CAUSE_COUNT ? names[cause] : "unknown cause";
}

#endif /* FERRY_CAUSE_H */
