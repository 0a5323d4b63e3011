// SPDX-License-Identifier: MIT
/*
 * For the "loops" pass: runs one region for all of a group's work-items.
 *
 * It assumes a region's function. It leaves one with the same parameters, which returns where the
 * work-items stopped, or FERRY_REGION_DIVERGED. What they wrote to the frame has then taken effect.
 *
 *	for (id = 0; id < 16; id += 8) next = wide_region(id, ...);
 *	for (; id < 19; id++) next = region(id, ...);
 *	frame_in->n = frame_out->n;
 */
#include "count.h"
#include "group.h"
#include "sub_groups.h"
#include "widen.h"

/* A group starts with the credit for two wrong guesses, and keeps on if two in three are right. */
#define WRONG_GUESS_PRICE 2
#define FIRST_CREDIT (2 * WRONG_GUESS_PRICE)

/**
 * struct loops - A function that is being written.
 * @u: The unit.
 * @function: The function.
 * @args: The arguments for a region's function, with the ids of the loops that are open.
 * @all: A variable with the AND of what the region has returned.
 * @any: One with the OR. The two are equal if the work-items agree.
 * @credit: One that grows with each right guess. At zero, the group makes no more.
 */
struct loops {
	struct ferry_unit *u;
	LLVMValueRef function;
	LLVMValueRef *args;
	LLVMValueRef all, any, credit;
};

/* Opens a loop over one dimension's ids, from @first. It runs at least once. */
static LLVMValueRef open_loop(struct loops *l, unsigned int d, LLVMValueRef first)
{
	LLVMBasicBlockRef before = LLVMGetInsertBlock(l->u->builder);
	LLVMBasicBlockRef header = ir_new_block(l->u, l->function);
	LLVMValueRef id;

	LLVMBuildBr(l->u->builder, header);
	LLVMPositionBuilderAtEnd(l->u->builder, header);
	id = LLVMBuildPhi(l->u->builder, l->u->size, "");
	LLVMAddIncoming(id, &first, &before, 1);
	l->args[FERRY_BODY_LOCAL_ID + d] = id;
	return id;
}

/* Returns the branch back. */
static LLVMValueRef close_loop(struct loops *l, LLVMValueRef id, unsigned int step,
			       LLVMValueRef end)
{
	LLVMBuilderRef b = l->u->builder;
	LLVMBasicBlockRef latch = LLVMGetInsertBlock(b), after = ir_new_block(l->u, l->function);
	LLVMValueRef next = LLVMBuildNSWAdd(b, id, ir_int(l->u->size, step), "");

	LLVMAddIncoming(id, &next, &latch, 1);
	LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntULT, next, end, ""),
			LLVMGetInstructionParent(id), after);
	LLVMPositionBuilderAtEnd(b, after);
	return LLVMGetBasicBlockTerminator(latch);
}

static void note_exit(struct loops *l, LLVMValueRef next)
{
	LLVMBuilderRef b = l->u->builder;

	LLVMBuildStore(b, LLVMBuildAnd(b, ir_get(l->u, l->all), next, ""), l->all);
	LLVMBuildStore(b, LLVMBuildOr(b, ir_get(l->u, l->any), next, ""), l->any);
}

static void call_region(struct loops *l, LLVMValueRef function)
{
	note_exit(l, ir_call(l->u, function, l->args));
}

/* Calls @function for every @step-th id of dimension @d from @first to @end, which may be none. */
static void run_range(struct loops *l, LLVMValueRef function, unsigned int d, LLVMValueRef first,
		      LLVMValueRef end, unsigned int step)
{
	LLVMBuilderRef b = l->u->builder;
	LLVMValueRef some = LLVMBuildICmp(b, LLVMIntULT, first, end, ""), id;
	LLVMBasicBlockRef start, after;

	if (LLVMIsNull(some))
		return;
	start = ir_new_block(l->u, l->function);
	after = ir_new_block(l->u, l->function);
	LLVMBuildCondBr(b, some, start, after);

	LLVMPositionBuilderAtEnd(b, start);
	id = open_loop(l, d, first);
	call_region(l, function);
	close_loop(l, id, step, end);
	LLVMBuildBr(b, after);
	LLVMPositionBuilderAtEnd(b, after);
}

static void add_credit(struct loops *l, int amount)
{
	LLVMBuilderRef b = l->u->builder;

	LLVMBuildStore(b, LLVMBuildAdd(b, ir_get(l->u, l->credit), ir_int(l->u->i32, amount), ""),
		       l->credit);
}

/* Goes to @done if the guess is made and is right, and otherwise on from here. */
static void try_guess(struct loops *l, LLVMValueRef guess, LLVMBasicBlockRef done)
{
	struct ferry_unit *u = l->u;
	LLVMBasicBlockRef try = ir_new_block(u, l->function), right = ir_new_block(u, l->function);
	LLVMBasicBlockRef wrong = ir_new_block(u, l->function), rest = ir_new_block(u, l->function);
	LLVMBuilderRef b = u->builder;
	LLVMValueRef next;

	llvm_mark_unlikely(LLVMBuildCondBr(
		b, LLVMBuildICmp(b, LLVMIntSLE, ir_get(u, l->credit), ir_int(u->i32, 0), ""), rest,
		try));
	LLVMPositionBuilderAtEnd(b, try);
	next = ir_call(u, guess, l->args);
	LLVMBuildCondBr(
		b, LLVMBuildICmp(b, LLVMIntEQ, next, ir_int(u->i32, FERRY_REGION_UNDECIDED), ""),
		wrong, right);

	LLVMPositionBuilderAtEnd(b, right);
	note_exit(l, next);
	add_credit(l, 1);
	LLVMBuildBr(b, done);
	LLVMPositionBuilderAtEnd(b, wrong);
	add_credit(l, -WRONG_GUESS_PRICE);
	LLVMBuildBr(b, rest);
	LLVMPositionBuilderAtEnd(b, rest);
}

/* Runs the ids below @end, which is a multiple of the guess's lanes, by the guess where it holds. */
static void run_guesses(struct loops *l, LLVMValueRef function, const struct ferry_wide *wide,
			LLVMValueRef end)
{
	struct ferry_unit *u = l->u;
	LLVMBasicBlockRef start = ir_new_block(u, l->function), done = ir_new_block(u, l->function);
	LLVMBasicBlockRef after = ir_new_block(u, l->function);
	unsigned int step = wide->function ? wide->lanes : 1;
	LLVMValueRef first, id;

	LLVMBuildCondBr(u->builder, LLVMBuildIsNull(u->builder, end, ""), after, start);
	LLVMPositionBuilderAtEnd(u->builder, start);
	first = open_loop(l, wide->dimension, ir_int(u->size, 0));
	try_guess(l, wide->guess, done);

	id = open_loop(l, wide->dimension, first);
	call_region(l, wide->function ?: function);
	llvm_forbid_unrolling(close_loop(l, id, step,
					 LLVMBuildNSWAdd(u->builder, first,
							 ir_int(u->size, wide->guess_lanes), "")));
	LLVMBuildBr(u->builder, done);

	LLVMPositionBuilderAtEnd(u->builder, done);
	llvm_forbid_unrolling(close_loop(l, first, wide->guess_lanes, end));
	LLVMBuildBr(u->builder, after);
	LLVMPositionBuilderAtEnd(u->builder, after);
}

/* The dimensions below the widened one have a size of 1, and need no loop. */
static void run_items(struct loops *l, LLVMValueRef function, const struct ferry_wide *wide)
{
	struct ferry_unit *u = l->u;
	LLVMValueRef zero = ir_int(u->size, 0), widened = zero, ids[3], size[3];
	uint64_t lanes = wide->guess ? wide->guess_lanes : wide->lanes;
	unsigned int inner = wide->dimension;

	for (unsigned int d = 0; d < 3; d++)
		size[d] = ir_local_size(u, l->args[FERRY_BODY_ITEM], d);
	for (unsigned int d = 2; d > inner; d--)
		ids[d] = open_loop(l, d, zero);
	if (wide->function || wide->guess)
		widened = LLVMBuildAnd(u->builder, size[inner], ir_int(u->size, -lanes), "");
	if (wide->guess)
		run_guesses(l, function, wide, widened);
	else if (wide->function)
		run_range(l, wide->function, inner, zero, widened, wide->lanes);
	if (wide->partial)
		run_range(l, wide->partial, inner, widened, size[inner], wide->lanes);
	else
		run_range(l, function, inner, widened, size[inner], 1);
	for (unsigned int d = inner + 1; d < 3; d++)
		close_loop(l, ids[d], 1, size[d]);
}

static void forget_exits(struct loops *l)
{
	LLVMBuildStore(l->u->builder, LLVMConstAllOnes(l->u->i32), l->all);
	LLVMBuildStore(l->u->builder, ir_int(l->u->i32, 0), l->any);
}

/* Goes to @done if the shortcut reaches a sync, and otherwise on from here. */
static void try_shortcut(struct loops *l, LLVMValueRef shortcut, LLVMBasicBlockRef done)
{
	struct ferry_unit *u = l->u;
	LLVMBasicBlockRef undecided = ir_new_block(u, l->function);

	ir_inline_always(shortcut);
	call_region(l, shortcut);
	LLVMBuildCondBr(u->builder,
			LLVMBuildICmp(u->builder, LLVMIntEQ, ir_get(u, l->any),
				      ir_int(u->i32, FERRY_REGION_UNDECIDED), ""),
			undecided, done);
	LLVMPositionBuilderAtEnd(u->builder, undecided);
	forget_exits(l);
}

/* Each work-item must start from the same frame, so what they write takes effect only now. */
static void commit_frame(struct ferry_group *g, struct loops *l, const struct ferry_region *region)
{
	const LLVMValueRef *extra = l->args + LLVMCountParams(l->u->body);

	for_each_value(value, region->written) {
		uint64_t offset = ferry_home_of(g, value)->offset;
		LLVMValueRef written = ir_load(l->u, LLVMTypeOf(value),
					       extra[FERRY_REGION_FRAME_OUT], offset);

		LLVMBuildStore(l->u->builder, written,
			       ir_offset(l->u, extra[FERRY_REGION_FRAME_IN], offset));
	}
}

static void return_exit(struct loops *l)
{
	LLVMValueRef any = ir_get(l->u, l->any);
	LLVMBuilderRef b = l->u->builder;
	LLVMValueRef agreed = LLVMBuildICmp(b, LLVMIntEQ, ir_get(l->u, l->all), any, "");

	LLVMBuildRet(b,
		     LLVMBuildSelect(b, agreed, any, ir_int(l->u->i32, FERRY_REGION_DIVERGED), ""));
}

/* A kernel that is counted for chip time is not widened. */
static struct ferry_wide choose_lanes(struct ferry_unit *u, const struct ferry_region *region)
{
	g_autoptr(GPtrArray) meetings = ir_pick(region->function, ferry_meeting_works);
	struct ferry_wide wide = { 0 };

	if (u->needs_spmd)
		return wide;
	if (!meetings->len) {
		ferry_drop_markers(region->function);
		return u->to_count || region->uniform ? wide : ferry_widen(u, region->function);
	}
	if (!u->to_count)
		wide = ferry_widen_sub_group(u, region->function);
	if (!wide.function)
		ferry_unit_leave_to_spmd(u, "its sub-groups do not fit vectors well enough");
	return wide;
}

LLVMValueRef ferry_loop_over_items(struct ferry_group *g, const struct ferry_region *region,
				   LLVMValueRef shortcut)
{
	g_autofree LLVMValueRef *args = g_new(LLVMValueRef, LLVMCountParams(region->function));
	struct ferry_unit *u = g->u;
	struct loops l = { .u = u, .args = args };
	struct ferry_wide wide = choose_lanes(u, region);
	LLVMBasicBlockRef done;

	if (u->to_count) {
		ferry_mark_runs(region->function,
				region->uniform ? FERRY_RUNS_ALONE : FERRY_RUNS_IN_LOOP);
		if (shortcut)
			ferry_mark_runs(shortcut, FERRY_RUNS_ALONE);
	}
	if (wide.function)
		ir_inline_always(wide.function);
	if (wide.partial)
		ir_inline_always(wide.partial);
	if (wide.guess)
		ir_inline_always(wide.guess);
	ir_inline_always(region->function);

	l.function = ir_new_function(u, "__ferry_items", LLVMGlobalGetValueType(region->function));
	l.all = ir_variable(u, u->i32);
	l.any = ir_variable(u, u->i32);
	l.credit = ir_variable(u, u->i32);
	LLVMBuildStore(u->builder, ir_int(u->i32, FIRST_CREDIT), l.credit);
	done = ir_new_block(u, l.function);
	LLVMGetParams(l.function, args);
	for (unsigned int d = 0; d < 3; d++)
		args[FERRY_BODY_LOCAL_ID + d] = ir_int(u->size, 0);

	forget_exits(&l);
	if (shortcut)
		try_shortcut(&l, shortcut, done);
	if (region->uniform)
		call_region(&l, region->function);
	else
		run_items(&l, region->function, &wide);
	LLVMBuildBr(u->builder, done);

	LLVMPositionBuilderAtEnd(u->builder, done);
	commit_frame(g, &l, region);
	return_exit(&l);
	return l.function;
}
