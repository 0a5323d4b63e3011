/* SPDX-License-Identifier: MIT */
#ifndef FERRY_PICTURE_H
#define FERRY_PICTURE_H

#include <stddef.h>
#include <stdint.h>

/* 16384 by 8192, four times an 8K frame. */
#define PICTURE_MAX_PIXELS (1UL << 27)
#define PICTURE_CHANNELS 4

struct pixel {
	uint8_t channel[PICTURE_CHANNELS];
};

/* Rows of RGBA pixels, which the owner frees. On an error these functions end the program. */
struct picture {
	size_t width;
	size_t height;
	struct pixel *pixels;
};

struct picture picture_create(size_t width, size_t height);
struct picture picture_generate(size_t width, size_t height);
struct picture picture_read(const char *path);
void picture_write(const struct picture *picture, const char *path);

#endif /* FERRY_PICTURE_H */
