// SPDX-License-Identifier: MIT
/*
 * The two passes of debug mode, which keep a kernel as a debugger expects to find it.
 *
 * The "debug" pass assumes that the kernel has been inlined into the body, and that its __local
 * variables are still globals. It leaves the body as the kernel's function in the debug
 * information, each __local or global variable as one of its own, and each source file under a
 * name that can be opened. The "unoptimised" pass then takes the place of the optimiser.
 *
 *	@k.tile = global [8 x i32], !dbg !5	=>	store ptr %tile, ptr %at
 *							llvm.dbg.declare(%at, !"tile", DW_OP_deref)
 */
#include <llvm-c/DebugInfo.h>

#include "passes.h"
#include "source.h"

/* The outermost function of the body's locations. Only the kernel was inlined with no location. */
static LLVMMetadataRef find_kernel(LLVMValueRef body)
{
	for_each_block(block, body)
		for_each_instruction(instruction, block)
			if (LLVMInstructionGetDebugLoc(instruction))
				return llvm_outermost_function(
					LLVMInstructionGetDebugLoc(instruction));
	return NULL;
}

static char *rename_file(const char *path, const char *flags, void *unit)
{
	const struct ferry_options *options = ((const struct ferry_unit *)unit)->options;
	g_autofree char *kept = ferry_source_kept(options->copy_prefix, path, flags);

	return kept && options->show_source ? options->show_source(kept) : NULL;
}

bool ferry_prepare_debugging(struct ferry_unit *u)
{
	LLVMMetadataRef kernel = find_kernel(u->body);

	if (!kernel)
		return true;
	LLVMSetSubprogram(u->body, kernel);
	llvm_rename_files(u->module, rename_file, u);

	LLVMPositionBuilderBefore(u->builder,
				  LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(u->body)));
	LLVMSetCurrentDebugLocation2(u->builder, NULL);
	for (guint i = 0; i < u->objects->len; i++) {
		const struct ferry_object *object = ferry_object_at(u, i);

		if (object->variable)
			llvm_move_variable(object->variable,
					   LLVMBuildStore(u->builder, object->pointer,
							  ir_variable(u, u->ptr)));
	}
	return true;
}

bool ferry_leave_unoptimised(struct ferry_unit *u)
{
	for_each_function(function, u->module) {
		if (LLVMIsDeclaration(function))
			continue;
		ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
		ir_remove_attribute(function, LLVMAttributeFunctionIndex, "optsize");
		ir_remove_attribute(function, LLVMAttributeFunctionIndex, "minsize");
		ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
		ir_add_attribute(function, LLVMAttributeFunctionIndex, "optnone", 0);
		LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", "all");
	}
	return ferry_validate(u, 0, "entry") && ferry_run_llvm(u, "globaldce");
}
