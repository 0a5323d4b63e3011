// SPDX-License-Identifier: MIT
/*
 * Runs Clang as PoCL does for clBuildProgram(), so that a source means the same both ways.
 * tests/tools/compile_language.py compares the two.
 */
#include "front_end.h"

#include <sys/mman.h>
#include <sys/wait.h>

#include "../ferry.h"
#include "language.h"

/* What pocl_llvm_build_program() gives every program, as options or by setting Clang's fields. */
#define POCL_OPTIONS                                                                           \
	"-x cl -I. -cl-kernel-arg-info -fblocks -ffreestanding -fno-builtin -fno-jump-tables " \
	"-fno-unroll-loops -mstackrealign -pic-level 2 -Dinline= -Dcl_khr_int64 "              \
	"-D__ENDIAN_LITTLE__=1 -D__IMAGE_SUPPORT__=1 -DCL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE=0"

#define ALL_EXTENSIONS                                                                  \
	FERRY_EXTENSIONS " " FERRY_IMAGE_EXTENSIONS " " FERRY_EXTENDED_COPIES_EXTENSION \
			 " " FERRY_COPY_FENCE_EXTENSION " " FERRY_PRIORITY_EXTENSION
#define ALL_FEATURES FERRY_FEATURES " " FERRY_IMAGE_FEATURES

#define add(argv, ...) g_ptr_array_add(argv, g_strdup_printf(__VA_ARGS__))

static void add_words(GPtrArray *argv, const char *text)
{
	g_auto(GStrv) words = g_strsplit(text, " ", 0);

	for (char **word = words; *word; word++)
		add(argv, "%s", *word);
}

static void add_language(GPtrArray *argv, const struct build_options *options)
{
	unsigned int version = options->version;
	g_auto(GStrv)
		names = g_strsplit(version == DEVICE_VERSION ? ALL_EXTENSIONS " " ALL_FEATURES :
							       ALL_EXTENSIONS,
				   " ", 0);
	g_autofree char *list = g_strjoinv(",+", names);

	add(argv, "-cl-std=CL%u.%u", version / 100, version / 10 % 10);
	add(argv, "-D__OPENCL_VERSION__=%d", DEVICE_VERSION);
	add(argv, "-cl-ext=-all,+%s", list);
	for (char **name = names; *name; name++)
		add(argv, "-D%s=1", *name);
	add(argv, "-ffp-contract=%s", options->relaxed_math ? "fast" : "on");
}

static GPtrArray *command_line(const struct ferry_target *target, const char *directory,
			       const char *source, const struct build_options *options)
{
	GPtrArray *argv = g_ptr_array_new_with_free_func(g_free);

	add(argv, "%s", FERRY_CLANG);
	add_words(argv, "-cc1 -emit-llvm-bc -o - " FERRY_CLANG_OPTIONS " " POCL_OPTIONS);
	if (options->debug)
		add_words(argv, FERRY_CLANG_DEBUG_OPTIONS);
	add(argv, "-triple=%s", target->triple);
	add(argv, "-target-cpu");
	add(argv, "%s", target->cpu);
	add_words(argv, target->clang_options);
	add(argv, "-load");
	add(argv, "%s/%s", directory, FERRY_CLANG_PLUGIN);
	add(argv, "-include%s/%s", directory, FERRY_BUILTINS_HEADER);
	add(argv, "-include%s/opencl-c-base.h", FERRY_CLANG_HEADERS);
	add_language(argv, options);
	for (guint i = 0; i < options->for_clang->len; i++)
		add(argv, "%s", (char *)options->for_clang->pdata[i]);
	if (isatty(STDERR_FILENO))
		add(argv, "-fcolor-diagnostics");
	/* Clang would take "-name" for an option, and "@name" for a file of options. */
	add(argv, "%s%s", strchr("-@", source[0]) ? "./" : "", source);
	g_ptr_array_add(argv, NULL);
	return argv;
}

GBytes *front_end_run(const struct ferry_target *target, const char *directory, const char *source,
		      const struct build_options *options)
{
	g_autoptr(GPtrArray) argv = command_line(target, directory, source, options);
	int output = memfd_create("bitcode", MFD_CLOEXEC), status;
	g_autoptr(GMappedFile) bitcode = NULL;
	g_autoptr(GError) error = NULL;
	GPid clang;

	if (output < 0)
		fail("cannot make a file for Clang's output: %s", strerror(errno));
	/* If SIGCHLD came ignored, Clang's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	/* The source may be one of this process's descriptors, such as /dev/stdin. */
	if (!g_spawn_async_with_fds(NULL, (char **)argv->pdata, NULL,
				    G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN |
					    G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
				    NULL, NULL, &clang, -1, output, -1, &error))
		fail("%s; install the package clang-16", error->message);
	if (waitpid(clang, &status, 0) < 0 || !WIFEXITED(status))
		fail("Clang crashed on '%s'", source);

	if (!WEXITSTATUS(status))
		bitcode = g_mapped_file_new_from_fd(output, false, &error);
	close(output);
	if (error)
		fail("cannot read Clang's output: %s", error->message);
	return bitcode ? g_mapped_file_get_bytes(bitcode) : NULL;
}
