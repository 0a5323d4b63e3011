// SPDX-License-Identifier: MIT
/*
 * The "print" pass turns each printf call into stores to a record, as format.h lays it out.
 *
 * It assumes that all such calls are in the body, and fails unless each format is a string literal
 * or a choice of them. It leaves no call of printf(), and the formats in the unit's table.
 *
 *	printf("%d\n", x);	=>	long *record = ferry_print_reserve(PADDING, 8);
 *					if (record) { record[0] = x; tag_of(record) = 0; }
 */
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#include "format.h"
#include "passes.h"

#define MAX_ARGUMENT_BYTES 128

struct argument {
	LLVMValueRef value;
	/* Whether @value only points at it, as the calling convention has it for wide vectors. */
	bool indirect;
	unsigned char size;
	/* For a string: the most of it that any format prints, and then the bytes to store. */
	unsigned int precision;
	LLVMValueRef length;
};

struct call {
	struct ferry_unit *u;
	LLVMValueRef instruction;
	struct argument *arguments;
	unsigned int count;
	/* The formats that it may be given, as values and as text. */
	GPtrArray *formats;
	GPtrArray *texts;
};

/* In debug mode variables stay in memory. Those that are only read and written can be followed. */
static bool find_stored_formats(struct call *call, LLVMValueRef variable, GHashTable *seen);

/* A format may be chosen at run time, so long as each choice is a literal. */
static bool find_formats(struct call *call, LLVMValueRef value, GHashTable *seen)
{
	char *text;

	if (!g_hash_table_add(seen, value))
		return true;
	if (LLVMIsASelectInst(value) || LLVMIsAPHINode(value)) {
		for (int i = LLVMIsASelectInst(value) ? 1 : 0; i < LLVMGetNumOperands(value); i++)
			if (!find_formats(call, LLVMGetOperand(value, i), seen))
				return false;
		return true;
	}
	if (LLVMIsALoadInst(value) && LLVMIsAAllocaInst(LLVMGetOperand(value, 0)))
		return find_stored_formats(call, LLVMGetOperand(value, 0), seen);
	text = LLVMIsConstant(value) ? llvm_constant_string(value) : NULL;
	if (!text)
		return false;
	g_ptr_array_add(call->formats, value);
	g_ptr_array_add(call->texts, text);
	return true;
}

static bool find_stored_formats(struct call *call, LLVMValueRef variable, GHashTable *seen)
{
	for_each_use(use, variable) {
		LLVMValueRef user = LLVMGetUser(use);

		if (LLVMIsAStoreInst(user) ? !find_formats(call, LLVMGetOperand(user, 0), seen) :
					     !LLVMIsALoadInst(user) && !ir_is_hint(user))
			return false;
	}
	return call->formats->len;
}

static bool is_printed_as_vector(const struct call *call, unsigned int argument)
{
	for (guint f = 0; f < call->texts->len; f++) {
		struct ferry_conversion c = { .end = call->texts->pdata[f] };
		unsigned int taken = 0;

		while (taken <= argument && ferry_format_next(c.end, &c))
			taken += c.specifier != '%';
		if (taken > argument && c.lanes > 1)
			return true;
	}
	return false;
}

/* RISC-V passes a wide vector as a bare pointer to a copy, which only the format gives away. */
static LLVMTypeRef type_in_memory(const struct call *call, unsigned int i)
{
	LLVMValueRef value = LLVMGetOperand(call->instruction, i + 1);

	if (LLVMIsAAllocaInst(value) && is_printed_as_vector(call, i))
		return LLVMGetAllocatedType(value);
	return ir_byval_type(call->instruction, i + 1);
}

static void describe_argument(struct call *call, unsigned int i)
{
	struct ferry_unit *u = call->u;
	struct argument *argument = &call->arguments[i];
	LLVMValueRef value = LLVMGetOperand(call->instruction, i + 1);
	LLVMTypeRef pointee = type_in_memory(call, i);
	LLVMTypeRef type = pointee ?: LLVMTypeOf(value);
	uint64_t bytes = LLVMABISizeOfType(u->layout, type);

	if (!pointee && LLVMGetTypeKind(type) == LLVMIntegerTypeKind && bytes < sizeof(uint64_t))
		value = LLVMBuildIntCast2(u->builder, value, u->i64, true, "");
	if (!pointee && LLVMGetTypeKind(type) == LLVMFloatTypeKind)
		value = LLVMBuildFPExt(u->builder, value, LLVMDoubleTypeInContext(u->context), "");

	/* A structure has no conversion, so nothing of it need be kept. */
	if (!bytes || bytes > MAX_ARGUMENT_BYTES)
		*argument = (struct argument){ .value = ir_int(u->i64, 0), .size = 1 };
	else
		*argument = (struct argument){ .value = value, .indirect = pointee, .size = bytes };
}

/* A size_t is commonly printed with %lu, though on some cores it has only 32 bits. */
static void keep_unsigned(struct call *call, unsigned int i)
{
	LLVMValueRef value = LLVMGetOperand(call->instruction, i + 1);

	if (LLVMTypeOf(value) == call->u->i32)
		call->arguments[i].value = LLVMBuildZExt(call->u->builder, value, call->u->i64, "");
}

static void apply_format(struct call *call, const char *format)
{
	struct ferry_conversion c = { .end = format };

	for (unsigned int i = 0; i < call->count && ferry_format_next(c.end, &c);) {
		struct argument *argument = &call->arguments[i];

		if (strchr("ouxX", c.specifier))
			keep_unsigned(call, i);
		i += c.specifier != '%';
		if (c.specifier != 's' || argument->indirect ||
		    LLVMTypeOf(argument->value) != call->u->ptr)
			continue;
		argument->size = FERRY_PRINT_STRING;
		argument->precision = MAX(argument->precision, (unsigned int)c.precision);
	}
}

/* Adds an entry to the table for each format, and returns the number of the one in use. */
static LLVMValueRef add_entries(struct call *call, unsigned int *entries)
{
	struct ferry_unit *u = call->u;
	LLVMValueRef tag = ir_int(u->i32, *entries);

	for (guint f = 0; f < call->formats->len; f++) {
		LLVMValueRef chosen = LLVMBuildICmp(u->builder, LLVMIntEQ, call->formats->pdata[f],
						    LLVMGetOperand(call->instruction, 0), "");

		tag = LLVMBuildSelect(u->builder, chosen, ir_int(u->i32, (*entries)++), tag, "");
		g_string_append(u->formats, call->texts->pdata[f]);
		g_string_append_c(u->formats, '\0');
		for (unsigned int i = 0; i < call->count; i++)
			g_string_append_c(u->formats, (char)call->arguments[i].size);
		g_string_append_c(u->formats, '\0');
	}
	return tag;
}

/* A null pointer prints as it does with the GNU C library. */
static LLVMValueRef printable_string(struct ferry_unit *u, LLVMValueRef string)
{
	return LLVMBuildSelect(u->builder, LLVMBuildIsNull(u->builder, string, ""),
			       LLVMBuildGlobalStringPtr(u->builder, "(null)", ""), string, "");
}

static LLVMValueRef record_bytes(struct call *call, uint64_t *slot_bytes)
{
	struct ferry_unit *u = call->u;
	LLVMValueRef bytes = ir_int(u->i32, 0);

	*slot_bytes = 0;
	for (unsigned int i = 0; i < call->count; i++) {
		struct argument *argument = &call->arguments[i];
		LLVMValueRef args[] = { NULL, ir_int(u->i32, argument->precision) };

		*slot_bytes += ferry_print_slot_bytes(argument->size);
		if (argument->size != FERRY_PRINT_STRING)
			continue;
		argument->value = printable_string(u, argument->value);
		args[0] = argument->value;
		argument->length = ir_call_named(u, "__ferry_string_bytes", u->i32, args, 2);
		bytes = LLVMBuildAdd(u->builder, bytes, argument->length, "");
	}
	return LLVMBuildAdd(u->builder, bytes, ir_int(u->i32, *slot_bytes), "");
}

static void store_arguments(struct call *call, LLVMValueRef slot, uint64_t slot_bytes)
{
	struct ferry_unit *u = call->u;
	LLVMValueRef strings = ir_offset(u, slot, slot_bytes);

	for (unsigned int i = 0; i < call->count; i++) {
		const struct argument *argument = &call->arguments[i];
		LLVMValueRef value = argument->value;

		if (argument->size == FERRY_PRINT_STRING) {
			value = LLVMBuildZExt(u->builder, argument->length, u->i64, "");
			LLVMBuildMemCpy(u->builder, strings, 1, argument->value, 1, value);
			strings = LLVMBuildGEP2(u->builder, u->i8, strings, &value, 1, "");
		} else if (!argument->indirect && LLVMTypeOf(value) == u->ptr) {
			value = LLVMBuildPtrToInt(u->builder, value, u->i64, "");
		}
		if (argument->indirect)
			LLVMBuildMemCpy(u->builder, slot, 1, value, 1,
					ir_int(u->i64, argument->size));
		else
			LLVMSetAlignment(LLVMBuildStore(u->builder, value, slot), FERRY_PRINT_SLOT);
		slot = ir_offset(u, slot, ferry_print_slot_bytes(argument->size));
	}
}

/* The tag comes last, so the host skips a record whose core was stopped while it filled it in. */
static void publish(struct ferry_unit *u, LLVMValueRef record, LLVMValueRef tag)
{
	uint64_t back = offsetof(struct ferry_record, tag) - sizeof(struct ferry_record);
	LLVMValueRef store = LLVMBuildStore(u->builder, tag, ir_offset(u, record, back));

	LLVMSetOrdering(store, LLVMAtomicOrderingRelease);
}

static bool lower_call(struct ferry_unit *u, LLVMValueRef instruction, unsigned int *entries)
{
	unsigned int count = LLVMGetNumArgOperands(instruction) - 1;
	g_autofree struct argument *arguments = g_new(struct argument, count);
	g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(free);
	g_autoptr(GPtrArray) formats = g_ptr_array_new();
	g_autoptr(GHashTable) seen = ir_map_new(NULL);
	struct call call = { u, instruction, arguments, count, formats, texts };
	LLVMBasicBlockRef before = LLVMGetInstructionParent(instruction), fill, after;
	LLVMValueRef args[2], tag, record, full, result;
	uint64_t slot_bytes;

	if (!find_formats(&call, LLVMGetOperand(instruction, 0), seen))
		return ferry_unit_fail(u, "the format of a printf call is not a string literal");

	after = llvm_split_block(instruction);
	fill = LLVMInsertBasicBlockInContext(u->context, after, "");
	LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
	LLVMPositionBuilderAtEnd(u->builder, before);
	LLVMSetCurrentDebugLocation2(u->builder, LLVMInstructionGetDebugLoc(instruction));
	for (unsigned int i = 0; i < count; i++)
		describe_argument(&call, i);
	for (guint i = 0; i < texts->len; i++)
		apply_format(&call, texts->pdata[i]);

	tag = add_entries(&call, entries);
	args[0] = ir_int(u->i32, FERRY_RECORD_PADDING);
	args[1] = record_bytes(&call, &slot_bytes);
	record = ir_call_named(u, "ferry_print_reserve", u->ptr, args, 2);
	full = LLVMBuildIsNull(u->builder, record, "");
	result = LLVMBuildSExt(u->builder, full, u->i32, "");
	LLVMBuildCondBr(u->builder, full, after, fill);

	LLVMPositionBuilderAtEnd(u->builder, fill);
	store_arguments(&call, record, slot_bytes);
	publish(u, record, tag);
	LLVMBuildBr(u->builder, after);
	ir_replace(instruction, result);
	return true;
}

bool ferry_lower_printf(struct ferry_unit *u)
{
	LLVMValueRef function = LLVMGetNamedFunction(u->module, "printf");
	g_autoptr(GPtrArray) instructions = NULL;
	unsigned int entries = 0;

	if (!function || !LLVMGetFirstUse(function))
		return true;
	/* This finds the literal behind a constant variable. */
	if (!ferry_run_llvm(u, "function(instsimplify)"))
		return false;

	instructions = ir_instructions(u->body);
	for_each_value(instruction, instructions)
		if (!strcmp(ir_callee(instruction), "printf") &&
		    !lower_call(u, instruction, &entries))
			return false;

	if (!ferry_link_builtins(u))
		return false;
	function = LLVMGetNamedFunction(u->module, "__ferry_string_bytes");
	if (function) {
		ferry_target_function(u, function);
		LLVMSetLinkage(function, LLVMPrivateLinkage);
	}
	return true;
}
