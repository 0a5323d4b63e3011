// SPDX-License-Identifier: MIT
/* Where a region lies in a sub-buffer or an image, and which regions are refused. */

#include <stdint.h>
#include <string.h>

#include "fixture.h"

#define WORDS 1024
#define BYTES (WORDS * sizeof(cl_uint))
#define QUARTER (BYTES / 4)

#define XYZ(x, y, z) ((const size_t[]){ x, y, z })
#define ORIGIN XYZ(0, 0, 0)
#define NO_EVENTS 0, NULL, NULL

/* Of the images that are mapped at random. */
#define SIDE 4

struct box {
	size_t origin[3], region[3];
	void *mapped;
};

/* A pixel is one cl_uint. */
static const cl_image_format format = { CL_R, CL_UNSIGNED_INT32 };
static cl_uint ramp[WORDS], got[WORDS];
static struct ocl ocl;

/* Each word holds its own index. */
static cl_mem ramp_buffer(void)
{
	return ocl_buffer(&ocl, BYTES, ramp);
}

static cl_mem quarter(cl_mem parent, size_t n)
{
	return fixture_sub_buffer(parent, n * QUARTER, QUARTER);
}

static cl_mem image_of(cl_mem buffer, size_t width)
{
	const cl_image_desc desc = { .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,
				     .image_width = width,
				     .buffer = buffer };

	return fixture_image(&ocl, 0, &format, &desc, NULL);
}

/* Four by four pixels, and two of those if @type has slices. */
static cl_mem square(cl_mem_object_type type)
{
	const cl_image_desc desc = {
		.image_type = type, .image_width = 4, .image_height = 4, .image_array_size = 2
	};

	return fixture_image(&ocl, 0, &format, &desc, NULL);
}

/* What a kernel with the arguments @image and "out" stores in out[0]. */
static cl_uint kernel_reads(const char *source, cl_mem image)
{
	cl_kernel kernel = ocl_kernel(ocl_build(&ocl, source, NULL), "k");
	cl_mem out = ramp_buffer();

	OCL_ARG(kernel, 0, image);
	OCL_ARG(kernel, 1, out);
	fixture_launch(ocl.queue, kernel, 1, NULL);
	ocl_read(&ocl, out, BYTES, got);
	return got[0];
}

static cl_int map_error(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size)
{
	cl_int error;

	clEnqueueMapBuffer(ocl.queue, buffer, CL_TRUE, flags, offset, size, NO_EVENTS, &error);
	return error;
}

static cl_int map_image_error(cl_mem image, const size_t *origin, const size_t *region)
{
	size_t row, slice;
	cl_int error;

	clEnqueueMapImage(ocl.queue, image, CL_TRUE, CL_MAP_WRITE, origin, region, &row, &slice,
			  NO_EVENTS, &error);
	return error;
}

static void test_write_maps(void)
{
	cl_mem buffer = ramp_buffer(), image = square(CL_MEM_OBJECT_IMAGE2D);
	cl_command_queue doomed = ocl_queue(&ocl, 0);
	cl_event gate = fixture_user_event(&ocl);
	void *mapped;

	OCL_CHECK(map_error(buffer, CL_MAP_WRITE, QUARTER, 64));
	tap_eq(map_error(buffer, CL_MAP_WRITE, QUARTER + 64, 64), CL_SUCCESS,
	       "maps for writing may touch");
	tap_eq(map_error(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, QUARTER + 1),
	       CL_INVALID_OPERATION, "but not overlap");
	tap_eq(map_error(quarter(buffer, 1), CL_MAP_WRITE, 0, 1), CL_INVALID_OPERATION,
	       "nor by way of a sub-buffer");
	OCL_CHECK(map_error(buffer, CL_MAP_READ, 0, 64));
	tap_eq(map_error(buffer, CL_MAP_READ, 32, 64), CL_SUCCESS, "maps for reading may overlap");

	OCL_CHECK(map_image_error(image, ORIGIN, XYZ(2, 4, 1)));
	tap_eq(map_image_error(image, XYZ(2, 0, 0), XYZ(2, 2, 1)), CL_SUCCESS,
	       "an image's columns may be mapped side by side");
	tap_eq(map_image_error(image, XYZ(1, 3, 0), XYZ(2, 1, 1)), CL_INVALID_OPERATION,
	       "but not over each other");

	buffer = ramp_buffer();
	mapped = clEnqueueMapBuffer(ocl.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 64, NO_EVENTS,
				    NULL);
	OCL_CHECK(clEnqueueUnmapMemObject(ocl.queue, buffer, mapped, 1, &gate, NULL));
	tap_ok(clEnqueueMapBuffer(ocl.queue, buffer, CL_FALSE, CL_MAP_WRITE, 0, 64, NO_EVENTS,
				  NULL),
	       "a map may follow an unmap that has not run yet");
	OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));

	buffer = ramp_buffer();
	gate = fixture_user_event(&ocl);
	tap_require(clEnqueueMapBuffer(doomed, buffer, CL_FALSE, CL_MAP_WRITE, 0, 64, 1, &gate,
				       NULL, NULL));
	OCL_CHECK(clSetUserEventStatus(gate, -1));
	clFinish(doomed);
	tap_eq(map_error(buffer, CL_MAP_WRITE, 0, 64), CL_SUCCESS, "or a map that has failed");
}

static void *map_byte(cl_mem buffer, cl_map_flags flags, size_t offset)
{
	return clEnqueueMapBuffer(ocl.queue, buffer, CL_TRUE, flags, offset, 1, NO_EVENTS, NULL);
}

/* Random maps and unmaps of single bytes, against a count of each byte's mappings. */
static void test_many_maps(void)
{
	enum {
		PLACES = 64,
		STEPS = 4000
	};
	cl_mem buffer = ramp_buffer();
	unsigned int live[PLACES] = { 0 }, wrong = 0;
	char *start = map_byte(buffer, CL_MAP_READ, PLACES) - PLACES;

	fixture_seed(1);
	for (int step = 0; step < STEPS; step++) {
		size_t at = fixture_random(PLACES);
		bool for_writing = at % 2, allowed, done;

		if (fixture_random(2)) {
			allowed = !for_writing || !live[at];
			done = map_byte(buffer, for_writing ? CL_MAP_WRITE : CL_MAP_READ, at);
			live[at] += done;
		} else {
			allowed = live[at];
			done = !clEnqueueUnmapMemObject(ocl.queue, buffer, start + at, NO_EVENTS);
			live[at] -= done;
		}
		wrong += done != allowed;
	}
	tap_eq(wrong, 0, "each of many mappings is unmapped exactly once, in any order");
}

/* Mark a box's pixels as @taken. Returns whether any was taken before. */
static bool mark_box(bool pixels[SIDE][SIDE][SIDE], const struct box *box, bool taken)
{
	bool any = false;

	for (size_t i = 0; i < box->region[0] * box->region[1] * box->region[2]; i++) {
		bool *pixel = &pixels[box->origin[0] + i % box->region[0]]
				     [box->origin[1] + i / box->region[0] % box->region[1]]
				     [box->origin[2] + i / box->region[0] / box->region[1]];

		any |= *pixel;
		*pixel = taken;
	}
	return any;
}

/* Random maps for writing, and unmaps, against a flag for each pixel. */
static void test_many_boxes(cl_mem_object_type type, const size_t size[3], const char *name)
{
	const cl_image_desc desc = { .image_type = type,
				     .image_width = SIDE,
				     .image_height = SIDE,
				     .image_depth = SIDE,
				     .image_array_size = SIDE };
	cl_mem image = fixture_image(&ocl, 0, &format, &desc, NULL);
	bool pixels[SIDE][SIDE][SIDE] = { 0 }, trial[SIDE][SIDE][SIDE];
	struct box boxes[4] = { 0 };
	unsigned int wrong = 0;
	size_t row, slice;

	fixture_seed(type);
	for (int step = 0; step < 1000; step++) {
		struct box *box = &boxes[fixture_random(ARRAY_SIZE(boxes))];

		if (box->mapped) {
			OCL_CHECK(
				clEnqueueUnmapMemObject(ocl.queue, image, box->mapped, NO_EVENTS));
			mark_box(pixels, box, false);
		}
		for (int i = 0; i < 3; i++) {
			box->region[i] = 1 + fixture_random(size[i]);
			box->origin[i] = fixture_random(size[i] - box->region[i] + 1);
		}
		box->mapped = clEnqueueMapImage(ocl.queue, image, CL_FALSE, CL_MAP_WRITE,
						box->origin, box->region, &row, &slice, NO_EVENTS,
						NULL);
		memcpy(trial, pixels, sizeof(trial));
		wrong += mark_box(trial, box, true) != !box->mapped;
		if (box->mapped)
			mark_box(pixels, box, true);
	}
	tap_eq(wrong, 0, "a map of %s is refused just when it shares a pixel", name);
}

static void test_map_flags(void)
{
	const cl_map_flags both = CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION;
	size_t row;
	cl_int error;

	tap_eq(map_error(ramp_buffer(), both, 0, 4), CL_INVALID_VALUE,
	       "a map cannot both read and discard a buffer's bytes");
	clEnqueueMapImage(ocl.queue, square(CL_MEM_OBJECT_IMAGE2D), CL_TRUE, both, ORIGIN,
			  XYZ(1, 1, 1), &row, NULL, NO_EVENTS, &error);
	tap_eq(error, CL_INVALID_VALUE, "nor an image's");
}

static cl_int image_error(cl_image_format wanted, size_t width, size_t row_pitch)
{
	const cl_image_desc desc = { .image_type = CL_MEM_OBJECT_IMAGE2D,
				     .image_width = width,
				     .image_height = 4,
				     .image_row_pitch = row_pitch };
	cl_int error;

	clCreateImage(ocl.context, CL_MEM_USE_HOST_PTR, &wanted, &desc, ramp, &error);
	return error;
}

static void test_impossible_images(void)
{
	const cl_image_desc line = { .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,
				     .image_width = 4,
				     .buffer = ramp_buffer() };
	cl_mem array = square(CL_MEM_OBJECT_IMAGE2D_ARRAY);
	cl_int error;

	clCreateImage(ocl.context, CL_MEM_COPY_HOST_PTR, &format, &line, ramp, &error);
	tap_eq(error, CL_INVALID_VALUE, "an image of a buffer takes no pixels from the host");
	tap_eq(image_error((cl_image_format){ CL_RGB, CL_UNORM_SHORT_565 }, 4, 0),
	       CL_IMAGE_FORMAT_NOT_SUPPORTED, "an image's error blames its format");
	tap_eq(image_error(format, 1 << 30, 0), CL_INVALID_IMAGE_SIZE, "or its size");
	tap_eq(image_error(format, 4, SIZE_MAX / 4 + 17), CL_INVALID_IMAGE_DESCRIPTOR,
	       "or a pitch that makes its size wrap round");
	tap_eq(clEnqueueWriteImage(ocl.queue, array, CL_TRUE, ORIGIN, XYZ(4, 4, 2), 8, 0, ramp,
				   NO_EVENTS),
	       CL_INVALID_VALUE, "the host's rows may not overlap");
	tap_eq(clEnqueueReadImage(ocl.queue, array, CL_TRUE, ORIGIN, XYZ(4, 4, 2), 20, 64, got,
				  NO_EVENTS),
	       CL_INVALID_VALUE, "nor its slices");
	tap_eq(clEnqueueCopyImage(ocl.queue, array, NULL, ORIGIN, ORIGIN, XYZ(1, 1, 1), NO_EVENTS),
	       CL_INVALID_MEM_OBJECT, "a copy needs an image to go to");
	tap_eq(clEnqueueCopyImageToBuffer(ocl.queue, array, NULL, ORIGIN, XYZ(1, 1, 1), 0,
					  NO_EVENTS),
	       CL_INVALID_MEM_OBJECT, "or a buffer");
}

static void test_buffer_bounds(void)
{
	cl_mem whole = ramp_buffer(), part = quarter(ramp_buffer(), 1);
	const cl_buffer_region wrapping = { -QUARTER, 2 * QUARTER };
	cl_int error;

	tap_eq(clEnqueueCopyBuffer(ocl.queue, part, whole, QUARTER - 4, 0, 8, NO_EVENTS),
	       CL_INVALID_VALUE, "a copy from past a sub-buffer's end is refused");
	tap_eq(clEnqueueCopyBufferRect(ocl.queue, part, whole, XYZ(0, 1, 0), ORIGIN, XYZ(4, 1, 1),
				       QUARTER, 0, 0, 0, NO_EVENTS),
	       CL_INVALID_VALUE, "and a rectangle there");
	tap_eq(clEnqueueReadBufferRect(ocl.queue, whole, CL_TRUE, XYZ(0, SIZE_MAX / 4 + 1, 0),
				       ORIGIN, XYZ(4, 1, 1), 0, 0, 0, 0, got, NO_EVENTS),
	       CL_INVALID_VALUE, "and a rectangle whose offset wraps round");
	clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &wrapping, &error);
	tap_eq(error, CL_INVALID_VALUE, "and a sub-buffer whose end does");
}

static void test_image_bounds(void)
{
	cl_mem array = square(CL_MEM_OBJECT_IMAGE2D_ARRAY), flat = square(CL_MEM_OBJECT_IMAGE2D);
	const cl_image_desc narrow = { .image_type = CL_MEM_OBJECT_IMAGE2D,
				       .image_width = 4,
				       .image_height = 4,
				       .image_row_pitch = 8 };
	cl_mem line = image_of(ramp_buffer(), 8);
	cl_int error;

	tap_eq(clEnqueueReadImage(ocl.queue, array, CL_TRUE, XYZ(0, 0, 2), XYZ(1, 1, 1), 0, 0, got,
				  NO_EVENTS),
	       CL_INVALID_VALUE, "an image past its array's end is refused");
	tap_eq(clEnqueueCopyImage(ocl.queue, flat, array, XYZ(3, 0, 0), ORIGIN, XYZ(2, 1, 1),
				  NO_EVENTS),
	       CL_INVALID_VALUE, "and a copy past an image's edge");
	tap_eq(map_image_error(line, XYZ(4, 0, 0), XYZ(8, 1, 1)), CL_INVALID_VALUE,
	       "and a map past an image, within its buffer");
	clCreateImage(ocl.context, CL_MEM_COPY_HOST_PTR, &format, &narrow, ramp, &error);
	tap_eq(error, CL_INVALID_IMAGE_DESCRIPTOR, "and a pitch that is less than a row");
}

static void test_line_array(void)
{
	const cl_image_desc desc = { .image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY,
				     .image_width = 4,
				     .image_array_size = 4,
				     .image_row_pitch = 8 * sizeof(cl_uint),
				     .image_slice_pitch = 32 * sizeof(cl_uint) };
	static cl_uint host[WORDS];
	size_t row, slice;
	cl_uint *mapped;
	cl_mem image;

	memcpy(host, ramp, BYTES);
	image = fixture_image(&ocl, CL_MEM_USE_HOST_PTR, &format, &desc, host);
	tap_eq(kernel_reads("kernel void k(read_only image1d_array_t in, global uint *out)"
			    "{ *out = read_imageui(in, (int2)(1, 3)).x; }",
			    image),
	       3 * 32 + 1, "a kernel finds a 1D array's images a slice pitch apart");
	mapped = clEnqueueMapImage(ocl.queue, image, CL_TRUE, CL_MAP_READ, XYZ(1, 2, 0),
				   XYZ(3, 2, 1), &row, &slice, NO_EVENTS, NULL);
	tap_eq(mapped - host, 2 * 32 + 1, "and so does a map");
	tap_ok(!memcmp(host, ramp, BYTES), "which changes nothing in the host's memory");
}

static void note_release(cl_mem mem, void *released)
{
	*(bool *)released = true;
}

static void test_image_of_sub_buffer(void)
{
	cl_mem parent = ramp_buffer(), image = image_of(quarter(parent, 2), 8);
	size_t row = 0, slice;
	bool released = false;
	cl_uint *mapped;

	tap_eq(kernel_reads("kernel void k(read_only image1d_buffer_t in, global uint *out)"
			    "{ *out = read_imageui(in, 3).x; }",
			    image),
	       WORDS / 2 + 3, "a kernel reads an image of a sub-buffer");
	mapped = clEnqueueMapImage(ocl.queue, image, CL_TRUE, CL_MAP_WRITE, XYZ(5, 0, 0),
				   XYZ(1, 1, 1), &row, &slice, NO_EVENTS, NULL);
	tap_ok(mapped && *mapped == WORDS / 2 + 5 && row == 8 * sizeof(cl_uint),
	       "a map gives its pixels and its pitch");
	OCL_CHECK(clEnqueueUnmapMemObject(ocl.queue, image, mapped, NO_EVENTS));
	OCL_CHECK(clEnqueueWriteImage(ocl.queue, image, CL_TRUE, XYZ(1, 0, 0), XYZ(1, 1, 1), 0, 0,
				      &ramp[7], NO_EVENTS));
	ocl_read(&ocl, parent, BYTES, got);
	tap_eq(got[WORDS / 2 + 1], 7, "a write to it lands in the parent");

	OCL_CHECK(clSetMemObjectDestructorCallback(image, note_release, &released));
	OCL_CHECK(clReleaseMemObject(image));
	tap_ok(released, "its destructor callback is called");
}

static void test_sub_buffer_copies(void)
{
	cl_mem from = ramp_buffer(), to = ramp_buffer(), image = square(CL_MEM_OBJECT_IMAGE2D);

	OCL_CHECK(clEnqueueCopyBufferRect(ocl.queue, quarter(from, 1), quarter(to, 2), XYZ(4, 1, 0),
					  ORIGIN, XYZ(4, 2, 1), 64, 0, 0, 0, NO_EVENTS));
	OCL_CHECK(clEnqueueCopyBufferToImage(ocl.queue, quarter(from, 3), image, 8, ORIGIN,
					     XYZ(4, 4, 1), NO_EVENTS));
	OCL_CHECK(clEnqueueCopyImageToBuffer(ocl.queue, image, quarter(to, 1), XYZ(1, 1, 0),
					     XYZ(1, 1, 1), 4, NO_EVENTS));
	ocl_read(&ocl, to, BYTES, got);
	tap_ok(got[512] == 256 + 17 && got[513] == 256 + 33 && got[514] == 514,
	       "a rectangle's origins count from its sub-buffers' starts");
	tap_eq(got[257], 768 + 2 + 5, "and so do offsets to and from an image");

	tap_eq(clEnqueueCopyBufferRect(ocl.queue, fixture_sub_buffer(to, 0, 2 * QUARTER),
				       quarter(to, 1), ORIGIN, ORIGIN, XYZ(8, 2, 1), QUARTER + 4, 0,
				       0, 0, NO_EVENTS),
	       CL_MEM_COPY_OVERLAP, "rectangles in two sub-buffers may not overlap");
	tap_eq(clEnqueueCopyBufferRect(ocl.queue, quarter(to, 1), quarter(to, 1), ORIGIN,
				       XYZ(8, 0, 0), XYZ(8, 4, 1), 16, 0, 32, 0, NO_EVENTS),
	       CL_SUCCESS, "but their rows may alternate");
}

int main(void)
{
	for (cl_uint i = 0; i < WORDS; i++)
		ramp[i] = i;
	ocl_open(&ocl);
	test_write_maps();
	test_many_maps();
	test_many_boxes(CL_MEM_OBJECT_IMAGE1D_ARRAY, XYZ(SIDE, SIDE, 1), "a 1D array");
	test_many_boxes(CL_MEM_OBJECT_IMAGE2D, XYZ(SIDE, SIDE, 1), "a 2D image");
	test_many_boxes(CL_MEM_OBJECT_IMAGE3D, XYZ(SIDE, SIDE, SIDE), "a 3D image");
	test_map_flags();
	test_impossible_images();
	test_buffer_bounds();
	test_image_bounds();
	test_line_array();
	test_sub_buffer_copies();
	test_image_of_sub_buffer();
	return tap_done();
}
