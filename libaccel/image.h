/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_IMAGE_H
#define ACCEL_IMAGE_H

#include "kernel_table.h"
#include "objects.h"

/* Only @refs changes. Kernels hold a reference, and launches hold only @buffer. */
struct accel_image {
	atomic_uint refs;
	struct accel_buffer *buffer;
	uint64_t id;
	struct kernel_table table;
};

#endif /* ACCEL_IMAGE_H */
