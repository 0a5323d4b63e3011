/* SPDX-License-Identifier: MIT */
#ifndef FERRY_WIDEN_H
#define FERRY_WIDEN_H

#include "passes.h"

/**
 * DOC: Widening
 *
 * A region is widened to run neighbouring work-items in the lanes of vectors.
 * Unlike a loop vectoriser, this works with the kernel's own loops and branches
 * inside.
 *
 * Blocks are put in an order in which only a loop's closing edge leads backwards.
 * Lanes that take an edge *wait* at its target, and the block that runs next is
 * always the first at which any may wait. So lanes that part meet again as soon
 * as they can. Where none can be waiting elsewhere a block needs no mask, and a
 * branch on which the lanes agree stays a branch.
 */

#define FERRY_WIDE_MAX_BLOCKS 512
/* Two of the largest vectors, in 32-bit lanes. */
#define FERRY_WIDE_MAX_LANES (2 * FERRY_MAX_VECTOR_BITS / 32)

/**
 * struct ferry_wide - A widened region.
 * @function: As the region's function, with the first lane's ids. NULL if the
 *	region cannot be widened, or would be no faster.
 * @partial: For a region with meetings, the same for a last sub-group that lacks
 *	some lanes, if there can be one. Otherwise NULL.
 * @guess: The same for the usual case, or NULL. It returns
 *	``FERRY_REGION_UNDECIDED``, having done nothing, for lanes that are no such case.
 * @dimension: The one in which the lanes' ids count up.
 * @lanes: Their number. The first one's id is a multiple of it.
 * @guess_lanes: The same for @guess. It is a multiple of @lanes.
 */
struct ferry_wide {
	LLVMValueRef function;
	LLVMValueRef partial;
	LLVMValueRef guess;
	unsigned int dimension;
	unsigned int lanes;
	unsigned int guess_lanes;
};

struct ferry_wide ferry_widen(struct ferry_unit *u, LLVMValueRef region);

/* For a region with meetings (sub_groups.h). The lanes are one sub-group, however slow that is. */
struct ferry_wide ferry_widen_sub_group(struct ferry_unit *u, LLVMValueRef region);

/**
 * enum ferry_shape_kind - How a value runs from lane to lane.
 * @FERRY_SHAPE_UNKNOWN: Not yet known.
 * @FERRY_SHAPE_UNIFORM: It is the same in all.
 * @FERRY_SHAPE_STRIDED: It grows by a constant, unless an index wraps. Only
 *	loads and stores rely on that.
 * @FERRY_SHAPE_VARYING: In any way.
 */
enum ferry_shape_kind {
	FERRY_SHAPE_UNKNOWN,
	FERRY_SHAPE_UNIFORM,
	FERRY_SHAPE_STRIDED,
	FERRY_SHAPE_VARYING,
};

/**
 * struct ferry_shape - What is known about a value's lanes.
 * @kind: Its kind.
 * @stride: What each lane adds; for a pointer, in bytes.
 * @aligned: Whether it is exactly the lane's number plus a multiple of the lanes.
 * @wraps: The number of 32-bit values that were extended to 64 bits on the way
 *	to it: 0, 1, or ``FERRY_MANY_WRAPS``. Each may wrap round between two lanes,
 *	and the value then leaps by a multiple of 2^32 besides its stride.
 * @extended_in: With one wrap, the block of that extension, unless a phi has
 *	come between. Otherwise NULL.
 */
struct ferry_shape {
	enum ferry_shape_kind kind;
	int64_t stride;
	bool aligned;
	unsigned int wraps;
	const struct ferry_wide_block *extended_in;
};

#define FERRY_MANY_WRAPS 2

struct ferry_block_set {
	uint64_t words[FERRY_WIDE_MAX_BLOCKS / 64];
};

/**
 * struct ferry_wide_block - A block, by its place in the order.
 * @block: The block.
 * @depth: The loops that it is in.
 * @targets: Its successors; the same twice if it has one.
 * @splits: Whether lanes can leave it by different edges.
 * @waiting: The blocks at which other lanes may wait while it runs.
 * @maybe_empty: Whether its turn can come with no lane waiting at it.
 * @joins: Whether lanes can reach it by different edges or at different times.
 * @mask_from: The block, perhaps itself, since whose start the same lanes have
 *	been running.
 */
struct ferry_wide_block {
	LLVMBasicBlockRef block;
	unsigned int depth;
	unsigned int targets[2];
	bool splits;
	struct ferry_block_set waiting;
	bool maybe_empty;
	bool joins;
	const struct ferry_wide_block *mask_from;
};

/**
 * struct ferry_plan - All that is known before a region is widened.
 * @u: The unit.
 * @function: The region, with scalar values and simple loops in LCSSA form.
 * @lane_id: Its parameter that counts up from lane to lane.
 * @lanes: Their number.
 * @is_partial: Whether some of them may be no work-items. The first block then
 *	only sends those to the last.
 * @blocks: Its blocks, in order. The last one returns.
 * @count: Their number.
 * @shapes: A &struct ferry_shape for each instruction.
 * @guessable: The instructions whose shapes may be guessed (widen_guess.c).
 * @guessed: Those of them whose shapes could not be proven.
 */
struct ferry_plan {
	struct ferry_unit *u;
	LLVMValueRef function;
	LLVMValueRef lane_id;
	unsigned int lanes;
	bool is_partial;
	struct ferry_wide_block *blocks;
	unsigned int count;
	GHashTable *shapes;
	GHashTable *guessable;
	GHashTable *guessed;
};

/**
 * enum ferry_access - How a load or store reaches its lanes' memory.
 * @FERRY_ACCESS_SCALAR: They share one address.
 * @FERRY_ACCESS_VECTOR: Their elements lie end to end.
 * @FERRY_ACCESS_SPREAD: They lie a few elements apart, forwards or backwards.
 * @FERRY_ACCESS_GATHER: Each has its own address.
 */
enum ferry_access {
	FERRY_ACCESS_SCALAR,
	FERRY_ACCESS_VECTOR,
	FERRY_ACCESS_SPREAD,
	FERRY_ACCESS_GATHER,
};

#define FERRY_WIDE_MAX_SPREAD 4

static inline bool ferry_set_has(const struct ferry_block_set *set, unsigned int block)
{
	return set->words[block / 64] >> block % 64 & 1;
}

/* widen_prepare.c. With @keep_flow, as meetings need, the branches stay as they are. */
LLVMValueRef ferry_prepare_region(struct ferry_unit *u, LLVMValueRef region, bool keep_flow);

/* widen_stores.c: returns whether it has changed @function. */
bool ferry_join_stores(struct ferry_unit *u, LLVMValueRef function);

/**
 * struct ferry_run - Stores that fill all the memory between one lane's address and the next's.
 * @stores: They, in the order of the block and of their addresses.
 * @count: Their number, or 0 if there is no such run.
 */
struct ferry_run {
	LLVMValueRef stores[FERRY_WIDE_MAX_SPREAD];
	unsigned int count;
};

/* widen_stores.c: the run that @access, of @block, belongs to. */
struct ferry_run ferry_run_of(const struct ferry_plan *plan, const struct ferry_wide_block *block,
			      LLVMValueRef access);

/* widen_flow.c */
bool ferry_order_blocks(struct ferry_plan *plan);
bool ferry_update_flow(struct ferry_plan *plan);
void ferry_find_mask_sources(struct ferry_plan *plan);
/* The first block of @set and @also, or FERRY_WIDE_MAX_BLOCKS, which @also may be too. */
unsigned int ferry_first_block(const struct ferry_block_set *set, unsigned int also);
bool ferry_block_is_masked(const struct ferry_wide_block *block);

/* widen_turns.c: whether the lanes each have to do it in turn, even with the same operands. */
bool ferry_needs_turns(LLVMValueRef instruction);

/* widen_turns.c: whether a lane may spin until another has gone further. */
bool ferry_lanes_may_wait(const struct ferry_plan *plan);

/* widen_meet.c: whether the lanes that would meet in the widened region are the source's. */
bool ferry_keeps_meetings(const struct ferry_plan *plan);

/* widen_shape.c: whether it is a call of an intrinsic that also takes vectors. */
bool ferry_works_on_vectors(const struct ferry_unit *u, LLVMValueRef call);

bool ferry_update_shapes(struct ferry_plan *plan);
struct ferry_shape ferry_shape_of(const struct ferry_plan *plan, LLVMValueRef value);
bool ferry_is_guessed(const struct ferry_plan *plan, LLVMValueRef instruction);
enum ferry_access ferry_access_of(const struct ferry_plan *plan, LLVMValueRef access);

/* Whether it orders an aligned value and a uniform one, so that its lanes change at most once. */
bool ferry_compares_in_order(const struct ferry_plan *plan, LLVMValueRef compare);

/* Whether it extends a 32-bit value that may wrap round between two lanes. */
bool ferry_may_wrap(const struct ferry_plan *plan, LLVMValueRef instruction);

/* Whether an access in @block may go by its stride only if no index has wrapped. */
bool ferry_needs_wrap_test(const struct ferry_plan *plan, const struct ferry_wide_block *block,
			   LLVMValueRef access);

/* widen_guess.c. The second takes an instruction whose operands are strided or uniform. */
void ferry_find_guessable(struct ferry_plan *plan);
struct ferry_shape ferry_guess_shape(const struct ferry_plan *plan, LLVMValueRef instruction);

/* What one work-item should cost, by itself and as a lane. */
struct ferry_estimate {
	double scalar;
	double wide;
};

/* widen_cost.c. @region is what the plan was made from. */
struct ferry_estimate ferry_estimate(const struct ferry_plan *plan, LLVMValueRef region);

/* widen_cost.c: what an instruction costs on a scalar, or on one register. */
double ferry_unit_cost(const struct ferry_unit *u, LLVMValueRef instruction);

/* widen_emit.c */
bool ferry_divides_as_doubles(const struct ferry_unit *u, LLVMValueRef division);
LLVMValueRef ferry_emit_wide(const struct ferry_plan *plan);

#endif /* FERRY_WIDEN_H */
