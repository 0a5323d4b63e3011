/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_STACKS_H
#define FIRMWARE_STACKS_H

#include "util.h"

/**
 * struct stacks - Equal stacks in one arena, each above a guard.
 * @arena: Their address space. All of it that is not a stack is inaccessible.
 * @stride: The distance from one stack's top to the next.
 * @count: The stacks that are open.
 * @wanted_bytes: The most that a launch has been likely to touch.
 */
struct stacks {
	struct range arena;
	__u64 stride;
	unsigned int count;
	__u64 wanted_bytes;
};

/* The arena that @count stacks take, for calls that need @bytes. */
__u64 stacks_arena_bytes(unsigned int count, __u64 bytes);

/* An arena that serves any launch. */
__u64 stacks_largest_arena_bytes(void);

/* Have @count stacks for calls that need @bytes. The arena has room for them. */
void stacks_prepare(struct stacks *stacks, unsigned int count, __u64 bytes);

void *stacks_top(const struct stacks *stacks, unsigned int index);

/* Whether a fault at @address is one of these stacks running out, and not a stray pointer. */
bool stacks_overflowed(const struct stacks *stacks, __u64 address, __u64 stack_pointer);

/* Give all of their memory and mappings back. */
void stacks_release(struct stacks *stacks);

#endif /* FIRMWARE_STACKS_H */
