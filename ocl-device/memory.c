// SPDX-License-Identifier: MIT
/* Buffers and images in device memory, and the host memory behind their mappings. */

#include "accel_check.h"
#include "address.h"
#include "contents.h"
#include "driver.h"

#include "pocl_util.h"

static cl_int alloc_mem_obj(cl_device_id device, cl_mem mem, void *host_ptr)
{
	struct ferry_context *context = ferry_context_of(mem->context, device);
	struct accel_buffer *buffer;
	int err;

	if (mem->has_device_address)
		return ferry_address_allocate(mem);
	/* It would get a copy of the host's bytes, which are stale unless they are mapped. */
	if (mem->mem_host_ptr_is_svm && ferry_has_whole_platform()) {
		ferry_context_report(
			context,
			"an image cannot use shared virtual memory; make a buffer on that, and the image from the buffer");
		return CL_MEM_OBJECT_ALLOCATION_FAILURE;
	}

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
	if (ferry_is_svm(mem))
		ferry_svm_unmap_host(mem);
	accel_buffer_destroy(ferry_memory_buffer(&mem->device_ptrs[device->global_mem_id]));
}

/*
 * In a context with another driver's device, PoCL migrates an object through its host copy. That
 * would overwrite what the program is writing through a mapping, so each gets memory of its own.
 */
static cl_int allocate_mapping(cl_mem mem, mem_mapping_t *map)
{
	const size_t last[3] = { map->region[0] - 1, map->region[1] - 1, map->region[2] - 1 };
	size_t size = mem->is_image ? ferry_pixel_offset(mem, last) + ferry_pixel_bytes(mem) :
				      map->size;

	map->host_ptr = pocl_aligned_malloc(mem->context->min_buffer_alignment, size);
	return map->host_ptr ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

/*
 * Any other mapping is a window on PoCL's host copy of the object, as CL_MEM_USE_HOST_PTR
 * requires. The first one keeps that copy for as long as the object lives, so that later
 * ones do not fault its pages in again. Only mapped pages ever take up memory.
 */
static cl_int get_mapping_ptr(void *data, pocl_mem_identifier *id, cl_mem mem, mem_mapping_t *map)
{
	size_t offset = mem->is_image ? ferry_pixel_offset(mem, map->origin) : map->offset;

	if (!mem->context->driver_migration_data && !(mem->flags & CL_MEM_USE_HOST_PTR))
		return allocate_mapping(mem, map);
	if (!id->extra && pocl_alloc_or_retain_mem_host_ptr(mem))
		return CL_OUT_OF_HOST_MEMORY;
	id->extra = true;
	map->host_ptr = (char *)mem->mem_host_ptr + offset;
	return CL_SUCCESS;
}

static cl_int free_mapping_ptr(void *data, pocl_mem_identifier *id, cl_mem mem, mem_mapping_t *map)
{
	uintptr_t offset = (uintptr_t)map->host_ptr - (uintptr_t)mem->mem_host_ptr;

	if (!mem->mem_host_ptr || offset >= mem->size)
		pocl_aligned_free(map->host_ptr);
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
