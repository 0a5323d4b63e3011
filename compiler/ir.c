// SPDX-License-Identifier: MIT
#include <string.h>

#include "ir.h"

GPtrArray *ir_pick(LLVMValueRef function, bool (*wanted)(LLVMValueRef instruction))
{
	GPtrArray *list = g_ptr_array_new();

	for_each_block(block, function)
		for_each_instruction(instruction, block)
			if (!wanted || wanted(instruction))
				g_ptr_array_add(list, instruction);
	return list;
}

GPtrArray *ir_instructions(LLVMValueRef function)
{
	return ir_pick(function, NULL);
}

GArray *ir_order_blocks(LLVMValueRef function, bool *irreducible)
{
	unsigned int count = LLVMCountBasicBlocks(function);
	g_autofree LLVMBasicBlockRef *blocks = g_new(LLVMBasicBlockRef, count);
	g_autofree unsigned int *depths = g_new(unsigned int, count);
	GArray *order = g_array_new(false, false, sizeof(struct ir_ordered));
	bool ignored;

	count = llvm_order_blocks(function, blocks, depths, irreducible ?: &ignored);
	for (unsigned int i = 0; i < count; i++) {
		const struct ir_ordered entry = { blocks[i], depths[i] };

		g_array_append_val(order, entry);
	}
	return order;
}

LLVMValueRef ir_after_phis(LLVMBasicBlockRef block)
{
	LLVMValueRef first = LLVMGetFirstInstruction(block);

	while (LLVMIsAPHINode(first))
		first = LLVMGetNextInstruction(first);
	return first;
}

uint64_t ir_private_bytes(const struct ferry_unit *u, LLVMValueRef alloca)
{
	return ir_align(LLVMABISizeOfType(u->layout, LLVMGetAllocatedType(alloca)) *
				LLVMConstIntGetZExtValue(LLVMGetOperand(alloca, 0)),
			LLVMGetAlignment(alloca));
}

LLVMValueRef ir_only_user(LLVMValueRef value)
{
	LLVMUseRef use = LLVMGetFirstUse(value);

	return use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
}

char *ir_source_name(LLVMValueRef function)
{
	return g_strndup(ir_name(function), strlen(ir_name(function)) - strlen(FERRY_OWN_SUFFIX));
}

GPtrArray *ir_users(LLVMValueRef value)
{
	g_autoptr(GHashTable) seen = ir_map_new(NULL);
	GPtrArray *list = g_ptr_array_new();

	for_each_use(use, value)
		if (g_hash_table_add(seen, LLVMGetUser(use)))
			g_ptr_array_add(list, LLVMGetUser(use));
	return list;
}

/* Clang's name is VARIABLE or FUNCTION.VARIABLE, perhaps with a number after another dot. */
char *ir_variable_name(LLVMValueRef variable)
{
	g_auto(GStrv) parts = g_strsplit(ir_name(variable), ".", 0);
	guint count = g_strv_length(parts);

	if (!ir_is_own(variable) || !*parts[0])
		return g_strdup("");
	count--;
	while (count > 1 && g_ascii_isdigit(*parts[count - 1]))
		count--;
	return g_strdup(parts[count - 1]);
}

const char *ir_callee(LLVMValueRef instruction)
{
	if (!LLVMIsACallInst(instruction) || !LLVMIsAFunction(LLVMGetCalledValue(instruction)))
		return "";
	return ir_name(LLVMGetCalledValue(instruction));
}

char *ir_intrinsic_name(LLVMValueRef instruction)
{
	static const char prefix[] = "llvm.";
	const char *name = ir_callee(instruction), *type = strrchr(name, '.');

	if (!g_str_has_prefix(name, prefix) || type < name + strlen(prefix))
		return NULL;
	return g_strndup(name + strlen(prefix), type - name - strlen(prefix));
}

bool ir_is_sync_name(const char *name)
{
	return !strcmp(name, "ferry_barrier") || ir_in_family(name, FERRY_GROUP_PREFIX);
}

bool ir_is_sync(LLVMValueRef instruction)
{
	return ir_is_sync_name(ir_callee(instruction));
}

bool ir_is_meeting(LLVMValueRef instruction)
{
	return !strcmp(ir_callee(instruction), FERRY_MEET_NAME);
}

bool ir_needs_body(LLVMValueRef instruction)
{
	const char *callee = ir_callee(instruction);

	return ir_is_sync_name(callee) || ir_in_family(callee, FERRY_LOWERED_PREFIX) ||
	       ir_is_meeting(instruction) || !strcmp(callee, "printf");
}

bool ir_is_hint(LLVMValueRef instruction)
{
	static const char *const hints[] = { "llvm.assume", "llvm.lifetime.",
					     "llvm.experimental.noalias." };
	const char *name = ir_callee(instruction);

	for (size_t i = 0; *name && i < G_N_ELEMENTS(hints); i++)
		if (g_str_has_prefix(name, hints[i]))
			return true;
	return false;
}

static unsigned int attribute_kind(const char *name)
{
	return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void ir_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name,
		      uint64_t value)
{
	LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
	LLVMAttributeRef attribute = LLVMCreateEnumAttribute(context, attribute_kind(name), value);

	if (LLVMIsACallInst(function))
		LLVMAddCallSiteAttribute(function, index, attribute);
	else
		LLVMAddAttributeAtIndex(function, index, attribute);
}

void ir_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
	if (LLVMIsACallInst(function))
		LLVMRemoveCallSiteEnumAttribute(function, index, attribute_kind(name));
	else
		LLVMRemoveEnumAttributeAtIndex(function, index, attribute_kind(name));
}

static LLVMAttributeRef find_attribute(LLVMValueRef function, LLVMAttributeIndex index,
				       const char *name)
{
	if (LLVMIsACallInst(function))
		return LLVMGetCallSiteEnumAttribute(function, index, attribute_kind(name));
	return LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name));
}

bool ir_has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
	return find_attribute(function, index, name);
}

LLVMTypeRef ir_byval_type(LLVMValueRef function, unsigned int argument)
{
	LLVMAttributeRef byval = find_attribute(function, argument + 1, "byval");

	return byval ? LLVMGetTypeAttributeValue(byval) : NULL;
}

uint64_t ir_param_alignment(LLVMValueRef function, unsigned int argument)
{
	LLVMAttributeRef align = find_attribute(function, argument + 1, "align");

	return align ? LLVMGetEnumAttributeValue(align) : 1;
}

void ir_pin_calls(LLVMValueRef function)
{
	ir_add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
	ir_add_attribute(function, LLVMAttributeFunctionIndex, "noduplicate", 0);
}

void ir_inline_always(LLVMValueRef function)
{
	LLVMSetLinkage(function, LLVMPrivateLinkage);
	ir_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
	ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
}

void ir_replace(LLVMValueRef instruction, LLVMValueRef value)
{
	LLVMReplaceAllUsesWith(instruction, value);
	LLVMInstructionEraseFromParent(instruction);
}

LLVMValueRef ir_new_function(struct ferry_unit *u, const char *name, LLVMTypeRef type)
{
	LLVMValueRef function = LLVMAddFunction(u->module, name, type);

	ferry_target_function(u, function);
	LLVMPositionBuilderAtEnd(u->builder, ir_new_block(u, function));
	LLVMSetCurrentDebugLocation2(u->builder, NULL);
	return function;
}

LLVMBasicBlockRef ir_new_block(struct ferry_unit *u, LLVMValueRef function)
{
	return LLVMAppendBasicBlockInContext(u->context, function, "");
}

LLVMValueRef ir_constant(struct ferry_unit *u, LLVMValueRef value)
{
	LLVMValueRef global = LLVMAddGlobal(u->module, LLVMTypeOf(value), "constant");

	LLVMSetInitializer(global, value);
	LLVMSetGlobalConstant(global, true);
	LLVMSetLinkage(global, LLVMPrivateLinkage);
	return global;
}

LLVMValueRef ir_variable(struct ferry_unit *u, LLVMTypeRef type)
{
	LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(u->builder));
	LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
	LLVMBuilderRef builder = LLVMCreateBuilderInContext(u->context);
	LLVMValueRef variable;

	LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
	variable = LLVMBuildAlloca(builder, type, "");
	LLVMDisposeBuilder(builder);
	return variable;
}

LLVMValueRef ir_get(struct ferry_unit *u, LLVMValueRef variable)
{
	return LLVMBuildLoad2(u->builder, LLVMGetAllocatedType(variable), variable, "");
}

LLVMValueRef ir_offset(struct ferry_unit *u, LLVMValueRef pointer, uint64_t bytes)
{
	LLVMValueRef index = ir_int(u->size, bytes);

	return LLVMBuildInBoundsGEP2(u->builder, u->i8, pointer, &index, 1, "");
}

LLVMValueRef ir_load(struct ferry_unit *u, LLVMTypeRef type, LLVMValueRef pointer, uint64_t offset)
{
	return LLVMBuildLoad2(u->builder, type, ir_offset(u, pointer, offset), "");
}

LLVMValueRef ir_call(struct ferry_unit *u, LLVMValueRef function, LLVMValueRef *args)
{
	return LLVMBuildCall2(u->builder, LLVMGlobalGetValueType(function), function, args,
			      LLVMCountParams(function), "");
}

LLVMValueRef ir_local_size(struct ferry_unit *u, LLVMValueRef item, unsigned int dimension)
{
	if (u->local_size[dimension] && !ir_is_non_uniform(u, dimension))
		return ir_int(u->size, u->local_size[dimension]);
	return ir_load(u, u->size, item, offsetof(struct ferry_item, local_size[dimension]));
}

LLVMValueRef ir_group_size(struct ferry_unit *u, LLVMValueRef item)
{
	LLVMValueRef items = ir_local_size(u, item, 0);

	for (unsigned int d = 1; d < 3; d++)
		items = LLVMBuildNSWMul(u->builder, items, ir_local_size(u, item, d), "");
	return items;
}

LLVMValueRef ir_call_named(struct ferry_unit *u, const char *name, LLVMTypeRef result,
			   LLVMValueRef *args, unsigned int count)
{
	LLVMValueRef function = LLVMGetNamedFunction(u->module, name);
	g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count);

	for (unsigned int i = 0; i < count; i++)
		types[i] = LLVMTypeOf(args[i]);
	if (!function)
		function = LLVMAddFunction(u->module, name,
					   LLVMFunctionType(result, types, count, false));
	return ir_call(u, function, args);
}

LLVMValueRef ir_intrinsic(struct ferry_unit *u, const char *name, LLVMTypeRef *overloads,
			  unsigned int count)
{
	return LLVMGetIntrinsicDeclaration(u->module, LLVMLookupIntrinsicID(name, strlen(name)),
					   overloads, count);
}
