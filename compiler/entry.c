// SPDX-License-Identifier: MIT
/*
 * The "entry" pass adds the entry point of ferry_core.h, which finds the body's parameters in the
 * launch's arguments and the scratchpad.
 *
 * It assumes a finished body. It leaves the entry point as the module's only exported symbol, so
 * that the kernels of one image cannot clash.
 *
 *	void entry(args, item) { body(args, item, item->local_id[0], ..., item->scratchpad + 64); }
 */
#include "passes.h"

static LLVMValueRef object_address(struct ferry_unit *u, const struct ferry_object *object,
				   LLVMValueRef args, LLVMValueRef item)
{
	LLVMValueRef offset = ir_int(u->i64, object->offset);

	/* The last argument is the block of variables. */
	if (!object->is_local && !object->argument)
		return ir_offset(
			u,
			ir_load(u, u->ptr, args,
				ferry_argument_at(u, u->arguments->len - 1)->record.offset),
			object->offset);
	if (!object->is_local)
		return ir_load(u, u->ptr, args, object->argument->record.offset);
	if (object->argument)
		offset = ir_load(u, u->i64, args, object->argument->record.offset);
	return LLVMBuildGEP2(u->builder, u->i8,
			     ir_load(u, u->ptr, item, offsetof(struct ferry_item, scratchpad)),
			     &offset, 1, "");
}

bool ferry_build_entry(struct ferry_unit *u)
{
	g_autofree LLVMValueRef *values = g_new(LLVMValueRef, LLVMCountParams(u->body));
	LLVMTypeRef types[] = { u->ptr, u->ptr };
	LLVMValueRef entry, args, item;

	for_each_function(function, u->module) {
		if (!LLVMIsDeclaration(function))
			LLVMSetLinkage(function, LLVMPrivateLinkage);
		/*
		 * From here on a sync is known by its site, or is made once, so copies do no harm.
		 */
		ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noduplicate");
	}

	entry = ir_new_function(
		u, u->entry, LLVMFunctionType(LLVMVoidTypeInContext(u->context), types, 2, false));
	args = LLVMGetParam(entry, 0);
	item = LLVMGetParam(entry, 1);
	values[FERRY_BODY_ARGS] = args;
	values[FERRY_BODY_ITEM] = item;
	for (unsigned int d = 0; d < 3; d++)
		values[FERRY_BODY_LOCAL_ID + d] = ir_load(u, u->size, item,
							  offsetof(struct ferry_item, local_id[d]));
	for (unsigned int i = 0; i < u->objects->len; i++)
		values[FERRY_BODY_OBJECTS + i] = object_address(u, ferry_object_at(u, i), args,
								item);
	ir_call(u, g_steal_pointer(&u->body), values);
	LLVMBuildRetVoid(u->builder);
	return true;
}
