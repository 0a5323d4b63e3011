// SPDX-License-Identifier: MIT
/*
 * The "check" pass instruments a kernel for the checker, as ferry_check.h describes.
 *
 * It assumes a body with everything inlined, which the optimiser has not seen. So each access is
 * one that the source makes, and none has been hoisted or merged. It leaves every access that could
 * stray behind a call of the checker, and every sync as the checker's form of it.
 *
 *	store i32 %x, ptr %p	=>	%q = call ptr @ferry_check_access(%p, 4, %origin, @site)
 *					store i32 %x, ptr %q
 */
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "check_origin.h"
#include "ferry_check.h"
#include "passes.h"
#include "source.h"

/* Fills the events that the kernel leaves unset, so that using one is found every time. */
#define UNSET_EVENT_BYTE 0xa5

/* An instruction of the kernel, with the fields of its &struct ferry_site. */
struct step {
	LLVMValueRef instruction;
	uint32_t order;
	uint32_t loop_end;
};

/**
 * struct pass - The state of the instrumentation.
 * @unit: The unit.
 * @origins: The pointers' origins.
 * @sources: The text of the source files.
 * @checks: Each pointer that has been checked, as a &struct check.
 * @lists: The variables that hold events.
 */
struct pass {
	struct ferry_unit *unit;
	struct ferry_origins origins;
	struct ferry_sources *sources;
	GArray *checks;
	GHashTable *lists;
};

/* An operand to replace at the end: origins are derived from the kernel as it was written. */
struct check {
	LLVMValueRef instruction;
	unsigned int operand;
	LLVMValueRef value;
};

static LLVMValueRef make_site(struct pass *pass, const struct step *step, uint32_t flags)
{
	struct ferry_unit *u = pass->unit;
	struct ferry_line line = ferry_source_line(pass->sources,
						   LLVMInstructionGetDebugLoc(step->instruction));
	LLVMValueRef fields[] = {
		ferry_check_text(u, line.file), ferry_check_text(u, line.text),
		ir_int(u->i32, line.number),	ir_int(u->i32, flags),
		ir_int(u->i32, step->order),	ir_int(u->i32, step->loop_end),
	};

	return ir_constant(u, LLVMConstStructInContext(u->context, fields, G_N_ELEMENTS(fields),
						       false));
}

static void replace_later(struct pass *pass, LLVMValueRef instruction, unsigned int operand,
			  LLVMValueRef value)
{
	const struct check check = { instruction, operand, value };

	g_array_append_val(pass->checks, check);
}

/* Returns the pointer that the operand becomes. */
static LLVMValueRef check_pointer(struct pass *pass, const struct step *step, unsigned int operand,
				  LLVMValueRef bytes, uint32_t flags)
{
	struct ferry_unit *u = pass->unit;
	LLVMValueRef pointer = LLVMGetOperand(step->instruction, operand);
	LLVMValueRef args[4], checked;

	if (ferry_fixed_variable(pointer) && LLVMIsConstant(bytes))
		return pointer;
	args[2] = ferry_origin_of(&pass->origins, pointer);
	if (args[2] == pass->origins.unchecked)
		return pointer;

	LLVMPositionBuilderBefore(u->builder, step->instruction);
	args[0] = pointer;
	args[1] = LLVMBuildZExtOrBitCast(u->builder, bytes, u->i64, "");
	args[3] = make_site(pass, step, flags);
	checked = ir_call_named(u, "ferry_check_access", u->ptr, args, G_N_ELEMENTS(args));
	replace_later(pass, step->instruction, operand, checked);
	return checked;
}

static void check_scalar(struct pass *pass, const struct step *step, unsigned int operand,
			 LLVMValueRef value, uint32_t flags)
{
	struct ferry_unit *u = pass->unit;
	LLVMValueRef instruction = step->instruction;

	if (LLVMIsAAtomicCmpXchgInst(instruction) || LLVMGetVolatile(instruction) ||
	    LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic)
		flags |= FERRY_ACCESS_ATOMIC;
	check_pointer(pass, step, operand,
		      ir_int(u->i64, LLVMStoreSizeOfType(u->layout, LLVMTypeOf(value))), flags);
}

/* A block may be larger than the stand-in, so one that strays moves nothing. */
static void check_block(struct pass *pass, const struct step *step)
{
	LLVMValueRef call = step->instruction, bytes = LLVMGetOperand(call, 2), allowed = bytes;
	uint32_t atomic = LLVMIsNull(LLVMGetOperand(call, 3)) ? 0 : FERRY_ACCESS_ATOMIC;
	LLVMBuilderRef b = pass->unit->builder;

	for (unsigned int operand = LLVMIsAMemSetInst(call) ? 1 : 2; operand--;) {
		LLVMValueRef pointer = LLVMGetOperand(call, operand);
		LLVMValueRef checked = check_pointer(pass, step, operand, bytes,
						     atomic | (operand ? 0 : FERRY_ACCESS_WRITE));

		if (checked != pointer)
			allowed = LLVMBuildSelect(b,
						  LLVMBuildICmp(b, LLVMIntEQ, checked, pointer, ""),
						  allowed, LLVMConstNull(LLVMTypeOf(bytes)), "");
	}
	replace_later(pass, call, 2, allowed);
}

/* The origin of what was last stored in a field of the descriptor that @call is given. */
static LLVMValueRef side_origin(struct pass *pass, LLVMValueRef call, size_t offset)
{
	LLVMValueRef descriptor = LLVMGetOperand(call, 0);

	for (LLVMValueRef i = call; i; i = LLVMGetPreviousInstruction(i)) {
		LLVMValueRef field = LLVMIsAStoreInst(i) ? LLVMGetOperand(i, 1) : NULL;
		uint64_t word = 0;

		if (!field || ferry_fixed_variable(field) != descriptor)
			continue;
		if (field != descriptor)
			word = LLVMConstIntGetZExtValue(
				LLVMGetOperand(field, LLVMGetNumOperands(field) - 1));
		if (word * sizeof(__u64) == offset)
			return ferry_origin_of(&pass->origins, LLVMGetOperand(i, 0));
	}
	return pass->origins.unknown;
}

static void poison_events(struct pass *pass, LLVMValueRef list)
{
	struct ferry_unit *u = pass->unit;
	g_autoptr(GPtrArray) users = NULL;

	while (LLVMIsAGetElementPtrInst(list))
		list = LLVMGetOperand(list, 0);
	if (!LLVMIsAAllocaInst(list) || !g_hash_table_add(pass->lists, list))
		return;

	/* These would make the contents undefined again. */
	users = ir_users(list);
	for_each_value(user, users)
		if (ir_is_hint(user))
			LLVMInstructionEraseFromParent(user);

	LLVMPositionBuilderBefore(u->builder, pass->origins.start);
	LLVMBuildMemSet(u->builder, list, ir_int(u->i8, UNSET_EVENT_BYTE),
			ir_int(u->i64, LLVMABISizeOfType(u->layout, LLVMGetAllocatedType(list))),
			1);
}

/* Call the checker's form of a function, whose last argument is its site, with some origins. */
static void check_call(struct pass *pass, const struct step *step, const char *name,
		       const LLVMValueRef *origins, unsigned int origin_count)
{
	struct ferry_unit *u = pass->unit;
	LLVMValueRef call = step->instruction;
	unsigned int count = LLVMGetNumArgOperands(call);
	g_autofree LLVMValueRef *args = g_new(LLVMValueRef, count + origin_count);

	for (unsigned int i = 0; i < count - 1; i++)
		args[i] = LLVMGetOperand(call, i);
	args[count - 1] = make_site(pass, step, 0);
	for (unsigned int i = 0; i < origin_count; i++)
		args[count + i] = origins[i];

	LLVMPositionBuilderBefore(u->builder, call);
	g_hash_table_remove(pass->origins.known, call);
	ir_replace(call, ir_call_named(u, name, LLVMTypeOf(call), args, count + origin_count));
}

static void instrument_call(struct pass *pass, const struct step *step)
{
	LLVMValueRef call = step->instruction, origins[2];
	const char *callee = ir_callee(call);

	if (LLVMIsAMemIntrinsic(call)) {
		check_block(pass, step);
	} else if (!strcmp(callee, "ferry_dma_start")) {
		origins[0] = side_origin(pass, call, offsetof(struct ferry_descriptor, dst));
		origins[1] = side_origin(pass, call, offsetof(struct ferry_descriptor, src));
		check_call(pass, step, "ferry_check_dma_start", origins, 2);
	} else if (!strcmp(callee, "ferry_dma_wait")) {
		poison_events(pass, LLVMGetOperand(call, 1));
		origins[0] = ferry_origin_of(&pass->origins, LLVMGetOperand(call, 1));
		check_call(pass, step, "ferry_check_dma_wait", origins, 1);
	} else if (!strcmp(callee, "ferry_dma_fence")) {
		check_call(pass, step, "ferry_check_dma_fence", NULL, 0);
	} else if (!strcmp(callee, "ferry_barrier")) {
		check_call(pass, step, "ferry_check_barrier", NULL, 0);
	}
}

static void instrument(struct pass *pass, const struct step *step)
{
	LLVMValueRef instruction = step->instruction;

	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMLoad:
		check_scalar(pass, step, 0, instruction, 0);
		break;
	case LLVMStore:
		check_scalar(pass, step, 1, LLVMGetOperand(instruction, 0), FERRY_ACCESS_WRITE);
		break;
	case LLVMAtomicRMW:
	case LLVMAtomicCmpXchg:
		check_scalar(pass, step, 0, LLVMGetOperand(instruction, 1), FERRY_ACCESS_WRITE);
		break;
	case LLVMCall:
		instrument_call(pass, step);
		break;
	default:
		break;
	}
}

/* The body's instructions but for hints, with each loop's together. */
static GArray *list_steps(LLVMValueRef body)
{
	g_autoptr(GArray) order = ir_order_blocks(body, NULL);
	unsigned int count = order->len;
	g_autofree guint *firsts = g_new(guint, count + 1);
	/* For each depth, the next step that lies in fewer loops. */
	g_autofree guint *ends = g_new(guint, count + 1);
	GArray *steps = g_array_new(false, false, sizeof(struct step));
	unsigned int deepest = 0;

	for (unsigned int i = 0; i < count; i++) {
		firsts[i] = steps->len;
		for_each_instruction(instruction, ir_ordered_at(order, i)->block) {
			const struct step step = { instruction, steps->len + 1, 0 };

			if (!ir_is_hint(instruction))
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
			g_array_index(steps, struct step, step).loop_end = ends[deepest] + 1;
	}
	return steps;
}

bool ferry_instrument(struct ferry_unit *u)
{
	LLVMValueRef start = LLVMGetNamedFunction(u->module, "ferry_dma_start");
	g_autoptr(GArray) steps = list_steps(u->body);
	g_autoptr(GArray) checks = g_array_new(false, false, sizeof(struct check));
	g_autoptr(GHashTable) lists = ir_map_new(NULL);
	struct pass pass = {
		.unit = u, .sources = ferry_sources_new(u), .checks = checks, .lists = lists
	};

	ferry_origins_init(&pass.origins, u, start && LLVMGetFirstUse(start));
	for (guint i = 0; i < steps->len; i++)
		instrument(&pass, &g_array_index(steps, struct step, i));
	for (guint i = 0; i < checks->len; i++) {
		const struct check *check = &g_array_index(checks, struct check, i);

		LLVMSetOperand(check->instruction, check->operand, check->value);
	}
	ferry_origins_clear(&pass.origins);
	ferry_sources_free(pass.sources);
	return true;
}
