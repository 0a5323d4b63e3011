// SPDX-License-Identifier: MIT
/* Kernel images, kept in memory for a program's life and on disk for the next run. */
#include "image.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "accel_check.h"
#include "accel_private.h"
#include "args.h"
#include "cache.h"
#include "ferry_hw.h"
#include "language.h"
#include "program.h"

/**
 * struct ferry_image - One kernel, compiled and on the device. It lives as long as its program.
 * @kernel: The kernel. With @local_size, @non_uniform and @small_buffers, this is its key.
 * @mode: The device's mode, unless it is checked.
 * @local_size: What it was compiled for in loops mode, and otherwise zeros.
 * @non_uniform: The dimensions in which it was compiled for smaller groups too.
 * @small_buffers: Whether it was compiled for small buffers only.
 * @flush_denormals: Whether its program was built with -cl-denorms-are-zero.
 * @uncached: Whether it must not come from the disk.
 * @counted_options: For chip time, the options of that build, while the image is made; or NULL.
 * @accel: The kernel image.
 */
struct ferry_image {
	const pocl_kernel_metadata_t *kernel;
	enum ferry_mode mode;
	size_t local_size[3];
	unsigned int non_uniform;
	bool small_buffers;
	bool flush_denormals;
	bool uncached;
	const char *counted_options;
	struct accel_image *accel;
};

static guint hash_image(const void *key)
{
	const struct ferry_image *image = key;

	return g_direct_hash(image->kernel) + image->local_size[0] * 4099 +
	       image->local_size[1] * 67 + image->local_size[2];
}

static gboolean same_image(const void *first, const void *second)
{
	const struct ferry_image *a = first, *b = second;

	return a->kernel == b->kernel && a->small_buffers == b->small_buffers &&
	       a->non_uniform == b->non_uniform &&
	       !memcmp(a->local_size, b->local_size, sizeof(a->local_size));
}

static void free_image(void *key)
{
	struct ferry_image *image = key;

	accel_image_destroy(image->accel);
	g_free(image);
}

GHashTable *ferry_image_table_new(void)
{
	return g_hash_table_new_full(hash_image, same_image, free_image, NULL);
}

static GBytes *compile(const struct ferry_image *image, cl_device_id device,
		       const struct ferry_program *program)
{
	struct ferry_options options = ferry_default_options();
	g_autoptr(GError) error = NULL;
	GBytes *file;

	options.kernel = image->kernel->name;
	options.mode = image->mode;
	options.non_uniform = image->non_uniform;
	options.small_buffers = image->small_buffers;
	options.flush_denormals = image->flush_denormals;
	options.count = image->counted_options;
	options.build_options = image->counted_options;
	options.directory = ferry_cache_scratch_directory();
	memcpy(options.local_size, image->local_size, sizeof(options.local_size));
	file = ferry_compile(ferry_target_of(device), program->linked, &options, &error);
	if (!file)
		fprintf(stderr, "ferry: %s\n", error->message);
	return file;
}

static int upload(struct ferry_image *image, struct ferry_context *context,
		  const struct ferry_program *program, GBytes *file)
{
	return accel_private_image_create(context->accel, g_bytes_get_data(file, NULL),
					  g_bytes_get_size(file), program->first, &image->accel);
}

/* Returns 0 or libaccel's error. If the kernel does not compile, @image->accel stays NULL. */
static int load_or_compile(struct ferry_image *image, struct ferry_context *context,
			   cl_device_id device, const struct ferry_program *program)
{
	g_autofree char *build = g_strjoin(" ", image->kernel->name, image->counted_options, NULL);
	/* That may be longer than a file's name. */
	g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA1, build, -1);
	g_autofree char *path =
		g_strdup_printf("%s-%s-%d-%d-%d-%zux%zux%zu-%x", program->path, name, image->mode,
				image->small_buffers, image->flush_denormals, image->local_size[0],
				image->local_size[1], image->local_size[2], image->non_uniform);
	g_autoptr(GBytes) cached = image->uncached ? NULL : ferry_cache_read(path);
	g_autoptr(GBytes) compiled = NULL;
	int err = cached ? upload(image, context, program, cached) : -EINVAL;

	/* A file that is missing or damaged is made again. */
	if (err != -EINVAL)
		return err;
	compiled = compile(image, device, program);
	if (!compiled)
		return 0;
	ferry_cache_write(path, compiled);
	return upload(image, context, program, compiled);
}

static bool has_small_buffers(cl_kernel kernel, const struct pocl_argument *values)
{
	for (unsigned int i = 0; i < kernel->meta->num_args; i++) {
		cl_mem mem = ferry_args_memory(kernel, values, i);

		if (mem && mem->size > FERRY_SMALL_BUFFER_BYTES)
			return false;
	}
	return true;
}

static unsigned int find_non_uniform(const size_t global_size[3], const size_t local_size[3])
{
	unsigned int flags = 0;

	for (int d = 0; d < 3; d++)
		if (global_size[d] % local_size[d])
			flags |= FERRY_LAUNCH_NON_UNIFORM(d);
	return flags;
}

static bool needs_uniform_groups(cl_kernel kernel, unsigned int device_i)
{
	const struct ferry_program *program = kernel->program->data[device_i];

	return ferry_has_uniform_option(kernel->program) ||
	       ferry_needs_uniform_groups(ferry_target_of(kernel->program->devices[device_i]),
					  program->linked, kernel->name);
}

static cl_int refuse_non_uniform(struct ferry_context *context, cl_kernel kernel)
{
	ferry_context_report(
		context,
		"kernel '%s' needs a local size that divides the global size; for non-uniform work-groups, build it with -cl-std=CL3.0 and without " FERRY_UNIFORM_OPTION,
		kernel->name);
	return CL_INVALID_WORK_GROUP_SIZE;
}

cl_int ferry_image_get(struct ferry_context *context, cl_kernel kernel, unsigned int device_i,
		       const size_t global_size[3], const size_t local_size[3],
		       const struct pocl_argument *values, struct accel_image **accel)
{
	struct ferry_program *program = kernel->program->data[device_i];
	struct ferry_image key = { .kernel = kernel->meta, .mode = context->device->mode }, *image;
	int err = 0;

	if (context->device->info.clock_hz)
		key.counted_options = kernel->program->compiler_options ?: "";
	key.flush_denormals = kernel->program->flush_denorms;
	if (accel_check_wanted(kernel->name))
		key.mode = FERRY_MODE_CHECK;
	key.non_uniform = find_non_uniform(global_size, local_size);
	if (key.mode == FERRY_MODE_LOOPS) {
		memcpy(key.local_size, local_size, sizeof(key.local_size));
		key.small_buffers = has_small_buffers(kernel, values) &&
				    !context->has_large_fixed_buffer;
	} else if (key.non_uniform) {
		key.non_uniform = FERRY_LAUNCH_NON_UNIFORM_ANY;
	}

	g_mutex_lock(&program->lock);
	image = g_hash_table_lookup(program->images, &key);
	if (!image && key.non_uniform && needs_uniform_groups(kernel, device_i)) {
		g_mutex_unlock(&program->lock);
		return refuse_non_uniform(context, kernel);
	}
	if (!image) {
		/* A header's comments can silence findings, and are in no key of the cache. */
		key.uncached = key.mode == FERRY_MODE_CHECK &&
			       strstr(kernel->program->source ?: "", "include");
		/* A debug image names the file in which this run has found the source. */
		key.uncached |= key.mode == FERRY_MODE_DEBUG;
		err = load_or_compile(&key, context, kernel->program->devices[device_i], program);
	}
	if (key.accel) {
		image = g_memdup2(&key, sizeof(key));
		g_hash_table_add(program->images, image);
		program->first = program->first ?: image->accel;
	}
	g_mutex_unlock(&program->lock);

	if (err)
		return ferry_context_error(context, err, "load a kernel");
	if (!image)
		return CL_INVALID_PROGRAM_EXECUTABLE;
	*accel = image->accel;
	return CL_SUCCESS;
}
