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
#include "known.h"
#include "language.h"
#include "variant.h"

/**
 * struct ferry_image - One kernel, compiled and on the device. It lives as long as its program.
 * @variant: The launches that it serves. This is its key.
 * @mode: The device's mode, unless it is checked.
 * @flush_denormals: Whether its program was built with -cl-denorms-are-zero.
 * @uncached: Whether it must not come from the disk.
 * @counted_options: For chip time, the options of that build, while the image is made; or NULL.
 * @accel: The kernel image.
 */
struct ferry_image {
	struct ferry_variant variant;
	enum ferry_mode mode;
	bool flush_denormals;
	bool uncached;
	const char *counted_options;
	struct accel_image *accel;
};

static void free_image(void *key)
{
	struct ferry_image *image = key;

	accel_image_destroy(image->accel);
	g_bytes_unref(image->variant.known);
	g_free(image);
}

GHashTable *ferry_image_table_new(void)
{
	return g_hash_table_new_full(ferry_variant_hash, ferry_variant_equal, free_image, NULL);
}

static GBytes *compile(const struct ferry_image *image, cl_device_id device,
		       const struct ferry_program *program)
{
	const struct ferry_variant *variant = &image->variant;
	struct ferry_options options = ferry_default_options();
	g_autoptr(GError) error = NULL;
	gsize known_bytes = 0;
	GBytes *file;

	options.kernel = variant->kernel->name;
	options.mode = image->mode;
	options.non_uniform = variant->non_uniform;
	options.small_buffers = variant->small_buffers;
	options.known = variant->known ? g_bytes_get_data(variant->known, &known_bytes) : NULL;
	options.known_count = known_bytes / sizeof(*options.known);
	options.flush_denormals = image->flush_denormals;
	options.count = image->counted_options;
	options.build_options = image->counted_options;
	options.directory = ferry_cache_scratch_directory();
	memcpy(options.local_size, variant->local_size, sizeof(options.local_size));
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

/* All that the image is made from goes into a digest, since it may be longer than a file's name. */
static char *cache_path(const struct ferry_image *image, const struct ferry_program *program)
{
	const struct ferry_variant *v = &image->variant;
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
	g_autofree char *build =
		g_strdup_printf("%s %d %d %d %d %zux%zux%zu %x %d%s", v->kernel->name, image->mode,
				v->small_buffers, image->flush_denormals,
				ferry_default_options().widen, v->local_size[0], v->local_size[1],
				v->local_size[2], v->non_uniform, !!image->counted_options,
				image->counted_options ?: "");

	g_checksum_update(sum, (const guchar *)build, (gssize)strlen(build) + 1);
	if (v->known)
		g_checksum_update(sum, g_bytes_get_data(v->known, NULL),
				  (gssize)g_bytes_get_size(v->known));
	return g_strdup_printf("%s-%s", program->path, g_checksum_get_string(sum));
}

/* Returns 0 or libaccel's error. If the kernel does not compile, @image->accel stays NULL. */
static int load_or_compile(struct ferry_image *image, struct ferry_context *context,
			   cl_device_id device, const struct ferry_program *program)
{
	g_autofree char *path = cache_path(image, program);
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

/* Finds or makes an image for @key's launches, which may serve others too. The lock is held. */
static cl_int add_image(struct ferry_context *context, cl_kernel kernel, unsigned int device_i,
			struct ferry_image key, const struct ferry_image **image)
{
	struct ferry_program *program = kernel->program->data[device_i];
	int err;

	if (key.variant.non_uniform && needs_uniform_groups(kernel, device_i))
		return refuse_non_uniform(context, kernel);
	/* Chip time must not depend on earlier launches. */
	if (key.mode == FERRY_MODE_LOOPS && !key.counted_options)
		ferry_variant_generalise(program, &key.variant);
	*image = g_hash_table_lookup(program->images, &key);
	if (*image)
		return CL_SUCCESS;

	/* A header's comments can silence findings, and are in no key of the cache. */
	key.uncached = key.mode == FERRY_MODE_CHECK &&
		       strstr(kernel->program->source ?: "", "include");
	/* A debug image names the file in which this run has found the source. */
	key.uncached |= key.mode == FERRY_MODE_DEBUG;
	err = load_or_compile(&key, context, kernel->program->devices[device_i], program);
	if (err)
		return ferry_context_error(context, err, "load a kernel");
	if (!key.accel)
		return CL_INVALID_PROGRAM_EXECUTABLE;

	if (key.variant.known)
		g_bytes_ref(key.variant.known);
	*image = g_memdup2(&key, sizeof(key));
	g_hash_table_add(program->images, (void *)*image);
	program->first = program->first ?: key.accel;
	return CL_SUCCESS;
}

cl_int ferry_image_get(struct ferry_context *context, cl_kernel kernel, unsigned int device_i,
		       const size_t global_size[3], const size_t local_size[3],
		       const struct pocl_argument *values, struct accel_image **accel)
{
	struct ferry_program *program = kernel->program->data[device_i];
	struct ferry_image key = { .variant.kernel = kernel->meta, .mode = context->device->mode };
	struct ferry_variant *variant = &key.variant;
	const struct ferry_image *image;
	g_autoptr(GBytes) known = NULL;
	cl_int err = CL_SUCCESS;

	if (context->device->info.clock_hz)
		key.counted_options = kernel->program->compiler_options ?: "";
	key.flush_denormals = kernel->program->flush_denorms;
	if (accel_check_wanted(kernel->name))
		key.mode = FERRY_MODE_CHECK;
	variant->non_uniform = find_non_uniform(global_size, local_size);
	if (key.mode == FERRY_MODE_LOOPS) {
		memcpy(variant->local_size, local_size, sizeof(variant->local_size));
		variant->small_buffers = has_small_buffers(kernel, values) &&
					 !context->has_large_fixed_buffer;
		if (!key.counted_options)
			known = ferry_known_list(kernel, kernel->program->devices[device_i],
						 values);
		variant->known = known;
	} else if (variant->non_uniform) {
		variant->non_uniform = FERRY_LAUNCH_NON_UNIFORM_ANY;
	}

	g_mutex_lock(&program->lock);
	image = g_hash_table_lookup(program->images, &key);
	if (!image)
		err = add_image(context, kernel, device_i, key, &image);
	g_mutex_unlock(&program->lock);
	if (!err)
		*accel = image->accel;
	return err;
}
