// SPDX-License-Identifier: MIT
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>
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

bool ferry_unit_init(struct ferry_unit *u, cl_device_id device)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const char *triple = device->llvm_target_triplet;
	LLVMContextRef context = LLVMContextCreate();
	LLVMTargetRef target;
	char *message;

	*u = (struct ferry_unit){
		.device = device,
		.log = g_string_new(NULL),
		.context = context,
		.module = LLVMModuleCreateWithNameInContext("kernel", context),
		.builder = LLVMCreateBuilderInContext(context),
		.i1 = LLVMInt1TypeInContext(context),
		.i8 = LLVMInt8TypeInContext(context),
		.i32 = LLVMInt32TypeInContext(context),
		.i64 = LLVMInt64TypeInContext(context),
		.ptr = LLVMPointerTypeInContext(context, 0),
		.objects = g_array_new(false, false, sizeof(struct ferry_object)),
		.names = g_string_chunk_new(256),
		.slots = g_array_new(false, false, sizeof(struct ferry_slot)),
		.formats = g_string_new(NULL),
	};
	LLVMContextSetDiagnosticHandler(context, log_diagnostic, u);

	pthread_once(&once, init_targets);
	if (LLVMGetTargetFromTriple(triple, &target, &message)) {
		ferry_unit_fail(u, "%s", message);
		LLVMDisposeMessage(message);
		return false;
	}
	u->machine = LLVMCreateTargetMachine(target, triple, device->llvm_cpu, "",
					     LLVMCodeGenLevelDefault, LLVMRelocPIC,
					     LLVMCodeModelSmall);
	u->layout = LLVMCreateTargetDataLayout(u->machine);
	LLVMSetTarget(u->module, triple);
	LLVMSetModuleDataLayout(u->module, u->layout);
	return true;
}

void ferry_unit_clear(struct ferry_unit *u)
{
	if (u->machine) {
		LLVMDisposeTargetData(u->layout);
		LLVMDisposeTargetMachine(u->machine);
	}
	LLVMDisposeBuilder(u->builder);
	LLVMDisposeModule(u->module);
	LLVMContextDispose(u->context);
	g_array_unref(u->objects);
	g_array_unref(u->slots);
	g_string_chunk_free(u->names);
	g_string_free(u->formats, true);
	g_string_free(u->log, true);
}

bool ferry_run_passes(struct ferry_unit *u, const char *pipeline)
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
	LLVMErrorRef error;
	char *message;

	LLVMPassBuilderOptionsSetLoopVectorization(options, true);
	LLVMPassBuilderOptionsSetSLPVectorization(options, true);
	error = LLVMRunPasses(u->module, pipeline, u->machine, options);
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
	static const char *const added[][2] = {
		{ "min-legal-vector-width", "512" },
		{ "prefer-vector-width", "512" },
		{ "probe-stack", "inline-asm" },
		{ "no-builtins", "" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++)
		LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, dropped[i],
						 strlen(dropped[i]));
	for (size_t i = 0; i < G_N_ELEMENTS(added); i++)
		LLVMAddTargetDependentFunctionAttr(function, added[i][0], added[i][1]);
	ir_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
}
