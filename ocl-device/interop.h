/* SPDX-License-Identifier: MIT */
/* Sharing with other processes and drivers: dma-bufs (dma_buf.c) and sync_files (semaphore*.c). */
#ifndef FERRY_INTEROP_H
#define FERRY_INTEROP_H

#include "task.h"

/**
 * struct ferry_dma_buf - What a memory object's property_data points to.
 * @acquired: An acquire has started, and no release since.
 * @changed: A command that may write to the object has started since the last release.
 * @acquirer: The command that has set @acquired, until it ends.
 * @count: The length of @imports.
 * @imports: The dma-buf on each of the context's devices, or NULL on one that it is not for.
 */
struct ferry_dma_buf {
	_Atomic bool acquired;
	_Atomic bool changed;
	const struct ferry_cl_command *_Atomic acquirer;
	unsigned int count;
	struct accel_buffer *imports[];
};

extern const struct ferry_function ferry_dma_buf_functions[];
extern const struct ferry_function ferry_semaphore_functions[];

/* As PoCL's take_mem_properties. */
cl_int ferry_dma_buf_take_properties(cl_mem mem, const cl_mem_properties *properties,
				     unsigned int *length);

/* Whether a command that is about to start uses a dma-buf's object without having acquired it. */
bool ferry_dma_buf_is_misused(cl_event event);

/* Only Linux makes dma-bufs and sync_files, so the embedded device has neither. */
static inline bool ferry_device_shares(cl_device_id cl)
{
	const struct ferry_device *device = ferry_device_of(cl);

	return device && device->info.backend == ACCEL_BACKEND_DRM;
}

/* The device that a word in a list of properties names, or NULL if the context has no such. */
static inline cl_device_id ferry_context_device(cl_context context, cl_properties word)
{
	for (unsigned int i = 0; i < context->num_devices; i++) {
		if ((uintptr_t)context->devices[i] == word)
			return context->devices[i];
	}
	return NULL;
}

#endif /* FERRY_INTEROP_H */
