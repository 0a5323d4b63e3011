/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_IMAGE_H
#define FIRMWARE_IMAGE_H

#include "loader.h"

void image_cache_init(void);

/* The launch's image, loaded if need be. It stays valid until the next call. */
const struct image *image_cache_get(const struct ferry_launch *launch);

#endif /* FIRMWARE_IMAGE_H */
