// SPDX-License-Identifier: MIT
/*
 * The stack that a kernel needs, from an upper bound on each function's frame.
 *
 * OpenCL C has no recursion, so the sum of the frames is enough. A kernel that recurses anyway must
 * fault at its stack's guard. Where LLVM cannot probe the stack, a large frame could reach past the
 * guard, and the "frames" pass refuses the kernel. It changes nothing.
 */
#include "passes.h"

/* The least stack that an instruction's result is taken to need when it is spilled. */
#define SPILL_BYTES 64

/* A frame touches its top, so the first fault and the stack pointer then both lie in the guard. */
#define MAX_UNPROBED_BYTES (FERRY_STACK_GUARD_BYTES / 2)

/* A scalable vector has its count of elements for each 64 bits of the core's registers. */
#define MAX_VECTOR_SCALE (FERRY_MAX_VECTOR_BITS / 64)

static uint64_t bytes_at_most(struct ferry_unit *u, LLVMTypeRef type)
{
	if (LLVMGetTypeKind(type) == LLVMScalableVectorTypeKind)
		return (uint64_t)LLVMGetVectorSize(type) *
		       LLVMABISizeOfType(u->layout, LLVMGetElementType(type)) * MAX_VECTOR_SCALE;
	return LLVMTypeIsSized(type) ? LLVMABISizeOfType(u->layout, type) : 0;
}

static uint64_t stack_for(struct ferry_unit *u, LLVMValueRef instruction)
{
	uint64_t bytes = bytes_at_most(u, LLVMTypeOf(instruction));
	LLVMValueRef count;

	/* A checked kernel has many times the instructions, and few of them outlive the next. */
	if (!LLVMIsAAllocaInst(instruction) && u->mode == FERRY_MODE_CHECK)
		return bytes ? MAX(sizeof(uint64_t), bytes) : 0;
	if (!LLVMIsAAllocaInst(instruction))
		return MAX(SPILL_BYTES, bytes);

	/* Only the arrays of loops mode have no fixed size, and item_stack_bytes covers those. */
	count = LLVMIsAConstantInt(LLVMGetOperand(instruction, 0));
	return SPILL_BYTES + LLVMGetAlignment(instruction) +
	       LLVMABISizeOfType(u->layout, LLVMGetAllocatedType(instruction)) *
		       (count ? LLVMConstIntGetZExtValue(count) : 0);
}

static uint64_t frame_bound(struct ferry_unit *u, LLVMValueRef function)
{
	uint64_t bytes = 0;

	for_each_block(block, function)
		for_each_instruction(instruction, block)
			bytes += stack_for(u, instruction);
	return bytes;
}

uint64_t ferry_stack_bound(struct ferry_unit *u)
{
	uint64_t bytes = 0;

	for_each_function(function, u->module)
		bytes += frame_bound(u, function);
	return bytes;
}

/* Whether a chain of calls from @function reaches one of @callers, which it has come through. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool recurses(LLVMValueRef function, GHashTable *callers, GHashTable *seen)
{
	if (!g_hash_table_add(seen, function))
		return g_hash_table_contains(callers, function);
	g_hash_table_add(callers, function);
	for_each_block(block, function)
		for_each_instruction(instruction, block)
			if (*ir_callee(instruction) &&
			    recurses(LLVMGetCalledValue(instruction), callers, seen))
				return true;
	g_hash_table_remove(callers, function);
	return false;
}

bool ferry_check_frames(struct ferry_unit *u)
{
	g_autoptr(GHashTable) callers = ir_map_new(NULL), seen = ir_map_new(NULL);
	LLVMValueRef entry = LLVMGetNamedFunction(u->module, u->entry);

	if (u->target->probes_stack || !recurses(entry, callers, seen))
		return true;
	for_each_function(function, u->module)
		if (function != entry && frame_bound(u, function) > MAX_UNPROBED_BYTES)
			return ferry_unit_fail(
				u,
				"OpenCL C does not allow recursion, and these cores could miss an overflow of its large frames");
	return true;
}
