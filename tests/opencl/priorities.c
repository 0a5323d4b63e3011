// SPDX-License-Identifier: MIT
/* cl_khr_priority_hints: a kernel of a higher priority passes one that is running. */
#include <accel.h>
#include <string.h>
#include <unistd.h>

#include "fixture.h"
#include "nobody.h"

#include <CL/cl_ext.h>

#define GROUPS (1 << 17)

/* Until "release" has run, the groups of "slog" take minutes in all. */
static const char source[] = "kernel void slog(global int *counts, volatile global int *flag)\n"
			     "{\n"
			     "	for (int i = 0; i < 10000000 && !*flag; i++)\n"
			     "		;\n"
			     "	counts[get_global_id(0)] += 1;\n"
			     "}\n"
			     "kernel void release(global int *flag) { *flag = 1; }\n";

static struct ocl ocl;
static cl_kernel slog, release;

static cl_command_queue queue_with(cl_queue_priority_khr priority)
{
	const cl_queue_properties properties[] = { CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE,
						   CL_QUEUE_PRIORITY_KHR, priority, 0 };
	cl_int err;
	cl_command_queue queue = clCreateCommandQueueWithProperties(ocl.context, ocl.device,
								    properties, &err);

	OCL_CHECK(err);
	return queue;
}

static void enqueue(cl_command_queue queue, cl_kernel kernel, size_t groups)
{
	const size_t one = 1;

	OCL_CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &groups, &one, 0, NULL, NULL));
	OCL_CHECK(clFlush(queue));
}

/* If the second kernel has to wait for the first, the test runs out of time. */
static bool passes(cl_queue_priority_khr below, cl_queue_priority_khr above, size_t groups)
{
	cl_command_queue slow = queue_with(below), urgent = queue_with(above);
	cl_mem counts = fixture_filled(&ocl, groups, 0), flag = fixture_filled(&ocl, 1, 0);
	bool right;

	OCL_CHECK(clFinish(ocl.queue));
	OCL_CHECK(clSetKernelArg(slog, 0, sizeof(cl_mem), &counts));
	OCL_CHECK(clSetKernelArg(slog, 1, sizeof(cl_mem), &flag));
	OCL_CHECK(clSetKernelArg(release, 0, sizeof(cl_mem), &flag));
	enqueue(slow, slog, groups);
	enqueue(urgent, release, 1);
	right = fixture_holds(urgent, flag, 1) && fixture_holds(slow, counts, 1);

	OCL_CHECK(clReleaseMemObject(counts));
	OCL_CHECK(clReleaseMemObject(flag));
	OCL_CHECK(clReleaseCommandQueue(slow));
	OCL_CHECK(clReleaseCommandQueue(urgent));
	return right;
}

static void open_context(void)
{
	cl_program program;
	cl_int err;

	ocl_open(&ocl);
	program = ocl_build(&ocl, source, NULL);
	slog = clCreateKernel(program, "slog", &err);
	OCL_CHECK(err);
	release = clCreateKernel(program, "release", &err);
	OCL_CHECK(err);
	OCL_CHECK(clReleaseProgram(program));
}

static void test_without_privilege(void)
{
	const char *text;
	bool right;

	open_context();
	tap_require(passes(CL_QUEUE_PRIORITY_MED_KHR, CL_QUEUE_PRIORITY_MED_KHR, 1));
	tap_require(!seteuid(NOBODY));
	fixture_capture_begin();
	right = passes(CL_QUEUE_PRIORITY_HIGH_KHR, CL_QUEUE_PRIORITY_HIGH_KHR, 1);
	text = fixture_capture_end();
	tap_require(!seteuid(0));
	tap_ok(right && strstr(text, "CAP_SYS_NICE"),
	       "without the privilege, a high priority costs only a warning");
}

int main(void)
{
	struct accel_settings settings;
	char extensions[4096];

	open_context();
	OCL_CHECK(clGetDeviceInfo(ocl.device, CL_DEVICE_EXTENSIONS, sizeof(extensions), extensions,
				  NULL));
	tap_ok(strstr(extensions, "cl_khr_priority_hints"), "the device has the extension");
	tap_ok(passes(CL_QUEUE_PRIORITY_LOW_KHR, CL_QUEUE_PRIORITY_MED_KHR, GROUPS),
	       "medium passes low");
	tap_ok(passes(CL_QUEUE_PRIORITY_MED_KHR, CL_QUEUE_PRIORITY_HIGH_KHR, GROUPS),
	       "high passes medium");

	tap_require(!accel_settings_get(&settings, sizeof(settings)));
	if (settings.backend == ACCEL_BACKEND_DRM)
		test_without_privilege();
	return tap_done();
}
