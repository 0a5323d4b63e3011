// SPDX-License-Identifier: MIT
/* Buffers and images in device memory, and the host memory behind their mappings. */

#include "accel_check.h"
#include "contents.h"
#include "driver.h"

#include "pocl_util.h"

static cl_int alloc_mem_obj(cl_device_id device, cl_mem mem, void *host_ptr)
{
	struct ferry_context *context = ferry_context_of(mem->context, device);
	struct accel_buffer *buffer;
	int err;

	err = accel_buffer_create(context->accel, mem->size, 0, &buffer);
	if (err) {
		ferry_context_error(context, err, "allocate a memory object");
		return CL_MEM_OBJECT_ALLOCATION_FAILURE;
	}
	if (!ferry_contents_prepare(mem)) {
		accel_buffer_destroy(buffer);
		return CL_OUT_OF_HOST_MEMORY;
	}
	accel_check_unset_buffer(buffer);
	mem->device_ptrs[device->global_mem_id].mem_ptr = buffer;
	return CL_SUCCESS;
}

static void free_mem_obj(cl_device_id device, cl_mem mem)
{
	ferry_contents_free(mem);
	accel_buffer_destroy(ferry_memory_buffer(&mem->device_ptrs[device->global_mem_id]));
}

/*
 * Every mapping is a window on PoCL's host copy of the object, as CL_MEM_USE_HOST_PTR
 * requires. The first one keeps that copy for as long as the object lives, so that later
 * ones do not fault its pages in again. Only mapped pages ever take up memory.
 */
static cl_int get_mapping_ptr(void *data, pocl_mem_identifier *id, cl_mem mem, mem_mapping_t *map)
{
	size_t offset = mem->is_image ? ferry_pixel_offset(mem, map->origin) : map->offset;

	if (!id->extra && pocl_alloc_or_retain_mem_host_ptr(mem))
		return CL_OUT_OF_HOST_MEMORY;
	id->extra = true;
	map->host_ptr = (char *)mem->mem_host_ptr + offset;
	return CL_SUCCESS;
}

static cl_int free_mapping_ptr(void *data, pocl_mem_identifier *id, cl_mem mem, mem_mapping_t *map)
{
	map->host_ptr = NULL;
	return CL_SUCCESS;
}

void ferry_memory_init_ops(struct pocl_device_ops *ops)
{
	ops->alloc_mem_obj = alloc_mem_obj;
	ops->free = free_mem_obj;
	ops->get_mapping_ptr = get_mapping_ptr;
	ops->free_mapping_ptr = free_mapping_ptr;
}
