/* SPDX-License-Identifier: MIT */
/*
 * What libaccel, the OpenCL device and "ferry check" agree on about checking. It is not installed,
 * and its functions are no part of libaccel's interface.
 */
#ifndef ACCEL_CHECK_H
#define ACCEL_CHECK_H

#include <stdbool.h>

#include "accel.h"
#include "ferry_check.h"

/* Lists, with commas between the entries: patterns of the kernels to check, and rules. */
#define CHECK_KERNELS_VARIABLE "FERRY_CHECK_KERNELS"
#define CHECK_IGNORE_VARIABLE "FERRY_CHECK_IGNORE"
#define CHECK_SAME_VALUE_VARIABLE "FERRY_CHECK_SAME_VALUE"

/*
 * If this is set, the findings' file is a *ledger*: it also gets a line before each launch, and one
 * after all of its findings. So whatever is lost leaves a launch that has not ended. The value is
 * "FD:DEVICE:INODE" of an inherited descriptor of that file, for a process that cannot open it.
 */
#define CHECK_LEDGER_VARIABLE "FERRY_CHECK_LEDGER"

/* The first character of a ledger's line. A kernel's name follows, or for a gap a sentence. */
enum check_entry {
	CHECK_ENTRY_FINDING = '{',
	CHECK_ENTRY_BEGUN = '+',
	CHECK_ENTRY_ENDED = '-',
	CHECK_ENTRY_LEFT_OUT = '=',
	CHECK_ENTRY_GAP = '!',
};

#define CHECK_FINDINGS_VERSION 1

/* Return 0 if this is a rule, KIND[:KERNEL[:[FILE:]LINE]]; otherwise -EINVAL. */
int accel_check_rule(const char *text);

/* Whether the kernel of this name is to be checked. */
bool accel_check_wanted(const char *kernel);

/* A launch of @kernel has failed before libaccel was asked for it. */
void accel_check_refused(const char *kernel);

/* A new device buffer's zeros are to count as uninitialised, as OpenCL has it. */
void accel_check_unset_buffer(struct accel_buffer *buffer);

/* Give a buffer argument that has been set some FERRY_BUFFER_* flags. */
void accel_check_limit_argument(struct accel_kernel *kernel, unsigned int index, uint32_t flags);

/*
 * Name the device buffers that a kernel may reach without having them for arguments. Call this at
 * most once, before its launches. The caller keeps them alive. Return 0 or a negative errno.
 */
int accel_check_allow_buffers(struct accel_kernel *kernel, struct accel_buffer *const *buffers,
			      size_t count);

#endif /* ACCEL_CHECK_H */
