// SPDX-License-Identifier: MIT
/* For cache.py: make a program in each way that uses the kernel cache, and run it. */

#include "fixture.h"

static struct ocl ocl;

static cl_program create(const char *source)
{
	return clCreateProgramWithSource(ocl.context, 1, &source, NULL, NULL);
}

static void run(cl_program program, cl_int value, const char *name)
{
	cl_kernel kernel = ocl_kernel(program, "k");
	cl_mem out = fixture_filled(&ocl, 1, 0);

	OCL_ARG(kernel, 0, out);
	fixture_launch(ocl.queue, kernel, 1, NULL);
	tap_ok(fixture_holds(ocl.queue, out, value), "%s", name);
}

static cl_program reload(cl_program program)
{
	unsigned char *binary;
	cl_int error;
	size_t size;

	OCL_CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL));
	binary = malloc(size);
	OCL_CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary), &binary, NULL));
	program = clCreateProgramWithBinary(ocl.context, 1, &ocl.device, &size,
					    (const unsigned char **)&binary, NULL, &error);
	free(binary);
	OCL_CHECK(error ?: clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	return program;
}

int main(void)
{
	const char *name = "value.h";
	cl_program program, header;
	cl_int error;

	ocl_open(&ocl);
	program = ocl_build(&ocl, "kernel void k(global int *out) { *out = 1; }", NULL);
	run(program, 1, "from source");
	run(reload(program), 1, "from its binary");

	header = create("#define VALUE 2");
	program = create("#include \"value.h\"\nkernel void k(global int *out) { *out = VALUE; }");
	OCL_CHECK(clCompileProgram(program, 0, NULL, NULL, 1, &header, &name, NULL, NULL));
	program = clLinkProgram(ocl.context, 0, NULL, NULL, 1, &program, NULL, NULL, &error);
	OCL_CHECK(error);
	run(program, 2, "compiled with a header, and linked");
	return tap_done();
}
