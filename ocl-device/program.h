/* SPDX-License-Identifier: MIT */
/* What the compiler keeps for a built program and for its kernels. */
#ifndef FERRY_PROGRAM_H
#define FERRY_PROGRAM_H

#include "kernels.h"

/**
 * struct ferry_program - A program that is built for one device.
 * @linked: Its bitcode with the built-ins linked in.
 * @path: Where that is in PoCL's kernel cache.
 *	The names of its kernels' files start with this too.
 * @lock: Guards @images, and is held while one is compiled.
 * @images: Each &struct ferry_compiled so far.
 */
struct ferry_program {
	GBytes *linked;
	char *path;
	GMutex lock;
	GHashTable *images;
};

/**
 * struct ferry_compiled - An image, and what only the compiler needs of it.
 * @image: What the driver sees.
 * @kernel: The kernel. With @image's mode and @local_size, this is its key.
 * @local_size: What it was compiled for in loops mode, and otherwise zero.
 * @small_buffers: Whether it was compiled for small buffers only.
 * @stored: Its file's contents, into which @image and the rest point.
 * @slots: One for each argument.
 * @formats: The table of printf calls.
 * @format_bytes: Its size.
 */
struct ferry_compiled {
	struct ferry_image image;
	const pocl_kernel_metadata_t *kernel;
	size_t local_size[3];
	bool small_buffers;
	GBytes *stored;
	const struct ferry_argument_record *slots;
	const char *formats;
	size_t format_bytes;
};

static inline const struct ferry_compiled *ferry_compiled_of(const struct ferry_image *image)
{
	return (const struct ferry_compiled *)image;
}

/* language.c: the path of a file in Ferry's private directory, to be freed. */
char *ferry_private_file(const char *name);

/* language.c: the cores of a device that ferry_compiler_init_device() has described. */
const struct ferry_target *ferry_target_of(cl_device_id device);

/* language.c: the options that the environment asks for. */
struct ferry_options ferry_default_options(void);

/* image.c: a file in PoCL's kernel cache. What cannot be read or written is made again. */
GBytes *ferry_cache_read(const char *path);
void ferry_cache_write(const char *path, GBytes *contents);

/* image.c */
GHashTable *ferry_image_table_new(void);

#endif /* FERRY_PROGRAM_H */
