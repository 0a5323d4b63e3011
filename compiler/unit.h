/* SPDX-License-Identifier: MIT */
/* One run of LLVM: the state that the passes share. */
#ifndef FERRY_UNIT_H
#define FERRY_UNIT_H

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

#include "compiler.h"
#include "ferry_kernels.h"
#include "llvm_extras.h"

#define FERRY_COMPILER_ERROR g_quark_from_static_string("ferry-compiler")

/* The widest vector that a function may be given, or return, in one register. */
#define FERRY_MAX_VECTOR_BITS 512

/* The prefixes of two kinds of function in builtins/. */
#define FERRY_LOWERED_PREFIX "__ferry_lowered_"
#define FERRY_GROUP_PREFIX "__ferry_group_"

/* The import that all sub-group functions come down to, and its parameters. */
#define FERRY_MEET_NAME "ferry_meet"
enum ferry_meet_param {
	FERRY_MEET_KIND,
	FERRY_MEET_VALUE,
	FERRY_MEET_LANE,
	FERRY_MEET_ORDER,
	FERRY_MEET_PARAMS,
};

/* Ends the name of all that the program itself defines. No name in C has a dot. */
#define FERRY_OWN_SUFFIX ".own"

/* The parameters of a kernel's body. One for each object follows them. */
enum ferry_body_param {
	FERRY_BODY_ARGS,
	FERRY_BODY_ITEM,
	FERRY_BODY_LOCAL_ID,
	FERRY_BODY_OBJECTS = FERRY_BODY_LOCAL_ID + 3,
};

/**
 * struct ferry_argument - One of the kernel's arguments.
 * @name: Its name in the source.
 * @record: Its entry in the kernel table, but for the name.
 * @is_restrict: Whether it is a restrict pointer.
 */
struct ferry_argument {
	const char *name;
	struct ferry_argument_record record;
	bool is_restrict;
};

/**
 * struct ferry_object - A buffer, local array or variable that the kernel can reach.
 * @pointer: The body's parameter that points at it.
 * @bytes: Its size: an i64 constant, or an instruction at the body's start.
 * @name: Its name in the source.
 * @is_local: Whether it is in the scratchpad.
 * @argument: The kernel's argument that gives it, or NULL for a variable.
 * @variable: A variable's LLVM global, until the "variables" pass removes it.
 * @offset: Where a variable lies in the scratchpad, or in the program's block.
 * @is_constant: Whether it is a variable that the source forbids writing to.
 */
struct ferry_object {
	LLVMValueRef pointer;
	LLVMValueRef bytes;
	const char *name;
	bool is_local;
	const struct ferry_argument *argument;
	LLVMValueRef variable;
	uint64_t offset;
	bool is_constant;
};

/* Whether no other object overlaps it. A launch may pass one buffer twice. */
static inline bool ferry_object_is_apart(const struct ferry_object *object)
{
	return object->is_local || (object->argument && object->argument->is_restrict);
}

/**
 * struct ferry_unit - A module on its way through the compiler.
 * @target: The cores that it is for.
 * @options: What the caller asked for.
 * @log: What went wrong. A pass that fails says why here.
 * @facts: Each &enum ferry_fact that the passes so far have made true.
 * @context: Its own LLVM context, so that units need no lock.
 * @module: The module.
 * @builder: For any pass's use.
 * @machine: The cores' code generator.
 * @layout: Their data layout.
 * @i1: A type of @context, as are the next four.
 * @i8: See @i1.
 * @i32: See @i1.
 * @i64: See @i1.
 * @ptr: See @i1.
 * @size: The cores' size_t, which is @i32 or @i64. Ids and local sizes are of this type.
 * @name: The kernel's name, or NULL while a whole program is linked.
 * @entry: The name to give its entry point.
 * @mode: How it is to run.
 * @to_count: Whether it is to count for chip time, until the "count" pass has seen to that.
 * @kernel_location: For that pass, the line that defines the kernel, or NULL.
 * @code_hash: For that pass, a hash of the kernel's code.
 * @count_table: The table that the pass makes; otherwise empty.
 * @needs_spmd: Set by a pass that fails only because loops mode cannot run the
 *	kernel, or would take too long to compile it. SPMD mode still can.
 * @is_long: Whether it has so many regions that compile time matters more than
 *	the last of the speed. They then stay functions of their own, and LLVM
 *	does not unroll their loops.
 * @local_size: The local size that it is compiled for, or zeros for any.
 * @non_uniform: The ``FERRY_LAUNCH_NON_UNIFORM`` flags of the dimensions in which a
 *	group may be smaller than that.
 * @kernel: Its function, until that is inlined into @body.
 * @body: The kernel, with &enum ferry_body_param for parameters. It does the
 *	work of one work-item, and after the "loops" pass of one group.
 * @group: In loops mode, what is known about @body's syncs and values.
 * @arguments: Each &struct ferry_argument.
 * @objects: Each &struct ferry_object, in the order of @body's parameters.
 * @names: Holds the names of those.
 * @formats: The table of printf calls.
 * @locations: The debug locations that the "keep" pass has saved.
 * @line_objects: Which object each line uses; see keep.c.
 * @scratchpad_bytes: What the kernel's __local variables need.
 * @item_stack_bytes: The stack that each work-item needs in loops mode.
 */
struct ferry_unit {
	const struct ferry_target *target;
	const struct ferry_options *options;
	GString *log;
	unsigned int facts;

	LLVMContextRef context;
	LLVMModuleRef module;
	LLVMBuilderRef builder;
	LLVMTargetMachineRef machine;
	LLVMTargetDataRef layout;
	LLVMTypeRef i1, i8, i32, i64, ptr, size;

	const char *name;
	const char *entry;
	enum ferry_mode mode;
	bool to_count;
	LLVMMetadataRef kernel_location;
	uint32_t code_hash;
	GString *count_table;
	bool needs_spmd;
	bool is_long;
	size_t local_size[3];
	unsigned int non_uniform;
	LLVMValueRef kernel;
	LLVMValueRef body;
	struct ferry_group *group;
	GArray *arguments;
	GArray *objects;
	GStringChunk *names;
	GString *formats;
	GPtrArray *locations;
	GHashTable *line_objects;
	uint64_t scratchpad_bytes;
	uint64_t item_stack_bytes;
};

static inline struct ferry_argument *ferry_argument_at(const struct ferry_unit *u,
						       unsigned int index)
{
	return &g_array_index(u->arguments, struct ferry_argument, index);
}

static inline struct ferry_object *ferry_object_at(const struct ferry_unit *u, unsigned int index)
{
	return &g_array_index(u->objects, struct ferry_object, index);
}

/* Finish the unit whether or not it could be set up. That fails if anything was logged. */
bool ferry_unit_init(struct ferry_unit *u, const struct ferry_target *target,
		     const struct ferry_options *options);
bool ferry_unit_finish(struct ferry_unit *u, GError **error);

/* A buffer for LLVM's readers, which must not outlive @bytes. */
LLVMMemoryBufferRef ferry_borrow_bytes(GBytes *bytes);

/* The unit's module, from bitcode and to it. */
bool ferry_unit_read(struct ferry_unit *u, GBytes *bitcode);
GBytes *ferry_unit_write(struct ferry_unit *u);

/* Has the code generator take the least time, at the cost of slower code. */
void ferry_unit_hurry(struct ferry_unit *u);

/* Logs an error, and returns false. */
bool ferry_unit_fail(struct ferry_unit *u, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* As ferry_unit_fail(), in loops mode, for a kernel that is then compiled for SPMD mode. */
static inline bool ferry_unit_leave_to_spmd(struct ferry_unit *u, const char *why)
{
	u->needs_spmd = true;
	return ferry_unit_fail(u, "%s for loops mode", why);
}

/* All of -O2 that comes before the vectorisers. */
#define FERRY_SCALAR_PIPELINE "thinlto-pre-link<O2>"

/* Runs LLVM's own passes on the module. @pipeline is as "opt -passes" takes it. */
bool ferry_run_llvm(struct ferry_unit *u, const char *pipeline);

/* Gives a function the attributes that all of an image's functions have. */
void ferry_target_function(struct ferry_unit *u, LLVMValueRef function);

#endif /* FERRY_UNIT_H */
