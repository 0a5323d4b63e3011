// SPDX-License-Identifier: MIT
/*
 * A second device sees whatever a kernel writes, also through a pointer to const. With an argument,
 * this also tests that devices share a buffer that a kernel only reads.
 */

#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

#define INTS 4

/* Each makes p[0] a 2. */
static const char *const writers[] = {
	"*(global int *)p = 2;",
	"set(p);",
	"*(global int *)same(p) = 2;",
	"*(global int *)(*p ? p : flag + 1) = 2;",
	"for (int i = 0; i < 4; i++) *(global int *)p++ = 2;",
	"*(global int *)(ulong)p = 2;",
	"const global int *both[2] = { flag, p }; *(global int *)both[*p] = 2;",
	"atomic_inc((global int *)p);",
	"vstore2((int2)2, 0, (global int *)p);",
	"frexp(2.0f, (global int *)p);",
	"*(global pair *)p = (pair){ 2, 2 };",
	"t[0] = 2; barrier(CLK_LOCAL_MEM_FENCE);"
	"event_t e = async_work_group_copy((global int *)p, t, 1, 0); wait_group_events(1, &e);",
};

/* Each gives t[0] the value of p[0]. */
static const char *const readers[] = {
	"t[0] = *p;",
	"t[0] = *same(p);",
	"t[0] = vload2(0, p).x;",
	"pair both = *(const global pair *)p; t[0] = both.a;",
	"prefetch(p, 1); event_t e = async_work_group_copy(t, p, 1, 0); wait_group_events(1, &e);",
	"event_t e = async_work_group_copy_2D2D(t, 0, p, 0, 4, 1, 1, 1, 1, 0);"
	"wait_group_events(1, &e);",
};

static cl_command_queue first, second;
static struct ocl ocl;

/* The kernel ends only once @flag is set. */
static cl_event launch(const char *body, cl_mem buffer, cl_mem flag)
{
	cl_kernel kernel;
	char *source;

	tap_require(asprintf(&source,
			     "typedef struct { int a, b; } pair;"
			     "void set(const global int *p) { *(global int *)p = 2; }"
			     "const global int *same(const global int *p) { return p; }"
			     "kernel void k(const global int *p, global int *flag) {"
			     "local int t[1]; t[0] = 0; %s"
			     "while (!*(volatile global int *)flag); *flag = t[0]; }",
			     body) > 0);
	kernel = ocl_kernel(ocl_build(&ocl, source, NULL), "k");
	free(source);
	OCL_ARG(kernel, 0, buffer);
	OCL_ARG(kernel, 1, flag);
	return fixture_launch(first, kernel, 1, NULL);
}

static cl_int read_on_second(cl_mem buffer, cl_event after)
{
	cl_int got = 0;

	OCL_CHECK(clEnqueueReadBuffer(second, buffer, CL_TRUE, 0, sizeof(got), &got, !!after,
				      after ? &after : NULL, NULL));
	return got;
}

static void test_writer(const char *body)
{
	cl_mem buffer = fixture_filled(&ocl, INTS, 1), flag = fixture_filled(&ocl, INTS, 1);

	read_on_second(buffer, NULL);
	tap_eq(read_on_second(buffer, launch(body, buffer, flag)), 2, "a write is seen: %s", body);
}

/* If the read had to wait for the kernel, the watchdog would end this. */
static void test_reader(const char *body)
{
	cl_mem buffer = fixture_filled(&ocl, INTS, 5), flag = fixture_filled(&ocl, INTS, 0);
	cl_command_queue beside = ocl_queue(&ocl, 0);
	cl_event done = launch(body, buffer, flag);
	const cl_int one = 1;
	cl_int meanwhile = read_on_second(buffer, NULL);

	OCL_CHECK(clEnqueueWriteBuffer(beside, flag, CL_TRUE, 0, sizeof(one), &one, 0, NULL, NULL));
	tap_ok(meanwhile == 5 && read_on_second(flag, done) == 5, "an input is shared: %s", body);
}

int main(int argc, char **argv)
{
	cl_command_queue queues[2];

	tap_require(fixture_open_all(&ocl, queues, ARRAY_SIZE(queues)) == 2);
	first = queues[0];
	second = queues[1];
	for (size_t i = 0; i < ARRAY_SIZE(writers); i++)
		test_writer(writers[i]);
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(readers); i++)
		test_reader(readers[i]);
	return tap_done();
}
