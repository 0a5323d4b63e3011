/* SPDX-License-Identifier: MIT */
/* A library of bitcode that stays open, so that each program can take its own small part. */
#ifndef FERRY_LIBRARY_H
#define FERRY_LIBRARY_H

#include <llvm-c/Core.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ferry_library;

/*
 * The library in the file @path, or NULL if that is missing or damaged. It is read only once, and
 * lasts as long as the process. Any thread may use it.
 */
struct ferry_library *ferry_library_get(const char *path);

bool ferry_library_has(struct ferry_library *library, const char *name);

/*
 * A new module in @module's context, with the library's definitions of what @module only declares,
 * and all that those use. Returns NULL if the library is damaged.
 */
LLVMModuleRef ferry_library_extract(struct ferry_library *library, LLVMModuleRef module);

#ifdef __cplusplus
}
#endif

#endif /* FERRY_LIBRARY_H */
