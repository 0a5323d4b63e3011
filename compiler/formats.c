// SPDX-License-Identifier: MIT
/*
 * The "formats" pass specialises the reads and writes of OpenCL images for their formats and
 * samplers, as far as &ferry_options.known gives those.
 *
 * The library decides all that for each pixel, in some 20,000 instructions for a sampled read. The
 * pass assumes that such calls are in the body, and not yet inlined. It inlines them from the top
 * down, and after each level folds what is known. So it copies little but what stays, and leaves
 * code that can be widened.
 *
 *	%type = load i32, ptr (%args + 44)	=>	(the case for CL_UNORM_INT8)
 *	switch i32 %type ...
 */
#include <llvm-c/Target.h>
#include <string.h>

#include "passes.h"

/* With more calls than this, copies of their code would take too long to compile. */
#define MAX_CALLS 64

/* The library's function that makes a sampler_t of a constant. */
#define SAMPLER_FUNCTION "__translate_sampler_initializer"

bool ferry_waits_for_formats(const struct ferry_unit *u, LLVMValueRef function)
{
	return u->mode == FERRY_MODE_LOOPS && u->options->known_count && !ir_is_own(function) &&
	       ferry_is_pixel_function(ir_name(function));
}

/* Whether the launch's arguments have a known word at @offset. */
static bool find_word(const struct ferry_unit *u, uint64_t offset, uint32_t *word)
{
	for (size_t i = 0; i < u->options->known_count; i++) {
		const struct ferry_known *known = &u->options->known[i];

		if (ferry_argument_at(u, known->argument)->record.offset + known->offset ==
		    offset) {
			*word = known->value;
			return true;
		}
	}
	return false;
}

/* A word, or a sampler, which has the size of a pointer. NULL unless it is known. */
static LLVMValueRef known_scalar(struct ferry_unit *u, LLVMTypeRef type, uint64_t offset)
{
	uint32_t low, high = 0;

	if ((type != u->i32 && type != u->ptr) || !find_word(u, offset, &low))
		return NULL;
	if (type == u->i32)
		return ir_int(type, low);
	if (u->size == u->i64 && !find_word(u, offset + sizeof(low), &high))
		return NULL;
	return LLVMConstIntToPtr(ir_int(u->size, (uint64_t)high << 32 | low), type);
}

static bool is_in_arguments(struct ferry_unit *u, LLVMValueRef pointer, uint64_t *offset)
{
	return llvm_constant_offset(pointer, u->module, offset) ==
	       LLVMGetParam(u->body, FERRY_BODY_ARGS);
}

static LLVMValueRef load_scalar(struct ferry_unit *u, LLVMTypeRef type, uint64_t offset)
{
	return known_scalar(u, type, offset) ?:
		       ir_load(u, type, LLVMGetParam(u->body, FERRY_BODY_ARGS), offset);
}

/* The library loads neighbouring words of a picture as a vector. */
static void fold_load(struct ferry_unit *u, LLVMValueRef load, uint64_t offset)
{
	LLVMTypeRef type = LLVMTypeOf(load);
	LLVMValueRef value = known_scalar(u, type, offset);

	if (ir_is_vector(type) && LLVMGetElementType(type) == u->i32 &&
	    offset % sizeof(uint32_t) == 0) {
		LLVMPositionBuilderBefore(u->builder, load);
		value = LLVMGetPoison(type);
		for (unsigned int i = 0; i < LLVMGetVectorSize(type); i++)
			value = LLVMBuildInsertElement(u->builder, value,
						       load_scalar(u, u->i32,
								   offset + i * sizeof(uint32_t)),
						       ir_int(u->i32, i), "");
	}
	if (value)
		ir_replace(load, value);
}

static void fold_known(struct ferry_unit *u)
{
	g_autoptr(GPtrArray) instructions = ir_instructions(u->body);
	uint64_t offset;

	for_each_value(load, instructions)
		if (LLVMIsALoadInst(load) && is_in_arguments(u, ir_access_address(load), &offset))
			fold_load(u, load, offset);
	llvm_run_function_passes(u->body, "sccp,instsimplify,simplifycfg");
}

/* Whether its picture is one certain argument, and its sampler, if it has one, a constant. */
static bool can_specialise(struct ferry_unit *u, LLVMValueRef call)
{
	uint64_t offset;

	return *ir_callee(call) && ferry_waits_for_formats(u, LLVMGetCalledValue(call)) &&
	       is_in_arguments(u, LLVMGetOperand(call, 0), &offset) &&
	       (!strstr(ir_callee(call), "ocl_sampler") || LLVMIsConstant(LLVMGetOperand(call, 1)));
}

static void add_callees(GHashTable *functions, LLVMValueRef caller)
{
	for_each_block(block, caller)
		for_each_instruction(call, block)
			if (*ir_callee(call) && !LLVMIsDeclaration(LLVMGetCalledValue(call)) &&
			    !ferry_is_pixel_function(ir_callee(call)))
				g_hash_table_add(functions, LLVMGetCalledValue(call));
}

/* Inlines @calls, and then refills it with the body's calls of @parts, and of their callees. */
static void inline_level(struct ferry_unit *u, GPtrArray *calls, GHashTable *parts)
{
	for_each_value(call, calls) {
		add_callees(parts, LLVMGetCalledValue(call));
		llvm_inline_call(call);
	}
	fold_known(u);
	g_ptr_array_set_size(calls, 0);
	for_each_block(block, u->body)
		for_each_instruction(call, block)
			if (*ir_callee(call) &&
			    g_hash_table_contains(parts, LLVMGetCalledValue(call)))
				g_ptr_array_add(calls, call);
}

static bool makes_sampler(LLVMValueRef instruction)
{
	return !strcmp(ir_callee(instruction), SAMPLER_FUNCTION);
}

bool ferry_specialise_formats(struct ferry_unit *u)
{
	g_autoptr(GHashTable) parts = ir_map_new(NULL);
	g_autoptr(GPtrArray) calls = NULL;

	if (!u->options->known_count)
		return true;
	calls = ir_pick(u->body, makes_sampler);
	inline_level(u, calls, parts);

	for_each_block(block, u->body)
		for_each_instruction(call, block)
			if (calls->len < MAX_CALLS && can_specialise(u, call))
				g_ptr_array_add(calls, call);
	while (calls->len)
		inline_level(u, calls, parts);
	return ferry_run_llvm(u, "globaldce");
}
