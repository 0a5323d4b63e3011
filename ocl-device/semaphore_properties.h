/* SPDX-License-Identifier: MIT */
#ifndef FERRY_SEMAPHORE_PROPERTIES_H
#define FERRY_SEMAPHORE_PROPERTIES_H

#include "interop.h"

/* What Debian 12's headers have in place of CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR. */
#define EARLY_DEVICE_LIST CL_MEM_DEVICE_HANDLE_LIST_KHR

/**
 * struct ferry_semaphore_description - What a list of properties asks for.
 * @length: That of the list, with its final 0.
 * @device: The semaphore's device.
 * @typed: It gives the type.
 * @lists_exports: It has a list of the handles to export, which may be empty.
 * @exportable: That list has sync_files.
 * @imports: It has a descriptor.
 * @fd: That descriptor.
 */
struct ferry_semaphore_description {
	size_t length;
	cl_device_id device;
	bool typed;
	bool lists_exports;
	bool exportable;
	bool imports;
	int fd;
};

/* Fill in @is, which comes zeroed, or return the error for clCreateSemaphoreWithPropertiesKHR(). */
cl_int ferry_semaphore_describe(cl_context context, const cl_semaphore_properties_khr *properties,
				struct ferry_semaphore_description *is);

#endif /* FERRY_SEMAPHORE_PROPERTIES_H */
