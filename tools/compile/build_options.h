/* SPDX-License-Identifier: MIT */
#ifndef FERRY_BUILD_OPTIONS_H
#define FERRY_BUILD_OPTIONS_H

#include <glib.h>
#include <stdbool.h>

/* OpenCL 3.0: the device's version, and the language's unless -cl-std says otherwise. */
#define DEVICE_VERSION 300

/**
 * struct build_options - What clBuildProgram() would take, parsed.
 * @for_clang: Those that Clang gets, in its spelling.
 * @version: The version of OpenCL C, such as 120 or 300.
 * @relaxed_math: Whether multiplications and additions may be fused across statements.
 * @flush_denormals: Whether -cl-denorms-are-zero was given.
 * @debug: Whether Clang is to describe variables. The caller sets this.
 */
struct build_options {
	GPtrArray *for_clang;
	unsigned int version;
	bool relaxed_math;
	bool flush_denormals;
	bool debug;
};

/* Parse @words, which end with NULL, or exit with a message. Free @options->for_clang later. */
void build_options_parse(struct build_options *options, char **words);

#endif /* FERRY_BUILD_OPTIONS_H */
