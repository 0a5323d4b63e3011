/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_IMAGE_H
#define ACCEL_IMAGE_H

#include "counted.h"
#include "kernel_table.h"
#include "objects.h"

/* Only @refs changes. Kernels and launches hold a reference. */
struct accel_image {
	atomic_uint refs;
	struct accel_buffer *buffer;
	/* Its program's block of variables, or NULL. Other images of that program hold it too. */
	struct accel_buffer *variables;
	uint64_t id;
	struct kernel_table table;
	struct counted_image counted;
	/* A copy for a fault's report, if it has kernels. A stray store may overwrite @buffer. */
	void *file;
	/* Whether its kernels call the checker. If not, it may hold an image of them that do. */
	bool is_checked;
	struct accel_image *twin;
};

#endif /* ACCEL_IMAGE_H */
