// SPDX-License-Identifier: MIT
/* Kernel images, kept in memory for a program's life and on disk for the next run. */
#include <elf.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "decode.h"
#include "program.h"

static guint hash_compiled(const void *key)
{
	const struct ferry_compiled *c = key;

	return g_direct_hash(c->kernel) + c->local_size[0] * 4099 + c->local_size[1] * 67 +
	       c->local_size[2];
}

static gboolean same_compiled(const void *first, const void *second)
{
	const struct ferry_compiled *a = first, *b = second;

	return a->kernel == b->kernel && a->small_buffers == b->small_buffers &&
	       !memcmp(a->local_size, b->local_size, sizeof(a->local_size));
}

static void free_compiled(void *key)
{
	struct ferry_compiled *c = key;

	if (c->image.release)
		c->image.release(&c->image);
	g_bytes_unref(c->stored);
	g_free(c);
}

GHashTable *ferry_image_table_new(void)
{
	return g_hash_table_new_full(hash_compiled, same_compiled, free_compiled, NULL);
}

GBytes *ferry_cache_read(const char *path)
{
	gsize bytes;
	char *data;

	return g_file_get_contents(path, &data, &bytes, NULL) ? g_bytes_new_take(data, bytes) :
								NULL;
}

void ferry_cache_write(const char *path, GBytes *contents)
{
	g_file_set_contents_full(path, g_bytes_get_data(contents, NULL),
				 (gssize)g_bytes_get_size(contents),
				 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
				 0666, NULL);
}

/* Fills in @c from an image of one kernel, unless that is damaged. */
static bool unpack(struct ferry_compiled *c, GBytes *contents)
{
	static const struct ferry_abi_note abi = FERRY_ABI_NOTE_INIT;
	const Elf64_Ehdr *header = g_bytes_get_data(contents, &c->image.size);
	const char *note = memmem(header, c->image.size, &abi, sizeof(abi));
	const struct ferry_kernel_table *table;
	const struct ferry_kernel_record *kernel;

	if (!note || header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) != c->image.size)
		return false;
	table = (const void *)(note + sizeof(abi) + offsetof(struct ferry_abi_note, major));
	kernel = (const void *)(table + 1);
	c->slots = (const void *)(kernel + 1);
	c->formats = (const char *)(c->slots + table->arguments) + kernel->formats;
	c->format_bytes = kernel->format_bytes;
	c->image.data = header;
	c->image.entry = header->e_entry;
	c->image.scratchpad_bytes = kernel->scratchpad_bytes;
	c->image.stack_bytes = kernel->stack_bytes;
	c->image.prints = c->format_bytes;
	if (c->image.mode == FERRY_MODE_LOOPS && kernel->launch_flags & FERRY_LAUNCH_SPMD)
		c->image.mode = FERRY_MODE_SPMD;
	c->stored = g_bytes_ref(contents);
	return true;
}

static GBytes *compile(const struct ferry_compiled *c, cl_device_id device,
		       const struct ferry_program *program)
{
	g_autofree char *directory = g_path_get_dirname(program->path);
	struct ferry_options options = ferry_default_options();
	g_autoptr(GError) error = NULL;
	GBytes *image;

	options.kernel = c->kernel->name;
	options.mode = c->image.mode;
	options.small_buffers = c->small_buffers;
	options.directory = directory;
	memcpy(options.local_size, c->local_size, sizeof(options.local_size));
	image = ferry_compile(ferry_target_of(device), program->linked, &options, &error);
	if (!image)
		fprintf(stderr, "ferry: %s\n", error->message);
	return image;
}

static bool load_or_compile(struct ferry_compiled *c, cl_device_id device,
			    const struct ferry_program *program)
{
	/* A kernel's name may be longer than a file's. */
	g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA1, c->kernel->name, -1);
	g_autofree char *path = g_strdup_printf("%s-%s-%d-%d-%zux%zux%zu", program->path, name,
						c->image.mode, c->small_buffers, c->local_size[0],
						c->local_size[1], c->local_size[2]);
	g_autoptr(GBytes) cached = ferry_cache_read(path);
	g_autoptr(GBytes) compiled = NULL;

	if (cached && unpack(c, cached))
		return true;
	compiled = compile(c, device, program);
	if (!compiled)
		return false;
	ferry_cache_write(path, compiled);
	return unpack(c, compiled);
}

static bool has_small_buffers(cl_kernel kernel, const struct pocl_argument *values)
{
	for (unsigned int i = 0; i < kernel->meta->num_args; i++) {
		const struct pocl_argument_info *info = &kernel->meta->arg_info[i];
		bool memory = info->type == POCL_ARG_TYPE_IMAGE ||
			      (info->type == POCL_ARG_TYPE_POINTER && !ARG_IS_LOCAL((*info)));
		cl_mem mem = memory && values[i].value ? *(cl_mem *)values[i].value : NULL;

		if (mem && mem->size > FERRY_SMALL_BUFFER_BYTES)
			return false;
	}
	return true;
}

struct ferry_image *ferry_compiler_get_image(cl_kernel kernel, unsigned int device_i,
					     enum ferry_mode mode, const size_t local_size[3],
					     const struct pocl_argument *values)
{
	static _Atomic(uint64_t) last_id;
	struct ferry_program *program = kernel->program->data[device_i];
	struct ferry_compiled key = { .kernel = kernel->meta, .image.mode = mode }, *c;

	if (mode == FERRY_MODE_LOOPS) {
		memcpy(key.local_size, local_size, sizeof(key.local_size));
		key.small_buffers = has_small_buffers(kernel, values);
	}

	g_mutex_lock(&program->lock);
	c = g_hash_table_lookup(program->images, &key);
	if (!c && load_or_compile(&key, kernel->program->devices[device_i], program)) {
		c = g_memdup2(&key, sizeof(key));
		c->image.id = ++last_id;
		g_hash_table_add(program->images, c);
	}
	g_mutex_unlock(&program->lock);
	return c ? &c->image : NULL;
}

void ferry_compiler_print(const struct ferry_image *image, const void *buffer, size_t size)
{
	const struct ferry_compiled *c = ferry_compiled_of(image);
	struct ferry_print_result result = ferry_print_log(stdout, c->formats, c->format_bytes,
							   buffer, size);

	if (result.lost)
		fprintf(stderr,
			"ferry: kernel '%s': %" G_GUINT64_FORMAT
			" printf calls were lost to a full buffer; enlarge it with FERRY_PRINTF_BUFFER=SIZE\n",
			c->kernel->name, result.lost);
	if (result.corrupt)
		fprintf(stderr,
			"ferry: kernel '%s' overwrote its printf records; 'ferry check' finds the store\n",
			c->kernel->name);
}
