// SPDX-License-Identifier: MIT
/* The calls of compiler.h: each reads bitcode, runs a pipeline, and writes out the result. */
#include <llvm-c/BitReader.h>
#include <string.h>

#include "compiler_hash.h"
#include "emit.h"
#include "globals.h"
#include "group.h"
#include "passes.h"

/* Every work-group function calls this one, of builtins/workitem.c. */
#define EXCHANGE_FUNCTION "__ferry_exchange_values"

const char *ferry_compiler_hash(void)
{
	return FERRY_COMPILER_HASH;
}

static bool run_passes(struct ferry_unit *u, const struct ferry_pass *passes)
{
	while (passes->name && ferry_run_pass(u, passes))
		passes++;
	ferry_group_free(g_steal_pointer(&u->group));
	return !passes->name;
}

GBytes *ferry_link_program(const struct ferry_target *target, GBytes *bitcode,
			   const struct ferry_options *options, GError **error)
{
	g_autoptr(GBytes) linked = NULL;
	struct ferry_unit u;

	if (ferry_unit_init(&u, target, options) && ferry_unit_read(&u, bitcode) &&
	    run_passes(&u, ferry_program_passes))
		linked = ferry_unit_write(&u);
	return ferry_unit_finish(&u, error) ? g_steal_pointer(&linked) : NULL;
}

/* Reads the declarations only. A function's code is read when the linker needs it. */
static LLVMModuleRef open_program(struct ferry_unit *u, GBytes *program)
{
	LLVMModuleRef module;

	if (!LLVMGetBitcodeModuleInContext2(u->context, ferry_borrow_bytes(program), &module))
		return module;
	ferry_unit_fail(u, "the linked program is damaged");
	return NULL;
}

uint64_t ferry_measure_variables(GBytes *program)
{
	LLVMContextRef context = LLVMContextCreate();
	struct ferry_variables head = { 0 };
	LLVMModuleRef module;
	unsigned int bytes;

	/* It reads no code, and needs no unit. */
	if (!LLVMGetBitcodeModuleInContext2(context, ferry_borrow_bytes(program), &module)) {
		const char *note = ferry_block_note(module, &bytes);

		if (note)
			memcpy(&head, note, sizeof(head));
		LLVMDisposeModule(module);
	}
	LLVMContextDispose(context);
	return head.bytes;
}

bool ferry_needs_local_size(GBytes *program)
{
	LLVMContextRef context = LLVMContextCreate();
	LLVMModuleRef module;
	bool found = true;

	if (!LLVMGetBitcodeModuleInContext2(context, ferry_borrow_bytes(program), &module)) {
		found = LLVMGetNamedFunction(module, FERRY_MEET_NAME) ||
			LLVMGetNamedFunction(module, EXCHANGE_FUNCTION);
		LLVMDisposeModule(module);
	}
	LLVMContextDispose(context);
	return found;
}

static bool list_kernels(const struct ferry_target *target, GBytes *program,
			 const struct ferry_options *options, GPtrArray *names, GError **error)
{
	LLVMModuleRef module;
	struct ferry_unit u;

	if (options->kernel) {
		g_ptr_array_add(names, g_strdup(options->kernel));
		return true;
	}
	module = ferry_unit_init(&u, target, options) ? open_program(&u, program) : NULL;
	if (module) {
		for_each_function(function, module)
			if (LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv &&
			    ir_is_own(function))
				g_ptr_array_add(names, ir_source_name(function));
		LLVMDisposeModule(module);
		if (!names->len)
			ferry_unit_fail(&u, "the program has no kernel");
	}
	return ferry_unit_finish(&u, error);
}

/* Fills the unit's module with its kernel and all that the kernel uses. */
static bool extract_kernel(struct ferry_unit *u, GBytes *program)
{
	g_autofree char *symbol = g_strconcat(u->name, FERRY_OWN_SUFFIX, NULL);
	LLVMModuleRef source = open_program(u, program);

	/* The linker replaces a declaration whatever its type. */
	LLVMAddFunction(u->module, symbol, LLVMFunctionType(u->i8, NULL, 0, false));
	if (!source || !llvm_link_needed(u->module, source))
		return false;
	u->kernel = LLVMGetNamedFunction(u->module, symbol);
	if (LLVMIsDeclaration(u->kernel) || !ir_is_kernel(u->kernel))
		return ferry_unit_fail(u, "the program has no such kernel");
	return true;
}

void ferry_find_inputs(const struct ferry_target *target, GBytes *program, const char *kernel,
		       bool *is_input, unsigned int count)
{
	const struct ferry_options options = { 0 };
	struct ferry_unit u;
	bool ready = ferry_unit_init(&u, target, &options);

	u.name = kernel;
	/* Clang keeps every pointer in a variable, and SROA takes it out of there. */
	ready = ready && extract_kernel(&u, program) && ferry_prepare_functions(&u) &&
		ferry_run_llvm(&u, "function(sroa)") && LLVMCountParams(u.kernel) == count;
	for (unsigned int i = 0; i < count; i++)
		is_input[i] = ready && ferry_is_only_read(LLVMGetParam(u.kernel, i));
	ferry_unit_finish(&u, NULL);
}

bool ferry_needs_uniform_groups(const struct ferry_target *target, GBytes *program,
				const char *kernel)
{
	const struct ferry_options options = { 0 };
	struct ferry_unit u;
	bool needs = !ferry_unit_init(&u, target, &options);

	u.name = kernel;
	needs = needs || !extract_kernel(&u, program) || ferry_is_built_uniform(u.kernel);
	ferry_unit_finish(&u, NULL);
	return needs;
}

/**
 * struct job - One call of ferry_compile().
 * @target: As given.
 * @program: As given.
 * @options: As given.
 * @names: The kernels to compile.
 * @output: The image so far.
 */
struct job {
	const struct ferry_target *target;
	GBytes *program;
	const struct ferry_options *options;
	GPtrArray *names;
	struct ferry_output output;
};

/* Each kernel has a unit and an object file of its own. Sets *@mode if it is to be tried again. */
static bool compile_kernel(struct job *job, unsigned int index, enum ferry_mode *mode,
			   GError **error)
{
	g_autofree char *entry = ferry_entry_symbol(index);
	struct ferry_unit u;
	bool ready = ferry_unit_init(&u, job->target, job->options);

	u.name = job->names->pdata[index];
	u.entry = entry;
	u.mode = *mode;
	u.to_count = job->options->count && (*mode == FERRY_MODE_LOOPS || *mode == FERRY_MODE_SPMD);
	if (ready && extract_kernel(&u, job->program) && run_passes(&u, ferry_kernel_passes)) {
		if (job->options->dump)
			LLVMDumpModule(u.module);
		ferry_output_add(&job->output, &u, index + 1 == job->names->len);
	}
	if (u.needs_spmd)
		*mode = FERRY_MODE_SPMD;
	return ferry_unit_finish(&u, error);
}

static bool compile_kernels(struct job *job, GError **error)
{
	for (guint i = 0; i < job->names->len; i++) {
		enum ferry_mode mode = job->options->mode;
		bool done = compile_kernel(job, i, &mode, error);

		if (mode != job->options->mode) {
			g_clear_error(error);
			done = compile_kernel(job, i, &mode, error);
		}
		if (!done) {
			g_prefix_error(error, "cannot compile the kernel '%s':\n",
				       (char *)job->names->pdata[i]);
			return false;
		}
	}
	return true;
}

GBytes *ferry_compile(const struct ferry_target *target, GBytes *program,
		      const struct ferry_options *options, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	struct job job = {
		.target = target, .program = program, .options = options, .names = names
	};
	GBytes *image = NULL;

	if (!list_kernels(target, program, options, names, error) ||
	    !ferry_output_open(&job.output, options->directory, error))
		return NULL;
	if (compile_kernels(&job, error))
		image = ferry_output_link(&job.output, target, error);
	ferry_output_close(&job.output);
	return image;
}
