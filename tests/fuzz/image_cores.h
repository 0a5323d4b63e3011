/* SPDX-License-Identifier: MIT */
#ifndef FUZZ_IMAGE_CORES_H
#define FUZZ_IMAGE_CORES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether the firmware's loader takes an image, and has code at *@entry unless that is NULL. */
bool cores_load(const void *data, size_t size, const uint64_t *entry);

#endif /* FUZZ_IMAGE_CORES_H */
