/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_PERF_MAP_H
#define FIRMWARE_PERF_MAP_H

/* Start this process's map, before the sandbox closes. Returns its descriptor, or -1. */
int perf_map_open(void);

#endif /* FIRMWARE_PERF_MAP_H */
