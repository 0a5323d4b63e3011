// SPDX-License-Identifier: MIT
/*
 * A strict loader for kernel images. The file may change while it is read, and
 * relocations may rewrite their own tables, so each value is copied out once
 * and checked before it is used.
 */
#include "loader.h"

#include <string.h>

#include "imports.h"
#include "platform.h"

typedef ELF_TYPE(Ehdr) elf_header;
typedef ELF_TYPE(Dyn) elf_dynamic;
typedef ELF_TYPE(Sym) elf_symbol;
typedef ELF_TYPE(Rela) elf_relocation;

/* The dynamic section's values for the tags of the base ELF specification. */
struct dynamic {
	__u64 value[DT_NUM];
};

static bool header_is_valid(const elf_header *header)
{
	return !memcmp(header->e_ident, ELFMAG, SELFMAG) &&
	       header->e_ident[EI_CLASS] == ELF_CLASS && header->e_ident[EI_DATA] == ELFDATA2LSB &&
	       header->e_type == ET_DYN && header->e_machine == ARCH_ELF_MACHINE &&
	       header->e_phentsize == sizeof(elf_segment) &&
	       header->e_phnum <= FERRY_MAX_PROGRAM_HEADERS;
}

static bool has_abi_note(struct range file, const elf_segment *notes)
{
	static const struct ferry_abi_note ours = FERRY_ABI_NOTE_INIT;
	__u64 align = notes->p_align == 8 ? 8 : 4;
	__u64 size = MIN(notes->p_filesz, FERRY_MAX_NOTE_BYTES);
	struct ferry_abi_note note;

	for (__u64 at = 0; at + sizeof(note) <= size;) {
		if (!range_read(file, notes->p_offset + at, &note, sizeof(note)))
			return false;
		if (!memcmp(&note, &ours, offsetof(struct ferry_abi_note, minor)))
			return note.minor <= ours.minor;
		at = roundup(at + sizeof(ELF_TYPE(Nhdr)) + note.name_bytes, align);
		at = roundup(at + note.version_bytes, align);
	}
	return false;
}

static bool protect(const struct image *image, const elf_segment *segment, unsigned int access)
{
	__u64 first = segment->p_vaddr & ~(FERRY_PAGE_SIZE - 1);
	__u64 end = page_align(segment->p_vaddr + segment->p_memsz);

	return platform_protect(image->memory.start + first, end - first,
				access | PLATFORM_KERNELS);
}

static bool load_segment(struct image *image, struct range file, const elf_segment *segment)
{
	const struct range room = { 0, FERRY_MAX_IMAGE_BYTES };

	if (!segment->p_memsz)
		return true;
	/* Segments ascend and share no page, so each page has one protection. */
	if (image->segment_count == FERRY_MAX_LOADED_SEGMENTS ||
	    segment->p_vaddr < image->memory.size ||
	    !range_holds(room, segment->p_vaddr, segment->p_memsz) ||
	    segment->p_filesz > segment->p_memsz ||
	    ((segment->p_flags & PF_W) && (segment->p_flags & PF_X)))
		return false;

	image->segments[image->segment_count++] = *segment;
	image->memory.size = page_align(segment->p_vaddr + segment->p_memsz);
	return protect(image, segment, PLATFORM_READ | PLATFORM_WRITE) &&
	       range_read(file, segment->p_offset,
			  to_pointer(image->memory.start + segment->p_vaddr), segment->p_filesz);
}

/* The loaded bytes at an ELF address, if one segment with @flags holds them all. */
static void *find_bytes(const struct image *image, __u64 address, __u64 size, __u32 flags)
{
	for (unsigned int i = 0; i < image->segment_count; i++) {
		const elf_segment *segment = &image->segments[i];

		if ((segment->p_flags & flags) == flags &&
		    range_holds((struct range){ segment->p_vaddr, segment->p_memsz }, address,
				size))
			return to_pointer(image->memory.start + address);
	}
	return NULL;
}

static bool read_image(const struct image *image, __u64 address, void *to, __u64 size)
{
	const void *from = find_bytes(image, address, size, PF_R);

	if (from)
		memcpy(to, from, size);
	return from;
}

static bool read_dynamic(const struct image *image, const elf_segment *header,
			 struct dynamic *dynamic)
{
	elf_dynamic entry;

	for (__u64 i = 0; i < header->p_filesz / sizeof(entry); i++) {
		if (!read_image(image, header->p_vaddr + i * sizeof(entry), &entry, sizeof(entry)))
			return false;

		switch (entry.d_tag) {
		case DT_NULL:
			return true;
		case DT_NEEDED:
		case DT_INIT:
		case DT_INIT_ARRAY:
		case DT_PREINIT_ARRAY:
		case DT_TEXTREL:
		case DT_REL:
		case DT_RELR:
			return false;
		default:
			if (entry.d_tag > 0 && entry.d_tag < DT_NUM)
				dynamic->value[entry.d_tag] = entry.d_un.d_val;
		}
	}
	return false;
}

/* A symbol's address, or 0 if neither the image nor the firmware has it. */
static __u64 resolve(const struct image *image, const struct dynamic *dynamic, __u64 index)
{
	char name[FERRY_MAX_IMPORT_NAME + 1] = { 0 };
	__u64 strings_bytes = dynamic->value[DT_STRSZ];
	elf_symbol symbol;

	if (!read_image(image, dynamic->value[DT_SYMTAB] + index * sizeof(symbol), &symbol,
			sizeof(symbol)) ||
	    ELF_MACRO(ST_TYPE)(symbol.st_info) > STT_FUNC)
		return 0;

	if (symbol.st_shndx != SHN_UNDEF)
		return to_address(find_bytes(image, symbol.st_value, 0, 0));

	if (symbol.st_name >= strings_bytes ||
	    !read_image(image, dynamic->value[DT_STRTAB] + symbol.st_name, name,
			MIN(strings_bytes - symbol.st_name, FERRY_MAX_IMPORT_NAME)))
		return 0;
	return imports_find(name);
}

static bool relocate_one(const struct image *image, const struct dynamic *dynamic,
			 const elf_relocation *relocation)
{
	void *place = find_bytes(image, relocation->r_offset, sizeof(uintptr_t), PF_W);
	__u32 type = ELF_MACRO(R_TYPE)(relocation->r_info);
	uintptr_t value = 0;

	if (type == ARCH_RELOC_RELATIVE)
		value = image->memory.start;
	else if (ARCH_RELOC_IS_SYMBOLIC(type))
		value = resolve(image, dynamic, ELF_MACRO(R_SYM)(relocation->r_info));
	if (!place || !value)
		return false;

	value += (uintptr_t)relocation->r_addend;
	memcpy(place, &value, sizeof(value));
	return true;
}

static bool relocate(const struct image *image, const struct dynamic *dynamic, int table_tag,
		     int size_tag)
{
	elf_relocation relocation;

	if (dynamic->value[size_tag] % sizeof(relocation))
		return false;
	for (__u64 at = 0; at < dynamic->value[size_tag]; at += sizeof(relocation))
		if (!read_image(image, dynamic->value[table_tag] + at, &relocation,
				sizeof(relocation)) ||
		    !relocate_one(image, dynamic, &relocation))
			return false;
	return true;
}

static bool link_image(const struct image *image, const elf_segment *header)
{
	struct dynamic dynamic = { 0 };

	return read_dynamic(image, header, &dynamic) &&
	       relocate(image, &dynamic, DT_RELA, DT_RELASZ) &&
	       relocate(image, &dynamic, DT_JMPREL, DT_PLTRELSZ);
}

static bool seal(const struct image *image)
{
	for (unsigned int i = 0; i < image->segment_count; i++) {
		const elf_segment *segment = &image->segments[i];

		if (segment->p_flags & PF_W)
			continue;
		if (!protect(image, segment,
			     PLATFORM_READ | (segment->p_flags & PF_X ? PLATFORM_EXECUTE : 0)))
			return false;
	}
	return true;
}

bool loader_load(struct image *image, struct range file, __u64 base)
{
	elf_segment headers[FERRY_MAX_PROGRAM_HEADERS];
	const elf_segment *dynamic = NULL;
	bool has_note = false;
	elf_header elf;

	*image = (struct image){ .memory.start = base };
	if (file.size > FERRY_MAX_IMAGE_BYTES || !range_read(file, 0, &elf, sizeof(elf)) ||
	    !header_is_valid(&elf) ||
	    !range_read(file, elf.e_phoff, headers, elf.e_phnum * sizeof(headers[0])))
		return false;

	for (const elf_segment *header = headers; header < headers + elf.e_phnum; header++) {
		switch (header->p_type) {
		case PT_LOAD:
			if (!load_segment(image, file, header))
				return false;
			break;
		case PT_DYNAMIC:
			dynamic = header;
			break;
		case PT_NOTE:
			has_note |= has_abi_note(file, header);
			break;
		case PT_GNU_EH_FRAME:
			image->unwind_table = find_bytes(image, header->p_vaddr, header->p_memsz,
							 PF_R);
			break;
		case PT_INTERP:
		case PT_TLS:
			return false;
		default:
			break;
		}
	}
	return has_note && dynamic && link_image(image, dynamic) && seal(image);
}

ferry_entry_fn loader_entry(const struct image *image, __u64 entry)
{
	return (ferry_entry_fn)find_bytes(image, entry, 1, PF_X);
}
