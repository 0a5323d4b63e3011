// SPDX-License-Identifier: MIT
/*
 * The "memories" pass notes which memory each load and store is in, for a kernel that is counted.
 *
 * It assumes an optimised body that still runs one work-item. Later, a pointer that outlives a sync
 * comes out of the group's frame, and no longer shows where it points. It changes no code.
 *
 *	%x = load float, ptr %tile	=>	%x = load float, ptr %tile, !ferry.memory !{i32 2}
 */
#include <llvm-c/Target.h>
#include <string.h>

#include "count.h"

#define MEMORY_METADATA "ferry.memory"
#define RUNS_ATTRIBUTE "ferry-runs"

/* Clang names so the constant from which it fills a private array. */
#define INITIALISER_PREFIX "__const."

void ferry_mark_runs(LLVMValueRef function, enum ferry_runs runs)
{
	const char value[] = { (char)('0' + runs), '\0' };

	LLVMAddTargetDependentFunctionAttr(function, RUNS_ATTRIBUTE, value);
}

enum ferry_runs ferry_runs_of(LLVMValueRef function)
{
	LLVMAttributeRef runs = LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex,
							      RUNS_ATTRIBUTE,
							      strlen(RUNS_ATTRIBUTE));
	unsigned int length;

	return runs ? *LLVMGetStringAttributeValue(runs, &length) - '0' : FERRY_RUNS_UNCOUNTED;
}

static enum ferry_memory memory_of_base(struct ferry_unit *u, LLVMValueRef base)
{
	if (LLVMIsAAllocaInst(base))
		return FERRY_MEMORY_PRIVATE;
	if (LLVMIsAGlobalVariable(base))
		return ir_is_own(base) && !g_str_has_prefix(ir_name(base), INITIALISER_PREFIX) ?
			       FERRY_MEMORY_GLOBAL :
			       FERRY_MEMORY_PRIVATE;
	/* A printf record is written as if it were the core's own memory. */
	if (!strcmp(ir_callee(base), "ferry_print_reserve"))
		return FERRY_MEMORY_PRIVATE;
	if (!LLVMIsAArgument(base) || !ferry_runs_of(LLVMGetParamParent(base)))
		return FERRY_MEMORY_UNKNOWN;

	/* The body and its regions have their objects among their parameters. */
	for (guint i = 0; i < u->objects->len; i++)
		if (base == LLVMGetParam(LLVMGetParamParent(base), FERRY_BODY_OBJECTS + i))
			return ferry_object_at(u, i)->is_local ? FERRY_MEMORY_LOCAL :
								 FERRY_MEMORY_GLOBAL;
	return FERRY_MEMORY_PRIVATE;
}

static enum ferry_memory memory_of(struct ferry_unit *u, LLVMValueRef pointer)
{
	LLVMValueRef bases[8];
	unsigned int count = llvm_base_objects(pointer, bases, G_N_ELEMENTS(bases));
	enum ferry_memory memory = count ? memory_of_base(u, bases[0]) : FERRY_MEMORY_UNKNOWN;

	for (unsigned int i = 1; i < count; i++)
		if (memory_of_base(u, bases[i]) != memory)
			return FERRY_MEMORY_UNKNOWN;
	return memory;
}

static unsigned int metadata_kind(struct ferry_unit *u)
{
	return LLVMGetMDKindIDInContext(u->context, MEMORY_METADATA, strlen(MEMORY_METADATA));
}

static struct ferry_memory_access scalar_access(struct ferry_unit *u, LLVMValueRef instruction,
						LLVMValueRef pointer, LLVMTypeRef type,
						unsigned int flags)
{
	LLVMValueRef node = LLVMGetMetadata(instruction, metadata_kind(u)), noted;
	struct ferry_memory_access access = {
		.pointer = pointer,
		.bytes = ir_int(u->i64, LLVMStoreSizeOfType(u->layout, type)),
		.alignment = LLVMGetAlignment(instruction),
		.flags = flags,
	};

	if (node)
		LLVMGetMDNodeOperands(node, &noted);
	access.memory = node ? LLVMConstIntGetZExtValue(noted) : memory_of(u, pointer);
	if (LLVMIsAAtomicCmpXchgInst(instruction) || LLVMGetVolatile(instruction) ||
	    LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic)
		access.flags |= FERRY_COUNT_UNCACHED;
	return access;
}

static struct ferry_memory_access block_access(struct ferry_unit *u, LLVMValueRef call,
					       unsigned int operand)
{
	return (struct ferry_memory_access){
		.pointer = LLVMGetOperand(call, operand),
		.bytes = LLVMGetOperand(call, 2),
		.alignment = 1,
		.flags = operand ? 0 : FERRY_COUNT_WRITE,
		.memory = memory_of(u, LLVMGetOperand(call, operand)),
	};
}

unsigned int ferry_accesses_of(struct ferry_unit *u, LLVMValueRef instruction,
			       struct ferry_memory_access accesses[2])
{
	unsigned int count = 0;

	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
		accesses[count++] =
			scalar_access(u, instruction, ir_access_address(instruction),
				      ir_access_type(instruction),
				      LLVMIsAStoreInst(instruction) ? FERRY_COUNT_WRITE : 0);
	if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction))
		accesses[count++] = scalar_access(u, instruction, LLVMGetOperand(instruction, 0),
						  LLVMTypeOf(LLVMGetOperand(instruction, 1)),
						  FERRY_COUNT_WRITE);
	if (LLVMIsAMemIntrinsic(instruction) && !LLVMIsAMemSetInst(instruction))
		accesses[count++] = block_access(u, instruction, 1);
	if (LLVMIsAMemIntrinsic(instruction))
		accesses[count++] = block_access(u, instruction, 0);
	return count;
}

bool ferry_note_memories(struct ferry_unit *u)
{
	if (!u->to_count)
		return true;
	/* The "simplify" pass has done this in loops mode. */
	if (u->mode != FERRY_MODE_LOOPS &&
	    !(ferry_keep_lines(u) && ferry_run_llvm(u, FERRY_SCALAR_PIPELINE) &&
	      ferry_keep_lines(u)))
		return false;
	ferry_mark_runs(u->body, FERRY_RUNS_ALONE);

	for_each_block(block, u->body) {
		for_each_instruction(access, block) {
			LLVMValueRef memory;

			if (!LLVMIsALoadInst(access) && !LLVMIsAStoreInst(access))
				continue;
			memory = ir_int(u->i32, memory_of(u, ir_access_address(access)));
			LLVMSetMetadata(access, metadata_kind(u),
					LLVMMDNodeInContext(u->context, &memory, 1));
		}
	}

	/* The image's layout depends on the CPU, and must not decide which lines a constant has. */
	for_each_variable(variable, u->module)
	{
		if (memory_of_base(u, variable) == FERRY_MEMORY_GLOBAL)
			LLVMSetAlignment(variable,
					 MAX(LLVMGetAlignment(variable), FERRY_MAX_BURST_BYTES));
	}
	return true;
}
