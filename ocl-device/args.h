/* SPDX-License-Identifier: MIT */
/* PoCL's kernel arguments, handed to libaccel. Both calls return 0 or libaccel's error. */
#ifndef FERRY_ARGS_H
#define FERRY_ARGS_H

#include "driver.h"

/* Set the local arguments only. That is possible before the memory objects are on the device. */
int ferry_args_set_local(struct accel_kernel *to, cl_kernel kernel,
			 const struct pocl_argument *values);
int ferry_args_set_all(struct accel_kernel *to, cl_kernel kernel,
		       const struct pocl_argument *values, cl_device_id device);

#endif /* FERRY_ARGS_H */
