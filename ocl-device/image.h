/* SPDX-License-Identifier: MIT */
#ifndef FERRY_IMAGE_H
#define FERRY_IMAGE_H

#include "driver.h"

/* A set that owns a program's images. */
GHashTable *ferry_image_table_new(void);

/**
 * ferry_image_get() - Find the image for a launch, and compile it if no cache has it.
 * @context: The context of the kernel's program.
 * @kernel: The kernel.
 * @device_i: The device's index in that program.
 * @global_size: The launch's global size.
 * @local_size: Its local size, each at least 1.
 * @values: Its arguments.
 * @accel: Takes the image.
 *
 * Return: CL_SUCCESS, or an error after a message on stderr.
 */
cl_int ferry_image_get(struct ferry_context *context, cl_kernel kernel, unsigned int device_i,
		       const size_t global_size[3], const size_t local_size[3],
		       const struct pocl_argument *values, struct accel_image **accel);

#endif /* FERRY_IMAGE_H */
