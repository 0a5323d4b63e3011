// SPDX-License-Identifier: MIT
/* "ferry check". The OpenCL device prints each finding as it comes; this sums them up. */
#include <json-c/json.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "ferry.h"
#include "ferry_check.h"

#define STATUS_FOUND 1

/* A checked work-group takes many times as long, and the watchdog counts whole ones. */
#define CHECK_TIMEOUT "120"

static const char *json_path;
static char *log_path;

static const struct command_option options[] = {
	{ "json", 0, "FILE", "also write the findings there, one JSON object a line",
	  .text = &json_path },
	{}
};

static void remove_log(void)
{
	if (log_path)
		unlink(log_path);
	g_clear_pointer(&log_path, g_free);
}

static void create_log(void)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *path = NULL;
	int fd = g_file_open_tmp("ferry-check-XXXXXX", &path, &error);

	if (fd < 0)
		fail("%s; set TMPDIR to a directory that you can write", error->message);
	close(fd);
	/* The program may change its directory. */
	log_path = g_canonicalize_filename(path, NULL);
	atexit(remove_log);
}

/* What makes two processes' findings the same one; NULL for a line that is no finding. */
static char *key_of(const char *line)
{
	static const char *const fields[] = { "kind", "kernel",	      "file",	     "line",
					      "text", "related_file", "related_line" };
	json_object *finding = json_tokener_parse(line);
	GString *key;

	if (!finding)
		return NULL;
	key = g_string_new(NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		g_string_append_printf(key, "%s,",
				       json_object_to_json_string(
					       json_object_object_get(finding, fields[i])));
	json_object_put(finding);
	return g_string_free(key, false);
}

/* Return the number of findings, and write them to @json unless that is NULL. */
static unsigned int gather_findings(FILE *json)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GError) error = NULL;
	g_autofree char *log = NULL;
	g_auto(GStrv) lines = NULL;

	if (!g_file_get_contents(log_path, &log, NULL, &error))
		fail("cannot read the findings: %s", error->message);
	lines = g_strsplit(log, "\n", 0);
	for (char **line = lines; *line; line++) {
		char *key = key_of(*line);

		if (key && g_hash_table_add(seen, key) && json)
			fprintf(json, "%s\n", *line);
	}
	return g_hash_table_size(seen);
}

static int check(char **argv)
{
	FILE *json = json_path ? fopen(json_path, "we") : NULL;
	unsigned int found;
	int status;

	if (json_path && !json)
		fail("cannot write '%s': %s", json_path, strerror(errno));
	create_log();
	setenv(FERRY_CHECK_VARIABLE, log_path, true);
	setenv("FERRY_TIMEOUT", CHECK_TIMEOUT, false);

	status = program_run(argv);
	found = gather_findings(json);
	remove_log();
	if (json && (ferror(json) | fclose(json)))
		fail("cannot write '%s': %s", json_path, strerror(errno));

	if (found) {
		fprintf(stderr, "ferry: %u finding%s\n", found, found == 1 ? "" : "s");
		if (!status)
			return STATUS_FOUND;
	} else {
		fprintf(stderr, "ferry: no findings%s\n", status ? ", but the program failed" : "");
	}
	program_exit(status);
}

const struct command check_command = {
	.name = "check",
	.usage = "[OPTIONS] [--json FILE] -- PROGRAM [ARGUMENT]...",
	.summary = "run a program, and report misuse of copies and barriers in its kernels",
	.options = options,
	.run = check,
};
