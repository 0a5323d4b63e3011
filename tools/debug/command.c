// SPDX-License-Identifier: MIT
/* "ferry debug". gdb runs the program and follows it to its cores; ferry_gdb.py does the rest. */
#include <stdlib.h>

#include "../chip.h"
#include "../ferry.h"
#include "../vm/vm.h"
#include "ferry_debugging.h"

#define SHELL "/bin/sh"

static GPtrArray *gdb_words;

static const struct command_option options[] = { { "gdb-arg", 0, "WORD",
						   "pass one word to gdb; may be given many times",
						   .list = &gdb_words },
						 {} };

static void check_device(void)
{
	const char *backend = getenv("FERRY_BACKEND");

	if (vm_wanted)
		fail_usage("gdb cannot follow a program from a guest to its cores; leave out --vm");
	if (backend && *backend && g_ascii_strcasecmp(backend, "embedded"))
		fail_usage("gdb reaches only the embedded device's cores; unset FERRY_BACKEND");
}

/*
 * gdb cannot start a script, so its file is a shell, which executes the program. gdb's arguments
 * must be the program's alone, since "run ARGUMENTS" replaces them all. So the shell gets the
 * program's name from a wrapper, whose $0 is that name and whose $1 is gdb's file.
 */
static char *wrapper_setting(const char *program)
{
	g_autofree char *script = g_shell_quote("shift; exec " SHELL
						" -c 'exec \"$@\"' sh \"$0\" \"$@\"");
	g_autofree char *name = g_shell_quote(program);

	return g_strdup_printf("set exec-wrapper " SHELL " -c %s %s", script, name);
}

/* Each is the name of its package too. */
static const char *choose_gdb(void)
{
	for (unsigned int i = 0; i < chips.count; i++) {
		if (ferry_chip_isa(&chips.specs[i]))
			return "gdb-multiarch";
	}
	return "gdb";
}

static int debug(char **argv)
{
	const char *gdb_name = choose_gdb();
	g_autofree char *gdb = g_find_program_in_path(gdb_name);
	g_autofree char *program = g_find_program_in_path(argv[0]);
	g_autofree char *script = tree_path(FERRY_GDB_SCRIPT);
	g_autofree char *wrapper = wrapper_setting(argv[0]);
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();

	check_device();
	if (!gdb)
		fail("there is no %s; install the package %s", gdb_name, gdb_name);
	/* That fails as "ferry run" does, and before the user has set any breakpoint. */
	if (!program)
		exec_program(argv);

	setenv(FERRY_DEBUG_VARIABLE, "1", true);
	/* A core that stands at a breakpoint makes no progress. */
	setenv("FERRY_TIMEOUT", "0", true);
	/* PyOpenCL would take binaries from its own cache, which know no variables. */
	setenv("PYOPENCL_NO_CACHE", "1", false);
	present_device();

	g_strv_builder_add_many(words, gdb, "-q", "-ix", script, "-iex", wrapper, NULL);
	for (guint i = 0; gdb_words && i < gdb_words->len; i++)
		g_strv_builder_add(words, gdb_words->pdata[i]);
	g_strv_builder_add_many(words, "--args", SHELL, NULL);
	g_strv_builder_addv(words, (const char **)argv + 1);
	exec_program(g_strv_builder_end(words));
}

const struct command debug_command = {
	.name = "debug",
	.usage = "[OPTIONS] [--gdb-arg WORD]... -- PROGRAM [ARGUMENT]...",
	.summary = "run a program under gdb, which can stop in its kernels",
	.options = options,
	.run = debug,
};
