/* SPDX-License-Identifier: MIT */
/* The passes. Each has a file, whose first comment says what it assumes and what it leaves true. */
#ifndef FERRY_PASSES_H
#define FERRY_PASSES_H

#include "ir.h"

/**
 * enum ferry_fact - What a pass makes true, and later ones rely on.
 * @FERRY_FACT_OWN_NAMES: The program has no alias, and nothing that it defines
 *	has a name that a library could use.
 * @FERRY_FACT_LINKED: All that is called is defined, or is imported from the
 *	cores, or is left for a later pass to lower.
 * @FERRY_FACT_SYNCS_PINNED: LLVM may neither copy a sync nor move it under
 *	another condition.
 * @FERRY_FACT_COMPONENTS: No store rewrites components of a shared vector that
 *	the source does not name.
 * @FERRY_FACT_DEFINED: No division can trap, and no conversion gives poison.
 * @FERRY_FACT_INLINED: Only the body has syncs, ids and printf calls.
 * @FERRY_FACT_NO_VARIABLES: No LLVM global stands for __local memory.
 * @FERRY_FACT_LOWERED: No call of builtins/lowered.h is left.
 * @FERRY_FACT_NO_PRINTF: No call of printf() is left.
 * @FERRY_FACT_SYNCS_ALONE: Each sync has a block to itself.
 * @FERRY_FACT_VARYING: All that is computed from a varying value is varying.
 * @FERRY_FACT_HOMES: Each value that outlives a sync has a home, and none that
 *	varies is kept only once.
 * @FERRY_FACT_NO_BARRIERS: The body runs a whole group, and calls no barrier.
 * @FERRY_FACT_SEALED: The entry point is all that the module exports.
 */
enum ferry_fact {
	FERRY_FACT_OWN_NAMES = 1 << 0,
	FERRY_FACT_LINKED = 1 << 1,
	FERRY_FACT_SYNCS_PINNED = 1 << 2,
	FERRY_FACT_COMPONENTS = 1 << 3,
	FERRY_FACT_DEFINED = 1 << 4,
	FERRY_FACT_INLINED = 1 << 5,
	FERRY_FACT_NO_VARIABLES = 1 << 6,
	FERRY_FACT_LOWERED = 1 << 7,
	FERRY_FACT_NO_PRINTF = 1 << 8,
	FERRY_FACT_SYNCS_ALONE = 1 << 9,
	FERRY_FACT_VARYING = 1 << 10,
	FERRY_FACT_HOMES = 1 << 11,
	FERRY_FACT_NO_BARRIERS = 1 << 12,
	FERRY_FACT_SEALED = 1 << 13,
};

/**
 * struct ferry_pass - One step of a pipeline.
 * @name: Its name, and that of its file. NULL ends a pipeline.
 * @run: Does it. If that fails, the unit's log says why.
 * @modes: A bit for each &enum ferry_mode in which it runs.
 * @makes: The facts that hold after it.
 * @ends: The facts that can no longer be checked after it.
 */
struct ferry_pass {
	const char *name;
	bool (*run)(struct ferry_unit *u);
	unsigned int modes;
	unsigned int makes;
	unsigned int ends;
};

/* pipeline.c: from Clang's module to a linked program, and from one kernel of that to its code. */
extern const struct ferry_pass ferry_program_passes[];
extern const struct ferry_pass ferry_kernel_passes[];

/* Runs a pass if it is for the unit's mode, and then the validator if that was asked for. */
bool ferry_run_pass(struct ferry_unit *u, const struct ferry_pass *pass);

/* validate.c: checks that the module is valid IR, and that each of @facts holds. */
bool ferry_validate(struct ferry_unit *u, unsigned int facts, const char *after);

/* The passes of a program, in order. */
bool ferry_respell_symbols(struct ferry_unit *u);
bool ferry_separate_names(struct ferry_unit *u);
bool ferry_define_vector_accesses(struct ferry_unit *u);
bool ferry_link_libraries(struct ferry_unit *u);
bool ferry_fit_calls(struct ferry_unit *u);
bool ferry_check_ballots(struct ferry_unit *u);
bool ferry_place_globals(struct ferry_unit *u);

/* The passes of a kernel, in order. */
bool ferry_read_signature(struct ferry_unit *u);
bool ferry_prepare_functions(struct ferry_unit *u);
bool ferry_prepare_sub_groups(struct ferry_unit *u);
bool ferry_narrow_components(struct ferry_unit *u);
bool ferry_define_unspecified(struct ferry_unit *u);
bool ferry_settle_freezes(struct ferry_unit *u);
bool ferry_reveal_pixels(struct ferry_unit *u);
bool ferry_declare_variables(struct ferry_unit *u);
bool ferry_hide_builtins(struct ferry_unit *u);
bool ferry_build_body(struct ferry_unit *u);
bool ferry_inline_calls(struct ferry_unit *u);
bool ferry_specialise_formats(struct ferry_unit *u);
bool ferry_hash_code(struct ferry_unit *u);
bool ferry_prepare_debugging(struct ferry_unit *u);
bool ferry_replace_variables(struct ferry_unit *u);
bool ferry_lower_ids(struct ferry_unit *u);
bool ferry_order_meetings(struct ferry_unit *u);
bool ferry_note_objects(struct ferry_unit *u);
bool ferry_instrument(struct ferry_unit *u);
bool ferry_lower_printf(struct ferry_unit *u);
bool ferry_simplify_body(struct ferry_unit *u);
bool ferry_scope_atomics(struct ferry_unit *u);
bool ferry_note_memories(struct ferry_unit *u);
bool ferry_isolate_syncs(struct ferry_unit *u);
bool ferry_find_varying(struct ferry_unit *u);
bool ferry_cut_regions(struct ferry_unit *u);
bool ferry_split_counters(struct ferry_unit *u);
bool ferry_find_homes(struct ferry_unit *u);
bool ferry_form_loops(struct ferry_unit *u);
bool ferry_unlock_atomics(struct ferry_unit *u);
bool ferry_add_counters(struct ferry_unit *u);
bool ferry_build_entry(struct ferry_unit *u);
bool ferry_keep_conversions_scalar(struct ferry_unit *u);
bool ferry_compute_halves_as_floats(struct ferry_unit *u);
bool ferry_shield_selects(struct ferry_unit *u);
bool ferry_keep_signed_zeros(struct ferry_unit *u);
bool ferry_use_vector_maths(struct ferry_unit *u);
bool ferry_keep_lines(struct ferry_unit *u);
bool ferry_leave_unoptimised(struct ferry_unit *u);
bool ferry_check_frames(struct ferry_unit *u);
bool ferry_describe_lines(struct ferry_unit *u);

/* signature.c: whether a kernel was built for uniform work-groups only. */
bool ferry_is_built_uniform(LLVMValueRef kernel);

/* pictures.c: whether a symbol is that of a built-in that reads or writes an OpenCL image. */
bool ferry_is_pixel_function(const char *symbol);

/* formats.c: whether calls of @function have to be in the body, and are left to that pass. */
bool ferry_waits_for_formats(const struct ferry_unit *u, LLVMValueRef function);

/* maths.c: about how many instructions that pass makes of it, for each register; or else 0. */
unsigned int ferry_maths_cost(const struct ferry_unit *u, LLVMValueRef instruction);

/* frames.c: the most stack that a call of the entry point needs, besides arrays of work-items. */
uint64_t ferry_stack_bound(struct ferry_unit *u);

/* vectors.c: whether a name or symbol is of vload_halfN() or its kin, which need no cl_khr_fp16. */
bool ferry_is_half_access(const char *name);

/* vectors.c: corrects the alignment and the type that a library's versions of those assume. */
void ferry_correct_half_accesses(LLVMModuleRef library);

/* link.c: brings in those of Ferry's built-ins that the module calls. */
bool ferry_link_builtins(struct ferry_unit *u);

/* link.c: the same for the library in the file @path. */
bool ferry_link_library(struct ferry_unit *u, const char *path);

/* link.c: whether the module calls @function, and nothing is going to define it. */
bool ferry_is_missing(LLVMValueRef function);

/* components.c: whether @store writes back components that it has only just loaded. */
bool ferry_rewrites_components(LLVMValueRef store);

/* unspecified.c: builds a divisor with which the division cannot trap. */
LLVMValueRef ferry_safe_divisor(struct ferry_unit *u, LLVMOpcode opcode, LLVMValueRef dividend,
				LLVMValueRef divisor);

/* unspecified.c: puts a zero for each operand or lane that is LLVMIsPoison(), or LLVMIsUndef(). */
void ferry_zero_operands(LLVMValueRef instruction, LLVMBool (*is_missing)(LLVMValueRef));

/* writes.c: whether it is proven that nothing is written through an argument or a global. */
bool ferry_is_only_read(LLVMValueRef argument);

/* body.c: tells LLVM that nothing writes to a function's arguments and ids. */
void ferry_mark_constant_params(LLVMValueRef function);

#endif /* FERRY_PASSES_H */
