// SPDX-License-Identifier: MIT
/* What the host is told about sub-groups, which are the same for every kernel and in every mode. */
#include <glib.h>
#include <string.h>

#include "ferry_sub_group.h"
#include "kernels.h"
#include "pocl_util.h"

static size_t count_sub_groups(size_t items)
{
	return items / FERRY_SUB_GROUP_SIZE + !!(items % FERRY_SUB_GROUP_SIZE);
}

/* The dimensions of a local size that takes so many bytes, or 0 if none does. */
static size_t dimensions_in(size_t bytes)
{
	return bytes % sizeof(size_t) || bytes > 3 * sizeof(size_t) ? 0 : bytes / sizeof(size_t);
}

/* The work-items of a local size. It is 0 if there are none, or too many to count. */
static size_t count_items(const size_t *size, size_t dimensions)
{
	size_t items = size && dimensions;

	for (size_t d = 0; items && d < dimensions; d++)
		if (__builtin_mul_overflow(items, size[d], &items))
			return 0;
	return items;
}

/* Gives a local size with @count sub-groups, or leaves the zeros in @size if there is none. */
static void find_local_size(cl_device_id device, cl_kernel kernel, size_t count, size_t dimensions,
			    size_t size[3])
{
	const size_t *required = kernel->meta->reqd_wg_size;
	size_t items = count_items(required, 3);

	if (items && count == count_sub_groups(items) &&
	    items == count_items(required, dimensions)) {
		memcpy(size, required, 3 * sizeof(*size));
	} else if (!items && count && count <= device->max_num_sub_groups) {
		size[0] = MIN(count * FERRY_SUB_GROUP_SIZE, device->max_work_group_size);
		size[1] = 1;
		size[2] = 1;
	}
}

/* PoCL's macros need these names for the last three parameters. */
static cl_int get_info(cl_device_id device, cl_kernel kernel, cl_kernel_sub_group_info name,
		       size_t input_bytes, const void *input, size_t param_value_size,
		       void *param_value, size_t *param_value_size_ret)
{
	size_t items, dimensions, size[3] = { 0 };

	switch (name) {
	case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
	case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
		items = count_items(input, dimensions_in(input_bytes));
		POCL_RETURN_ERROR_ON(!items, CL_INVALID_VALUE, "The input is no local size\n");
		POCL_RETURN_GETINFO(size_t, name == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE ?
						    count_sub_groups(items) :
						    MIN(items, FERRY_SUB_GROUP_SIZE));
	case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
		dimensions = param_value		     ? dimensions_in(param_value_size) :
			     dimensions_in(param_value_size) ?:
							       3;
		POCL_RETURN_ERROR_ON(!input || input_bytes != sizeof(size_t) || !dimensions,
				     CL_INVALID_VALUE,
				     "The input is no count, or the output no local size\n");
		find_local_size(device, kernel, *(const size_t *)input, dimensions, size);
		POCL_RETURN_GETINFO_SIZE(dimensions * sizeof(*size), size);
	case CL_KERNEL_MAX_NUM_SUB_GROUPS:
		POCL_RETURN_GETINFO(size_t, device->max_num_sub_groups);
	case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
		POCL_RETURN_GETINFO(size_t, 0);
	default:
		return CL_INVALID_VALUE;
	}
}

void ferry_sub_groups_init_device(cl_device_id device)
{
	device->max_num_sub_groups = count_sub_groups(device->max_work_group_size);
	device->sub_group_independent_forward_progress = CL_TRUE;
}

void ferry_sub_groups_init_ops(struct pocl_device_ops *ops)
{
	ops->get_sub_group_info = get_info;
}
