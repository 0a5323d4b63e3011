// SPDX-License-Identifier: MIT
#include "kernel_table.h"

#define damaged(what) bad_image("has a damaged kernel table: %s; compile it again", what)

static bool argument_is_valid(const struct kernel_table *table,
			      const struct ferry_argument_record *argument)
{
	bool is_pointer = argument->kind == FERRY_ARGUMENT_BUFFER ||
			  argument->kind == FERRY_ARGUMENT_LOCAL ||
			  argument->kind == FERRY_ARGUMENT_VARIABLES;

	return argument->name < table->head->string_bytes &&
	       argument->kind <= FERRY_ARGUMENT_VARIABLES && argument->alignment &&
	       powerof2(argument->alignment) &&
	       (!is_pointer || argument->bytes == sizeof(struct ferry_pointer_slot));
}

static int check_arguments(const struct kernel_table *table,
			   const struct ferry_kernel_record *kernel)
{
	uint64_t end = 0;

	if ((uint64_t)kernel->first_argument + kernel->arguments > table->head->arguments)
		return damaged("a kernel's arguments lie outside it");
	for (uint32_t i = 0; i < kernel->arguments; i++) {
		const struct ferry_argument_record *argument =
			&table->arguments[kernel->first_argument + i];

		if (!argument_is_valid(table, argument))
			return damaged("an argument has a bad name, kind, size or alignment");
		if (argument->kind == FERRY_ARGUMENT_VARIABLES && i + 1 < kernel->arguments)
			return damaged("an argument follows the program's variables");
		if (argument->offset < end)
			return damaged("two arguments overlap");
		/* A number that is too large for its field is stored as the largest. */
		end = MIN((uint64_t)argument->offset + argument->bytes, UINT32_MAX);
	}
	return 0;
}

static int check_kernel(const struct kernel_table *table, const struct ferry_kernel_record *kernel)
{
	uint32_t string_bytes = table->head->string_bytes;
	const __u32 *local = kernel->local_size;

	if (kernel->name >= string_bytes || kernel->entry >= string_bytes ||
	    (uint64_t)kernel->formats + kernel->format_bytes > string_bytes)
		return damaged("a kernel's strings lie outside it");
	if (kernel->launch_flags & ~FERRY_LAUNCH_FLAGS)
		return damaged("a kernel has unknown flags");
	if (!local[0] != !local[1] || !local[0] != !local[2])
		return damaged("a kernel has only part of a local size");
	return check_arguments(table, kernel);
}

/* Copy the note, and find its parts. */
static int copy_note(struct kernel_table *table, const struct image_file *file, struct extent note)
{
	struct ferry_kernel_table head;
	uint64_t bytes;

	if (note.bytes > file->size || !image_file_read(file, note.offset, &head, sizeof(head)))
		return damaged("it is cut short");
	if (head.version != FERRY_KERNELS_VERSION)
		return bad_image("has version %u of the kernel table, and this libaccel reads %d",
				 head.version, FERRY_KERNELS_VERSION);

	bytes = sizeof(head) + head.kernels * sizeof(*table->kernels) +
		head.arguments * sizeof(*table->arguments) + head.string_bytes;
	if (bytes > note.bytes)
		return damaged("it is cut short");
	table->head = malloc(bytes);
	table->entries = calloc(head.kernels + 1, sizeof(*table->entries));
	if (!table->head || !table->entries)
		return fail_no_memory();
	if (!image_file_read(file, note.offset, table->head, bytes))
		return damaged("it is cut short");

	table->count = head.kernels;
	table->kernels = (const void *)(table->head + 1);
	table->arguments = (const void *)(table->kernels + head.kernels);
	table->strings = (const void *)(table->arguments + head.arguments);
	if (head.cpu >= head.string_bytes || table->strings[head.string_bytes - 1])
		return damaged("its strings have no end");
	return 0;
}

int kernel_table_read(struct kernel_table *table, const struct image_file *file)
{
	struct extent note;
	int error;

	*table = (struct kernel_table){};
	if (!image_file_find_note(file, FERRY_NOTE_KERNELS, &note))
		return 0;
	error = copy_note(table, file, note);
	if (error)
		return error;

	for (uint32_t i = 0; i < table->count; i++) {
		const struct ferry_kernel_record *kernel = &table->kernels[i];

		if (check_kernel(table, kernel))
			return -EINVAL;
		if (!image_file_find_function(file, table->strings + kernel->entry,
					      &table->entries[i]))
			return bad_image("lacks the entry point of kernel '%s', or is cut short",
					 table->strings + kernel->name);
	}
	return 0;
}

void kernel_table_free(struct kernel_table *table)
{
	free(table->head);
	free(table->entries);
}
