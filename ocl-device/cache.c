// SPDX-License-Identifier: MIT
/* Ferry's files in PoCL's kernel cache, which may be damaged, read-only or full. */
#include "cache.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "pocl_cache.h"

/* A file ends with a SHA-1 digest of its name and its contents. */
#define DIGEST_BYTES 20

/* Ample for the object file and the image of one kernel. */
#define SCRATCH_BYTES (16 << 20)

static void compute_digest(const char *path, const void *data, size_t size, guint8 *digest)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
	g_autofree char *name = g_path_get_basename(path);
	gsize length = DIGEST_BYTES;

	g_checksum_update(sum, (const guchar *)name, -1);
	g_checksum_update(sum, data, size);
	g_checksum_get_digest(sum, digest, &length);
}

GBytes *ferry_cache_read(const char *path)
{
	g_autofree char *data = NULL;
	guint8 digest[DIGEST_BYTES];
	gsize size;

	if (!g_file_get_contents(path, &data, &size, NULL) || size < DIGEST_BYTES)
		return NULL;
	size -= DIGEST_BYTES;
	compute_digest(path, data, size, digest);
	if (memcmp(digest, data + size, DIGEST_BYTES) != 0)
		return NULL;
	return g_bytes_new_take(g_steal_pointer(&data), size);
}

static void warn_once(const char *reason)
{
	static bool warned;

	if (!__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
		fprintf(stderr,
			"ferry: warning: cannot write to the kernel cache %s: %s. Each run will compile its kernels again; POCL_CACHE_DIR can name another folder.\n",
			pocl_cache_get_topdir(), reason);
}

static void store(const char *path, const void *data, size_t size, int mode)
{
	g_autofree char *directory = g_path_get_dirname(path);

	/* GLib's own message would name a temporary file. */
	if (g_mkdir_with_parents(directory, 0700) ||
	    !g_file_set_contents_full(
		    path, data, size,
		    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, mode, NULL))
		warn_once(g_strerror(errno));
}

void ferry_cache_write(const char *path, GBytes *contents)
{
	size_t size = g_bytes_get_size(contents);
	g_autofree guint8 *file = g_malloc(size + DIGEST_BYTES);

	memcpy(file, g_bytes_get_data(contents, NULL), size);
	compute_digest(path, file, size, file + size);
	store(path, file, size + DIGEST_BYTES, 0666);
}

void ferry_cache_write_text(const char *name, const char *text)
{
	g_autofree char *path = g_build_filename(pocl_cache_get_topdir(), name, NULL);
	g_autofree char *known = NULL;

	if (!g_file_get_contents(path, &known, NULL, NULL) || strcmp(known, text) != 0)
		store(path, text, strlen(text), 0600);
}

static bool has_room(const char *directory)
{
	struct statvfs disk;

	return !access(directory, W_OK | X_OK) && !statvfs(directory, &disk) &&
	       disk.f_bavail * disk.f_frsize >= SCRATCH_BYTES;
}

const char *ferry_cache_scratch_directory(void)
{
	const char *const choices[] = { g_get_tmp_dir(), "/dev/shm", pocl_cache_get_topdir() };

	for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
		if (has_room(choices[i]))
			return choices[i];
	}
	return choices[0];
}
