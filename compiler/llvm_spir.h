/* SPDX-License-Identifier: MIT */
/* What the conversion from SPIR needs from LLVM and its C API does not offer. */
#ifndef FERRY_LLVM_SPIR_H
#define FERRY_LLVM_SPIR_H

#include <llvm-c/Core.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether the translator has made the module, or one that is linked into it. */
bool llvm_has_spirv(LLVMModuleRef module);

/* Puts all pointers in address space 0, and drops the casts between them. Globals are made anew. */
void llvm_flatten_address_spaces(LLVMModuleRef module);

/* Keeps only that fact and the debug information, and sets the flags that Clang's modules have. */
void llvm_reset_module_metadata(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif

#endif /* FERRY_LLVM_SPIR_H */
