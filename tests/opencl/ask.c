// SPDX-License-Identifier: MIT
/* For device_type.py: do what each argument says, and print the result of each query. */

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

static cl_device_type type_named(const char *name)
{
	if (!strcmp(name, "gpu"))
		return CL_DEVICE_TYPE_GPU;
	return strcmp(name, "cpu") ? CL_DEVICE_TYPE_ALL : CL_DEVICE_TYPE_CPU;
}

static void act(cl_platform_id platform, const char *word)
{
	cl_device_id device;
	cl_int error;

	if (!strcmp(word, "fork")) {
		if (!fork())
			exit(EXIT_SUCCESS);
		while (wait(NULL) > 0)
			continue;
		return;
	} else if (!strcmp(word, "gpu-context")) {
		clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, &error);
	} else {
		error = clGetDeviceIDs(platform, type_named(word), 1, &device, NULL);
	}
	puts(error ? "none" : "found");
	fflush(stdout);
}

int main(int argc, char **argv)
{
	cl_platform_id platform;

	OCL_CHECK(clGetPlatformIDs(1, &platform, NULL));
	for (int i = 1; i < argc; i++)
		act(platform, argv[i]);
	return EXIT_SUCCESS;
}
