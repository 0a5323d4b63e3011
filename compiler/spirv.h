/* SPDX-License-Identifier: MIT */
#ifndef FERRY_SPIRV_H
#define FERRY_SPIRV_H

#include "compiler.h"

/**
 * DOC: SPIR-V
 *
 * ferry_spirv_translate() takes the place of Clang. Ferry does not parse a module:
 *
 * 1. ``spirv_tools.c`` has ``spirv-val`` check it, and ``llvm-spirv-15`` turn it into bitcode for
 *    the SPIR target. Each runs in a process of its own, with limits on time and memory.
 * 2. Between the two, ``spirv_mend.c`` rewrites what the translator would get wrong.
 * 3. ``spirv.c`` refuses what the cores cannot run, and gives the rest the form of Clang's bitcode
 *    for them, with one address space. That is what a program binary holds.
 * 4. Calls of built-ins keep SPIR's symbols and argument types until the program is linked, since
 *    only then is it known which functions are built-ins. The passes ``symbols`` and ``calls``
 *    fit them to whatever the libraries define, so a new built-in needs nothing here.
 */

/* A module of version 1.4 is taken too, but the translator lacks some of its instructions. */
#define FERRY_SPIRV_VERSIONS "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3"

/* Each function of a module has this attribute, also after it is linked with OpenCL C. */
#define FERRY_SPIRV_ATTRIBUTE "ferry-spirv"

/**
 * struct ferry_constant - A specialisation constant.
 * @id: Its SpecId.
 * @bytes: Its size; 1 for a bool.
 * @value: Its bits.
 */
struct ferry_constant {
	uint32_t id;
	uint32_t bytes;
	uint64_t value;
};

/**
 * ferry_spirv_constants() - List a module's specialisation constants.
 * @module: The module.
 * @error: Set to lines that say what is wrong with it, or which package is missing.
 *
 * Return: Each &struct ferry_constant, with a value of 0; or NULL.
 */
GArray *ferry_spirv_constants(GBytes *module, GError **error);

/**
 * ferry_spirv_translate() - Turn a module into bitcode for the cores.
 * @target: The cores.
 * @module: The module, which may be damaged.
 * @constants: Each &struct ferry_constant that is not to have its default value.
 * @error: Set to lines for the build log.
 *
 * Return: Bitcode for ferry_link_program(), or NULL. It may first be linked with other programs'.
 */
GBytes *ferry_spirv_translate(const struct ferry_target *target, GBytes *module, GArray *constants,
			      GError **error);

#endif /* FERRY_SPIRV_H */
