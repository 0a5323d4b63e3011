/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_STACK_POOL_H
#define FIRMWARE_STACK_POOL_H

#include "core.h"

/* Give each of the chip's cores its arenas for stacks. */
void stack_pool_init(struct core *const *cores);

/* See that the launch's cores have room for its stacks. This may lower &launch.cores. */
void stack_pool_begin_launch(struct core *const *cores);

/* Give back the stacks' memory, if it is much. No launch runs. */
void stack_pool_trim(struct core *const *cores);

#endif /* FIRMWARE_STACK_POOL_H */
