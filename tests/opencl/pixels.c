// SPDX-License-Identifier: MIT
/* Every image format: what a fill and a kernel store for a colour, and what a kernel reads back. */

#include <math.h>
#include <string.h>

#include "fixture.h"

#define MAX_FORMATS 128
#define ALPHA 3

/* What a kernel reads: the filled pixel, the written one, the border, and a blend with that. */
enum read {
	FILLED,
	WRITTEN,
	BORDER,
	BLEND,
	READS
};

static const char source[] =
	"constant sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;\n"
	"constant sampler_t linear = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;\n"
	"#define KERNELS(s, type)\\\n"
	"kernel void put_##s(write_only image2d_t image, type colour)\\\n"
	"{ write_image##s(image, (int2)(1, 0), colour); }\\\n"
	"kernel void get_##s(read_only image2d_t image, global float4 *out) {\\\n"
	"    out[0] = convert_float4(read_image##s(image, (int2)(0, 0)));\\\n"
	"    out[1] = convert_float4(read_image##s(image, (int2)(1, 0)));\\\n"
	"    out[2] = convert_float4(read_image##s(image, nearest, (int2)(-1, 0)));\\\n"
	"    out[3] = convert_float4(read_image##s(image, linear, (float2)(0, 0.5f)));\\\n"
	"}\n"
	"KERNELS(f, float4) KERNELS(i, int4) KERNELS(ui, uint4)\n";

static const float colours[][4] = {
	{ 10.9f / 255, 100.8f / 255, 200.1f / 255, 254.9f / 255 },
	{ -0.7071f, 0.33341f, -0.00052f, 0.99995f },
	{ 1e20f, -1e20f, 3.5f, -3.5f },
};

/**
 * struct channel_type - How a channel stores a number.
 * @type: Its name in OpenCL.
 * @suffix: That of the built-in functions for it.
 * @scale: What 1 is stored as, if it is normalized.
 * @low: The least that it stores, if it is an integer.
 * @high: The most.
 */
static const struct channel_type {
	cl_channel_type type;
	const char *suffix;
	double scale, low, high;
} types[] = {
	{ CL_UNORM_INT8, "f", CL_UCHAR_MAX, 0, CL_UCHAR_MAX },
	{ CL_UNORM_INT16, "f", CL_USHRT_MAX, 0, CL_USHRT_MAX },
	{ CL_SNORM_INT8, "f", CL_CHAR_MAX, -CL_CHAR_MAX, CL_CHAR_MAX },
	{ CL_SNORM_INT16, "f", CL_SHRT_MAX, -CL_SHRT_MAX, CL_SHRT_MAX },
	{ CL_HALF_FLOAT, "f", 0, 0, 0 },
	{ CL_FLOAT, "f", 0, 0, 0 },
	{ CL_SIGNED_INT8, "i", 0, CL_CHAR_MIN, CL_CHAR_MAX },
	{ CL_SIGNED_INT16, "i", 0, CL_SHRT_MIN, CL_SHRT_MAX },
	{ CL_SIGNED_INT32, "i", 0, CL_INT_MIN, CL_INT_MAX },
	{ CL_UNSIGNED_INT8, "ui", 0, 0, CL_UCHAR_MAX },
	{ CL_UNSIGNED_INT16, "ui", 0, 0, CL_USHRT_MAX },
	{ CL_UNSIGNED_INT32, "ui", 0, 0, CL_UINT_MAX },
};

static cl_program program;
static struct ocl ocl;

static bool takes_floats(const struct channel_type *type)
{
	return !strcmp(type->suffix, "f");
}

static bool has_channel(cl_channel_order order, int channel)
{
	if (order == CL_A)
		return channel == ALPHA;
	return channel < (order == CL_R ? 1 : order == CL_RG ? 2 : 4);
}

/* A half has 11 significant bits. No colour here is denormal. */
static double nearest_half(double value)
{
	int exponent;
	double fraction = frexp(value, &exponent);

	value = ldexp(rint(ldexp(fraction, 11)), exponent - 11);
	return fabs(value) > 65504 ? copysign(INFINITY, value) : value;
}

static double stored(const struct channel_type *type, double value)
{
	double scale = type->scale ?: 1;

	if (type->high)
		return fmin(fmax(rint(value * scale), type->low), type->high) / scale;
	return type->type == CL_HALF_FLOAT ? nearest_half(value) : value;
}

static void run(const char *verb, const struct channel_type *type, cl_mem image, size_t size,
		const void *argument)
{
	cl_kernel kernel;
	char name[16];

	snprintf(name, sizeof(name), "%s_%s", verb, type->suffix);
	kernel = ocl_kernel(program, name);
	OCL_ARG(kernel, 0, image);
	OCL_CHECK(clSetKernelArg(kernel, 1, size, argument));
	OCL_CHECK(clReleaseEvent(fixture_launch(ocl.queue, kernel, 1, NULL)));
	OCL_CHECK(clReleaseKernel(kernel));
}

static void store_and_read(const cl_image_format *format, const struct channel_type *type,
			   const void *colour, float got[READS][4])
{
	const cl_image_desc desc = { .image_type = CL_MEM_OBJECT_IMAGE2D,
				     .image_width = 2,
				     .image_height = 1 };
	const size_t origin[3] = { 0 }, region[3] = { 1, 1, 1 };
	cl_mem image = fixture_image(&ocl, 0, format, &desc, NULL);
	cl_mem out = ocl_buffer(&ocl, READS * sizeof(*got), NULL);

	OCL_CHECK(clEnqueueFillImage(ocl.queue, image, colour, origin, region, 0, NULL, NULL));
	run("put", type, image, sizeof(cl_float4), colour);
	run("get", type, image, sizeof(out), &out);
	ocl_read(&ocl, out, READS * sizeof(*got), got);
	OCL_CHECK(clReleaseMemObject(image));
	OCL_CHECK(clReleaseMemObject(out));
}

static bool is_near(enum read read, int channel, float got, double want)
{
	if (got == want || fabs(got - want) <= fabs(got) * 1e-6)
		return isfinite(got) || got == want;
	tap_diag("read %d, channel %d: got %.9g, expected %.9g", read, channel, got, want);
	return false;
}

static bool check_colour(const cl_image_format *format, const struct channel_type *type,
			 const float colour[4])
{
	cl_int integers[4];
	float got[READS][4];
	bool ok = true;

	for (int i = 0; i < 4; i++)
		integers[i] = fmin(fmax(colour[i] * 200, type->low ? -1e6 : 0), 1e6);
	store_and_read(format, type, takes_floats(type) ? (const void *)colour : integers, got);

	for (int i = 0; i < 4; i++) {
		bool present = has_channel(format->image_channel_order, i);
		double value = takes_floats(type) ? (double)colour[i] : integers[i];
		double border = !present && i == ALPHA;
		double want = present ? stored(type, value) : border;

		ok &= is_near(FILLED, i, got[FILLED][i], want);
		ok &= is_near(WRITTEN, i, got[WRITTEN][i], want);
		ok &= is_near(BORDER, i, got[BORDER][i], border);
		/* Integers cannot be filtered. */
		if (takes_floats(type))
			ok &= is_near(BLEND, i, got[BLEND][i], (want + border) / 2);
	}
	return ok;
}

int main(void)
{
	cl_image_format formats[MAX_FORMATS];
	cl_uint count;

	ocl_open(&ocl);
	program = ocl_build(&ocl, source, NULL);
	OCL_CHECK(clGetSupportedImageFormats(ocl.context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D,
					     MAX_FORMATS, formats, &count));
	tap_require(count && count <= MAX_FORMATS);

	for (const cl_image_format *format = formats; format < formats + count; format++) {
		const struct channel_type *type = types;
		bool ok = true;

		while (type->type != format->image_channel_data_type)
			tap_require(++type < types + ARRAY_SIZE(types));
		for (size_t i = 0; i < ARRAY_SIZE(colours); i++)
			ok &= check_colour(format, type, colours[i]);
		tap_ok(ok, "channel order %#x with type %#x", format->image_channel_order,
		       type->type);
	}
	return tap_done();
}
