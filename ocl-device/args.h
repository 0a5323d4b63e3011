/* SPDX-License-Identifier: MIT */
/* PoCL's kernel arguments, handed to libaccel. Setting them gives 0 or libaccel's error. */
#ifndef FERRY_ARGS_H
#define FERRY_ARGS_H

#include "driver.h"

/* This one needs pocl_cl.h before it. */
#include "common.h"

/* Set the local arguments only. That is possible before the memory objects are on the device. */
int ferry_args_set_local(struct accel_kernel *to, cl_kernel kernel,
			 const struct pocl_argument *values);
int ferry_args_set_all(struct accel_kernel *to, const _cl_command_node *node);

/*
 * Settle which fixed buffers a new launch can reach. Report an argument that was set as a pointer
 * and is in none of them, and return false then.
 */
bool ferry_args_check_addresses(struct ferry_context *context, cl_kernel kernel,
				const struct pocl_argument *values);

/* An OpenCL image as the built-ins see it, but for its address. */
dev_image_t ferry_args_describe_picture(cl_mem mem);

/* The buffer or image that an argument is, or NULL. A sub-buffer gives its parent. */
cl_mem ferry_args_memory(cl_kernel kernel, const struct pocl_argument *values, unsigned int index);

/*
 * List the objects that a launch may change, and return how many. That is at most one for each
 * argument, and one for each of its event's objects.
 */
size_t ferry_args_find_written(const _cl_command_node *node, cl_mem *written);

#endif /* FERRY_ARGS_H */
