/* SPDX-License-Identifier: MIT */
/* The tables of an image whose kernels count for chip time; see ferry_count.h. */
#ifndef ACCEL_COUNTED_H
#define ACCEL_COUNTED_H

#include "kernel_table.h"
#include "timing.h"

/**
 * struct counted_kernel - One such kernel.
 * @table: Its table.
 * @first_line: Where its lines are in the trace file, plus 1; or 0 if they are not there yet.
 */
struct counted_kernel {
	struct timing_table table;
	atomic_ulong first_line;
};

/**
 * struct counted_image - All of them. Both fields are NULL if the image does not count.
 * @note: A copy of the note, into which the tables point.
 * @kernels: One for each kernel of the image's kernel table.
 */
struct counted_image {
	void *note;
	struct counted_kernel *kernels;
};

/* Return 0, -EINVAL or -ENOMEM. Whatever it returns, call counted_image_free(). */
int counted_image_read(struct counted_image *counted, const struct image_file *file,
		       uint32_t kernels);
void counted_image_free(struct counted_image *counted);

#endif /* ACCEL_COUNTED_H */
