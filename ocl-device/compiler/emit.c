// SPDX-License-Identifier: MIT
/* The compiler's steps in order, from a linked program to a kernel image. */
#include <glib/gstdio.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ferry_core.h"
#include "ir.h"

/* No instruction's result needs more stack than this when it is spilled. */
#define SPILL_BYTES 64

static bool verify(struct ferry_unit *u)
{
	char *message;
	bool broken = LLVMVerifyModule(u->module, LLVMReturnStatusAction, &message);

	if (broken)
		ferry_unit_fail(u, "the compiler made invalid code: %.2000s", message);
	LLVMDisposeMessage(message);
	return !broken;
}

static bool transform(struct ferry_unit *u)
{
	ferry_prepare_functions(u);
	ferry_build_body(u);
	if (!ferry_inline_calls(u) || !ferry_lower_body(u))
		return false;
	if (u->mode == FERRY_MODE_CHECK) {
		ferry_instrument(u);
		LLVMStripModuleDebugInfo(u->module);
	}
	if (!ferry_lower_printf(u))
		return false;
	if (u->mode == FERRY_MODE_LOOPS && !ferry_form_loops(u))
		return false;
	ferry_build_entry(u);
	return verify(u) && ferry_run_passes(u, "default<O2>");
}

/* Nothing is recursive, so each function has at most one frame. */
static uint64_t stack_bound(struct ferry_unit *u)
{
	uint64_t bytes = 0;

	for_each_function(function, u->module) {
		for_each_block(block, function) {
			for_each_instruction(instruction, block) {
				bytes += SPILL_BYTES;
				if (LLVMIsAAllocaInst(instruction))
					bytes += LLVMGetAlignment(instruction) +
						 LLVMABISizeOfType(u->layout, LLVMGetAllocatedType(
										      instruction));
			}
		}
	}
	return bytes;
}

static void add_abi_note(struct ferry_unit *u)
{
	static const struct ferry_abi_note note = FERRY_ABI_NOTE_INIT;
	LLVMValueRef bytes = LLVMConstStringInContext(u->context, (const char *)&note, sizeof(note),
						      true);
	LLVMValueRef global = LLVMAddGlobal(u->module, LLVMTypeOf(bytes), "__ferry_note");

	LLVMSetInitializer(global, bytes);
	LLVMSetGlobalConstant(global, true);
	LLVMSetSection(global, FERRY_NOTE_SECTION);
	LLVMSetAlignment(global, _Alignof(struct ferry_abi_note));
}

/* The exit status is no use: a program that ignores SIGCHLD never gets it. A failure leaves no file. */
static bool run_linker(struct ferry_unit *u, char *object, char *image)
{
	char *argv[] = { FERRY_LINKER,	"-shared", "-Bsymbolic", "-s", "-z",
			 "noexecstack", "-z",	   "now",	 "-e", FERRY_ENTRY_SYMBOL,
			 "-o",		image,	   object,	 NULL };
	char *environment[] = { NULL };
	pid_t child;
	int error = posix_spawn(&child, argv[0], NULL, NULL, argv, environment);

	if (error)
		return ferry_unit_fail(u, "cannot run %s: %s; install binutils", argv[0],
				       g_strerror(error));
	TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	return true;
}

static GBytes *emit_image(struct ferry_unit *u, const char *program_path)
{
	g_autofree char *directory = g_strconcat(program_path, ".XXXXXX", NULL);
	g_autofree char *object = NULL, *image = NULL;
	char *message, *contents = NULL;
	gsize bytes = 0;

	if (!g_mkdtemp(directory)) {
		ferry_unit_fail(u, "cannot make %s: %s", directory, g_strerror(errno));
		return NULL;
	}
	object = g_build_filename(directory, "kernel.o", NULL);
	image = g_build_filename(directory, "kernel.so", NULL);

	if (LLVMTargetMachineEmitToFile(u->machine, u->module, object, LLVMObjectFile, &message)) {
		ferry_unit_fail(u, "%s", message);
		LLVMDisposeMessage(message);
	}
	if (!u->log->len && run_linker(u, object, image) &&
	    !g_file_get_contents(image, &contents, &bytes, NULL))
		ferry_unit_fail(u, "%s could not link the kernel", FERRY_LINKER);

	g_remove(object);
	g_remove(image);
	g_remove(directory);
	return contents ? g_bytes_new_take(contents, bytes) : NULL;
}

GBytes *ferry_compile_kernel(struct ferry_unit *u, const char *program_path, uint64_t *stack_bytes)
{
	if (!ferry_link_kernel(u, program_path) || !transform(u))
		return NULL;
	if (g_getenv("FERRY_COMPILER_DUMP"))
		LLVMDumpModule(u->module);
	*stack_bytes = stack_bound(u);
	add_abi_note(u);
	return emit_image(u, program_path);
}
