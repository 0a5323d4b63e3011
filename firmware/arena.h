/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_ARENA_H
#define FIRMWARE_ARENA_H

#include "util.h"

/*
 * Address space is reserved at start-up, which bounds the memory that a kernel can take, and is
 * opened as it is needed. These functions fail the context if the platform refuses.
 */

#define GUARD_BYTES FERRY_STACK_GUARD_BYTES

/* Reserve inaccessible address space. */
struct range arena_reserve(__u64 size);
struct range arena_reserve_stacks(__u64 size);

/* Make whole pages readable and writable: for the firmware alone, or for kernels too. */
void arena_open(__u64 start, __u64 size);
void arena_open_for_kernels(__u64 start, __u64 size);

/* Return an arena to the state that arena_reserve() left. */
void arena_reset(struct range arena);

/* Zeroed memory between two guards, which costs nothing until it is touched. */
void *arena_alloc(__u64 size);
void *arena_alloc_for_kernels(__u64 size);

#endif /* FIRMWARE_ARENA_H */
