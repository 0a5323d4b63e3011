// SPDX-License-Identifier: MIT
/*
 * Loaded images lie end to end in one arena. Nothing tells the cores that an
 * image is no longer wanted, and a load takes microseconds, so a full cache is
 * simply emptied.
 */
#include "image.h"

#include "arena.h"
#include "debugger.h"
#include "fault.h"
#include "platform.h"

#define CACHE_IMAGES 256
#define CACHE_BYTES (64UL << 20)

static struct {
	struct range arena;
	__u64 used;
	unsigned int count;
	__u64 ids[CACHE_IMAGES];
	struct image images[CACHE_IMAGES];
} cache;

void image_cache_init(void)
{
	cache.arena = arena_reserve(CACHE_BYTES + FERRY_MAX_IMAGE_BYTES + GUARD_BYTES);
}

const struct image *image_cache_get(const struct ferry_launch *launch)
{
	struct range file = { launch->image.address, launch->image.size };
	struct image *image;

	for (unsigned int i = cache.count; i--;)
		if (cache.ids[i] == launch->image_id)
			return &cache.images[i];

	if (cache.count == CACHE_IMAGES || cache.used > CACHE_BYTES) {
		debugger_images_dropped();
		arena_reset(cache.arena);
		cache.count = 0;
		cache.used = 0;
	}

	image = &cache.images[cache.count];
	if (!loader_load(image, file, cache.arena.start + cache.used))
		fault_raise(FERRY_CAUSE_BAD_IMAGE, file.start);
	debugger_image_loaded(file.start, file.size, image->memory.start, image->memory.size);
	platform_image_loaded(image, file);
	cache.ids[cache.count++] = launch->image_id;
	cache.used += image->memory.size + GUARD_BYTES;
	return image;
}
