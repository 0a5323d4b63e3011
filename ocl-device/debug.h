/* SPDX-License-Identifier: MIT */
#ifndef FERRY_OCL_DEBUG_H
#define FERRY_OCL_DEBUG_H

/* As &ferry_options.show_source. */
char *ferry_debug_show_source(const char *kept);

#endif /* FERRY_OCL_DEBUG_H */
