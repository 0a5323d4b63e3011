// SPDX-License-Identifier: MIT
/*
 * Writes a widened region. Its blocks follow each other differently from the original's, so all
 * that passes between them goes through variables, which LLVM turns back into phis.
 */
#include <llvm-c/Target.h>

#include "group.h"
#include "widen.h"

#define MAX_ELEMENTS (FERRY_WIDE_MAX_LANES * FERRY_WIDE_MAX_SPREAD)

/* A value has its first lane unless it is varying, and all lanes unless it is uniform. */
struct lanes {
	LLVMValueRef first;
	LLVMValueRef all;
};

struct emitter {
	const struct ferry_plan *plan;
	struct ferry_unit *u;
	LLVMBuilderRef b;
	LLVMValueRef function;
	/* Each holds a struct lanes: of values in this block, and of variables. */
	GHashTable *values;
	GHashTable *variables;
	GHashTable *phi_inputs;
	/* By place in the order: each block's start, and the variable for the lanes waiting at it. */
	LLVMBasicBlockRef starts[FERRY_WIDE_MAX_BLOCKS];
	LLVMValueRef waiting[FERRY_WIDE_MAX_BLOCKS];
	/* The block being written, and its lanes, of which there is at least one. */
	const struct ferry_wide_block *block;
	LLVMValueRef mask;
};

static LLVMTypeRef wide_type(struct emitter *e, LLVMTypeRef type)
{
	return LLVMVectorType(type, e->plan->lanes);
}

static LLVMValueRef splat(struct emitter *e, LLVMValueRef scalar)
{
	LLVMValueRef empty = LLVMGetPoison(wide_type(e, LLVMTypeOf(scalar)));

	return LLVMBuildShuffleVector(
		e->b, LLVMBuildInsertElement(e->b, empty, scalar, ir_int(e->u->i32, 0), ""), empty,
		LLVMConstNull(wide_type(e, e->u->i32)), "");
}

/* The constants @first, @first + @step and so on, one for each lane. */
static LLVMValueRef series(struct emitter *e, LLVMTypeRef type, int64_t first, int64_t step)
{
	LLVMValueRef elements[FERRY_WIDE_MAX_LANES];

	for (unsigned int i = 0; i < e->plan->lanes; i++)
		elements[i] = ir_int(type, first + i * step);
	return LLVMConstVector(elements, e->plan->lanes);
}

static LLVMValueRef mask_bits(struct emitter *e, LLVMValueRef mask)
{
	return LLVMBuildBitCast(e->b, mask, LLVMIntTypeInContext(e->u->context, e->plan->lanes),
				"");
}

static LLVMValueRef any_lane(struct emitter *e, LLVMValueRef mask)
{
	return LLVMBuildIsNotNull(e->b, mask_bits(e, mask), "");
}

static const struct lanes *variables_for(struct emitter *e, GHashTable *table, LLVMValueRef value)
{
	enum ferry_shape_kind kind = ferry_shape_of(e->plan, value).kind;
	struct lanes *variables = g_hash_table_lookup(table, value);

	if (variables)
		return variables;
	variables = g_new0(struct lanes, 1);
	if (kind != FERRY_SHAPE_VARYING)
		variables->first = ir_variable(e->u, LLVMTypeOf(value));
	if (kind != FERRY_SHAPE_UNIFORM)
		variables->all = ir_variable(e->u, wide_type(e, LLVMTypeOf(value)));
	g_hash_table_insert(table, value, variables);
	return variables;
}

static struct lanes load_lanes(struct emitter *e, const struct lanes *variables)
{
	return (struct lanes){ variables->first ? ir_get(e->u, variables->first) : NULL,
			       variables->all ? ir_get(e->u, variables->all) : NULL };
}

static struct lanes lanes_of(struct emitter *e, LLVMValueRef value)
{
	const struct lanes *known = g_hash_table_lookup(e->values, value);

	if (!LLVMIsAInstruction(value))
		return known ? *known : (struct lanes){ value, NULL };
	if (LLVMGetInstructionParent(value) == e->block->block)
		return *known;
	return load_lanes(e, variables_for(e, e->variables, value));
}

static LLVMValueRef all_lanes(struct emitter *e, LLVMValueRef value)
{
	struct lanes lanes = lanes_of(e, value);

	return lanes.all ?: splat(e, lanes.first);
}

/* For operands that may stay scalar beside vectors. */
static LLVMValueRef narrowest(struct emitter *e, LLVMValueRef value)
{
	struct lanes lanes = lanes_of(e, value);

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
	variables = variables_for(e, e->variables, value);
	if (variables->first)
		LLVMBuildStore(e->b, lanes.first, variables->first);
	if (variables->all)
		LLVMBuildStore(e->b, lanes.all, variables->all);
}

static LLVMValueRef emit_first(struct emitter *e, LLVMValueRef instruction)
{
	struct ferry_shape shape = ferry_shape_of(e->plan, instruction);
	LLVMValueRef clone = LLVMInstructionClone(instruction), source;
	uint64_t span = shape.stride * (e->plan->lanes - 1);
	bool strided_operand = false;

	for (int i = 0; i < LLVMGetNumOperands(clone); i++) {
		struct lanes operand = lanes_of(e, LLVMGetOperand(clone, i));

		strided_operand |= !!operand.all;
		LLVMSetOperand(clone, i, operand.first);
	}
	/* The first lane may be one that the kernel would not have let come this far. */
	if (strided_operand && ferry_block_is_masked(e->block))
		llvm_drop_poison_flags(clone);
	if (shape.stride <= 0 || shape.aligned || !ferry_extends_unsigned(instruction)) {
		LLVMInsertIntoBuilder(e->b, clone);
		return clone;
	}

	/* The lanes of "id - 1" that wrapped are not used, so count back from the last. */
	source = LLVMGetOperand(clone, 0);
	LLVMSetOperand(clone, 0, LLVMBuildAdd(e->b, source, ir_int(LLVMTypeOf(source), span), ""));
	LLVMInsertIntoBuilder(e->b, clone);
	return LLVMBuildSub(e->b, clone, ir_int(LLVMTypeOf(clone), span), "");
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
	return LLVMTypeOf(result) == e->u->ptr ? splat(e, result) : result;
}

static LLVMValueRef emit_intrinsic(struct emitter *e, LLVMValueRef call)
{
	LLVMTypeRef type = wide_type(e, LLVMTypeOf(call));
	unsigned int id = LLVMGetIntrinsicID(LLVMGetCalledValue(call));
	LLVMValueRef args[3];

	for (unsigned int i = 0; i < LLVMGetNumArgOperands(call); i++) {
		args[i] = LLVMGetOperand(call, i);
		if (LLVMTypeOf(args[i]) == LLVMTypeOf(call))
			args[i] = all_lanes(e, args[i]);
	}
	return ir_call(e->u, LLVMGetIntrinsicDeclaration(e->u->module, id, &type, 1), args);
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
				       all_lanes(e, LLVMGetOperand(instruction, 1)),
				       all_lanes(e, LLVMGetOperand(instruction, 2)), "");

	a = all_lanes(e, LLVMGetOperand(instruction, 0));
	if (opcode == LLVMFNeg)
		return LLVMBuildFNeg(e->b, a, "");
	if (opcode == LLVMFreeze)
		return LLVMBuildFreeze(e->b, a, "");
	if (LLVMIsACastInst(instruction))
		return LLVMBuildCast(e->b, opcode, a, wide_type(e, type), "");

	b = all_lanes(e, LLVMGetOperand(instruction, 1));
	if (opcode == LLVMICmp)
		return LLVMBuildICmp(e->b, LLVMGetICmpPredicate(instruction), a, b, "");
	if (opcode == LLVMFCmp)
		return LLVMBuildFCmp(e->b, LLVMGetFCmpPredicate(instruction), a, b, "");
	/* Unused lanes divide too, and may hold anything. */
	if (ir_is_division(instruction) && !LLVMIsConstant(b) && ferry_block_is_masked(e->block)) {
		a = LLVMBuildFreeze(e->b, a, "");
		b = ferry_safe_divisor(e->u, opcode, a, LLVMBuildFreeze(e->b, b, ""));
	}
	return LLVMBuildBinOp(e->b, opcode, a, b, "");
}

/* Loads @type from @address, or if there is a @value stores it. @address may be a vector. */
static LLVMValueRef emit_masked(struct emitter *e, LLVMValueRef access, LLVMTypeRef type,
				LLVMValueRef address, LLVMValueRef value, LLVMValueRef mask)
{
	static const char *const names[2][2] = { { "llvm.masked.load", "llvm.masked.store" },
						 { "llvm.masked.gather", "llvm.masked.scatter" } };
	LLVMTypeRef overloads[] = { type, LLVMTypeOf(address) };
	unsigned int alignment = MIN(LLVMGetAlignment(access),
				     LLVMABISizeOfType(e->u->layout, LLVMGetElementType(type)));
	LLVMValueRef args[] = { value, address, ir_int(e->u->i32, alignment), mask,
				LLVMConstNull(type) };

	return ir_call(e->u,
		       ir_intrinsic(e->u, names[overloads[1] != e->u->ptr][!!value], overloads, 2),
		       value ? args : args + 1);
}

/* Puts lane i of @vector at @first + i * @step in a vector of zeros. */
static LLVMValueRef spread(struct emitter *e, LLVMValueRef vector, int first, int step)
{
	unsigned int lanes = e->plan->lanes, count = lanes * ABS(step);
	LLVMValueRef picks[MAX_ELEMENTS];

	for (unsigned int i = 0; i < count; i++)
		picks[i] = ir_int(e->u->i32, lanes);
	for (int i = 0; i < (int)lanes; i++)
		picks[first + i * step] = ir_int(e->u->i32, i);
	return LLVMBuildShuffleVector(e->b, vector, LLVMConstNull(LLVMTypeOf(vector)),
				      LLVMConstVector(picks, count), "");
}

static LLVMValueRef emit_spread(struct emitter *e, LLVMValueRef access, LLVMValueRef value)
{
	LLVMTypeRef element = ferry_access_type(access);
	LLVMValueRef address = ferry_access_address(access), start, result;
	int step = (int)(ferry_shape_of(e->plan, address).stride /
			 (int64_t)LLVMABISizeOfType(e->u->layout, element));
	int first = step < 0 ? -step * ((int)e->plan->lanes - 1) : 0;
	LLVMValueRef back = ir_int(e->u->i64, -first);

	start = LLVMBuildGEP2(e->b, element, lanes_of(e, address).first, &back, 1, "");
	result = emit_masked(e, access, LLVMVectorType(element, e->plan->lanes * ABS(step)), start,
			     value ? spread(e, value, first, step) : NULL,
			     spread(e, e->mask, first, step));
	return value ? result :
		       LLVMBuildShuffleVector(e->b, result, result,
					      series(e, e->u->i32, first, step), "");
}

/* A gather would wait for every earlier store that missed the cache; plain loads pass them. */
static LLVMValueRef emit_lane_loads(struct emitter *e, LLVMValueRef load)
{
	LLVMValueRef address = ferry_access_address(load), first = lanes_of(e, address).first;
	LLVMValueRef result = LLVMGetPoison(wide_type(e, LLVMTypeOf(load)));

	for (int64_t i = 0; i < e->plan->lanes; i++) {
		LLVMValueRef offset = ir_int(e->u->i64,
					     i * ferry_shape_of(e->plan, address).stride);
		LLVMValueRef lane =
			LLVMBuildLoad2(e->b, LLVMTypeOf(load),
				       LLVMBuildGEP2(e->b, e->u->i8, first, &offset, 1, ""), "");

		/* Or LLVM would make a gather of them again. */
		LLVMSetVolatile(lane, true);
		LLVMSetAlignment(lane, LLVMGetAlignment(load));
		result = LLVMBuildInsertElement(e->b, result, lane, ir_int(e->u->i32, i), "");
	}
	return result;
}

/* Work-items that store to one address race, and any of them may win. */
static LLVMValueRef emit_shared_store(struct emitter *e, LLVMValueRef store, LLVMValueRef value)
{
	LLVMValueRef args[] = { mask_bits(e, e->mask), ir_int(e->u->i1, true) };
	LLVMTypeRef bits = LLVMTypeOf(args[0]);
	LLVMValueRef lane = ir_call(e->u, ir_intrinsic(e->u, "llvm.cttz", &bits, 1), args);
	LLVMValueRef result = LLVMBuildStore(e->b, LLVMBuildExtractElement(e->b, value, lane, ""),
					     lanes_of(e, ferry_access_address(store)).first);

	LLVMSetAlignment(result, LLVMGetAlignment(store));
	return result;
}

static LLVMValueRef emit_access(struct emitter *e, LLVMValueRef access)
{
	LLVMValueRef value = LLVMIsAStoreInst(access) ? all_lanes(e, LLVMGetOperand(access, 0)) :
							NULL;
	LLVMTypeRef type = wide_type(e, ferry_access_type(access));
	LLVMValueRef address = ferry_access_address(access);

	switch (ferry_access_of(e->plan, access)) {
	case FERRY_ACCESS_SCALAR:
		return value ? emit_shared_store(e, access, value) :
			       splat(e, emit_first(e, access));
	case FERRY_ACCESS_VECTOR:
		return emit_masked(e, access, type, lanes_of(e, address).first, value, e->mask);
	case FERRY_ACCESS_SPREAD:
		return emit_spread(e, access, value);
	default:
		if (!value && !ferry_block_is_masked(e->block) &&
		    ferry_shape_of(e->plan, address).kind == FERRY_SHAPE_STRIDED)
			return emit_lane_loads(e, access);
		return emit_masked(e, access, type, all_lanes(e, address), value, e->mask);
	}
}

static struct lanes emit_alloca(struct emitter *e, LLVMValueRef alloca)
{
	uint64_t bytes = ferry_private_bytes(e->u, alloca);
	LLVMValueRef memory = ir_variable(e->u, LLVMArrayType(e->u->i8, bytes * e->plan->lanes));
	LLVMValueRef offsets = series(e, e->u->i64, 0, (int64_t)bytes);

	LLVMSetAlignment(memory, LLVMGetAlignment(alloca));
	return (struct lanes){ memory, LLVMBuildGEP2(e->b, e->u->i8, memory, &offsets, 1, "") };
}

static struct lanes emit_instruction(struct emitter *e, LLVMValueRef instruction)
{
	enum ferry_shape_kind kind = ferry_shape_of(e->plan, instruction).kind;
	struct lanes lanes = { 0 };

	if (LLVMIsAPHINode(instruction))
		return load_lanes(e, variables_for(e, e->phi_inputs, instruction));
	if (LLVMIsAAllocaInst(instruction))
		return emit_alloca(e, instruction);
	if (kind != FERRY_SHAPE_VARYING)
		lanes.first = emit_first(e, instruction);
	if (kind == FERRY_SHAPE_UNIFORM)
		return lanes;
	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) {
		lanes.all = emit_access(e, instruction);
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
		const struct lanes *input = variables_for(e, e->phi_inputs, phi);
		LLVMValueRef value = incoming(phi, e->block->block);

		if (input->first)
			LLVMBuildStore(e->b, lanes_of(e, value).first, input->first);
		if (!input->all)
			continue;
		value = all_lanes(e, value);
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

	if (e->block->splits) {
		emit_split(e, all_lanes(e, LLVMGetCondition(branch)));
		return;
	}
	if (targets[0] != targets[1]) {
		edges[0] = ir_new_block(e->u, e->function);
		edges[1] = ir_new_block(e->u, e->function);
		LLVMBuildCondBr(e->b, lanes_of(e, LLVMGetCondition(branch)).first, edges[0],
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
	struct lanes lanes = lanes_of(e, value);
	LLVMValueRef first = lanes.first, differ;

	if (lanes.all) {
		first = LLVMBuildExtractElement(e->b, lanes.all, ir_int(e->u->i32, 0), "");
		differ = any_lane(e,
				  LLVMBuildICmp(e->b, LLVMIntNE, lanes.all, splat(e, first), ""));
		first = LLVMBuildSelect(e->b, differ, ir_int(e->u->i32, FERRY_WIDE_DIVERGED), first,
					"");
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
			lanes.all = LLVMBuildNSWAdd(e.b, splat(&e, lanes.first),
						    series(&e, u->i64, 0, 1), "");
		define(&e, original, lanes);
	}
	for (unsigned int i = 0; i < plan->count; i++) {
		e.starts[i] = ir_new_block(u, e.function);
		e.waiting[i] = ir_variable(u, wide_type(&e, u->i1));
		LLVMBuildStore(e.b, LLVMConstNull(wide_type(&e, u->i1)), e.waiting[i]);
	}
	LLVMBuildBr(e.b, e.starts[0]);
	for (unsigned int i = 0; i < plan->count; i++)
		emit_block(&e, i);
	return e.function;
}
