/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_BACKTRACE_H
#define FIRMWARE_BACKTRACE_H

#include "util.h"

/* Call this before the sandbox closes: the unwinder's first use makes a system call. */
void backtrace_init(void);

/* Fill in up to @room of the caller's frames in the launch's image, as &struct ferry_stop has. */
void backtrace_kernel(__u32 *frames, unsigned int room);

#endif /* FIRMWARE_BACKTRACE_H */
