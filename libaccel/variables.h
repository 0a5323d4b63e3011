/* SPDX-License-Identifier: MIT */
/* What an image's note says of its program's variables; see ferry_kernels.h. */
#ifndef ACCEL_VARIABLES_H
#define ACCEL_VARIABLES_H

#include "ferry_kernels.h"
#include "image_file.h"

/**
 * struct variables - A checked note. All is zero if the image has none.
 * @head: Its start.
 * @pointers: Its offsets of pointers, in the file and at any alignment.
 * @initial: Its initial bytes, in the file.
 * @pointer_bytes: The size of a pointer.
 */
struct variables {
	struct ferry_variables head;
	const uint8_t *pointers;
	const uint8_t *initial;
	unsigned int pointer_bytes;
};

/* Return 0 or -EINVAL. */
int variables_read(struct variables *variables, const struct image_file *file,
		   unsigned int pointer_bits);

/* Write the initial bytes of a block that lies at @address. */
void variables_fill(const struct variables *variables, uint64_t address, uint8_t *bytes);

#endif /* ACCEL_VARIABLES_H */
