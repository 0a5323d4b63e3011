/* SPDX-License-Identifier: MIT */
#ifndef FERRY_COMPILER_COUNT_H
#define FERRY_COMPILER_COUNT_H

#include "ferry_count.h"
#include "passes.h"

/**
 * DOC: Counting
 *
 * For chip time, a kernel counts what a core of the chip would do. What is
 * counted is optimised, scalar code: in loops mode the regions, so that work
 * which the group does once is counted once. That code must be the same for
 * every host CPU. So until the "count" pass LLVM is told nothing about the
 * target, nothing is widened, and the library's built-ins, which differ from
 * one CPU to the next, are opaque calls with a fixed price.
 */

/**
 * enum ferry_runs - How a function runs. Those that are counted have the body's parameters.
 * @FERRY_RUNS_UNCOUNTED: It is a built-in, or the frame round the regions.
 * @FERRY_RUNS_ALONE: By itself: a region that is the same for all, or the body in SPMD mode.
 * @FERRY_RUNS_IN_LOOP: In a loop over the work-items.
 */
enum ferry_runs {
	FERRY_RUNS_UNCOUNTED,
	FERRY_RUNS_ALONE,
	FERRY_RUNS_IN_LOOP,
};

/* memories.c */
void ferry_mark_runs(LLVMValueRef function, enum ferry_runs runs);
enum ferry_runs ferry_runs_of(LLVMValueRef function);

/* In the function that runs a group, a call of this stands for a barrier. */
#define FERRY_BARRIER_MARK "__ferry_barrier_mark"

/* opaque.c: the symbol of the built-in that @instruction calls in its opaque form, or NULL. */
const char *ferry_opaque_symbol(LLVMValueRef instruction);

/* opaque.c: whether that call may access memory. */
bool ferry_opaque_accesses(LLVMValueRef call);

/* opaque.c: makes the calls real again, and lists the built-ins that may access memory. */
GPtrArray *ferry_reveal_builtins(struct ferry_unit *u);

/**
 * enum ferry_memory - The memory that an access is in.
 * @FERRY_MEMORY_UNKNOWN: Only its address tells.
 * @FERRY_MEMORY_GLOBAL: Device memory: a buffer or a constant.
 * @FERRY_MEMORY_LOCAL: The scratchpad.
 * @FERRY_MEMORY_PRIVATE: The stack, the arguments or the ids.
 */
enum ferry_memory {
	FERRY_MEMORY_UNKNOWN,
	FERRY_MEMORY_GLOBAL,
	FERRY_MEMORY_LOCAL,
	FERRY_MEMORY_PRIVATE,
};

/**
 * struct ferry_memory_access - One access to memory.
 * @pointer: Its address.
 * @bytes: Its size, as an integer value.
 * @alignment: What its address is a multiple of.
 * @flags: ``FERRY_COUNT_*``.
 * @memory: Where it is.
 */
struct ferry_memory_access {
	LLVMValueRef pointer;
	LLVMValueRef bytes;
	unsigned int alignment;
	unsigned int flags;
	enum ferry_memory memory;
};

/* memories.c: finds the accesses that an instruction makes, and returns their number. */
unsigned int ferry_accesses_of(struct ferry_unit *u, LLVMValueRef instruction,
			       struct ferry_memory_access accesses[2]);

/* Some operations of one &enum ferry_op_class, each on a number of elements. */
struct ferry_ops {
	enum ferry_op_class class;
	unsigned int times;
	unsigned int elements;
};

#define FERRY_MAX_OPS 2

/* count_ops.c: finds the operations that a simple core needs for an instruction. */
void ferry_ops_of(LLVMValueRef instruction, struct ferry_ops ops[FERRY_MAX_OPS]);

unsigned int ferry_elements_of(LLVMTypeRef type);

/**
 * struct ferry_codegen - How machine code differs from the instructions, each taken by itself.
 * @dropped: The set of the instructions that take no operation of their own.
 * @added: For some instructions, an array of the &struct ferry_ops that are done beside them.
 */
struct ferry_codegen {
	GHashTable *dropped;
	GHashTable *added;
};

/* count_codegen.c: adds what it finds in @function to @result. */
void ferry_study_codegen(struct ferry_unit *u, LLVMValueRef function, struct ferry_codegen *result);

/*
 * count_lanes.c: the blocks of a function in a loop that several work-items of a row may enter.
 * @same has the instructions that all work-items agree on.
 */
GHashTable *ferry_blocks_for_many(LLVMValueRef function, GHashTable *same);

/* count_table.c: a kernel's &struct ferry_count_table, while it is being made. */
struct ferry_terms;

struct ferry_terms *ferry_terms_new(struct ferry_unit *u, LLVMMetadataRef kernel_location);

/* The index of a debug location's line, which is added if it is new. */
uint32_t ferry_terms_line(struct ferry_terms *terms, LLVMMetadataRef location);
uint32_t ferry_terms_line_count(const struct ferry_terms *terms);

/* A term that is there already only gains the times. */
void ferry_terms_add(struct ferry_terms *terms, struct ferry_term term);

/* Leaves the table in &ferry_unit.count_table, and frees @terms. */
void ferry_terms_finish(struct ferry_terms *terms, uint32_t counters);

/* count_calls.c: these build the code that counts, before @instruction. */
void ferry_build_count(struct ferry_unit *u, LLVMValueRef instruction, LLVMValueRef counts,
		       uint32_t counter);
void ferry_build_access_count(struct ferry_unit *u, LLVMValueRef instruction, LLVMValueRef counts,
			      const struct ferry_memory_access *access, uint32_t line);

/* count_calls.c: has these built-ins, and all that they call, report their accesses. */
void ferry_count_touches(struct ferry_unit *u, GPtrArray *builtins);

#endif /* FERRY_COMPILER_COUNT_H */
