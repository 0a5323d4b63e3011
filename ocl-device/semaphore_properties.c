// SPDX-License-Identifier: MIT
/* Reads the list of properties with which a semaphore is created. */

#include "semaphore_properties.h"

/* Each of these two reads a list, and leaves @at on its end. */
static cl_int read_device(cl_context context, const cl_semaphore_properties_khr **at,
			  struct ferry_semaphore_description *is)
{
	if (is->device)
		return CL_INVALID_PROPERTY;
	is->device = ferry_context_device(context, **at);
	return is->device && *++*at == CL_SEMAPHORE_DEVICE_HANDLE_LIST_END_KHR ? CL_SUCCESS :
										 CL_INVALID_DEVICE;
}

static cl_int read_exports(const cl_semaphore_properties_khr **at,
			   struct ferry_semaphore_description *is)
{
	cl_semaphore_properties_khr type = **at;

	if (is->lists_exports)
		return CL_INVALID_PROPERTY;
	is->lists_exports = true;
	if (type == CL_SEMAPHORE_EXPORT_HANDLE_TYPES_LIST_END_KHR)
		return CL_SUCCESS;
	if (*++*at != CL_SEMAPHORE_EXPORT_HANDLE_TYPES_LIST_END_KHR)
		return CL_INVALID_VALUE;
	is->exportable = type == CL_SEMAPHORE_HANDLE_SYNC_FD_KHR;
	return is->exportable ? CL_SUCCESS : CL_INVALID_PROPERTY;
}

/* @at comes pointing at the property's name, and is left on the last word of its value. */
static cl_int read_property(cl_context context, const cl_semaphore_properties_khr **at,
			    struct ferry_semaphore_description *is)
{
	switch (*(*at)++) {
	case CL_SEMAPHORE_TYPE_KHR:
		if (is->typed || **at != CL_SEMAPHORE_TYPE_BINARY_KHR)
			return CL_INVALID_PROPERTY;
		is->typed = true;
		return CL_SUCCESS;
	case CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR:
	case EARLY_DEVICE_LIST:
		return read_device(context, at, is);
	case CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR:
		return read_exports(at, is);
	case CL_SEMAPHORE_HANDLE_SYNC_FD_KHR:
		if (is->imports)
			return CL_INVALID_PROPERTY;
		is->imports = true;
		is->fd = (int)**at;
		return CL_SUCCESS;
	default:
		return CL_INVALID_PROPERTY;
	}
}

cl_int ferry_semaphore_describe(cl_context context, const cl_semaphore_properties_khr *properties,
				struct ferry_semaphore_description *is)
{
	const cl_semaphore_properties_khr *at;

	if (!IS_CL_OBJECT_VALID(context))
		return CL_INVALID_CONTEXT;
	if (!properties)
		return CL_INVALID_VALUE;
	for (at = properties; *at; at++) {
		cl_int err = read_property(context, &at, is);

		if (err)
			return err;
	}
	is->length = at + 1 - properties;

	if (!is->typed)
		return CL_INVALID_VALUE;
	if (is->imports && is->lists_exports)
		return CL_INVALID_OPERATION;
	if (!is->device && context->num_devices > 1)
		return CL_INVALID_PROPERTY;
	is->device = is->device ?: context->devices[0];
	return ferry_device_shares(is->device) ? CL_SUCCESS : CL_INVALID_DEVICE;
}
