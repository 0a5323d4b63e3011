// SPDX-License-Identifier: MIT
/* The options after "--": those that clBuildProgram() takes on Ferry, with the same meaning. */
#include "build_options.h"

#include "../ferry.h"
#include "language.h"

#define VERSION_OPTION "-cl-std="

/* Clang spells these as OpenCL does. */
static const char *const passed_on[] = {
	"-cl-finite-math-only",
	"-cl-fp32-correctly-rounded-divide-sqrt",
	"-cl-kernel-arg-info",
	"-cl-mad-enable",
	"-cl-no-signed-zeros",
	"-cl-opt-disable",
	"-cl-single-precision-constant",
	"-cl-strict-aliasing",
	FERRY_UNIFORM_OPTION,
	"-w",
	"-Werror",
	NULL,
};

static const char *const relaxing[] = { "-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations",
					NULL };

/* The first only permits something, and an image keeps no debugging data. */
static const char *const without_effect[] = { "-cl-no-subgroup-ifp", "-g", NULL };

static unsigned int parse_version(const char *name)
{
	static const struct {
		const char *name;
		unsigned int number;
	} versions[] = { { "CL1.1", 110 }, { "CL1.2", 120 }, { "CL3.0", 300 } };

	for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
		if (!strcmp(name, versions[i].name))
			return versions[i].number;
	}
	fail_usage("the device has no OpenCL C version '%s'; give CL1.1, CL1.2 or CL3.0", name);
}

static void pass(struct build_options *options, const char *word, const char *rest)
{
	g_ptr_array_add(options->for_clang, g_strconcat(word, rest, NULL));
}

void build_options_parse(struct build_options *options, char **words)
{
	bool has_version = false;

	*options = (struct build_options){ .for_clang = g_ptr_array_new_with_free_func(g_free),
					   .version = DEVICE_VERSION };

	for (const char *word; (word = *words++);) {
		if (!strcmp(word, "-D") || !strcmp(word, "-I")) {
			if (!*words || !**words)
				fail_usage("the build option %s needs a value after it", word);
			pass(options, word, *words++);
		} else if (g_str_has_prefix(word, "-D") || g_str_has_prefix(word, "-I") ||
			   g_strv_contains(passed_on, word)) {
			pass(options, word, "");
		} else if (g_strv_contains(relaxing, word)) {
			options->relaxed_math = true;
			pass(options, word, "");
		} else if (!strcmp(word, "-cl-denorms-are-zero")) {
			options->flush_denormals = true;
			pass(options, "-fdenormal-fp-math=", "positive-zero");
		} else if (g_str_has_prefix(word, VERSION_OPTION)) {
			options->version = parse_version(word + strlen(VERSION_OPTION));
			has_version = true;
		} else if (!g_strv_contains(without_effect, word)) {
			fail_usage(
				"'%s' is no OpenCL build option; after \"--\" come -D, -I, -w, -Werror and -cl-*, each as a word of its own",
				word);
		}
	}
	if (!has_version)
		pass(options, FERRY_UNIFORM_OPTION, "");
}
