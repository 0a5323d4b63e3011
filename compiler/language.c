// SPDX-License-Identifier: MIT
/* What both front ends decide alike about a program's source. */
#include "compiler.h"
#include "language.h"

/**
 * struct addition - A part of the language whose names a program may use for its own things.
 * @asked_for: A pattern for a source that knows of it.
 * @clash: A pattern for a log that may come from such a name.
 * @option: What makes ferry-builtins.h leave it out.
 */
static const struct addition {
	const char *asked_for;
	const char *clash;
	const char *option;
} additions[] = {
	/* An error in a macro such as M_PI_H names the header that defines it. */
	{ FERRY_HALF_EXTENSION, "(?i)half|opencl-c-base\\.h|is ambiguous", "-D__FERRY_NO_HALVES" },
	{ "cl_khr_subgroup|__opencl_c_subgroups", "sub_group", "-D__FERRY_NO_SUB_GROUPS" },
	{ "__opencl_c_work_group_collective", "work_group_(all|any|broadcast|reduce|scan)",
	  "-D__FERRY_NO_COLLECTIVES" },
	{ "integer_dot_product", "'dot(_acc_sat|_4x8packed)", "-D__FERRY_NO_DOT" },
};

char *ferry_second_try_options(const char *source, const char *log)
{
	g_autoptr(GString) options = g_string_new(NULL);

	for (size_t i = 0; log && i < G_N_ELEMENTS(additions); i++)
		if (g_regex_match_simple(additions[i].clash, log, G_REGEX_RAW, 0) &&
		    !g_regex_match_simple(additions[i].asked_for, source, G_REGEX_RAW, 0))
			g_string_append_printf(options, "%s%s", options->len ? " " : "",
					       additions[i].option);
	return options->len ? g_strdup(options->str) : NULL;
}
