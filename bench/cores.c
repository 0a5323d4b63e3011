// SPDX-License-Identifier: MIT
/* Measures barriers, small copies and overlap on the cores, for rows_cores.py. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ocl.h"

#define TILE 1024
#define TILES 64
#define WORDS ((size_t)TILE * TILES)
#define TURNS 600
#define SAMPLES 9

#define TEXT(number) #number
#define DEFINE(name) " -D" #name "=" TEXT(name)

static const char source[] =
#include "cores.cl.h"
	;

static struct ocl ocl;
static cl_program program;
static cl_uint in[WORDS], out[TILE];
static cl_mem in_buffer, out_buffer;

static void open_device(void)
{
	for (size_t i = 0; i < WORDS; i++)
		in[i] = i;
	ocl_open(&ocl);
	program = ocl_build(&ocl, source, DEFINE(TILE) DEFINE(TILES));
	in_buffer = ocl_buffer(&ocl, sizeof(in), in);
	out_buffer = ocl_buffer(&ocl, sizeof(out), NULL);
}

static cl_kernel prepare(const char *name, cl_uint count, cl_mem input)
{
	cl_kernel kernel = ocl_kernel(program, name);

	OCL_ARG(kernel, 0, out_buffer);
	OCL_ARG(kernel, 1, count);
	if (input)
		OCL_ARG(kernel, 2, input);
	return kernel;
}

/* One group, so that the time is one core's. Its last work-item must give @expected. */
static double run(cl_kernel kernel, size_t items, cl_uint expected)
{
	double seconds = ocl_run(&ocl, kernel, 1, &items, &items);

	ocl_read(&ocl, out_buffer, sizeof(out), out);
	if (out[items - 1] != expected)
		errx(EXIT_FAILURE, "a kernel gave %u, and not %u", out[items - 1], expected);
	return seconds;
}

static void barriers(void)
{
	const cl_uint count = 1000;
	cl_kernel kernel;

	open_device();
	kernel = prepare("barriers", count, NULL);
	for (int i = 0; i <= SAMPLES; i++)
		printf("%s %f\n", i ? "time" : "cold",
		       run(kernel, TILE, count * (count - 1) / 2) * 1e9 / count / TILE);
}

static void small_copies(void)
{
	void *(*volatile copy)(void *, const void *, size_t) = memcpy;
	const cl_uint count = 1 << 19;
	cl_kernel kernel;

	open_device();
	kernel = prepare("small_copies", count, in_buffer);
	for (int i = 0; i <= SAMPLES; i++) {
		double start;

		printf("%s %f\n", i ? "time" : "cold",
		       run(kernel, 1, (count - 1) % 16) * 1e9 / count);
		start = ocl_now();
		for (cl_uint turn = 0; turn < count; turn++)
			copy(out, in + turn % 16, 64);
		printf("memcpy %f\n", (ocl_now() - start) * 1e9 / count);
	}
}

static cl_uint churned(void)
{
	cl_uint sum = 0;

	for (size_t i = TILE - 1; i < WORDS; i += TILE) {
		cl_uint value = in[i];

		for (cl_uint turn = 0; turn < TURNS; turn++)
			value = (value ^ value >> 7) * 2654435761U + turn;
		sum += value;
	}
	return sum;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* Run with no limit on bandwidth, and start again with the one at which copying takes as long. */
static void balance(char **argv)
{
	double seconds[SAMPLES];
	cl_kernel kernel;
	char rate[32];

	open_device();
	kernel = prepare("single_buffered", TURNS, in_buffer);
	for (int i = 0; i < SAMPLES; i++)
		seconds[i] = run(kernel, TILE, churned());
	qsort(seconds, SAMPLES, sizeof(seconds[0]), compare);

	snprintf(rate, sizeof(rate), "%.0f", sizeof(in) / seconds[SAMPLES / 2] / 1e6 + 0.5);
	setenv("FERRY_DMA_BANDWIDTH", rate, 1);
	execv("/proc/self/exe", argv);
	err(EXIT_FAILURE, "cannot start again");
}

static void overlap(void)
{
	cl_kernel one, two;

	open_device();
	one = prepare("single_buffered", TURNS, in_buffer);
	two = prepare("double_buffered", TURNS, in_buffer);
	for (int i = 0; i <= SAMPLES; i++) {
		printf("%s %f\n", i ? "single" : "cold", run(one, TILE, churned()) * 1e3);
		printf("%s %f\n", i ? "double" : "cold", run(two, TILE, churned()) * 1e3);
	}
}

int main(int argc, char **argv)
{
	const char *row = argc == 2 ? argv[1] : "";

	if (!strcmp(row, "barriers"))
		barriers();
	else if (!strcmp(row, "small-copies"))
		small_copies();
	else if (!strcmp(row, "overlap") && !getenv("FERRY_DMA_BANDWIDTH"))
		balance(argv);
	else if (!strcmp(row, "overlap"))
		overlap();
	else
		errx(EXIT_FAILURE, "give barriers, small-copies or overlap");
	return EXIT_SUCCESS;
}
