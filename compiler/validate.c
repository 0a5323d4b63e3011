// SPDX-License-Identifier: MIT
/*
 * The validator: checks between passes that each fact of passes.h still holds.
 *
 * It looks at one instruction or global at a time, and so shares no search with the passes. A
 * failure is a fault of the compiler, and names the fact, the pass and the instruction.
 */
#include <llvm-c/Analysis.h>
#include <string.h>

#include "group.h"

static bool calls(LLVMValueRef instruction, const char *prefix)
{
	return ir_in_family(ir_callee(instruction), prefix);
}

static LLVMValueRef function_of(LLVMValueRef instruction)
{
	return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

static bool has_own_name(struct ferry_unit *u, LLVMValueRef global)
{
	return !LLVMIsAGlobalAlias(global) &&
	       (LLVMIsDeclaration(global) || ir_is_own(global) || ir_is_llvm_variable(global));
}

static bool is_linked(struct ferry_unit *u, LLVMValueRef global)
{
	if (LLVMIsAFunction(global))
		return !ferry_is_missing(global);
	return !LLVMIsDeclaration(global) || !LLVMGetFirstUse(global);
}

static bool is_pinned(struct ferry_unit *u, LLVMValueRef instruction)
{
	LLVMValueRef callee;

	if (!ir_is_sync(instruction) && !calls(instruction, "ferry_dma_"))
		return true;
	callee = LLVMGetCalledValue(instruction);
	return ir_has_attribute(callee, LLVMAttributeFunctionIndex, "convergent") &&
	       ir_has_attribute(callee, LLVMAttributeFunctionIndex, "noduplicate");
}

static bool stores_components(struct ferry_unit *u, LLVMValueRef instruction)
{
	return !ir_is_own(function_of(instruction)) || !ferry_rewrites_components(instruction);
}

static bool is_defined(struct ferry_unit *u, LLVMValueRef instruction)
{
	if (ir_is_division(instruction)) {
		LLVMValueRef divisor = LLVMGetOperand(instruction, 1);

		return LLVMIsASelectInst(divisor) ||
		       (LLVMIsConstant(divisor) && !LLVMIsNull(divisor));
	}
	if (LLVMIsAFreezeInst(instruction))
		return true;
	if (LLVMIsAFPToSIInst(instruction) || LLVMIsAFPToUIInst(instruction))
		return LLVMIsAFreezeInst(ir_only_user(instruction));
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		if (LLVMIsPoison(LLVMGetOperand(instruction, i)) &&
		    ir_is_own(function_of(instruction)))
			return false;
	return true;
}

static bool is_inlined(struct ferry_unit *u, LLVMValueRef instruction)
{
	return !ir_needs_body(instruction) || function_of(instruction) == u->body;
}

static bool is_no_variable(struct ferry_unit *u, LLVMValueRef global)
{
	return !LLVMIsAGlobalVariable(global) || !ir_is_local_variable(global);
}

static bool is_lowered(struct ferry_unit *u, LLVMValueRef instruction)
{
	return !calls(instruction, FERRY_LOWERED_PREFIX);
}

static bool is_no_printf(struct ferry_unit *u, LLVMValueRef instruction)
{
	return strcmp(ir_callee(instruction), "printf") != 0;
}

static bool is_alone(struct ferry_unit *u, LLVMValueRef instruction)
{
	const struct ferry_sync *sync = ferry_sync_at(u->group,
						      LLVMGetInstructionParent(instruction));

	if (!sync)
		return !ir_is_sync(instruction);
	return instruction == sync->call ||
	       (LLVMIsABranchInst(instruction) && !LLVMIsConditional(instruction) &&
		LLVMGetSuccessor(instruction, 0) == sync->next);
}

static bool is_local_id(const struct ferry_unit *u, LLVMValueRef value)
{
	for (unsigned int d = 0; d < 3; d++)
		if (value == LLVMGetParam(u->body, FERRY_BODY_LOCAL_ID + d))
			return true;
	return false;
}

static bool spreads_varying(struct ferry_unit *u, LLVMValueRef instruction)
{
	const struct ferry_group *g = u->group;

	if (function_of(instruction) != u->body || ferry_is_varying(g, instruction) ||
	    ir_is_sync(instruction))
		return true;
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		if (ferry_is_varying(g, LLVMGetOperand(instruction, i)) ||
		    is_local_id(u, LLVMGetOperand(instruction, i)))
			return false;
	return !LLVMIsAAllocaInst(instruction) &&
	       !(LLVMIsAPHINode(instruction) &&
		 g_hash_table_contains(g->joins, LLVMGetInstructionParent(instruction)));
}

/* Whether @block can be reached from a sync without passing @home, the block of a definition. */
static bool follows_sync(const struct ferry_group *g, LLVMBasicBlockRef block,
			 LLVMBasicBlockRef home)
{
	g_autoptr(GHashTable) seen = ir_map_new(NULL);
	g_autoptr(GPtrArray) blocks = g_ptr_array_new();

	if (block != home)
		g_ptr_array_add(blocks, block);
	for (guint i = 0; i < blocks->len; i++) {
		for_each_use(edge, LLVMBasicBlockAsValue(blocks->pdata[i])) {
			LLVMBasicBlockRef before = LLVMGetInstructionParent(LLVMGetUser(edge));

			if (ferry_sync_at(g, before))
				return true;
			if (before != home && g_hash_table_add(seen, before))
				g_ptr_array_add(blocks, before);
		}
	}
	return false;
}

static bool has_homes(struct ferry_unit *u, LLVMValueRef instruction)
{
	const struct ferry_home *home = ferry_home_of(u->group, instruction);

	if (home && home->kind == FERRY_HOME_FRAME && ferry_is_varying(u->group, instruction))
		return false;
	if (!u->group->syncs->len || ir_is_hint(instruction))
		return true;

	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		LLVMValueRef operand = LLVMIsAInstruction(LLVMGetOperand(instruction, i));
		LLVMBasicBlockRef at = LLVMIsAPHINode(instruction) ?
					       LLVMGetIncomingBlock(instruction, i) :
					       LLVMGetInstructionParent(instruction);

		if (operand && !ferry_home_of(u->group, operand) &&
		    follows_sync(u->group, at, LLVMGetInstructionParent(operand)))
			return false;
	}
	return true;
}

static bool is_no_barrier(struct ferry_unit *u, LLVMValueRef instruction)
{
	return strcmp(ir_callee(instruction), "ferry_barrier") != 0;
}

static bool is_sealed(struct ferry_unit *u, LLVMValueRef global)
{
	return LLVMIsDeclaration(global) || LLVMGetLinkage(global) == LLVMPrivateLinkage ||
	       LLVMGetLinkage(global) == LLVMInternalLinkage || !strcmp(ir_name(global), u->entry);
}

/**
 * struct rule - How to check a fact.
 * @fact: The fact.
 * @of_globals: Whether it is about functions, variables and aliases, or about instructions.
 * @holds: Whether it holds for one of those.
 * @fault: What is wrong with one for which it does not.
 */
static const struct rule {
	enum ferry_fact fact;
	bool of_globals;
	bool (*holds)(struct ferry_unit *u, LLVMValueRef value);
	const char *fault;
} rules[] = {
	{ FERRY_FACT_OWN_NAMES, true, has_own_name, "an alias, or a name that a library may have" },
	{ FERRY_FACT_LINKED, true, is_linked, "something undefined" },
	{ FERRY_FACT_SYNCS_PINNED, false, is_pinned, "a sync that LLVM may copy" },
	{ FERRY_FACT_COMPONENTS, false, stores_components, "a store of a neighbour's component" },
	{ FERRY_FACT_DEFINED, false, is_defined, "an operation that may have no value" },
	{ FERRY_FACT_INLINED, false, is_inlined, "a call that belongs in the body" },
	{ FERRY_FACT_NO_VARIABLES, true, is_no_variable, "a global for local memory" },
	{ FERRY_FACT_LOWERED, false, is_lowered, "a call that has to be lowered" },
	{ FERRY_FACT_NO_PRINTF, false, is_no_printf, "a call of printf" },
	{ FERRY_FACT_SYNCS_ALONE, false, is_alone, "a sync that shares its block" },
	{ FERRY_FACT_VARYING, false, spreads_varying, "a varying value that counts as uniform" },
	{ FERRY_FACT_HOMES, false, has_homes, "a value across a sync without its proper home" },
	{ FERRY_FACT_NO_BARRIERS, false, is_no_barrier, "a barrier in a group's loops" },
	{ FERRY_FACT_SEALED, true, is_sealed, "an exported symbol" },
};

/* Something for which the rule does not hold, or NULL. */
static LLVMValueRef find_exception(struct ferry_unit *u, const struct rule *rule)
{
	LLVMValueRef alias = LLVMGetFirstGlobalAlias(u->module);

	if (rule->of_globals) {
		for_each_function(function, u->module)
			if (!rule->holds(u, function))
				return function;
		for_each_variable(variable,
				  u->module) if (!rule->holds(u, variable)) return variable;
		return alias && !rule->holds(u, alias) ? alias : NULL;
	}
	for_each_function(function, u->module)
		for_each_block(block, function)
			for_each_instruction(instruction, block)
				if (!rule->holds(u, instruction))
					return instruction;
	return NULL;
}

/* Frees @text. */
static bool report(struct ferry_unit *u, const char *after, const char *fault, char *text)
{
	ferry_unit_fail(u, "a fault in the compiler: after the pass '%s' there is %s: %.2000s",
			after, fault, g_strstrip(text));
	LLVMDisposeMessage(text);
	return false;
}

bool ferry_validate(struct ferry_unit *u, unsigned int facts, const char *after)
{
	char *message;

	if (LLVMVerifyModule(u->module, LLVMReturnStatusAction, &message))
		return report(u, after, "invalid IR", message);
	LLVMDisposeMessage(message);

	for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
		LLVMValueRef exception = facts & rules[i].fact ? find_exception(u, &rules[i]) :
								 NULL;

		if (exception)
			return report(u, after, rules[i].fault, LLVMPrintValueToString(exception));
	}
	return true;
}
