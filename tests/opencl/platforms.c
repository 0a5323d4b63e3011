// SPDX-License-Identifier: MIT
/* Kernels on every platform of one process, in turn. The arguments name the devices to expect. */

#include <string.h>

#include "fixture.h"

#define MAX_PLATFORMS 4

int main(int argc, char **argv)
{
	cl_platform_id platforms[MAX_PLATFORMS];
	cl_kernel kernels[MAX_PLATFORMS];
	cl_mem buffers[MAX_PLATFORMS];
	struct ocl ocls[MAX_PLATFORMS];
	cl_device_id device;
	cl_uint count;

	OCL_CHECK(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
	tap_require(count + 1 == (cl_uint)argc && count <= MAX_PLATFORMS);
	for (cl_uint i = 0; i < count; i++) {
		OCL_CHECK(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
		ocl_open_device(&ocls[i], device);
		kernels[i] = fixture_kernel(&ocls[i], "affine");
		buffers[i] = fixture_filled(&ocls[i], 1000, 1);
	}
	for (cl_uint i = 0; i < 3 * count; i++)
		fixture_affine(ocls[i % count].queue, kernels[i % count], buffers[i % count], 2, 1,
			       NULL);

	for (int wanted = 1; wanted < argc; wanted++) {
		cl_uint i = 0;

		while (i < count && !strstr(ocls[i].name, argv[wanted]))
			i++;
		tap_ok(i < count && fixture_holds(ocls[i].queue, buffers[i], 15),
		       "a '%s' device computes", argv[wanted]);
	}
	return tap_done();
}
