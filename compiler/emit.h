/* SPDX-License-Identifier: MIT */
/* From compiled kernels to an image: their object files, the kernel table, and the linker. */
#ifndef FERRY_EMIT_H
#define FERRY_EMIT_H

#include "unit.h"

/* The three parts of a kernel table that follow its header (ferry_kernels.h), and the count tables. */
struct ferry_table {
	GArray *kernels;
	GArray *arguments;
	GString *strings;
	GString *counts;
};

/**
 * struct ferry_output - An image in the making.
 * @directory: A temporary directory of its own.
 * @objects: The path of each kernel's object file there.
 * @table: Their table.
 */
struct ferry_output {
	char *directory;
	GPtrArray *objects;
	struct ferry_table table;
};

/* table.c */
void ferry_table_init(struct ferry_table *table);
void ferry_table_clear(struct ferry_table *table);
void ferry_table_add(struct ferry_table *table, struct ferry_unit *u);

/* Puts the ABI note and the table's note in @u's module. */
void ferry_table_write(struct ferry_table *table, struct ferry_unit *u);

/* emit.c: the name of the entry point of an image's @index-th kernel, to be freed. */
char *ferry_entry_symbol(unsigned int index);

bool ferry_output_open(struct ferry_output *output, const char *directory, GError **error);
void ferry_output_close(struct ferry_output *output);

/* Generates a kernel's code. The @last one carries the notes. The unit's log tells of a failure. */
void ferry_output_add(struct ferry_output *output, struct ferry_unit *u, bool last);
GBytes *ferry_output_link(struct ferry_output *output, const struct ferry_target *target,
			  GError **error);

#endif /* FERRY_EMIT_H */
