/* SPDX-License-Identifier: MIT */
/* Finding source lines in an image, as ferry_lines.h lays them out. Nothing in it is trusted. */
#ifndef ACCEL_LINES_H
#define ACCEL_LINES_H

#include <elfutils/libdw.h>

#include "ferry_lines.h"
#include "util.h"

/**
 * struct lines - One kernel's lines. All is zero if the image has none.
 * @elf: The image.
 * @dwarf: Its DWARF.
 * @head: A checked copy of the kernel's part, into which the next three point.
 * @records: The line records.
 * @objects: The object records.
 * @strings: The strings.
 */
struct lines {
	Elf *elf;
	Dwarf *dwarf;
	struct ferry_lines *head;
	const struct ferry_line_record *records;
	const struct ferry_object_record *objects;
	const char *strings;
};

/* @file must outlive @lines. It may be NULL. */
void lines_open(struct lines *lines, void *file, size_t size, const char *kernel);
void lines_close(struct lines *lines);

/* The record with this number, or NULL for 0. */
static inline const struct ferry_line_record *lines_at(const struct lines *lines, uint32_t number)
{
	return number ? &lines->records[number - 1] : NULL;
}

/* Find the record of the code at an ELF address. Return false for a built-in's, or for none. */
bool lines_find(const struct lines *lines, uint64_t address, struct ferry_line_record *record);

#endif /* ACCEL_LINES_H */
