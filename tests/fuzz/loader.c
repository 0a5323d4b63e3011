// SPDX-License-Identifier: MIT
/* The kernel image loader, on a good image with a few of its fields overwritten. */
#include "loader.h"

#include <sys/mman.h>

#include "fuzz.h"
#include "imports.h"
#include "test_image.h"

#define MAX_EDITS 24

__u64 imports_find(const char *name)
{
	return strlen(name) % 16 ? 1 : 0;
}

/* The headers and tables that the loader reads lie at the two ends of the file. */
static void edit(struct input *input, uint8_t *file, size_t size)
{
	uint8_t how = take(input, 1);
	size_t width = 1U << how % 4;
	size_t at = take(input, 2) % FERRY_PAGE_SIZE / width * width;
	uint64_t value = take(input, width);

	if (how & 4)
		at = (size - at - width) / width * width;
	memcpy(file + at, &value, width);
}

static void load(const uint8_t *data, size_t size, __u64 entry)
{
	static void *arena;
	/* An exact copy, so that the sanitizer sees a read past its end. */
	void *file = malloc(size + !size);
	struct image image;

	if (!arena)
		arena = mmap(NULL, FERRY_MAX_IMAGE_BYTES + FERRY_PAGE_SIZE, PROT_NONE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	fuzz_check(file && arena != MAP_FAILED);
	memcpy(file, data, size);

	if (loader_load(&image, (struct range){ to_address(file), size }, to_address(arena))) {
		ferry_entry_fn code = loader_entry(&image, entry);

		fuzz_check(!code || range_holds(image.memory, to_address((void *)code), 1));
	}
	fuzz_check(image.memory.size <= FERRY_MAX_IMAGE_BYTES);
	fuzz_check(!mprotect(arena, image.memory.size, PROT_NONE));
	fuzz_check(!madvise(arena, image.memory.size, MADV_DONTNEED));
	free(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint8_t file[sizeof(test_image)];
	struct input input = { data, size };
	size_t length = take_or(&input, sizeof(file));
	__u64 entry = take_or(&input, TEST_ENTRY_ADD);

	memcpy(file, test_image, sizeof(file));
	for (int edits = 0; input.size && edits < MAX_EDITS; edits++)
		edit(&input, file, sizeof(file));
	load(file, MIN(length, sizeof(file)), entry);
	load(data, size, entry);
	return 0;
}
