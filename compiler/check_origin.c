// SPDX-License-Identifier: MIT
/* For the checker: which object each pointer of a kernel's body was derived from. */
#include <llvm-c/Target.h>
#include <string.h>

#include "check.h"

#define OBJECT_BYTES sizeof(struct ferry_check_object)

/* Adds an object to the table, at the builder's position. Returns the store of its flags. */
static LLVMValueRef add_object(struct ferry_checking *c, LLVMValueRef pointer, LLVMValueRef size,
			       const char *name, enum ferry_space space, uint32_t flags)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef object = ir_offset(u, c->origins.table, c->origins.count++ * OBJECT_BYTES);
	LLVMBuilderRef b = u->builder;

	g_hash_table_insert(c->origins.known, pointer, object);
	LLVMBuildStore(b, LLVMBuildPtrToInt(b, pointer, u->i64, ""),
		       ir_offset(u, object, offsetof(struct ferry_check_object, address)));
	LLVMBuildStore(b, size, ir_offset(u, object, offsetof(struct ferry_check_object, size)));
	LLVMBuildStore(b, LLVMConstPtrToInt(ferry_check_text(c, name ?: ""), u->i64),
		       ir_offset(u, object, offsetof(struct ferry_check_object, name)));
	LLVMBuildStore(b, ir_int(u->i32, space),
		       ir_offset(u, object, offsetof(struct ferry_check_object, space)));
	return LLVMBuildStore(b, ir_int(u->i32, flags),
			      ir_offset(u, object, offsetof(struct ferry_check_object, flags)));
}

/* An object in the image, which is the same for all work-items. */
static LLVMValueRef constant_object(struct ferry_checking *c, LLVMValueRef pointer, uint64_t size,
				    const char *name, uint32_t flags)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef fields[] = { ferry_address_field(u, pointer), ir_int(u->i64, size),
				  ferry_address_field(u, ferry_check_text(c, name)),
				  ir_int(u->i32, FERRY_SPACE_PRIVATE), ir_int(u->i32, flags) };

	return ir_constant(u, LLVMConstStructInContext(u->context, fields, G_N_ELEMENTS(fields),
						       false));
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

static uint32_t flags_of(const struct ferry_object *object)
{
	if (object->is_local ||
	    (object->argument && object->argument->record.kind == FERRY_ARGUMENT_BUFFER))
		return 0;
	return object->is_constant ? FERRY_OBJECT_CONSTANT : FERRY_OBJECT_VARIABLE;
}

void ferry_origins_init(struct ferry_checking *c)
{
	struct ferry_unit *u = c->unit;
	struct ferry_origins *origins = &c->origins;

	LLVMPositionBuilderBefore(u->builder, after_prologue(u));
	*origins = (struct ferry_origins){
		.known = ir_map_new(NULL),
		.written = ir_map_new(NULL),
		.flags = g_ptr_array_new(),
		.table = ir_variable(u, u->i64),
		.unknown = LLVMConstNull(u->ptr),
		.unchecked = constant_object(c, LLVMConstNull(u->ptr), UINT64_MAX, "", 0),
	};
	for (guint i = 0; i < u->objects->len; i++) {
		const struct ferry_object *object = ferry_object_at(u, i);

		g_ptr_array_add(origins->flags,
				add_object(c, object->pointer, object->bytes, object->name,
					   object->is_local ? FERRY_SPACE_LOCAL :
							      FERRY_SPACE_GLOBAL,
					   flags_of(object)));
	}
	origins->start = ferry_call_checker(u, "ferry_check_begin", origins->table,
					    ir_int(u->i32, 0), ir_int(u->i32, 0));
}

void ferry_resize_variable(struct ferry_unit *u, LLVMValueRef variable, uint64_t bytes)
{
	LLVMValueRef resized;

	LLVMPositionBuilderBefore(u->builder, variable);
	resized = LLVMBuildArrayAlloca(u->builder, u->i8, ir_int(u->i64, bytes), "");
	if (bytes <= UINT32_MAX) {
		LLVMInstructionEraseFromParent(resized);
		resized = LLVMBuildAlloca(u->builder, LLVMArrayType(u->i8, bytes), "");
	}
	LLVMSetAlignment(resized, LLVMGetAlignment(variable));
	ir_replace(variable, resized);
}

/* A write through a choice of origins may be to any of them. */
static void add_choices(GHashTable *written, LLVMValueRef unknown)
{
	g_autoptr(GPtrArray) origins = g_ptr_array_new();

	for_each_key(origin, written) g_ptr_array_add(origins, origin);
	for_each_value(origin, origins)
		for (int i = 0; (LLVMIsAPHINode(origin) || LLVMIsASelectInst(origin)) &&
				i < LLVMGetNumOperands(origin);
		     i++)
			if (g_hash_table_add(written, LLVMGetOperand(origin, i)))
				g_ptr_array_add(origins, LLVMGetOperand(origin, i));
	for_each_value(origin, origins)
		if (LLVMIsACallInst(origin))
			g_hash_table_add(written, unknown);
}

void ferry_origins_finish(struct ferry_checking *c, uint32_t kernel_flags)
{
	struct ferry_unit *u = c->unit;
	struct ferry_origins *origins = &c->origins;

	add_choices(origins->written, origins->unknown);
	for (guint i = 0; i < u->objects->len; i++)
		if (!g_hash_table_contains(origins->written, origins->unknown) &&
		    !g_hash_table_contains(origins->written,
					   ferry_origin_of(c, ferry_object_at(u, i)->pointer)))
			LLVMSetOperand(origins->flags->pdata[i], 0,
				       ir_int(u->i32, flags_of(ferry_object_at(u, i)) |
							      FERRY_OBJECT_NOT_WRITTEN));
	LLVMSetOperand(origins->start, 1, ir_int(u->i32, origins->count));
	LLVMSetOperand(origins->start, 2, ir_int(u->i32, kernel_flags));
	ferry_resize_variable(u, origins->table, origins->count * OBJECT_BYTES);

	g_hash_table_unref(origins->known);
	g_hash_table_unref(origins->written);
	g_ptr_array_unref(origins->flags);
}

uint64_t ferry_variable_bytes(const struct ferry_unit *u, LLVMValueRef variable)
{
	if (LLVMIsAGlobalVariable(variable))
		return LLVMABISizeOfType(u->layout, LLVMGlobalGetValueType(variable));
	return LLVMABISizeOfType(u->layout, LLVMGetAllocatedType(variable)) *
	       LLVMConstIntGetZExtValue(LLVMGetOperand(variable, 0));
}

LLVMValueRef ferry_fixed_variable(const struct ferry_unit *u, LLVMValueRef pointer, uint64_t bytes)
{
	uint64_t offset, size;
	LLVMValueRef base = llvm_constant_offset(pointer, u->module, &offset);

	if (!LLVMIsAAllocaInst(base) && !LLVMIsAGlobalVariable(base))
		return NULL;
	size = ferry_variable_bytes(u, base);
	return bytes <= size && offset <= size - bytes ? base : NULL;
}

static LLVMValueRef private_origin(struct ferry_checking *c, LLVMValueRef variable)
{
	struct ferry_unit *u = c->unit;

	LLVMPositionBuilderBefore(u->builder, c->origins.start);
	add_object(c, variable, ir_int(u->i64, ferry_variable_bytes(u, variable)),
		   g_hash_table_lookup(c->names, variable), FERRY_SPACE_PRIVATE,
		   FERRY_OBJECT_SHADOWED);
	return g_hash_table_lookup(c->origins.known, variable);
}

static LLVMValueRef constant_origin(struct ferry_checking *c, LLVMValueRef variable)
{
	g_autofree char *name = ir_variable_name(variable);

	return constant_object(c, variable, ferry_variable_bytes(c->unit, variable), name,
			       LLVMIsGlobalConstant(variable) ? FERRY_OBJECT_CONSTANT : 0);
}

/* NOLINTBEGIN(misc-no-recursion) */

static LLVMValueRef phi_origin(struct ferry_checking *c, LLVMValueRef phi)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef origin;

	LLVMPositionBuilderBefore(u->builder, phi);
	origin = LLVMBuildPhi(u->builder, u->ptr, "");
	/* A loop leads back here. */
	g_hash_table_insert(c->origins.known, phi, origin);
	for (unsigned int i = 0; i < LLVMCountIncoming(phi); i++) {
		LLVMValueRef incoming = ferry_origin_of(c, LLVMGetIncomingValue(phi, i));
		LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);

		LLVMAddIncoming(origin, &incoming, &block, 1);
	}
	return origin;
}

static LLVMValueRef select_origin(struct ferry_checking *c, LLVMValueRef select)
{
	LLVMValueRef then = ferry_origin_of(c, LLVMGetOperand(select, 1));
	LLVMValueRef otherwise = ferry_origin_of(c, LLVMGetOperand(select, 2));

	LLVMPositionBuilderBefore(c->unit->builder, select);
	return LLVMBuildSelect(c->unit->builder, LLVMGetOperand(select, 0), then, otherwise, "");
}

/* An address and a plain number keep the address's origin; two addresses have none. */
static LLVMValueRef arithmetic_origin(struct ferry_checking *c, LLVMValueRef value)
{
	LLVMValueRef left = ferry_origin_of(c, LLVMGetOperand(value, 0));
	LLVMValueRef right = ferry_origin_of(c, LLVMGetOperand(value, 1));

	if (right == c->origins.unknown)
		return left;
	return left == c->origins.unknown && ferry_opcode(value) == LLVMAdd ? right :
									      c->origins.unknown;
}

/* Asks the checker, just after the instruction that gives @pointer. */
static LLVMValueRef escaped_origin(struct ferry_checking *c, LLVMValueRef pointer)
{
	struct ferry_unit *u = c->unit;

	if (!LLVMIsAInstruction(pointer))
		return c->origins.unknown;
	LLVMPositionBuilderBefore(u->builder, LLVMGetNextInstruction(pointer));
	return ir_call_named(u, "ferry_check_origin", u->ptr, &pointer, 1);
}

static LLVMValueRef converted_origin(struct ferry_checking *c, LLVMValueRef pointer)
{
	LLVMValueRef origin = ferry_origin_of(c, LLVMGetOperand(pointer, 0));

	return origin == c->origins.unknown ? escaped_origin(c, pointer) : origin;
}

/* An image's pixels are reached through a pointer among the arguments. */
static LLVMValueRef loaded_origin(struct ferry_checking *c, LLVMValueRef load)
{
	LLVMValueRef from = ferry_origin_of(c, LLVMGetOperand(load, 0));

	return from == c->origins.unchecked ? from : escaped_origin(c, load);
}

static LLVMValueRef derive_origin(struct ferry_checking *c, LLVMValueRef value)
{
	bool pointer = ferry_is_pointer(value);

	if (LLVMIsAAllocaInst(value))
		return private_origin(c, value);
	if (LLVMIsAGlobalVariable(value))
		return constant_origin(c, value);
	if (ferry_is_unset(value))
		return c->origins.unknown;
	/* The arguments, the ids, and a printf record. */
	if (pointer && (LLVMIsAArgument(value) || LLVMIsACallInst(value)))
		return c->origins.unchecked;

	switch (ferry_opcode(value)) {
	case LLVMGetElementPtr:
	case LLVMBitCast:
	case LLVMAddrSpaceCast:
	case LLVMPtrToInt:
	case LLVMZExt:
	case LLVMFreeze:
		return ferry_origin_of(c, LLVMGetOperand(value, 0));
	case LLVMIntToPtr:
		return pointer ? converted_origin(c, value) : c->origins.unknown;
	case LLVMExtractValue:
	case LLVMExtractElement:
		return pointer ? escaped_origin(c, value) : c->origins.unknown;
	case LLVMAdd:
	case LLVMSub:
		return arithmetic_origin(c, value);
	case LLVMPHI:
		return pointer ? phi_origin(c, value) : c->origins.unknown;
	case LLVMSelect:
		return pointer && LLVMIsAInstruction(value) ? select_origin(c, value) :
							      c->origins.unknown;
	case LLVMLoad:
		return pointer ? loaded_origin(c, value) : c->origins.unknown;
	default:
		return c->origins.unknown;
	}
}

LLVMValueRef ferry_origin_of(struct ferry_checking *c, LLVMValueRef value)
{
	LLVMValueRef origin = g_hash_table_lookup(c->origins.known, value);

	if (!origin) {
		origin = derive_origin(c, value);
		g_hash_table_insert(c->origins.known, value, origin);
	}
	return origin;
}

/* NOLINTEND(misc-no-recursion) */

LLVMValueRef ferry_written_origin(struct ferry_checking *c, LLVMValueRef value)
{
	LLVMValueRef origin = ferry_origin_of(c, value);

	g_hash_table_add(c->origins.written, origin);
	return origin;
}
