// SPDX-License-Identifier: MIT
/* What the device says about itself, against what libaccel and its behaviour say. */

#include <accel.h>
#include <string.h>

#include "fixture.h"

static struct ocl ocl;

/* For a query of any integer type. */
static cl_ulong number(cl_device_info query)
{
	cl_ulong value = 0;

	OCL_CHECK(clGetDeviceInfo(ocl.device, query, sizeof(value), &value, NULL));
	return value;
}

#define EXPECT(query, want) tap_eq(number(query), want, #query " is " #want)

int main(void)
{
	struct accel_device_info info;
	struct accel_device *device;
	cl_uint count;
	char version[256];

	ocl_open(&ocl);
	tap_require(!accel_device_open(0, &device));
	tap_require(!accel_device_get_info(device, &info, sizeof(info)));

	tap_ok(strstr(ocl.name, "Ferry"), "the first device is Ferry");
	OCL_CHECK(clGetDeviceIDs(ocl.platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count));
	tap_eq(count, accel_device_count(), "the platform has each device, and no other");
	OCL_CHECK(clGetDeviceInfo(ocl.device, CL_DEVICE_VERSION, sizeof(version), version, NULL));
	tap_ok(strstr(version, "OpenCL 3.0 ") == version, "it is an OpenCL 3.0 device");

	EXPECT(CL_DEVICE_TYPE, CL_DEVICE_TYPE_ACCELERATOR);
	EXPECT(CL_DEVICE_MAX_COMPUTE_UNITS, info.cores);
	EXPECT(CL_DEVICE_MAX_WORK_GROUP_SIZE, info.max_group_size);
	EXPECT(CL_DEVICE_LOCAL_MEM_TYPE, CL_LOCAL);
	EXPECT(CL_DEVICE_LOCAL_MEM_SIZE, info.scratchpad_bytes);
	EXPECT(CL_DEVICE_GLOBAL_MEM_SIZE, info.memory_bytes);
	EXPECT(CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE);
	EXPECT(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL);
	EXPECT(CL_DEVICE_SVM_CAPABILITIES, 0);
	tap_ok(!clSVMAlloc(ocl.context, CL_MEM_READ_WRITE, 64, 0), "and clSVMAlloc refuses");

	accel_device_close(device);
	ocl_close(&ocl);
	return tap_done();
}
