// SPDX-License-Identifier: MIT
/*
 * Two passes that keep what LLVM's optimiser would lose, for the report of a fault. Neither changes
 * the code.
 *
 * The "objects" pass assumes that the body has its objects as parameters. It notes which of them
 * each line reads and writes.
 *
 * The "keep" pass runs before and after the optimiser. LLVM drops the debug location of a load that
 * it hoists out of a loop, but not other metadata. So this gives each load its location a second
 * time, as an index, and puts back those that are gone.
 *
 *	%x = load ptr %p, !ferry.line !{i32 3}	=>	%x = load ptr %p, !dbg !7, !ferry.line ...
 */
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "lines.h"
#include "passes.h"

#define LINE_METADATA "ferry.line"

/* In place of an object's number: the line uses several, or memory that is no object. */
#define MIXED UINT32_MAX

LLVMMetadataRef ferry_location_of(LLVMValueRef instruction)
{
	LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);

	return location && LLVMDILocationGetLine(location) ? location : NULL;
}

/* Copies of a location differ as LLVM's nodes, so the key spells out its chain of lines. */
static char *key_of(LLVMMetadataRef location, enum ferry_use use)
{
	GString *key = g_string_new(NULL);

	g_string_printf(key, "%d", use);
	for (; location; location = LLVMDILocationGetInlinedAt(location))
		g_string_append_printf(key, " %p:%u",
				       LLVMDIScopeGetFile(LLVMDILocationGetScope(location)),
				       LLVMDILocationGetLine(location));
	return g_string_free(key, false);
}

uint32_t ferry_only_object(const struct ferry_unit *u, LLVMMetadataRef location, enum ferry_use use)
{
	g_autofree char *key = key_of(location, use);
	uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(u->line_objects, key));

	return number == MIXED ? 0 : number;
}

static void note_use(struct ferry_unit *u, LLVMValueRef instruction, unsigned int operand,
		     enum ferry_use use)
{
	LLVMValueRef base = NULL;
	uint32_t number = MIXED, known;
	char *key;

	llvm_base_objects(LLVMGetOperand(instruction, operand), &base, 1);
	/* The ids and the arguments cannot fault. */
	if (base == LLVMGetParam(u->body, FERRY_BODY_ARGS) ||
	    base == LLVMGetParam(u->body, FERRY_BODY_ITEM))
		return;
	for (guint i = 0; i < u->objects->len; i++)
		if (ferry_object_at(u, i)->pointer == base)
			number = i + 1;
	/* A copy's other side is local, and its event looks like a pointer too. */
	if (use == FERRY_USE_COPY && (number == MIXED || ferry_object_at(u, number - 1)->is_local))
		return;

	key = key_of(ferry_location_of(instruction), use);
	known = GPOINTER_TO_UINT(g_hash_table_lookup(u->line_objects, key));
	g_hash_table_insert(u->line_objects, key,
			    GUINT_TO_POINTER(!known || known == number ? number : MIXED));
}

static void note_uses(struct ferry_unit *u, LLVMValueRef instruction)
{
	if (LLVMIsALoadInst(instruction)) {
		note_use(u, instruction, 0, FERRY_USE_READ);
	} else if (LLVMIsAStoreInst(instruction)) {
		note_use(u, instruction, 1, FERRY_USE_WRITE);
	} else if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction)) {
		note_use(u, instruction, 0, FERRY_USE_READ);
		note_use(u, instruction, 0, FERRY_USE_WRITE);
	} else if (LLVMIsAPtrToIntInst(instruction)) {
		/* That is how an address gets into a descriptor. */
		note_use(u, instruction, 0, FERRY_USE_COPY);
	} else if (LLVMIsAMemIntrinsic(instruction)) {
		note_use(u, instruction, 0, FERRY_USE_WRITE);
		if (!LLVMIsAMemSetInst(instruction))
			note_use(u, instruction, 1, FERRY_USE_READ);
	} else if (LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction)) {
		/* A function may do either through each pointer that it is given. */
		for (unsigned int i = 0; i < LLVMGetNumArgOperands(instruction); i++) {
			if (LLVMTypeOf(LLVMGetOperand(instruction, i)) != u->ptr)
				continue;
			note_use(u, instruction, i, FERRY_USE_READ);
			note_use(u, instruction, i, FERRY_USE_WRITE);
		}
	}
}

bool ferry_note_objects(struct ferry_unit *u)
{
	for_each_block(block, u->body)
		for_each_instruction(instruction, block)
			if (ferry_location_of(instruction))
				note_uses(u, instruction);
	return true;
}

static void keep_line(struct ferry_unit *u, LLVMValueRef load, unsigned int kind)
{
	LLVMMetadataRef location = ferry_location_of(load);
	LLVMValueRef node = LLVMGetMetadata(load, kind), index;

	if (location) {
		index = ir_int(u->i32, u->locations->len);
		g_ptr_array_add(u->locations, location);
		LLVMSetMetadata(load, kind, LLVMMDNodeInContext(u->context, &index, 1));
	} else if (node) {
		LLVMGetMDNodeOperands(node, &index);
		LLVMInstructionSetDebugLoc(load,
					   u->locations->pdata[LLVMConstIntGetZExtValue(index)]);
	}
}

bool ferry_keep_lines(struct ferry_unit *u)
{
	unsigned int kind = LLVMGetMDKindIDInContext(u->context, LINE_METADATA,
						     strlen(LINE_METADATA));

	for_each_function(function, u->module)
		for_each_block(block, function)
			for_each_instruction(instruction, block)
				if (LLVMIsALoadInst(instruction))
					keep_line(u, instruction, kind);
	return true;
}
