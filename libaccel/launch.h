/* SPDX-License-Identifier: MIT */
/* What a kernel's launch shares with accel_async_launch(). */
#ifndef ACCEL_LAUNCH_H
#define ACCEL_LAUNCH_H

#include "objects.h"

int launch_check_dimensions(uint32_t dimensions);
int launch_check_grid(const struct accel_launch *launch);

/* The ``FERRY_LAUNCH_NON_UNIFORM`` flags that a launch needs. */
uint32_t launch_non_uniform(const struct accel_launch *launch);

int launch_check_scratchpad(const struct accel_device *device, const char *kernel, uint64_t bytes);

/*
 * As accel_async_launch(), but the arguments may take up to FERRY_MAX_ARGS_BYTES. With
 * @has_options the kernel is a checked one, and they end with a struct ferry_check_options.
 */
int launch_enqueue(struct accel_queue *queue, const struct accel_launch *launch, bool has_options,
		   accel_event *event);

#endif /* ACCEL_LAUNCH_H */
