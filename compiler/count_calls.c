// SPDX-License-Identifier: MIT
/* For the "count" pass: builds the code that adds to counters, and that calls ferry_count.h. */
#include <llvm-c/Target.h>

#include "count.h"

#define FIELD(field) offsetof(struct ferry_counts, field)

void ferry_build_count(struct ferry_unit *u, LLVMValueRef instruction, LLVMValueRef counts,
		       uint32_t counter)
{
	uint64_t offset = FIELD(counters) + counter * sizeof(__u64);
	LLVMBuilderRef b = u->builder;

	LLVMPositionBuilderBefore(b, instruction);
	LLVMBuildStore(b,
		       LLVMBuildAdd(b, ir_load(u, u->i64, counts, offset), ir_int(u->i64, 1), ""),
		       ir_offset(u, counts, offset));
	LLVMBuildStore(b, ir_int(u->i8, 1),
		       ir_offset(u, counts, FIELD(changed) + counter / FERRY_LINE_COUNTERS));
}

/* Whether the access leaves the cache line that was used last, where that matters. */
static LLVMValueRef leaves_line(struct ferry_unit *u, LLVMValueRef counts,
				const struct ferry_memory_access *access)
{
	uint64_t bytes = LLVMConstIntGetZExtValue(access->bytes);
	bool write = access->flags & FERRY_COUNT_WRITE;
	LLVMBuilderRef b = u->builder;
	LLVMValueRef first = LLVMBuildPtrToInt(b, access->pointer, u->i64, "");
	LLVMValueRef last = ir_load(u, u->i64, counts, FIELD(last) + write * sizeof(__u64));
	LLVMValueRef differing = LLVMBuildXor(b, first, last, "");

	if (bytes > MIN(access->alignment, FERRY_MIN_LINE_BYTES)) {
		LLVMValueRef end = LLVMBuildAdd(b, first, ir_int(u->i64, bytes - 1), "");

		differing = LLVMBuildOr(b, differing, LLVMBuildXor(b, end, last, ""), "");
	}
	return LLVMBuildIsNotNull(
		b, LLVMBuildAnd(b, differing, ir_load(u, u->i64, counts, FIELD(mask)), ""), "");
}

void ferry_build_access_count(struct ferry_unit *u, LLVMValueRef instruction, LLVMValueRef counts,
			      const struct ferry_memory_access *access, uint32_t line)
{
	LLVMBasicBlockRef before = LLVMGetInstructionParent(instruction), after = NULL, call;
	LLVMValueRef args[] = { access->pointer, NULL, ir_int(u->i32, line),
				ir_int(u->i32, access->flags) };
	LLVMBuilderRef b = u->builder;

	LLVMPositionBuilderBefore(b, instruction);
	if (access->flags & FERRY_COUNT_COVERED) {
		after = llvm_split_block(instruction);
		call = LLVMInsertBasicBlockInContext(u->context, after, "");
		LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
		LLVMPositionBuilderAtEnd(b, before);
		llvm_mark_unlikely(LLVMBuildCondBr(b, leaves_line(u, counts, access), call, after));
		LLVMPositionBuilderAtEnd(b, call);
	}
	args[1] = LLVMBuildZExtOrBitCast(b, access->bytes, u->i64, "");
	ir_call_named(u, "ferry_count_access", LLVMVoidTypeInContext(u->context), args,
		      G_N_ELEMENTS(args));
	if (after)
		LLVMBuildBr(b, after);
}

static void count_touches(struct ferry_unit *u, LLVMValueRef instruction)
{
	struct ferry_memory_access accesses[2];
	unsigned int count = ferry_accesses_of(u, instruction, accesses);

	for (const struct ferry_memory_access *access = accesses; access < accesses + count;
	     access++) {
		LLVMValueRef args[] = { access->pointer, NULL, ir_int(u->i32, access->flags) };

		if (access->memory == FERRY_MEMORY_PRIVATE)
			continue;
		LLVMPositionBuilderBefore(u->builder, instruction);
		args[1] = LLVMBuildZExtOrBitCast(u->builder, access->bytes, u->i64, "");
		ir_call_named(u, "ferry_count_touch", LLVMVoidTypeInContext(u->context), args,
			      G_N_ELEMENTS(args));
	}
}

void ferry_count_touches(struct ferry_unit *u, GPtrArray *builtins)
{
	g_autoptr(GHashTable) seen = ir_map_new(NULL);

	for_each_value(function, builtins) {
		if (LLVMIsDeclaration(function) || !g_hash_table_add(seen, function))
			continue;
		/* It writes the counters now, whatever LLVM had found out about it. */
		ir_remove_attribute(function, LLVMAttributeFunctionIndex, "memory");
		for_each_block(block, function) {
			for_each_instruction(instruction, block) {
				count_touches(u, instruction);
				if (!*ir_callee(instruction) || LLVMIsAIntrinsicInst(instruction))
					continue;
				ir_remove_attribute(instruction, LLVMAttributeFunctionIndex,
						    "memory");
				g_ptr_array_add(builtins, LLVMGetCalledValue(instruction));
			}
		}
	}
}
