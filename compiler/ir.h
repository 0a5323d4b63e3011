/* SPDX-License-Identifier: MIT */
/* Short forms of what the passes ask of LLVM most. */
#ifndef FERRY_IR_H
#define FERRY_IR_H

#include "unit.h"

#define for_each_function(f, module) \
	for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
#define for_each_variable(v, module) \
	for (LLVMValueRef v = LLVMGetFirstGlobal(module); v; v = LLVMGetNextGlobal(v))
#define for_each_block(b, function)                                     \
	for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; \
	     b = LLVMGetNextBasicBlock(b))
#define for_each_instruction(i, block) \
	for (LLVMValueRef i = LLVMGetFirstInstruction(block); i; i = LLVMGetNextInstruction(i))
#define for_each_phi(i, block)                                                   \
	for (LLVMValueRef i = LLVMGetFirstInstruction(block); LLVMIsAPHINode(i); \
	     i = LLVMGetNextInstruction(i))
#define for_each_use(use, value) \
	for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))

/* Over a GPtrArray of values. It may grow meanwhile. */
#define for_each_value(v, array)                             \
	for (guint v##_i = 0; v##_i < (array)->len; v##_i++) \
		for (LLVMValueRef v = (array)->pdata[v##_i]; v; v = NULL)

/* Over the keys of a GHashTable, in no order. */
#define for_each_key(k, table)                                                                    \
	for (GHashTableIter k##_iter, *k##_p = ir_iterate(&k##_iter, table); k##_p; k##_p = NULL) \
		for (void *k; g_hash_table_iter_next(k##_p, &k, NULL);)

static inline GHashTableIter *ir_iterate(GHashTableIter *iter, GHashTable *table)
{
	g_hash_table_iter_init(iter, table);
	return iter;
}

static inline GHashTable *ir_map_new(GDestroyNotify free_value)
{
	return g_hash_table_new_full(NULL, NULL, NULL, free_value);
}

static inline const char *ir_name(LLVMValueRef value)
{
	size_t length;

	return LLVMGetValueName2(value, &length) ?: "";
}

static inline LLVMValueRef ir_int(LLVMTypeRef type, uint64_t value)
{
	return LLVMConstInt(type, value, false);
}

static inline uint64_t ir_align(uint64_t offset, uint64_t alignment)
{
	return (offset + alignment - 1) / alignment * alignment;
}

static inline bool ir_is_scalar(LLVMTypeRef type)
{
	LLVMTypeKind kind = LLVMGetTypeKind(type);

	return kind == LLVMIntegerTypeKind || kind == LLVMHalfTypeKind ||
	       kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind ||
	       kind == LLVMPointerTypeKind;
}

static inline bool ir_is_vector(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

/* A half, or a vector of them. */
static inline bool ir_holds_halves(LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value);

	return LLVMGetTypeKind(ir_is_vector(type) ? LLVMGetElementType(type) : type) ==
	       LLVMHalfTypeKind;
}

/* The address and the type of a load or a store. The first serves for atomic operations too. */
static inline LLVMValueRef ir_access_address(LLVMValueRef access)
{
	return LLVMGetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0);
}

static inline LLVMTypeRef ir_access_type(LLVMValueRef access)
{
	return LLVMTypeOf(LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access);
}

/* A store that is neither volatile nor atomic. */
static inline bool ir_is_plain_store(LLVMValueRef instruction)
{
	return LLVMIsAStoreInst(instruction) && !LLVMGetVolatile(instruction) &&
	       LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
}

/* Whether the program defines it, and not a library. */
static inline bool ir_is_own(LLVMValueRef global)
{
	return g_str_has_suffix(ir_name(global), FERRY_OWN_SUFFIX);
}

/* Whether @name is one of Ferry's that start with @prefix. The program's own may start so too. */
static inline bool ir_in_family(const char *name, const char *prefix)
{
	return g_str_has_prefix(name, prefix) && !g_str_has_suffix(name, FERRY_OWN_SUFFIX);
}

static inline bool ir_is_kernel(LLVMValueRef function)
{
	return llvm_has_metadata(function, "kernel_arg_addr_space");
}

/* One of LLVM's own lists, such as llvm.used. */
static inline bool ir_is_llvm_variable(LLVMValueRef variable)
{
	return g_str_has_prefix(ir_name(variable), "llvm.") && LLVMGetSection(variable);
}

/* Clang makes a __local variable a global one, and the only kind that starts undefined. */
static inline bool ir_is_local_variable(LLVMValueRef variable)
{
	return !LLVMIsGlobalConstant(variable) && !LLVMIsDeclaration(variable) &&
	       LLVMIsUndef(LLVMGetInitializer(variable));
}

static inline bool ir_is_division(LLVMValueRef instruction)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);

	return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

/* Lists that stay as they are while the function changes. */
GPtrArray *ir_instructions(LLVMValueRef function);
GPtrArray *ir_pick(LLVMValueRef function, bool (*wanted)(LLVMValueRef instruction));
GPtrArray *ir_users(LLVMValueRef value);

/* A reachable block, and the number of loops that it is in. */
struct ir_ordered {
	LLVMBasicBlockRef block;
	unsigned int depth;
};

/*
 * Lists a &struct ir_ordered for each reachable block. A loop's blocks are together, and an edge
 * that goes backwards closes a loop unless the function is @irreducible, which may be NULL.
 */
GArray *ir_order_blocks(LLVMValueRef function, bool *irreducible);

static inline const struct ir_ordered *ir_ordered_at(GArray *order, unsigned int index)
{
	return &g_array_index(order, struct ir_ordered, index);
}

/* A block's first instruction that is no phi. */
LLVMValueRef ir_after_phis(LLVMBasicBlockRef block);

/* The size of an alloca's memory, padded so that several can lie end to end. */
uint64_t ir_private_bytes(const struct ferry_unit *u, LLVMValueRef alloca);

/* The user of a value that is used exactly once; otherwise NULL. */
LLVMValueRef ir_only_user(LLVMValueRef value);

/* The name that the source gives to one of the program's own functions, to be freed. */
char *ir_source_name(LLVMValueRef function);

/* The name that the source gives to a global, to be freed. A string literal's is empty. */
char *ir_variable_name(LLVMValueRef variable);

/* The name of the function that @instruction calls, or "". */
const char *ir_callee(LLVMValueRef instruction);

/* For a call of an intrinsic for one type, such as llvm.sqrt.f32: "sqrt", to be freed. Or NULL. */
char *ir_intrinsic_name(LLVMValueRef instruction);

/* A sync is a call that the whole group makes: a barrier, copy, wait or copy fence. */
bool ir_is_sync_name(const char *name);
bool ir_is_sync(LLVMValueRef instruction);

/* A meeting is a call of ferry_meet(); see sub_groups.h. */
bool ir_is_meeting(LLVMValueRef instruction);

/* Whether it calls something that works only in the body, where the ids are known. */
bool ir_needs_body(LLVMValueRef instruction);

/* An intrinsic that only advises the optimiser, and so may be left out. */
bool ir_is_hint(LLVMValueRef instruction);

/* These take a function or a call. */
void ir_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name,
		      uint64_t value);
void ir_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
bool ir_has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
LLVMTypeRef ir_byval_type(LLVMValueRef function, unsigned int argument);
uint64_t ir_param_alignment(LLVMValueRef function, unsigned int argument);

/* Forbids LLVM to copy a call of a function, or to move one under another condition. */
void ir_pin_calls(LLVMValueRef function);

/* Has LLVM inline a function wherever it is called, and then drop it. */
void ir_inline_always(LLVMValueRef function);

void ir_replace(LLVMValueRef instruction, LLVMValueRef value);

/* A function for the cores, with an entry block at whose end the builder now stands. */
LLVMValueRef ir_new_function(struct ferry_unit *u, const char *name, LLVMTypeRef type);
LLVMBasicBlockRef ir_new_block(struct ferry_unit *u, LLVMValueRef function);

/* The address of a new constant in the image. */
LLVMValueRef ir_constant(struct ferry_unit *u, LLVMValueRef value);

/* These build at the builder's position; a variable goes into that function's entry block. */
LLVMValueRef ir_variable(struct ferry_unit *u, LLVMTypeRef type);
LLVMValueRef ir_get(struct ferry_unit *u, LLVMValueRef variable);
LLVMValueRef ir_offset(struct ferry_unit *u, LLVMValueRef pointer, uint64_t bytes);
LLVMValueRef ir_load(struct ferry_unit *u, LLVMTypeRef type, LLVMValueRef pointer, uint64_t offset);
LLVMValueRef ir_call(struct ferry_unit *u, LLVMValueRef function, LLVMValueRef *args);

static inline bool ir_is_non_uniform(const struct ferry_unit *u, unsigned int dimension)
{
	return u->non_uniform & FERRY_LAUNCH_NON_UNIFORM(dimension);
}

/* This group's size: a constant if all that the unit serves have one, and otherwise from @item. */
LLVMValueRef ir_local_size(struct ferry_unit *u, LLVMValueRef item, unsigned int dimension);
LLVMValueRef ir_group_size(struct ferry_unit *u, LLVMValueRef item);

/* Calls a function by name, and declares it from @result and the arguments if need be. */
LLVMValueRef ir_call_named(struct ferry_unit *u, const char *name, LLVMTypeRef result,
			   LLVMValueRef *args, unsigned int count);
LLVMValueRef ir_intrinsic(struct ferry_unit *u, const char *name, LLVMTypeRef *overloads,
			  unsigned int count);

#endif /* FERRY_IR_H */
