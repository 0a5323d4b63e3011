// SPDX-License-Identifier: MIT
/*
 * The "inline" pass inlines into the body every function that has to be there.
 *
 * It assumes prepared functions. It leaves all syncs, uses of ids and of global variables, printf
 * calls and kernels in the body, and fails if recursion prevents that. For the checker it inlines
 * all but the noinline built-ins; for chip time all; and in loops mode all if the kernel is not
 * very long. Private variables are in registers where they can be.
 *
 *	void put(global int *p) { p[get_global_id(0)] = 1; }
 *	void body(...) { put(p); }		=>	void body(...) { p[get_global_id(0)] = 1; }
 */
#include <string.h>

#include "globals.h"
#include "passes.h"

/*
 * A widened region's lanes take turns at each call, so a kernel of up to this many instructions is
 * inlined whole. Beyond that, compiling would take too long.
 */
#define MAX_WHOLE_INSTRUCTIONS 6000

/* Helpers that each call the next twice double the body at each level. Past this it is refused. */
#define MAX_BODY_INSTRUCTIONS 2000000

/**
 * struct summary - A function, with all that it calls.
 * @whole: Its instructions if everything is inlined into it.
 * @least: Its instructions if only what needs the body is.
 * @needs_body: Whether it works only in the body.
 */
struct summary {
	uint64_t whole;
	uint64_t least;
	bool needs_body;
};

/* A sync is noinline in loops mode, and is not private either. */
static bool stays_a_call(const struct ferry_unit *u, LLVMValueRef function)
{
	return LLVMGetLinkage(function) == LLVMPrivateLinkage &&
	       (ir_has_attribute(function, LLVMAttributeFunctionIndex, "noinline") ||
		ferry_waits_for_formats(u, function));
}

static const struct summary *summarise(const struct ferry_unit *u, GHashTable *all,
				       LLVMValueRef function)
{
	struct summary *summary = g_hash_table_lookup(all, function);

	if (summary)
		return summary;
	summary = g_new0(struct summary, 1);
	g_hash_table_insert(all, function, summary);

	/* Only the body knows where a kernel's __local variables are. */
	summary->needs_body = ir_is_kernel(function) || ir_is_sync_name(ir_name(function));

	for_each_block(block, function) {
		for_each_instruction(instruction, block) {
			LLVMValueRef called = *ir_callee(instruction) ?
						      LLVMGetCalledValue(instruction) :
						      NULL;
			struct summary callee = { 0 };

			if (called && !stays_a_call(u, called))
				callee = *summarise(u, all, called);
			else if (called)
				callee.needs_body = ferry_waits_for_formats(u, called);
			summary->needs_body |= callee.needs_body || ir_needs_body(instruction) ||
					       ferry_uses_block(instruction);
			summary->whole = MIN(summary->whole + 1 + callee.whole, UINT32_MAX);
			summary->least =
				MIN(summary->least + 1 + (callee.needs_body ? callee.least : 0),
				    UINT32_MAX);
		}
	}
	return summary;
}

static bool mark_for_inlining(struct ferry_unit *u)
{
	g_autoptr(GHashTable) summaries = ir_map_new(g_free);
	const struct summary *body = summarise(u, summaries, u->body);
	bool whole = u->mode == FERRY_MODE_CHECK || u->to_count ||
		     (u->mode == FERRY_MODE_LOOPS && body->whole <= MAX_WHOLE_INSTRUCTIONS);

	if ((whole ? body->whole : body->least) > MAX_BODY_INSTRUCTIONS)
		return ferry_unit_fail(u, "with its helpers inlined it has over %u instructions",
				       MAX_BODY_INSTRUCTIONS);
	for_each_function(function, u->module)
		if (LLVMGetLinkage(function) == LLVMPrivateLinkage && !stays_a_call(u, function) &&
		    (whole || summarise(u, summaries, function)->needs_body))
			ir_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
	return true;
}

/* A library's function that stays must not take the place of an import, such as fmaf(). */
static void hide_library_names(struct ferry_unit *u)
{
	for_each_function(function, u->module) {
		if (LLVMGetLinkage(function) == LLVMPrivateLinkage && !ir_is_own(function)) {
			g_autofree char *name = g_strconcat(ir_name(function), ".library", NULL);

			LLVMSetValueName2(function, name, strlen(name));
		}
	}
}

static bool check_inlined(struct ferry_unit *u)
{
	for_each_function(function, u->module) {
		if (LLVMGetLinkage(function) != LLVMPrivateLinkage)
			continue;
		for_each_block(block, function)
			for_each_instruction(instruction, block)
				if (ir_needs_body(instruction))
					return ferry_unit_fail(u,
							       "OpenCL C does not allow recursion");
	}
	for_each_block(block, u->body)
		for_each_instruction(alloca, block)
			if (LLVMIsAAllocaInst(alloca) && !LLVMIsConstant(LLVMGetOperand(alloca, 0)))
				return ferry_unit_fail(
					u,
					"OpenCL C does not allow private memory of variable size");
	return true;
}

/* __attribute__((used)) would keep a function that was inlined, with its syncs. */
static void drop_used_lists(struct ferry_unit *u)
{
	static const char *const lists[] = { "llvm.used", "llvm.compiler.used",
					     "llvm.global.annotations" };

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		if (LLVMGetNamedGlobal(u->module, lists[i]))
			LLVMDeleteGlobal(LLVMGetNamedGlobal(u->module, lists[i]));
}

/* The program's own variables stay in memory, where a debugger finds them. */
static bool inline_for_debugger(struct ferry_unit *u)
{
	for_each_function(function, u->module)
		if (!LLVMIsDeclaration(function) && !ir_is_own(function) && function != u->body)
			llvm_run_function_passes(function, "sroa,early-cse,simplifycfg");
	if (!mark_for_inlining(u))
		return false;
	hide_library_names(u);
	u->kernel = NULL;
	return ferry_run_llvm(u, "always-inline,globaldce") && check_inlined(u);
}

bool ferry_inline_calls(struct ferry_unit *u)
{
	/*
	 * The checker has to see each access of the source. And what is counted must not depend on
	 * how the CPU passes vectors to the helpers.
	 */
	const char *tidy = u->mode == FERRY_MODE_CHECK || u->to_count ?
				   "function(sroa)" :
				   "function(sroa,early-cse,simplifycfg)";

	drop_used_lists(u);
	if (u->mode == FERRY_MODE_DEBUG)
		return inline_for_debugger(u);
	if (!ferry_run_llvm(u, tidy) || !mark_for_inlining(u))
		return false;
	hide_library_names(u);
	u->kernel = NULL;
	return ferry_run_llvm(u, "always-inline,globaldce,function(sroa)") && check_inlined(u);
}
