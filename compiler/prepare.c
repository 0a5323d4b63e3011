// SPDX-License-Identifier: MIT
/*
 * The "prepare" pass gives every function the attributes that later passes count on.
 *
 * It assumes one linked kernel that LLVM has not optimised. It leaves these true:
 *
 * - Any function can be inlined into any other, and is private to the module.
 * - No parameter is noalias. Other work-items write through a restrict pointer too, across a
 *   barrier.
 * - No parameter or result is noundef. Kernels pass on variables that only the leader has set, and
 *   LLVM would conclude that every work-item is the leader.
 * - LLVM cannot copy a sync. Otherwise jump threading turns the one call on the left into the two
 *   on the right, and the group stands at different calls. Peeling a loop can do the same.
 *
 *	if (leader) a();			if (leader) { a(); wait(); b(); }
 *	wait();				=>	else wait();
 *	if (leader) b();
 *
 * - In loops mode each __ferry_group_*() function stays a call, until the "loops" pass.
 */
#include "passes.h"

/* @function may be a call. Attribute 0 is the result's. */
static void allow_undefined(LLVMValueRef function, unsigned int params)
{
	for (unsigned int i = 0; i <= params; i++)
		ir_remove_attribute(function, i, "noundef");
}

static void prepare_definition(struct ferry_unit *u, LLVMValueRef function)
{
	ferry_target_function(u, function);
	LLVMSetFunctionCallConv(function, LLVMCCallConv);
	ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
	ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
	for (unsigned int i = 0; i < LLVMCountParams(function); i++)
		ir_remove_attribute(function, i + 1, "noalias");

	/* External, so that LLVM does not change its parameters. */
	if (ir_is_sync_name(ir_name(function)) && u->mode == FERRY_MODE_LOOPS)
		ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
	else
		LLVMSetLinkage(function, LLVMPrivateLinkage);

	for_each_block(block, function) {
		for_each_instruction(call, block) {
			if (!LLVMIsACallInst(call))
				continue;
			allow_undefined(call, LLVMGetNumArgOperands(call));
			LLVMSetInstructionCallConv(call, LLVMCCallConv);
			ir_remove_attribute(call, LLVMAttributeFunctionIndex, "noinline");
		}
	}
}

/* A program that was built with -g says where its variables are. Only the lines are kept. */
static void drop_variable_information(struct ferry_unit *u)
{
	for_each_function(function, u->module) {
		if (!LLVMGetIntrinsicID(function) ||
		    !g_str_has_prefix(ir_name(function), "llvm.dbg."))
			continue;
		while (LLVMGetFirstUse(function))
			LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(function)));
	}
}

bool ferry_prepare_functions(struct ferry_unit *u)
{
	if (u->mode != FERRY_MODE_DEBUG)
		drop_variable_information(u);

	for_each_function(function, u->module) {
		const char *name = ir_name(function);

		if (!LLVMGetIntrinsicID(function))
			allow_undefined(function, LLVMCountParams(function));
		/* LLVM infers that a function is not convergent unless what it calls is. */
		if (ir_is_sync_name(name) || ir_in_family(name, "ferry_dma_"))
			ir_pin_calls(function);
		if (!LLVMIsDeclaration(function))
			prepare_definition(u, function);
	}
	for_each_variable(variable, u->module) if (!ir_is_llvm_variable(variable))
		LLVMSetLinkage(variable, LLVMPrivateLinkage);
	return true;
}
