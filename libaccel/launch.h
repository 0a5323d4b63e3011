/* SPDX-License-Identifier: MIT */
/* What a kernel's launch shares with accel_async_launch(). */
#ifndef ACCEL_LAUNCH_H
#define ACCEL_LAUNCH_H

#include "objects.h"

int launch_check_dimensions(uint32_t dimensions);
int launch_check_grid(const struct accel_launch *launch);
int launch_check_scratchpad(const struct accel_device *device, const char *kernel, uint64_t bytes);

/* As accel_async_launch(), but the arguments may take up to FERRY_MAX_ARGS_BYTES. */
int launch_enqueue(struct accel_queue *queue, const struct accel_launch *launch,
		   accel_event *event);

#endif /* ACCEL_LAUNCH_H */
