// SPDX-License-Identifier: MIT
/*
 * The "signature" pass reads how the kernel is declared, and lays out its arguments.
 *
 * It assumes the metadata that Clang puts on a kernel. It changes no code. It leaves a slot for
 * each argument, in order and aligned as its type is, and the sizes of group to compile for.
 *
 *	kernel void k(char c, global int *p, float f)	=>	c at 0, p at 8, f at 24
 */
#include <string.h>

#include "globals.h"
#include "passes.h"

/* The numbers that Clang's kernel_arg_addr_space has on every target. */
enum address_space {
	SPACE_PRIVATE,
	SPACE_GLOBAL,
	SPACE_CONSTANT,
	SPACE_LOCAL,
};

/* The text that one of the kernel's lists has for an argument, or "". */
static const char *text_of(struct ferry_unit *u, const char *list, unsigned int argument)
{
	LLVMValueRef string = llvm_metadata_operand(u->kernel, list, argument);
	unsigned int length = 0;
	const char *text = string ? LLVMGetMDString(string, &length) : NULL;

	return g_string_chunk_insert_len(u->names, text ?: "", length);
}

static uint64_t number_of(struct ferry_unit *u, const char *list, unsigned int index)
{
	LLVMValueRef number = LLVMIsAConstantInt(llvm_metadata_operand(u->kernel, list, index));

	return number ? LLVMConstIntGetZExtValue(number) : 0;
}

static enum ferry_argument_kind kind_of(struct ferry_unit *u, unsigned int i,
					enum address_space space)
{
	/* Only an OpenCL image has an access qualifier, such as read_only. */
	if (strchr(text_of(u, "kernel_arg_access_qual", i), '_'))
		return FERRY_ARGUMENT_PICTURE;
	if (!strcmp(text_of(u, "kernel_arg_base_type", i), "sampler_t"))
		return FERRY_ARGUMENT_SAMPLER;
	if (space == SPACE_PRIVATE)
		return FERRY_ARGUMENT_VALUE;
	return space == SPACE_LOCAL ? FERRY_ARGUMENT_LOCAL : FERRY_ARGUMENT_BUFFER;
}

/* Returns where its slot ends. */
static uint64_t add_argument(struct ferry_unit *u, unsigned int i, uint64_t start)
{
	LLVMTypeRef type = ir_byval_type(u->kernel, i) ?: LLVMTypeOf(LLVMGetParam(u->kernel, i));
	enum address_space space = number_of(u, "kernel_arg_addr_space", i);
	uint64_t bytes = LLVMABISizeOfType(u->layout, type);
	struct ferry_argument argument = {
		.name = text_of(u, "kernel_arg_name", i),
		.record = { .kind = kind_of(u, i, space), .alignment = 1 },
		.is_restrict = strstr(text_of(u, "kernel_arg_type_qual", i), "restrict"),
	};

	if (argument.record.kind == FERRY_ARGUMENT_PICTURE) {
		bytes = FERRY_PICTURE_SLOT_BYTES;
	} else if (space != SPACE_PRIVATE) {
		bytes = sizeof(struct ferry_pointer_slot);
		argument.record.alignment = ir_param_alignment(u->kernel, i);
	}
	/* Anything too large for a launch is refused when it is packed. */
	argument.record.bytes = MIN(bytes, FERRY_MAX_ARGS_BYTES + 1);
	argument.record.offset = ir_align(start, LLVMABIAlignmentOfType(u->layout, type));
	g_array_append_val(u->arguments, argument);
	return argument.record.offset + argument.record.bytes;
}

/* Any kernel may be handed a variable's address, so each has the whole block for an argument. */
static void add_block(struct ferry_unit *u, uint64_t start)
{
	const struct ferry_argument block = {
		.name = "",
		.record = { .kind = FERRY_ARGUMENT_VARIABLES,
			    .offset = ir_align(start, sizeof(uint64_t)),
			    .bytes = sizeof(struct ferry_pointer_slot),
			    .alignment = 1 },
	};
	unsigned int bytes;

	if (ferry_block_note(u->module, &bytes))
		g_array_append_val(u->arguments, block);
}

static bool choose_local_size(struct ferry_unit *u)
{
	const size_t *asked = u->options->local_size;
	size_t required[3], items = 1;

	for (unsigned int d = 0; d < 3; d++)
		required[d] = number_of(u, "reqd_work_group_size", d);
	if (asked[0] && required[0] && memcmp(asked, required, sizeof(required)) != 0)
		return ferry_unit_fail(u,
				       "its reqd_work_group_size is %zu,%zu,%zu, not %zu,%zu,%zu",
				       required[0], required[1], required[2], asked[0], asked[1],
				       asked[2]);
	if (!asked[0] && !required[0])
		return true;

	for (unsigned int d = 0; d < 3; d++) {
		u->local_size[d] = asked[0] ? asked[d] : required[d];
		items *= MIN(u->local_size[d], FERRY_MAX_GROUP_SIZE + 1);
	}
	if (!items || items > FERRY_MAX_GROUP_SIZE)
		return ferry_unit_fail(
			u, "its local size is %zu,%zu,%zu, and a group has from 1 to %u work-items",
			u->local_size[0], u->local_size[1], u->local_size[2], FERRY_MAX_GROUP_SIZE);
	return true;
}

bool ferry_is_built_uniform(LLVMValueRef kernel)
{
	static const char name[] = "uniform-work-group-size";
	LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(kernel,
								   LLVMAttributeFunctionIndex, name,
								   strlen(name));
	unsigned int length = 0;
	const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &length) : "";

	return length && !strncmp(value, "true", length);
}

bool ferry_read_signature(struct ferry_unit *u)
{
	uint64_t end = 0;

	for (unsigned int i = 0; i < LLVMCountParams(u->kernel); i++)
		end = add_argument(u, i, end);
	add_block(u, end);
	if (!choose_local_size(u))
		return false;
	if (!ferry_is_built_uniform(u->kernel))
		u->non_uniform = u->local_size[0] ? u->options->non_uniform :
						    FERRY_LAUNCH_NON_UNIFORM_ANY;
	return true;
}
