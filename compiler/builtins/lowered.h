/* SPDX-License-Identifier: MIT */
/* Functions with no body: the compiler replaces each call with a value (ids.c). */
#ifndef FERRY_LOWERED_H
#define FERRY_LOWERED_H

#include <stdbool.h>

#include "ferry_core.h"

/* Gives a function the name that OpenCL C's declaration of it has. */
#define BUILTIN __attribute__((overloadable))

const struct ferry_item *__ferry_lowered_item(void);
bool __ferry_lowered_spmd(void);

/* The dimension is a constant below 3. */
__u64 __ferry_lowered_local_id(unsigned int dimension);
__u64 __ferry_lowered_local_size(unsigned int dimension);

/* Whether a pointer is into one of the kernel's local arrays, or else one of its buffers. */
bool __ferry_lowered_points_into(const void *pointer, bool local);

#endif /* FERRY_LOWERED_H */
