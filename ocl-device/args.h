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

/* The buffer or image that an argument is, or NULL. A sub-buffer gives its parent. */
cl_mem ferry_args_memory(cl_kernel kernel, const struct pocl_argument *values, unsigned int index);

/* List the objects that a launch may change, at most one for each argument. Returns how many. */
size_t ferry_args_find_written(cl_kernel kernel, unsigned int device_i,
			       const struct pocl_argument *values, cl_mem *written);

#endif /* FERRY_ARGS_H */
