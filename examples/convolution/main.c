// SPDX-License-Identifier: MIT
/* Blur a picture with a single- and a double-buffered kernel, check both, and time them. */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "blur.h"

#define TIMED_RUNS 5

static const char usage[] =
	"Usage: convolution INPUT.png OUTPUT.png      blur a picture on the first OpenCL device\n"
	"       convolution --generate WxH FILE.png   make a picture to try that on\n";

static void generate(const char *size, const char *path)
{
	struct picture picture;
	size_t width, height = 0;
	char *end;

	width = strtoul(size, &end, 10);
	if (*end == 'x' || *end == 'X')
		height = strtoul(end + 1, &end, 10);
	if (*end || !width || !height || strchr(size, '-'))
		errx(EXIT_FAILURE, "'%s' is no size; give one such as 1920x1080", size);

	picture = picture_generate(width, height);
	picture_write(&picture, path);
	free(picture.pixels);
}

static void compare(const char *name, const struct picture *got, const struct picture *want)
{
	for (size_t i = 0; i < want->width * want->height; i++) {
		if (memcmp(&got->pixels[i], &want->pixels[i], sizeof(struct pixel)) != 0)
			errx(EXIT_FAILURE, "%s: pixel (%zu, %zu) differs from the CPU reference",
			     name, i % want->width, i / want->width);
	}
}

/* The best of several, because the first run includes compiling the kernel. */
static double best_time(const struct blur *blur, enum blur_buffering buffering)
{
	double best = blur_run(blur, buffering);

	for (int i = 0; i < TIMED_RUNS; i++) {
		double seconds = blur_run(blur, buffering);

		if (seconds < best)
			best = seconds;
	}
	return best;
}

static void convolve(const char *input_path, const char *output_path)
{
	static const char *const names[] = { "single-buffered", "double-buffered" };
	struct picture input = picture_read(input_path);
	struct picture reference, result = { 0 };
	struct blur blur;
	struct ocl ocl;

	ocl_open(&ocl);
	printf("Blurring %zux%zu pixels on %s\n", input.width, input.height, ocl.name);
	blur_create(&blur, &ocl, &input);
	reference = blur_reference(&input);

	for (int i = 0; i < BLUR_BUFFERINGS; i++) {
		double seconds = best_time(&blur, i);

		free(result.pixels);
		result = blur_take_result(&blur);
		compare(names[i], &result, &reference);
		printf("%s: %8.3f ms, matches the CPU reference\n", names[i], seconds * 1e3);
	}
	picture_write(&result, output_path);
	printf("Wrote %s\n", output_path);

	blur_destroy(&blur);
	ocl_close(&ocl);
	free(input.pixels);
	free(reference.pixels);
	free(result.pixels);
}

int main(int argc, char **argv)
{
	if (argc == 2 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))) {
		fputs(usage, stdout);
	} else if (argc == 4 && !strcmp(argv[1], "--generate")) {
		generate(argv[2], argv[3]);
	} else if (argc == 3 && argv[1][0] != '-') {
		convolve(argv[1], argv[2]);
	} else {
		fputs(usage, stderr);
		return 2;
	}
	return EXIT_SUCCESS;
}
