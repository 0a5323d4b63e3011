/* SPDX-License-Identifier: MIT */
/* What the passes know of a kernel's source lines, until the image gets them (ferry_lines.h). */
#ifndef FERRY_COMPILER_LINES_H
#define FERRY_COMPILER_LINES_H

#include "ferry_lines.h"
#include "ir.h"

/* An attribute of a call whose debug location is only a guess. */
#define FERRY_NEAR_ATTRIBUTE "ferry-near"

/* keep.c: an instruction's debug location, if that has a line; otherwise NULL. */
LLVMMetadataRef ferry_location_of(LLVMValueRef instruction);

enum ferry_use {
	FERRY_USE_READ,
	FERRY_USE_WRITE,
	FERRY_USE_COPY
};

/* keep.c: the number of the only object that a location's line uses in this way; otherwise 0. */
uint32_t ferry_only_object(const struct ferry_unit *u, LLVMMetadataRef location,
			   enum ferry_use use);

/**
 * struct ferry_line_table - One kernel's part of the section.
 * @u: The unit.
 * @sources: The source files.
 * @records: Each &struct ferry_line_record.
 * @numbers: From a record, as GBytes, to its number.
 * @located: From a debug location to its record's number.
 * @strings: The strings.
 * @offsets: From a string to its offset.
 */
struct ferry_line_table {
	struct ferry_unit *u;
	struct ferry_sources *sources;
	GArray *records;
	GHashTable *numbers;
	GHashTable *located;
	GString *strings;
	GHashTable *offsets;
};

/* line_table.c */
void ferry_line_table_init(struct ferry_line_table *table, struct ferry_unit *u);
void ferry_line_table_clear(struct ferry_line_table *table);

/* These give a record's number, and add the record if it is new. @location may be NULL. */
uint32_t ferry_line_table_add(struct ferry_line_table *table, struct ferry_line_record record);
uint32_t ferry_line_table_locate(struct ferry_line_table *table, LLVMMetadataRef location);

static inline struct ferry_line_record ferry_line_table_at(const struct ferry_line_table *table,
							   uint32_t number)
{
	return g_array_index(table->records, struct ferry_line_record, number - 1);
}

/* Puts the table in the unit's module. */
void ferry_line_table_write(struct ferry_line_table *table);

#endif /* FERRY_COMPILER_LINES_H */
