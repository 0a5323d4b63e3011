/* SPDX-License-Identifier: MIT */
/* What the files that write a widened region share: its state, and the lanes of its values. */
#ifndef FERRY_WIDEN_LANES_H
#define FERRY_WIDEN_LANES_H

#include "widen.h"

/* A value has its first lane unless it is varying, and all lanes unless it is uniform. */
struct lanes {
	LLVMValueRef first;
	LLVMValueRef all;
};

/**
 * struct emitter - A widened region that is being written.
 * @plan: What is known about the region.
 * @u: The unit.
 * @b: Its builder.
 * @function: The widened function.
 * @values: The &struct lanes of each value, within the block that defines it.
 * @variables: The variables that carry each value's lanes to other blocks.
 * @phi_inputs: The variables that carry lanes to each phi.
 * @starts: Where each block starts, by its place in the order.
 * @waiting: The variable for the lanes that wait at each block.
 * @wrapped: The variable that says whether any index so far has wrapped between two lanes.
 * @has_masks: Whether any block may run without all lanes.
 * @present: The lanes that are work-items, from the end of the first block on.
 * @block: The block that is being written.
 * @mask: Its lanes, of which there is at least one.
 */
struct emitter {
	const struct ferry_plan *plan;
	struct ferry_unit *u;
	LLVMBuilderRef b;
	LLVMValueRef function;
	GHashTable *values;
	GHashTable *variables;
	GHashTable *phi_inputs;
	LLVMBasicBlockRef starts[FERRY_WIDE_MAX_BLOCKS];
	LLVMValueRef waiting[FERRY_WIDE_MAX_BLOCKS];
	LLVMValueRef wrapped;
	bool has_masks;
	LLVMValueRef present;
	const struct ferry_wide_block *block;
	LLVMValueRef mask;
};

/* widen_lanes.c */
LLVMTypeRef wide_type(struct emitter *e, LLVMTypeRef type);
LLVMValueRef wide_splat(struct emitter *e, LLVMValueRef scalar);

/* The constants @first, @first + @step and so on, one for each lane. */
LLVMValueRef wide_series(struct emitter *e, LLVMTypeRef type, int64_t first, int64_t step);

/* A mask as an integer, with a bit for each lane; and the first lane in such, if it has any. */
LLVMValueRef wide_bits(struct emitter *e, LLVMValueRef mask);
LLVMValueRef wide_lowest_lane(struct emitter *e, LLVMValueRef bits);

/* The bits of the lanes of @all that do not follow from @first by @stride. */
LLVMValueRef wide_stray_lanes(struct emitter *e, LLVMValueRef all, LLVMValueRef first,
			      int64_t stride);

/* The variables for a value in one of the emitter's tables, and what they hold now. */
const struct lanes *wide_variables(struct emitter *e, GHashTable *table, LLVMValueRef value);
struct lanes wide_load(struct emitter *e, const struct lanes *variables);

/* What stands for one of the region's values here. The second always gives a vector. */
struct lanes wide_lanes(struct emitter *e, LLVMValueRef value);
LLVMValueRef wide_all(struct emitter *e, LLVMValueRef value);

/* Writes an instruction for the first lane alone. */
LLVMValueRef wide_first(struct emitter *e, LLVMValueRef instruction);

/* widen_meet.c: writes a meeting. It may start new blocks. */
struct lanes wide_meet(struct emitter *e, LLVMValueRef call);

/* widen_guess.c: goes on, in a new block, only if the lanes @all have the shape that was guessed. */
struct lanes wide_test_guess(struct emitter *e, LLVMValueRef instruction, LLVMValueRef all);

/* widen_turns.c: writes a loop in which each lane does an instruction. Returns results in use. */
LLVMValueRef wide_take_turns(struct emitter *e, LLVMValueRef instruction);

/* widen_access.c: writes a load or store that is not uniform. It may start new blocks. */
LLVMValueRef wide_access(struct emitter *e, LLVMValueRef access);

/*
 * widen_access.c: as wide_first(), for an extension that may wrap. It notes whether it did. Under a
 * mask, it counts the first lane back from the lowest that is not masked off.
 */
LLVMValueRef wide_extend(struct emitter *e, LLVMValueRef extension);

#endif /* FERRY_WIDEN_LANES_H */
