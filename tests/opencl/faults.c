// SPDX-License-Identifier: MIT
/* What a program sees when a kernel faults, or when the device has too little of something. */

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fixture.h"

#define MAX_BUFFERS 64

static char notified[1024];

static void CL_CALLBACK notify(const char *message, const void *info, size_t size, void *data)
{
	snprintf(data, sizeof(notified), "%s", message);
}

static bool can_compute(const struct ocl *ocl)
{
	cl_kernel affine = fixture_kernel(ocl, "affine");
	cl_mem buffer = fixture_filled(ocl, 16, 4);
	bool ok;

	OCL_CHECK(clReleaseEvent(fixture_affine(ocl->queue, affine, buffer, 10, 2, NULL)));
	ok = fixture_holds(ocl->queue, buffer, 42);
	OCL_CHECK(clReleaseMemObject(buffer));
	OCL_CHECK(clReleaseKernel(affine));
	return ok;
}

static void test_fault(const struct ocl *bystander, const char *name, const char *cause,
		       const char *line)
{
	struct ocl ocl = *bystander;
	cl_event launch, dependant;
	const cl_ulong address = 8;
	const char *message;
	cl_kernel kernel;
	cl_mem buffer;
	cl_int value;

	ocl.context = clCreateContext(NULL, 1, &ocl.device, notify, notified, NULL);
	ocl.queue = ocl_queue(&ocl, 0);
	kernel = fixture_kernel(&ocl, name);
	buffer = fixture_filled(&ocl, 1, 0);
	OCL_ARG(kernel, 0, buffer);
	if (!strcmp(name, "wild_store"))
		OCL_ARG(kernel, 1, address);

	fixture_capture_begin();
	launch = fixture_launch(ocl.queue, kernel, 1, NULL);
	OCL_CHECK(clEnqueueMarkerWithWaitList(ocl.queue, 0, NULL, &dependant));
	tap_eq(clFinish(ocl.queue), CL_OUT_OF_RESOURCES, "%s: clFinish fails", name);
	tap_ok(fixture_status(launch) < 0 && fixture_status(dependant) < 0,
	       "its event fails, and the next");
	tap_ok(clEnqueueReadBuffer(ocl.queue, buffer, CL_TRUE, 0, sizeof(value), &value, 0, NULL,
				   NULL),
	       "a later blocking read fails");
	message = fixture_capture_end();
	tap_ok(strstr(message, name) && strstr(message, cause) && !strstr(message, "\nferry"),
	       "one message names the kernel and the cause");
	tap_ok(strstr(message, line), "it quotes the line");
	tap_ok(strstr(notified, name), "the context's callback gets it too");

	OCL_CHECK(clReleaseEvent(launch));
	OCL_CHECK(clReleaseEvent(dependant));
	OCL_CHECK(clReleaseKernel(kernel));
	OCL_CHECK(clReleaseMemObject(buffer));
	ocl_close(&ocl);

	tap_ok(can_compute(bystander), "another context is unharmed");
	ocl_open(&ocl);
	tap_ok(can_compute(&ocl), "a new context works");
	ocl_close(&ocl);
}

static const char last_words_source[] = "kernel void k(volatile global int *p, int hangs)\n"
					"{\n"
					"	printf(\"last words: %d\\n\", p[0]);\n"
					"	while (hangs && p[0]) {}\n"
					"	p[1 << 29] = 1;\n"
					"}\n";

static void test_last_words(cl_int hangs, const char *ending)
{
	int real_stdout = dup(STDOUT_FILENO);
	const char *output;
	cl_program program;
	cl_kernel kernel;
	struct ocl ocl;
	cl_mem buffer;

	ocl_open(&ocl);
	program = ocl_build(&ocl, last_words_source, NULL);
	kernel = ocl_kernel(program, "k");
	buffer = fixture_filled(&ocl, 1, 37);
	OCL_ARG(kernel, 0, buffer);
	OCL_ARG(kernel, 1, hangs);

	fflush(stdout);
	fixture_capture_begin();
	tap_require(dup2(STDERR_FILENO, STDOUT_FILENO) >= 0);
	OCL_CHECK(clReleaseEvent(fixture_launch(ocl.queue, kernel, 1, NULL)));
	clFinish(ocl.queue);
	fflush(stdout);
	tap_require(dup2(real_stdout, STDOUT_FILENO) >= 0 && !close(real_stdout));
	output = strstr(fixture_capture_end(), "last words: 37\n");
	tap_ok(output && strstr(output, ending), "what a kernel printed comes before '%s'", ending);

	OCL_CHECK(clReleaseMemObject(buffer));
	OCL_CHECK(clReleaseKernel(kernel));
	OCL_CHECK(clReleaseProgram(program));
	ocl_close(&ocl);
}

static void test_scratchpad(const struct ocl *ocl)
{
	cl_kernel kernel = fixture_kernel(ocl, "scratch");
	cl_mem out = fixture_filled(ocl, 1, 0);
	const size_t one = 1, fixed = 1024;
	char has[32], needs[32];
	const char *message;
	cl_ulong size, used;

	OCL_CHECK(
		clGetDeviceInfo(ocl->device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(size), &size, NULL));
	snprintf(has, sizeof(has), "%zu", (size_t)size);
	snprintf(needs, sizeof(needs), "%zu", (size_t)size + fixed);
	OCL_ARG(kernel, 0, out);
	OCL_CHECK(clSetKernelArg(kernel, 1, size, NULL));
	OCL_CHECK(clGetKernelWorkGroupInfo(kernel, ocl->device, CL_KERNEL_LOCAL_MEM_SIZE,
					   sizeof(used), &used, NULL));
	tap_eq(used, size + fixed, "CL_KERNEL_LOCAL_MEM_SIZE counts variables and arguments");

	fixture_capture_begin();
	tap_eq(clEnqueueNDRangeKernel(ocl->queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL),
	       CL_OUT_OF_RESOURCES, "a kernel that needs too much scratchpad is refused");
	message = fixture_capture_end();
	tap_ok(strstr(message, has) && strstr(message, needs), "the message gives both sizes");

	OCL_CHECK(clSetKernelArg(kernel, 1, size - fixed, NULL));
	ocl_run(ocl, kernel, 1, &one, &one);
	tap_ok(fixture_holds(ocl->queue, out, 7), "one that needs all of it runs");
	OCL_CHECK(clReleaseMemObject(out));
}

static void test_memory(const struct ocl *ocl)
{
	cl_mem buffers[MAX_BUFFERS];
	const cl_int pattern = 5;
	cl_ulong total, largest;
	cl_int error;
	int count = 0;

	OCL_CHECK(clGetDeviceInfo(ocl->device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(total), &total,
				  NULL));
	OCL_CHECK(clGetDeviceInfo(ocl->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(largest),
				  &largest, NULL));
	clCreateBuffer(ocl->context, 0, largest + 1, NULL, &error);
	tap_eq(error, CL_INVALID_BUFFER_SIZE, "a buffer above the largest size is refused");

	do {
		buffers[count] = ocl_buffer(ocl, total / 8, NULL);
		error = clEnqueueFillBuffer(ocl->queue, buffers[count++], &pattern, sizeof(pattern),
					    0, sizeof(pattern), 0, NULL, NULL);
	} while (!error && count < MAX_BUFFERS);
	tap_eq(error, CL_MEM_OBJECT_ALLOCATION_FAILURE, "device memory runs out");
	tap_ok(count == 8 || count == 9, "when it is full");

	OCL_CHECK(clFinish(ocl->queue));
	while (count)
		OCL_CHECK(clReleaseMemObject(buffers[--count]));
	buffers[0] = ocl_buffer(ocl, largest, NULL);
	tap_eq(clEnqueueFillBuffer(ocl->queue, buffers[0], &pattern, sizeof(pattern),
				   largest - sizeof(pattern), sizeof(pattern), 0, NULL, NULL),
	       CL_SUCCESS, "released memory is free at once, and holds the largest buffer");
	OCL_CHECK(clFinish(ocl->queue));
	OCL_CHECK(clReleaseMemObject(buffers[0]));
	tap_ok(can_compute(ocl), "the context goes on working");
}

int main(void)
{
	struct ocl ocl;

	ocl_open(&ocl);
	test_fault(&ocl, "wild_store", "0x8", "address = 1;");
	test_fault(&ocl, "await", "timed out", "while (!*flag)");
	test_last_words(false, "invalid memory access");
	test_last_words(true, "timed out");
	test_scratchpad(&ocl);
	test_memory(&ocl);
	return tap_done();
}
