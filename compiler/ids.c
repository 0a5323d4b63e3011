// SPDX-License-Identifier: MIT
/*
 * The "ids" pass gives the built-ins what only the body knows: ids, sizes and objects.
 *
 * It assumes that each call of builtins/lowered.h and each barrier is in the body. It leaves none
 * of the former, a site of its own in each barrier, and the size of each object.
 *
 *	call @__ferry_lowered_local_id(1)	=>	%id1
 *	call @__ferry_lowered_local_size(0)	=>	64, or a load if any size is served
 */
#include <string.h>

#include "passes.h"

/* A pointer just past an object's end belongs to it too. */
static LLVMValueRef is_local(struct ferry_unit *u, LLVMValueRef pointer)
{
	LLVMValueRef found = ir_int(u->i1, false);

	for (unsigned int i = 0; i < u->objects->len; i++) {
		const struct ferry_object *object = ferry_object_at(u, i);
		LLVMValueRef offset, inside;

		if (!object->is_local)
			continue;
		offset = LLVMBuildPtrDiff2(u->builder, u->i8, pointer, object->pointer, "");
		inside = LLVMBuildICmp(u->builder, LLVMIntULE, offset, object->bytes, "");
		found = LLVMBuildOr(u->builder, found, inside, "");
	}
	return found;
}

static LLVMValueRef enqueued_size(struct ferry_unit *u, LLVMValueRef item, unsigned int d)
{
	if (u->local_size[d])
		return ir_int(u->size, u->local_size[d]);
	if (!ir_is_non_uniform(u, d))
		return ir_local_size(u, item, d);
	return ir_load(u, u->size, item, offsetof(struct ferry_item, enqueued_size[d]));
}

/* A product shows LLVM that it is a multiple of the local size. */
static LLVMValueRef global_size(struct ferry_unit *u, LLVMValueRef item, unsigned int d)
{
	LLVMValueRef groups;

	if (ir_is_non_uniform(u, d))
		return ir_load(u, u->size, item, offsetof(struct ferry_item, global_size[d]));
	groups = ir_load(u, u->size, item, offsetof(struct ferry_item, groups[d]));
	return LLVMBuildMul(u->builder, groups, ir_local_size(u, item, d), "");
}

static LLVMValueRef lowered_value(struct ferry_unit *u, LLVMValueRef call, unsigned int place)
{
	const char *what = ir_callee(call) + strlen(FERRY_LOWERED_PREFIX);
	LLVMValueRef item = LLVMGetParam(u->body, FERRY_BODY_ITEM);
	uint64_t d;

	if (!strcmp(what, "item"))
		return item;
	if (!strcmp(what, "spmd"))
		return ir_int(u->i1, u->mode != FERRY_MODE_LOOPS);
	if (!strcmp(what, "is_local"))
		return is_local(u, LLVMGetOperand(call, 0));

	/* Each compares with another number, or LLVM would know the answer from the one before. */
	if (!strcmp(what, "never"))
		return LLVMBuildICmp(u->builder, LLVMIntEQ,
				     ir_load(u, u->i32, item,
					     offsetof(struct ferry_item, dimensions)),
				     ir_int(u->i32, UINT32_MAX - place), "");

	d = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
	if (!strcmp(what, "local_size"))
		return ir_local_size(u, item, d);
	if (!strcmp(what, "enqueued_size"))
		return enqueued_size(u, item, d);
	if (!strcmp(what, "global_size"))
		return global_size(u, item, d);
	return u->local_size[d] == 1 ? ir_int(u->size, 0) :
				       LLVMGetParam(u->body, FERRY_BODY_LOCAL_ID + d);
}

bool ferry_lower_ids(struct ferry_unit *u)
{
	g_autoptr(GPtrArray) instructions = ir_instructions(u->body);
	unsigned int lowered = 0;
	uint64_t sites = 0;

	LLVMPositionBuilderBefore(u->builder, instructions->pdata[0]);
	for (unsigned int i = 0; i < u->objects->len; i++) {
		struct ferry_object *object = ferry_object_at(u, i);

		if (object->argument)
			object->bytes = ir_load(u, u->i64, LLVMGetParam(u->body, FERRY_BODY_ARGS),
						object->argument->record.offset +
							offsetof(struct ferry_pointer_slot, bytes));
	}

	for_each_value(instruction, instructions) {
		if (!strcmp(ir_callee(instruction), "ferry_barrier")) {
			LLVMSetOperand(instruction, 1, ir_int(u->i64, ++sites));
		} else if (ir_in_family(ir_callee(instruction), FERRY_LOWERED_PREFIX)) {
			LLVMPositionBuilderBefore(u->builder, instruction);
			ir_replace(instruction, lowered_value(u, instruction, lowered++));
		}
	}
	return true;
}
