// SPDX-License-Identifier: MIT
/* For the "lines" pass: gathers one kernel's part of the section that ferry_lines.h describes. */
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "lines.h"
#include "source.h"

/* A generated source may be all on one line. */
#define MAX_TEXT_BYTES 200

static uint32_t add_string(struct ferry_line_table *table, const char *string)
{
	void *offset;

	if (!g_hash_table_lookup_extended(table->offsets, string, NULL, &offset)) {
		offset = GUINT_TO_POINTER(table->strings->len);
		g_hash_table_insert(table->offsets, g_strdup(string), offset);
		g_string_append_len(table->strings, string, (gssize)strlen(string) + 1);
	}
	return GPOINTER_TO_UINT(offset);
}

static uint32_t add_text(struct ferry_line_table *table, const char *text)
{
	g_autofree char *cut = NULL;
	const char *end;

	if (strnlen(text, MAX_TEXT_BYTES + 1) <= MAX_TEXT_BYTES)
		return add_string(table, text);
	end = g_utf8_find_prev_char(text, text + MAX_TEXT_BYTES) ?: text;
	cut = g_strdup_printf("%.*s...", (int)(end - text), text);
	return add_string(table, cut);
}

void ferry_line_table_init(struct ferry_line_table *table, struct ferry_unit *u)
{
	*table = (struct ferry_line_table){
		.u = u,
		.sources = ferry_sources_new(u),
		.records = g_array_new(false, false, sizeof(struct ferry_line_record)),
		.numbers = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
						 (GDestroyNotify)g_bytes_unref, NULL),
		.located = ir_map_new(NULL),
		.strings = g_string_new(NULL),
		.offsets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	/* So a field that is left zero names nothing. */
	add_string(table, "");
}

void ferry_line_table_clear(struct ferry_line_table *table)
{
	ferry_sources_free(table->sources);
	g_array_unref(table->records);
	g_hash_table_unref(table->numbers);
	g_hash_table_unref(table->located);
	g_string_free(table->strings, true);
	g_hash_table_unref(table->offsets);
}

uint32_t ferry_line_table_add(struct ferry_line_table *table, struct ferry_line_record record)
{
	g_autoptr(GBytes) key = g_bytes_new(&record, sizeof(record));
	uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(table->numbers, key));

	if (number)
		return number;
	g_array_append_val(table->records, record);
	g_hash_table_insert(table->numbers, g_steal_pointer(&key),
			    GUINT_TO_POINTER(table->records->len));
	return table->records->len;
}

uint32_t ferry_line_table_locate(struct ferry_line_table *table, LLVMMetadataRef location)
{
	uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(table->located, location));
	struct ferry_line_record record = { 0 };
	struct ferry_line line;

	if (number || !location)
		return number;
	record.caller = ferry_line_table_locate(table, LLVMDILocationGetInlinedAt(location));
	line = ferry_source_line(table->sources, location);
	record.number = line.number;
	record.file = add_string(table, line.file);
	record.text = add_text(table, line.text);
	record.reads = ferry_only_object(table->u, location, FERRY_USE_READ);
	record.writes = ferry_only_object(table->u, location, FERRY_USE_WRITE);
	record.copies = ferry_only_object(table->u, location, FERRY_USE_COPY);

	/* LLVM gives line 0 to a call that it has merged from two. */
	number = line.number ? ferry_line_table_add(table, record) : record.caller;
	g_hash_table_insert(table->located, location, GUINT_TO_POINTER(number));
	return number;
}

static void append_bytes(GString *assembly, const void *data, size_t size)
{
	for (const unsigned char *byte = data; size; byte++, size--) {
		if (g_ascii_isalnum(*byte) || *byte == ' ') {
			g_string_append_c(assembly, (char)*byte);
			continue;
		}
		g_string_append_c(assembly, '\\');
		for (int shift = 6; shift >= 0; shift -= 3)
			g_string_append_c(assembly, (char)('0' + (*byte >> shift & 7)));
	}
}

/* As assembly, because LLVM has every variable loaded, whatever its section. */
void ferry_line_table_write(struct ferry_line_table *table)
{
	struct ferry_unit *u = table->u;
	g_autofree struct ferry_object_record *objects = g_new0(struct ferry_object_record,
								u->objects->len);
	g_autoptr(GString) assembly = g_string_new(".pushsection " FERRY_LINES_SECTION
						   ",\"\",%progbits\n.ascii \"");
	struct ferry_lines head = {
		.version = FERRY_LINES_VERSION,
		.kernel = add_string(table, u->name),
		.lines = table->records->len,
		.objects = u->objects->len,
	};

	for (guint i = 0; i < u->objects->len; i++) {
		const struct ferry_object *object = ferry_object_at(u, i);

		objects[i].name = add_string(table, object->name);
		if (object->argument || !object->is_local)
			continue;
		objects[i].offset = MIN(object->offset, UINT32_MAX);
		objects[i].bytes = MIN(LLVMConstIntGetZExtValue(object->bytes), UINT32_MAX);
	}
	head.string_bytes = table->strings->len;

	append_bytes(assembly, &head, sizeof(head));
	append_bytes(assembly, table->records->data, head.lines * sizeof(struct ferry_line_record));
	append_bytes(assembly, objects, head.objects * sizeof(*objects));
	append_bytes(assembly, table->strings->str, head.string_bytes);
	g_string_append(assembly, "\"\n.popsection\n");
	LLVMAppendModuleInlineAsm(u->module, assembly->str, assembly->len);
}
