/* SPDX-License-Identifier: MIT */
#ifndef FERRY_ADDRESS_H
#define FERRY_ADDRESS_H

#include "driver.h"

/**
 * DOC: Fixed addresses
 *
 * A *fixed* buffer has one address on all of its context's devices, and takes
 * memory on each at once (address.c). It is one of cl_ext_buffer_device_address,
 * or the buffer that PoCL makes for each clSVMAlloc(). That one has its host copy
 * at the same address too (svm.c), so mapping it is like mapping any other.
 *
 * A pointer to a fixed buffer can lie in any memory, so every launch has all
 * of its context's for memory objects. They then stay alive, and move between
 * devices, as its arguments do. One that only commands still hold is left out of
 * later launches, or launches that overlap would hand it on for ever.
 */

/* address.c */
void ferry_address_init_ops(struct pocl_device_ops *ops);

/* Give a buffer that has no device memory yet its fixed address, and memory on all devices. */
cl_int ferry_address_allocate(cl_mem mem);

/*
 * Count a command among the holders of its fixed buffers: with 1 once it has retained them, and
 * with -1 before it releases them.
 */
void ferry_address_count_holder(cl_event event, int change);

/* Keep the fixed buffers that the program has released out of later launches. */
void ferry_address_forget_released(cl_context context);

/* Whether an address lies in one of a context's fixed buffers, or just past it. */
bool ferry_address_is_known(cl_context context, uint64_t address);

/* The same for one memory object, of any kind. */
bool ferry_address_is_in(cl_mem mem, uint64_t address);

static inline uint64_t ferry_address_of(cl_mem mem)
{
	return (uintptr_t)mem->device_ptrs[mem->context->devices[0]->global_mem_id].device_addr;
}

/* svm.c */
void ferry_svm_init_device(cl_device_id device);

/**
 * ferry_svm_map_host() - Give shared virtual memory its host copy, if an address is free.
 * @mem: Its buffer.
 * @address: That address. If it is taken, this is raised to the next that may not be.
 *
 * Return: 0; -EAGAIN if @address has been raised; or mmap()'s error.
 */
int ferry_svm_map_host(cl_mem mem, uint64_t *address);
void ferry_svm_unmap_host(cl_mem mem);

/* Do what clEnqueueSVMFree() has asked for, once its turn has come. */
void ferry_svm_free(struct ferry_cl_command *command);

static inline bool ferry_is_svm(cl_mem mem)
{
	return mem->has_device_address && mem->mem_host_ptr_is_svm;
}

#endif /* FERRY_ADDRESS_H */
