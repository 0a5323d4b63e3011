// SPDX-License-Identifier: MIT
/*
 * The "check" pass instruments a kernel for the checker, as ferry_check.h describes.
 *
 * It assumes a body with everything inlined that touches memory, which the optimiser has not seen.
 * So each access is one that the source makes, and none has been hoisted or merged. It leaves every
 * access that could stray behind a call of the checker, a shadow beside every value that could be
 * uninitialised, and every sync as the checker's form of it.
 *
 *	%x = load i32, ptr %p	=>	{%q, %s} = call @ferry_check_load(%p, 4, %origin, @site)
 *					%x.bits = load i32, ptr %s
 *					%x = load i32, ptr %q
 */
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "check.h"
#include "passes.h"
#include "source.h"

/* For a longer body, the code generator's optimisations cost more time than they save. */
#define MAX_OPTIMISED_STEPS 2500

/* The size of the largest vector, long16. */
#define SCRATCH_BYTES 128

static bool is_computed_with(LLVMValueRef instruction)
{
	for_each_use(use, instruction)
		if (LLVMIsABinaryOperator(LLVMGetUser(use)))
			return true;
	return false;
}

/* A pointer that goes where origins cannot follow needs its object to be found by address. */
static void list_escaping(struct ferry_checking *c, LLVMValueRef pointer)
{
	LLVMValueRef instruction = c->step->instruction, origin;
	struct ferry_unit *u = c->unit;

	origin = ferry_is_pointer(pointer) ? ferry_origin_of(c, pointer) : c->origins.unknown;
	if (origin == c->origins.unknown || origin == c->origins.unchecked)
		return;
	LLVMPositionBuilderBefore(u->builder, instruction);
	ferry_call_checker(u, "ferry_check_escape",
			   is_computed_with(instruction) ? LLVMConstNull(u->ptr) : pointer, origin);
}

static void instrument(struct ferry_checking *c)
{
	LLVMValueRef instruction = c->step->instruction;

	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMLoad:
		ferry_instrument_load(c);
		break;
	case LLVMStore:
		list_escaping(c, LLVMGetOperand(instruction, 0));
		ferry_instrument_store(c);
		break;
	case LLVMAtomicRMW:
	case LLVMAtomicCmpXchg:
		ferry_instrument_update(c);
		break;
	case LLVMFence:
		ferry_instrument_fence(c);
		break;
	case LLVMCall:
		ferry_instrument_call(c);
		break;
	case LLVMBr:
	case LLVMSwitch:
		ferry_check_use(c, LLVMGetOperand(instruction, 0), FERRY_USE_BRANCH, NULL);
		break;
	case LLVMPHI:
		break;
	case LLVMPtrToInt:
	case LLVMInsertValue:
	case LLVMInsertElement:
		list_escaping(c, LLVMGetOperand(instruction, !LLVMIsAPtrToIntInst(instruction)));
		ferry_propagate(c);
		break;
	default:
		ferry_propagate(c);
		break;
	}
}

/* The body's instructions, with each loop's together. */
static GArray *list_steps(LLVMValueRef body)
{
	g_autoptr(GArray) order = ir_order_blocks(body, NULL);
	unsigned int count = order->len;
	g_autofree guint *firsts = g_new(guint, count + 1);
	/* For each depth, the next step that lies in fewer loops. */
	g_autofree guint *ends = g_new(guint, count + 1);
	GArray *steps = g_array_new(false, false, sizeof(struct ferry_step));
	unsigned int deepest = 0;

	for (unsigned int i = 0; i < count; i++) {
		firsts[i] = steps->len;
		for_each_instruction(instruction, ir_ordered_at(order, i)->block) {
			const struct ferry_step step = { instruction, steps->len + 1, 0 };

			g_array_append_val(steps, step);
		}
	}
	firsts[count] = steps->len;

	ends[0] = steps->len;
	for (unsigned int i = count; i--;) {
		while (deepest < ir_ordered_at(order, i)->depth)
			ends[++deepest] = firsts[i + 1];
		deepest = ir_ordered_at(order, i)->depth;
		for (guint step = firsts[i]; step < firsts[i + 1]; step++)
			g_array_index(steps, struct ferry_step, step).loop_end = ends[deepest] + 1;
	}
	return steps;
}

/* What the body has, by which a kernel that does not need some check is spared it. */
static uint32_t survey(struct ferry_checking *c, GPtrArray *instructions)
{
	bool atomics = false, ordering = false;
	uint32_t flags = FERRY_KERNEL_SHADOWS;

	for_each_value(instruction, instructions) {
		const char *callee = ir_callee(instruction);

		if (!strcmp(callee, "ferry_dma_start"))
			flags |= FERRY_KERNEL_COPIES;
		/* A parameter that was passed by reference comes after its caller's variable. */
		if (!strcmp(callee, FERRY_DECLARE_NAME) &&
		    !g_hash_table_contains(c->names, LLVMGetOperand(instruction, 0)))
			g_hash_table_insert(c->names, LLVMGetOperand(instruction, 0),
					    ferry_declared_name(c, instruction, 1));
		ordering |= ferry_orders_accesses(instruction);
		atomics |= LLVMIsAAtomicRMWInst(instruction) ||
			   LLVMIsAAtomicCmpXchgInst(instruction) ||
			   (LLVMIsAStoreInst(instruction) && !ir_is_plain_store(instruction));
	}
	c->orders = atomics && ordering;
	return c->orders ? flags | FERRY_KERNEL_ORDERS : flags;
}

/* Gives each private variable room for its shadow, which starts as "initialised". */
static void add_private_shadows(struct ferry_checking *c, GPtrArray *instructions)
{
	struct ferry_unit *u = c->unit;

	for_each_value(variable, instructions) {
		uint64_t bytes;

		if (!LLVMIsAAllocaInst(variable))
			continue;
		bytes = ferry_variable_bytes(u, variable);
		LLVMPositionBuilderBefore(u->builder, c->origins.start);
		LLVMBuildMemSet(u->builder, ir_offset(u, variable, bytes), ir_int(u->i8, 0),
				ir_int(u->i64, bytes), 1);
		ferry_resize_variable(u, variable, 2 * bytes);
	}
}

static void apply_changes(struct ferry_checking *c, GPtrArray *instructions)
{
	for (guint i = 0; i < c->operands->len; i++) {
		const struct ferry_operand *operand = &g_array_index(c->operands,
								     struct ferry_operand, i);

		LLVMSetOperand(operand->instruction, operand->index, operand->value);
	}
	ferry_branch_guards(c);
	for_each_value(instruction, instructions) {
		if (ferry_is_unset(instruction))
			LLVMReplaceAllUsesWith(instruction,
					       ferry_unset_value(c->unit, LLVMTypeOf(instruction)));
		if (ferry_is_unset(instruction) ||
		    g_str_has_prefix(ir_callee(instruction), FERRY_OPERAND_PREFIX) ||
		    !strcmp(ir_callee(instruction), FERRY_DECLARE_NAME))
			g_ptr_array_add(c->doomed, instruction);
	}
	add_private_shadows(c, instructions);
	for_each_value(instruction, c->doomed)
		LLVMInstructionEraseFromParent(instruction);
}

static bool calls_own_function(LLVMValueRef instruction)
{
	return LLVMIsACallInst(instruction) && !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) &&
	       (!*ir_callee(instruction) || ir_is_own(LLVMGetCalledValue(instruction)));
}

static bool hides_subscript(LLVMValueRef instruction)
{
	return g_str_has_prefix(ir_callee(instruction), FERRY_INDEX_PREFIX);
}

/* Undo what the "declare" pass did to stop LLVM from folding. */
static void reveal_constants(struct ferry_unit *u)
{
	g_autoptr(GPtrArray) calls = ir_pick(u->body, hides_subscript);

	for_each_value(call, calls)
		ir_replace(call, LLVMGetOperand(call, 0));
	for_each_variable(variable, u->module) LLVMSetExternallyInitialized(variable, false);
}

static void instrument_body(struct ferry_checking *c)
{
	struct ferry_unit *u = c->unit;
	g_autoptr(GPtrArray) instructions = ir_instructions(u->body);
	g_autoptr(GArray) steps = list_steps(u->body);
	uint32_t flags = survey(c, instructions);

	if (steps->len > MAX_OPTIMISED_STEPS)
		ferry_unit_hurry(u);
	ferry_origins_init(c);
	c->scratch = ir_variable(u, LLVMArrayType(u->i64, SCRATCH_BYTES / sizeof(uint64_t)));
	ferry_shadows_init(c, steps);
	for (guint i = 0; i < steps->len; i++) {
		c->step = &g_array_index(steps, struct ferry_step, i);
		instrument(c);
	}
	ferry_shadows_finish(c, steps);
	ferry_origins_finish(c, flags);
	apply_changes(c, instructions);
}

bool ferry_instrument(struct ferry_unit *u)
{
	g_autoptr(GPtrArray) hints = ir_pick(u->body, ir_is_hint);
	g_autoptr(GPtrArray) calls = ir_pick(u->body, calls_own_function);
	g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) names = ir_map_new(g_free), doubtful = ir_map_new(NULL);
	g_autoptr(GHashTable) shadows = ir_map_new(g_free), from_variables = ir_map_new(NULL);
	g_autoptr(GPtrArray) guards = g_ptr_array_new(), doomed = g_ptr_array_new();
	g_autoptr(GArray) operands = g_array_new(false, false, sizeof(struct ferry_operand));
	struct ferry_checking c = { .unit = u,
				    .texts = texts,
				    .names = names,
				    .doubtful = doubtful,
				    .from_variables = from_variables,
				    .shadows = shadows,
				    .guards = guards,
				    .operands = operands,
				    .doomed = doomed };

	if (calls->len)
		return ferry_unit_fail(
			u, "OpenCL C does not allow recursion, so it cannot be checked");
	/* What they promise need not hold in a kernel that is wrong. */
	for_each_value(hint, hints)
		LLVMInstructionEraseFromParent(hint);

	reveal_constants(u);

	c.sources = ferry_sources_new(u);
	instrument_body(&c);
	ferry_sources_free(c.sources);
	LLVMSetCurrentDebugLocation2(u->builder, NULL);
	return true;
}
