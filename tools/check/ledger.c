// SPDX-License-Identifier: MIT
#include "ledger.h"

#include "accel_check.h"

/**
 * struct reader - A ledger that is being read.
 * @verdict: The result so far.
 * @seen: The keys of its findings, and its gaps.
 * @running: For each kernel, how many more launches have begun than ended.
 */
struct reader {
	struct verdict verdict;
	GHashTable *seen;
	GHashTable *running;
};

/* Takes @sentence. */
static void add_gap(struct reader *reader, char *sentence)
{
	if (!g_hash_table_contains(reader->seen, sentence))
		g_ptr_array_add(reader->verdict.gaps, g_utf8_make_valid(sentence, -1));
	g_hash_table_add(reader->seen, sentence);
}

/* What makes two processes' findings the same one. */
static char *key_of(json_object *finding)
{
	static const char *const fields[] = { "kind", "kernel",	      "file",	     "line",
					      "text", "related_file", "related_line" };
	GString *key = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		g_string_append_printf(key, "%s\n", finding_text(finding, fields[i]) ?: "");
	return g_string_free(key, false);
}

static bool add_finding(struct reader *reader, const char *line)
{
	json_object *finding = json_tokener_parse(line);
	bool valid = finding && finding_text(finding, "kind") && finding_text(finding, "kernel");

	if (valid && g_hash_table_add(reader->seen, key_of(finding)))
		g_ptr_array_add(reader->verdict.findings, finding);
	else
		json_object_put(finding);
	return valid;
}

static void count_launch(struct reader *reader, const char *kernel, int change)
{
	gssize count = (gssize)GPOINTER_TO_SIZE(g_hash_table_lookup(reader->running, kernel));

	g_hash_table_insert(reader->running, g_strdup(kernel), GSIZE_TO_POINTER(count + change));
}

static bool read_line(struct reader *reader, const char *line)
{
	switch (*line) {
	case CHECK_ENTRY_FINDING:
		return add_finding(reader, line);
	case CHECK_ENTRY_BEGUN:
		reader->verdict.launches++;
		count_launch(reader, line + 1, 1);
		return true;
	case CHECK_ENTRY_ENDED:
		count_launch(reader, line + 1, -1);
		return true;
	case CHECK_ENTRY_LEFT_OUT:
		reader->verdict.left_out++;
		return true;
	case CHECK_ENTRY_GAP:
		add_gap(reader, g_strdup(line + 1));
		return true;
	default:
		return !*line;
	}
}

struct verdict ledger_read(const char *text)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable)
		running = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct reader reader = { { g_ptr_array_new(), g_ptr_array_new() }, seen, running };
	void *kernel, *count;
	GHashTableIter each;

	while (*text) {
		g_autofree char *line = g_strndup(text, strcspn(text, "\n"));

		if (!read_line(&reader, line))
			add_gap(&reader, g_strdup("a record of the checker's is damaged"));
		text += strlen(line);
		text += *text == '\n';
	}

	g_hash_table_iter_init(&each, running);
	while (g_hash_table_iter_next(&each, &kernel, &count))
		if (count)
			add_gap(&reader,
				g_strdup_printf(
					"kernel '%s': a launch did not end before the program did, or its findings were lost",
					(char *)kernel));
	return reader.verdict;
}
