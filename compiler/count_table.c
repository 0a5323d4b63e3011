// SPDX-License-Identifier: MIT
/* For the "count" pass: the table that tells the host what a kernel's counters stand for. */
#include <stdlib.h>
#include <string.h>

#include "count.h"
#include "source.h"

/* A longer line is quoted only as far as this. */
#define MAX_QUOTED_BYTES 240

/**
 * struct ferry_terms - A table that is being made.
 * @u: The unit.
 * @sources: The source files.
 * @head: The table's start.
 * @terms: Each &struct ferry_term.
 * @alike: From a term with no times to its index plus 1.
 * @lines: Each &struct ferry_count_line.
 * @indices: From "NUMBER FILE" to a line's index plus 1.
 * @strings: The strings.
 */
struct ferry_terms {
	struct ferry_unit *u;
	struct ferry_sources *sources;
	struct ferry_count_table head;
	GArray *terms;
	GHashTable *alike;
	GArray *lines;
	GHashTable *indices;
	GString *strings;
};

static uint32_t add_string(struct ferry_terms *terms, const char *text, size_t most)
{
	uint32_t offset = terms->strings->len;

	g_string_append_len(terms->strings, text, (gssize)strnlen(text, most));
	g_string_append_c(terms->strings, '\0');
	return offset;
}

uint32_t ferry_terms_line(struct ferry_terms *terms, LLVMMetadataRef location)
{
	struct ferry_line line = ferry_source_line(terms->sources, location);
	g_autofree char *key = g_strdup_printf("%u %s", line.number, line.file);
	struct ferry_count_line record = { .number = line.number };
	guint known = GPOINTER_TO_UINT(g_hash_table_lookup(terms->indices, key));

	if (known)
		return known - 1;
	record.file = add_string(terms, line.file, MAX_QUOTED_BYTES);
	record.text = add_string(terms, line.text, MAX_QUOTED_BYTES);
	g_array_append_val(terms->lines, record);
	g_hash_table_insert(terms->indices, g_steal_pointer(&key),
			    GUINT_TO_POINTER(terms->lines->len));
	return terms->lines->len - 1;
}

uint32_t ferry_terms_line_count(const struct ferry_terms *terms)
{
	return terms->lines->len;
}

struct ferry_terms *ferry_terms_new(struct ferry_unit *u, LLVMMetadataRef kernel_location)
{
	const char *options = u->options->build_options ?: "";
	char *source = kernel_location ? llvm_debug_flags(kernel_location) : NULL;
	g_autofree char *build = g_strdup_printf("%s\n%s\n%x", options, source ?: "", u->code_hash);
	struct ferry_terms *terms = g_new(struct ferry_terms, 1);

	*terms = (struct ferry_terms){
		.u = u,
		.sources = ferry_sources_new(u),
		.head = { .version = FERRY_COUNTS_VERSION, .build = g_str_hash(build) },
		.terms = g_array_new(false, false, sizeof(struct ferry_term)),
		.alike = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
					       (GDestroyNotify)g_bytes_unref, NULL),
		.lines = g_array_new(false, false, sizeof(struct ferry_count_line)),
		.indices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.strings = g_string_new(NULL),
	};
	terms->head.options = add_string(terms, options, SIZE_MAX);
	ferry_terms_line(terms, kernel_location);
	free(source);
	return terms;
}

void ferry_terms_add(struct ferry_terms *terms, struct ferry_term term)
{
	uint32_t times = term.times;
	g_autoptr(GBytes) key = NULL;
	guint known;

	term.times = 0;
	key = g_bytes_new(&term, sizeof(term));
	known = GPOINTER_TO_UINT(g_hash_table_lookup(terms->alike, key));
	if (!known) {
		known = g_array_append_val(terms->terms, term)->len;
		g_hash_table_insert(terms->alike, g_steal_pointer(&key), GUINT_TO_POINTER(known));
	}
	g_array_index(terms->terms, struct ferry_term, known - 1).times += times;
}

void ferry_terms_finish(struct ferry_terms *terms, uint32_t counters)
{
	GString *table = terms->u->count_table;

	while (terms->strings->len % sizeof(uint32_t))
		g_string_append_c(terms->strings, '\0');
	terms->head.counters = counters;
	terms->head.terms = terms->terms->len;
	terms->head.lines = terms->lines->len;
	terms->head.string_bytes = terms->strings->len;

	g_string_append_len(table, (const char *)&terms->head, sizeof(terms->head));
	g_string_append_len(table, terms->terms->data,
			    (gssize)(terms->terms->len * sizeof(struct ferry_term)));
	g_string_append_len(table, terms->lines->data,
			    (gssize)(terms->lines->len * sizeof(struct ferry_count_line)));
	g_string_append_len(table, terms->strings->str, (gssize)terms->strings->len);

	ferry_sources_free(terms->sources);
	g_array_unref(terms->terms);
	g_hash_table_unref(terms->alike);
	g_array_unref(terms->lines);
	g_hash_table_unref(terms->indices);
	g_string_free(terms->strings, true);
	g_free(terms);
}
