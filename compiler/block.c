// SPDX-License-Identifier: MIT
/* A program's block of variables, as metadata that follows each kernel out of the linked program. */
#include <string.h>

#include "globals.h"

/* On a global: its offset, and whether it is a constant. */
#define PLACE_METADATA "ferry.place"
/* Of the module: the note, as one string. */
#define NOTE_METADATA "ferry.variables"

void ferry_block_place(struct ferry_unit *u, LLVMValueRef global, uint64_t offset)
{
	LLVMMetadataRef fields[] = {
		LLVMValueAsMetadata(ir_int(u->i64, offset)),
		LLVMValueAsMetadata(ir_int(u->i1, LLVMIsGlobalConstant(global))),
	};

	LLVMGlobalSetMetadata(global,
			      LLVMGetMDKindIDInContext(u->context, PLACE_METADATA,
						       strlen(PLACE_METADATA)),
			      LLVMMDNodeInContext2(u->context, fields, G_N_ELEMENTS(fields)));
}

bool ferry_is_in_block(LLVMValueRef global)
{
	return LLVMIsAGlobalVariable(global) && llvm_has_metadata(global, PLACE_METADATA);
}

uint64_t ferry_block_offset(LLVMValueRef global)
{
	return LLVMConstIntGetZExtValue(llvm_metadata_operand(global, PLACE_METADATA, 0));
}

bool ferry_block_is_constant(LLVMValueRef global)
{
	return !LLVMIsNull(llvm_metadata_operand(global, PLACE_METADATA, 1));
}

/* NOLINTNEXTLINE(misc-no-recursion) */
bool ferry_uses_block(LLVMValueRef instruction)
{
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		LLVMValueRef constant = LLVMIsAConstant(LLVMGetOperand(instruction, i));

		if (constant && (LLVMIsAGlobalValue(constant) ? ferry_is_in_block(constant) :
								ferry_uses_block(constant)))
			return true;
	}
	return false;
}

void ferry_block_set_note(struct ferry_unit *u, const struct ferry_initial *initial, uint64_t bytes)
{
	const struct ferry_variables head = { bytes, initial->bytes->len, initial->pointers->len };
	g_autoptr(GString) note = g_string_new_len((const char *)&head, sizeof(head));
	LLVMMetadataRef text;

	g_string_append_len(note, initial->pointers->data,
			    (gssize)(head.pointers * sizeof(uint32_t)));
	g_string_append_len(note, (const char *)initial->bytes->data, head.initial_bytes);
	text = LLVMMDStringInContext2(u->context, note->str, note->len);
	LLVMAddNamedMetadataOperand(
		u->module, NOTE_METADATA,
		LLVMMetadataAsValue(u->context, LLVMMDNodeInContext2(u->context, &text, 1)));
}

const char *ferry_block_note(LLVMModuleRef module, unsigned int *bytes)
{
	LLVMValueRef node, text;

	if (LLVMGetNamedMetadataNumOperands(module, NOTE_METADATA) != 1)
		return NULL;
	LLVMGetNamedMetadataOperands(module, NOTE_METADATA, &node);
	LLVMGetMDNodeOperands(node, &text);
	return LLVMGetMDString(text, bytes);
}
