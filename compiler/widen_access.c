// SPDX-License-Identifier: MIT
/*
 * For widening: writes the loads and stores whose lanes differ.
 *
 * An address with a stride is taken from the first lane, and the others follow from it. That is
 * wrong if a 32-bit index wraps between two lanes. So each extension of such an index notes whether
 * it did, and an access that could be misled then goes lane by lane, by each one's own address:
 *
 *	%x = zext i32 %i to i64		wrapped |= zext(i + 7) - zext(i) != 7;
 *	load i32, ptr (%in + %x)   =>	wrapped ? each lane's own load : load <8 x i32> (in + zext(i))
 */
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

#include "widen_lanes.h"

#define MAX_ELEMENTS (FERRY_WIDE_MAX_LANES * FERRY_WIDE_MAX_SPREAD)

/* What an extension gives for one lane, less that lane's share of the stride. */
static LLVMValueRef count_back(struct emitter *e, LLVMValueRef extension, LLVMValueRef lane)
{
	LLVMValueRef values[] = { LLVMGetOperand(extension, 0), extension }, shares[2];
	LLVMValueRef extended = LLVMInstructionClone(extension);

	for (unsigned int i = 0; i < 2; i++) {
		LLVMTypeRef type = LLVMTypeOf(values[i]);

		shares[i] = LLVMBuildMul(e->b, LLVMBuildIntCast2(e->b, lane, type, false, ""),
					 ir_int(type, ferry_shape_of(e->plan, values[i]).stride),
					 "");
	}
	LLVMSetOperand(extended, 0,
		       LLVMBuildAdd(e->b, wide_lanes(e, values[0]).first, shares[0], ""));
	llvm_drop_poison_flags(extended);
	LLVMInsertIntoBuilder(e->b, extended);
	return LLVMBuildSub(e->b, extended, shares[1], "");
}

LLVMValueRef wide_extend(struct emitter *e, LLVMValueRef extension)
{
	LLVMValueRef first = wide_first(e, extension);
	LLVMValueRef by_last = count_back(e, extension, ir_int(e->u->i32, e->plan->lanes - 1));
	LLVMValueRef wraps =
		LLVMBuildFreeze(e->b, LLVMBuildICmp(e->b, LLVMIntNE, first, by_last, ""), "");

	LLVMBuildStore(e->b, LLVMBuildOr(e->b, ir_get(e->u, e->wrapped), wraps, ""), e->wrapped);
	if (!ferry_block_is_masked(e->block))
		return first;
	return count_back(e, extension, wide_lowest_lane(e, wide_bits(e, e->mask)));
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

/*
 * Stores @value where @store's first lane goes. In a loop the mask is mostly full, and some CPUs
 * without mask registers take dozens of cycles for a masked store.
 */
static LLVMValueRef emit_vector_store(struct emitter *e, LLVMValueRef store, LLVMValueRef value,
				      LLVMValueRef mask)
{
	LLVMValueRef address = wide_lanes(e, ir_access_address(store)).first, lacking, result;
	LLVMBasicBlockRef some, all, done;
	LLVMTypeRef type = LLVMTypeOf(value);

	if (!e->block->depth || !ferry_block_is_masked(e->block) ||
	    e->u->target->has_mask_registers)
		return emit_masked(e, store, type, address, value, mask);
	some = ir_new_block(e->u, e->function);
	all = ir_new_block(e->u, e->function);
	done = ir_new_block(e->u, e->function);
	lacking = LLVMBuildNot(e->b, wide_bits(e, e->mask), "");
	LLVMBuildCondBr(e->b, LLVMBuildIsNull(e->b, lacking, ""), all, some);

	LLVMPositionBuilderAtEnd(e->b, all);
	emit_masked(e, store, type, address, value, LLVMConstAllOnes(LLVMTypeOf(mask)));
	LLVMBuildBr(e->b, done);
	LLVMPositionBuilderAtEnd(e->b, some);
	result = emit_masked(e, store, type, address, value, mask);
	LLVMBuildBr(e->b, done);
	LLVMPositionBuilderAtEnd(e->b, done);
	return result;
}

/* The first lane of each of @count vectors, then the second of each, and so on. */
static LLVMValueRef interleave(struct emitter *e, const LLVMValueRef *vectors, unsigned int count)
{
	LLVMValueRef picks[MAX_ELEMENTS], pairs[2];
	unsigned int lanes = e->plan->lanes;

	for (unsigned int i = 0; i < 2 * lanes; i++)
		picks[i] = ir_int(e->u->i32, i);
	for (size_t i = 0; i < 2; i++)
		pairs[i] = LLVMBuildShuffleVector(e->b, vectors[2 * i % count],
						  vectors[(2 * i + 1) % count],
						  LLVMConstVector(picks, 2 * lanes), "");
	for (unsigned int i = 0; i < count * lanes; i++)
		picks[i] = ir_int(e->u->i32, i % count * lanes + i / count);
	return LLVMBuildShuffleVector(e->b, pairs[0], pairs[1],
				      LLVMConstVector(picks, count * lanes), "");
}

static LLVMValueRef emit_run(struct emitter *e, const struct ferry_run *run)
{
	LLVMValueRef values[FERRY_WIDE_MAX_SPREAD], masks[FERRY_WIDE_MAX_SPREAD], value;

	for (unsigned int i = 0; i < run->count; i++) {
		values[i] = wide_all(e, LLVMGetOperand(run->stores[i], 0));
		masks[i] = e->mask;
	}
	LLVMSetCurrentDebugLocation2(e->b, LLVMInstructionGetDebugLoc(run->stores[0]));
	value = interleave(e, values, run->count);
	return emit_vector_store(e, run->stores[0], value, interleave(e, masks, run->count));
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

/*
 * Whatever lies between two lanes' elements is in the same object, so without a mask it may be
 * loaded too. It must not be stored.
 */
static LLVMValueRef emit_span_load(struct emitter *e, LLVMValueRef load, LLVMValueRef start,
				   int first, int step)
{
	LLVMTypeRef span = LLVMVectorType(LLVMTypeOf(load), (e->plan->lanes - 1) * ABS(step) + 1);
	LLVMValueRef result = LLVMBuildLoad2(e->b, span, start, "");

	LLVMSetAlignment(result, MIN(LLVMGetAlignment(load),
				     LLVMABISizeOfType(e->u->layout, LLVMTypeOf(load))));
	return LLVMBuildShuffleVector(e->b, result, result, wide_series(e, e->u->i32, first, step),
				      "");
}

static LLVMValueRef emit_spread(struct emitter *e, LLVMValueRef access, LLVMValueRef value)
{
	LLVMTypeRef element = ir_access_type(access);
	LLVMValueRef address = ir_access_address(access), start, result;
	int step = (int)(ferry_shape_of(e->plan, address).stride /
			 (int64_t)LLVMABISizeOfType(e->u->layout, element));
	int first = step < 0 ? -step * ((int)e->plan->lanes - 1) : 0;
	LLVMValueRef back = ir_int(e->u->i64, -first);

	start = LLVMBuildGEP2(e->b, element, wide_lanes(e, address).first, &back, 1, "");
	if (!value && !ferry_block_is_masked(e->block) && !e->u->target->has_mask_registers)
		return emit_span_load(e, access, start, first, step);
	result = emit_masked(e, access, LLVMVectorType(element, e->plan->lanes * ABS(step)), start,
			     value ? spread(e, value, first, step) : NULL,
			     spread(e, e->mask, first, step));
	return value ? result :
		       LLVMBuildShuffleVector(e->b, result, result,
					      wide_series(e, e->u->i32, first, step), "");
}

static LLVMValueRef lane_address(struct emitter *e, LLVMValueRef access, unsigned int lane)
{
	LLVMValueRef address = ir_access_address(access);
	LLVMValueRef offset = ir_int(e->u->i64,
				     lane * (uint64_t)ferry_shape_of(e->plan, address).stride);

	return LLVMBuildGEP2(e->b, e->u->i8, wide_lanes(e, address).first, &offset, 1, "");
}

/* A gather would wait for every earlier store that missed the cache; plain loads pass them. */
static LLVMValueRef emit_lane_loads(struct emitter *e, LLVMValueRef load)
{
	LLVMValueRef result = LLVMGetPoison(wide_type(e, LLVMTypeOf(load)));

	for (unsigned int i = 0; i < e->plan->lanes; i++) {
		LLVMValueRef lane = LLVMBuildLoad2(e->b, LLVMTypeOf(load), lane_address(e, load, i),
						   "");

		/* Or LLVM would make a gather of them again. */
		LLVMSetVolatile(lane, true);
		LLVMSetAlignment(lane, LLVMGetAlignment(load));
		result = LLVMBuildInsertElement(e->b, result, lane, ir_int(e->u->i32, i), "");
	}
	return result;
}

/* A scatter would take each lane's address out of a vector. */
static LLVMValueRef emit_lane_stores(struct emitter *e, LLVMValueRef store, LLVMValueRef value)
{
	LLVMValueRef result = NULL;

	for (unsigned int i = 0; i < e->plan->lanes; i++) {
		LLVMValueRef lane = LLVMBuildExtractElement(e->b, value, ir_int(e->u->i32, i), "");

		result = LLVMBuildStore(e->b, lane, lane_address(e, store, i));
		LLVMSetAlignment(result, LLVMGetAlignment(store));
	}
	return result;
}

/* Work-items that store to one address race, and any of them may win. */
static LLVMValueRef emit_shared_store(struct emitter *e, LLVMValueRef store, LLVMValueRef value)
{
	LLVMValueRef lane = wide_lowest_lane(e, wide_bits(e, e->mask));
	LLVMValueRef result = LLVMBuildStore(e->b, LLVMBuildExtractElement(e->b, value, lane, ""),
					     wide_lanes(e, ir_access_address(store)).first);

	LLVMSetAlignment(result, LLVMGetAlignment(store));
	return result;
}

/* Whether an access too far apart for a vector can still go by its stride. */
static bool goes_lane_by_lane(struct emitter *e, LLVMValueRef access)
{
	return !ferry_block_is_masked(e->block) &&
	       ferry_shape_of(e->plan, ir_access_address(access)).kind == FERRY_SHAPE_STRIDED;
}

static LLVMValueRef emit_strided(struct emitter *e, LLVMValueRef access, LLVMValueRef value)
{
	switch (ferry_access_of(e->plan, access)) {
	case FERRY_ACCESS_VECTOR:
		if (value)
			return emit_vector_store(e, access, value, e->mask);
		return emit_masked(e, access, wide_type(e, ir_access_type(access)),
				   wide_lanes(e, ir_access_address(access)).first, NULL, e->mask);
	case FERRY_ACCESS_SPREAD:
		return emit_spread(e, access, value);
	default:
		return value ? emit_lane_stores(e, access, value) : emit_lane_loads(e, access);
	}
}

/* Taking turns is much shorter than a gather on a CPU that has none, and is hardly ever needed. */
static LLVMValueRef emit_tested(struct emitter *e, LLVMValueRef access, LLVMValueRef value)
{
	LLVMValueRef loaded = value ? NULL : ir_variable(e->u, wide_type(e, LLVMTypeOf(access)));
	LLVMBasicBlockRef usual = ir_new_block(e->u, e->function);
	LLVMBasicBlockRef wrapped = ir_new_block(e->u, e->function);
	LLVMBasicBlockRef done = ir_new_block(e->u, e->function);
	LLVMValueRef result;

	llvm_mark_unlikely(LLVMBuildCondBr(e->b, ir_get(e->u, e->wrapped), wrapped, usual));
	LLVMPositionBuilderAtEnd(e->b, wrapped);
	result = wide_take_turns(e, access);
	if (loaded && result)
		LLVMBuildStore(e->b, result, loaded);
	LLVMBuildBr(e->b, done);

	LLVMPositionBuilderAtEnd(e->b, usual);
	result = emit_strided(e, access, value);
	if (loaded)
		LLVMBuildStore(e->b, result, loaded);
	LLVMBuildBr(e->b, done);

	LLVMPositionBuilderAtEnd(e->b, done);
	return loaded ? ir_get(e->u, loaded) : result;
}

/*
 * Without mask registers, LLVM would branch round each lane's access, which a mask that goes by the
 * data makes unpredictable. So the lanes that are masked off access a spare variable instead.
 */
static LLVMValueRef emit_gather(struct emitter *e, LLVMValueRef access, LLVMValueRef value)
{
	LLVMValueRef addresses = wide_all(e, ir_access_address(access)), mask = e->mask;

	if (ferry_block_is_masked(e->block) && !e->u->target->has_mask_registers) {
		LLVMValueRef spare = wide_splat(e, ir_variable(e->u, ir_access_type(access)));

		addresses = LLVMBuildSelect(e->b, mask, addresses, spare, "");
		mask = LLVMConstAllOnes(LLVMTypeOf(mask));
	}
	return emit_masked(e, access, wide_type(e, ir_access_type(access)), addresses, value, mask);
}

LLVMValueRef wide_access(struct emitter *e, LLVMValueRef access)
{
	LLVMValueRef value = LLVMIsAStoreInst(access) ? wide_all(e, LLVMGetOperand(access, 0)) :
							NULL;
	enum ferry_access kind = ferry_access_of(e->plan, access);
	struct ferry_run run = ferry_run_of(e->plan, e->block, access);

	if (run.count)
		return access == run.stores[run.count - 1] ? emit_run(e, &run) : NULL;
	if (kind == FERRY_ACCESS_SCALAR)
		return value ? emit_shared_store(e, access, value) :
			       wide_splat(e, wide_first(e, access));
	if (kind == FERRY_ACCESS_GATHER && !goes_lane_by_lane(e, access))
		return emit_gather(e, access, value);
	if (ferry_needs_wrap_test(e->plan, e->block, access))
		return emit_tested(e, access, value);
	return emit_strided(e, access, value);
}
