// SPDX-License-Identifier: MIT
/*
 * The "count" pass makes a kernel count its operations and accesses, for chip time (count.h).
 *
 * It assumes that the functions to count are marked, and that built-ins are opaque. It leaves a
 * counter in each block that does any work, the line of each sync where the cores find it, real
 * built-ins, and the table in the unit. In SPMD mode it also leaves a barrier before each copy,
 * wait and copy fence, so that all the work before one is counted before it.
 *
 *	%y = fmul float %x, %x		counters[9]++	; for both instructions
 *	store float %y, ptr %p	  =>	%y = fmul float %x, %x
 *					if (%p is in another line) ferry_count_access(%p, 4, ...)
 *					store float %y, ptr %p
 */
#include "count.h"

#include <string.h>

#include "group.h"
#include "lines.h"

/* Above the sites of the kernel's own barriers. */
#define FIRST_ADDED_SITE (1ULL << 32)

/**
 * struct pass - The state of the counting.
 * @u: The unit.
 * @terms: The table.
 * @lines: Each instruction's line, as an index.
 * @hoisted: The instructions that a compiler would take out of the loop over work-items.
 * @lone: Those that only one work-item of a row runs.
 * @codegen: What a code generator would drop and add.
 * @counts: The function's pointer to its &struct ferry_counts.
 * @term_flags: For the function's terms.
 * @counters: The counters so far.
 * @sites: The barriers that have been added.
 */
struct pass {
	struct ferry_unit *u;
	struct ferry_terms *terms;
	GHashTable *lines;
	GHashTable *hoisted;
	GHashTable *lone;
	struct ferry_codegen codegen;
	LLVMValueRef counts;
	unsigned int term_flags;
	uint32_t counters;
	uint64_t sites;
};

/* What the optimiser made or moved has no line. It takes that of what follows, which it serves. */
static void find_lines(struct pass *pass, LLVMValueRef function)
{
	for_each_block(block, function) {
		uint32_t line = 0;

		/* Forwards for the last line of the block, and then backwards from there. */
		for_each_instruction(instruction, block)
			if (ferry_location_of(instruction))
				line = ferry_terms_line(pass->terms,
							ferry_location_of(instruction));
		for (LLVMValueRef i = LLVMGetLastInstruction(block); i;
		     i = LLVMGetPreviousInstruction(i)) {
			if (ferry_location_of(i))
				line = ferry_terms_line(pass->terms, ferry_location_of(i));
			g_hash_table_insert(pass->lines, i, GUINT_TO_POINTER(line));
		}
	}
}

static uint32_t line_of(const struct pass *pass, LLVMValueRef instruction)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(pass->lines, instruction));
}

/* The arguments, the ids and the frame do not change during a loop over work-items. */
static bool reads_constant_memory(LLVMValueRef load, LLVMValueRef function)
{
	unsigned int extra = LLVMCountParams(function) - FERRY_REGION_PARAMS;
	LLVMValueRef base = NULL;

	llvm_base_objects(ir_access_address(load), &base, 1);
	return base == LLVMGetParam(function, FERRY_BODY_ARGS) ||
	       base == LLVMGetParam(function, FERRY_BODY_ITEM) ||
	       base == LLVMGetParam(function, extra + FERRY_REGION_FRAME_IN);
}

static bool can_hoist(const struct pass *pass, LLVMValueRef instruction, LLVMValueRef function)
{
	if (LLVMIsAPHINode(instruction) || LLVMIsATerminatorInst(instruction) ||
	    llvm_has_side_effects(instruction) ||
	    (LLVMIsALoadInst(instruction) ? !reads_constant_memory(instruction, function) :
					    llvm_may_read(instruction)))
		return false;

	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		LLVMValueRef operand = LLVMGetOperand(instruction, i);

		if (LLVMIsAInstruction(operand) && !g_hash_table_contains(pass->hoisted, operand))
			return false;
		for (unsigned int d = 0; d < 3; d++)
			if (operand == LLVMGetParam(function, FERRY_BODY_LOCAL_ID + d))
				return false;
	}
	return true;
}

/* As in widen.c, work-items cannot take an atomic operation or a printf call in step. */
static bool stops_lanes(struct ferry_unit *u, LLVMValueRef instruction)
{
	const char *symbol = ferry_opaque_symbol(instruction);
	struct ferry_memory_access accesses[2];

	return (symbol && strstr(symbol, "_cl_atom")) ||
	       !strcmp(ir_callee(instruction), "ferry_print_reserve") ||
	       (ferry_accesses_of(u, instruction, accesses) &&
		(accesses[0].flags & FERRY_COUNT_UNCACHED));
}

static void study_loop(struct pass *pass, LLVMValueRef function)
{
	g_autoptr(GArray) order = ir_order_blocks(function, NULL);
	g_autoptr(GHashTable) for_many = NULL;

	pass->term_flags = FERRY_TERM_WIDE;
	for (guint i = 0; i < order->len; i++) {
		for_each_instruction(instruction, ir_ordered_at(order, i)->block) {
			if (can_hoist(pass, instruction, function))
				g_hash_table_add(pass->hoisted, instruction);
			if (stops_lanes(pass->u, instruction))
				pass->term_flags = 0;
		}
	}

	for_many = ferry_blocks_for_many(function, pass->hoisted);
	for_each_block(block, function)
		for_each_instruction(instruction, block)
			if (!g_hash_table_contains(for_many, block))
				g_hash_table_add(pass->lone, instruction);
}

static unsigned int flags_of(const struct pass *pass, LLVMValueRef instruction)
{
	if (g_hash_table_contains(pass->lone, instruction))
		return 0;
	return g_hash_table_contains(pass->hoisted, instruction) ? FERRY_TERM_ONCE :
								   pass->term_flags;
}

/*
 * It belongs to the counter that is handed out next, and without an @instruction to the kernel's
 * own line. Returns whether there is anything to add.
 */
static bool add_term(struct pass *pass, LLVMValueRef instruction, unsigned int kind, uint32_t times,
		     uint32_t size)
{
	const struct ferry_term term = {
		.counter = pass->counters,
		.line = line_of(pass, instruction),
		.times = times,
		.size = size,
		.kind = kind,
		.flags = flags_of(pass, instruction),
	};

	if (times)
		ferry_terms_add(pass->terms, term);
	return times;
}

static void count_access(struct pass *pass, LLVMValueRef instruction,
			 struct ferry_memory_access *access)
{
	uint64_t bytes = LLVMIsAConstantInt(access->bytes) ?
				 LLVMConstIntGetZExtValue(access->bytes) :
				 0;
	bool write = access->flags & FERRY_COUNT_WRITE, is_fixed = bytes && bytes <= UINT32_MAX;

	if (access->memory == FERRY_MEMORY_PRIVATE)
		return;
	if (access->memory == FERRY_MEMORY_LOCAL && is_fixed) {
		add_term(pass, instruction, FERRY_TERM_LOCAL_LOAD, !write, bytes);
		return;
	}
	if (access->flags & FERRY_COUNT_UNCACHED) {
		access->flags |= LLVMGetFirstUse(instruction) ? FERRY_COUNT_STEERS : 0;
	} else if (access->memory == FERRY_MEMORY_GLOBAL && is_fixed) {
		access->flags |= FERRY_COUNT_COVERED;
		add_term(pass, instruction, write ? FERRY_TERM_STORE : FERRY_TERM_LOAD, 1, bytes);
	}
	ferry_build_access_count(pass->u, instruction, pass->counts, access,
				 line_of(pass, instruction));
}

static void announce_call(struct pass *pass, LLVMValueRef call)
{
	struct ferry_unit *u = pass->u;
	LLVMTypeRef none = LLVMVoidTypeInContext(u->context);
	LLVMValueRef line = ir_int(u->i32, line_of(pass, call));
	bool is_dma = ir_in_family(ir_callee(call), "ferry_dma_");

	LLVMPositionBuilderBefore(u->builder, call);
	if (is_dma) {
		LLVMValueRef args[] = { ir_int(u->i32, 0),
					ir_int(u->i64, FIRST_ADDED_SITE + pass->sites++) };

		ir_call_named(u, "ferry_barrier", none, args, G_N_ELEMENTS(args));
	}
	if (is_dma || ir_in_family(ir_callee(call), FERRY_GROUP_PREFIX)) {
		LLVMBuildStore(u->builder, line,
			       ir_offset(u, pass->counts, offsetof(struct ferry_counts, line)));
	} else if (ferry_opaque_symbol(call) && ferry_opaque_accesses(call)) {
		LLVMValueRef args[] = {
			line, ir_int(u->i32, LLVMGetFirstUse(call) ? FERRY_COUNT_STEERS : 0)
		};

		ir_call_named(u, "ferry_count_call", none, args, G_N_ELEMENTS(args));
	}
}

static bool add_ops(struct pass *pass, LLVMValueRef instruction, struct ferry_ops ops)
{
	return add_term(pass, instruction, ops.class, ops.times, ops.elements);
}

/* Returns whether it added a term. */
static bool count_instruction(struct pass *pass, LLVMValueRef instruction)
{
	GArray *added = g_hash_table_lookup(pass->codegen.added, instruction);
	struct ferry_ops ops[FERRY_MAX_OPS] = { 0 };
	struct ferry_memory_access accesses[2];
	unsigned int count = ferry_accesses_of(pass->u, instruction, accesses);
	bool any = false;

	if (!g_hash_table_contains(pass->codegen.dropped, instruction))
		ferry_ops_of(instruction, ops);
	for (unsigned int i = 0; i < FERRY_MAX_OPS; i++)
		any |= add_ops(pass, instruction, ops[i]);
	for (guint i = 0; added && i < added->len; i++)
		any |= add_ops(pass, instruction, g_array_index(added, struct ferry_ops, i));
	for (unsigned int i = 0; i < count; i++)
		count_access(pass, instruction, &accesses[i]);
	if (LLVMIsACallInst(instruction))
		announce_call(pass, instruction);
	return any;
}

static bool is_sync_call(LLVMValueRef instruction)
{
	return ir_is_sync(instruction) || ir_in_family(ir_callee(instruction), "ferry_dma_");
}

static bool is_group_call(LLVMValueRef instruction)
{
	return ir_is_sync(instruction) || !strcmp(ir_callee(instruction), FERRY_BARRIER_MARK);
}

/*
 * Instructions that always run together share a counter, which goes up before the first of them.
 * This goes backwards, so that splitting a block moves each instruction only once.
 */
static void count_instructions(struct pass *pass, GPtrArray *instructions)
{
	bool any = false;

	for (guint i = instructions->len; i--;) {
		LLVMValueRef instruction = instructions->pdata[i];
		LLVMValueRef previous = LLVMGetPreviousInstruction(instruction);
		LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);

		if (LLVMIsAPHINode(instruction))
			continue;
		any |= count_instruction(pass, instruction);
		if (previous && !LLVMIsAPHINode(previous) && previous != pass->counts &&
		    !is_sync_call(previous))
			continue;
		if (any)
			ferry_build_count(pass->u,
					  previous ? LLVMGetNextInstruction(previous) :
						     LLVMGetFirstInstruction(block),
					  pass->counts, pass->counters++);
		any = false;
	}
}

static void load_counts(struct pass *pass, LLVMValueRef function)
{
	struct ferry_unit *u = pass->u;

	LLVMPositionBuilderBefore(u->builder,
				  LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
	pass->counts = ir_load(u, u->ptr, LLVMGetParam(function, FERRY_BODY_ITEM),
			       offsetof(struct ferry_item, counts));
}

static void count_function(struct pass *pass, LLVMValueRef function)
{
	g_autoptr(GPtrArray) instructions = ir_instructions(function);
	bool in_loop = ferry_runs_of(function) == FERRY_RUNS_IN_LOOP;

	pass->term_flags = 0;
	if (in_loop)
		study_loop(pass, function);
	ferry_study_codegen(pass->u, function, &pass->codegen);
	load_counts(pass, function);
	count_instructions(pass, instructions);
	if (!in_loop)
		return;

	/* The loop itself: the next id, and the branch back. */
	add_term(pass, NULL, FERRY_OP_INTEGER, 1, 1);
	add_term(pass, NULL, FERRY_OP_BRANCH, 1, 1);
	ferry_build_count(pass->u, LLVMGetNextInstruction(pass->counts), pass->counts,
			  pass->counters++);
}

/* Of the function that runs the regions, only the syncs are counted. */
static void count_syncs(struct pass *pass)
{
	g_autoptr(GPtrArray) calls = ir_pick(pass->u->body, is_group_call);

	pass->term_flags = 0;
	for_each_value(call, calls) {
		if (!count_instruction(pass, call))
			continue;
		ferry_build_count(pass->u, call, pass->counts, pass->counters++);
		LLVMInstructionEraseFromParent(call);
	}
}

bool ferry_add_counters(struct ferry_unit *u)
{
	g_autoptr(GHashTable) lines = ir_map_new(NULL), hoisted = ir_map_new(NULL);
	g_autoptr(GHashTable) lone = ir_map_new(NULL), dropped = ir_map_new(NULL);
	g_autoptr(GHashTable) added = ir_map_new((GDestroyNotify)g_array_unref);
	struct pass pass = {
		.u = u,
		.lines = lines,
		.hoisted = hoisted,
		.lone = lone,
		.codegen = { dropped, added },
	};
	g_autoptr(GPtrArray) builtins = NULL;

	if (!u->to_count)
		return true;
	pass.terms = ferry_terms_new(u, u->kernel_location);
	for_each_function(function, u->module) {
		/* A region fetches at its start what only some ways through it need. */
		if (ferry_runs_of(function) && function != u->body)
			llvm_run_function_passes(function, "sink");
		if (ferry_runs_of(function) || function == u->body)
			find_lines(&pass, function);
	}
	pass.counters = ferry_terms_line_count(pass.terms) * FERRY_LINE_COUNTERS;

	for_each_function(function, u->module)
		if (ferry_runs_of(function))
			count_function(&pass, function);
	load_counts(&pass, u->body);
	if (u->mode == FERRY_MODE_LOOPS)
		count_syncs(&pass);
	LLVMPositionBuilderBefore(u->builder, LLVMGetNextInstruction(pass.counts));
	LLVMBuildStore(u->builder, ir_int(u->i32, pass.counters),
		       ir_offset(u, pass.counts, offsetof(struct ferry_counts, used)));

	builtins = ferry_reveal_builtins(u);
	ferry_count_touches(u, builtins);
	ferry_terms_finish(pass.terms, pass.counters);
	u->to_count = false;
	return pass.counters <= FERRY_MAX_COUNTERS ||
	       ferry_unit_fail(u, "it is too long to be timed: it needs over %u counters",
			       FERRY_MAX_COUNTERS);
}
