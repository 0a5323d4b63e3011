// SPDX-License-Identifier: MIT
/* The passes in their order, and the facts that each makes true. */
#include "passes.h"

#define LOOPS (1U << FERRY_MODE_LOOPS)
#define CHECK (1U << FERRY_MODE_CHECK)
#define DEBUG (1U << FERRY_MODE_DEBUG)
#define ALWAYS (~0U)

#define FACT(name) FERRY_FACT_##name

static bool optimise(struct ferry_unit *u)
{
	/* Checked in every run, because LLVM's passes may crash on IR that is not valid. */
	if (!ferry_validate(u, 0, "entry"))
		return false;
	/* Most of a checked kernel's time goes in its calls, which no optimiser can help. */
	if (u->mode == FERRY_MODE_CHECK)
		return ferry_run_llvm(u, "globaldce,function(sroa,early-cse,simplifycfg,adce)");
	llvm_optimise(u->module, u->machine, !u->is_long);
	return true;
}

const struct ferry_pass ferry_program_passes[] = {
	{ "symbols", ferry_respell_symbols, ALWAYS, 0, 0 },
	{ "names", ferry_separate_names, ALWAYS, FACT(OWN_NAMES), 0 },
	{ "vectors", ferry_define_vector_accesses, ALWAYS, 0, FACT(OWN_NAMES) },
	{ "link", ferry_link_libraries, ALWAYS, FACT(LINKED), 0 },
	{ "calls", ferry_fit_calls, ALWAYS, 0, 0 },
	{ "ballots", ferry_check_ballots, ALWAYS, 0, 0 },
	{ "globals", ferry_place_globals, ALWAYS, 0, 0 },
	{ 0 },
};

/*
 * LLVM's optimiser keeps the meaning of COMPONENTS and DEFINED, but not the form that is checked.
 */
const struct ferry_pass ferry_kernel_passes[] = {
	{ "signature", ferry_read_signature, ALWAYS, 0, 0 },
	{ "prepare", ferry_prepare_functions, ALWAYS, FACT(SYNCS_PINNED), 0 },
	{ "sub_groups", ferry_prepare_sub_groups, ALWAYS, 0, 0 },
	{ "components", ferry_narrow_components, ALWAYS, FACT(COMPONENTS), 0 },
	{ "unspecified", ferry_define_unspecified, ALWAYS, FACT(DEFINED), 0 },
	{ "pictures", ferry_reveal_pixels, CHECK, 0, 0 },
	{ "declare", ferry_declare_variables, CHECK, 0, 0 },
	{ "opaque", ferry_hide_builtins, ALWAYS, 0, 0 },
	{ "body", ferry_build_body, ALWAYS, 0, 0 },
	{ "inline", ferry_inline_calls, ALWAYS, FACT(INLINED), FACT(COMPONENTS) | FACT(DEFINED) },
	{ "formats", ferry_specialise_formats, LOOPS, 0, 0 },
	{ "hash", ferry_hash_code, ALWAYS, 0, 0 },
	{ "zeros", ferry_keep_signed_zeros, ALWAYS & ~(CHECK | DEBUG), 0, 0 },
	{ "debug", ferry_prepare_debugging, DEBUG, 0, 0 },
	{ "variables", ferry_replace_variables, ALWAYS, FACT(NO_VARIABLES), 0 },
	{ "ids", ferry_lower_ids, ALWAYS, FACT(LOWERED), 0 },
	{ "meetings", ferry_order_meetings, ALWAYS & ~LOOPS, 0, 0 },
	{ "objects", ferry_note_objects, ALWAYS, 0, 0 },
	{ "check", ferry_instrument, CHECK, 0, 0 },
	{ "print", ferry_lower_printf, ALWAYS, FACT(NO_PRINTF), 0 },
	{ "keep", ferry_keep_lines, LOOPS, 0, 0 },
	{ "simplify", ferry_simplify_body, LOOPS, 0, 0 },
	{ "keep", ferry_keep_lines, LOOPS, 0, 0 },
	{ "atomics", ferry_scope_atomics, LOOPS, 0, 0 },
	{ "memories", ferry_note_memories, ALWAYS, 0, 0 },
	{ "syncs", ferry_isolate_syncs, LOOPS, FACT(SYNCS_ALONE), 0 },
	{ "varying", ferry_find_varying, LOOPS, FACT(VARYING), 0 },
	{ "cuts", ferry_cut_regions, LOOPS, 0, 0 },
	{ "counters", ferry_split_counters, LOOPS, 0, 0 },
	{ "homes", ferry_find_homes, LOOPS, FACT(HOMES), 0 },
	{ "loops", ferry_form_loops, LOOPS, FACT(NO_BARRIERS),
	  FACT(SYNCS_PINNED) | FACT(INLINED) | FACT(SYNCS_ALONE) | FACT(VARYING) | FACT(HOMES) },
	{ "unlock", ferry_unlock_atomics, LOOPS, 0, 0 },
	{ "count", ferry_add_counters, ALWAYS, 0, FACT(SYNCS_PINNED) | FACT(INLINED) },
	{ "entry", ferry_build_entry, ALWAYS, FACT(SEALED), FACT(SYNCS_PINNED) | FACT(INLINED) },
	{ "conversions", ferry_keep_conversions_scalar, ALWAYS, 0, 0 },
	{ "keep", ferry_keep_lines, ALWAYS, 0, 0 },
	{ "optimise", optimise, ALWAYS & ~DEBUG, 0, 0 },
	{ "halves", ferry_compute_halves_as_floats, ALWAYS & ~DEBUG, 0, 0 },
	{ "frozen", ferry_settle_freezes, CHECK | DEBUG, 0, 0 },
	{ "unoptimised", ferry_leave_unoptimised, DEBUG, 0, 0 },
	{ "selects", ferry_shield_selects, ALWAYS, 0, 0 },
	{ "maths", ferry_use_vector_maths, ALWAYS, 0, 0 },
	{ "keep", ferry_keep_lines, ALWAYS, 0, 0 },
	{ "frames", ferry_check_frames, ALWAYS, 0, 0 },
	{ "lines", ferry_describe_lines, ALWAYS, 0, FACT(SEALED) },
	{ 0 },
};

bool ferry_run_pass(struct ferry_unit *u, const struct ferry_pass *pass)
{
	if (!(pass->modes & 1U << u->mode))
		return true;
	if (!pass->run(u))
		return false;
	u->facts = (u->facts & ~pass->ends) | pass->makes;
	return !u->options->validate || ferry_validate(u, u->facts, pass->name);
}
