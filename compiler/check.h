/* SPDX-License-Identifier: MIT */
/*
 * What the files of the "check" pass share. From the lowest: check_site.c, check_origin.c,
 * check_shadow.c, check_access.c, check_call.c and check.c.
 */
#ifndef FERRY_COMPILER_CHECK_H
#define FERRY_COMPILER_CHECK_H

#include "ferry_check.h"
#include "ir.h"

/*
 * The calls that the "declare" pass leaves for this one. The first gives a variable its lack of a
 * value, and is followed by the type. The second does that for a variable in memory, if its last
 * argument is true. The third comes before a built-in function is given a scalar. The last
 * returns a subscript as it is.
 *
 *	T __ferry_unset.T(ptr name)
 *	void __ferry_declare(ptr variable, ptr name, i1 unset)
 *	void __ferry_operand.T(T value)
 *	T __ferry_index.T(T index)
 */
#define FERRY_UNSET_PREFIX "__ferry_unset."
#define FERRY_OPERAND_PREFIX "__ferry_operand."
#define FERRY_INDEX_PREFIX "__ferry_index."
#define FERRY_DECLARE_NAME "__ferry_declare"

/* The operand of a work-group's reduction, on which each work-item's result depends. */
#define FERRY_REDUCED_PREFIX FERRY_OPERAND_PREFIX "reduced."

/* Metadata on an atomic instruction whose order OpenCL does not promise. */
#define FERRY_RELAXED_KIND "ferry.relaxed"

/* An instruction of the kernel, with the fields of its &struct ferry_site. */
struct ferry_step {
	LLVMValueRef instruction;
	uint32_t order;
	uint32_t loop_end;
};

/**
 * struct ferry_origins - An *origin* is a pointer to a &struct ferry_check_object.
 * @known: The origin of each value that has been asked about.
 * @written: The origins that are written through.
 * @flags: For each of &ferry_unit.objects, the store of its flags.
 * @table: Those objects and then the private ones, in the work-item's frame.
 * @count: Their number so far.
 * @unknown: The origin of a pointer that may belong to any object: NULL.
 * @unchecked: That of memory which only the compiler's own code uses.
 * @start: The call of ferry_check_begin(), before which objects are filled in.
 */
struct ferry_origins {
	GHashTable *known;
	GHashTable *written;
	GPtrArray *flags;
	LLVMValueRef table;
	unsigned int count;
	LLVMValueRef unknown;
	LLVMValueRef unchecked;
	LLVMValueRef start;
};

/* A value's shadow, and its source as an i64. Both are NULL if it is always initialised. */
struct ferry_shadow {
	LLVMValueRef bits;
	LLVMValueRef source;
};

/**
 * struct ferry_checking - The state of the instrumentation.
 * @unit: The unit.
 * @step: The instruction that is being instrumented.
 * @sources: The text of the source files.
 * @texts: The constant for each text.
 * @names: The name of each private variable that is in memory.
 * @origins: The pointers' origins.
 * @doubtful: The values that may have uninitialised bits.
 * @from_variables: Those that may have them from a variable in a register.
 * @shadows: A &struct ferry_shadow for each of those that has been instrumented.
 * @orders: Whether the kernel has both atomics and a way to order other accesses by them.
 * @scratch: Holds a value for the checker to read.
 * @guards: In pairs, a call and the condition under which alone it is to be made.
 * @operands: The &struct ferry_operand to replace at the end, so that origins and shadows are
 *	derived from the kernel as it was written.
 * @doomed: The instructions to erase at the end.
 */
struct ferry_checking {
	struct ferry_unit *unit;
	const struct ferry_step *step;
	struct ferry_sources *sources;
	GHashTable *texts;
	GHashTable *names;
	struct ferry_origins origins;
	GHashTable *doubtful;
	GHashTable *from_variables;
	GHashTable *shadows;
	bool orders;
	LLVMValueRef scratch;
	GPtrArray *guards;
	GArray *operands;
	GPtrArray *doomed;
};

struct ferry_operand {
	LLVMValueRef instruction;
	unsigned int index;
	LLVMValueRef value;
};

static inline LLVMOpcode ferry_opcode(LLVMValueRef value)
{
	return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) :
					    LLVMGetInstructionOpcode(value);
}

static inline bool ferry_is_pointer(LLVMValueRef value)
{
	return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

static inline bool ferry_is_unset(LLVMValueRef value)
{
	return g_str_has_prefix(ir_callee(value), FERRY_UNSET_PREFIX);
}

/* Calls a function of ferry_check.h that returns nothing. */
#define ferry_call_checker(u, name, ...)                            \
	ir_call_named(u, name, LLVMVoidTypeInContext((u)->context), \
		      (LLVMValueRef[]){ __VA_ARGS__ },              \
		      sizeof((LLVMValueRef[]){ __VA_ARGS__ }) / sizeof(LLVMValueRef))

/* declare.c */
bool ferry_holds_pointer(LLVMTypeRef type);

/* check_site.c: the address of a constant that holds text. */
LLVMValueRef ferry_check_text(struct ferry_checking *c, const char *text);

/* check_site.c: a constant pointer, as a 64-bit field of one of ferry_check.h's structures. */
LLVMValueRef ferry_address_field(struct ferry_unit *u, LLVMValueRef pointer);

/* check_site.c: a new site for the step, or one that stands for the variable @name. */
LLVMValueRef ferry_site(struct ferry_checking *c, uint32_t flags);
LLVMValueRef ferry_variable_site(struct ferry_checking *c, const char *name);

/* check_site.c: the name, to be freed, that one of the "declare" pass's calls has for an operand. */
char *ferry_declared_name(struct ferry_checking *c, LLVMValueRef call, unsigned int operand);

/* check_site.c: has @call be made only if @condition holds, which it hardly ever does. */
void ferry_guard(struct ferry_checking *c, LLVMValueRef call, LLVMValueRef condition);
void ferry_branch_guards(struct ferry_checking *c);

/* check_origin.c: the first makes the body call ferry_check_begin(), and the second completes it. */
void ferry_origins_init(struct ferry_checking *c);
void ferry_origins_finish(struct ferry_checking *c, uint32_t kernel_flags);

/* check_origin.c: for a pointer, or an integer made from one. These move the builder. */
LLVMValueRef ferry_origin_of(struct ferry_checking *c, LLVMValueRef value);
LLVMValueRef ferry_written_origin(struct ferry_checking *c, LLVMValueRef value);

/* check_origin.c: the private or constant variable that surely holds @bytes at @pointer, or NULL. */
LLVMValueRef ferry_fixed_variable(const struct ferry_unit *u, LLVMValueRef pointer, uint64_t bytes);
uint64_t ferry_variable_bytes(const struct ferry_unit *u, LLVMValueRef variable);

/* check_origin.c: puts one of @bytes in the place of an alloca. */
void ferry_resize_variable(struct ferry_unit *u, LLVMValueRef variable, uint64_t bytes);

/* check_shadow.c: finds the doubtful values and gives the phis shadows; then fills those in. */
void ferry_shadows_init(struct ferry_checking *c, GArray *steps);
void ferry_shadows_finish(struct ferry_checking *c, GArray *steps);

LLVMTypeRef ferry_shadow_type(const struct ferry_unit *u, LLVMTypeRef type);
struct ferry_shadow ferry_shadow_of(const struct ferry_checking *c, LLVMValueRef value);
void ferry_set_shadow(struct ferry_checking *c, LLVMValueRef value, struct ferry_shadow shadow);

/* These build at the builder's position. The first gives an i1: whether any bit is set. */
LLVMValueRef ferry_any_bit(struct ferry_unit *u, LLVMValueRef bits);
LLVMValueRef ferry_source_if_unset(struct ferry_unit *u, LLVMValueRef bits, LLVMValueRef source);

/* Gives the step's result the shadow that follows from its operands'. */
void ferry_propagate(struct ferry_checking *c);

/* Reports @value if it is uninitialised. @site may be NULL, for a new one. */
void ferry_check_use(struct ferry_checking *c, LLVMValueRef value, enum ferry_use use,
		     LLVMValueRef site);

/* check_access.c: these instrument the step. */
void ferry_instrument_load(struct ferry_checking *c);
void ferry_instrument_store(struct ferry_checking *c);
void ferry_instrument_update(struct ferry_checking *c);
void ferry_instrument_fence(struct ferry_checking *c);
void ferry_instrument_block(struct ferry_checking *c);

/* check_access.c: whether an instruction is a fence or an atomic that is more than relaxed. */
bool ferry_orders_accesses(LLVMValueRef instruction);

/* check_access.c: the address of a copy of @value, which lasts until the next. */
LLVMValueRef ferry_spill(struct ferry_checking *c, LLVMValueRef value);

/* check_call.c */
void ferry_instrument_call(struct ferry_checking *c);

/* check_call.c: what a variable holds while it is uninitialised. */
LLVMValueRef ferry_unset_value(struct ferry_unit *u, LLVMTypeRef type);

#endif /* FERRY_COMPILER_CHECK_H */
