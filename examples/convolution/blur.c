// SPDX-License-Identifier: MIT
/* The host's side of convolution.cl, and its reference. */

#include <stdio.h>
#include <stdlib.h>

#include "blur.h"

#define RADIUS 2
#define TAPS (2 * RADIUS + 1)
#define TILE_WIDTH 128
#define TILE_HEIGHT 16
#define PIXELS_PER_ITEM 4

/* Few enough that each group has a long run of tiles to overlap. */
#define GROUPS_PER_UNIT 4

/* The weights add up to 1 << WEIGHT_SHIFT, so a sum fits 16 bits. */
#define WEIGHT_SHIFT 8

static const cl_ushort weights[TAPS][TAPS] = {
	{ 1, 4, 6, 4, 1 },    { 4, 16, 24, 16, 4 }, { 6, 24, 36, 24, 6 },
	{ 4, 16, 24, 16, 4 }, { 1, 4, 6, 4, 1 },
};

static const char source[] =
#include "convolution.cl.h"
	;

/* Where a padded picture's pixel comes from: past an edge, the edge repeats. */
static size_t unpad(size_t padded, size_t size)
{
	if (padded < RADIUS)
		return 0;
	return padded - RADIUS < size ? padded - RADIUS : size - 1;
}

static struct pixel padded_pixel(const struct picture *picture, size_t x, size_t y)
{
	return picture
		->pixels[unpad(y, picture->height) * picture->width + unpad(x, picture->width)];
}

static cl_mem upload_padded(const struct ocl *ocl, const struct picture *picture, size_t width,
			    size_t height)
{
	size_t size = width * height * sizeof(struct pixel);
	cl_mem buffer = ocl_buffer(ocl, size, NULL);
	struct pixel *pixels;
	cl_int error;

	pixels = clEnqueueMapBuffer(ocl->queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
				    size, 0, NULL, NULL, &error);
	ocl_check(error, "clEnqueueMapBuffer");
	for (size_t y = 0; y < height; y++) {
		for (size_t x = 0; x < width; x++)
			pixels[y * width + x] = padded_pixel(picture, x, y);
	}
	OCL_CHECK(clEnqueueUnmapMemObject(ocl->queue, buffer, pixels, 0, NULL, NULL));
	return buffer;
}

static size_t result_bytes(const struct blur *blur)
{
	return sizeof(struct pixel) * TILE_WIDTH * TILE_HEIGHT * blur->tiles;
}

static void create_kernels(struct blur *blur)
{
	static const char *const names[] = { "single_buffered", "double_buffered" };
	cl_program program;
	char options[128];

	snprintf(options, sizeof(options),
		 "-DRADIUS=%d -DTILE_WIDTH=%d -DTILE_HEIGHT=%d -DRUN=%d -DWEIGHT_SHIFT=%d", RADIUS,
		 TILE_WIDTH, TILE_HEIGHT, PIXELS_PER_ITEM, WEIGHT_SHIFT);
	program = ocl_build(blur->ocl, source, options);
	for (int i = 0; i < BLUR_BUFFERINGS; i++) {
		blur->kernels[i] = ocl_kernel(program, names[i]);
		OCL_ARG(blur->kernels[i], 0, blur->src);
		OCL_ARG(blur->kernels[i], 1, blur->dst);
		OCL_ARG(blur->kernels[i], 2, blur->weights);
		OCL_ARG(blur->kernels[i], 3, blur->columns);
		OCL_ARG(blur->kernels[i], 4, blur->tiles);
	}
	OCL_CHECK(clReleaseProgram(program));
}

void blur_create(struct blur *blur, const struct ocl *ocl, const struct picture *picture)
{
	size_t columns = (picture->width + TILE_WIDTH - 1) / TILE_WIDTH;
	size_t rows = (picture->height + TILE_HEIGHT - 1) / TILE_HEIGHT;
	size_t border = TAPS - 1;
	cl_uint units;

	OCL_CHECK(clGetDeviceInfo(ocl->device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(units), &units,
				  NULL));
	*blur = (struct blur){
		.ocl = ocl,
		.width = picture->width,
		.height = picture->height,
		.columns = columns,
		.tiles = columns * rows,
		.groups = (size_t)units * GROUPS_PER_UNIT,
	};
	if (blur->groups > blur->tiles)
		blur->groups = blur->tiles;

	blur->src = upload_padded(ocl, picture, columns * TILE_WIDTH + border,
				  rows * TILE_HEIGHT + border);
	blur->dst = ocl_buffer(ocl, result_bytes(blur), NULL);
	blur->weights = ocl_buffer(ocl, sizeof(weights), weights);
	create_kernels(blur);
}

void blur_destroy(struct blur *blur)
{
	for (int i = 0; i < BLUR_BUFFERINGS; i++)
		OCL_CHECK(clReleaseKernel(blur->kernels[i]));
	OCL_CHECK(clReleaseMemObject(blur->src));
	OCL_CHECK(clReleaseMemObject(blur->dst));
	OCL_CHECK(clReleaseMemObject(blur->weights));
}

double blur_run(const struct blur *blur, enum blur_buffering buffering)
{
	const size_t local[] = { TILE_WIDTH / PIXELS_PER_ITEM, TILE_HEIGHT };
	const size_t global[] = { local[0] * blur->groups, local[1] };

	return ocl_run(blur->ocl, blur->kernels[buffering], 2, global, local);
}

struct picture blur_take_result(const struct blur *blur)
{
	struct picture result = picture_create(blur->width, blur->height);
	const size_t region[] = { blur->width * sizeof(struct pixel), blur->height, 1 };
	const size_t pitch = sizeof(struct pixel) * TILE_WIDTH * blur->columns;
	const size_t origin[3] = { 0 };
	cl_command_queue queue = blur->ocl->queue;
	const cl_uint zero = 0;

	OCL_CHECK(clEnqueueReadBufferRect(queue, blur->dst, CL_TRUE, origin, origin, region, pitch,
					  0, 0, 0, result.pixels, 0, NULL, NULL));
	OCL_CHECK(clEnqueueFillBuffer(queue, blur->dst, &zero, sizeof(zero), 0, result_bytes(blur),
				      0, NULL, NULL));
	OCL_CHECK(clFinish(queue));
	return result;
}

size_t blur_copied_bytes(const struct blur *blur)
{
	size_t tile_in = sizeof(struct pixel) * (TILE_WIDTH + TAPS - 1) * (TILE_HEIGHT + TAPS - 1);

	return tile_in * blur->tiles + result_bytes(blur);
}

static struct pixel reference_pixel(const struct picture *picture, size_t x, size_t y)
{
	unsigned int sums[PICTURE_CHANNELS] = { 0 };
	struct pixel result;

	for (size_t dy = 0; dy < TAPS; dy++) {
		for (size_t dx = 0; dx < TAPS; dx++) {
			struct pixel pixel = padded_pixel(picture, x + dx, y + dy);

			for (int c = 0; c < PICTURE_CHANNELS; c++)
				sums[c] += weights[dy][dx] * pixel.channel[c];
		}
	}
	for (int c = 0; c < PICTURE_CHANNELS; c++)
		result.channel[c] = (sums[c] + (1 << (WEIGHT_SHIFT - 1))) >> WEIGHT_SHIFT;
	return result;
}

struct picture blur_reference(const struct picture *picture)
{
	struct picture result = picture_create(picture->width, picture->height);

	for (size_t y = 0; y < picture->height; y++) {
		for (size_t x = 0; x < picture->width; x++)
			result.pixels[y * picture->width + x] = reference_pixel(picture, x, y);
	}
	return result;
}
