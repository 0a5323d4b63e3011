// SPDX-License-Identifier: GPL-2.0

/* Strided arrays in user memory. */

#include <linux/kernel.h>
#include <linux/uaccess.h>

#include "ferry_array.h"

/* Check that @array has at most @limit elements, of at least @size bytes. */
int ferry_array_check(const struct drm_ferry_array *array, size_t size, u32 limit)
{
	if (!array->count)
		return 0;
	if (array->count > limit || array->stride < size)
		return -EINVAL;
	/* Looking for the zeros in a longer element must not take long. */
	if (array->stride > PAGE_SIZE)
		return -E2BIG;
	return 0;
}

int ferry_array_read(const struct drm_ferry_array *array, u32 index, void *element, size_t size)
{
	u64 pointer = array->pointer + (u64)index * array->stride;

	return copy_struct_from_user(element, size, u64_to_user_ptr(pointer), array->stride);
}
