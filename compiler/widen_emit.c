// SPDX-License-Identifier: MIT
/*
 * For widening: writes the widened region's arithmetic and control flow.
 *
 * It assumes a finished plan in which every instruction can be widened. A uniform instruction is
 * done once, and a varying one on a vector. A strided one is done both ways, and LLVM drops the
 * form that nothing uses. Lanes that are masked off compute too, so nothing that they hold may
 * trap.
 *
 *	if (id < n) x = a / b;	=>	mask = ids < splat(n);
 *					if (any(mask)) x = mask ? a / safe(b) : x;
 */
#include <llvm-c/Target.h>

#include <llvm-c/DebugInfo.h>

#include "group.h"
#include "widen_lanes.h"

static LLVMValueRef any_lane(struct emitter *e, LLVMValueRef mask)
{
	return LLVMBuildIsNotNull(e->b, wide_bits(e, mask), "");
}

/* For operands that may stay scalar beside vectors. */
static LLVMValueRef narrowest(struct emitter *e, LLVMValueRef value)
{
	struct lanes lanes = wide_lanes(e, value);

	return lanes.all ?: lanes.first;
}

static bool leaves_block(LLVMValueRef instruction)
{
	for_each_use(use, instruction) {
		LLVMValueRef user = LLVMGetUser(use);

		if (LLVMIsAPHINode(user) ||
		    LLVMGetInstructionParent(user) != LLVMGetInstructionParent(instruction))
			return true;
	}
	return false;
}

static void define(struct emitter *e, LLVMValueRef value, struct lanes lanes)
{
	const struct lanes *variables;

	g_hash_table_insert(e->values, value, g_memdup2(&lanes, sizeof(lanes)));
	if (!LLVMIsAInstruction(value) || !leaves_block(value))
		return;
	variables = wide_variables(e, e->variables, value);
	if (variables->first)
		LLVMBuildStore(e->b, lanes.first, variables->first);
	if (variables->all)
		LLVMBuildStore(e->b, lanes.all, variables->all);
}

static LLVMValueRef emit_address(struct emitter *e, LLVMValueRef gep)
{
	unsigned int count = LLVMGetNumOperands(gep);
	g_autofree LLVMValueRef *operands = g_new(LLVMValueRef, count);
	LLVMValueRef result;

	for (unsigned int i = 0; i < count; i++)
		operands[i] = narrowest(e, LLVMGetOperand(gep, i));
	result = LLVMBuildGEP2(e->b, LLVMGetGEPSourceElementType(gep), operands[0], operands + 1,
			       count - 1, "");
	return LLVMTypeOf(result) == e->u->ptr ? wide_splat(e, result) : result;
}

static LLVMValueRef emit_intrinsic(struct emitter *e, LLVMValueRef call)
{
	LLVMTypeRef type = wide_type(e, LLVMTypeOf(call));
	unsigned int id = LLVMGetIntrinsicID(LLVMGetCalledValue(call));
	LLVMValueRef args[3];

	for (unsigned int i = 0; i < LLVMGetNumArgOperands(call); i++) {
		args[i] = LLVMGetOperand(call, i);
		if (LLVMTypeOf(args[i]) == LLVMTypeOf(call))
			args[i] = wide_all(e, args[i]);
	}
	return ir_call(e->u, LLVMGetIntrinsicDeclaration(e->u->module, id, &type, 1), args);
}

bool ferry_divides_as_doubles(const struct ferry_unit *u, LLVMValueRef division)
{
	return !u->target->divides_vectors && !LLVMIsConstant(LLVMGetOperand(division, 1)) &&
	       LLVMGetIntTypeWidth(LLVMTypeOf(division)) <= 32;
}

/*
 * A quotient of 32-bit integers that is not whole is at least 2^-32 of itself away from any that is,
 * so a double's rounding never reaches one. Nothing here can trap.
 */
static LLVMValueRef divide_as_doubles(struct emitter *e, LLVMOpcode opcode, LLVMValueRef a,
				      LLVMValueRef b)
{
	LLVMTypeRef doubles = wide_type(e, LLVMDoubleTypeInContext(e->u->context));
	bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
	LLVMOpcode convert = is_signed ? LLVMSIToFP : LLVMUIToFP;
	LLVMValueRef dividend = LLVMBuildCast(e->b, convert, a, doubles, "");
	LLVMValueRef quotient = LLVMBuildFDiv(e->b, dividend,
					      LLVMBuildCast(e->b, convert, b, doubles, ""), "");

	quotient = LLVMBuildCast(e->b, is_signed ? LLVMFPToSI : LLVMFPToUI, quotient, LLVMTypeOf(a),
				 "");
	/* A lane that is masked off may have divided by zero. */
	quotient = LLVMBuildFreeze(e->b, quotient, "");
	if (opcode == LLVMSDiv || opcode == LLVMUDiv)
		return quotient;
	return LLVMBuildSub(e->b, a, LLVMBuildMul(e->b, quotient, b, ""), "");
}

static LLVMValueRef emit_all(struct emitter *e, LLVMValueRef instruction)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	LLVMTypeRef type = LLVMTypeOf(instruction);
	LLVMValueRef a, b;

	if (opcode == LLVMGetElementPtr)
		return emit_address(e, instruction);
	if (opcode == LLVMCall)
		return emit_intrinsic(e, instruction);
	if (opcode == LLVMSelect)
		return LLVMBuildSelect(e->b, narrowest(e, LLVMGetOperand(instruction, 0)),
				       wide_all(e, LLVMGetOperand(instruction, 1)),
				       wide_all(e, LLVMGetOperand(instruction, 2)), "");

	a = wide_all(e, LLVMGetOperand(instruction, 0));
	if (opcode == LLVMFNeg)
		return LLVMBuildFNeg(e->b, a, "");
	if (opcode == LLVMFreeze)
		return LLVMBuildFreeze(e->b, a, "");
	if (LLVMIsACastInst(instruction))
		return LLVMBuildCast(e->b, opcode, a, wide_type(e, type), "");

	b = wide_all(e, LLVMGetOperand(instruction, 1));
	/* LLVM may have hoisted it out of the branch in which its operands have values. */
	if (opcode == LLVMICmp && ferry_is_guessed(e->plan, instruction)) {
		a = LLVMBuildFreeze(e->b, a, "");
		b = LLVMBuildFreeze(e->b, b, "");
	}
	if (opcode == LLVMICmp)
		return LLVMBuildICmp(e->b, LLVMGetICmpPredicate(instruction), a, b, "");
	if (opcode == LLVMFCmp)
		return LLVMBuildFCmp(e->b, LLVMGetFCmpPredicate(instruction), a, b, "");
	if (ir_is_division(instruction) && ferry_divides_as_doubles(e->u, instruction))
		return divide_as_doubles(e, opcode, a, b);
	/* Unused lanes divide too, and may hold anything. */
	if (ir_is_division(instruction) && !LLVMIsConstant(b) && ferry_block_is_masked(e->block)) {
		a = LLVMBuildFreeze(e->b, a, "");
		b = ferry_safe_divisor(e->u, opcode, a, LLVMBuildFreeze(e->b, b, ""));
	}
	return LLVMBuildBinOp(e->b, opcode, a, b, "");
}

static struct lanes emit_alloca(struct emitter *e, LLVMValueRef alloca)
{
	uint64_t bytes = ir_private_bytes(e->u, alloca);
	LLVMValueRef memory = ir_variable(e->u, LLVMArrayType(e->u->i8, bytes * e->plan->lanes));
	LLVMValueRef offsets = wide_series(e, e->u->i64, 0, (int64_t)bytes);

	LLVMSetAlignment(memory, LLVMGetAlignment(alloca));
	return (struct lanes){ memory, LLVMBuildGEP2(e->b, e->u->i8, memory, &offsets, 1, "") };
}

static struct lanes emit_instruction(struct emitter *e, LLVMValueRef instruction)
{
	enum ferry_shape_kind kind = ferry_shape_of(e->plan, instruction).kind;
	struct lanes lanes = { 0 };

	if (LLVMIsAPHINode(instruction))
		return wide_load(e, wide_variables(e, e->phi_inputs, instruction));
	if (LLVMIsAAllocaInst(instruction))
		return emit_alloca(e, instruction);
	if (ir_is_meeting(instruction))
		return wide_meet(e, instruction);
	if (ferry_needs_turns(instruction) ||
	    (kind != FERRY_SHAPE_UNIFORM && LLVMIsACallInst(instruction) &&
	     !ferry_works_on_vectors(e->u, instruction)))
		return (struct lanes){ NULL, wide_take_turns(e, instruction) };
	if (ferry_is_guessed(e->plan, instruction))
		return wide_test_guess(e, instruction, emit_all(e, instruction));
	if (kind == FERRY_SHAPE_STRIDED && ferry_may_wrap(e->plan, instruction))
		lanes.first = wide_extend(e, instruction);
	else if (kind != FERRY_SHAPE_VARYING)
		lanes.first = wide_first(e, instruction);
	if (kind == FERRY_SHAPE_UNIFORM)
		return lanes;
	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) {
		lanes.all = wide_access(e, instruction);
	} else {
		lanes.all = emit_all(e, instruction);
		llvm_copy_flags(lanes.all, instruction);
	}
	return lanes;
}

static LLVMValueRef incoming(LLVMValueRef phi, LLVMBasicBlockRef from)
{
	unsigned int i = 0;

	while (LLVMGetIncomingBlock(phi, i) != from)
		i++;
	return LLVMGetIncomingValue(phi, i);
}

/* The lanes of @mask start to wait at block @to, with their values for its phis. */
static void take_edge(struct emitter *e, unsigned int to, LLVMValueRef mask)
{
	bool shared = ferry_set_has(&e->block->waiting, to);

	for_each_phi(phi, e->plan->blocks[to].block) {
		const struct lanes *input = wide_variables(e, e->phi_inputs, phi);
		LLVMValueRef value = incoming(phi, e->block->block);

		if (input->first)
			LLVMBuildStore(e->b, wide_lanes(e, value).first, input->first);
		if (!input->all)
			continue;
		value = wide_all(e, value);
		if (shared)
			value = LLVMBuildSelect(e->b, mask, value, ir_get(e->u, input->all), "");
		LLVMBuildStore(e->b, value, input->all);
	}
	if (shared)
		mask = LLVMBuildOr(e->b, mask, ir_get(e->u, e->waiting[to]), "");
	LLVMBuildStore(e->b, mask, e->waiting[to]);
}

static LLVMBasicBlockRef next_start(struct emitter *e, unsigned int taken)
{
	return e->starts[ferry_first_block(&e->block->waiting, taken)];
}

static void emit_split(struct emitter *e, LLVMValueRef condition)
{
	const unsigned int *targets = e->block->targets;
	unsigned int index = e->block - e->plan->blocks, early = targets[1] < targets[0];
	LLVMValueRef none = LLVMConstNull(LLVMTypeOf(e->mask)), masks[2];

	/* Unlike "and", this keeps out what unused lanes have computed. */
	masks[0] = LLVMBuildSelect(e->b, e->mask, condition, none, "");
	masks[1] = LLVMBuildXor(e->b, e->mask, masks[0], "");
	take_edge(e, targets[0], masks[0]);
	take_edge(e, targets[1], masks[1]);
	if (targets[early] <= index)
		LLVMBuildCondBr(e->b, any_lane(e, masks[early]), e->starts[targets[early]],
				next_start(e, targets[!early]));
	else
		LLVMBuildBr(e->b, next_start(e, targets[early]));
}

static void emit_branch(struct emitter *e, LLVMValueRef branch)
{
	const unsigned int *targets = e->block->targets;
	LLVMBasicBlockRef edges[2] = { LLVMGetInsertBlock(e->b) };

	if (e->plan->is_partial && e->block == e->plan->blocks)
		e->present = wide_all(e, LLVMGetCondition(branch));
	if (e->block->splits) {
		emit_split(e, wide_all(e, LLVMGetCondition(branch)));
		return;
	}
	if (targets[0] != targets[1]) {
		edges[0] = ir_new_block(e->u, e->function);
		edges[1] = ir_new_block(e->u, e->function);
		LLVMBuildCondBr(e->b, wide_lanes(e, LLVMGetCondition(branch)).first, edges[0],
				edges[1]);
	}
	for (unsigned int i = 0; i < 2 && edges[i]; i++) {
		LLVMPositionBuilderAtEnd(e->b, edges[i]);
		take_edge(e, targets[i], e->mask);
		LLVMBuildBr(e->b, next_start(e, targets[i]));
	}
}

static void emit_return(struct emitter *e, LLVMValueRef value)
{
	struct lanes lanes = wide_lanes(e, value);
	LLVMValueRef first = lanes.first, differ;

	if (lanes.all) {
		first = LLVMBuildExtractElement(e->b, lanes.all, ir_int(e->u->i32, 0), "");
		differ = LLVMBuildICmp(e->b, LLVMIntNE, lanes.all, wide_splat(e, first), "");
		differ = any_lane(e, LLVMBuildAnd(e->b, differ, e->present, ""));
		first = LLVMBuildSelect(e->b, differ, ir_int(e->u->i32, FERRY_REGION_DIVERGED),
					first, "");
	}
	LLVMBuildRet(e->b, first);
}

static void emit_block(struct emitter *e, unsigned int index)
{
	LLVMTypeRef mask_type = wide_type(e, e->u->i1);
	bool masked;

	e->block = &e->plan->blocks[index];
	masked = ferry_block_is_masked(e->block);
	LLVMPositionBuilderAtEnd(e->b, e->starts[index]);
	e->mask = masked ? ir_get(e->u, e->waiting[index]) : LLVMConstAllOnes(mask_type);
	LLVMBuildStore(e->b, LLVMConstNull(mask_type), e->waiting[index]);

	if (masked && e->block->maybe_empty) {
		LLVMBasicBlockRef rest = ir_new_block(e->u, e->function);

		LLVMBuildCondBr(e->b, any_lane(e, e->mask), rest,
				next_start(e, FERRY_WIDE_MAX_BLOCKS));
		LLVMPositionBuilderAtEnd(e->b, rest);
	}
	for_each_instruction(instruction, e->block->block) {
		LLVMSetCurrentDebugLocation2(e->b, LLVMInstructionGetDebugLoc(instruction));
		if (LLVMIsABranchInst(instruction))
			emit_branch(e, instruction);
		else if (LLVMIsAReturnInst(instruction))
			emit_return(e, LLVMGetOperand(instruction, 0));
		else if (!ir_is_hint(instruction))
			define(e, instruction, emit_instruction(e, instruction));
	}
}

LLVMValueRef ferry_emit_wide(const struct ferry_plan *plan)
{
	g_autoptr(GHashTable) values = ir_map_new(g_free), variables = ir_map_new(g_free);
	g_autoptr(GHashTable) phi_inputs = ir_map_new(g_free);
	struct ferry_unit *u = plan->u;
	struct emitter e = {
		.plan = plan,
		.u = u,
		.b = u->builder,
		.function = ir_new_function(u, "__ferry_wide",
					    LLVMGlobalGetValueType(plan->function)),
		.values = values,
		.variables = variables,
		.phi_inputs = phi_inputs,
	};

	for (unsigned int i = 0; i < LLVMCountParams(e.function); i++) {
		LLVMValueRef original = LLVMGetParam(plan->function, i);
		struct lanes lanes = { LLVMGetParam(e.function, i), NULL };

		if (original == plan->lane_id)
			lanes.all = LLVMBuildNSWAdd(e.b, wide_splat(&e, lanes.first),
						    wide_series(&e, u->i64, 0, 1), "");
		define(&e, original, lanes);
	}
	for (unsigned int i = 0; i < plan->count; i++) {
		e.starts[i] = ir_new_block(u, e.function);
		e.waiting[i] = ir_variable(u, wide_type(&e, u->i1));
		LLVMBuildStore(e.b, LLVMConstNull(wide_type(&e, u->i1)), e.waiting[i]);
		e.has_masks |= ferry_block_is_masked(&plan->blocks[i]);
	}
	e.present = LLVMConstAllOnes(wide_type(&e, u->i1));
	e.wrapped = ir_variable(u, u->i1);
	LLVMBuildStore(e.b, ir_int(u->i1, false), e.wrapped);
	LLVMBuildBr(e.b, e.starts[0]);
	for (unsigned int i = 0; i < plan->count; i++)
		emit_block(&e, i);
	return e.function;
}
