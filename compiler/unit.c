// SPDX-License-Identifier: MIT
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "ir.h"

static void init_targets(void)
{
	LLVMInitializeAllTargetInfos();
	LLVMInitializeAllTargets();
	LLVMInitializeAllTargetMCs();
	LLVMInitializeAllAsmPrinters();
	LLVMInitializeAllAsmParsers();
}

bool ferry_unit_fail(struct ferry_unit *u, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_string_append(u->log, "error: ");
	g_string_append_vprintf(u->log, format, args);
	g_string_append_c(u->log, '\n');
	va_end(args);
	return false;
}

/* Without a handler, LLVM ends the program at the first error. */
static void log_diagnostic(LLVMDiagnosticInfoRef info, void *unit)
{
	char *text;

	if (LLVMGetDiagInfoSeverity(info) != LLVMDSError)
		return;
	text = LLVMGetDiagInfoDescription(info);
	ferry_unit_fail(unit, "%s", text);
	LLVMDisposeMessage(text);
}

/* What the description says must agree with LLVM, and with the core ABI. */
static bool check_target(struct ferry_unit *u)
{
	const struct ferry_target *target = u->target;

	if (target->pointer_bits != 8 * LLVMPointerSize(u->layout))
		return ferry_unit_fail(u, "%s has pointers of %u bits, not %u", target->triple,
				       8 * LLVMPointerSize(u->layout), target->pointer_bits);
	if (target->pointer_bits != 32 && target->pointer_bits != 64)
		return ferry_unit_fail(u, "the core ABI needs pointers of 32 or 64 bits");
	if (target->window_start + target->window_bytes <= target->window_start)
		return ferry_unit_fail(u, "the target's address window is empty, or wraps round");
	if (target->vector_bits & (target->vector_bits - 1))
		return ferry_unit_fail(u, "vectors of %u bits are no power of two",
				       target->vector_bits);
	return true;
}

bool ferry_unit_init(struct ferry_unit *u, const struct ferry_target *target,
		     const struct ferry_options *options)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const char *triple = target->triple;
	LLVMContextRef context = LLVMContextCreate();
	LLVMCodeGenOptLevel level = options->mode == FERRY_MODE_DEBUG ? LLVMCodeGenLevelNone :
									LLVMCodeGenLevelDefault;
	LLVMTargetRef backend;
	char *message;

	*u = (struct ferry_unit){
		.target = target,
		.options = options,
		.log = g_string_new(NULL),
		.context = context,
		.module = LLVMModuleCreateWithNameInContext("kernel", context),
		.builder = LLVMCreateBuilderInContext(context),
		.i1 = LLVMInt1TypeInContext(context),
		.i8 = LLVMInt8TypeInContext(context),
		.i32 = LLVMInt32TypeInContext(context),
		.i64 = LLVMInt64TypeInContext(context),
		.ptr = LLVMPointerTypeInContext(context, 0),
		.size = LLVMIntTypeInContext(context, target->pointer_bits),
		.objects = g_array_new(false, false, sizeof(struct ferry_object)),
		.names = g_string_chunk_new(256),
		.arguments = g_array_new(false, false, sizeof(struct ferry_argument)),
		.formats = g_string_new(NULL),
		.count_table = g_string_new(NULL),
		.locations = g_ptr_array_new(),
		.line_objects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	LLVMContextSetDiagnosticHandler(context, log_diagnostic, u);

	pthread_once(&once, init_targets);
	if (LLVMGetTargetFromTriple(triple, &backend, &message)) {
		ferry_unit_fail(u, "%s", message);
		LLVMDisposeMessage(message);
		return false;
	}
	u->machine = LLVMCreateTargetMachine(backend, triple, target->cpu, target->features, level,
					     LLVMRelocPIC, LLVMCodeModelSmall);
	u->layout = LLVMCreateTargetDataLayout(u->machine);
	LLVMSetTarget(u->module, triple);
	LLVMSetModuleDataLayout(u->module, u->layout);
	return check_target(u);
}

LLVMMemoryBufferRef ferry_borrow_bytes(GBytes *bytes)
{
	return LLVMCreateMemoryBufferWithMemoryRange(g_bytes_get_data(bytes, NULL),
						     g_bytes_get_size(bytes), "", false);
}

bool ferry_unit_read(struct ferry_unit *u, GBytes *bitcode)
{
	LLVMMemoryBufferRef buffer = ferry_borrow_bytes(bitcode);
	LLVMModuleRef program;
	bool damaged = LLVMParseBitcodeInContext2(u->context, buffer, &program);

	LLVMDisposeMemoryBuffer(buffer);
	if (damaged)
		return ferry_unit_fail(u, "the program's binary is damaged");
	LLVMDisposeModule(u->module);
	u->module = program;
	return true;
}

GBytes *ferry_unit_write(struct ferry_unit *u)
{
	LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(u->module);

	return g_bytes_new_with_free_func(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer),
					  (GDestroyNotify)LLVMDisposeMemoryBuffer, buffer);
}

void ferry_unit_hurry(struct ferry_unit *u)
{
	const struct ferry_target *target = u->target;
	LLVMTargetMachineRef machine =
		LLVMCreateTargetMachine(LLVMGetTargetMachineTarget(u->machine), target->triple,
					target->cpu, target->features, LLVMCodeGenLevelNone,
					LLVMRelocPIC, LLVMCodeModelSmall);

	LLVMDisposeTargetMachine(u->machine);
	u->machine = machine;
}

bool ferry_unit_finish(struct ferry_unit *u, GError **error)
{
	bool failed = u->log->len;

	if (failed)
		g_set_error_literal(error, FERRY_COMPILER_ERROR, 0, g_strchomp(u->log->str));
	if (u->machine) {
		LLVMDisposeTargetData(u->layout);
		LLVMDisposeTargetMachine(u->machine);
	}
	LLVMDisposeBuilder(u->builder);
	LLVMDisposeModule(u->module);
	LLVMContextDispose(u->context);
	g_array_unref(u->objects);
	g_array_unref(u->arguments);
	g_string_chunk_free(u->names);
	g_string_free(u->formats, true);
	g_string_free(u->count_table, true);
	g_ptr_array_unref(u->locations);
	g_hash_table_unref(u->line_objects);
	g_string_free(u->log, true);
	return !failed;
}

bool ferry_run_llvm(struct ferry_unit *u, const char *pipeline)
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
	LLVMErrorRef error;
	char *message;

	LLVMPassBuilderOptionsSetLoopUnrolling(options, !u->is_long);
	/* What is counted must not depend on the CPU. */
	error = LLVMRunPasses(u->module, pipeline, u->to_count ? NULL : u->machine, options);
	LLVMDisposePassBuilderOptions(options);
	if (!error)
		return true;
	message = LLVMGetErrorMessage(error);
	ferry_unit_fail(u, "%s", message);
	LLVMDisposeErrorMessage(message);
	return false;
}

/* Functions that agree in all this pass vectors alike, and can be inlined into each other. */
void ferry_target_function(struct ferry_unit *u, LLVMValueRef function)
{
	static const char *const dropped[] = { "target-cpu", "target-features", "tune-cpu",
					       "stackrealign", "frame-pointer" };
	char width[16];
	const char *const added[][2] = {
		{ "min-legal-vector-width", G_STRINGIFY(FERRY_MAX_VECTOR_BITS) },
		{ "prefer-vector-width", width },
		{ "probe-stack", "inline-asm" },
		{ "no-builtins", "" },
	};

	snprintf(width, sizeof(width), "%u", u->target->vector_bits);
	for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++)
		LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, dropped[i],
						 strlen(dropped[i]));
	for (size_t i = 0; i < G_N_ELEMENTS(added); i++)
		LLVMAddTargetDependentFunctionAttr(function, added[i][0], added[i][1]);
	ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
	/* Otherwise LLVM deletes a use of a null pointer, which should fault at its line. */
	ir_add_attribute(function, LLVMAttributeFunctionIndex, "null_pointer_is_valid", 0);
}
