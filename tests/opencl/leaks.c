// SPDX-License-Identifier: MIT
/* Making and releasing objects must return the heap, descriptors and mappings to where they were. */

#include <glob.h>
#include <malloc.h>

#include "fixture.h"

#define OBJECTS 10000
#define CONTEXTS 30

/* One malloc() lost for each object is far above this. Run with the allocator's caches off. */
#define HEAP_SLACK 32768

struct usage {
	long heap;
	long descriptors;
	long threads;
};

static struct ocl ocl;
static cl_program program;

static long count_entries(const char *pattern)
{
	glob_t found;
	long count;

	tap_require(!glob(pattern, GLOB_NOSORT, NULL, &found));
	count = (long)found.gl_pathc;
	globfree(&found);
	return count;
}

static struct usage measure(void)
{
	struct mallinfo2 heap = mallinfo2();

	return (struct usage){ (long)(heap.uordblks + heap.hblkhd),
			       count_entries("/proc/self/fd/*"),
			       count_entries("/proc/self/task/*") };
}

/* The buffers add up to many times the device's memory, so a leak there fails too. */
static void use_objects(void)
{
	cl_kernel kernel = ocl_kernel(program, "affine");
	cl_mem buffer = ocl_buffer(&ocl, 1 << 20, NULL);
	cl_event gate = fixture_user_event(&ocl);
	const cl_int one = 1;
	cl_event event;

	OCL_ARG(kernel, 0, buffer);
	OCL_ARG(kernel, 1, buffer);
	OCL_ARG(kernel, 2, one);
	OCL_ARG(kernel, 3, one);
	event = fixture_launch(ocl.queue, kernel, 1, gate);
	OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
	OCL_CHECK(clReleaseEvent(gate));
	OCL_CHECK(clReleaseEvent(event));
	OCL_CHECK(clReleaseKernel(kernel));
	OCL_CHECK(clReleaseMemObject(buffer));
	OCL_CHECK(clFinish(ocl.queue));
}

static void use_context(void)
{
	struct ocl other;
	cl_kernel kernel;
	cl_mem buffer;

	ocl_open(&other);
	kernel = fixture_kernel(&other, "affine");
	buffer = fixture_filled(&other, 1, 1);
	OCL_CHECK(clReleaseEvent(fixture_affine(other.queue, kernel, buffer, 1, 1, NULL)));
	tap_require(fixture_holds(other.queue, buffer, 2));
	OCL_CHECK(clReleaseMemObject(buffer));
	OCL_CHECK(clReleaseKernel(kernel));
	ocl_close(&other);
}

static void test(const char *name, void (*use)(void), int count)
{
	struct usage before, after;

	for (int i = 0; i < count / 10; i++)
		use();
	before = measure();
	for (int i = 0; i < count; i++)
		use();
	after = measure();

	tap_diag("heap %+ld bytes, descriptors %+ld, threads %+ld", after.heap - before.heap,
		 after.descriptors - before.descriptors, after.threads - before.threads);
	/* The libraries start a few threads when they are first needed. */
	tap_ok(after.heap - before.heap < HEAP_SLACK &&
		       after.descriptors - before.descriptors < count / 10 &&
		       after.threads - before.threads < count / 10,
	       "%d %s leak nothing", count, name);
}

int main(void)
{
	cl_kernel kernel;

	ocl_open(&ocl);
	kernel = fixture_kernel(&ocl, "affine");
	OCL_CHECK(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL));

	test("buffers, events and kernels", use_objects, OBJECTS);

	/* PoCL keeps one LLVM context, which only grows, for as long as any of its own lives. */
	OCL_CHECK(clReleaseKernel(kernel));
	ocl_close(&ocl);
	test("contexts and programs", use_context, CONTEXTS);
	return tap_done();
}
