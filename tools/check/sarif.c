// SPDX-License-Identifier: MIT
/*
 * Findings as SARIF 2.1.0. An editor needs a path, and OpenCL takes its source as a string. So a
 * line is looked for by its number and its text, in the files below the current directory.
 */
#include <ftw.h>

#include "accel_check.h"
#include "ledger.h"

#define SARIF_VERSION "2.1.0"
#define SARIF_SCHEMA "https://json.schemastore.org/sarif-2.1.0.json"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_VISITS 200000
#define OPEN_DIRECTORIES 16

static GPtrArray *paths;

static int note_path(const char *path, const struct stat *status, int type, struct FTW *place)
{
	static unsigned int visits;

	if (place->level && path[place->base] == '.')
		return FTW_SKIP_SUBTREE;
	if (type == FTW_F && S_ISREG(status->st_mode))
		g_ptr_array_add(paths, g_strdup(path + strlen("./")));
	return ++visits < MAX_VISITS ? FTW_CONTINUE : FTW_STOP;
}

/* The shortest first, since copies of a source lie deeper than it does. */
static int by_length(const void *first, const void *second)
{
	const char *a = *(char *const *)first, *b = *(char *const *)second;

	return (int)strlen(a) - (int)strlen(b) ?: strcmp(a, b);
}

/* A finding's @text is cut short, and has a space or a '?' for each byte that is not printable. */
static bool is_quoted_by(const char *line, const char *text)
{
	for (; *text; line++, text++)
		if (*line != *text && (!*line || g_ascii_isprint(*line) || !strchr(" ?", *text)))
			return false;
	return true;
}

static bool has_line(const char *path, unsigned int number, const char *text)
{
	g_autofree char *contents = NULL;
	g_auto(GStrv) lines = NULL;

	if (!g_file_get_contents(path, &contents, NULL, NULL))
		return false;
	lines = g_strsplit(contents + (g_str_has_prefix(contents, BYTE_ORDER_MARK) ?
					       strlen(BYTE_ORDER_MARK) :
					       0),
			   "\n", 0);
	if (number > g_strv_length(lines))
		return false;
	return is_quoted_by(g_strstrip(lines[number - 1]), text);
}

static bool has_word(const char *path, const char *word)
{
	g_autofree char *quoted = g_regex_escape_string(word, -1), *contents = NULL;
	g_autofree char *pattern = g_strconcat("\\b", quoted, "\\b", NULL);

	return g_file_get_contents(path, &contents, NULL, NULL) &&
	       g_regex_match_simple(pattern, contents, G_REGEX_RAW, 0);
}

/*
 * @name is the last part of the file's name, or NULL for the program's own source. Of files that
 * have the line, one that names the kernel is preferred; a macro may have made its name, though.
 */
static const char *find_path(const char *name, unsigned int line, const char *text,
			     const char *kernel)
{
	const char *first = NULL;

	if (!paths) {
		paths = g_ptr_array_new();
		nftw(".", note_path, OPEN_DIRECTORIES, FTW_PHYS | FTW_ACTIONRETVAL);
		g_ptr_array_sort(paths, by_length);
	}
	for (guint i = 0; text && i < paths->len; i++) {
		const char *path = paths->pdata[i];
		g_autofree char *base = g_path_get_basename(path);

		if (!(name ? !strcmp(base, name) : g_str_has_suffix(base, ".cl")) ||
		    !has_line(path, line, text))
			continue;
		if (has_word(path, kernel))
			return path;
		first = first ?: path;
	}
	return first ?: name;
}

static json_object *add(json_object *parent, const char *key, json_object *child)
{
	if (key)
		json_object_object_add(parent, key, child);
	else
		json_object_array_add(parent, child);
	return child;
}

#define add_object(parent, key) add(parent, key, json_object_new_object())
#define add_array(parent, key) add(parent, key, json_object_new_array())
#define add_text(parent, key, text) add(parent, key, json_object_new_string(text))

static json_object *field_of(json_object *finding, const char *prefix, const char *field)
{
	g_autofree char *key = g_strconcat(prefix, field, NULL);

	return json_object_object_get(finding, key);
}

static void add_location(json_object *locations, json_object *finding, const char *prefix)
{
	const char *text = json_object_get_string(field_of(finding, prefix, "text"));
	int line = json_object_get_int(field_of(finding, prefix, "line"));
	const char *kernel = finding_text(finding, "kernel");
	json_object *location = add_object(locations, NULL), *physical, *region;
	json_object *logical = add_object(add_array(location, "logicalLocations"), NULL);
	g_autofree char *unknown = g_strconcat(kernel, ".cl", NULL), *uri = NULL;
	const char *path;

	add_text(logical, "name", kernel);
	add_text(logical, "kind", "function");
	if (line < 1)
		return;
	path = find_path(json_object_get_string(field_of(finding, prefix, "file")), line, text,
			 kernel);
	uri = g_uri_escape_string(path ?: unknown, "/", false);
	physical = add_object(location, "physicalLocation");
	add_text(add_object(physical, "artifactLocation"), "uri", uri);
	region = add_object(physical, "region");
	add(region, "startLine", json_object_new_int(line));
	if (text)
		add_text(add_object(region, "snippet"), "text", text);
}

static void add_result(json_object *results, json_object *finding)
{
	static const char *const kept[] = { "kernel", "work_group", "work_item", "count" };
	g_autofree char *message = g_strdup_printf("%s. %s", finding_text(finding, "message") ?: "",
						   finding_text(finding, "mend") ?: "");
	json_object *result = add_object(results, NULL), *properties;

	add_text(result, "ruleId", finding_text(finding, "kind"));
	add_text(result, "level", "error");
	add_text(add_object(result, "message"), "text", message);
	add_location(add_array(result, "locations"), finding, "");
	if (finding_text(finding, "related_line"))
		add_location(add_array(result, "relatedLocations"), finding, "related_");
	properties = add_object(result, "properties");
	for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
		add(properties, kept[i], json_object_get(json_object_object_get(finding, kept[i])));
}

static void add_tool(json_object *run)
{
	static const char *const kinds[] = { FERRY_FINDING_NAMES };
	json_object *driver = add_object(add_object(run, "tool"), "driver"), *rules;

	add_text(driver, "name", "ferry check");
	add_text(driver, "version", FERRY_VERSION);
	rules = add_array(driver, "rules");
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		add_text(add_object(rules, NULL), "id", kinds[i]);
}

static void add_invocation(json_object *run, const GPtrArray *gaps)
{
	json_object *invocation = add_object(add_array(run, "invocations"), NULL), *notes;

	add(invocation, "executionSuccessful", json_object_new_boolean(!gaps->len));
	notes = add_array(invocation, "toolExecutionNotifications");
	for (guint i = 0; i < gaps->len; i++) {
		json_object *note = add_object(notes, NULL);

		add_text(note, "level", "error");
		add_text(add_object(note, "message"), "text", gaps->pdata[i]);
	}
}

void sarif_write(FILE *file, const struct verdict *verdict)
{
	json_object *log = json_object_new_object(), *run, *results;

	add_text(log, "$schema", SARIF_SCHEMA);
	add_text(log, "version", SARIF_VERSION);
	run = add_object(add_array(log, "runs"), NULL);
	add_tool(run);
	add_invocation(run, verdict->gaps);
	results = add_array(run, "results");
	for (guint i = 0; i < verdict->findings->len; i++)
		add_result(results, verdict->findings->pdata[i]);
	fprintf(file, "%s\n",
		json_object_to_json_string_ext(log, JSON_C_TO_STRING_PRETTY |
							    JSON_C_TO_STRING_SPACED |
							    JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(log);
}
