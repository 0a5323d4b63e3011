/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_PERF_MAP_H
#define FIRMWARE_PERF_MAP_H

#include "loader.h"

/* Start this process's map, before the sandbox closes. Returns its descriptor, or -1. */
int perf_map_open(void);

/* Add the functions of an @image that was loaded from @file, if there is a map. */
void perf_map_add(const struct image *image, struct range file);

#endif /* FIRMWARE_PERF_MAP_H */
