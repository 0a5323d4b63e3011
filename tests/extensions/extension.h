/* SPDX-License-Identifier: MIT */
#ifndef FERRY_TEST_EXTENSION_H
#define FERRY_TEST_EXTENSION_H

#include <string.h>

#include "fixture.h"

#include <CL/cl_ext.h>

/* A function of the platform of the file's "ocl", with the prototype in the system's headers. */
#define KHR(name) \
	((name##KHR_fn)clGetExtensionFunctionAddressForPlatform(ocl.platform, #name "KHR"))

/* The version of one of a device's extensions, or 0 if it lacks that. */
static inline cl_version extension_version(cl_device_id device, const char *name)
{
	cl_name_version list[128];
	size_t size;

	OCL_CHECK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof(list), list,
				  &size));
	for (size_t i = 0; i < size / sizeof(*list); i++) {
		if (!strcmp(list[i].name, name))
			return list[i].version;
	}
	return 0;
}

static inline cl_command_type event_type(cl_event event)
{
	cl_command_type type;

	OCL_CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof(type), &type, NULL));
	return type;
}

static inline cl_device_id device_of(cl_command_queue queue)
{
	cl_device_id device;

	OCL_CHECK(
		clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL));
	return device;
}

#endif /* FERRY_TEST_EXTENSION_H */
