// SPDX-License-Identifier: MIT
/*
 * The two functions around a kernel. The body gives it its arguments, ids and __local variables.
 * The entry point gives the body its pointers, from the launch's arguments and the scratchpad.
 */
#include <string.h>

#include "ferry_core.h"
#include "ir.h"
#include "pocl_image_types.h"

static struct ferry_object *object_at(struct ferry_unit *u, unsigned int index)
{
	return &g_array_index(u->objects, struct ferry_object, index);
}

static uint32_t slot_offset(struct ferry_unit *u, unsigned int argument)
{
	return g_array_index(u->slots, struct ferry_slot, argument).offset;
}

static void lay_out_arguments(struct ferry_unit *u, LLVMValueRef kernel)
{
	uint64_t end = 0;

	for (unsigned int i = 0; i < u->kernel->num_args; i++) {
		const struct pocl_argument_info *info = &u->kernel->arg_info[i];
		LLVMTypeRef type = ir_byval_type(kernel, i) ?: LLVMTypeOf(LLVMGetParam(kernel, i));
		uint64_t bytes = LLVMABISizeOfType(u->layout, type);
		struct ferry_slot slot;

		if (info->type == POCL_ARG_TYPE_IMAGE) {
			bytes = sizeof(dev_image_t);
		} else if (info->type == POCL_ARG_TYPE_POINTER) {
			struct ferry_object object = {
				.name = info->name ?: "",
				.is_local = ARG_IS_LOCAL((*info)),
				.argument = (int)i,
			};

			g_array_append_val(u->objects, object);
			bytes = sizeof(struct ferry_pointer_slot);
		}
		/* Anything too large for a launch is refused when it is packed. */
		slot.bytes = MIN(bytes, FERRY_MAX_ARGS_BYTES + 1);
		slot.offset = ir_align(end, LLVMABIAlignmentOfType(u->layout, type));
		end = slot.offset + slot.bytes;
		g_array_append_val(u->slots, slot);
	}
}

/* Clang makes a __local variable a global one, and the only kind that can be written. */
static bool is_local_variable(LLVMValueRef global)
{
	return !LLVMIsGlobalConstant(global) && LLVMIsUndef(LLVMGetInitializer(global));
}

static void lay_out_variables(struct ferry_unit *u)
{
	for (LLVMValueRef v = LLVMGetFirstGlobal(u->module); v; v = LLVMGetNextGlobal(v)) {
		uint64_t bytes = LLVMABISizeOfType(u->layout, LLVMGlobalGetValueType(v));
		const char *dot = strchr(ir_name(v), '.');
		struct ferry_object object = { .is_local = true, .argument = -1 };

		if (!is_local_variable(v))
			continue;
		dot = dot ? dot + 1 : ir_name(v);
		object.name = g_string_chunk_insert_len(u->names, dot, (gssize)strcspn(dot, "."));
		object.bytes = ir_int(u->i64, bytes);
		/* An array of whole cache lines starts on one; nothing else is padded needlessly. */
		object.offset = ir_align(u->scratchpad_bytes,
					 MAX(LLVMGetAlignment(v), bytes % 64 ? 1 : 64));
		/* Until ferry_lower_body(), the variable itself. */
		object.pointer = v;
		u->scratchpad_bytes = object.offset + bytes;
		g_array_append_val(u->objects, object);
	}
}

static void mark_constant(LLVMValueRef function, unsigned int param, uint64_t bytes)
{
	ir_add_attribute(function, param + 1, "noalias", 0);
	ir_add_attribute(function, param + 1, "readonly", 0);
	ir_add_attribute(function, param + 1, "align", sizeof(uint64_t));
	ir_add_attribute(function, param + 1, "dereferenceable", bytes);
}

static LLVMValueRef load_argument(struct ferry_unit *u, LLVMValueRef kernel, unsigned int i)
{
	LLVMValueRef slot = ir_offset(u, LLVMGetParam(u->body, FERRY_BODY_ARGS), slot_offset(u, i));
	LLVMTypeRef structure = ir_byval_type(kernel, i);
	LLVMValueRef copy;

	if (u->kernel->arg_info[i].type == POCL_ARG_TYPE_IMAGE)
		return slot;
	if (!structure)
		return LLVMBuildLoad2(u->builder, LLVMTypeOf(LLVMGetParam(kernel, i)), slot, "");

	/* The kernel may write to it, and the launch's arguments are shared. */
	copy = ir_variable(u, structure);
	LLVMSetAlignment(copy, FERRY_CORE_ALIGN);
	LLVMBuildMemCpy(u->builder, copy, 1, slot, 1,
			ir_int(u->i64, LLVMABISizeOfType(u->layout, structure)));
	ir_remove_attribute(kernel, i + 1, "byval");
	return copy;
}

void ferry_build_body(struct ferry_unit *u)
{
	LLVMValueRef kernel = LLVMGetNamedFunction(u->module, u->kernel->name);
	g_autofree LLVMValueRef *args = g_new0(LLVMValueRef, u->kernel->num_args);
	g_autofree LLVMTypeRef *types = NULL;
	unsigned int count;

	lay_out_arguments(u, kernel);
	lay_out_variables(u);

	count = FERRY_BODY_OBJECTS + u->objects->len;
	types = g_new(LLVMTypeRef, count);
	for (unsigned int i = 0; i < count; i++)
		types[i] = i >= FERRY_BODY_LOCAL_ID && i < FERRY_BODY_OBJECTS ? u->i64 : u->ptr;
	u->body = ir_new_function(u, "__ferry_body",
				  LLVMFunctionType(LLVMVoidTypeInContext(u->context), types, count,
						   false));
	ferry_mark_constant_params(u->body);

	for (unsigned int i = 0; i < u->objects->len && object_at(u, i)->argument >= 0; i++) {
		struct ferry_object *object = object_at(u, i);

		object->pointer = LLVMGetParam(u->body, FERRY_BODY_OBJECTS + i);
		args[object->argument] = object->pointer;
	}
	for (unsigned int i = 0; i < u->kernel->num_args; i++)
		if (!args[i])
			args[i] = load_argument(u, kernel, i);
	ir_call(u, kernel, args);
	LLVMBuildRetVoid(u->builder);
}

void ferry_mark_constant_params(LLVMValueRef function)
{
	mark_constant(function, FERRY_BODY_ARGS, FERRY_MAX_ARGS_BYTES);
	mark_constant(function, FERRY_BODY_ITEM, sizeof(struct ferry_item));
}

/* Puts @value for @constant, which may lie deep in constant expressions. */
static void replace_constant(struct ferry_unit *u, LLVMValueRef constant, LLVMValueRef value)
{
	g_autoptr(GPtrArray) users = ir_users(constant);

	for_each_value(user, users) {
		bool expression = LLVMIsAConstantExpr(user);
		LLVMValueRef instruction = expression ? llvm_constant_as_instruction(user) : user;

		if (!LLVMIsAInstruction(instruction))
			continue;
		for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
			if (LLVMGetOperand(instruction, i) == constant)
				LLVMSetOperand(instruction, i, value);
		if (expression) {
			LLVMInsertIntoBuilder(u->builder, instruction);
			replace_constant(u, user, instruction);
		}
	}
}

static LLVMValueRef points_into(struct ferry_unit *u, LLVMValueRef pointer, bool local)
{
	LLVMValueRef found = ir_int(u->i1, false);

	for (unsigned int i = 0; i < u->objects->len; i++) {
		const struct ferry_object *object = object_at(u, i);
		LLVMValueRef offset, inside;

		if (object->is_local != local)
			continue;
		offset = LLVMBuildPtrDiff2(u->builder, u->i8, pointer, object->pointer, "");
		inside = LLVMBuildICmp(u->builder, LLVMIntULE, offset, object->bytes, "");
		found = LLVMBuildOr(u->builder, found, inside, "");
	}
	return found;
}

/* The value of a call of one of builtins/lowered.h's functions. */
static LLVMValueRef lowered_value(struct ferry_unit *u, LLVMValueRef call)
{
	const char *what = ir_callee(call) + strlen(FERRY_LOWERED_PREFIX);
	LLVMValueRef item = LLVMGetParam(u->body, FERRY_BODY_ITEM);
	bool loops = u->mode == FERRY_MODE_LOOPS;
	uint64_t d;

	if (!strcmp(what, "item"))
		return item;
	if (!strcmp(what, "spmd"))
		return ir_int(u->i1, !loops);
	if (!strcmp(what, "points_into"))
		return points_into(u, LLVMGetOperand(call, 0),
				   !LLVMIsNull(LLVMGetOperand(call, 1)));

	d = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
	if (!strcmp(what, "local_id"))
		return loops && u->local_size[d] == 1 ?
			       ir_int(u->i64, 0) :
			       LLVMGetParam(u->body, FERRY_BODY_LOCAL_ID + d);
	if (loops)
		return ir_int(u->i64, u->local_size[d]);
	return ir_load(u, u->i64, item, offsetof(struct ferry_item, local_size[d]));
}

static bool check_inlined(struct ferry_unit *u)
{
	for_each_function(function, u->module) {
		if (LLVMGetLinkage(function) != LLVMPrivateLinkage)
			continue;
		for_each_block(block, function) {
			for_each_instruction(instruction, block) {
				const char *callee = ir_callee(instruction);

				if (g_str_has_prefix(callee, FERRY_LOWERED_PREFIX) ||
				    ir_is_group_function(callee) || !strcmp(callee, "printf"))
					return ferry_unit_fail(u,
							       "OpenCL C does not allow recursion");
			}
		}
	}
	return true;
}

bool ferry_lower_body(struct ferry_unit *u)
{
	g_autoptr(GPtrArray) instructions = ir_instructions(u->body);
	uint64_t sites = 0;

	if (!check_inlined(u))
		return false;

	LLVMPositionBuilderBefore(u->builder, instructions->pdata[0]);
	for (unsigned int i = 0; i < u->objects->len; i++) {
		struct ferry_object *object = object_at(u, i);
		LLVMValueRef param = LLVMGetParam(u->body, FERRY_BODY_OBJECTS + i);

		if (object->argument < 0)
			replace_constant(u, object->pointer, param);
		else
			object->bytes = ir_load(u, u->i64, LLVMGetParam(u->body, FERRY_BODY_ARGS),
						slot_offset(u, object->argument) +
							offsetof(struct ferry_pointer_slot, bytes));
		object->pointer = param;
	}

	for_each_value(instruction, instructions) {
		if (!strcmp(ir_callee(instruction), "ferry_barrier")) {
			LLVMSetOperand(instruction, 1, ir_int(u->i64, ++sites));
		} else if (g_str_has_prefix(ir_callee(instruction), FERRY_LOWERED_PREFIX)) {
			LLVMPositionBuilderBefore(u->builder, instruction);
			ir_replace(instruction, lowered_value(u, instruction));
		}
	}
	return true;
}

static LLVMValueRef object_address(struct ferry_unit *u, const struct ferry_object *object,
				   LLVMValueRef args, LLVMValueRef item)
{
	LLVMValueRef offset = ir_int(u->i64, object->offset);

	if (!object->is_local)
		return ir_load(u, u->ptr, args, slot_offset(u, object->argument));
	if (object->argument >= 0)
		offset = ir_load(u, u->i64, args, slot_offset(u, object->argument));
	return LLVMBuildGEP2(u->builder, u->i8,
			     ir_load(u, u->ptr, item, offsetof(struct ferry_item, scratchpad)),
			     &offset, 1, "");
}

void ferry_build_entry(struct ferry_unit *u)
{
	g_autofree LLVMValueRef *values = g_new(LLVMValueRef, LLVMCountParams(u->body));
	LLVMTypeRef types[] = { u->ptr, u->ptr };
	LLVMValueRef entry = ir_new_function(u, FERRY_ENTRY_SYMBOL,
					     LLVMFunctionType(LLVMVoidTypeInContext(u->context),
							      types, 2, false));
	LLVMValueRef args = LLVMGetParam(entry, 0), item = LLVMGetParam(entry, 1);

	values[FERRY_BODY_ARGS] = args;
	values[FERRY_BODY_ITEM] = item;
	for (unsigned int d = 0; d < 3; d++)
		values[FERRY_BODY_LOCAL_ID + d] = ir_load(u, u->i64, item,
							  offsetof(struct ferry_item, local_id[d]));
	for (unsigned int i = 0; i < u->objects->len; i++)
		values[FERRY_BODY_OBJECTS + i] = object_address(u, object_at(u, i), args, item);
	ir_call(u, u->body, values);
	LLVMBuildRetVoid(u->builder);
	LLVMSetLinkage(u->body, LLVMPrivateLinkage);
}
