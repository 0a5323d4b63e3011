/* SPDX-License-Identifier: MIT */
/*
 * The routine steps of an OpenCL program, for the examples, tests and benchmarks.
 * On an error each of them prints the cause and ends the program.
 */
#ifndef FERRY_OCL_H
#define FERRY_OCL_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

struct ocl {
	cl_platform_id platform;
	cl_device_id device;
	cl_context context;
	cl_command_queue queue;
	char name[256];
};

/* Take a call's result, or the error that it stored. */
#define OCL_CHECK(call) ocl_check(call, #call)

/* Set an argument from a variable: a cl_mem, or a value of the kernel's type. */
#define OCL_ARG(kernel, index, value) \
	OCL_CHECK(clSetKernelArg(kernel, index, sizeof(__typeof__(value)), &(value)))

void ocl_check(cl_int error, const char *what);

/* Open the first accelerator, or else the first device, with an in-order queue. */
void ocl_open(struct ocl *ocl);
void ocl_open_device(struct ocl *ocl, cl_device_id device);
void ocl_close(struct ocl *ocl);

cl_command_queue ocl_queue(const struct ocl *ocl, cl_command_queue_properties properties);

/* Build for all of the context's devices. @options may be NULL. */
cl_program ocl_build(const struct ocl *ocl, const char *source, const char *options);
cl_kernel ocl_kernel(cl_program program, const char *name);

/* Make a buffer, with a copy of @data unless that is NULL. */
cl_mem ocl_buffer(const struct ocl *ocl, size_t size, const void *data);
void ocl_read(const struct ocl *ocl, cl_mem buffer, size_t size, void *data);

/* Run a kernel to its end, and return the seconds that took. @local may be NULL. */
double ocl_run(const struct ocl *ocl, cl_kernel kernel, cl_uint dimensions, const size_t *global,
	       const size_t *local);

/* Seconds on a clock that never jumps. */
double ocl_now(void);

#endif /* FERRY_OCL_H */
