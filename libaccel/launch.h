/* SPDX-License-Identifier: MIT */
/* The checks of accel_async_launch() that a kernel's launch must pass before it gets there. */
#ifndef ACCEL_LAUNCH_H
#define ACCEL_LAUNCH_H

#include "objects.h"

int launch_check_dimensions(uint32_t dimensions);
int launch_check_grid(const struct accel_launch *launch);
int launch_check_scratchpad(const struct accel_device *device, const char *kernel, uint64_t bytes);

#endif /* ACCEL_LAUNCH_H */
