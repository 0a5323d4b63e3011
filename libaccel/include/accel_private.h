/* SPDX-License-Identifier: MIT */
/*
 * What the OpenCL device needs of libaccel beyond accel.h. It is not installed, and its functions
 * are no part of libaccel's interface. Those that can fail return 0 or a negative errno.
 */
#ifndef ACCEL_PRIVATE_H
#define ACCEL_PRIVATE_H

#include "accel.h"

/*
 * As accel_image_create(), but its kernels share the program-scope variables of @sibling, which is
 * another image of the same program. If that is NULL they get their own.
 */
int accel_private_image_create(struct accel_context *context, const void *data, size_t size,
			       const struct accel_image *sibling, struct accel_image **image);

/* Make a device buffer at the lowest address that is free and is not below @least. */
int accel_private_buffer_create_from(struct accel_context *context, uint64_t size, uint64_t least,
				     struct accel_buffer **buffer);

#endif /* ACCEL_PRIVATE_H */
