// SPDX-License-Identifier: MIT
/* Finding a chip file and reading it. */
#include "chip_file.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <ini.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SHIPPED_DIRECTORY "chips/"
#define SUFFIX ".chip"
#define MAX_KEYS 64

/**
 * struct reader - A chip file that is being read.
 * @spec: Takes its values.
 * @next: The rest of its text.
 * @line: The number of the line that was read last.
 * @keys: How many keys it has set.
 * @first_lines: For each key, the line that set it, or 0.
 * @error: What is wrong with @line. It ends the reading.
 */
struct reader {
	struct ferry_chip_spec *spec;
	const char *next;
	int line;
	int keys;
	int first_lines[MAX_KEYS];
	char *error;
};

char *model_file(const char *name)
{
	const char *slash;
	Dl_info self;
	char *path;

	dladdr((void *)model_file, &self);
	slash = strrchr(self.dli_fname, '/');
	if (asprintf(&path, "%.*s%s", slash ? (int)(slash + 1 - self.dli_fname) : 0, self.dli_fname,
		     name) < 0)
		return NULL;
	return path;
}

/*
 * Hands inih the next line without its comment, which may be of any length, and without its
 * indentation, which inih would take for the continuation of a value.
 */
static char *next_line(char *line, int room, void *data)
{
	struct reader *reader = data;
	const char *start = reader->next + strspn(reader->next, " \t");
	const char *end = start + strcspn(start, "\r\n");
	int length = (int)strcspn(start, "#;\r\n");

	if (!*reader->next || reader->error)
		return NULL;
	reader->line++;
	reader->next = end + (strncmp(end, "\r\n", 2) ? !!*end : 2);
	while (length && strchr(FERRY_BLANKS, start[length - 1]))
		length--;
	if (snprintf(line, room, "%.*s\n", length, start) < room)
		return line;
	config_error(&reader->error, "the line has over %d characters", room - 2);
	return NULL;
}

static int take_value(void *data, const char *section, const char *name, const char *value)
{
	struct reader *reader = data;
	char clean[FERRY_QUANTITY_TEXT], full[2 * FERRY_QUANTITY_TEXT];
	const struct ferry_chip_key *key;
	int *first_line;

	quantity_trim(clean, section);
	snprintf(full, sizeof(full), "%s%s%s", clean, *clean ? "." : "", name);
	key = ferry_chip_find_key(full, &reader->error);
	if (!key)
		return false;
	first_line = &reader->first_lines[key - ferry_chip_keys];
	if (*first_line)
		return config_error(&reader->error, "%s was set on line %d already", key->name,
				    *first_line);
	*first_line = reader->line;
	reader->keys++;
	return ferry_chip_set_key(reader->spec, key, value, &reader->error) ||
	       config_prefix_error(&reader->error, key->name);
}

static bool parse(struct ferry_chip_spec *spec, const char *path, const char *text, char **error)
{
	struct reader reader = { .spec = spec, .next = text };
	int line = ini_parse_stream(next_line, &reader, take_value, &reader);
	bool valid = !line && !reader.error;

	if (line && (line != reader.line || !reader.error))
		config_error(error, "%s:%d: expected [SECTION] or KEY=VALUE", path, line);
	else if (!valid)
		config_error(error, "%s:%d: %s", path, reader.line, reader.error);
	else if (!reader.keys)
		valid = config_error(error, "'%s' is no chip file: it sets no key", path);
	free(reader.error);
	return valid;
}

static bool read_stream(struct ferry_chip_spec *spec, const char *path, FILE *file, char **error)
{
	char *text = calloc(1, FERRY_MAX_CHIP_FILE_BYTES + 2);
	size_t size = text ? fread(text, 1, FERRY_MAX_CHIP_FILE_BYTES + 1, file) : 0;
	bool valid = false;

	if (!text || ferror(file))
		config_error(error, "cannot read the chip file '%s': %s", path, strerror(errno));
	else if (size > FERRY_MAX_CHIP_FILE_BYTES)
		config_error(error, "'%s' is no chip file: it has over %u bytes", path,
			     FERRY_MAX_CHIP_FILE_BYTES);
	else if (strlen(text) != size)
		config_error(error, "'%s' holds NUL bytes; save it as UTF-8 text, not UTF-16",
			     path);
	else
		valid = parse(spec, path, text, error);
	free(text);
	return valid;
}

static int stem_length(const char *path)
{
	const char *name = basename(path);
	size_t length = strlen(name);

	if (length > strlen(SUFFIX) && !strcmp(name + length - strlen(SUFFIX), SUFFIX))
		length -= strlen(SUFFIX);
	return (int)length;
}

/* Opens the shipped file of this name. If there is none, @names lists those that there are. */
static FILE *open_shipped(const char *chip, char *names, size_t room)
{
	char *directory = model_file(SHIPPED_DIRECTORY);
	struct dirent **entries = NULL;
	int count = directory ? scandir(directory, &entries, NULL, alphasort) : 0;
	FILE *file = NULL;

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		int length = stem_length(name);
		size_t used = strlen(names);
		char path[PATH_MAX];

		snprintf(path, sizeof(path), "%s%s", directory, name);
		if (!file && length == stem_length(chip) && !strncasecmp(name, chip, length))
			file = fopen(path, "re");
		if (name[length])
			snprintf(names + used, room - used, "%s%.*s", used ? ", " : "", length,
				 name);
		free(entries[i]);
	}
	free(entries);
	free(directory);
	return file;
}

/* A bare word is a shipped chip's name if there is one, whatever the current directory holds. */
static FILE *open_chip(const char *chip, char **error)
{
	bool may_be_name = !strchr(chip, '/');
	char names[256] = "";
	FILE *file = NULL;

	if (may_be_name && (!strchr(chip, '.') || access(chip, F_OK)))
		file = open_shipped(chip, names, sizeof(names));
	file = file ?: fopen(chip, "re");
	if (!file && may_be_name && errno == ENOENT)
		config_error(error, "there is no chip '%s'; give a file's path, or one of %s", chip,
			     names);
	else if (!file)
		config_error(error, "cannot read the chip file '%s': %s", chip, strerror(errno));
	return file;
}

bool ferry_chip_read(struct ferry_chip_spec *spec, const char *chip, char **error)
{
	FILE *file = open_chip(chip, error);
	char name[FERRY_NAME_SIZE];
	bool valid;

	if (!file)
		return false;
	snprintf(name, sizeof(name), "%.*s", stem_length(chip), basename(chip));
	valid = ferry_chip_set_key(spec, ferry_chip_find_key("chip.name", error), name, error) &&
		read_stream(spec, chip, file, error);
	fclose(file);
	return valid;
}
