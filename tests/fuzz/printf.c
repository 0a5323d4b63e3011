// SPDX-License-Identifier: MIT
/* Gives the printf decoder a table and a log that are nearly right, or not at all. */
#include <glib.h>

#include "decode.h"
#include "ferry_core.h"
#include "format.h"
#include "fuzz.h"

#define MAX_CALLS 3
#define MAX_ARGUMENTS 4
#define MAX_RECORDS 6

#define PICK(input, ...)   \
	((const char *[]){ \
		__VA_ARGS__ }[take(input, 1) % G_N_ELEMENTS(((const char *[]){ __VA_ARGS__ }))])

static void add_call(struct input *input, GString *table, char *sizes)
{
	size_t count = take(input, 1) % (MAX_ARGUMENTS + 1);

	for (size_t i = 0; i < count; i++) {
		g_string_append(table, PICK(input, "%", "%", "x%", "%%%", "%-+ #0-", "%07", "%.3"));
		g_string_append(table,
				PICK(input, "", "", "", "v2", "v3", "v16", "v5", "99999", "."));
		g_string_append(table, PICK(input, "", "", "hh", "h", "hl", "l"));
		g_string_append_c(table, (char)take_or(input, *PICK(input, "d", "u", "x", "f", "a",
								    "g", "c", "s", "p", "n")));
		sizes[i] = (char)take_or(input,
					 *PICK(input, "\x08", "\x04", "\x20", "\x80", "\xff"));
	}
	sizes[count] = '\0';
	g_string_append_c(table, '\0');
	g_string_append_len(table, sizes, (gssize)strlen(sizes) + 1);
}

static void add_record(struct input *input, GByteArray *log, uint32_t tag, const char *sizes)
{
	struct ferry_record record;
	guint start = log->len;

	g_byte_array_set_size(log, start + sizeof(record));
	for (const unsigned char *size = (const unsigned char *)sizes; *size; size++) {
		for (size_t i = 0; i < ferry_print_slot_bytes(*size); i += FERRY_PRINT_SLOT) {
			uint64_t word = *size == FERRY_PRINT_STRING ? take_or(input, 2) :
								      take(input, 8);

			g_byte_array_append(log, (const guint8 *)&word, sizeof(word));
		}
	}
	g_byte_array_append(log, (const guint8 *)"strings.", FERRY_RECORD_ALIGN);
	record.bytes = take_or(input, log->len - start);
	record.tag = take_or(input, tag);
	memcpy(log->data + start, &record, sizeof(record));
}

/* Exact copies, so that a sanitizer sees any read past an end. */
static void decode(const void *table, size_t table_bytes, const void *log, size_t log_bytes)
{
	g_autofree char *own_table = g_memdup2(table, table_bytes);
	g_autofree void *own_log = g_memdup2(log, log_bytes);
	struct ferry_print_result result;
	char *text;
	size_t bytes;
	FILE *out = open_memstream(&text, &bytes);

	result = ferry_print_log(out, own_table, table_bytes, own_log, log_bytes);
	fclose(out);
	free(text);
	fuzz_check(result.corrupt <= log_bytes / sizeof(struct ferry_record));
	fuzz_check(!bytes || log_bytes >= sizeof(struct ferry_log) + sizeof(struct ferry_record));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GString) table = g_string_new(NULL);
	g_autoptr(GByteArray) log = g_byte_array_new();
	char sizes[MAX_CALLS][MAX_ARGUMENTS + 1];
	struct input input = { data, size };
	struct ferry_log header = { 0 };
	size_t table_bytes, log_bytes;

	for (size_t i = 0; i < MAX_CALLS; i++)
		add_call(&input, table, sizes[i]);
	g_byte_array_set_size(log, sizeof(header));
	for (size_t i = 0; i < MAX_RECORDS; i++)
		add_record(&input, log, i % MAX_CALLS, sizes[i % MAX_CALLS]);
	header.used = take_or(&input, log->len - sizeof(header));
	memcpy(log->data, &header, sizeof(header));

	table_bytes = take_or(&input, table->len);
	log_bytes = take_or(&input, log->len);
	decode(table->str, MIN(table_bytes, table->len), log->data, MIN(log_bytes, log->len));
	decode(table->str, table->len, data, size);
	decode(data, size, log->data, log->len);
	return 0;
}
