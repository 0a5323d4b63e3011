// SPDX-License-Identifier: MIT
/*
 * For "ferry debug": a file in which gdb can show a program's source. clCreateProgramWithSource()
 * takes only text. If that is all of a file near at hand, gdb gets that file, so that its name
 * works in a breakpoint. Otherwise it gets a copy in the kernel cache.
 */
#include "debug.h"

#include <glib/gstdio.h>
#include <string.h>

#include "cache.h"
#include "compiler.h"
#include "pocl_cache.h"

/* The current directory may be the root. */
#define MAX_SEARCHED_FILES 20000

/* A program that reads a file as text may drop a byte order mark, and a CR from each line. */
static char *normalised(const char *text)
{
	GString *plain = g_string_new(text);

	g_string_replace(plain, "\xef\xbb\xbf", "", 1);
	g_string_replace(plain, "\r\n", "\n", 0);
	return g_string_free(plain, false);
}

static bool holds(const char *path, const char *source)
{
	g_autofree char *text = NULL, *plain = NULL;
	GStatBuf file;

	if (g_stat(path, &file) || !S_ISREG(file.st_mode) ||
	    (size_t)file.st_size > 3 * strlen(source) ||
	    !g_file_get_contents(path, &text, NULL, NULL))
		return false;
	plain = normalised(text);
	return !strcmp(plain, source);
}

/* Look at the .cl files in @directories and below them, the nearest first. This empties the queue. */
static char *search(GQueue *directories, const char *source)
{
	unsigned int left = MAX_SEARCHED_FILES;
	char *found = NULL;

	while (!g_queue_is_empty(directories)) {
		g_autofree char *directory = g_queue_pop_head(directories);
		g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
		const char *name;

		while (listing && !found && left && (name = g_dir_read_name(listing))) {
			g_autofree char *path = g_canonicalize_filename(name, directory);
			GStatBuf file;

			left--;
			if (g_str_has_suffix(name, ".cl") && holds(path, source))
				found = g_steal_pointer(&path);
			else if (*name != '.' && !g_lstat(path, &file) && S_ISDIR(file.st_mode))
				g_queue_push_tail(directories, g_steal_pointer(&path));
		}
	}
	return found;
}

/* Look at the program's arguments, then around the current directory and the program. */
static char *find_original(const char *text)
{
	g_autofree char *source = normalised(text), *words = NULL;
	GQueue directories = G_QUEUE_INIT;
	gsize bytes = 0;

	g_file_get_contents("/proc/self/cmdline", &words, &bytes, NULL);
	for (gsize at = 0; at < bytes; at += strlen(words + at) + 1) {
		if (holds(words + at, source))
			return g_canonicalize_filename(words + at, NULL);
	}

	g_queue_push_tail(&directories, g_get_current_dir());
	/* A script is an argument of its interpreter, and a likelier place, so go backwards. */
	for (gsize at = 0; at < bytes; at += strlen(words + at) + 1) {
		g_autofree char *path = g_canonicalize_filename(words + at, NULL);

		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			g_queue_push_nth(&directories, g_path_get_dirname(path), 1);
	}
	return search(&directories, source);
}

char *ferry_debug_show_source(const char *kept)
{
	g_autofree char *base = g_path_get_basename(kept);
	g_autofree char *name = g_strconcat(base, ".d/" FERRY_PROGRAM_FILE, NULL);
	g_autofree char *text = NULL;
	char *original;

	if (!g_file_get_contents(kept, &text, NULL, NULL))
		return NULL;
	original = find_original(text);
	if (original)
		return original;
	ferry_cache_write_text(name, text);
	return g_build_filename(pocl_cache_get_topdir(), name, NULL);
}
