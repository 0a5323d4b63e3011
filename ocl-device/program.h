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
 * @lock: Guards the tables, and is held while an entry is made.
 * @images: Its kernels' images so far; see image.c.
 * @first: The first of those, whose program-scope variables the others share.
 * @histories: From a kernel's metadata to what it has been launched with; see variant.c.
 * @inputs: From a kernel's metadata to what ferry_find_inputs() has said of it; see args.c.
 */
struct ferry_program {
	GBytes *linked;
	char *path;
	GMutex lock;
	GHashTable *images;
	const struct accel_image *first;
	GHashTable *histories;
	GHashTable *inputs;
};

/* language.c: the path of a file in Ferry's private directory, to be freed. */
char *ferry_private_file(const char *name);

/* language.c: the cores of a device that ferry_compiler_init_device() has described. */
const struct ferry_target *ferry_target_of(cl_device_id device);

/* language.c: whether the device falls short of OpenCL's full profile. Its memories are described. */
bool ferry_is_embedded_profile(cl_device_id device);

/* extensions.c: list the extensions and features of a device whose cores are known. */
void ferry_list_extensions(cl_device_id device);

/* program.c: whether a program's build options ask for uniform work-groups. */
bool ferry_has_uniform_option(cl_program program);

/* language.c: the options that the environment asks for. */
struct ferry_options ferry_default_options(void);

#endif /* FERRY_PROGRAM_H */
