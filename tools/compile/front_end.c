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
	"-D__ENDIAN_LITTLE__=1 -D__IMAGE_SUPPORT__=1 "                                         \
	"-DCL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE=" G_STRINGIFY(FERRY_MAX_VARIABLE_BYTES)

#define ALL_EXTENSIONS                                                                  \
	FERRY_EXTENSIONS " " FERRY_IMAGE_EXTENSIONS " " FERRY_EXTENDED_COPIES_EXTENSION \
			 " " FERRY_COPY_FENCE_EXTENSION " " FERRY_PRIORITY_EXTENSION    \
			 " " FERRY_DOT_EXTENSION " " FERRY_UUID_EXTENSION               \
			 " " FERRY_COMMAND_BUFFER_EXTENSION " " FERRY_ADDRESS_EXTENSION \
			 " " FERRY_IL_EXTENSION " " FERRY_NO_WRAP_EXTENSION             \
			 " " FERRY_LINKONCE_EXTENSION
#define ALL_FEATURES FERRY_FEATURES " " FERRY_IMAGE_FEATURES

#define add(argv, ...) g_ptr_array_add(argv, g_strdup_printf(__VA_ARGS__))

static void add_words(GPtrArray *argv, const char *text)
{
	g_auto(GStrv) words = g_strsplit(text, " ", 0);

	for (char **word = words; *word; word++)
		add(argv, "%s", *word);
}

static void add_language(GPtrArray *argv, const struct ferry_target *target,
			 const struct build_options *options)
{
	unsigned int version = options->version;
	g_autofree char *extensions = ferry_target_extensions(target);
	g_autofree char *all = g_strconcat(ALL_EXTENSIONS, extensions,
					   version == DEVICE_VERSION ? " " ALL_FEATURES : NULL,
					   ferry_target_features(target), NULL);
	g_auto(GStrv) names = g_strsplit(all, " ", 0);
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
	add_language(argv, target, options);
	for (guint i = 0; i < options->for_clang->len; i++)
		add(argv, "%s", (char *)options->for_clang->pdata[i]);
	if (isatty(STDERR_FILENO))
		add(argv, "-fcolor-diagnostics");
	/* Clang would take "-name" for an option, and "@name" for a file of options. */
	add(argv, "%s%s", strchr("-@", source[0]) ? "./" : "", source);
	g_ptr_array_add(argv, NULL);
	return argv;
}

/* Returns what Clang has written to a memfd, and closes that. */
static GBytes *take_output(int output)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(output, false, &error);

	close(output);
	if (error)
		fail("cannot read Clang's output: %s", error->message);
	return g_mapped_file_get_bytes(file);
}

/* Returns the bitcode or NULL, and in *@log what Clang said, to be freed. */
static GBytes *run_clang(GPtrArray *argv, const char *source, char **log)
{
	int output = memfd_create("bitcode", MFD_CLOEXEC), status;
	int errors = memfd_create("log", MFD_CLOEXEC);
	g_autoptr(GBytes) bitcode = NULL, said = NULL;
	g_autoptr(GError) error = NULL;
	GPid clang;

	if (output < 0 || errors < 0)
		fail("cannot make a file for Clang's output: %s", strerror(errno));
	/* If SIGCHLD came ignored, Clang's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	/* The source may be one of this process's descriptors, such as /dev/stdin. */
	if (!g_spawn_async_with_fds(NULL, (char **)argv->pdata, NULL,
				    G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN |
					    G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
				    NULL, NULL, &clang, -1, output, errors, &error))
		fail("%s; install the package clang-16", error->message);
	if (waitpid(clang, &status, 0) < 0)
		fail("cannot wait for Clang: %s", strerror(errno));

	said = take_output(errors);
	*log = g_strndup(g_bytes_get_data(said, NULL) ?: "", g_bytes_get_size(said));
	if (!WIFEXITED(status))
		fail("Clang crashed on '%s':\n%s", source, *log);
	bitcode = take_output(output);
	return WEXITSTATUS(status) ? NULL : g_steal_pointer(&bitcode);
}

/* A pipe cannot be read again. */
static GStrv second_try_options(const char *source, const char *log)
{
	g_autofree char *text = NULL, *options = NULL;

	if (g_file_test(source, G_FILE_TEST_IS_REGULAR) &&
	    g_file_get_contents(source, &text, NULL, NULL))
		options = ferry_second_try_options(text, log);
	return options ? g_strsplit(options, " ", 0) : NULL;
}

GBytes *front_end_run(const struct ferry_target *target, const char *directory, const char *source,
		      const struct build_options *options)
{
	g_autoptr(GPtrArray) argv = command_line(target, directory, source, options);
	g_autofree char *log = NULL, *second_log = NULL;
	GBytes *bitcode = run_clang(argv, source, &log);
	g_auto(GStrv) more = bitcode ? NULL : second_try_options(source, log);

	if (more) {
		/* They go before the source and the NULL. */
		for (char **word = more; *word; word++)
			g_ptr_array_insert(argv, (int)argv->len - 2, g_strdup(*word));
		bitcode = run_clang(argv, source, &second_log);
	}
	fputs(bitcode && second_log ? second_log : log, stderr);
	return bitcode;
}
