// SPDX-License-Identifier: MIT
/* Small launches, enqueued one by one and replayed from a command buffer. */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "ocl.h"

#include <CL/cl_ext.h>

#define SAMPLES 25
#define LAUNCHES 100
#define ITEMS 64

#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(ocl.platform, #name))

static const size_t items = ITEMS;
static struct ocl ocl;

static double enqueue(cl_kernel kernel)
{
	double start = ocl_now();

	for (int i = 0; i < LAUNCHES; i++)
		OCL_CHECK(clEnqueueNDRangeKernel(ocl.queue, kernel, 1, NULL, &items, &items, 0,
						 NULL, NULL));
	OCL_CHECK(clFinish(ocl.queue));
	return ocl_now() - start;
}

static cl_command_buffer_khr record(cl_kernel kernel)
{
	cl_int error;
	cl_command_buffer_khr buffer = EXTENSION(clCreateCommandBufferKHR)(1, &ocl.queue, NULL,
									   &error);

	ocl_check(error, "clCreateCommandBufferKHR");
	for (int i = 0; i < LAUNCHES; i++)
		OCL_CHECK(EXTENSION(clCommandNDRangeKernelKHR)(
			buffer, NULL, NULL, kernel, 1, NULL, &items, &items, 0, NULL, NULL, NULL));
	OCL_CHECK(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
	return buffer;
}

static double replay(cl_command_buffer_khr buffer)
{
	clEnqueueCommandBufferKHR_fn enqueue_buffer = EXTENSION(clEnqueueCommandBufferKHR);
	double start = ocl_now();

	OCL_CHECK(enqueue_buffer(0, NULL, buffer, 0, NULL, NULL));
	OCL_CHECK(clFinish(ocl.queue));
	return ocl_now() - start;
}

int main(void)
{
	const char *source = "kernel void count(global int *n) { n[get_global_id(0)]++; }";
	cl_int counts[ITEMS] = { 0 };
	cl_command_buffer_khr buffer;
	cl_kernel kernel;
	cl_mem mem;

	ocl_open(&ocl);
	kernel = ocl_kernel(ocl_build(&ocl, source, NULL), "count");
	mem = ocl_buffer(&ocl, sizeof(counts), counts);
	OCL_ARG(kernel, 0, mem);
	buffer = record(kernel);

	/* The first round warms both up. */
	for (int sample = 0; sample <= SAMPLES; sample++) {
		double enqueued = enqueue(kernel), replayed = replay(buffer);

		if (sample)
			printf("enqueued %.4f\nreplayed %.4f\n", enqueued * 1e3, replayed * 1e3);
	}

	ocl_read(&ocl, mem, sizeof(counts), counts);
	for (int i = 0; i < ITEMS; i++) {
		if (counts[i] != 2 * (SAMPLES + 1) * LAUNCHES)
			errx(EXIT_FAILURE, "a launch is missing");
	}
	return EXIT_SUCCESS;
}
