// SPDX-License-Identifier: MIT
/*
 * The "body" pass wraps the kernel in the function that all later passes work on.
 *
 * It assumes that the arguments have their slots. It leaves a body that calls the kernel once, and
 * has a parameter for each *object*: a buffer, a local argument, a variable, or the program's
 * block of variables. Each __local variable has its place in the scratchpad.
 *
 *	kernel void k(global int *p, int n) { local int tile[8]; ... }
 *
 *	=>	void body(args, item, id0, id1, id2, p, tile) { k(p, *(int *)(args + 16)); }
 */
#include <string.h>

#include "globals.h"
#include "passes.h"

#define CACHE_LINE 64

static void list_pointer_arguments(struct ferry_unit *u)
{
	for (guint i = 0; i < u->arguments->len; i++) {
		const struct ferry_argument *argument = ferry_argument_at(u, i);
		struct ferry_object object = {
			.name = argument->name,
			.is_local = argument->record.kind == FERRY_ARGUMENT_LOCAL,
			.argument = argument,
		};

		if (object.is_local || argument->record.kind == FERRY_ARGUMENT_BUFFER ||
		    argument->record.kind == FERRY_ARGUMENT_VARIABLES)
			g_array_append_val(u->objects, object);
	}
}

static uint64_t variable_bytes(const struct ferry_unit *u, LLVMValueRef variable)
{
	return LLVMABISizeOfType(u->layout, LLVMGlobalGetValueType(variable));
}

/* An array of whole cache lines starts on one. */
static uint64_t variable_alignment(const struct ferry_unit *u, LLVMValueRef variable)
{
	return MAX(LLVMGetAlignment(variable),
		   variable_bytes(u, variable) % CACHE_LINE ? 1 : CACHE_LINE);
}

/* With the most aligned first, only a size that is no multiple of its alignment leaves a gap. */
static int by_alignment(const void *first, const void *second, void *unit)
{
	uint64_t a = variable_alignment(unit, *(const LLVMValueRef *)first);
	uint64_t b = variable_alignment(unit, *(const LLVMValueRef *)second);

	return (a < b) - (a > b);
}

static void add_variable(struct ferry_unit *u, LLVMValueRef variable, uint64_t offset)
{
	g_autofree char *name = ir_variable_name(variable);
	struct ferry_object object = {
		.bytes = ir_int(u->i64, variable_bytes(u, variable)),
		.name = g_string_chunk_insert(u->names, name),
		.is_local = !ferry_is_in_block(variable),
		.variable = variable,
		.offset = offset,
		.is_constant = ferry_is_in_block(variable) && ferry_block_is_constant(variable),
	};

	/* So that LLVM keeps it for the "variables" pass, even if it turns out to be unused. */
	LLVMSetLinkage(variable, LLVMExternalLinkage);
	g_array_append_val(u->objects, object);
}

static void lay_out_variables(struct ferry_unit *u)
{
	g_autoptr(GPtrArray) variables = g_ptr_array_new();

	for_each_variable(variable, u->module) if (ir_is_local_variable(variable))
		g_ptr_array_add(variables, variable);
	g_ptr_array_sort_with_data(variables, by_alignment, u);
	for_each_value(variable, variables) {
		uint64_t offset = ir_align(u->scratchpad_bytes, variable_alignment(u, variable));

		add_variable(u, variable, offset);
		u->scratchpad_bytes = MIN(offset + variable_bytes(u, variable), INT64_MAX / 2);
	}
	for_each_variable(variable, u->module)
	{
		if (ferry_is_in_block(variable))
			add_variable(u, variable, ferry_block_offset(variable));
	}
}

static void mark_constant(LLVMValueRef function, unsigned int param, uint64_t bytes)
{
	ir_add_attribute(function, param + 1, "noalias", 0);
	ir_add_attribute(function, param + 1, "readonly", 0);
	ir_add_attribute(function, param + 1, "align", sizeof(uint64_t));
	ir_add_attribute(function, param + 1, "dereferenceable", bytes);
}

void ferry_mark_constant_params(LLVMValueRef function)
{
	mark_constant(function, FERRY_BODY_ARGS, FERRY_MAX_ARGS_BYTES);
	mark_constant(function, FERRY_BODY_ITEM, sizeof(struct ferry_item));
}

static LLVMValueRef load_argument(struct ferry_unit *u, unsigned int i)
{
	const struct ferry_argument_record *record = &ferry_argument_at(u, i)->record;
	LLVMValueRef slot = ir_offset(u, LLVMGetParam(u->body, FERRY_BODY_ARGS), record->offset);
	LLVMTypeRef structure = ir_byval_type(u->kernel, i);
	LLVMValueRef copy;

	if (record->kind == FERRY_ARGUMENT_PICTURE)
		return slot;
	if (!structure)
		return LLVMBuildLoad2(u->builder, LLVMTypeOf(LLVMGetParam(u->kernel, i)), slot, "");

	/* The kernel may write to it, and the launch's arguments are shared. */
	copy = ir_variable(u, structure);
	LLVMSetAlignment(copy, MAX(LLVMGetAlignment(copy), ir_param_alignment(u->kernel, i)));
	LLVMBuildMemCpy(u->builder, copy, 1, slot, 1,
			ir_int(u->i64, LLVMABISizeOfType(u->layout, structure)));
	ir_remove_attribute(u->kernel, i + 1, "byval");
	return copy;
}

static void declare_body(struct ferry_unit *u)
{
	unsigned int count = FERRY_BODY_OBJECTS + u->objects->len;
	g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);

	for (unsigned int i = 0; i < count; i++)
		types[i] = i >= FERRY_BODY_LOCAL_ID && i < FERRY_BODY_OBJECTS ? u->size : u->ptr;
	u->body = ir_new_function(u, "__ferry_body",
				  LLVMFunctionType(LLVMVoidTypeInContext(u->context), types, count,
						   false));
	ferry_mark_constant_params(u->body);
}

bool ferry_build_body(struct ferry_unit *u)
{
	g_autofree LLVMValueRef *args = g_new0(LLVMValueRef, u->arguments->len);

	list_pointer_arguments(u);
	lay_out_variables(u);
	declare_body(u);

	for (guint i = 0; i < u->objects->len; i++) {
		struct ferry_object *object = ferry_object_at(u, i);

		object->pointer = LLVMGetParam(u->body, FERRY_BODY_OBJECTS + i);
		if (object->argument)
			args[object->argument - ferry_argument_at(u, 0)] = object->pointer;
	}
	for (guint i = 0; i < u->arguments->len; i++)
		if (!args[i])
			args[i] = load_argument(u, i);
	ir_call(u, u->kernel, args);
	LLVMBuildRetVoid(u->builder);
	return true;
}
