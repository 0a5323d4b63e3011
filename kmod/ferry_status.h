/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_STATUS_H
#define FERRY_STATUS_H

#include <drm/drm_gem.h>

#include "ferry_drm.h"

/**
 * struct ferry_status - A queue's status ring, which its mappings keep alive.
 * @base: A GEM object without a handle, for the sake of its mmap offset.
 * @records: The ring.
 */
struct ferry_status {
	struct drm_gem_object base;
	struct drm_ferry_status *records;
};

struct ferry_status *ferry_status_create(struct drm_file *file, u32 slots);
void ferry_status_destroy(struct ferry_status *status, struct drm_file *file);

#endif /* FERRY_STATUS_H */
