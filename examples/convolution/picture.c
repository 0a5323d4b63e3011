// SPDX-License-Identifier: MIT
#include <err.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

#include "picture.h"

struct picture picture_create(size_t width, size_t height)
{
	struct picture picture = { width, height, NULL };

	if (!width || !height || width > PICTURE_MAX_PIXELS / height)
		errx(EXIT_FAILURE, "a picture of %zux%zu is outside the limit of 1 to %lu pixels",
		     width, height, PICTURE_MAX_PIXELS);
	picture.pixels = calloc(width * height, sizeof(*picture.pixels));
	if (!picture.pixels)
		err(EXIT_FAILURE, "a picture of %zux%zu", width, height);
	return picture;
}

/* Rings that narrow outwards over two gradients: a blur fades the finest to grey. */
struct picture picture_generate(size_t width, size_t height)
{
	struct picture picture = picture_create(width, height);
	struct pixel *pixel = picture.pixels;

	for (size_t y = 0; y < height; y++) {
		for (size_t x = 0; x < width; x++) {
			size_t dx = x - width / 2;
			size_t dy = y - height / 2;
			size_t ring = (dx * dx + dy * dy) / (width + height);
			size_t light = ring % 2 ? UINT8_MAX : UINT8_MAX / 4;

			*pixel++ = (struct pixel){ { light * (width - x) / width,
						     light * y / height, light, UINT8_MAX } };
		}
	}
	return picture;
}

/* libpng converts every colour type and depth. */
struct picture picture_read(const char *path)
{
	png_image png = { .version = PNG_IMAGE_VERSION };
	struct picture picture;

	if (!png_image_begin_read_from_file(&png, path))
		errx(EXIT_FAILURE, "cannot read %s as a PNG picture: %s", path, png.message);

	png.format = PNG_FORMAT_RGBA;
	png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
	picture = picture_create(png.width, png.height);
	if (!png_image_finish_read(&png, NULL, picture.pixels, 0, NULL))
		errx(EXIT_FAILURE, "%s is damaged or cut short: %s", path, png.message);
	return picture;
}

void picture_write(const struct picture *picture, const char *path)
{
	png_image png = {
		.version = PNG_IMAGE_VERSION,
		.width = picture->width,
		.height = picture->height,
		.format = PNG_FORMAT_RGBA,
		.flags = PNG_IMAGE_FLAG_FAST,
	};
	FILE *file = fopen(path, "wb");

	if (!file)
		err(EXIT_FAILURE, "cannot write %s", path);
	if (!png_image_write_to_stdio(&png, file, 0, picture->pixels, 0, NULL))
		errx(EXIT_FAILURE, "cannot write %s: %s", path, png.message);
	if (fclose(file))
		err(EXIT_FAILURE, "cannot write %s", path);
}
