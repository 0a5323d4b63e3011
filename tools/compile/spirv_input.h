/* SPDX-License-Identifier: MIT */
#ifndef FERRY_SPIRV_INPUT_H
#define FERRY_SPIRV_INPUT_H

#include "compiler.h"

/* Whether a file is SPIR-V, by its name or its first word. Nothing is taken from a pipe. */
bool spirv_input_matches(const char *path);

/*
 * Translate the file @path. @settings has what each --spec-const gave, with spaces between. Return
 * the bitcode, or NULL after a message if the module has errors. Exit if a setting is wrong.
 */
GBytes *spirv_input_translate(const struct ferry_target *target, const char *path,
			      const char *settings);

#endif /* FERRY_SPIRV_INPUT_H */
