// SPDX-License-Identifier: MIT
/* Multiplies two matrices with each kernel and tile size that is named, and checks the products. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ocl.h"

#define SIDE 128
#define DEFAULT_TILE 8

static const char source[] =
#include "matmul.cl.h"
	;

static float a[SIDE][SIDE], b[SIDE][SIDE], want[SIDE][SIDE], got[SIDE][SIDE];

/* Small whole numbers, so that every sum is exact in any order. */
static void make_matrices(void)
{
	for (int y = 0; y < SIDE; y++) {
		for (int x = 0; x < SIDE; x++) {
			a[y][x] = (float)((y * 7 + x * 3) % 11);
			b[y][x] = (float)((y * 5 + x) % 13 - 6);
		}
	}
	for (int y = 0; y < SIDE; y++)
		for (int x = 0; x < SIDE; x++)
			for (int k = 0; k < SIDE; k++)
				want[y][x] += a[y][k] * b[k][x];
}

static bool is_right(void)
{
	for (int y = 0; y < SIDE; y++)
		for (int x = 0; x < SIDE; x++)
			if (got[y][x] != want[y][x])
				return false;
	return true;
}

/* On a chip with a clock, OpenCL's own profiling gives chip time. */
static double launch(const struct ocl *ocl, cl_kernel kernel, size_t tile)
{
	cl_ulong start, end;
	cl_event event;

	OCL_CHECK(clEnqueueNDRangeKernel(ocl->queue, kernel, 2, NULL, (size_t[]){ SIDE, SIDE },
					 (size_t[]){ tile, tile }, 0, NULL, &event));
	OCL_CHECK(clWaitForEvents(1, &event));
	OCL_CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof(start), &start,
					  NULL));
	OCL_CHECK(
		clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(end), &end, NULL));
	clReleaseEvent(event);
	return (double)(end - start) / 1e6;
}

static bool multiply(const struct ocl *ocl, const char *name, long tile)
{
	cl_mem buffers[] = { ocl_buffer(ocl, sizeof(a), a), ocl_buffer(ocl, sizeof(b), b),
			     ocl_buffer(ocl, sizeof(got), NULL) };
	const cl_int side = SIDE;
	cl_program program;
	cl_kernel kernel;
	char options[32];
	double ms;

	snprintf(options, sizeof(options), "-DTILE=%ld", tile);
	program = ocl_build(ocl, source, options);
	kernel = ocl_kernel(program, name);
	for (int i = 0; i < 3; i++)
		OCL_ARG(kernel, i, buffers[i]);
	OCL_ARG(kernel, 3, side);

	ms = launch(ocl, kernel, tile);
	ocl_read(ocl, buffers[2], sizeof(got), got);
	printf("%s, in tiles of %ld: %.3f ms, %s\n", name, tile, ms,
	       is_right() ? "right" : "WRONG");

	clReleaseKernel(kernel);
	clReleaseProgram(program);
	for (int i = 0; i < 3; i++)
		clReleaseMemObject(buffers[i]);
	return is_right();
}

static _Noreturn void refuse(const char *word)
{
	fprintf(stderr,
		"matmul: cannot run '%s'\nUsage: matmul KERNEL[:TILE]...\n"
		"KERNEL is direct, tiled or double_buffered, and TILE divides %d; it is %d by default.\n",
		word, SIDE, DEFAULT_TILE);
	exit(2);
}

int main(int argc, char **argv)
{
	bool right = true;
	struct ocl ocl;

	if (argc < 2)
		refuse("");
	make_matrices();
	ocl_open(&ocl);
	clReleaseCommandQueue(ocl.queue);
	ocl.queue = ocl_queue(&ocl, CL_QUEUE_PROFILING_ENABLE);

	for (char **word = argv + 1; *word; word++) {
		char *end = strchrnul(*word, ':'), name[32];
		long tile = DEFAULT_TILE;

		snprintf(name, sizeof(name), "%.*s", (int)(end - *word), *word);
		if (*end)
			tile = strtol(end + 1, &end, 10);
		if (*end || tile < 1 || SIDE % tile ||
		    (strcmp(name, "direct") != 0 && strcmp(name, "tiled") != 0 &&
		     strcmp(name, "double_buffered") != 0))
			refuse(*word);
		right &= multiply(&ocl, name, tile);
	}
	ocl_close(&ocl);
	return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
