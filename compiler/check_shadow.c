// SPDX-License-Identifier: MIT
/*
 * For the checker: the shadows of a kernel's values, which say which bits are uninitialised.
 *
 * What only moves bits or masks them is followed exactly, since structures, unions and small
 * vectors travel as integers. Other arithmetic passes its operands' shadows on.
 *
 *	%c = fadd float %a, %b		=>	%c.bits = or i32 %a.bits, %b.bits
 *						%c.source = umax(%a.source, %b.source)
 */
#include <llvm-c/Target.h>
#include <string.h>

#include "check.h"

static bool is_aggregate(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMStructTypeKind ||
	       LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

static unsigned int member_count(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetArrayLength(type) :
							    LLVMCountStructElementTypes(type);
}

static LLVMTypeRef member_type(LLVMTypeRef type, unsigned int i)
{
	return LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetElementType(type) :
							    LLVMStructGetTypeAtIndex(type, i);
}

/* NOLINTBEGIN(misc-no-recursion) */

LLVMTypeRef ferry_shadow_type(const struct ferry_unit *u, LLVMTypeRef type)
{
	g_autofree LLVMTypeRef *members = NULL;

	switch (LLVMGetTypeKind(type)) {
	case LLVMVectorTypeKind:
		return LLVMVectorType(ferry_shadow_type(u, LLVMGetElementType(type)),
				      LLVMGetVectorSize(type));
	case LLVMArrayTypeKind:
		return LLVMArrayType(ferry_shadow_type(u, LLVMGetElementType(type)),
				     LLVMGetArrayLength(type));
	case LLVMStructTypeKind:
		members = g_new(LLVMTypeRef, member_count(type));
		for (unsigned int i = 0; i < member_count(type); i++)
			members[i] = ferry_shadow_type(u, member_type(type, i));
		return LLVMStructTypeInContext(u->context, members, member_count(type),
					       LLVMIsPackedStruct(type));
	default:
		return LLVMIntTypeInContext(u->context, LLVMSizeOfTypeInBits(u->layout, type));
	}
}

LLVMValueRef ferry_any_bit(struct ferry_unit *u, LLVMValueRef bits)
{
	LLVMTypeRef type = LLVMTypeOf(bits);
	LLVMValueRef any = ir_int(u->i1, false);
	LLVMBuilderRef b = u->builder;

	if (is_aggregate(type)) {
		for (unsigned int i = 0; i < member_count(type); i++)
			any = LLVMBuildOr(b,
					  ferry_any_bit(u, LLVMBuildExtractValue(b, bits, i, "")),
					  any, "");
		return any;
	}
	if (ir_is_vector(type))
		bits = LLVMBuildBitCast(b, LLVMBuildIsNotNull(b, bits, ""),
					LLVMIntTypeInContext(u->context, LLVMGetVectorSize(type)),
					"");
	return LLVMBuildIsNotNull(b, bits, "");
}

/* A shadow of @type that is all ones if the i1 @unset holds, and otherwise zero. */
static LLVMValueRef all_if(struct ferry_unit *u, LLVMValueRef unset, LLVMTypeRef type)
{
	LLVMValueRef bits = LLVMConstNull(type);

	if (!is_aggregate(type))
		return LLVMBuildSelect(u->builder, unset, LLVMConstAllOnes(type), bits, "");
	for (unsigned int i = 0; i < member_count(type); i++)
		bits = LLVMBuildInsertValue(u->builder, bits,
					    all_if(u, unset, member_type(type, i)), i, "");
	return bits;
}

/* NOLINTEND(misc-no-recursion) */

LLVMValueRef ferry_source_if_unset(struct ferry_unit *u, LLVMValueRef bits, LLVMValueRef source)
{
	return LLVMBuildSelect(u->builder, ferry_any_bit(u, bits), source, ir_int(u->i64, 0), "");
}

struct ferry_shadow ferry_shadow_of(const struct ferry_checking *c, LLVMValueRef value)
{
	const struct ferry_shadow *shadow = g_hash_table_lookup(c->shadows, value);

	return shadow ? *shadow : (struct ferry_shadow){ 0 };
}

void ferry_set_shadow(struct ferry_checking *c, LLVMValueRef value, struct ferry_shadow shadow)
{
	g_hash_table_insert(c->shadows, value, g_memdup2(&shadow, sizeof(shadow)));
}

static LLVMValueRef bits_of(const struct ferry_checking *c, LLVMValueRef value)
{
	return ferry_shadow_of(c, value).bits ?:
		       LLVMConstNull(ferry_shadow_type(c->unit, LLVMTypeOf(value)));
}

/* Either may be NULL. */
static LLVMValueRef either(struct ferry_unit *u, LLVMValueRef one, LLVMValueRef other)
{
	return one && other ? LLVMBuildOr(u->builder, one, other, "") : one ?: other;
}

/* Each component of the result depends on all bits of its own in @bits, or else of all of them. */
static LLVMValueRef spread(struct ferry_unit *u, LLVMValueRef bits, LLVMTypeRef type)
{
	LLVMTypeRef from = bits ? LLVMTypeOf(bits) : NULL;

	if (!bits)
		return NULL;
	if (ir_is_vector(from) ?
		    ir_is_vector(type) && LLVMGetVectorSize(from) == LLVMGetVectorSize(type) :
		    ir_is_scalar(from) && ir_is_scalar(type))
		return LLVMBuildSExtOrBitCast(u->builder, LLVMBuildIsNotNull(u->builder, bits, ""),
					      type, "");
	return all_if(u, ferry_any_bit(u, bits), type);
}

static LLVMValueRef spread_operands(struct ferry_checking *c, LLVMValueRef instruction,
				    LLVMTypeRef type)
{
	struct ferry_unit *u = c->unit;
	bool whole = is_aggregate(type);
	LLVMValueRef bits = NULL;

	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		bits = either(u, bits,
			      spread(u, ferry_shadow_of(c, LLVMGetOperand(instruction, i)).bits,
				     whole ? u->i1 : type));
	return whole ? spread(u, bits, type) : bits;
}

/* A bit of "and" is known if either operand has a known 0 there, and one of "or" a known 1. */
static LLVMValueRef masked(struct ferry_checking *c, LLVMValueRef instruction, bool is_or)
{
	LLVMBuilderRef b = c->unit->builder;
	LLVMValueRef bits = NULL, open[2];

	for (int i = 0; i < 2; i++) {
		LLVMValueRef value = LLVMGetOperand(instruction, i);
		LLVMValueRef own = ferry_shadow_of(c, value).bits;

		value = LLVMIsAConstantInt(value) ? value : LLVMBuildFreeze(b, value, "");
		open[i] = either(c->unit, is_or ? LLVMBuildNot(b, value, "") : value, own);
		bits = either(c->unit, bits, own);
	}
	return LLVMBuildAnd(b, bits, LLVMBuildAnd(b, open[0], open[1], ""), "");
}

static LLVMValueRef selected(struct ferry_checking *c, LLVMValueRef select, LLVMTypeRef type)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef condition = LLVMGetOperand(select, 0);
	LLVMValueRef doubt = ferry_shadow_of(c, condition).bits;
	LLVMValueRef bits = LLVMBuildSelect(u->builder, LLVMBuildFreeze(u->builder, condition, ""),
					    bits_of(c, LLVMGetOperand(select, 1)),
					    bits_of(c, LLVMGetOperand(select, 2)), "");

	return doubt ? LLVMBuildSelect(u->builder, doubt, all_if(u, ir_int(u->i1, true), type),
				       bits, "") :
		       bits;
}

/* A component that the mask leaves undefined is padding, and counts as initialised. */
static LLVMValueRef shuffled(struct ferry_checking *c, LLVMValueRef shuffle, LLVMTypeRef type)
{
	struct ferry_unit *u = c->unit;
	unsigned int count = LLVMGetNumMaskElements(shuffle);
	g_autofree LLVMValueRef *picks = g_new(LLVMValueRef, count);
	g_autofree LLVMValueRef *kept = g_new(LLVMValueRef, count);

	for (unsigned int i = 0; i < count; i++) {
		int pick = LLVMGetMaskValue(shuffle, i);

		picks[i] = ir_int(u->i32, MAX(pick, 0));
		kept[i] = LLVMConstInt(LLVMGetElementType(type), pick < 0 ? 0 : UINT64_MAX, true);
	}
	return LLVMBuildAnd(u->builder,
			    LLVMBuildShuffleVector(u->builder,
						   bits_of(c, LLVMGetOperand(shuffle, 0)),
						   bits_of(c, LLVMGetOperand(shuffle, 1)),
						   LLVMConstVector(picks, count), ""),
			    LLVMConstVector(kept, count), "");
}

/* The shadow goes the way of the value, by a shift count or an index that is the last operand. */
static LLVMValueRef steered(struct ferry_checking *c, LLVMValueRef instruction, LLVMTypeRef type)
{
	LLVMValueRef by = LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) - 1);
	LLVMValueRef bits = bits_of(c, LLVMGetOperand(instruction, 0));
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	LLVMBuilderRef b = c->unit->builder;

	if (opcode == LLVMExtractElement)
		bits = LLVMBuildExtractElement(b, bits, by, "");
	else if (opcode == LLVMInsertElement)
		bits = LLVMBuildInsertElement(b, bits, bits_of(c, LLVMGetOperand(instruction, 1)),
					      by, "");
	else
		bits = LLVMBuildBinOp(b, opcode, bits, by, "");
	if (!LLVMIsAConstantInt(by))
		bits = LLVMBuildFreeze(b, bits, "");
	return either(c->unit, bits, spread(c->unit, ferry_shadow_of(c, by).bits, type));
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static LLVMValueRef insert_member(LLVMBuilderRef b, LLVMValueRef whole, LLVMValueRef member,
				  const unsigned int *path, unsigned int depth)
{
	if (depth > 1)
		member = insert_member(b, LLVMBuildExtractValue(b, whole, *path, ""), member,
				       path + 1, depth - 1);
	return LLVMBuildInsertValue(b, whole, member, *path, "");
}

static LLVMValueRef result_bits(struct ferry_checking *c, LLVMValueRef instruction)
{
	struct ferry_unit *u = c->unit;
	LLVMTypeRef type = ferry_shadow_type(u, LLVMTypeOf(instruction));
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	LLVMValueRef first = ferry_shadow_of(c, LLVMGetOperand(instruction, 0)).bits;

	switch (opcode) {
	case LLVMAnd:
	case LLVMOr:
		return masked(c, instruction, opcode == LLVMOr);
	case LLVMXor:
	case LLVMAdd:
	case LLVMSub:
	case LLVMMul:
	case LLVMFAdd:
	case LLVMFSub:
	case LLVMFMul:
	case LLVMFDiv:
		return either(u, first, ferry_shadow_of(c, LLVMGetOperand(instruction, 1)).bits);
	case LLVMShl:
	case LLVMLShr:
	case LLVMAShr:
	case LLVMExtractElement:
	case LLVMInsertElement:
		return steered(c, instruction, type);
	case LLVMTrunc:
	case LLVMZExt:
	case LLVMSExt:
	case LLVMBitCast:
		return LLVMBuildCast(u->builder, opcode, first, type, "");
	case LLVMPtrToInt:
	case LLVMIntToPtr:
		return LLVMBuildIntCast2(u->builder, first, type, false, "");
	case LLVMFNeg:
	case LLVMFreeze:
		return first;
	case LLVMSelect:
		return selected(c, instruction, type);
	case LLVMShuffleVector:
		return shuffled(c, instruction, type);
	case LLVMExtractValue:
		for (unsigned int i = 0; i < LLVMGetNumIndices(instruction); i++)
			first = LLVMBuildExtractValue(u->builder, first,
						      LLVMGetIndices(instruction)[i], "");
		return first;
	case LLVMInsertValue:
		return insert_member(u->builder, bits_of(c, LLVMGetOperand(instruction, 0)),
				     bits_of(c, LLVMGetOperand(instruction, 1)),
				     LLVMGetIndices(instruction), LLVMGetNumIndices(instruction));
	default:
		return spread_operands(c, instruction, type);
	}
}

static LLVMValueRef source_of(const struct ferry_checking *c, LLVMValueRef value)
{
	return ferry_shadow_of(c, value).source ?: ir_int(c->unit->i64, 0);
}

/* Any source will do, and those of initialised values are less than any site's. */
static LLVMValueRef result_source(struct ferry_checking *c, LLVMValueRef instruction)
{
	struct ferry_unit *u = c->unit;
	LLVMValueRef sources[2] = { NULL };

	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		sources[1] = ferry_shadow_of(c, LLVMGetOperand(instruction, i)).source;
		if (sources[0] && sources[1] && sources[0] != sources[1])
			sources[0] = LLVMBuildSelect(u->builder,
						     LLVMBuildICmp(u->builder, LLVMIntUGT,
								   sources[0], sources[1], ""),
						     sources[0], sources[1], "");
		sources[0] = sources[0] ?: sources[1];
	}
	return sources[0];
}

static bool only_moves(LLVMValueRef instruction)
{
	return LLVMIsAPHINode(instruction) || LLVMIsASelectInst(instruction) ||
	       LLVMIsACastInst(instruction) || LLVMIsAFreezeInst(instruction) ||
	       LLVMIsAExtractElementInst(instruction) || LLVMIsAInsertElementInst(instruction) ||
	       LLVMIsAShuffleVectorInst(instruction) || LLVMIsAExtractValueInst(instruction) ||
	       LLVMIsAInsertValueInst(instruction) || LLVMIsAStoreInst(instruction);
}

/* Only the last step of a computation has to say that it is one. */
static bool ends_computation(LLVMValueRef instruction)
{
	for_each_use(use, instruction)
		if (only_moves(LLVMGetUser(use)))
			return !only_moves(instruction);
	return false;
}

void ferry_propagate(struct ferry_checking *c)
{
	LLVMValueRef instruction = c->step->instruction;
	struct ferry_shadow shadow;

	if (!g_hash_table_contains(c->doubtful, instruction))
		return;
	LLVMPositionBuilderBefore(c->unit->builder, instruction);
	shadow.source = result_source(c, instruction);
	if (!shadow.source)
		return;
	if (ends_computation(instruction))
		shadow.source = LLVMBuildOr(c->unit->builder, shadow.source,
					    ir_int(c->unit->i64, FERRY_SOURCE_COMPUTED), "");
	shadow.bits = result_bits(c, instruction);
	ferry_set_shadow(c, instruction, shadow);
}

void ferry_check_use(struct ferry_checking *c, LLVMValueRef value, enum ferry_use use,
		     LLVMValueRef site)
{
	struct ferry_shadow shadow = ferry_shadow_of(c, value);
	struct ferry_unit *u = c->unit;
	LLVMValueRef unset;

	if (!shadow.bits)
		return;
	LLVMPositionBuilderBefore(u->builder, c->step->instruction);
	unset = ferry_any_bit(u, shadow.bits);
	site = site ?: ferry_site(c, 0);
	ferry_guard(c,
		    ferry_call_checker(u, "ferry_check_uninitialised", ir_int(u->i32, use),
				       shadow.source, site),
		    unset);
}

static bool is_doubtful_source(struct ferry_checking *c, LLVMValueRef instruction)
{
	if (LLVMIsALoadInst(instruction)) {
		LLVMValueRef base;

		/* The arguments, the ids and constants are always initialised. */
		return llvm_base_objects(LLVMGetOperand(instruction, 0), &base, 1) != 1 ||
		       !(LLVMIsAGlobalVariable(base) ||
			 base == LLVMGetParam(c->unit->body, FERRY_BODY_ARGS) ||
			 base == LLVMGetParam(c->unit->body, FERRY_BODY_ITEM));
	}
	return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
	       ferry_is_unset(instruction) || ir_is_meeting(instruction);
}

/* Adds all that is computed from the members of @values. */
static void add_users(GHashTable *values)
{
	g_autoptr(GPtrArray) found = g_ptr_array_new();

	for_each_key(value, values) g_ptr_array_add(found, value);
	for_each_value(value, found) {
		for_each_use(use, value) {
			LLVMValueRef user = LLVMGetUser(use);

			if (LLVMGetTypeKind(LLVMTypeOf(user)) != LLVMVoidTypeKind &&
			    !LLVMIsALoadInst(user) && !ir_in_family(ir_callee(user), "ferry_") &&
			    g_hash_table_add(values, user))
				g_ptr_array_add(found, user);
		}
	}
}

void ferry_shadows_init(struct ferry_checking *c, GArray *steps)
{
	struct ferry_unit *u = c->unit;

	for (guint i = 0; i < steps->len; i++) {
		LLVMValueRef instruction = g_array_index(steps, struct ferry_step, i).instruction;

		if (is_doubtful_source(c, instruction))
			g_hash_table_add(c->doubtful, instruction);
		if (ferry_is_unset(instruction))
			g_hash_table_add(c->from_variables, instruction);
	}
	add_users(c->doubtful);
	add_users(c->from_variables);

	for (guint i = 0; i < steps->len; i++) {
		LLVMValueRef phi = g_array_index(steps, struct ferry_step, i).instruction;
		struct ferry_shadow shadow;

		if (!LLVMIsAPHINode(phi) || !g_hash_table_contains(c->doubtful, phi))
			continue;
		LLVMPositionBuilderBefore(u->builder, phi);
		shadow.bits = LLVMBuildPhi(u->builder, ferry_shadow_type(u, LLVMTypeOf(phi)), "");
		shadow.source = LLVMBuildPhi(u->builder, u->i64, "");
		ferry_set_shadow(c, phi, shadow);
	}
}

void ferry_shadows_finish(struct ferry_checking *c, GArray *steps)
{
	for (guint i = 0; i < steps->len; i++) {
		LLVMValueRef phi = g_array_index(steps, struct ferry_step, i).instruction;
		struct ferry_shadow shadow = ferry_shadow_of(c, phi);

		for (unsigned int edge = 0;
		     LLVMIsAPHINode(phi) && shadow.bits && edge < LLVMCountIncoming(phi); edge++) {
			LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, edge);
			LLVMValueRef bits = bits_of(c, LLVMGetIncomingValue(phi, edge));
			LLVMValueRef source = source_of(c, LLVMGetIncomingValue(phi, edge));

			LLVMAddIncoming(shadow.bits, &bits, &block, 1);
			LLVMAddIncoming(shadow.source, &source, &block, 1);
		}
	}
}
