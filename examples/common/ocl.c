// SPDX-License-Identifier: MIT
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "ocl.h"

#define MAX_PLATFORMS 16

#define ERROR_NAME(error) [-(error)] = #error

/* Those that a correct program may meet. */
static const char *const error_names[] = {
	ERROR_NAME(CL_DEVICE_NOT_FOUND),
	ERROR_NAME(CL_DEVICE_NOT_AVAILABLE),
	ERROR_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE),
	ERROR_NAME(CL_OUT_OF_RESOURCES),
	ERROR_NAME(CL_OUT_OF_HOST_MEMORY),
	ERROR_NAME(CL_BUILD_PROGRAM_FAILURE),
	ERROR_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
	ERROR_NAME(CL_INVALID_PROGRAM_EXECUTABLE),
	ERROR_NAME(CL_INVALID_WORK_GROUP_SIZE),
	ERROR_NAME(CL_INVALID_BUFFER_SIZE),
};

void ocl_check(cl_int error, const char *what)
{
	size_t index = -(long)error;

	if (error == CL_SUCCESS)
		return;
	if (index < sizeof(error_names) / sizeof(error_names[0]) && error_names[index])
		errx(EXIT_FAILURE, "%s: %s", what, error_names[index]);
	errx(EXIT_FAILURE, "%s: OpenCL error %d", what, error);
}

static cl_device_id first_device(cl_device_type type)
{
	cl_platform_id platforms[MAX_PLATFORMS];
	cl_device_id device;
	cl_uint count;

	if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count))
		return NULL;
	for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
		if (!clGetDeviceIDs(platforms[i], type, 1, &device, NULL))
			return device;
	}
	return NULL;
}

void ocl_open(struct ocl *ocl)
{
	cl_device_id device = first_device(CL_DEVICE_TYPE_ACCELERATOR) ?:
				      first_device(CL_DEVICE_TYPE_ALL);

	if (!device)
		errx(EXIT_FAILURE,
		     "there is no OpenCL device; 'ferry run -- PROGRAM' provides one");
	ocl_open_device(ocl, device);
}

void ocl_open_device(struct ocl *ocl, cl_device_id device)
{
	cl_int error;

	ocl->device = device;
	OCL_CHECK(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
				  &ocl->platform, NULL));
	OCL_CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof(ocl->name), ocl->name, NULL));
	ocl->context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
	ocl_check(error, "clCreateContext");
	ocl->queue = ocl_queue(ocl, 0);
}

void ocl_close(struct ocl *ocl)
{
	OCL_CHECK(clReleaseCommandQueue(ocl->queue));
	OCL_CHECK(clReleaseContext(ocl->context));
}

cl_command_queue ocl_queue(const struct ocl *ocl, cl_command_queue_properties properties)
{
	const cl_queue_properties list[] = { CL_QUEUE_PROPERTIES, properties, 0 };
	cl_command_queue queue;
	cl_int error;

	queue = clCreateCommandQueueWithProperties(ocl->context, ocl->device, list, &error);
	ocl_check(error, "clCreateCommandQueueWithProperties");
	return queue;
}

static void print_build_log(const struct ocl *ocl, cl_program program)
{
	size_t size;
	char *log;

	OCL_CHECK(
		clGetProgramBuildInfo(program, ocl->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
	log = calloc(size + 1, 1);
	if (log &&
	    !clGetProgramBuildInfo(program, ocl->device, CL_PROGRAM_BUILD_LOG, size, log, NULL))
		fputs(log, stderr);
	free(log);
}

cl_program ocl_build(const struct ocl *ocl, const char *source, const char *options)
{
	cl_program program;
	cl_int error;

	program = clCreateProgramWithSource(ocl->context, 1, &source, NULL, &error);
	ocl_check(error, "clCreateProgramWithSource");
	error = clBuildProgram(program, 0, NULL, options, NULL, NULL);
	if (error)
		print_build_log(ocl, program);
	ocl_check(error, "clBuildProgram");
	return program;
}

cl_kernel ocl_kernel(cl_program program, const char *name)
{
	cl_kernel kernel;
	cl_int error;

	kernel = clCreateKernel(program, name, &error);
	ocl_check(error, "clCreateKernel");
	return kernel;
}

cl_mem ocl_buffer(const struct ocl *ocl, size_t size, const void *data)
{
	cl_mem_flags flags = CL_MEM_READ_WRITE | (data ? CL_MEM_COPY_HOST_PTR : 0);
	cl_mem buffer;
	cl_int error;

	buffer = clCreateBuffer(ocl->context, flags, size, (void *)data, &error);
	ocl_check(error, "clCreateBuffer");
	return buffer;
}

void ocl_read(const struct ocl *ocl, cl_mem buffer, size_t size, void *data)
{
	ocl_check(clEnqueueReadBuffer(ocl->queue, buffer, CL_TRUE, 0, size, data, 0, NULL, NULL),
		  "clEnqueueReadBuffer");
}

double ocl_run(const struct ocl *ocl, cl_kernel kernel, cl_uint dimensions, const size_t *global,
	       const size_t *local)
{
	double start = ocl_now();

	ocl_check(clEnqueueNDRangeKernel(ocl->queue, kernel, dimensions, NULL, global, local, 0,
					 NULL, NULL),
		  "clEnqueueNDRangeKernel");
	ocl_check(clFinish(ocl->queue), "clFinish");
	return ocl_now() - start;
}

double ocl_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
