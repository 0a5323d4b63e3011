// SPDX-License-Identifier: MIT
/* Makes the functions of a linked kernel fit for the cores, and inlines those that have to be. */
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "ir.h"

/*
 * A region can be widened only if it calls nothing, so a kernel of up to this many instructions
 * is inlined whole. Beyond that, compiling would take too long.
 */
#define MAX_INLINED_INSTRUCTIONS 6000

static LLVMValueRef splat(LLVMTypeRef type, uint64_t value)
{
	g_autofree LLVMValueRef *lanes = NULL;

	if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
		return ir_int(type, value);
	lanes = g_new(LLVMValueRef, LLVMGetVectorSize(type));
	for (unsigned int i = 0; i < LLVMGetVectorSize(type); i++)
		lanes[i] = ir_int(LLVMGetElementType(type), value);
	return LLVMConstVector(lanes, LLVMGetVectorSize(type));
}

/*
 * In OpenCL a division by zero, or one that overflows, gives some value. Here it divides by one.
 * Zeros go first and by themselves: given a choice between vectors of which one has a zero in any
 * lane, LLVM 16 takes the other for all lanes.
 */
LLVMValueRef ferry_safe_divisor(struct ferry_unit *u, LLVMOpcode opcode, LLVMValueRef dividend,
				LLVMValueRef divisor)
{
	LLVMTypeRef type = LLVMTypeOf(divisor);
	bool vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
	unsigned int bits = LLVMGetIntTypeWidth(vector ? LLVMGetElementType(type) : type);
	LLVMValueRef one = splat(type, 1), least, negates, is_least;
	LLVMBuilderRef b = u->builder;

	divisor = LLVMBuildSelect(b, LLVMBuildIsNull(b, divisor, ""), one, divisor, "");
	if (opcode == LLVMUDiv || opcode == LLVMURem)
		return divisor;
	least = LLVMConstShl(one, splat(type, bits - 1));
	negates = LLVMBuildICmp(b, LLVMIntEQ, divisor, LLVMConstAllOnes(type), "");
	is_least = LLVMBuildICmp(b, LLVMIntEQ, dividend, least, "");
	return LLVMBuildSelect(b, LLVMBuildAnd(b, is_least, negates, ""), one, divisor, "");
}

static void prepare_instruction(struct ferry_unit *u, LLVMValueRef instruction)
{
	if (ir_is_division(instruction)) {
		LLVMPositionBuilderBefore(u->builder, instruction);
		LLVMSetOperand(instruction, 1,
			       ferry_safe_divisor(u, LLVMGetInstructionOpcode(instruction),
						  LLVMGetOperand(instruction, 0),
						  LLVMGetOperand(instruction, 1)));
	} else if (LLVMIsACallInst(instruction)) {
		LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
		ir_remove_attribute(instruction, LLVMAttributeFunctionIndex, "noinline");
	}
}

void ferry_prepare_functions(struct ferry_unit *u)
{
	if (u->mode != FERRY_MODE_CHECK)
		LLVMStripModuleDebugInfo(u->module);

	for_each_function(function, u->module) {
		bool group = ir_is_group_function(ir_name(function));

		if (group)
			ir_add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
		if (LLVMIsDeclaration(function))
			continue;
		ferry_target_function(u, function);
		LLVMSetFunctionCallConv(function, LLVMCCallConv);
		ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
		ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");

		/* Other work-items write through a restrict pointer too, across a barrier. */
		for (unsigned int i = 0; i < LLVMCountParams(function); i++)
			ir_remove_attribute(function, i + 1, "noalias");

		if (group && u->mode == FERRY_MODE_LOOPS)
			ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
		else
			LLVMSetLinkage(function, LLVMPrivateLinkage);

		for_each_block(block, function)
			for_each_instruction(instruction, block)
				prepare_instruction(u, instruction);
	}
	for (LLVMValueRef v = LLVMGetFirstGlobal(u->module); v; v = LLVMGetNextGlobal(v))
		if (!g_str_has_prefix(ir_name(v), "llvm."))
			LLVMSetLinkage(v, LLVMPrivateLinkage);
}

/* A function, with all that it calls. */
struct summary {
	uint64_t instructions;
	bool needs_body;
};

static const struct summary *summarise(GHashTable *all, LLVMValueRef function)
{
	struct summary *summary = g_hash_table_lookup(all, function);
	const char *name = ir_name(function);

	if (summary)
		return summary;
	summary = g_new0(struct summary, 1);
	g_hash_table_insert(all, function, summary);

	/* Only the body knows the ids, and where a kernel's __local variables are. */
	summary->needs_body = g_str_has_prefix(name, FERRY_LOWERED_PREFIX) ||
			      ir_is_group_function(name) || !strcmp(name, "printf") ||
			      llvm_is_kernel(function);

	for_each_block(block, function) {
		for_each_instruction(instruction, block) {
			const struct summary *callee;

			summary->instructions++;
			if (!*ir_callee(instruction))
				continue;
			callee = summarise(all, LLVMGetCalledValue(instruction));
			summary->instructions = MIN(summary->instructions + callee->instructions,
						    UINT32_MAX);
			summary->needs_body |= callee->needs_body;
		}
	}
	return summary;
}

bool ferry_inline_calls(struct ferry_unit *u)
{
	g_autoptr(GHashTable) summaries = ir_map_new(g_free);
	bool check = u->mode == FERRY_MODE_CHECK;
	bool whole;

	if (!ferry_run_passes(u, check ? "function(sroa)" : "function(sroa,early-cse,simplifycfg)"))
		return false;
	whole = summarise(summaries, u->body)->instructions <= MAX_INLINED_INSTRUCTIONS;
	whole = check || (whole && u->mode == FERRY_MODE_LOOPS);

	for_each_function(function, u->module) {
		if (LLVMGetLinkage(function) != LLVMPrivateLinkage)
			continue;
		if (whole || summarise(summaries, function)->needs_body)
			ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
	}
	/* A function that is left must not take the place of an import such as memcpy(). */
	for_each_function(function, u->module) {
		if (LLVMGetLinkage(function) == LLVMPrivateLinkage) {
			g_autofree char *name = g_strconcat(ir_name(function), ".own", NULL);

			LLVMSetValueName2(function, name, strlen(name));
		}
	}
	return ferry_run_passes(u, "always-inline,globaldce,function(sroa)");
}
