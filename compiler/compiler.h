/* SPDX-License-Identifier: MIT */
#ifndef FERRY_COMPILER_H
#define FERRY_COMPILER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/**
 * DOC: Compiler
 *
 * The compiler turns Clang's bitcode of an OpenCL C program into a kernel image.
 * All that it knows of the cores is one &struct ferry_target. It reads no
 * environment variable and does not look at the host's CPU, so the same inputs
 * give the same image anywhere. Every call is thread-safe.
 *
 * Calls between its files go one way. From the lowest: ``llvm_extras.cc``,
 * ``ir.c`` and ``unit.c``; the passes, none of which calls a later one; and
 * ``pipeline.c`` and ``compiler.c``, which run them in order.
 */

/**
 * struct ferry_target - The cores that an image is for.
 * @triple: Their LLVM triple.
 * @name: What the chip calls them, which an image records.
 * @cpu: Their LLVM CPU name.
 * @clang_options: What "clang -cc1" needs for them, besides @triple and @cpu.
 * @features: LLVM features to add to the CPU's or take away, as "+a,-b", or "".
 * @pointer_bits: The size of their pointers. Only with 64 are work-items widened into vectors.
 * @has_doubles: Whether programs for them may use doubles.
 * @vector_bits: The size of their vector registers, or 0 if they have none.
 * @converts_only_scalars: Their vector unit must not round towards zero.
 * @converts_half_vectors: LLVM can convert a whole vector of halves for them.
 * @has_mask_registers: Their vector unit can load, store, gather and scatter under a mask
 *	at little cost.
 * @divides_vectors: Their vector unit can divide integers.
 * @has_vector_maths: Their library has SLEEF's functions for vectors of @vector_bits.
 * @probes_stack: LLVM can make a large frame touch each of its pages.
 * @window_start: The lowest address at which they may see device memory.
 * @window_bytes: The size of that window. Every buffer lies in it.
 * @linker: The path of an ELF linker for them that takes GNU ld's options.
 * @builtins: The path of the bitcode of Ferry's own built-ins.
 * @halves: The path of the bitcode of the built-ins of cl_khr_fp16 for @cpu.
 * @sub_groups: The same for the sub-group functions.
 * @library: The path of the bitcode of the mathematical built-ins for @cpu.
 */
struct ferry_target {
	char *triple;
	char *name;
	char *cpu;
	const char *clang_options;
	char *features;
	unsigned int pointer_bits;
	bool has_doubles;
	unsigned int vector_bits;
	bool converts_only_scalars;
	bool converts_half_vectors;
	bool has_mask_registers;
	bool divides_vectors;
	bool has_vector_maths;
	bool probes_stack;
	uint64_t window_start;
	uint64_t window_bytes;
	char *linker;
	char *builtins;
	char *halves;
	char *sub_groups;
	char *library;
};

/**
 * enum ferry_mode - How a group's work-items run.
 * @FERRY_MODE_LOOPS: As vectorised loops between barriers.
 * @FERRY_MODE_SPMD: Each on a hardware thread.
 * @FERRY_MODE_CHECK: As @FERRY_MODE_SPMD, with the checker's instrumentation.
 * @FERRY_MODE_DEBUG: As @FERRY_MODE_SPMD, not optimised, and with all of the
 *	program's debug information.
 */
enum ferry_mode {
	FERRY_MODE_LOOPS,
	FERRY_MODE_SPMD,
	FERRY_MODE_CHECK,
	FERRY_MODE_DEBUG,
};

/* What a debugger calls the source of an OpenCL program, which is in no file. */
#define FERRY_PROGRAM_FILE "program.cl"

/* The variables with which users of the compiler let their users set some of the options. */
#define FERRY_WIDEN_VARIABLE "FERRY_COMPILER_WIDEN"
#define FERRY_VALIDATE_VARIABLE "FERRY_COMPILER_VALIDATE"
#define FERRY_DUMP_VARIABLE "FERRY_COMPILER_DUMP"

/* The largest program-scope or static variable, 64 MiB. Clang is given this as text. */
#define FERRY_MAX_VARIABLE_BYTES 67108864

/* The most that a buffer may hold under &ferry_options.small_buffers. */
#define FERRY_SMALL_BUFFER_BYTES (2ULL << 30)

/* Which of the regions that can be widened are. The last two are for testing the estimate. */
enum ferry_widen {
	FERRY_WIDEN_BY_ESTIMATE,
	FERRY_WIDEN_ALWAYS,
	FERRY_WIDEN_NEVER,
};

/**
 * struct ferry_known - Four bytes of an image or sampler argument that every launch will have.
 * @argument: That argument's index.
 * @offset: Where they are in its slot.
 * @value: What they hold.
 */
struct ferry_known {
	uint32_t argument;
	uint32_t offset;
	uint32_t value;
};

/**
 * struct ferry_options - What to compile, and how. Zeros are the defaults.
 * @kernel: The name of the one kernel to compile, or NULL for all.
 * @mode: How the kernels are to run. The image's kernel table has the last
 *	word: a kernel that is too tangled for loops is compiled for SPMD mode.
 * @local_size: The only local size that the image has to serve, or zeros for
 *	any. A kernel's reqd_work_group_size takes the place of zeros.
 * @non_uniform: The dimensions in which the last groups may be smaller than that,
 *	as ``FERRY_LAUNCH_NON_UNIFORM`` flags. For any size, all may. Neither holds
 *	for a kernel of which ferry_needs_uniform_groups() is true.
 * @small_buffers: A promise that no buffer argument holds more than
 *	``FERRY_SMALL_BUFFER_BYTES``. It saves tests for indices that wrap.
 * @known: With @kernel, a promise about its arguments, for which loops mode
 *	specialises the reads and writes of OpenCL images.
 * @known_count: The length of @known.
 * @widen: Which regions to widen.
 * @flush_denormals: Whether launches should flush denormals to zero.
 * @count: Whether the kernels are to count for chip time, in loops or SPMD mode.
 * @build_options: With @count, the options that the program was built with, or NULL.
 * @validate: Whether to check what each pass promises, after it has run.
 * @dump: Whether to print each kernel's final LLVM IR on stderr.
 * @directory: Where to put the linker's temporary files. Required.
 * @copy_prefix: For the checker, if the front end compiled a temporary copy of
 *	the program's source: how the name of that file starts. The source is
 *	then quoted from the file beside it that Clang's -dwarf-debug-flags names.
 * @show_source: In debug mode, this is given the path of that second file. It
 *	returns one for the debugger to show, to be freed, or NULL.
 */
struct ferry_options {
	const char *kernel;
	enum ferry_mode mode;
	size_t local_size[3];
	unsigned int non_uniform;
	bool small_buffers;
	const struct ferry_known *known;
	size_t known_count;
	enum ferry_widen widen;
	bool flush_denormals;
	bool count;
	const char *build_options;
	bool validate;
	bool dump;
	const char *directory;
	const char *copy_prefix;
	char *(*show_source)(const char *kept);
};

/**
 * ferry_target_new() - Describe cores that Ferry was built for.
 * @triple: Their LLVM triple, as the chip reports it.
 * @cpu: Their name, as the chip reports it.
 * @directory: Ferry's private directory, ``lib/ferry``.
 * @error: Set if LLVM does not know them, or a file for them is missing.
 *
 * Return: The description, or NULL.
 */
struct ferry_target *ferry_target_new(const char *triple, const char *cpu, const char *directory,
				      GError **error);

/**
 * ferry_target_triple() - Find the LLVM triple of cores that are not the host's.
 * @cpu: Their name.
 *
 * Return: The triple, or NULL for any other name.
 */
const char *ferry_target_triple(const char *cpu);

/**
 * ferry_target_extensions() - List the extensions of OpenCL C that depend on the cores.
 * @target: The cores.
 *
 * Return: Their names, each after a space, to be freed.
 */
char *ferry_target_extensions(const struct ferry_target *target);

/**
 * ferry_target_features() - List the features of OpenCL C 3.0 that depend on the cores.
 * @target: The cores.
 *
 * Return: Their names, each after a space.
 */
const char *ferry_target_features(const struct ferry_target *target);

/**
 * ferry_second_try_options() - Tell whether Clang should try again with fewer built-ins.
 * @source: A program that Clang has refused.
 * @log: What Clang said, or NULL.
 *
 * A program that knows nothing of an extension may have a half4 or a get_sub_group_id() of its own.
 * And on cores without doubles, only the overloads for halves make sqrt(2) ambiguous.
 *
 * Return: The options that leave out what may be the cause, to be freed; or NULL.
 */
char *ferry_second_try_options(const char *source, const char *log);

/**
 * ferry_target_free() - Free what ferry_target_new() gave.
 * @target: The description.
 */
void ferry_target_free(struct ferry_target *target);

/**
 * ferry_link_program() - Give a program the built-ins that it calls.
 * @target: The cores.
 * @bitcode: What Clang made of the program, with the options in language.h.
 * @options: Only &ferry_options.validate counts.
 * @error: Set to lines for the build log, such as what is not defined.
 *
 * Return: Bitcode for ferry_compile() of this same build of Ferry, or NULL.
 */
GBytes *ferry_link_program(const struct ferry_target *target, GBytes *bitcode,
			   const struct ferry_options *options, GError **error);

/**
 * ferry_compile() - Make a kernel image, with its kernel table.
 * @target: The cores.
 * @program: What ferry_link_program() gave for @target.
 * @options: What to compile.
 * @error: Set to lines that say what is wrong.
 *
 * Return: The image, or NULL.
 */
GBytes *ferry_compile(const struct ferry_target *target, GBytes *program,
		      const struct ferry_options *options, GError **error);

/**
 * ferry_find_inputs() - Find the pointer arguments through which a kernel provably never writes.
 * @target: The cores.
 * @program: What ferry_link_program() gave for @target.
 * @kernel: The kernel's name.
 * @is_input: Takes the answer for each argument. After an error, all are false.
 * @count: The length of @is_input.
 */
void ferry_find_inputs(const struct ferry_target *target, GBytes *program, const char *kernel,
		       bool *is_input, unsigned int count);

/**
 * ferry_measure_variables() - Find how much device memory a program's variables take.
 * @program: What ferry_link_program() gave.
 *
 * Return: The size in bytes, or 0 if it has no program-scope or static variable.
 */
uint64_t ferry_measure_variables(GBytes *program);

/**
 * ferry_needs_local_size() - Find whether a program is worse off in an image for any local size.
 * @program: What ferry_link_program() gave.
 *
 * There its sub-group functions would need SPMD mode, and its work-group functions might add floats
 * in another order.
 *
 * Return: Whether it calls either kind.
 */
bool ferry_needs_local_size(GBytes *program);

/**
 * ferry_needs_uniform_groups() - Find whether a kernel's build forbids non-uniform work-groups.
 * @target: The cores.
 * @program: What ferry_link_program() gave for @target.
 * @kernel: The kernel's name.
 *
 * Return: True for OpenCL C 1.x, after -cl-uniform-work-group-size, or after an error.
 */
bool ferry_needs_uniform_groups(const struct ferry_target *target, GBytes *program,
				const char *kernel);

/**
 * ferry_compiler_hash() - Tell this build of the compiler from all others.
 *
 * Return: Hexadecimal digits, for the names of cached files.
 */
const char *ferry_compiler_hash(void);

#endif /* FERRY_COMPILER_H */
