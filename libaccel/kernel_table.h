/* SPDX-License-Identifier: MIT */
/* The table in which the compiler describes an image's kernels; see ferry_kernels.h. */
#ifndef ACCEL_KERNEL_TABLE_H
#define ACCEL_KERNEL_TABLE_H

#include "ferry_kernels.h"
#include "image_file.h"

/**
 * struct kernel_table - A checked copy of the table. All is zero if the image has none.
 * @head: The note's contents, into which the next three point.
 * @kernels: The kernels. Their strings, formats and arguments all lie in the table.
 * @arguments: The arguments. Each kernel's slots ascend and do not overlap.
 * @strings: The strings. The last byte is a NUL.
 * @entries: The address of each kernel's entry point.
 * @count: The number of kernels.
 */
struct kernel_table {
	struct ferry_kernel_table *head;
	const struct ferry_kernel_record *kernels;
	const struct ferry_argument_record *arguments;
	const char *strings;
	uint64_t *entries;
	uint32_t count;
};

/* Return 0, -EINVAL or -ENOMEM. Whatever it returns, call kernel_table_free(). */
int kernel_table_read(struct kernel_table *table, const struct image_file *file);
void kernel_table_free(struct kernel_table *table);

#endif /* ACCEL_KERNEL_TABLE_H */
