// SPDX-License-Identifier: GPL-2.0

/* Strided arrays in user memory. */

#include <linux/kernel.h>
#include <linux/uaccess.h>

#include "ferry_array.h"
#include "ferry_device.h"

/* Check that @array has at most @limit elements, of at least @size bytes. */
int ferry_array_check(struct ferry_device *fdev, const char *name,
		      const struct drm_ferry_array *array, size_t size, u32 limit)
{
	if (!array->count)
		return 0;
	if (array->count > limit)
		return ferry_refuse(fdev, -EINVAL, "%u %s, of at most %u", array->count, name,
				    limit);
	if (array->stride < size)
		return ferry_refuse(fdev, -EINVAL, "the stride of the %s is below %zu", name, size);
	/* Looking for the zeros in a longer element must not take long. */
	if (array->stride > PAGE_SIZE)
		return ferry_refuse(fdev, -E2BIG, "the stride of the %s is above a page", name);
	return 0;
}

int ferry_array_read(struct ferry_device *fdev, const struct drm_ferry_array *array, u32 index,
		     void *element, size_t size)
{
	u64 pointer = array->pointer + (u64)index * array->stride;
	int ret = copy_struct_from_user(element, size, u64_to_user_ptr(pointer), array->stride);

	if (ret)
		return ferry_refuse(fdev, ret, "the element at %#llx %s", pointer,
				    ret == -E2BIG ? "has unknown fields" : "cannot be read");
	return 0;
}
