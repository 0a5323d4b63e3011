// SPDX-License-Identifier: MIT
/* Images: each command on each type against a plain array, and kernels that sample them. */

#include <string.h>

#include "fixture.h"

#define WIDTH 13UL
#define HEIGHT 7UL
#define DEPTH 5UL
#define ROUNDS 20

/* Pixels are four channels of a byte, kept in a cl_uint. */
struct subject {
	cl_image_desc desc;
	size_t size[3];
	cl_mem image;
	cl_uint expected[DEPTH * HEIGHT * WIDTH];
	size_t origin[3];
	size_t region[3];
};

static const cl_image_format format = { CL_RGBA, CL_UNSIGNED_INT8 };
static const size_t zero[3];
static struct ocl ocl;

static cl_mem create_image(const cl_image_desc *desc, void *data)
{
	return fixture_image(&ocl, data ? CL_MEM_COPY_HOST_PTR : 0, &format, desc, data);
}

static size_t region_pixels(const struct subject *s)
{
	return s->region[0] * s->region[1] * s->region[2];
}

/* The region's pixel number @i. */
static cl_uint *pixel(struct subject *s, size_t i)
{
	size_t x = s->origin[0] + i % s->region[0];
	size_t y = s->origin[1] + i / s->region[0] % s->region[1];
	size_t z = s->origin[2] + i / s->region[0] / s->region[1];

	return &s->expected[(z * s->size[1] + y) * s->size[0] + x];
}

static void pick_region(struct subject *s)
{
	for (int i = 0; i < 3; i++) {
		s->origin[i] = fixture_random(s->size[i]);
		s->region[i] = 1 + fixture_random(s->size[i] - s->origin[i]);
	}
}

static void scramble_region(struct subject *s, cl_uint *packed)
{
	pick_region(s);
	fixture_scramble(packed, region_pixels(s) * sizeof(*packed));
	for (size_t i = 0; i < region_pixels(s); i++)
		*pixel(s, i) = packed[i];
}

static bool region_is(struct subject *s, const cl_uint *packed)
{
	for (size_t i = 0; i < region_pixels(s); i++) {
		if (*pixel(s, i) != packed[i])
			return false;
	}
	return true;
}

static void write_and_fill(struct subject *s)
{
	const cl_uint4 colour = { { 1, 2, 3, 4 } };
	cl_uint packed[ARRAY_SIZE(s->expected)];

	scramble_region(s, packed);
	OCL_CHECK(clEnqueueWriteImage(ocl.queue, s->image, CL_TRUE, s->origin, s->region, 0, 0,
				      packed, 0, NULL, NULL));
	pick_region(s);
	for (size_t i = 0; i < region_pixels(s); i++)
		*pixel(s, i) = 0x04030201;
	OCL_CHECK(clEnqueueFillImage(ocl.queue, s->image, &colour, s->origin, s->region, 0, NULL,
				     NULL));
}

/* In from a buffer at an offset, out to another image, and from there to the buffer. */
static bool copy_around(struct subject *s)
{
	cl_uint packed[1 + ARRAY_SIZE(s->expected)] = { 0 };
	cl_mem other = create_image(&s->desc, NULL);
	cl_mem buffer;

	scramble_region(s, packed + 1);
	buffer = ocl_buffer(&ocl, sizeof(packed), packed);
	OCL_CHECK(clEnqueueCopyBufferToImage(ocl.queue, buffer, s->image, sizeof(*packed),
					     s->origin, s->region, 0, NULL, NULL));
	pick_region(s);
	OCL_CHECK(clEnqueueCopyImage(ocl.queue, s->image, other, s->origin, zero, s->region, 0,
				     NULL, NULL));
	OCL_CHECK(clEnqueueCopyImageToBuffer(ocl.queue, other, buffer, zero, s->region,
					     sizeof(*packed), 0, NULL, NULL));
	ocl_read(&ocl, buffer, sizeof(packed), packed);
	OCL_CHECK(clReleaseMemObject(buffer));
	OCL_CHECK(clReleaseMemObject(other));
	return region_is(s, packed + 1);
}

static bool map_and_invert(struct subject *s)
{
	size_t row, slice;
	bool ok = true;
	char *mapped;
	cl_int error;

	pick_region(s);
	mapped = clEnqueueMapImage(ocl.queue, s->image, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
				   s->origin, s->region, &row, &slice, 0, NULL, NULL, &error);
	OCL_CHECK(error);
	for (size_t i = 0; i < region_pixels(s); i++) {
		size_t line = i / s->region[0];
		cl_uint *at = (cl_uint *)(mapped + line % s->region[1] * row +
					  line / s->region[1] * slice) +
			      i % s->region[0];

		ok &= *at == *pixel(s, i);
		*at = ~*at;
		*pixel(s, i) = *at;
	}
	OCL_CHECK(clEnqueueUnmapMemObject(ocl.queue, s->image, mapped, 0, NULL, NULL));
	return ok;
}

static void test_type(const char *name, cl_mem_object_type type, size_t height, size_t depth)
{
	struct subject s = {
		.desc = { .image_type = type,
			  .image_width = WIDTH,
			  .image_height = height,
			  .image_depth = depth,
			  .image_array_size = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? height :
										    depth },
		.size = { WIDTH, height, depth },
	};
	cl_uint got[ARRAY_SIZE(s.expected)];
	bool ok = true;

	fixture_scramble(s.expected, sizeof(s.expected));
	s.image = create_image(&s.desc, s.expected);
	for (int i = 0; i < ROUNDS; i++) {
		write_and_fill(&s);
		ok &= copy_around(&s);
		ok &= map_and_invert(&s);
		OCL_CHECK(clEnqueueReadImage(ocl.queue, s.image, CL_TRUE, zero, s.size, 0, 0, got,
					     0, NULL, NULL));
		ok &= !memcmp(got, s.expected, WIDTH * height * depth * sizeof(*got));
	}
	tap_ok(ok, "%s: write, fill, copy, map and read", name);
	OCL_CHECK(clReleaseMemObject(s.image));
}

static void test_sampler(void)
{
	static const cl_sampler_properties clamp[] = { CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE,
						       CL_SAMPLER_ADDRESSING_MODE,
						       CL_ADDRESS_CLAMP_TO_EDGE, 0 };
	const cl_image_desc desc = { .image_type = CL_MEM_OBJECT_IMAGE2D,
				     .image_width = WIDTH,
				     .image_height = HEIGHT };
	cl_sampler sampler = clCreateSamplerWithProperties(ocl.context, clamp, NULL);
	cl_kernel kernel = fixture_kernel(&ocl, "sample");
	cl_uint data[HEIGHT][WIDTH], got[HEIGHT][WIDTH];
	const size_t size[] = { WIDTH, HEIGHT, 1 };
	cl_event gate = fixture_user_event(&ocl);
	cl_mem in, out;
	bool ok = true;

	fixture_scramble(data, sizeof(data));
	in = create_image(&desc, data);
	out = create_image(&desc, NULL);
	OCL_ARG(kernel, 0, in);
	OCL_ARG(kernel, 1, sampler);
	OCL_ARG(kernel, 2, out);
	OCL_CHECK(clEnqueueNDRangeKernel(ocl.queue, kernel, 2, NULL, size, NULL, 1, &gate, NULL));
	OCL_CHECK(clReleaseSampler(sampler));
	OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
	OCL_CHECK(
		clEnqueueReadImage(ocl.queue, out, CL_TRUE, zero, size, 0, 0, got, 0, NULL, NULL));
	for (size_t y = 0; y < HEIGHT; y++) {
		for (size_t x = 0; x < WIDTH; x++)
			ok &= got[y][x] == data[y][x + (x < WIDTH - 1)];
	}
	tap_ok(ok, "a kernel clamps through a sampler that was released before it ran");
}

static void test_image_of_buffer(void)
{
	const cl_image_desc desc = { .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,
				     .image_width = WIDTH,
				     .buffer = fixture_filled(&ocl, WIDTH, 0x04030201) };
	cl_kernel kernel = fixture_kernel(&ocl, "from_texels");
	cl_mem out = fixture_filled(&ocl, WIDTH, 0);
	cl_mem image = create_image(&desc, NULL);

	OCL_ARG(kernel, 0, image);
	OCL_ARG(kernel, 1, out);
	fixture_launch(ocl.queue, kernel, WIDTH, NULL);
	tap_ok(fixture_holds(ocl.queue, out, 2), "a kernel reads an image made from a buffer");
}

int main(void)
{
	ocl_open(&ocl);
	test_type("1D", CL_MEM_OBJECT_IMAGE1D, 1, 1);
	test_type("1D array", CL_MEM_OBJECT_IMAGE1D_ARRAY, HEIGHT, 1);
	test_type("2D", CL_MEM_OBJECT_IMAGE2D, HEIGHT, 1);
	test_type("2D array", CL_MEM_OBJECT_IMAGE2D_ARRAY, HEIGHT, DEPTH);
	test_type("3D", CL_MEM_OBJECT_IMAGE3D, HEIGHT, DEPTH);
	test_sampler();
	test_image_of_buffer();
	return tap_done();
}
