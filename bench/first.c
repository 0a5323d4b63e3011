// SPDX-License-Identifier: MIT
/*
 * Times the way to a first result, for rows_compiler.py: opening the device, building a program of
 * eight kernels, and launching one. One process does that with an empty kernel cache, and then
 * tries more local sizes. A second does it with the cache that the first has left.
 */
#include <err.h>
#include <ftw.h>
#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ocl.h"

#define ITEMS 7680
#define FIRST_SIZE 64

/* A call option at the money for a year, with this rate and volatility, is worth PRICE of it. */
#define RATE 0.05f
#define VOLATILITY 0.2f
#define PRICE 0.1045058

static const char source[] =
#include "science.cl.h"
	;

static void launch(const struct ocl *ocl, cl_kernel kernel, size_t local_size)
{
	static float prices[ITEMS];
	const size_t items = ITEMS;
	cl_mem out = ocl_buffer(ocl, sizeof(prices), NULL);

	OCL_ARG(kernel, 0, out);
	ocl_run(ocl, kernel, 1, &items, &local_size);
	ocl_read(ocl, out, sizeof(prices), prices);
	for (int i = 0; i < ITEMS; i++)
		if (!(fabs(prices[i] - PRICE) < 1e-5))
			errx(EXIT_FAILURE, "price %d is %f", i, prices[i]);
	OCL_CHECK(clReleaseMemObject(out));
}

static void measure(bool cold)
{
	static const size_t later_sizes[] = { 16, 32, 48, 96, 128, 160, 192, 256 };
	const size_t later = G_N_ELEMENTS(later_sizes);
	const float rate = RATE, volatility = VOLATILITY;
	static float ones[ITEMS];
	double start = ocl_now();
	cl_kernel kernel;
	struct ocl ocl;
	cl_mem in;

	for (int i = 0; i < ITEMS; i++)
		ones[i] = 1;
	ocl_open(&ocl);
	kernel = ocl_kernel(ocl_build(&ocl, source, NULL), "option_prices");
	in = ocl_buffer(&ocl, sizeof(ones), ones);
	for (int i = 1; i <= 3; i++)
		OCL_ARG(kernel, i, in);
	OCL_ARG(kernel, 4, rate);
	OCL_ARG(kernel, 5, volatility);
	launch(&ocl, kernel, FIRST_SIZE);
	printf("%s %f\n", cold ? "cold" : "warm", (ocl_now() - start) * 1e3);
	if (!cold)
		return;

	start = ocl_now();
	for (size_t i = 0; i < later; i++)
		launch(&ocl, kernel, later_sizes[i]);
	printf("size %f\n", (ocl_now() - start) * 1e3 / (double)later);
}

static bool measure_in_child(bool cold)
{
	pid_t child = fork();
	int status;

	if (!child) {
		measure(cold);
		exit(EXIT_SUCCESS);
	}
	return child > 0 && waitpid(child, &status, 0) == child && !status;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return remove(path);
}

int main(void)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *cache = g_dir_make_tmp("ferry-first-XXXXXX", &error);
	bool good;

	if (!cache)
		errx(EXIT_FAILURE, "%s", error->message);
	g_setenv("POCL_CACHE_DIR", cache, true);
	good = measure_in_child(true) && measure_in_child(false);
	nftw(cache, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	return good ? EXIT_SUCCESS : EXIT_FAILURE;
}
