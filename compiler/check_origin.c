// SPDX-License-Identifier: MIT
#include "check_origin.h"

#include <string.h>

#include "ferry_check.h"
#include "ir.h"

#define OBJECT_WORDS (sizeof(struct ferry_check_object) / sizeof(__u64))

LLVMValueRef ferry_check_text(struct ferry_unit *u, const char *text)
{
	LLVMValueRef global =
		ir_constant(u, LLVMConstStringInContext(u->context, text, strlen(text), false));

	/* Lets equal texts be merged. Sites must not be: they are told apart by address. */
	LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
	return global;
}

static void fill_object(struct ferry_unit *u, LLVMValueRef object, LLVMValueRef pointer,
			LLVMValueRef size, const char *name, enum ferry_space space)
{
	LLVMBuilderRef b = u->builder;

	LLVMBuildStore(b, pointer,
		       ir_offset(u, object, offsetof(struct ferry_check_object, address)));
	LLVMBuildStore(b, size, ir_offset(u, object, offsetof(struct ferry_check_object, size)));
	LLVMBuildStore(b, ferry_check_text(u, name),
		       ir_offset(u, object, offsetof(struct ferry_check_object, name)));
	LLVMBuildStore(b, ir_int(u->i64, space),
		       ir_offset(u, object, offsetof(struct ferry_check_object, space)));
}

/* The first instruction at which every variable, and every object's size, is known. */
static LLVMValueRef after_prologue(struct ferry_unit *u)
{
	LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(u->body);
	g_autoptr(GPtrArray) instructions = ir_instructions(u->body);
	LLVMValueRef last = NULL;

	for_each_value(instruction, instructions) {
		if (LLVMIsAAllocaInst(instruction)) {
			LLVMInstructionRemoveFromParent(instruction);
			LLVMPositionBuilderBefore(u->builder, LLVMGetFirstInstruction(entry));
			LLVMInsertIntoBuilderWithName(u->builder, instruction,
						      ir_name(instruction));
		}
	}
	for_each_instruction(instruction, entry) {
		if (LLVMIsAAllocaInst(instruction))
			last = instruction;
		for (guint i = 0; i < u->objects->len; i++)
			if (ferry_object_at(u, i)->bytes == instruction)
				last = instruction;
	}
	return last ? LLVMGetNextInstruction(last) : LLVMGetFirstInstruction(entry);
}

void ferry_origins_init(struct ferry_origins *origins, struct ferry_unit *u, bool copies)
{
	LLVMValueRef everything[OBJECT_WORDS] = { ir_int(u->i64, 0), ir_int(u->i64, UINT64_MAX),
						  ir_int(u->i64, 0),
						  ir_int(u->i64, FERRY_SPACE_PRIVATE) };
	LLVMValueRef args[3];

	LLVMPositionBuilderBefore(u->builder, after_prologue(u));
	*origins = (struct ferry_origins){
		.unit = u,
		.known = ir_map_new(NULL),
		.table = ir_variable(u, LLVMArrayType(u->i64, u->objects->len * OBJECT_WORDS)),
		.unknown = LLVMConstNull(u->ptr),
		.unchecked = ir_constant(u, LLVMConstArray(u->i64, everything, OBJECT_WORDS)),
	};

	for (guint i = 0; i < u->objects->len; i++) {
		const struct ferry_object *object = ferry_object_at(u, i);
		LLVMValueRef origin = ir_offset(u, origins->table,
						i * sizeof(struct ferry_check_object));

		fill_object(u, origin, object->pointer, object->bytes, object->name ?: "",
			    object->is_local ? FERRY_SPACE_LOCAL : FERRY_SPACE_GLOBAL);
		g_hash_table_insert(origins->known, object->pointer, origin);
	}
	args[0] = origins->table;
	args[1] = ir_int(u->i32, u->objects->len);
	args[2] = ir_int(u->i32, copies);
	origins->start = ir_call_named(u, "ferry_check_begin", LLVMVoidTypeInContext(u->context),
				       args, G_N_ELEMENTS(args));
}

void ferry_origins_clear(struct ferry_origins *origins)
{
	g_hash_table_unref(origins->known);
}

static LLVMOpcode opcode_of(LLVMValueRef value)
{
	if (LLVMIsAConstantExpr(value))
		return LLVMGetConstOpcode(value);
	return LLVMGetInstructionOpcode(value);
}

LLVMValueRef ferry_fixed_variable(LLVMValueRef pointer)
{
	while (opcode_of(pointer) == LLVMGetElementPtr) {
		for (int i = 1; i < LLVMGetNumOperands(pointer); i++)
			if (!LLVMIsAConstantInt(LLVMGetOperand(pointer, i)))
				return NULL;
		pointer = LLVMGetOperand(pointer, 0);
	}
	return LLVMIsAAllocaInst(pointer) || LLVMIsAGlobalVariable(pointer) ? pointer : NULL;
}

static LLVMValueRef variable_origin(struct ferry_origins *origins, LLVMValueRef variable,
				    LLVMTypeRef type)
{
	struct ferry_unit *u = origins->unit;
	LLVMValueRef origin;

	LLVMPositionBuilderBefore(u->builder, origins->start);
	origin = ir_variable(u, LLVMArrayType(u->i64, OBJECT_WORDS));
	fill_object(u, origin, variable, ir_int(u->i64, LLVMABISizeOfType(u->layout, type)), "",
		    FERRY_SPACE_PRIVATE);
	return origin;
}

/* NOLINTBEGIN(misc-no-recursion) */

static LLVMValueRef phi_origin(struct ferry_origins *origins, LLVMValueRef phi)
{
	struct ferry_unit *u = origins->unit;
	LLVMValueRef origin;

	LLVMPositionBuilderBefore(u->builder, phi);
	origin = LLVMBuildPhi(u->builder, u->ptr, "");
	/* A loop leads back here. */
	g_hash_table_insert(origins->known, phi, origin);
	for (unsigned int i = 0; i < LLVMCountIncoming(phi); i++) {
		LLVMValueRef incoming = ferry_origin_of(origins, LLVMGetIncomingValue(phi, i));
		LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);

		LLVMAddIncoming(origin, &incoming, &block, 1);
	}
	return origin;
}

static LLVMValueRef select_origin(struct ferry_origins *origins, LLVMValueRef select)
{
	LLVMValueRef then = ferry_origin_of(origins, LLVMGetOperand(select, 1));
	LLVMValueRef otherwise = ferry_origin_of(origins, LLVMGetOperand(select, 2));

	LLVMPositionBuilderBefore(origins->unit->builder, select);
	return LLVMBuildSelect(origins->unit->builder, LLVMGetOperand(select, 0), then, otherwise,
			       "");
}

/* An address and a plain number keep the address's origin; two addresses have none. */
static LLVMValueRef arithmetic_origin(struct ferry_origins *origins, LLVMValueRef value)
{
	LLVMValueRef left = ferry_origin_of(origins, LLVMGetOperand(value, 0));
	LLVMValueRef right = ferry_origin_of(origins, LLVMGetOperand(value, 1));

	if (right == origins->unknown)
		return left;
	return left == origins->unknown && opcode_of(value) == LLVMAdd ? right : origins->unknown;
}

/* An image's pixels are reached through a pointer among the arguments. */
static LLVMValueRef loaded_origin(struct ferry_origins *origins, LLVMValueRef load)
{
	LLVMValueRef from = ferry_origin_of(origins, LLVMGetOperand(load, 0));

	return from == origins->unchecked ? from : origins->unknown;
}

static LLVMValueRef derive_origin(struct ferry_origins *origins, LLVMValueRef value)
{
	bool pointer = LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;

	if (LLVMIsAAllocaInst(value))
		return variable_origin(origins, value, LLVMGetAllocatedType(value));
	if (LLVMIsAGlobalVariable(value))
		return variable_origin(origins, value, LLVMGlobalGetValueType(value));
	/* The arguments, the ids, and a printf record. */
	if (pointer && (LLVMIsAArgument(value) || LLVMIsACallInst(value)))
		return origins->unchecked;

	switch (opcode_of(value)) {
	case LLVMGetElementPtr:
	case LLVMBitCast:
	case LLVMAddrSpaceCast:
	case LLVMPtrToInt:
	case LLVMIntToPtr:
	case LLVMFreeze:
		return ferry_origin_of(origins, LLVMGetOperand(value, 0));
	case LLVMAdd:
	case LLVMSub:
		return arithmetic_origin(origins, value);
	case LLVMPHI:
		return pointer ? phi_origin(origins, value) : origins->unknown;
	case LLVMSelect:
		return pointer && LLVMIsAInstruction(value) ? select_origin(origins, value) :
							      origins->unknown;
	case LLVMLoad:
		return pointer ? loaded_origin(origins, value) : origins->unknown;
	default:
		return origins->unknown;
	}
}

LLVMValueRef ferry_origin_of(struct ferry_origins *origins, LLVMValueRef value)
{
	LLVMValueRef origin = g_hash_table_lookup(origins->known, value);

	if (!origin) {
		origin = derive_origin(origins, value);
		g_hash_table_insert(origins->known, value, origin);
	}
	return origin;
}

/* NOLINTEND(misc-no-recursion) */
