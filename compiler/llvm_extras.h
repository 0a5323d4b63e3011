/* SPDX-License-Identifier: MIT */
/* What the compiler needs from LLVM and its C API does not offer. */
#ifndef FERRY_LLVM_EXTRAS_H
#define FERRY_LLVM_EXTRAS_H

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Bring in only the definitions that @module lacks. @source is consumed. */
bool llvm_link_needed(LLVMModuleRef module, LLVMModuleRef source);

/* Move @first and what follows it to a new block, to which its old block then branches. */
LLVMBasicBlockRef llvm_split_block(LLVMValueRef first);

/* An instruction, not yet in a block, that computes a constant expression. */
LLVMValueRef llvm_constant_as_instruction(LLVMValueRef constant);

/* The text that @pointer is known to point at, up to its NUL, to be freed; otherwise NULL. */
char *llvm_constant_string(LLVMValueRef pointer);

/* What -dwarf-debug-flags gave the compilation that a debug location is from, to be freed. */
char *llvm_debug_flags(LLVMMetadataRef location);

/* A copy of a debug location, with this discriminator. */
LLVMMetadataRef llvm_with_discriminator(LLVMMetadataRef location, unsigned int discriminator);

/* The DISubprogram into which a debug location was inlined in the end, or else its own. */
LLVMMetadataRef llvm_outermost_function(LLVMMetadataRef location);

/* Describe @global as a variable of @store's function, which is at the address that it stores. */
void llvm_move_variable(LLVMValueRef global, LLVMValueRef store);

/* Give source files new paths. @rename returns one to be freed, or NULL. */
typedef char *(*llvm_rename_fn)(const char *path, const char *flags, void *data);
void llvm_rename_files(LLVMModuleRef module, llvm_rename_fn rename, void *data);

/* A function's or variable's metadata of one kind, and an operand of that, or else NULL. */
bool llvm_has_metadata(LLVMValueRef global, const char *kind);
LLVMValueRef llvm_metadata_operand(LLVMValueRef global, const char *kind, unsigned int index);

/* Deletes an alias, or any other global that nothing uses. */
void llvm_erase_global(LLVMValueRef global);

bool llvm_has_side_effects(LLVMValueRef instruction);
bool llvm_may_read(LLVMValueRef instruction);
bool llvm_may_write(LLVMValueRef instruction);

/* Whether the function's behaviour would be undefined if this gave poison. */
bool llvm_cannot_be_poison(LLVMValueRef instruction);

/* Lists what @pointer may be derived from. Returns their number, or 0 if that is above @most. */
unsigned int llvm_base_objects(LLVMValueRef pointer, LLVMValueRef *bases, unsigned int most);

/* What is left of @pointer without its constant offsets, and their sum. */
LLVMValueRef llvm_constant_offset(LLVMValueRef pointer, LLVMModuleRef module, uint64_t *offset);

LLVMAtomicOrdering llvm_fence_ordering(LLVMValueRef fence);

unsigned int llvm_trailing_zeros(LLVMValueRef value, LLVMModuleRef module);

/* LLVM writes a sum as an "or" where it can. This undoes that. */
void llvm_restore_sums(LLVMValueRef function);

/* Wrapping, exactness and fast-math flags. Nothing happens unless @to is an instruction. */
void llvm_copy_flags(LLVMValueRef to, LLVMValueRef from);
void llvm_drop_poison_flags(LLVMValueRef instruction);

/* These take a conditional branch. The first says that its condition is hardly ever true. */
void llvm_mark_unlikely(LLVMValueRef branch);
void llvm_forbid_unrolling(LLVMValueRef latch);

/* Replaces an atomic load, store or update by plain accesses. */
void llvm_lower_atomic(LLVMValueRef atomic);

/* Inlines one call, but for the blocks that its constant arguments rule out. */
void llvm_inline_call(LLVMValueRef call);

/* For each block in order, its immediate post-dominator or NULL. */
void llvm_post_dominators(LLVMValueRef function, LLVMBasicBlockRef *result);

/* For ir_order_blocks(). Returns the number of blocks. */
unsigned int llvm_order_blocks(LLVMValueRef function, LLVMBasicBlockRef *blocks,
			       unsigned int *loop_depths, bool *irreducible);

/**
 * struct llvm_address - A getelementptr that need not be computed from its indices.
 * @instruction: The getelementptr.
 * @has_neighbour: An earlier one lies a constant away. Otherwise it advances by the same step in
 *	each turn of its loop.
 * @entry: The branch into that loop, or NULL.
 */
struct llvm_address {
	LLVMValueRef instruction;
	bool has_neighbour;
	LLVMValueRef entry;
};

void llvm_find_cheap_addresses(LLVMValueRef function,
			       void (*found)(struct llvm_address address, void *data), void *data);

/* Runs -O2, but for the SLP vectoriser on a function that it might crash on. */
void llvm_optimise(LLVMModuleRef module, LLVMTargetMachineRef machine, bool unroll);

/* @pipeline must be valid. Its passes know nothing of the target. */
void llvm_run_function_passes(LLVMValueRef function, const char *pipeline);

/* A copy of @function that works on each element of a vector apart, in memory too. */
LLVMValueRef llvm_scalarised_copy(LLVMValueRef function);

/* The size of a vector register, for a function with @function's attributes. */
unsigned int llvm_vector_bits(LLVMTargetMachineRef machine, LLVMValueRef function);

#ifdef __cplusplus
}
#endif

#endif /* FERRY_LLVM_EXTRAS_H */
