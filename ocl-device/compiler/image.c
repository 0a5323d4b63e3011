// SPDX-License-Identifier: MIT
/* Kernel images, kept in memory for a program's life and on disk for the next run. */
#include <elf.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "decode.h"
#include "program.h"

/* Scratchpad, stack, slots, formats, image. The compiler's hash in the name is its version. */
#define STORED_TYPE G_VARIANT_TYPE("(tta(uu)ayay)")

static guint hash_compiled(const void *key)
{
	const struct ferry_compiled *c = key;

	return g_direct_hash(c->kernel) + c->local_size[0] * 4099 + c->local_size[1] * 67 +
	       c->local_size[2];
}

static gboolean same_compiled(const void *first, const void *second)
{
	const struct ferry_compiled *a = first, *b = second;

	return a->kernel == b->kernel && a->image.mode == b->image.mode &&
	       !memcmp(a->local_size, b->local_size, sizeof(a->local_size));
}

static void free_compiled(void *key)
{
	struct ferry_compiled *c = key;

	if (c->image.release)
		c->image.release(&c->image);
	g_variant_unref(c->stored);
	g_free(c);
}

GHashTable *ferry_image_table_new(void)
{
	return g_hash_table_new_full(hash_compiled, same_compiled, free_compiled, NULL);
}

static const void *stored_array(GVariant *stored, size_t index, size_t element_bytes, size_t *count)
{
	g_autoptr(GVariant) array = g_variant_get_child_value(stored, index);

	return g_variant_get_fixed_array(array, count, element_bytes);
}

/* Fills in @c from a file's contents, unless they are damaged. */
static bool unpack(struct ferry_compiled *c, GBytes *contents)
{
	g_autoptr(GVariant) stored = g_variant_new_from_bytes(STORED_TYPE, contents, false);
	Elf64_Ehdr header;
	size_t slots;

	g_variant_get_child(stored, 0, "t", &c->image.scratchpad_bytes);
	g_variant_get_child(stored, 1, "t", &c->image.stack_bytes);
	c->slots = stored_array(stored, 2, sizeof(struct ferry_slot), &slots);
	c->formats = stored_array(stored, 3, 1, &c->format_bytes);
	c->image.data = stored_array(stored, 4, 1, &c->image.size);
	if (slots != c->kernel->num_args || c->image.size < sizeof(header) ||
	    memcmp(c->image.data, ELFMAG, SELFMAG) != 0)
		return false;

	memcpy(&header, c->image.data, sizeof(header));
	c->image.entry = header.e_entry;
	c->image.prints = c->format_bytes;
	c->stored = g_steal_pointer(&stored);
	return true;
}

static GBytes *pack(const struct ferry_unit *u, uint64_t stack_bytes, GBytes *image)
{
	GVariant *fields[] = {
		g_variant_new_uint64(u->scratchpad_bytes),
		g_variant_new_uint64(stack_bytes),
		g_variant_new_fixed_array(G_VARIANT_TYPE("(uu)"), u->slots->data, u->slots->len,
					  sizeof(struct ferry_slot)),
		g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, u->formats->str, u->formats->len, 1),
		g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, image, true),
	};
	g_autoptr(GVariant) stored = g_variant_new_tuple(fields, G_N_ELEMENTS(fields));

	return g_variant_get_data_as_bytes(stored);
}

static GBytes *compile(const struct ferry_compiled *c, cl_device_id device,
		       const char *program_path)
{
	g_autoptr(GBytes) image = NULL;
	GBytes *contents = NULL;
	struct ferry_unit u;
	uint64_t stack_bytes;

	if (ferry_unit_init(&u, device)) {
		u.kernel = c->kernel;
		u.mode = c->image.mode;
		memcpy(u.local_size, c->local_size, sizeof(u.local_size));
		image = ferry_compile_kernel(&u, program_path, &stack_bytes);
	}
	if (image)
		contents = pack(&u, stack_bytes, image);
	else
		fprintf(stderr, "ferry: cannot compile the kernel '%s':\n%s", c->kernel->name,
			u.log->str);
	ferry_unit_clear(&u);
	return contents;
}

static bool load_or_compile(struct ferry_compiled *c, cl_device_id device, const char *program_path)
{
	/* A kernel's name may be longer than a file's. */
	g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA1, c->kernel->name, -1);
	g_autofree char *path = g_strdup_printf("%s-%s-%d-%zux%zux%zu", program_path, name,
						c->image.mode, c->local_size[0], c->local_size[1],
						c->local_size[2]);
	g_autoptr(GBytes) contents = NULL;
	gsize bytes;
	char *data;

	if (g_file_get_contents(path, &data, &bytes, NULL)) {
		g_autoptr(GBytes) cached = g_bytes_new_take(data, bytes);

		if (unpack(c, cached))
			return true;
	}
	contents = compile(c, device, program_path);
	if (!contents)
		return false;

	/* If this fails, the next run compiles the kernel again. */
	g_file_set_contents_full(path, g_bytes_get_data(contents, NULL),
				 (gssize)g_bytes_get_size(contents),
				 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
				 0666, NULL);
	return unpack(c, contents);
}

struct ferry_image *ferry_compiler_get_image(cl_kernel kernel, unsigned int device_i,
					     enum ferry_mode mode, const size_t local_size[3])
{
	static _Atomic(uint64_t) last_id;
	struct ferry_program *program = kernel->program->data[device_i];
	struct ferry_compiled key = { .kernel = kernel->meta, .image.mode = mode }, *c;

	if (mode == FERRY_MODE_LOOPS)
		memcpy(key.local_size, local_size, sizeof(key.local_size));

	g_mutex_lock(&program->lock);
	c = g_hash_table_lookup(program->images, &key);
	if (!c && load_or_compile(&key, kernel->program->devices[device_i], program->path)) {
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
