/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_ARRAY_H
#define FERRY_ARRAY_H

#include "ferry_drm.h"

struct ferry_device;

int ferry_array_check(struct ferry_device *fdev, const char *name,
		      const struct drm_ferry_array *array, size_t size, u32 limit);
int ferry_array_read(struct ferry_device *fdev, const struct drm_ferry_array *array, u32 index,
		     void *element, size_t size);

#endif /* FERRY_ARRAY_H */
