// SPDX-License-Identifier: MIT
/*
 * libaccel's reader of kernel images, on a good image with a few fields overwritten. It must accept
 * just what the firmware's loader does, and give only a kernel table that is safe to follow.
 */
#include "fuzz.h"
#include "image_cores.h"
#include "kernel_table.h"
#include "test_image.h"

#define MAX_EDITS 6
#define STRINGS "x86-64\0add\0kernel_add\0out\0n"

struct table_note {
	Elf64_Nhdr header;
	char name[8];
	struct ferry_kernel_table head;
	struct ferry_kernel_record kernel;
	struct ferry_argument_record arguments[2];
	char strings[sizeof(STRINGS)];
};

struct seed {
	_Alignas(8) uint8_t image[sizeof(test_image)];
	struct table_note note;
};

/* The test image has no table, so put one at its end, under a program header that nothing reads. */
static void make_seed(struct seed *seed)
{
	const Elf64_Ehdr *elf = memcpy(seed->image, test_image, sizeof(test_image));
	Elf64_Phdr *header = (void *)(seed->image + elf->e_phoff);

	seed->note = (struct table_note){
		{ sizeof(FERRY_NOTE_NAME), sizeof(seed->note) - offsetof(struct table_note, head),
		  FERRY_NOTE_KERNELS },
		FERRY_NOTE_NAME,
		{ FERRY_KERNELS_VERSION, 1, ARRAY_SIZE(seed->note.arguments), sizeof(STRINGS), 0 },
		{ .name = 7, .entry = 11, .arguments = ARRAY_SIZE(seed->note.arguments) },
		{ { 22, FERRY_ARGUMENT_BUFFER, 0, 16, 4 }, { 26, FERRY_ARGUMENT_VALUE, 16, 4, 1 } },
		STRINGS,
	};
	while (header->p_type != PT_GNU_STACK)
		header++;
	*header = (Elf64_Phdr){ .p_type = PT_NOTE,
				.p_offset = offsetof(struct seed, note),
				.p_filesz = sizeof(seed->note) };
}

/* What the readers look at is in the first page, the last page and the table. */
static void edit(struct input *input, struct seed *seed)
{
	uint8_t how = take(input, 1);
	size_t width = 1U << how % 4;
	size_t at = take(input, 2) % (how & 8 ? sizeof(seed->note) : FERRY_PAGE_SIZE);
	uint64_t value = take(input, how & 16 ? width : 1);

	if (how & (4 | 8))
		at = sizeof(*seed) - at - width;
	memcpy((char *)seed + at / width * width, &value, width);
}

static void follow(const struct kernel_table *table)
{
	for (const struct ferry_kernel_record *k = table->kernels;
	     k < table->kernels + table->count; k++) {
		size_t room = table->head->string_bytes;

		fuzz_check(k->name + strlen(table->strings + k->name) < room);
		fuzz_check((size_t)k->formats + k->format_bytes <= room);
		for (uint32_t i = 0; i < k->arguments; i++) {
			uint32_t name = table->arguments[k->first_argument + i].name;

			fuzz_check(name + strlen(table->strings + name) < room);
		}
	}
}

/* Return the number of kernels that were found. */
static uint32_t read_image(const void *data, size_t size)
{
	/* An exact copy, so that the sanitizer sees a read past its end. */
	void *copy = malloc(size + !size);
	struct kernel_table table = {};
	struct image_file file;
	uint32_t kernels = 0;
	bool accepted;

	fuzz_check(copy);
	memcpy(copy, data, size);
	accepted = !image_file_open(&file, copy, size, "x86_64-pc-linux-gnu");
	fuzz_check(accepted == cores_load(copy, size, NULL));

	if (accepted && !kernel_table_read(&table, &file) && table.count) {
		follow(&table);
		fuzz_check(cores_load(copy, size, &table.entries[0]));
		kernels = table.count;
	}
	kernel_table_free(&table);
	free(copy);
	return kernels;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct seed seed;
	struct input input = { data, size };
	size_t length = take_or(&input, sizeof(seed));
	int edits = take(&input, 1) % (MAX_EDITS + 1);
	uint32_t kernels;

	make_seed(&seed);
	for (int i = 0; i < edits; i++)
		edit(&input, &seed);
	kernels = read_image(&seed, MIN(length, sizeof(seed)));
	fuzz_check(kernels == 1 || edits || length < sizeof(seed));
	read_image(data, size);
	return 0;
}
