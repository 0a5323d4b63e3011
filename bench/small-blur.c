// SPDX-License-Identifier: MIT
/* The convolution example, on a picture small enough for a simulator. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "blur.h"

#define WIDTH 256
#define HEIGHT 64

int main(void)
{
	struct picture input = picture_generate(WIDTH, HEIGHT);
	struct picture reference = blur_reference(&input), result;
	struct blur blur;
	struct ocl ocl;

	ocl_open(&ocl);
	blur_create(&blur, &ocl, &input);
	for (int i = 0; i < 3; i++)
		printf("%s %f\n", i ? "time" : "cold", blur_run(&blur, BLUR_DOUBLE) * 1e3);

	result = blur_take_result(&blur);
	if (memcmp(result.pixels, reference.pixels, sizeof(struct pixel) * WIDTH * HEIGHT) != 0)
		errx(EXIT_FAILURE, "the picture differs from the CPU reference");
	return EXIT_SUCCESS;
}
