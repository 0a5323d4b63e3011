// SPDX-License-Identifier: MIT
/* Writes an image's notes: the ABI's version, and the table of its kernels (ferry_kernels.h). */
#include <elf.h>
#include <string.h>

#include "emit.h"
#include "ferry_check.h"
#include "ferry_count.h"
#include "globals.h"
#include "passes.h"

#define NOTE_ALIGN _Alignof(struct ferry_abi_note)

void ferry_table_init(struct ferry_table *table)
{
	table->kernels = g_array_new(false, false, sizeof(struct ferry_kernel_record));
	table->arguments = g_array_new(false, false, sizeof(struct ferry_argument_record));
	table->strings = g_string_new(NULL);
	table->counts = g_string_new(NULL);
}

void ferry_table_clear(struct ferry_table *table)
{
	g_array_unref(table->kernels);
	g_array_unref(table->arguments);
	g_string_free(table->strings, true);
	g_string_free(table->counts, true);
}

static uint32_t add_bytes(struct ferry_table *table, const char *bytes, size_t count)
{
	uint32_t offset = table->strings->len;

	g_string_append_len(table->strings, bytes, (gssize)count);
	return offset;
}

static uint32_t add_string(struct ferry_table *table, const char *string)
{
	return add_bytes(table, string, strlen(string) + 1);
}

void ferry_table_add(struct ferry_table *table, struct ferry_unit *u)
{
	uint64_t stack_bytes = ferry_stack_bound(u);
	struct ferry_kernel_record kernel = {
		.launch_flags = u->non_uniform,
		.local_size = { u->local_size[0], u->local_size[1], u->local_size[2] },
		.stack_bytes = MIN(stack_bytes, UINT32_MAX),
		.item_stack_bytes = MIN(u->item_stack_bytes, UINT32_MAX),
		.scratchpad_bytes = MIN(u->scratchpad_bytes, UINT32_MAX),
		.first_argument = table->arguments->len,
		.arguments = u->arguments->len,
		.format_bytes = u->formats->len,
	};

	kernel.name = add_string(table, u->name);
	kernel.entry = add_string(table, u->entry);
	kernel.formats = add_bytes(table, u->formats->str, u->formats->len);
	if (u->mode != FERRY_MODE_LOOPS)
		kernel.launch_flags |= FERRY_LAUNCH_SPMD;
	if (u->options->flush_denormals)
		kernel.launch_flags |= FERRY_LAUNCH_FLUSH_DENORMALS;
	g_array_append_val(table->kernels, kernel);
	g_string_append_len(table->counts, u->count_table->str, (gssize)u->count_table->len);

	for (guint i = 0; i < u->arguments->len; i++) {
		struct ferry_argument_record argument = ferry_argument_at(u, i)->record;

		argument.name = add_string(table, ferry_argument_at(u, i)->name);
		g_array_append_val(table->arguments, argument);
	}
}

static void append_array(GString *bytes, GArray *array)
{
	g_string_append_len(bytes, array->data, array->len * g_array_get_element_size(array));
}

static GString *table_bytes(struct ferry_table *table, const char *cpu)
{
	struct ferry_kernel_table header = {
		.version = FERRY_KERNELS_VERSION,
		.kernels = table->kernels->len,
		.arguments = table->arguments->len,
		.cpu = add_string(table, cpu),
	};
	GString *bytes;

	while (table->strings->len % NOTE_ALIGN)
		g_string_append_c(table->strings, '\0');
	header.string_bytes = table->strings->len;

	bytes = g_string_new_len((const char *)&header, sizeof(header));
	append_array(bytes, table->kernels);
	append_array(bytes, table->arguments);
	return g_string_append_len(bytes, table->strings->str, (gssize)table->strings->len);
}

static void append_note(GString *notes, uint32_t type, const char *contents, size_t bytes)
{
	const struct {
		Elf64_Nhdr header;
		char name[sizeof(((struct ferry_abi_note *)NULL)->name)];
	} start = { { sizeof(FERRY_NOTE_NAME), bytes, type }, FERRY_NOTE_NAME };

	g_string_append_len(notes, (const char *)&start, sizeof(start));
	g_string_append_len(notes, contents, (gssize)bytes);
	while (notes->len % NOTE_ALIGN)
		g_string_append_c(notes, '\0');
}

void ferry_table_write(struct ferry_table *table, struct ferry_unit *u)
{
	g_autoptr(GString) kernels = table_bytes(table, u->target->name);
	const struct ferry_abi_note abi = FERRY_ABI_NOTE_INIT;
	g_autoptr(GString) notes = g_string_new_len((const char *)&abi, sizeof(abi));
	unsigned int block_bytes;
	const char *block = ferry_block_note(u->module, &block_bytes);
	LLVMValueRef bytes, global;

	append_note(notes, FERRY_NOTE_KERNELS, kernels->str, kernels->len);
	if (table->counts->len)
		append_note(notes, FERRY_NOTE_COUNTS, table->counts->str, table->counts->len);
	if (u->mode == FERRY_MODE_CHECK) {
		struct ferry_abi_note checked = FERRY_ABI_NOTE_INIT;

		checked.type = FERRY_NOTE_CHECKED;
		g_string_append_len(notes, (const char *)&checked, sizeof(checked));
	}
	if (block)
		append_note(notes, FERRY_NOTE_VARIABLES, block, block_bytes);
	bytes = LLVMConstStringInContext(u->context, notes->str, notes->len, true);
	global = LLVMAddGlobal(u->module, LLVMTypeOf(bytes), "__ferry_note");
	LLVMSetInitializer(global, bytes);
	LLVMSetGlobalConstant(global, true);
	LLVMSetSection(global, FERRY_NOTE_SECTION);
	LLVMSetAlignment(global, NOTE_ALIGN);
}
