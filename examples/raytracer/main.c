// SPDX-License-Identifier: MIT
/* Trace a small scene with persistent work-groups, and write it as a picture. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "render.h"

#define WIDTH 960
#define HEIGHT 540

static const char usage[] =
	"Usage: raytracer OUTPUT.png   trace a scene on the first OpenCL device\n";

int main(int argc, char **argv)
{
	struct picture picture;
	cl_kernel kernel;
	struct ocl ocl;

	if (argc == 2 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))) {
		fputs(usage, stdout);
		return EXIT_SUCCESS;
	}
	if (argc != 2 || argv[1][0] == '-') {
		fputs(usage, stderr);
		return 2;
	}

	ocl_open(&ocl);
	kernel = render_build(&ocl);
	picture = picture_create(WIDTH, HEIGHT);
	/* The first run includes compiling the kernel. */
	render(&ocl, kernel, &picture);
	printf("Traced %dx%d pixels on %s in %.3f ms\n", WIDTH, HEIGHT, ocl.name,
	       render(&ocl, kernel, &picture) * 1e3);
	picture_write(&picture, argv[1]);
	printf("Wrote %s\n", argv[1]);

	free(picture.pixels);
	OCL_CHECK(clReleaseKernel(kernel));
	ocl_close(&ocl);
	return EXIT_SUCCESS;
}
