// SPDX-License-Identifier: MIT
/* The options, logs and errors of building, compiling and linking, on two devices. */

#include <string.h>

#include "fixture.h"

static const char product[] = "kernel void k(global int *out) { *out = A * B; }";
static cl_device_id devices[2];
static cl_command_queue queues[2];
static struct ocl ocl;

static cl_program create(const char *source)
{
	cl_program program = clCreateProgramWithSource(ocl.context, 1, &source, NULL, NULL);

	tap_require(program);
	return program;
}

static cl_program compile(const char *source, const char *options)
{
	cl_program program = create(source);

	OCL_CHECK(clCompileProgram(program, 0, NULL, options, 0, NULL, NULL, NULL, NULL));
	return program;
}

static cl_program link_one(cl_program input, const char *options, cl_int *error)
{
	return clLinkProgram(ocl.context, 0, NULL, options, 1, &input, NULL, NULL, error);
}

static cl_int build_error(const char *options)
{
	return clBuildProgram(create(product), 0, NULL, options, NULL, NULL);
}

static bool gives_on(cl_command_queue queue, cl_program program, cl_int value)
{
	cl_mem out = fixture_filled(&ocl, 1, 0);
	cl_kernel kernel = program ? clCreateKernel(program, "k", NULL) : NULL;

	if (!kernel)
		return false;
	OCL_ARG(kernel, 0, out);
	fixture_launch(queue, kernel, 1, NULL);
	OCL_CHECK(clReleaseKernel(kernel));
	return fixture_holds(queue, out, value);
}

static bool gives(cl_program program, cl_int value)
{
	return gives_on(ocl.queue, program, value);
}

static bool builds_42(const char *options)
{
	cl_program program = create(product);

	return !clBuildProgram(program, 0, NULL, options, NULL, NULL) && gives(program, 42);
}

static bool logs_have(cl_program program, const char *text)
{
	char log[4096];

	for (size_t i = 0; program && i < ARRAY_SIZE(devices); i++) {
		OCL_CHECK(clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_LOG,
						sizeof(log), log, NULL));
		if (!strstr(log, text)) {
			tap_diag("device %zu's log is '%s'", i, log);
			return false;
		}
	}
	return program;
}

static void test_link_options(void)
{
	static const char *const options[] = {
		"-cl-denorms-are-zero", "-cl-no-signed-zeros",	 "-cl-unsafe-math-optimizations",
		"-cl-finite-math-only", "-cl-fast-relaxed-math", "-cl-no-subgroup-ifp",
	};
	cl_program object = compile(product, "-DA=6 -DB=7"), library;
	cl_int error;

	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		tap_ok(gives(link_one(object, options[i], NULL), 42), "a link takes %s",
		       options[i]);
	library = link_one(object, "-enable-link-options -create-library", NULL);
	tap_ok(library && gives(link_one(library, NULL, NULL), 42),
	       "a library's options come in any order");
	tap_ok(!link_one(object, "-enable-link-options", &error) &&
		       error == CL_INVALID_LINKER_OPTIONS,
	       "-enable-link-options is only for a library");
}

static void test_logs(void)
{
	cl_program twice[] = { compile("int twin(void) { return 1; }", NULL),
			       compile("int twin(void) { return 2; }", NULL) };
	cl_program program;
	cl_int error;

	program = link_one(compile("int absent(void);"
				   "kernel void k(global int *out) { *out = absent(); }",
				   NULL),
			   NULL, &error);
	tap_ok(error == CL_LINK_PROGRAM_FAILURE && logs_have(program, "absent"),
	       "a failed link's log names the missing function");
	tap_ok(program && !gives(program, 0) && !clReleaseProgram(program),
	       "its program has no kernel, and can be released");
	program = clLinkProgram(ocl.context, 0, NULL, NULL, 2, twice, NULL, NULL, &error);
	tap_ok(error == CL_LINK_PROGRAM_FAILURE && logs_have(program, "twin"),
	       "the log names a function that is defined twice");

	program = create(product);
	error = clBuildProgram(program, 0, NULL, "-cl-uniform-work-group-size -DA=6", NULL, NULL);
	tap_ok(error == CL_BUILD_PROGRAM_FAILURE && logs_have(program, "'B'"),
	       "an option that changes nothing does not hide the compiler's log");
}

static void test_options(void)
{
	char many[4096] = "-DA=6 -DB=7";

	tap_ok(builds_42("\t-cl-mad-enable\t-w\n-D\tA=6\r\n-DB=7\n"),
	       "any white space separates options");
	tap_ok(builds_42("-DA=\"(2\t+ 4)\" -DB=7"), "except between quotes");
	tap_eq(build_error("-cl-mad"), CL_INVALID_BUILD_OPTIONS, "half an option is refused");
	tap_eq(build_error("-DA=6 -D"), CL_INVALID_BUILD_OPTIONS, "and a -D with no name");
	tap_eq(clCompileProgram(create(product), 0, NULL, "-I \t", 0, NULL, NULL, NULL, NULL),
	       CL_INVALID_COMPILER_OPTIONS, "and a -I with no directory");
	tap_ok(builds_42("-DA=sizeof(\\\"ferry\\\") -DB=\"sizeof(\\\"a boat\\\")\""),
	       "a quote after a backslash is part of a definition");
	tap_eq(build_error("-DA=6 -DB=\"7"), CL_INVALID_BUILD_OPTIONS,
	       "a quote that is not closed is refused");
	for (int i = 0; i < 150; i++)
		strcat(many, " -cl-denorms-are-zero");
	tap_ok(builds_42(many), "an option may be given many times");
}

static void test_options_as_given(void)
{
	const char *given = "-g -cl-denorms-are-zero\t-DA=6 -DB=7";
	char got[256];

	OCL_CHECK(clGetProgramBuildInfo(ocl_build(&ocl, product, given), devices[0],
					CL_PROGRAM_BUILD_OPTIONS, sizeof(got), got, NULL));
	tap_ok(!strcmp(got, given), "a build's options are read back as they were given");
}

static void test_headers(void)
{
	cl_program headers[] = { create("#include \"../b.h\"\n#define A 6"),
				 create("#define B 7") };
	const char *names[] = { "inner/a.h", "b.h" };
	cl_program program = create("#include <inner/a.h>\n"
				    "kernel void k(global int *out) { *out = A * B; }");

	OCL_CHECK(clCompileProgram(program, 0, NULL, NULL, 2, headers, names, NULL, NULL));
	tap_ok(gives(link_one(program, NULL, NULL), 42), "headers may include each other");

	program =
		create("#include \"../up/b.h\"\nkernel void k(global int *out) { *out = 6 * B; }");
	OCL_CHECK(clCompileProgram(program, 0, NULL, NULL, 1, &headers[1],
				   (const char *[]){ "../up/b.h" }, NULL, NULL));
	tap_ok(gives(link_one(program, NULL, NULL), 42), "and a name may lead upwards");
}

/* A program whose binary for each device was built with options of its own. */
static cl_program from_binaries(const char *first, const char *second)
{
	unsigned char *binaries[2];
	cl_program program;
	size_t sizes[2];

	for (int i = 0; i < 2; i++) {
		unsigned char *wanted[2] = { NULL };
		size_t all[2];

		program = ocl_build(&ocl, product, i ? second : first);
		OCL_CHECK(
			clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(all), all, NULL));
		sizes[i] = all[i];
		binaries[i] = wanted[i] = malloc(all[i]);
		OCL_CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(wanted), wanted,
					   NULL));
	}
	program = clCreateProgramWithBinary(ocl.context, 2, devices, sizes,
					    (const unsigned char **)binaries, NULL, NULL);
	tap_require(program);
	for (int i = 0; i < 2; i++)
		free(binaries[i]);
	return program;
}

static void test_rebuilt_binaries(void)
{
	cl_program programs[] = { from_binaries("-DA=6 -DB=7", "-DA=5 -DB=5"),
				  from_binaries("-DA=5 -DB=5", "-DA=6 -DB=7") };
	const cl_device_id backwards[] = { devices[1], devices[0] };

	for (int i = 0; i < 4; i++)
		OCL_CHECK(clBuildProgram(programs[i % 2], 0, NULL, NULL, NULL, NULL));
	tap_ok(gives(programs[0], 42) && gives(programs[1], 25),
	       "binaries that are built twice keep their own kernels");

	OCL_CHECK(clBuildProgram(programs[0], 1, &devices[1], NULL, NULL, NULL));
	tap_ok(gives_on(queues[1], programs[0], 25), "a device that is built alone has its binary");
	OCL_CHECK(clBuildProgram(programs[1], 2, backwards, NULL, NULL, NULL));
	tap_ok(gives(programs[1], 25) && gives_on(queues[1], programs[1], 42),
	       "and so have devices that are listed in another order");
}

static void test_devices_in_turn(void)
{
	cl_program program = create(product);
	const char *source = product;
	cl_build_status status;
	struct ocl alone;

	OCL_CHECK(clBuildProgram(program, 1, &devices[0], "-DA=6 -DB=7", NULL, NULL));
	OCL_CHECK(clGetProgramBuildInfo(program, devices[1], CL_PROGRAM_BUILD_STATUS,
					sizeof(status), &status, NULL));
	tap_eq(status, CL_BUILD_NONE, "a device that a build leaves out is not built");
	OCL_CHECK(clBuildProgram(program, 1, &devices[1], "-DA=6 -DB=7", NULL, NULL));
	tap_ok(gives(program, 42) && gives_on(queues[1], program, 42),
	       "a program may be built for one device after another");
	OCL_CHECK(clBuildProgram(program, 4,
				 (cl_device_id[]){ devices[0], devices[1], devices[1], devices[0] },
				 "-DA=5 -DB=5", NULL, NULL));
	tap_ok(gives_on(queues[1], program, 25), "or for a list that repeats its devices");

	ocl_open_device(&alone, devices[0]);
	program = clCreateProgramWithSource(alone.context, 1, &source, NULL, NULL);
	tap_eq(clBuildProgram(program, 2, devices, NULL, NULL, NULL), CL_INVALID_DEVICE,
	       "but not for one outside its context");
}

static void test_one_device(void)
{
	cl_program object = create(product), program;
	const size_t one = 1;
	cl_kernel kernel;
	cl_int error;

	OCL_CHECK(
		clCompileProgram(object, 1, &devices[1], "-DA=6 -DB=7", 0, NULL, NULL, NULL, NULL));
	link_one(object, NULL, &error);
	tap_eq(error, CL_LINK_PROGRAM_FAILURE, "a link needs inputs for each of its devices");
	link_one(NULL, NULL, &error);
	tap_eq(error, CL_INVALID_PROGRAM, "and they must be programs");

	program = clLinkProgram(ocl.context, 1, &devices[1], NULL, 1, &object, NULL, NULL, &error);
	OCL_CHECK(error);
	kernel = ocl_kernel(program, "k");
	OCL_CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
	tap_eq(clEnqueueNDRangeKernel(ocl.queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL),
	       CL_INVALID_PROGRAM_EXECUTABLE, "a kernel runs only where it was built");
}

/* The copies are declared only for a program that may use them. */
static void test_hidden_copies(void)
{
#define COPYING(name)                                                             \
	"kernel void k(global int *out) { local int t[1]; t[0] = 42; barrier(1);" \
	"event_t e = " name "(out, t, 1, 0); wait_group_events(1, &e); }"
	static const char *const ways[][3] = {
		{ "an option", COPYING("COPY"), "-DCOPY=async_work_group_copy" },
		{ "pasting", "#define GROUP(x) async_work##x\n" COPYING("GROUP(_group_copy)") },
		{ "a digraph", "#define GROUP(x) async_work%:%:x\n" COPYING("GROUP(_group_copy)") },
		{ "joined lines", COPYING("async_work\\\r\n_group_copy") },
	};
	const char *const name = "copy.h";
	cl_program header = create("#define COPY async_work_group_copy\n"), program;

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++)
		tap_ok(gives(ocl_build(&ocl, ways[i][1], ways[i][2]), 42),
		       "a copy is named by way of %s", ways[i][0]);

	program = create("#include \"copy.h\"\n" COPYING("COPY"));
	OCL_CHECK(clCompileProgram(program, 0, NULL, NULL, 1, &header, (const char **)&name, NULL,
				   NULL));
	tap_ok(gives(link_one(program, NULL, NULL), 42), "or of a header");
}

int main(void)
{
	tap_require(fixture_open_all(&ocl, queues, ARRAY_SIZE(queues)) == 2);
	OCL_CHECK(
		clGetContextInfo(ocl.context, CL_CONTEXT_DEVICES, sizeof(devices), devices, NULL));
	test_link_options();
	test_logs();
	test_headers();
	test_hidden_copies();
	test_rebuilt_binaries();
	test_devices_in_turn();
	test_options();
	test_options_as_given();
	test_one_device();
	return tap_done();
}
