// SPDX-License-Identifier: MIT
/*
 * Two things that are valid SPIR-V, and that the translator gets wrong. They are put another way in
 * the module's disassembly.
 *
 * - It takes a function's OpName for its symbol. So it makes one function of two with the same
 *   name, and a kernel loses the name that OpEntryPoint gives it.
 * - It aborts at an OpConstantNull of a scalar.
 *
 *	OpName %7 "helper"		=>
 *	%3 = OpConstantNull %2			%3 = OpConstant %2 0
 *	%7 = OpFunction %1 None %4		%7 = OpFunction %1 None %4
 */
#include <string.h>

#include "spirv_tools.h"

#define DEFINITION "^(%\\d+) = Op(Function|TypeBool|TypeInt|TypeFloat)\\b"

/* The first group is the id to look up in both cases. */
#define SUSPECT "^(?|OpName (%\\d+) \"(?:[^\"\\\\]++|\\\\.)*+\"|%\\d+ = OpConstantNull (%\\d+))$"

#define FLAGS (G_REGEX_MULTILINE | G_REGEX_DOTALL | G_REGEX_RAW)

/* From the id of each function and scalar type to the name of its instruction, without "Op". */
static GHashTable *find_definitions(const char *text)
{
	GHashTable *kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GRegex) definition = g_regex_new(DEFINITION, FLAGS, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(definition, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL))
		g_hash_table_insert(kinds, g_match_info_fetch(match, 1),
				    g_match_info_fetch(match, 2));
	return kinds;
}

static gboolean rewrite(const GMatchInfo *match, GString *out, void *kinds)
{
	g_autofree char *line = g_match_info_fetch(match, 0), *id = g_match_info_fetch(match, 1);
	const char *kind = g_hash_table_lookup(kinds, id) ?: "";
	const int result_length = (int)strcspn(line, " ");

	if (g_str_has_prefix(line, "OpName"))
		g_string_append(out, strcmp(kind, "Function") ? line : "");
	else if (!strcmp(kind, "TypeBool"))
		g_string_append_printf(out, "%.*s = OpConstantFalse %s", result_length, line, id);
	else if (*kind)
		g_string_append_printf(out, "%.*s = OpConstant %s 0", result_length, line, id);
	else
		g_string_append(out, line);
	return false;
}

GBytes *ferry_spirv_mend(GBytes *assembly)
{
	g_autofree char *text = g_strndup(g_bytes_get_data(assembly, NULL) ?: "",
					  g_bytes_get_size(assembly));
	g_autoptr(GRegex) suspect = g_regex_new(SUSPECT, FLAGS, 0, NULL);
	g_autoptr(GHashTable) kinds = find_definitions(text);
	char *mended = g_regex_replace_eval(suspect, text, -1, 0, 0, rewrite, kinds, NULL);

	if (mended && strcmp(mended, text) != 0)
		return g_bytes_new_take(mended, strlen(mended));
	g_free(mended);
	return NULL;
}
