// SPDX-License-Identifier: MIT
/* Buffers that have one fixed address on all devices of their context. */

#include "address.h"

#include <errno.h>
#include <inttypes.h>

#include "accel_private.h"
#include "contents.h"
#include "interop.h"

#include "utlist.h"

/* CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, which is newer than PoCL's headers. */
#define ADDRESS_PROPERTY 0x5000

static pocl_mem_identifier *id_on(cl_mem mem, unsigned int device)
{
	return &mem->device_ptrs[mem->context->devices[device]->global_mem_id];
}

static struct ferry_context *context_on(cl_mem mem, unsigned int device)
{
	return ferry_context_of(mem->context, mem->context->devices[device]);
}

static void free_buffers(cl_mem mem)
{
	for (unsigned int i = 0; i < mem->context->num_devices; i++)
		accel_buffer_destroy(g_steal_pointer(&id_on(mem, i)->mem_ptr));
}

/* Returns -EAGAIN if a later device, or the host, has had to raise @address. */
static int try_address(cl_mem mem, uint64_t *address)
{
	int err;

	for (unsigned int i = 0; i < mem->context->num_devices; i++) {
		uint64_t wanted = *address;
		struct accel_buffer *buffer;

		err = accel_private_buffer_create_from(context_on(mem, i)->accel, mem->size, wanted,
						       &buffer);
		if (err) {
			ferry_context_error(
				context_on(mem, i), err,
				"allocate memory at an address that all devices have free");
			return -ENOMEM;
		}
		id_on(mem, i)->mem_ptr = buffer;
		*address = accel_buffer_address(buffer);
		if (i && *address != wanted)
			return -EAGAIN;
	}

	err = ferry_is_svm(mem) ? ferry_svm_map_host(mem, address) : 0;
	if (err && err != -EAGAIN)
		ferry_context_report(context_on(mem, 0),
				     "cannot map shared virtual memory at %#" PRIx64 ": %s",
				     *address, strerror(-err));
	return err;
}

/* Each instruction set has its device memory at other addresses. */
static bool has_one_window(cl_mem mem)
{
	const struct accel_device_info *first = &context_on(mem, 0)->device->info;

	for (unsigned int i = 1; i < mem->context->num_devices; i++) {
		const struct accel_device_info *other = &context_on(mem, i)->device->info;

		if (strcmp(first->triple, other->triple) != 0) {
			ferry_context_report(
				context_on(mem, 0),
				"%s and %s cores have no addresses in common; give each kind its own context",
				first->triple, other->triple);
			return false;
		}
	}
	return true;
}

cl_int ferry_address_allocate(cl_mem mem)
{
	uint64_t address = 0;
	int err = has_one_window(mem) ? -EAGAIN : -EINVAL;

	/* The address only rises, until it fits everywhere or leaves a device's window. */
	while (err == -EAGAIN) {
		err = try_address(mem, &address);
		if (err)
			free_buffers(mem);
	}
	if (err)
		return CL_MEM_OBJECT_ALLOCATION_FAILURE;

	for (unsigned int i = 0; !err && i < mem->context->num_devices; i++) {
		err = !ferry_contents_prepare(mem);
		id_on(mem, i)->device_addr = GSIZE_TO_POINTER(address);
		id_on(mem, i)->is_pinned = true;
		if (mem->size > FERRY_SMALL_BUFFER_BYTES)
			context_on(mem, i)->has_large_fixed_buffer = true;
	}
	/* PoCL frees what an object has when that is released. */
	return err ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

bool ferry_address_is_in(cl_mem mem, uint64_t address)
{
	return mem->has_device_address && address - ferry_address_of(mem) <= mem->size;
}

bool ferry_address_is_known(cl_context context, uint64_t address)
{
	const pocl_raw_ptr *item;

	POCL_LOCK_OBJ(context);
	for (item = context->raw_ptrs; item; item = item->next) {
		if (address - (uintptr_t)(item->vm_ptr ?: item->dev_ptr) <= item->size)
			break;
	}
	POCL_UNLOCK_OBJ(context);
	return item;
}

/* PoCL has no use for this field where the driver migrates objects. */
static uint64_t *holders_of(cl_mem mem)
{
	return &id_on(mem, 0)->version;
}

void ferry_address_count_holder(cl_event event, int change)
{
	for (size_t i = 0; event->context->driver_migration_data && i < event->num_buffers; i++) {
		cl_mem mem = event->mem_objs[i];

		if (mem->has_device_address && !ferry_is_svm(mem))
			__atomic_add_fetch(holders_of(mem), change, __ATOMIC_SEQ_CST);
	}
}

static bool is_released(cl_mem mem)
{
	bool released;

	POCL_LOCK_OBJ(mem);
	/* With no reference left, another thread is freeing it. */
	released = mem->pocl_refcount && __atomic_load_n(holders_of(mem), __ATOMIC_SEQ_CST) ==
						 (uint64_t)mem->pocl_refcount;
	POCL_UNLOCK_OBJ(mem);
	return released;
}

/* clSVMFree() does this for shared virtual memory. */
void ferry_address_forget_released(cl_context context)
{
	pocl_raw_ptr *item, *next;

	if (!context->driver_migration_data)
		return;
	POCL_LOCK_OBJ(context);
	DL_FOREACH_SAFE(context->raw_ptrs, item, next) {
		if (!item->vm_ptr && is_released(item->shadow_cl_mem)) {
			DL_DELETE(context->raw_ptrs, item);
			free(item);
		}
	}
	POCL_UNLOCK_OBJ(context);
}

/* PoCL does this itself for the flag of the extension's draft. It frees the entry too. */
static cl_int fix_address(cl_mem mem)
{
	pocl_raw_ptr *item = calloc(1, sizeof(*item));
	cl_int err;

	if (!item)
		return CL_OUT_OF_HOST_MEMORY;
	/* With CL_MEM_ALLOC_HOST_PTR, it has device memory already. No command has used that. */
	ferry_contents_free(mem);
	free_buffers(mem);
	mem->has_device_address = true;
	err = ferry_address_allocate(mem);
	if (err) {
		free(item);
		return err;
	}

	item->dev_ptr = GSIZE_TO_POINTER(ferry_address_of(mem));
	item->size = mem->size;
	item->shadow_cl_mem = mem;
	POCL_LOCK_OBJ(mem->context);
	DL_APPEND(mem->context->raw_ptrs, item);
	POCL_UNLOCK_OBJ(mem->context);
	return CL_SUCCESS;
}

static cl_int take_properties(cl_mem mem, const cl_mem_properties *properties, unsigned int *length)
{
	if (properties[0] != ADDRESS_PROPERTY)
		return ferry_dma_buf_take_properties(mem, properties, length);
	if (!ferry_has_whole_platform() || mem->is_image || properties[1] > CL_TRUE ||
	    properties[2])
		return CL_INVALID_PROPERTY;

	*length = 3;
	/* A buffer on shared virtual memory has that memory's address. */
	if (!properties[1] || ferry_memory_storage(mem)->has_device_address)
		return CL_SUCCESS;
	return fix_address(mem);
}

static int create_kernel(cl_device_id device, cl_program program, cl_kernel kernel,
			 unsigned int device_i)
{
	kernel->can_access_all_raw_buffers_indirectly |= ferry_has_whole_platform();
	return CL_SUCCESS;
}

/* Every kernel reaches every fixed buffer, so a list of them is only checked. */
static int set_exec_info(cl_device_id device, unsigned int device_i, cl_kernel kernel, cl_uint name,
			 size_t size, const void *value)
{
	if (size && !value)
		return CL_INVALID_VALUE;
	if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
		return size % sizeof(void *) ? CL_INVALID_VALUE : CL_SUCCESS;
	if (name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM || size != sizeof(cl_bool))
		return CL_INVALID_VALUE;
	return *(const cl_bool *)value ? CL_INVALID_OPERATION : CL_SUCCESS;
}

void ferry_address_init_ops(struct pocl_device_ops *ops)
{
	ops->take_mem_properties = take_properties;
	ops->create_kernel = create_kernel;
	ops->set_kernel_exec_info_ext = set_exec_info;
}
