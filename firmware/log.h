/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_LOG_H
#define FIRMWARE_LOG_H

#include "util.h"

/* Room for @bytes in a new record of the log in @buffer, or NULL if it is full. */
void *log_reserve(const struct ferry_buffer_ref *buffer, __u32 tag, __u32 bytes);

#endif /* FIRMWARE_LOG_H */
