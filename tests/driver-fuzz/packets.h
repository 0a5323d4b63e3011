/* SPDX-License-Identifier: MIT */
#ifndef DRIVER_FUZZ_PACKETS_H
#define DRIVER_FUZZ_PACKETS_H

/* The work that jobs do. Packets lie in memory that all workers share, as they share contexts. */

#include "world.h"

/* Before the first fork. */
void packets_create(void);
/* Let a new context reach the packets, and give it the test kernels. */
void packets_attach(struct context *context);
/* A job that is empty, or fills, copies or launches. A few are slow, hang or fault. */
struct drm_ferry_job any_work(const struct context *context, struct known_buffer to,
			      struct known_buffer from);

#endif /* DRIVER_FUZZ_PACKETS_H */
