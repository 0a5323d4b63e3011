// SPDX-License-Identifier: MIT
/* Times the kernels named on the command line and checks their results, for rows_kernels.py. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ocl.h"

#define FLOATS ((size_t)16 << 20)
#define MATRIX 512
#define SQUARE 2048
#define CUBE 128
#define ROWS 8
#define TILES 64
#define TURNS 200
#define CHURNED ((size_t)1 << 19)
#define SUMMED 256
#define PRINTED 1000000
#define SAMPLES 5

/* Checking every result would take longer than the kernels. A prime visits every lane. */
#define CHECK_STEP 97

#define TEXT(number) #number
#define DEFINE(name) " -D" #name "=" TEXT(name)

static const char source[] =
#include "kernels.cl.h"
	;

/* Small integers, so that every sum is exact in any order. */
static float in(size_t i)
{
	return (float)((cl_uint)i * 2654435761U >> 28);
}

static float matrix_product(size_t i)
{
	float sum = 0;

	for (size_t k = 0; k < MATRIX; k++)
		sum += in(i - i % MATRIX + k) * in((MATRIX + k) * MATRIX + i % MATRIX);
	return sum;
}

static float transpose(size_t i)
{
	return in(i % SQUARE * SQUARE + i / SQUARE);
}

static float stencil(size_t i)
{
	const size_t row = CUBE + 2, plane = row * row;
	size_t at = (i / CUBE / CUBE + 1) * plane + (i / CUBE % CUBE + 1) * row + i % CUBE + 1;

	return in(at - 1) + in(at + 1) + in(at - row) + in(at + row) + in(at - plane) +
	       in(at + plane) - 6 * in(at);
}

static float stream(size_t i)
{
	return in(i)*3 + 1;
}

static float arithmetic(size_t i)
{
	cl_uint value = i;

	for (cl_uint turn = 0; turn < TURNS; turn++)
		value = (value ^ value >> 7) * 2654435761U + turn;
	return (float)(value >> 16);
}

static float reduction(size_t i)
{
	float sum = 0;

	for (size_t k = 0; k < SUMMED; k++)
		sum += in(i * SUMMED + k);
	return sum;
}

static const struct job {
	const char *name;
	float (*expected)(size_t i);
	size_t results;
	size_t global[2];
	size_t local[2];
} jobs[] = {
	{ "matrix_product",
	  matrix_product,
	  (size_t)MATRIX *MATRIX,
	  { MATRIX, MATRIX },
	  { 32, 32 } },
	{ "transpose", transpose, (size_t)SQUARE *SQUARE, { SQUARE, SQUARE }, { 32, 32 } },
	{ "stencil", stencil, (size_t)CUBE *CUBE *CUBE, { CUBE, CUBE }, { CUBE, ROWS } },
	{ "stream", stream, FLOATS, { FLOATS / TILES / 4, 1 }, { 256, 1 } },
	{ "arithmetic", arithmetic, CHURNED, { CHURNED, 1 }, { 256, 1 } },
	{ "reduction", reduction, FLOATS / 4 / SUMMED, { FLOATS / 4, 1 }, { SUMMED, 1 } },
	{ "collective", reduction, FLOATS / 4 / SUMMED, { FLOATS / 4, 1 }, { SUMMED, 1 } },
	{ "print", NULL, 0, { PRINTED, 1 }, { 64, 1 } },
};

static struct ocl ocl;
static cl_mem in_buffer, out_buffer;
static float floats[FLOATS];

static void time_job(const struct job *job, cl_kernel kernel)
{
	for (int i = 0; i <= SAMPLES; i++)
		printf("%s %f\n", i ? job->name : "cold",
		       ocl_run(&ocl, kernel, 2, job->global, job->local) * 1e3);
	ocl_read(&ocl, out_buffer, job->results * sizeof(float), floats);
	for (size_t i = 0; i < job->results; i += CHECK_STEP)
		if (floats[i] != job->expected(i))
			errx(EXIT_FAILURE, "%s gave %g at %zu, and not %g", job->name, floats[i], i,
			     job->expected(i));
}

/* The text goes to a file in memory, whose size is then checked. */
static void time_printing(const struct job *job, cl_kernel kernel)
{
	int terminal = dup(STDOUT_FILENO), file = memfd_create("printed", 0);
	off_t expected = 0, start;
	double seconds;

	fflush(stdout);
	/* Without O_APPEND, threads that write at once would overwrite each other. */
	if (terminal < 0 || fcntl(file, F_SETFL, O_APPEND) || dup2(file, STDOUT_FILENO) < 0)
		err(EXIT_FAILURE, "cannot redirect the output");
	ocl_run(&ocl, kernel, 2, job->global, job->local);
	start = lseek(file, 0, SEEK_END);
	seconds = ocl_run(&ocl, kernel, 2, job->global, job->local);
	dup2(terminal, STDOUT_FILENO);

	for (int i = 0; i < PRINTED; i++)
		expected += snprintf(NULL, 0, "item %d holds %d\n", i, (int)in(i));
	if (lseek(file, 0, SEEK_END) - start != expected)
		errx(EXIT_FAILURE, "some of the output is missing");
	printf("%s %f\n", job->name, seconds * 1e3);
}

static void run_job(cl_program program, const char *name)
{
	cl_kernel kernel = ocl_kernel(program, name);

	OCL_ARG(kernel, 0, in_buffer);
	OCL_ARG(kernel, 1, out_buffer);
	for (const struct job *job = jobs; job < jobs + sizeof(jobs) / sizeof(*job); job++)
		if (!strcmp(job->name, name))
			(job->expected ? time_job : time_printing)(job, kernel);
	OCL_CHECK(clReleaseKernel(kernel));
}

int main(int argc, char **argv)
{
	cl_program program;

	for (size_t i = 0; i < FLOATS; i++)
		floats[i] = in(i);
	ocl_open(&ocl);
	program = ocl_build(&ocl, source,
			    DEFINE(MATRIX) DEFINE(SQUARE) DEFINE(CUBE) DEFINE(ROWS) DEFINE(TILES)
				    DEFINE(TURNS) DEFINE(SUMMED));
	in_buffer = ocl_buffer(&ocl, sizeof(floats), floats);
	out_buffer = ocl_buffer(&ocl, sizeof(floats), NULL);
	for (int i = 1; i < argc; i++)
		run_job(program, argv[i]);
	return EXIT_SUCCESS;
}
