/* SPDX-License-Identifier: MIT */
/* One run of LLVM: the state that the compiler's steps share, and the steps in their order. */
#ifndef FERRY_UNIT_H
#define FERRY_UNIT_H

#include <glib.h>
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

#include "compiler.h"
#include "llvm_extras.h"

/* The prefixes of two kinds of function in builtins/. */
#define FERRY_LOWERED_PREFIX "__ferry_lowered_"
#define FERRY_GROUP_PREFIX "__ferry_group_"

#define FERRY_ENTRY_SYMBOL "__ferry_entry"

/* The parameters of a kernel's body. One for each object follows them. */
enum ferry_body_param {
	FERRY_BODY_ARGS,
	FERRY_BODY_ITEM,
	FERRY_BODY_LOCAL_ID,
	FERRY_BODY_OBJECTS = FERRY_BODY_LOCAL_ID + 3,
};

/* Where an argument lies among a launch's arguments. */
struct ferry_slot {
	uint32_t offset;
	uint32_t bytes;
};

/* The slot of a pointer. A __local one's address counts from the scratchpad's start. */
struct ferry_pointer_slot {
	uint64_t address;
	uint64_t bytes;
};

/**
 * struct ferry_object - A buffer or local array that the kernel can reach.
 * @pointer: The body's parameter that points at it.
 * @bytes: Its size: an i64 constant, or an instruction at the body's start.
 * @name: Its name in the source.
 * @is_local: Whether it is in the scratchpad.
 * @argument: The kernel's argument that gives it, or -1 for a variable.
 * @offset: Where a variable lies in the scratchpad.
 */
struct ferry_object {
	LLVMValueRef pointer;
	LLVMValueRef bytes;
	const char *name;
	bool is_local;
	int argument;
	uint64_t offset;
};

/**
 * struct ferry_unit - A module on its way through the compiler.
 * @device: The device that it is for.
 * @kernel: The kernel, or NULL while a whole program is linked.
 * @mode: How the kernel is to run.
 * @local_size: In loops mode, the local size that it is compiled for.
 * @log: What went wrong. A step that fails says why here.
 * @context: Its own LLVM context, so that units need no lock.
 * @module: The module.
 * @builder: For any step's use.
 * @machine: The cores' code generator.
 * @layout: Their data layout.
 * @i1: A type of @context, as are the next four.
 * @i8: See @i1.
 * @i32: See @i1.
 * @i64: See @i1.
 * @ptr: See @i1.
 * @body: The kernel, with &enum ferry_body_param for parameters. It does the
 *	work of one work-item, and after ferry_form_loops() of one group.
 * @objects: Each &struct ferry_object, in the order of @body's parameters.
 * @names: Holds the objects' names.
 * @slots: A &struct ferry_slot for each of the kernel's arguments.
 * @formats: The table of printf calls.
 * @scratchpad_bytes: What the kernel's __local variables need.
 */
struct ferry_unit {
	cl_device_id device;
	const pocl_kernel_metadata_t *kernel;
	enum ferry_mode mode;
	size_t local_size[3];
	GString *log;

	LLVMContextRef context;
	LLVMModuleRef module;
	LLVMBuilderRef builder;
	LLVMTargetMachineRef machine;
	LLVMTargetDataRef layout;
	LLVMTypeRef i1, i8, i32, i64, ptr;

	LLVMValueRef body;
	GArray *objects;
	GStringChunk *names;
	GArray *slots;
	GString *formats;
	uint64_t scratchpad_bytes;
};

/* unit.c. Clear the unit whether or not it could be set up. */
bool ferry_unit_init(struct ferry_unit *u, cl_device_id device);
void ferry_unit_clear(struct ferry_unit *u);
bool ferry_unit_fail(struct ferry_unit *u, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool ferry_run_passes(struct ferry_unit *u, const char *pipeline);
void ferry_target_function(struct ferry_unit *u, LLVMValueRef function);

/* device.c: the path of a file that is installed beside the driver, to be freed. */
char *ferry_compiler_file(const char *name);

/* link.c */
bool ferry_link_program(struct ferry_unit *u, const void *bitcode, size_t bytes, const char *path);
bool ferry_link_kernel(struct ferry_unit *u, const char *path);
bool ferry_link_builtins(struct ferry_unit *u);

/* vectors.c */
void ferry_define_vector_accesses(struct ferry_unit *u);

/* prepare.c */
void ferry_prepare_functions(struct ferry_unit *u);
LLVMValueRef ferry_safe_divisor(struct ferry_unit *u, LLVMOpcode opcode, LLVMValueRef dividend,
				LLVMValueRef divisor);
bool ferry_inline_calls(struct ferry_unit *u);

/* body.c */
void ferry_build_body(struct ferry_unit *u);
void ferry_mark_constant_params(LLVMValueRef function);
bool ferry_lower_body(struct ferry_unit *u);
void ferry_build_entry(struct ferry_unit *u);

/* check.c */
void ferry_instrument(struct ferry_unit *u);

/* print.c */
bool ferry_lower_printf(struct ferry_unit *u);

/* loops.c */
bool ferry_form_loops(struct ferry_unit *u);

/* emit.c: runs all of the steps. Returns the image, or NULL. */
GBytes *ferry_compile_kernel(struct ferry_unit *u, const char *program_path, uint64_t *stack_bytes);

#endif /* FERRY_UNIT_H */
