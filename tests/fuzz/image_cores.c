// SPDX-License-Identifier: MIT
/* The firmware's side of image.c. It is apart because the two rooms' headers share names. */
#include "image_cores.h"

#include <sys/mman.h>

#include "fuzz.h"
#include "imports.h"
#include "loader.h"

__u64 imports_find(const char *name)
{
#define FERRY_IMPORT(import) || !strcmp(name, #import)
	return false FERRY_IMPORTS;
}

bool cores_load(const void *data, size_t size, const uint64_t *entry)
{
	void *arena = mmap(NULL, FERRY_MAX_IMAGE_BYTES + FERRY_PAGE_SIZE, PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	struct image image;
	bool loaded;

	fuzz_check(arena != MAP_FAILED);
	loaded = loader_load(&image, (struct range){ to_address(data), size }, to_address(arena)) &&
		 (!entry || loader_entry(&image, *entry));
	munmap(arena, FERRY_MAX_IMAGE_BYTES + FERRY_PAGE_SIZE);
	return loaded;
}
