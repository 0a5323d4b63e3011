/* SPDX-License-Identifier: MIT */
#ifndef FERRY_FRONT_END_H
#define FERRY_FRONT_END_H

#include "build_options.h"
#include "compiler.h"

/*
 * Run Clang on the file @source, with the headers below Ferry's private @directory. Its messages go
 * to standard error. Return the bitcode, or NULL if the source has errors.
 */
GBytes *front_end_run(const struct ferry_target *target, const char *directory, const char *source,
		      const struct build_options *options);

#endif /* FERRY_FRONT_END_H */
