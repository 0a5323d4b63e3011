// SPDX-License-Identifier: MIT

#include "render.h"

/* However large the picture, 22 work-groups share all of its rays. */
#define GLOBAL_SIZE 704
#define LOCAL_SIZE 32

static const char source[] =
#include "raytracer.cl.h"
	;

cl_kernel render_build(const struct ocl *ocl)
{
	cl_program program = ocl_build(ocl, source, NULL);
	cl_kernel kernel = ocl_kernel(program, "render");

	OCL_CHECK(clReleaseProgram(program));
	return kernel;
}

double render(const struct ocl *ocl, cl_kernel kernel, struct picture *picture)
{
	const size_t global = GLOBAL_SIZE, local = LOCAL_SIZE;
	size_t bytes = picture->width * picture->height * sizeof(struct pixel);
	cl_uint width = picture->width, height = picture->height, first_ray = 0;
	cl_mem pixels = ocl_buffer(ocl, bytes, picture->pixels);
	cl_mem pool = ocl_buffer(ocl, sizeof(first_ray), &first_ray);
	double seconds;

	OCL_ARG(kernel, 0, pixels);
	OCL_ARG(kernel, 1, width);
	OCL_ARG(kernel, 2, height);
	OCL_ARG(kernel, 3, pool);
	/* Otherwise the buffers' way to the device would count as the kernel's time. */
	OCL_CHECK(clEnqueueMigrateMemObjects(ocl->queue, 2, (cl_mem[]){ pixels, pool }, 0, 0, NULL,
					     NULL));
	OCL_CHECK(clFinish(ocl->queue));

	seconds = ocl_run(ocl, kernel, 1, &global, &local);
	ocl_read(ocl, pixels, bytes, picture->pixels);
	OCL_CHECK(clReleaseMemObject(pixels));
	OCL_CHECK(clReleaseMemObject(pool));
	return seconds;
}
