// SPDX-License-Identifier: MIT
/* The sizes and the objects that a launch may have. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

#define XYZ(x, y, z) ((const size_t[]){ x, y, z })

static struct ocl ocl;

static void test_grids(void)
{
	cl_kernel kernel = ocl_kernel(ocl_build(&ocl, "kernel void k(void) {}", NULL), "k");
	const struct {
		const char *name;
		const size_t *offset, *global, *local;
		cl_int error;
	} grids[] = {
		{ "2^64 work-items", NULL, XYZ(1UL << 32, 1UL << 32, 1), NULL,
		  CL_INVALID_GLOBAL_WORK_SIZE },
		{ "2^66 of them", NULL, XYZ(1 << 22, 1 << 22, 1 << 22), XYZ(4, 4, 4),
		  CL_INVALID_GLOBAL_WORK_SIZE },
		{ "2^63 groups", NULL, XYZ(1UL << 63, 1, 1), XYZ(1, 1, 1),
		  CL_INVALID_GLOBAL_WORK_SIZE },
		{ "ids that wrap round", XYZ(0, SIZE_MAX - 1, 0), XYZ(1, 4, 1), NULL,
		  CL_INVALID_GLOBAL_OFFSET },
		{ "a local size of 0", NULL, XYZ(4, 4, 4), XYZ(0, 1, 1),
		  CL_INVALID_WORK_GROUP_SIZE },
		{ "a local depth of 0", NULL, XYZ(4, 4, 4), XYZ(1, 1, 0),
		  CL_INVALID_WORK_GROUP_SIZE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(grids); i++)
		tap_eq(clEnqueueNDRangeKernel(ocl.queue, kernel, 3, grids[i].offset,
					      grids[i].global, grids[i].local, 0, NULL, NULL),
		       grids[i].error, "a launch with %s is refused", grids[i].name);
}

/* The most pointers that the device promises to take, with the most padding between them. */
static void test_arguments(void)
{
	const size_t pair_bytes = sizeof(cl_mem) + sizeof(cl_char);
	cl_mem out = fixture_filled(&ocl, 1, 0);
	size_t limit, pairs, length;
	const cl_char one = 1;
	cl_kernel kernel;
	char *source;
	FILE *text = open_memstream(&source, &length);

	OCL_CHECK(clGetDeviceInfo(ocl.device, CL_DEVICE_MAX_PARAMETER_SIZE, sizeof(limit), &limit,
				  NULL));
	pairs = limit / pair_bytes;
	fputs("kernel void k(", text);
	for (size_t i = 0; i < pairs; i++)
		fprintf(text, "%schar c%zu, global int *p%zu", i ? ", " : "", i, i);
	fprintf(text, ") { *p%zu = c0 + c%zu; }", pairs - 1, pairs - 1);
	fclose(text);

	kernel = ocl_kernel(ocl_build(&ocl, source, NULL), "k");
	for (size_t i = 0; i < pairs; i++) {
		OCL_ARG(kernel, 2 * i, one);
		OCL_ARG(kernel, 2 * i + 1, out);
	}
	fixture_launch(ocl.queue, kernel, 1, NULL);
	tap_ok(fixture_holds(ocl.queue, out, 2), "a kernel takes %zu bytes of arguments", limit);
	free(source);
}

/* A pointer and a structure that take @bytes together. Returns the launch's error. */
static cl_int launch_with_bytes(size_t bytes, cl_mem out)
{
	const char *source = "typedef struct { char c[N]; } block;"
			     "kernel void k(global int *out, block b) { *out = b.c[N - 1]; }";
	const size_t size = bytes - sizeof(cl_mem), items = 1;
	char *block = calloc(size, 1), options[32];
	cl_kernel kernel;

	snprintf(options, sizeof(options), "-DN=%zu", size);
	kernel = ocl_kernel(ocl_build(&ocl, source, options), "k");
	block[size - 1] = 7;
	OCL_ARG(kernel, 0, out);
	OCL_CHECK(clSetKernelArg(kernel, 1, size, block));
	free(block);
	return clEnqueueNDRangeKernel(ocl.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
}

static void test_argument_limit(void)
{
	cl_mem out = fixture_filled(&ocl, 1, 0);
	cl_int error;

	tap_ok(!launch_with_bytes(8192, out) && fixture_holds(ocl.queue, out, 7),
	       "arguments of exactly 8,192 bytes run, with a pointer among them");
	fixture_capture_begin();
	error = launch_with_bytes(8193, out);
	tap_ok(strstr(fixture_capture_end(), "more than 8192 bytes") &&
		       error == CL_OUT_OF_RESOURCES,
	       "one byte more is refused");
}

static void test_wrong_objects(void)
{
	const char *source = "kernel void k(global int *p, read_only image1d_t i, sampler_t s) {}";
	const cl_image_desc desc = { .image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 4 };
	const cl_image_format format = { CL_R, CL_FLOAT };
	cl_kernel kernel = ocl_kernel(ocl_build(&ocl, source, NULL), "k");
	cl_mem image = fixture_image(&ocl, 0, &format, &desc, NULL);
	cl_mem buffer = fixture_filled(&ocl, 4, 0), foreign, none = NULL;
	const size_t one = 1;
	struct ocl other;
	cl_event event;

	ocl_open_device(&other, ocl.device);
	foreign = fixture_filled(&other, 4, 0);
	tap_eq(clSetKernelArg(kernel, 0, sizeof(cl_mem), &image), CL_INVALID_MEM_OBJECT,
	       "an image is refused for a pointer");
	tap_eq(clSetKernelArg(kernel, 0, sizeof(cl_mem), &foreign), CL_INVALID_MEM_OBJECT,
	       "and so is another context's buffer");
	tap_eq(clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffer), CL_INVALID_MEM_OBJECT,
	       "a buffer is refused for an image");
	tap_eq(clSetKernelArg(kernel, 1, sizeof(cl_mem), &none), CL_INVALID_MEM_OBJECT,
	       "and so is NULL");
	tap_eq(clSetKernelArg(kernel, 2, sizeof(cl_sampler), &none), CL_INVALID_SAMPLER,
	       "NULL is no sampler");

	kernel = ocl_kernel(ocl_build(&ocl, "kernel void k(void) {}", NULL), "k");
	event = fixture_user_event(&other);
	tap_eq(clEnqueueNDRangeKernel(ocl.queue, kernel, 1, NULL, &one, NULL, 1, &event, NULL),
	       CL_INVALID_CONTEXT, "a launch may not wait for another context's event");
	tap_eq(clEnqueueNDRangeKernel(ocl.queue, kernel, 1, NULL, &one, NULL, 1, NULL, NULL),
	       CL_INVALID_EVENT_WAIT_LIST, "nor for a list that is not there");
	tap_eq(clEnqueueNDRangeKernel(ocl.queue, NULL, 1, NULL, &one, NULL, 0, NULL, NULL),
	       CL_INVALID_KERNEL, "and needs a kernel");
}

int main(void)
{
	ocl_open(&ocl);
	test_arguments();
	test_argument_limit();
	test_grids();
	test_wrong_objects();
	return tap_done();
}
