/* SPDX-License-Identifier: MIT */
#ifndef FERRY_CACHE_H
#define FERRY_CACHE_H

#include <glib.h>

/* What ferry_cache_write() stored under @path, or NULL if that is missing or damaged. */
GBytes *ferry_cache_read(const char *path);

/* Neither write can fail: the first one that the cache refuses gives a warning. */
void ferry_cache_write(const char *path, GBytes *contents);

/* Store a plain file at the top of the cache, for others to read. */
void ferry_cache_write_text(const char *name, const char *text);

/* A directory with room for the linker's temporary files. */
const char *ferry_cache_scratch_directory(void);

#endif /* FERRY_CACHE_H */
