// SPDX-License-Identifier: MIT
/* What the device says about itself, against what libaccel and its behaviour say. */

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS

#include <accel.h>
#include <string.h>

#include "fixture.h"

#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

static struct ocl ocl;

/* For a query of any integer type. */
static cl_ulong number(cl_device_info query)
{
	cl_ulong value = 0;

	OCL_CHECK(clGetDeviceInfo(ocl.device, query, sizeof(value), &value, NULL));
	return value;
}

#define EXPECT(query, want) tap_eq(number(query), want, #query " is " #want)

static void test_absent_features(void)
{
	const cl_queue_properties on_device[] = {
		CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0
	};
	cl_int error;

	EXPECT(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
	tap_ok(!clSVMAlloc(ocl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0),
	       "and clSVMAlloc refuses a finer grain");
	EXPECT(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, 0);
	clCreateCommandQueueWithProperties(ocl.context, ocl.device, on_device, &error);
	tap_eq(error, CL_INVALID_QUEUE_PROPERTIES, "and such a queue is refused");
}

static void test_not_spirv(void)
{
	cl_program program = ocl_build(&ocl, "kernel void k(void) {}", NULL);
	cl_uint count = 1;
	cl_int error;

	clCreateProgramWithIL(ocl.context, &count, sizeof(count), &error);
	tap_eq(error, CL_INVALID_VALUE, "one word is no SPIR-V module");
	tap_eq(clSetProgramSpecializationConstant(program, 0, sizeof(count), &count),
	       CL_INVALID_PROGRAM, "a source has no specialisation constant");
	OCL_CHECK(clReleaseProgram(program));
}

static void test_halves(void)
{
	EXPECT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, 1);
	EXPECT(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, 1);
	EXPECT(CL_DEVICE_HALF_FP_CONFIG,
	       CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM);
}

static void test_absent_calls(void)
{
	cl_int error;

	tap_eq(clSetCommandQueueProperty(ocl.queue, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, NULL),
	       CL_INVALID_OPERATION, "a queue's properties cannot be changed");
	clCreateFromGLBuffer(ocl.context, 0, 1, &error);
	tap_eq(error, CL_INVALID_CONTEXT, "nothing is shared with OpenGL");
}

static void test_attributes(void)
{
	const char *source = "__attribute__((reqd_work_group_size(4,2,1))) kernel void k(void) {}";
	cl_kernel kernel = ocl_kernel(ocl_build(&ocl, source, NULL), "k");
	char text[128];

	OCL_CHECK(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof(text), text, NULL));
	tap_ok(!strcmp(text, "reqd_work_group_size(4,2,1)"), "attributes read as they are written");
}

static void test_uuids(void)
{
	cl_uchar own[2][CL_UUID_SIZE_KHR], driver[2][CL_UUID_SIZE_KHR];
	cl_device_id devices[2];

	OCL_CHECK(clGetDeviceIDs(ocl.platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
	for (int i = 0; i < 2; i++) {
		OCL_CHECK(clGetDeviceInfo(devices[i], CL_DEVICE_UUID_KHR, sizeof(own[i]), own[i],
					  NULL));
		OCL_CHECK(clGetDeviceInfo(devices[i], CL_DRIVER_UUID_KHR, sizeof(driver[i]),
					  driver[i], NULL));
	}
	tap_ok(memcmp(own[0], own[1], CL_UUID_SIZE_KHR) != 0, "two devices have different UUIDs");
	tap_ok(!memcmp(driver[0], driver[1], CL_UUID_SIZE_KHR), "and the same driver");
	tap_eq(own[0][6] >> 4, 5, "a UUID is made from a name, so it lasts");
	tap_eq(clGetDeviceInfo(ocl.device, CL_DEVICE_UUID_KHR, 8, own[0], NULL), CL_INVALID_VALUE,
	       "too little room for one is refused");
	EXPECT(CL_DEVICE_LUID_VALID_KHR, CL_FALSE);
}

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
	EXPECT(CL_DEVICE_MAX_CLOCK_FREQUENCY, 1000 / number(CL_DEVICE_PROFILING_TIMER_RESOLUTION));
	EXPECT(CL_DEVICE_MAX_WORK_GROUP_SIZE, info.max_group_size);
	EXPECT(CL_DEVICE_LOCAL_MEM_TYPE, CL_LOCAL);
	EXPECT(CL_DEVICE_LOCAL_MEM_SIZE, info.scratchpad_bytes);
	EXPECT(CL_DEVICE_GLOBAL_MEM_SIZE, info.context_memory_bytes ?: info.memory_bytes);
	EXPECT(CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE);
	EXPECT(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL);
	test_absent_features();
	test_not_spirv();
	test_halves();
	test_absent_calls();
	test_attributes();
	test_uuids();

	accel_device_close(device);
	ocl_close(&ocl);
	return tap_done();
}
