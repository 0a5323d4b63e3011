// SPDX-License-Identifier: MIT
/*
 * Proves that a kernel only reads through a pointer argument. "const" proves nothing, because a
 * cast removes it.
 *
 * This follows the pointer, and each pointer made from it, to every use, in other functions too.
 * Any use that is not known to be a read counts as a write. That includes storing the pointer
 * itself, or making an integer of it, since it cannot be followed from there.
 */
#include <string.h>

#include "passes.h"

/**
 * struct search - The pointers that may be made from one argument.
 * @seen: All that have been found.
 * @pending: Those whose uses have yet to be looked at.
 */
struct search {
	GHashTable *seen;
	GPtrArray *pending;
};

static void follow(struct search *search, LLVMValueRef pointer)
{
	if (g_hash_table_add(search->seen, pointer))
		g_ptr_array_add(search->pending, pointer);
}

/* These built-ins pass addresses on as integers. A copy's first argument is its destination. */
static bool is_transfer_source(LLVMValueRef callee, unsigned int index)
{
	const char *name = ir_name(callee);

	return !ir_is_own(callee) && (g_str_has_prefix(name, "_Z8prefetch") ||
				      (index && strstr(name, "async_work_group")));
}

static bool callee_only_reads(struct search *search, LLVMValueRef callee, unsigned int index)
{
	if (LLVMIsAFunction(callee) && !strcmp(ir_name(callee), "printf"))
		return true;
	if (!LLVMIsAFunction(callee) || index >= LLVMCountParams(callee))
		return false;
	if (is_transfer_source(callee, index))
		return true;
	if (LLVMIsDeclaration(callee))
		return ir_has_attribute(callee, index + 1, "readonly") &&
		       ir_has_attribute(callee, index + 1, "nocapture");
	follow(search, LLVMGetParam(callee, index));
	return true;
}

static bool call_only_reads(struct search *search, LLVMValueRef call, LLVMValueRef pointer)
{
	for (unsigned int i = 0; i < LLVMGetNumArgOperands(call); i++) {
		if (LLVMGetOperand(call, i) == pointer &&
		    !callee_only_reads(search, LLVMGetCalledValue(call), i))
			return false;
	}
	return true;
}

static bool follow_to_callers(struct search *search, LLVMValueRef function)
{
	for_each_use(use, function) {
		LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));

		if (!call || LLVMGetCalledValue(call) != function)
			return false;
		follow(search, call);
	}
	return true;
}

static bool user_only_reads(struct search *search, LLVMValueRef user, LLVMValueRef pointer)
{
	switch (LLVMIsAConstantExpr(user) ? LLVMGetConstOpcode(user) :
					    LLVMGetInstructionOpcode(user)) {
	case LLVMLoad:
	case LLVMICmp:
		return true;
	case LLVMGetElementPtr:
	case LLVMBitCast:
	case LLVMAddrSpaceCast:
	case LLVMSelect:
	case LLVMPHI:
		follow(search, user);
		return true;
	case LLVMCall:
		return call_only_reads(search, user, pointer);
	case LLVMRet:
		return follow_to_callers(search,
					 LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)));
	default:
		return false;
	}
}

bool ferry_is_only_read(LLVMValueRef argument)
{
	g_autoptr(GPtrArray) pending = g_ptr_array_new();
	g_autoptr(GHashTable) seen = ir_map_new(NULL);
	struct search search = { seen, pending };

	follow(&search, argument);
	while (pending->len) {
		LLVMValueRef pointer = g_ptr_array_remove_index_fast(pending, pending->len - 1);

		for_each_use(use, pointer) {
			if (!user_only_reads(&search, LLVMGetUser(use), pointer))
				return false;
		}
	}
	return true;
}
