// SPDX-License-Identifier: MIT
/*
 * A memory object's contents between two devices and the host, whatever order commands run in.
 * With an argument, the second device is another driver's, and only what holds there is tested.
 */

#include <string.h>

#include "fixture.h"

#define INTS 1024
#define BYTES (INTS * sizeof(cl_int))
#define HALF (BYTES / 2)

static const cl_image_format format = { CL_RGBA, CL_UNSIGNED_INT8 };
static cl_command_queue first, second;
static struct ocl ocl;

static cl_event fill(cl_command_queue queue, cl_mem buffer, cl_int value, size_t size,
		     cl_event after)
{
	cl_event event;

	OCL_CHECK(clEnqueueFillBuffer(queue, buffer, &value, sizeof(value), 0, size, !!after,
				      after ? &after : NULL, &event));
	return event;
}

static void read_after(cl_command_queue queue, cl_mem buffer, cl_int *value, cl_event after)
{
	OCL_CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof(*value), value, !!after,
				      after ? &after : NULL, NULL));
}

static void migrate(cl_command_queue queue, cl_mem mem, cl_mem_migration_flags flags,
		    cl_event after)
{
	OCL_CHECK(clEnqueueMigrateMemObjects(queue, 1, &mem, flags, !!after, after ? &after : NULL,
					     NULL));
}

static void open_and_finish(cl_event gate)
{
	OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
	OCL_CHECK(clFinish(first));
	OCL_CHECK(clFinish(second));
}

/* A buffer of @value whose latest contents are on the first device. */
static cl_mem on_first(cl_int value)
{
	cl_mem buffer = fixture_filled(&ocl, INTS, 0);

	fill(first, buffer, value, BYTES, NULL);
	OCL_CHECK(clFinish(first));
	return buffer;
}

static void test_wait_list(void)
{
	cl_event gate = fixture_user_event(&ocl), written;
	cl_command_queue beside = ocl_queue(&ocl, 0);
	cl_mem buffer = on_first(1);
	cl_int got, last;

	written = fill(first, buffer, 2, HALF, gate);
	OCL_CHECK(clEnqueueReadBuffer(beside, buffer, CL_TRUE, HALF, sizeof(last), &last, 0, NULL,
				      NULL));
	read_after(second, buffer, &got, written);
	open_and_finish(gate);
	tap_eq(got, 2, "a command sees what its wait list wrote on another device");
}

static void test_overtaking(void)
{
	cl_event gate = fixture_user_event(&ocl);
	cl_mem buffer = on_first(1);
	cl_int got;

	read_after(second, buffer, &got, gate);
	fill(first, buffer, 2, BYTES, NULL);
	OCL_CHECK(clFinish(first));
	open_and_finish(gate);
	tap_eq(got, 2, "and what was written while it was held");
}

static void test_mapping(void)
{
	cl_mem buffer = on_first(1), low = fixture_sub_buffer(buffer, 0, HALF);
	cl_int *mapped, error;

	mapped = clEnqueueMapBuffer(first, low, CL_TRUE, CL_MAP_WRITE, 0, HALF, 0, NULL, NULL,
				    &error);
	OCL_CHECK(error);
	for (size_t i = 0; i < INTS / 2; i++)
		mapped[i] = 2;
	tap_ok(fixture_holds(second, fixture_sub_buffer(buffer, HALF, HALF), 1),
	       "another device reads beside a mapping");
	OCL_CHECK(clEnqueueUnmapMemObject(first, low, mapped, 0, NULL, NULL));
	OCL_CHECK(clFinish(first));
	tap_ok(fixture_holds(second, low, 2), "and what the host wrote there lasts");
}

static void test_image_mapping(void)
{
	const cl_image_desc desc = { .image_type = CL_MEM_OBJECT_IMAGE2D,
				     .image_width = 2,
				     .image_height = 2 };
	const size_t left[3] = { 0 }, right[3] = { 1 }, column[3] = { 1, 2, 1 };
	const size_t whole[3] = { 2, 2, 1 };
	const cl_uint color[4] = { 1 };
	cl_mem image = fixture_image(&ocl, 0, &format, &desc, NULL);
	cl_uint *mapped, got[4];
	size_t pitch;

	OCL_CHECK(clEnqueueFillImage(first, image, color, left, whole, 0, NULL, NULL));
	mapped = clEnqueueMapImage(first, image, CL_TRUE, CL_MAP_WRITE, right, column, &pitch, NULL,
				   0, NULL, NULL, NULL);
	tap_require(mapped);
	mapped[pitch / sizeof(*mapped)] = 2;
	OCL_CHECK(
		clEnqueueReadImage(second, image, CL_TRUE, left, column, 0, 0, got, 0, NULL, NULL));
	OCL_CHECK(clEnqueueUnmapMemObject(first, image, mapped, 0, NULL, NULL));
	OCL_CHECK(clEnqueueReadImage(first, image, CL_TRUE, left, whole, 0, 0, got, 0, NULL, NULL));
	tap_ok(got[1] == 1 && got[2] == 1 && got[3] == 2, "as it does in an image's column");
}

static void test_halves(void)
{
	cl_kernel affine = fixture_kernel(&ocl, "affine");
	cl_mem buffer = on_first(1);
	cl_mem low = fixture_sub_buffer(buffer, 0, HALF);
	cl_mem high = fixture_sub_buffer(buffer, HALF, HALF);
	cl_event gate = fixture_user_event(&ocl);

	for (int i = 0; i < 50; i++) {
		fixture_affine(first, affine, low, 1, 1, gate);
		fixture_affine(second, affine, high, 1, 1, gate);
	}
	open_and_finish(gate);
	tap_ok(fixture_holds(first, buffer, 51), "two devices write a half each, in no order");
}

static void test_discard(void)
{
	const cl_mem_migration_flags discard = CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
	cl_image_desc desc = { .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 8 };
	cl_mem buffer = on_first(2);

	migrate(second, fixture_sub_buffer(buffer, 0, HALF), discard, NULL);
	tap_ok(fixture_holds(second, fixture_sub_buffer(buffer, HALF, HALF), 2),
	       "discarding a sub-buffer keeps the rest of its parent");

	desc.buffer = on_first(3);
	migrate(second, fixture_image(&ocl, 0, &format, &desc, NULL), discard, NULL);
	tap_ok(fixture_holds(second, fixture_sub_buffer(desc.buffer, HALF, HALF), 3),
	       "and so does discarding an image of a buffer's start");
}

static void test_written_image(void)
{
	const cl_image_desc desc = { .image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 1 };
	const size_t origin[3] = { 0 }, region[3] = { 1, 1, 1 };
	const char *source = "kernel void k(write_only image1d_t out)"
			     "{ write_imageui(out, 0, (uint4)7); }";
	cl_kernel kernel = ocl_kernel(ocl_build(&ocl, source, NULL), "k");
	cl_uint pixel = 0;
	cl_mem image = fixture_image(&ocl, CL_MEM_COPY_HOST_PTR, &format, &desc, &pixel);
	cl_event written;

	OCL_ARG(kernel, 0, image);
	written = fixture_launch(first, kernel, 1, NULL);
	OCL_CHECK(clEnqueueReadImage(second, image, CL_TRUE, origin, region, 0, 0, &pixel, 1,
				     &written, NULL));
	tap_eq(pixel, 0x07070707, "a kernel's write to an image reaches the other device");
}

static void test_to_host(void)
{
	static cl_int host[INTS];
	cl_mem buffer = clCreateBuffer(ocl.context, CL_MEM_USE_HOST_PTR, BYTES, host, NULL);
	cl_event gate = fixture_user_event(&ocl);
	cl_int *mapped;

	migrate(second, buffer, CL_MIGRATE_MEM_OBJECT_HOST, gate);
	fill(first, buffer, 2, BYTES, NULL);
	OCL_CHECK(clFinish(first));
	open_and_finish(gate);
	tap_eq(host[INTS - 1], 2, "a migration to the host updates the program's own memory");

	fill(first, buffer, 3, BYTES, NULL);
	mapped = clEnqueueMapBuffer(first, buffer, CL_TRUE, CL_MAP_WRITE, 0, HALF, 0, NULL, NULL,
				    NULL);
	tap_require(mapped);
	*mapped = 4;
	migrate(first, fixture_sub_buffer(buffer, HALF, HALF), CL_MIGRATE_MEM_OBJECT_HOST, NULL);
	OCL_CHECK(clFinish(first));
	tap_eq(*mapped, 4, "but not what it is writing through a mapping");
}

/* If an upload had to wait for the kernel, the watchdog would end this. */
static void test_beside_a_kernel(void)
{
	cl_mem flag = fixture_filled(&ocl, 1, 0), fresh;
	cl_kernel kernel = fixture_kernel(&ocl, "await");
	cl_command_queue beside = ocl_queue(&ocl, 0);
	cl_int seen = 0, value = 7;

	fresh = clCreateBuffer(ocl.context, CL_MEM_COPY_HOST_PTR, sizeof(value), &value, NULL);
	OCL_ARG(kernel, 0, flag);
	read_after(second, flag, &seen, fixture_launch(first, kernel, 1, NULL));
	tap_ok(fixture_holds(beside, fresh, value),
	       "a migration that waits for a kernel does not hold up another");
	fill(beside, flag, 1, sizeof(cl_int), NULL);
	OCL_CHECK(clFinish(second));
}

int main(int argc, char **argv)
{
	cl_command_queue queues[2];

	fixture_capture_begin();
	tap_require(fixture_open_all(&ocl, queues, ARRAY_SIZE(queues)) == 2);
	tap_eq(!!strstr(fixture_capture_end(), "may see old data"), argc > 1,
	       "there is a warning only if the context mixes drivers");
	first = queues[0];
	second = queues[1];
	test_mapping();
	test_image_mapping();
	test_discard();
	if (argc > 1)
		return tap_done();

	test_wait_list();
	test_overtaking();
	test_halves();
	test_written_image();
	test_to_host();
	test_beside_a_kernel();
	return tap_done();
}
