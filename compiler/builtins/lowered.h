/* SPDX-License-Identifier: MIT */
/* Functions with no body: the compiler replaces each call with a value (ids.c). */
#ifndef FERRY_LOWERED_H
#define FERRY_LOWERED_H

#include <stdbool.h>
#include <stddef.h>

#include "ferry_core.h"

/* Gives a function the name that OpenCL C's declaration of it has. */
#define BUILTIN __attribute__((overloadable))

const struct ferry_item *__ferry_lowered_item(void);
bool __ferry_lowered_spmd(void);

/* False, but LLVM cannot know that. The "sub_groups" pass calls it. */
bool __ferry_lowered_never(void);

/* The dimension is a constant below 3. */
size_t __ferry_lowered_local_id(unsigned int dimension);
size_t __ferry_lowered_local_size(unsigned int dimension);
size_t __ferry_lowered_enqueued_size(unsigned int dimension);
size_t __ferry_lowered_global_size(unsigned int dimension);

/* Whether a pointer is into one of the kernel's local arrays. */
bool __ferry_lowered_is_local(const void *pointer);

#endif /* FERRY_LOWERED_H */
