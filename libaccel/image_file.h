/* SPDX-License-Identifier: MIT */
/* Reading a kernel image's ELF file, of which nothing is trusted. */
#ifndef ACCEL_IMAGE_FILE_H
#define ACCEL_IMAGE_FILE_H

#include <elf.h>

#include "ferry_core.h"
#include "util.h"

/* Refuse the image: leave the reason for accel_last_error(), and evaluate to -EINVAL. */
#define bad_image(...) fail(-EINVAL, "the kernel image " __VA_ARGS__)

/* A part of the file. */
struct extent {
	uint64_t offset;
	uint64_t bytes;
};

/**
 * struct image_file - An image that the cores can load.
 * @data: The caller's copy of the file.
 * @size: Its size.
 * @machine: The cores' instruction set.
 * @elf: The file's header.
 * @headers: Its program headers.
 * @loaded: Those of them that take memory, in address order.
 * @loaded_count: Their number.
 * @dynamic: The dynamic section's value for each tag of the base ELF specification.
 */
struct image_file {
	const uint8_t *data;
	size_t size;
	const struct machine *machine;
	Elf64_Ehdr elf;
	Elf64_Phdr headers[FERRY_MAX_PROGRAM_HEADERS];
	Elf64_Phdr loaded[FERRY_MAX_LOADED_SEGMENTS];
	unsigned int loaded_count;
	uint64_t dynamic[DT_NUM];
};

/* Return 0 if cores with this LLVM triple would load @data, and otherwise -EINVAL. */
int image_file_open(struct image_file *file, const void *data, size_t size, const char *triple);
/* Return 0 if the CPU @chip runs code for the CPU @code, and otherwise -EINVAL. */
int image_file_check_cpu(const struct image_file *file, const char *code, const char *chip);
/* Find the contents of Ferry's note of this @type. They may claim to pass the file's end. */
bool image_file_find_note(const struct image_file *file, uint32_t type, struct extent *contents);
/* Copy bytes of the file, unless they pass its end. */
bool image_file_read(const struct image_file *file, uint64_t offset, void *to, uint64_t bytes);
/* Find the address of the code that a dynamic symbol names. */
bool image_file_find_function(const struct image_file *file, const char *name, uint64_t *address);

#endif /* ACCEL_IMAGE_FILE_H */
