/* SPDX-License-Identifier: MIT */
/* What the "globals" pass leaves for the passes of each kernel. */
#ifndef FERRY_GLOBALS_H
#define FERRY_GLOBALS_H

#include "ir.h"

/* Whether the pass has given this LLVM global a place in the program's block of variables. */
bool ferry_is_in_block(LLVMValueRef global);

/* For such a global: that place, and whether the source forbids writing to it. */
uint64_t ferry_block_offset(LLVMValueRef global);
bool ferry_block_is_constant(LLVMValueRef global);

/* Whether an instruction names such a global. */
bool ferry_uses_block(LLVMValueRef instruction);

/* The contents of the block's note (ferry_kernels.h), or NULL if the program has no block. */
const char *ferry_block_note(LLVMModuleRef module, unsigned int *bytes);

/**
 * struct ferry_initial - What a block of variables starts with.
 * @bytes: Its first bytes. The rest are zero.
 * @pointers: The offset of each pointer among them, as a uint32_t.
 */
struct ferry_initial {
	GByteArray *bytes;
	GArray *pointers;
};

/* initial.c: writes a constant at @offset. Returns false if its bits are not known yet. */
bool ferry_initial_add(struct ferry_initial *initial, const struct ferry_unit *u,
		       LLVMValueRef constant, uint64_t offset);

/* block.c: gives a global its place, and the module its note. */
void ferry_block_place(struct ferry_unit *u, LLVMValueRef global, uint64_t offset);
void ferry_block_set_note(struct ferry_unit *u, const struct ferry_initial *initial,
			  uint64_t bytes);

#endif /* FERRY_GLOBALS_H */
