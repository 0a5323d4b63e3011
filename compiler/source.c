// SPDX-License-Identifier: MIT
#include "source.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "ir.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/**
 * struct ferry_sources - The files that have been read so far.
 * @copy_prefix: As in &struct ferry_options.
 * @files: A &struct source_file for each DIFile.
 */
struct ferry_sources {
	const char *copy_prefix;
	GHashTable *files;
};

/* @name is as in &struct ferry_line. */
struct source_file {
	char *name;
	GPtrArray *lines;
};

static GPtrArray *split_lines(const char *text)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

	if (g_str_has_prefix(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	while (*text) {
		size_t length = strcspn(text, "\r\n");
		char *line = g_strstrip(g_strndup(text, length));

		/* With this, a line's number no longer tells where its text is. */
		if (g_str_has_prefix(line, "#line")) {
			g_free(line);
			g_ptr_array_set_size(lines, 0);
			break;
		}
		g_ptr_array_add(lines, line);
		text += length;
		text += g_str_has_prefix(text, "\r\n") ? 2 : !!*text;
	}
	return lines;
}

static char *file_path(LLVMMetadataRef file)
{
	unsigned int name_length, directory_length;
	const char *name = LLVMDIFileGetFilename(file, &name_length);
	const char *directory = LLVMDIFileGetDirectory(file, &directory_length);

	if (!directory_length || (name_length && *name == '/'))
		return g_strndup(name ?: "", name_length);
	return g_strdup_printf("%.*s/%.*s", (int)directory_length, directory, (int)name_length,
			       name);
}

char *ferry_source_kept(const char *copy_prefix, const char *path, const char *flags)
{
	g_autofree char *directory = g_path_get_dirname(path), *name = g_path_get_basename(path);

	if (!copy_prefix || !g_str_has_prefix(name, copy_prefix))
		return NULL;
	return g_build_filename(directory, flags, NULL);
}

static struct source_file *read_file(const struct ferry_sources *sources, LLVMMetadataRef location,
				     LLVMMetadataRef file)
{
	struct source_file *source = g_new(struct source_file, 1);
	g_autofree char *path = file_path(file), *text = NULL;
	g_autofree char *flags = llvm_debug_flags(location);
	char *kept = ferry_source_kept(sources->copy_prefix, path, flags);

	source->name = g_path_get_basename(path);
	if (kept) {
		*source->name = '\0';
		g_free(path);
		path = kept;
	}
	if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
		g_file_get_contents(path, &text, NULL, NULL);
	source->lines = split_lines(text ?: "");
	return source;
}

static void free_file(void *data)
{
	struct source_file *source = data;

	g_ptr_array_unref(source->lines);
	g_free(source->name);
	g_free(source);
}

struct ferry_sources *ferry_sources_new(const struct ferry_unit *u)
{
	struct ferry_sources *sources = g_new(struct ferry_sources, 1);

	sources->copy_prefix = u->options->copy_prefix;
	sources->files = ir_map_new(free_file);
	return sources;
}

void ferry_sources_free(struct ferry_sources *sources)
{
	g_hash_table_unref(sources->files);
	g_free(sources);
}

struct ferry_line ferry_source_line(struct ferry_sources *sources, LLVMMetadataRef location)
{
	LLVMMetadataRef file = location ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) :
					  NULL;
	struct ferry_line line = { "", "", 0 };
	struct source_file *source;

	if (!file)
		return line;
	source = g_hash_table_lookup(sources->files, file);
	if (!source) {
		source = read_file(sources, location, file);
		g_hash_table_insert(sources->files, file, source);
	}
	line.file = source->name;
	line.number = LLVMDILocationGetLine(location);
	if (line.number && line.number <= source->lines->len)
		line.text = source->lines->pdata[line.number - 1];
	return line;
}
