// SPDX-License-Identifier: MIT
#include "lines.h"

#include <gelf.h>

#define MAX_ROWS_BACK 32

static Elf *open_elf(void *file, size_t size)
{
	elf_version(EV_CURRENT);
	return elf_memory(file, size);
}

static Elf_Data *find_section(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (name && header.sh_type == SHT_PROGBITS && !strcmp(name, FERRY_LINES_SECTION))
			return elf_rawdata(section, NULL);
	}
	return NULL;
}

static bool part_is_valid(const struct lines *lines)
{
	const struct ferry_lines *head = lines->head;

	if (head->kernel >= head->string_bytes || lines->strings[head->string_bytes - 1])
		return false;
	/* A record refers only to earlier ones, so no chain of them is endless. */
	for (uint32_t i = 0; i < head->lines; i++) {
		const struct ferry_line_record *record = &lines->records[i];

		if (MAX(record->file, record->text) >= head->string_bytes ||
		    MAX(record->caller, record->other) > i ||
		    MAX(MAX(record->reads, record->writes), record->copies) > head->objects)
			return false;
	}
	for (uint32_t i = 0; i < head->objects; i++) {
		if (lines->objects[i].name >= head->string_bytes)
			return false;
	}
	return true;
}

/* Copy the part at @start, and return its size; or 0 if it is not a whole one of this version. */
static uint64_t read_part(struct lines *lines, const char *start, uint64_t room)
{
	struct ferry_lines head;
	uint64_t bytes;

	if (room < sizeof(head))
		return 0;
	memcpy(&head, start, sizeof(head));
	bytes = sizeof(head) + head.lines * sizeof(*lines->records) +
		head.objects * sizeof(*lines->objects) + head.string_bytes;
	if (head.version != FERRY_LINES_VERSION || bytes > room)
		return 0;
	lines->head = malloc(bytes);
	if (!lines->head)
		return 0;
	memcpy(lines->head, start, bytes);
	lines->records = (const void *)(lines->head + 1);
	lines->objects = (const void *)(lines->records + head.lines);
	lines->strings = (const void *)(lines->objects + head.objects);
	return bytes;
}

static bool find_part(struct lines *lines, const Elf_Data *section, const char *kernel)
{
	uint64_t bytes;

	for (uint64_t at = 0;
	     (bytes = read_part(lines, (const char *)section->d_buf + at, section->d_size - at));
	     at += bytes) {
		if (part_is_valid(lines) && !strcmp(lines->strings + lines->head->kernel, kernel))
			return true;
		free(lines->head);
		lines->head = NULL;
	}
	return false;
}

void lines_open(struct lines *lines, void *file, size_t size, const char *kernel)
{
	const Elf_Data *section;

	*lines = (struct lines){ .elf = file ? open_elf(file, size) : NULL };
	section = find_section(lines->elf);
	if (section && find_part(lines, section, kernel))
		lines->dwarf = dwarf_begin_elf(lines->elf, DWARF_C_READ, NULL);
	if (!lines->dwarf)
		lines_close(lines);
}

void lines_close(struct lines *lines)
{
	dwarf_end(lines->dwarf);
	elf_end(lines->elf);
	free(lines->head);
	*lines = (struct lines){};
}

/* A row of DWARF's line table. @record is 0 if it has none. */
struct row {
	Dwarf_Addr address;
	unsigned int record;
	int line;
	bool ends;
};

static struct row row_at(const struct lines *lines, Dwarf_Lines *table, size_t index)
{
	Dwarf_Line *line = dwarf_onesrcline(table, index);
	struct row row = {};

	dwarf_lineaddr(line, &row.address);
	dwarf_linediscriminator(line, &row.record);
	dwarf_lineno(line, &row.line);
	dwarf_lineendsequence(line, &row.ends);
	if (row.record > lines->head->lines || row.ends)
		row.record = 0;
	return row;
}

/*
 * A row with a line and no record is a function's prologue, which goes with what follows. One with
 * neither is code that the code generator has moved or merged, and goes with what precedes it.
 */
static unsigned int neighbour_of(const struct lines *lines, Dwarf_Lines *table, size_t count,
				 size_t index)
{
	for (size_t i = index; i < count; i--) {
		struct row row = row_at(lines, table, i);

		if (row.record)
			return row.record;
		if (row.line)
			break;
	}
	for (size_t i = index; i < count; i++) {
		if (row_at(lines, table, i).record)
			return row_at(lines, table, i).record;
	}
	return 0;
}

static bool is_built_in(const struct lines *lines, unsigned int number)
{
	return !number || !lines_at(lines, number)->number;
}

static bool is_load_of(const struct ferry_line_record *load, const struct ferry_line_record *record)
{
	return load && load->flags & FERRY_LINE_LOAD && load->number == record->number &&
	       load->file == record->file && load->caller == record->caller;
}

/*
 * The instruction at row @index uses two loads, and has at most one of them folded into it. If the
 * first has an instruction of its own just before, the second is more likely the one at fault.
 */
static void put_likelier_first(const struct lines *lines, Dwarf_Lines *table, size_t index,
			       struct ferry_line_record *record)
{
	const struct ferry_line_record *other = lines_at(lines, record->other);

	for (size_t back = 1; other && back <= MIN(index, MAX_ROWS_BACK); back++) {
		unsigned int number = row_at(lines, table, index - back).record;

		if (is_load_of(lines_at(lines, number), other))
			return;
		if (is_load_of(lines_at(lines, number), record)) {
			*record = *other;
			record->other = number;
			return;
		}
	}
}

bool lines_find(const struct lines *lines, uint64_t address, struct ferry_line_record *record)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Lines *table;
	Dwarf_Die die;
	size_t count;

	while (lines->dwarf &&
	       !dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &die, NULL)) {
		if (dwarf_haspc(&die, address) != 1 || dwarf_getsrclines(&die, &table, &count))
			continue;
		for (size_t i = count; i--;) {
			struct row row = row_at(lines, table, i);
			unsigned int number;

			if (row.address > address || row.ends)
				continue;
			number = neighbour_of(lines, table, count, i);
			if (is_built_in(lines, number))
				return false;
			*record = *lines_at(lines, number);
			put_likelier_first(lines, table, i, record);
			record->flags |= row.record ? 0 : FERRY_LINE_NEAR;
			return true;
		}
	}
	return false;
}
