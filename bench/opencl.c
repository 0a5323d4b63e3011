// SPDX-License-Identifier: MIT
/* The measurements behind rows_opencl.py, on the first OpenCL device. */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "blur.h"

#include <clblast_c.h>

#define SAMPLES 15
#define LAUNCHES_PER_SAMPLE 500
#define WIDTH 1920
#define HEIGHT 1080
#define ORDER 512UL

static struct ocl ocl;

static void measure_launch(void)
{
	cl_kernel kernel = ocl_kernel(ocl_build(&ocl, "kernel void empty(void) {}", NULL), "empty");
	const size_t one = 1;

	ocl_run(&ocl, kernel, 1, &one, &one);
	for (int sample = 0; sample < SAMPLES; sample++) {
		double seconds = 0;

		for (int i = 0; i < LAUNCHES_PER_SAMPLE; i++)
			seconds += ocl_run(&ocl, kernel, 1, &one, &one);
		printf("time %.3f\n", seconds * 1e6 / LAUNCHES_PER_SAMPLE);
	}
}

static void create_checked_blur(struct blur *blur)
{
	struct picture input = picture_generate(WIDTH, HEIGHT);
	struct picture reference = blur_reference(&input);

	blur_create(blur, &ocl, &input);
	for (int buffering = 0; buffering < BLUR_BUFFERINGS; buffering++) {
		struct picture result;

		blur_run(blur, buffering);
		result = blur_take_result(blur);
		if (memcmp(result.pixels, reference.pixels,
			   sizeof(struct pixel) * WIDTH * HEIGHT) != 0)
			errx(EXIT_FAILURE, "the convolution's result is wrong");
		free(result.pixels);
	}
	free(input.pixels);
	free(reference.pixels);
}

static void measure_convolution(void)
{
	struct blur blur;

	create_checked_blur(&blur);
	for (int i = 0; i < SAMPLES; i++)
		printf("time %.4f\n", blur_run(&blur, BLUR_DOUBLE) * 1e3);
}

static void measure_bufferings(void)
{
	struct blur blur;

	create_checked_blur(&blur);
	for (int i = 0; i < SAMPLES; i++) {
		printf("single %.4f\n", blur_run(&blur, BLUR_SINGLE) * 1e3);
		printf("double %.4f\n", blur_run(&blur, BLUR_DOUBLE) * 1e3);
	}
}

static int compare_times(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* Find the bandwidth at which the copies take as long as the kernel does with no limit. */
static void measure_overlap(void)
{
	double times[SAMPLES];
	char bandwidth[32];
	struct blur blur;
	cl_uint cores;

	OCL_CHECK(clGetDeviceInfo(ocl.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cores), &cores,
				  NULL));
	create_checked_blur(&blur);
	for (int i = 0; i < SAMPLES; i++)
		times[i] = blur_run(&blur, BLUR_DOUBLE);
	qsort(times, SAMPLES, sizeof(*times), compare_times);

	snprintf(bandwidth, sizeof(bandwidth), "%.0f",
		 (double)blur_copied_bytes(&blur) / cores / times[SAMPLES / 2] / 1e6);
	printf("bandwidth %s\n", bandwidth);
	fflush(stdout);

	/* A device takes its settings when it is opened. */
	setenv("FERRY_DMA_BANDWIDTH", bandwidth, 1);
	execl("/proc/self/exe", "opencl", "bufferings", NULL);
	err(EXIT_FAILURE, "cannot run itself again");
}

/* Small whole numbers, so that every order of summing gives the same product. */
static void measure_gemm(void)
{
	static float a[ORDER][ORDER], b[ORDER][ORDER], want[ORDER][ORDER], got[ORDER][ORDER];
	cl_mem buffers[3];

	for (size_t i = 0; i < ORDER * ORDER; i++) {
		a[i / ORDER][i % ORDER] = (float)(i % 7);
		b[i / ORDER][i % ORDER] = (float)(i % 5);
	}
	for (size_t i = 0; i < ORDER * ORDER; i++) {
		for (size_t column = 0; column < ORDER; column++)
			want[i / ORDER][column] += a[i / ORDER][i % ORDER] * b[i % ORDER][column];
	}
	buffers[0] = ocl_buffer(&ocl, sizeof(a), a);
	buffers[1] = ocl_buffer(&ocl, sizeof(b), b);
	buffers[2] = ocl_buffer(&ocl, sizeof(got), got);

	for (int i = 0; i <= SAMPLES; i++) {
		double start = ocl_now();

		ocl_check(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo,
				       CLBlastTransposeNo, ORDER, ORDER, ORDER, 1, buffers[0], 0,
				       ORDER, buffers[1], 0, ORDER, 0, buffers[2], 0, ORDER,
				       &ocl.queue, NULL),
			  "CLBlastSgemm");
		OCL_CHECK(clFinish(ocl.queue));
		if (i)
			printf("time %.4f\n", (ocl_now() - start) * 1e3);
	}
	ocl_read(&ocl, buffers[2], sizeof(got), got);
	for (size_t i = 0; i < ORDER * ORDER; i++) {
		if (got[i / ORDER][i % ORDER] != want[i / ORDER][i % ORDER])
			errx(EXIT_FAILURE, "the product is wrong");
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*measure)(void);
	} measurements[] = {
		{ "launch", measure_launch },
		{ "convolution", measure_convolution },
		{ "bufferings", measure_bufferings },
		{ "overlap", measure_overlap },
		{ "gemm", measure_gemm },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(measurements) / sizeof(*measurements); i++) {
		if (!strcmp(argv[1], measurements[i].name)) {
			ocl_open(&ocl);
			measurements[i].measure();
			return EXIT_SUCCESS;
		}
	}
	errx(EXIT_FAILURE, "usage: opencl launch|convolution|bufferings|overlap|gemm");
}
