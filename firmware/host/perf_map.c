// SPDX-License-Identifier: MIT
/*
 * Linux's perf finds the names of code that is in no file in /tmp/perf-PID.map, which has a line
 * "START SIZE NAME" for each function. They come from the image's symbols.
 */
#include "perf_map.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "loader.h"
#include "platform.h"

#define MAX_NAME 256

static int map = -1;

int perf_map_open(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	/* An earlier process with this number may have left one. A link must not be followed. */
	unlink(path);
	map = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND, 0600);
	return map;
}

static void add_line(__u64 start, __u64 size, const char *name)
{
	char line[MAX_NAME + 64];
	/* The compiler's suffixes start with a dot. perf skips a name of under three characters. */
	int length = snprintf(line, sizeof(line), "%llx %llx %-3.*s\n", start, size,
			      (int)strcspn(name, ".\n"), name);

	if (write(map, line, length) != length)
		map = -1;
}

static bool read_section(struct range file, const Elf64_Ehdr *elf, __u32 index, Elf64_Shdr *section)
{
	return index < elf->e_shnum &&
	       range_read(file, elf->e_shoff + index * sizeof(*section), section, sizeof(*section));
}

static void add_symbols(const struct image *image, struct range file, const Elf64_Shdr *symbols,
			const Elf64_Shdr *strings)
{
	Elf64_Sym symbol;

	for (__u64 at = 0; at < symbols->sh_size &&
			   range_read(file, symbols->sh_offset + at, &symbol, sizeof(symbol));
	     at += sizeof(symbol)) {
		__u64 offset = strings->sh_offset + symbol.st_name;
		char name[MAX_NAME + 1] = { 0 };

		if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_size ||
		    !range_read(file, offset, name, MIN(file.size - offset, MAX_NAME)))
			continue;
		/* An entry point has its kernel's name too, unless the image was stripped. */
		if (symbols->sh_type == SHT_DYNSYM || strncmp(name, "__ferry_entry_", 14) != 0)
			add_line(image->memory.start + symbol.st_value, symbol.st_size, name);
	}
}

static bool add_table(const struct image *image, struct range file, __u32 type)
{
	Elf64_Shdr symbols, strings;
	Elf64_Ehdr elf;

	if (!range_read(file, 0, &elf, sizeof(elf)))
		return false;
	for (__u32 i = 0; read_section(file, &elf, i, &symbols); i++) {
		if (symbols.sh_type == type &&
		    read_section(file, &elf, symbols.sh_link, &strings)) {
			add_symbols(image, file, &symbols, &strings);
			return true;
		}
	}
	return false;
}

void platform_image_loaded(const struct image *image, struct range file)
{
	if (map >= 0 && !add_table(image, file, SHT_SYMTAB))
		add_table(image, file, SHT_DYNSYM);
}
