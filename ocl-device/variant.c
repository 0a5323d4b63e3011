// SPDX-License-Identifier: MIT
/*
 * Decides how far a kernel is specialised for a launch. Most kernels meet one or two local sizes
 * and formats, and get the fastest code for each. One that meets many shares a general image.
 */
#include "variant.h"

#include <string.h>

/* This has every launch specialised at once, as a program that compares their speeds needs. */
#define ALWAYS_VARIABLE "FERRY_ALWAYS_SPECIALISE"

/* A kernel's first local sizes, and its first sets of formats, get their own images at once. */
#define OWN_IMAGES 2

/* A later one gets its own after 16 launches, each of which asks for its image twice. */
#define SHARED_REQUESTS 32

/* Code for any size widens only along the first dimension, and only by whole vectors. */
#define LEAST_SHARED_ROW 16
#define LEAST_WIDENED_GROUP 4

/**
 * struct history - What one kernel has been launched with.
 * @sizes: For each local size, as GBytes, how many more requests the general image is to serve.
 * @formats: The same for each &ferry_variant.known.
 */
struct history {
	GHashTable *sizes;
	GHashTable *formats;
};

guint ferry_variant_hash(const void *variant)
{
	const struct ferry_variant *v = variant;

	return g_direct_hash(v->kernel) + v->local_size[0] * 4099 + v->local_size[1] * 67 +
	       v->local_size[2] + (v->known ? g_bytes_hash(v->known) : 0);
}

gboolean ferry_variant_equal(const void *first, const void *second)
{
	const struct ferry_variant *a = first, *b = second;

	return a->kernel == b->kernel && a->small_buffers == b->small_buffers &&
	       a->non_uniform == b->non_uniform &&
	       !memcmp(a->local_size, b->local_size, sizeof(a->local_size)) &&
	       (a->known && b->known ? g_bytes_equal(a->known, b->known) : a->known == b->known);
}

static void free_history(void *data)
{
	struct history *history = data;

	g_hash_table_unref(history->sizes);
	g_hash_table_unref(history->formats);
	g_free(history);
}

GHashTable *ferry_history_table_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, free_history);
}

static GHashTable *new_bytes_table(void)
{
	return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
				     NULL);
}

static struct history *history_of(struct ferry_program *program,
				  const pocl_kernel_metadata_t *kernel)
{
	struct history *history = g_hash_table_lookup(program->histories, kernel);

	if (history)
		return history;
	history = g_new0(struct history, 1);
	history->sizes = new_bytes_table();
	history->formats = new_bytes_table();
	g_hash_table_insert(program->histories, (void *)kernel, history);
	return history;
}

static bool suits_any_size(const struct ferry_program *program, const size_t size[3])
{
	return (size[0] >= LEAST_SHARED_ROW || size[0] * size[1] * size[2] < LEAST_WIDENED_GROUP) &&
	       !ferry_needs_local_size(program->linked);
}

/* Whether @key is new in @seen, and too late to get its own image at once. */
static bool is_late(GHashTable *seen, GBytes *key)
{
	return !g_hash_table_contains(seen, key) && g_hash_table_size(seen) >= OWN_IMAGES &&
	       g_strcmp0(g_getenv(ALWAYS_VARIABLE), "1");
}

/* Counts a request for @key, and returns whether the general image is to serve it. */
static bool shares(GHashTable *seen, GBytes *key, bool starts_sharing)
{
	unsigned int left = starts_sharing ? SHARED_REQUESTS :
					     GPOINTER_TO_UINT(g_hash_table_lookup(seen, key));

	g_hash_table_insert(seen, g_bytes_ref(key), GUINT_TO_POINTER(left ? left - 1 : 0));
	return left;
}

void ferry_variant_generalise(struct ferry_program *program, struct ferry_variant *variant)
{
	g_autoptr(GBytes) size = g_bytes_new(variant->local_size, sizeof(variant->local_size));
	struct history *history = history_of(program, variant->kernel);

	if (variant->known &&
	    shares(history->formats, variant->known, is_late(history->formats, variant->known)))
		variant->known = NULL;
	if (shares(history->sizes, size,
		   is_late(history->sizes, size) && suits_any_size(program, variant->local_size))) {
		memset(variant->local_size, 0, sizeof(variant->local_size));
		variant->non_uniform = 0;
	}
}
