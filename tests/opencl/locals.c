// SPDX-License-Identifier: MIT
/* A kernel runs if its CL_KERNEL_LOCAL_MEM_SIZE fits the scratchpad, and is refused otherwise. */
#include <string.h>

#include "fixture.h"

#define LINE_BYTES 128
#define OWN_BYTES sizeof(cl_int)

/* It counts the bytes that keep their value, and notes how far its "local void *" is aligned. */
static const char source[] =
	"kernel void fill(global uint *out, local void *words, uint word_count,\n"
	"                 local char *bytes, uint byte_count)\n"
	"{\n"
	"	volatile local int own, *w = words;\n"
	"	own = -1;\n"
	"	for (uint i = 0; i < word_count; i++) w[i] = i;\n"
	"	for (uint i = 0; i < byte_count; i++) bytes[i] = 7;\n"
	"	barrier(CLK_LOCAL_MEM_FENCE);\n"
	"	out[0] = 4 * (own == -1);\n"
	"	for (uint i = 0; i < word_count; i++) out[0] += 4 * (w[i] == i);\n"
	"	for (uint i = 0; i < byte_count; i++) out[0] += bytes[i] == 7;\n"
	"	out[1] = (size_t)words % 128;\n"
	"}\n";

static struct ocl ocl;
static cl_kernel kernel;

static cl_int enqueue(size_t word_bytes, size_t bytes)
{
	const cl_uint counts[] = { word_bytes / sizeof(cl_int), bytes };
	const size_t one = 1;

	OCL_CHECK(clSetKernelArg(kernel, 1, word_bytes, NULL));
	OCL_CHECK(clSetKernelArg(kernel, 2, sizeof(*counts), &counts[0]));
	OCL_CHECK(clSetKernelArg(kernel, 3, bytes, NULL));
	OCL_CHECK(clSetKernelArg(kernel, 4, sizeof(*counts), &counts[1]));
	return clEnqueueNDRangeKernel(ocl.queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
}

int main(void)
{
	cl_int too_much, wrapping, err;
	size_t word_bytes, bytes;
	cl_ulong room, needed;
	cl_uint got[2] = { 0 };
	cl_program program;
	const char *text;
	cl_mem out;

	ocl_open(&ocl);
	OCL_CHECK(clGetDeviceInfo(ocl.device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(room), &room, NULL));
	program = ocl_build(&ocl, source, NULL);
	kernel = clCreateKernel(program, "fill", &err);
	OCL_CHECK(err);
	out = fixture_filled(&ocl, ARRAY_SIZE(got), 0);
	OCL_CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out));

	word_bytes = (room / LINE_BYTES - 1) * LINE_BYTES;
	bytes = room - OWN_BYTES - word_bytes;
	tap_eq(enqueue(word_bytes, bytes), CL_SUCCESS, "a kernel that fills the scratchpad starts");
	OCL_CHECK(clGetKernelWorkGroupInfo(kernel, ocl.device, CL_KERNEL_LOCAL_MEM_SIZE,
					   sizeof(needed), &needed, NULL));
	tap_eq(needed, room, "CL_KERNEL_LOCAL_MEM_SIZE agrees that it just fits");
	OCL_CHECK(clEnqueueReadBuffer(ocl.queue, out, CL_TRUE, 0, sizeof(got), got, 0, NULL, NULL));
	tap_eq(got[0], room, "no two of its bytes overlap");

	OCL_CHECK(enqueue(LINE_BYTES, 3));
	OCL_CHECK(clEnqueueReadBuffer(ocl.queue, out, CL_TRUE, 0, sizeof(got), got, 0, NULL, NULL));
	tap_ok(got[0] == OWN_BYTES + LINE_BYTES + 3 && !got[1],
	       "a local void pointer is aligned as far as its size is");

	fixture_capture_begin();
	too_much = enqueue(word_bytes, bytes + 1);
	wrapping = enqueue(SIZE_MAX / 2 + 1, SIZE_MAX / 2 + 1);
	text = fixture_capture_end();
	tap_ok(too_much == CL_OUT_OF_RESOURCES && strstr(text, "--scratchpad"),
	       "one byte more is refused");
	tap_eq(wrapping, CL_OUT_OF_RESOURCES, "and so are sizes whose sum wraps");

	OCL_CHECK(clReleaseMemObject(out));
	OCL_CHECK(clReleaseKernel(kernel));
	OCL_CHECK(clReleaseProgram(program));
	ocl_close(&ocl);
	return tap_done();
}
