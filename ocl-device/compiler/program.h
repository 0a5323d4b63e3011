/* SPDX-License-Identifier: MIT */
/* What the compiler keeps for a built program and for its kernels. */
#ifndef FERRY_PROGRAM_H
#define FERRY_PROGRAM_H

#include "unit.h"

/**
 * struct ferry_program - A program that is built for one device.
 * @path: Its bitcode with the built-ins linked in, in PoCL's kernel cache.
 *	The names of its kernels' files start with this too.
 * @lock: Guards @images, and is held while one is compiled.
 * @images: Each &struct ferry_compiled so far.
 */
struct ferry_program {
	char *path;
	GMutex lock;
	GHashTable *images;
};

/**
 * struct ferry_compiled - An image, and what only the compiler needs of it.
 * @image: What the driver sees.
 * @kernel: The kernel. With @image's mode and @local_size, this is its key.
 * @local_size: What it was compiled for in loops mode, and otherwise zero.
 * @stored: Its file's contents, into which @image and the rest point.
 * @slots: One for each argument.
 * @formats: The table of printf calls.
 * @format_bytes: Its size.
 */
struct ferry_compiled {
	struct ferry_image image;
	const pocl_kernel_metadata_t *kernel;
	size_t local_size[3];
	GVariant *stored;
	const struct ferry_slot *slots;
	const char *formats;
	size_t format_bytes;
};

static inline const struct ferry_compiled *ferry_compiled_of(const struct ferry_image *image)
{
	return (const struct ferry_compiled *)image;
}

/* image.c */
GHashTable *ferry_image_table_new(void);

#endif /* FERRY_PROGRAM_H */
