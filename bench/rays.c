// SPDX-License-Identifier: MIT
/* Times the ray tracer example, for rows_cores.py. */
#include <stdio.h>
#include <stdlib.h>

#include "render.h"

#define WIDTH 960
#define HEIGHT 540
#define SAMPLES 5

int main(void)
{
	struct picture picture = picture_create(WIDTH, HEIGHT);
	const uint8_t *bytes = (const uint8_t *)picture.pixels;
	unsigned int digest = 0;
	cl_kernel kernel;
	struct ocl ocl;

	ocl_open(&ocl);
	kernel = render_build(&ocl);
	for (int i = 0; i <= SAMPLES; i++)
		printf("%s %f\n", i ? "time" : "cold", render(&ocl, kernel, &picture) * 1e3);

	for (size_t i = 0; i < sizeof(struct pixel) * WIDTH * HEIGHT; i++)
		digest = digest * 31 + bytes[i];
	printf("digest x%x\n", digest);
	return EXIT_SUCCESS;
}
