// SPDX-License-Identifier: MIT
#include <sys/mman.h>
#include <unistd.h>

#include "fixture.h"

#define MAX_DEVICES 8

static const char source[] =
#include "kernels.cl.h"
	;

static int real_stderr;
static unsigned short random_state[3] = { 1, 2, 3 };

unsigned int fixture_open_all(struct ocl *ocl, cl_command_queue *queues, unsigned int capacity)
{
	cl_device_id devices[MAX_DEVICES];
	cl_uint count;
	cl_int error;

	OCL_CHECK(clGetPlatformIDs(1, &ocl->platform, NULL));
	OCL_CHECK(clGetDeviceIDs(ocl->platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count));
	tap_require(count <= capacity && count <= MAX_DEVICES);
	ocl->context = clCreateContext(NULL, count, devices, NULL, NULL, &error);
	OCL_CHECK(error);
	for (unsigned int i = count; i--;) {
		ocl->device = devices[i];
		queues[i] = ocl_queue(ocl, 0);
	}
	ocl->queue = queues[0];
	return count;
}

cl_kernel fixture_kernel(const struct ocl *ocl, const char *name)
{
	cl_program program = ocl_build(ocl, source, NULL);
	cl_kernel kernel = ocl_kernel(program, name);

	OCL_CHECK(clReleaseProgram(program));
	return kernel;
}

cl_event fixture_launch(cl_command_queue queue, cl_kernel kernel, size_t items, cl_event after)
{
	/* One local size, so that each kernel is compiled once. */
	const size_t local = 1;
	cl_event event;

	OCL_CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &local, !!after,
					 after ? &after : NULL, &event));
	return event;
}

static size_t size_of(cl_mem buffer)
{
	size_t size;

	OCL_CHECK(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof(size), &size, NULL));
	return size;
}

cl_event fixture_affine(cl_command_queue queue, cl_kernel affine, cl_mem buffer, cl_int factor,
			cl_int term, cl_event after)
{
	OCL_ARG(affine, 0, buffer);
	OCL_ARG(affine, 1, buffer);
	OCL_ARG(affine, 2, factor);
	OCL_ARG(affine, 3, term);
	return fixture_launch(queue, affine, size_of(buffer) / sizeof(cl_int), after);
}

bool fixture_holds(cl_command_queue queue, cl_mem buffer, cl_int value)
{
	size_t size = size_of(buffer);
	size_t count = size / sizeof(cl_int);
	cl_int *ints = malloc(size);
	size_t i = 0;

	tap_require(ints);
	OCL_CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, ints, 0, NULL, NULL));
	while (i < count && ints[i] == value)
		i++;
	if (i < count)
		tap_diag("int %zu is %d, and not %d", i, ints[i], value);
	free(ints);
	return i == count;
}

cl_mem fixture_filled(const struct ocl *ocl, size_t ints, cl_int value)
{
	cl_int *data = calloc(ints, sizeof(*data));
	cl_mem buffer;

	tap_require(data);
	for (size_t i = 0; i < ints; i++)
		data[i] = value;
	buffer = ocl_buffer(ocl, ints * sizeof(*data), data);
	free(data);
	return buffer;
}

cl_mem fixture_sub_buffer(cl_mem parent, size_t origin, size_t size)
{
	const cl_buffer_region region = { origin, size };
	cl_int error;
	cl_mem part = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);

	OCL_CHECK(error);
	return part;
}

cl_mem fixture_image(const struct ocl *ocl, cl_mem_flags flags, const cl_image_format *format,
		     const cl_image_desc *desc, void *data)
{
	cl_int error;
	cl_mem image = clCreateImage(ocl->context, flags, format, desc, data, &error);

	OCL_CHECK(error);
	return image;
}

cl_event fixture_user_event(const struct ocl *ocl)
{
	cl_int error;
	cl_event event = clCreateUserEvent(ocl->context, &error);

	OCL_CHECK(error);
	return event;
}

cl_int fixture_status(cl_event event)
{
	cl_int status;

	OCL_CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status,
				 NULL));
	return status;
}

void fixture_seed(unsigned int seed)
{
	random_state[0] = 1;
	random_state[1] = seed;
	random_state[2] = seed >> 16;
}

size_t fixture_random(size_t limit)
{
	return nrand48(random_state) % limit;
}

void fixture_scramble(void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((unsigned char *)bytes)[i] = fixture_random(256);
}

void fixture_capture_begin(void)
{
	int file = memfd_create("stderr", 0);

	real_stderr = dup(STDERR_FILENO);
	tap_require(file >= 0 && real_stderr >= 0 && dup2(file, STDERR_FILENO) >= 0);
	close(file);
}

const char *fixture_capture_end(void)
{
	static char text[4096];
	ssize_t length = pread(STDERR_FILENO, text, sizeof(text) - 1, 0);

	tap_require(length >= 0 && dup2(real_stderr, STDERR_FILENO) >= 0);
	close(real_stderr);
	text[length] = '\0';
	fputs(text, stderr);
	return text;
}
