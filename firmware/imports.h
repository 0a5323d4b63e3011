/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_IMPORTS_H
#define FIRMWARE_IMPORTS_H

#include <linux/types.h>

/* The address of a function that images may import, or 0 for any other name. */
__u64 imports_find(const char *name);

#endif /* FIRMWARE_IMPORTS_H */
