// SPDX-License-Identifier: MIT
/* The traced program could write anything in its records. */
#include "kernels.h"

#include <inttypes.h>
#include <string.h>

char *clean_text(const char *text, size_t size)
{
	g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, size));
	GString *clean = g_string_new("");

	for (const char *c = valid; *c; c = g_utf8_next_char(c)) {
		gunichar character = g_utf8_get_char(c);

		if (!g_unichar_isprint(character))
			character = character == '\t' ? ' ' : '?';
		g_string_append_unichar(clean, character);
	}
	return g_string_free(clean, false);
}

static void line_free(void *data)
{
	struct line *line = data;

	g_free(line->file);
	g_free(line->text);
	g_free(line);
}

static void kernel_free(void *data)
{
	struct kernel *kernel = data;

	g_ptr_array_unref(kernel->lines);
	g_free(kernel->options);
	g_free(kernel->label);
	g_free(kernel->name);
	g_free(kernel->key);
	g_free(kernel);
}

static struct kernel *kernel_new(const struct trace_kernel *record, const struct trace_build *build,
				 bool is_rest)
{
	struct kernel *kernel = g_new0(struct kernel, 1);
	const char *name = *record->name ? record->name : "(unnamed)";

	kernel->name = clean_text(is_rest ? "(other kernels)" : name, TRACE_NAME_SIZE);
	kernel->options = g_strstrip(clean_text(build->options, TRACE_OPTIONS_SIZE));
	kernel->key = g_strdup_printf("%s\n%s\n%" PRIx64, kernel->name, kernel->options,
				      build->hash);
	kernel->is_timed = (build->hash & TRACE_BUILD_TIMED) || build->chip.time_ns;
	kernel->lines = g_ptr_array_new_with_free_func(line_free);
	return kernel;
}

static void add_record(struct kernel *kernel, const struct trace_kernel *record,
		       const struct trace_build *build)
{
	kernel->launches += record->launches;
	kernel->time_ns += record->time_ns;
	trace_add_totals(&kernel->totals, &record->totals);
	trace_add_result(&kernel->chip, &build->chip);
	kernel->scratchpad_bytes = MAX(kernel->scratchpad_bytes, build->scratchpad_bytes);
	for (size_t i = 0; i < TRACE_SWEEP_VALUES; i++)
		kernel->swept_ns[i] += build->swept_ns[i];
}

/* A kernel has its lines once for each process and each local size. */
static void read_lines(const struct trace_file *file, struct kernel *const *by_slot)
{
	g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (size_t i = 0; i < MIN(file->line_count, TRACE_LINES); i++) {
		const struct trace_line *record = &file->lines[i];
		struct kernel *kernel = record->kernel < TRACE_KERNELS - 1 ?
						by_slot[record->kernel] :
						NULL;
		g_autofree char *key = NULL;
		struct line *line;

		if (!kernel || !record->time_ns)
			continue;
		key = g_strdup_printf("%p %u %.*s", kernel, record->number,
				      (int)sizeof(record->file), record->file);
		line = g_hash_table_lookup(known, key);
		if (!line) {
			line = g_new0(struct line, 1);
			line->file = clean_text(record->file, sizeof(record->file));
			line->text = clean_text(record->text, sizeof(record->text));
			line->number = record->number;
			g_ptr_array_add(kernel->lines, line);
			g_hash_table_insert(known, g_steal_pointer(&key), line);
		}
		line->time_ns += record->time_ns;
	}
}

static int line_order(const void *left, const void *right)
{
	const struct line *a = *(struct line *const *)left, *b = *(struct line *const *)right;

	return ORDER(b->time_ns, a->time_ns) ?: ORDER(a->number, b->number);
}

/* The lines that the file had no room for become one, so that all still add up. */
static void finish_lines(void *data, void *unused)
{
	struct kernel *kernel = data;
	uint64_t sum = 0;

	for (guint i = 0; i < kernel->lines->len; i++)
		sum += ((struct line *)kernel->lines->pdata[i])->time_ns;
	if (kernel->is_timed && sum < kernel->totals.group_ns) {
		const struct line rest = { g_strdup(""), g_strdup("(other lines)"), 0,
					   kernel->totals.group_ns - sum };

		g_ptr_array_add(kernel->lines, g_memdup2(&rest, sizeof(rest)));
	}
	g_ptr_array_sort(kernel->lines, line_order);
}

static int kernel_order(const void *left, const void *right)
{
	const struct kernel *a = *(struct kernel *const *)left, *b = *(struct kernel *const *)right;

	return ORDER(b->time_ns, a->time_ns) ?: strcmp(a->key, b->key);
}

GPtrArray *kernels_read(const struct trace_file *file, struct kernel *by_slot[TRACE_KERNELS])
{
	g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *kernels = g_ptr_array_new_with_free_func(kernel_free);

	for (size_t slot = 0; slot < TRACE_KERNELS; slot++) {
		struct kernel *kernel;

		by_slot[slot] = NULL;
		if (!file->kernels[slot].launches)
			continue;
		kernel = kernel_new(&file->kernels[slot], &file->builds[slot],
				    slot == TRACE_KERNELS - 1);
		by_slot[slot] = g_hash_table_lookup(by_key, kernel->key) ?: kernel;
		if (by_slot[slot] == kernel) {
			g_hash_table_insert(by_key, kernel->key, kernel);
			g_ptr_array_add(kernels, kernel);
		} else {
			kernel_free(kernel);
		}
		add_record(by_slot[slot], &file->kernels[slot], &file->builds[slot]);
	}
	read_lines(file, by_slot);
	g_ptr_array_foreach(kernels, finish_lines, NULL);
	g_ptr_array_sort(kernels, kernel_order);
	kernels_label(kernels);
	return kernels;
}

/* The options as words, with "-D NAME" as one. */
static GStrv words_of(const struct kernel *kernel)
{
	g_autoptr(GString) options = g_string_new(kernel->options);

	g_string_replace(options, "-D ", "-D", 0);
	g_string_replace(options, "-I ", "-I", 0);
	return g_strsplit(options->str, " ", 0);
}

/* Of the options of builds with one name, a label has those that not all of them have. */
static void label_builds(void *name, void *data, void *unused)
{
	g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	GPtrArray *builds = data;

	for (guint i = 0; i < builds->len; i++) {
		g_auto(GStrv) words = words_of(builds->pdata[i]);

		for (char **word = words; *word; word++)
			g_hash_table_insert(
				uses, g_strdup(*word),
				GUINT_TO_POINTER(
					GPOINTER_TO_UINT(g_hash_table_lookup(uses, *word)) + 1));
	}
	for (guint i = 0; i < builds->len; i++) {
		struct kernel *kernel = builds->pdata[i];
		g_auto(GStrv) words = words_of(kernel);
		GString *label = g_string_new(name);
		guint alike;

		for (char **word = words; *word; word++) {
			if (**word &&
			    GPOINTER_TO_UINT(g_hash_table_lookup(uses, *word)) % builds->len)
				g_string_append_printf(label, " %s", *word);
		}
		/* Programs with the same options can still have different sources. */
		alike = GPOINTER_TO_UINT(g_hash_table_lookup(labels, label->str)) + 1;
		g_hash_table_insert(labels, g_strdup(label->str), GUINT_TO_POINTER(alike));
		if (alike > 1)
			g_string_append_printf(label, " #%u", alike);
		g_free(kernel->label);
		kernel->label = g_string_free(label, false);
	}
}

void kernels_label(GPtrArray *kernels)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
							      (GDestroyNotify)g_ptr_array_unref);

	for (guint i = 0; i < kernels->len; i++) {
		struct kernel *kernel = kernels->pdata[i];

		if (!g_hash_table_contains(by_name, kernel->name))
			g_hash_table_insert(by_name, kernel->name, g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(by_name, kernel->name), kernel);
	}
	g_hash_table_foreach(by_name, label_builds, NULL);
}
