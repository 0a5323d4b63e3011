/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_LOADER_H
#define FIRMWARE_LOADER_H

#include <elf.h>

#include "util.h"

/* The types and macros of the ELF class that goes with the cores' pointers. */
#if __SIZEOF_POINTER__ == 4
#define ELF_CLASS ELFCLASS32
#define ELF_NAME(prefix, name) prefix##32_##name
#else
#define ELF_CLASS ELFCLASS64
#define ELF_NAME(prefix, name) prefix##64_##name
#endif
#define ELF_TYPE(name) ELF_NAME(Elf, name)
#define ELF_MACRO(name) ELF_NAME(ELF, name)

typedef ELF_TYPE(Phdr) elf_segment;

/**
 * struct image - A loaded kernel image.
 * @memory: The whole pages that it takes.
 * @segments: Its loaded segments, in address order.
 * @segment_count: Their number.
 * @unwind_table: Its section .eh_frame_hdr, or NULL. Nothing in it has been checked.
 */
struct image {
	struct range memory;
	elf_segment segments[FERRY_MAX_LOADED_SEGMENTS];
	unsigned int segment_count;
	const void *unwind_table;
};

/*
 * Load the ELF object in @file at @base, where FERRY_MAX_IMAGE_BYTES of zeroed,
 * inaccessible pages must lie. Returns false for anything that the core ABI
 * does not allow; @image->memory then still tells which pages were touched.
 */
bool loader_load(struct image *image, struct range file, __u64 base);

/* The code at the ELF address @entry, or NULL if there is none. */
ferry_entry_fn loader_entry(const struct image *image, __u64 entry);

#endif /* FIRMWARE_LOADER_H */
