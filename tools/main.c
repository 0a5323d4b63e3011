// SPDX-License-Identifier: MIT
/* The ferry command: picks a subcommand. */
#include <fcntl.h>
#include <stdlib.h>

#include "ferry.h"

static const struct command *const commands[] = {
	&run_command,	&check_command,	  &debug_command,
	&trace_command, &compile_command, &info_command,
};

char *tree_path(const char *relative)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *path = NULL;

	if (!self)
		fail("cannot find its own files; mount /proc");
	path = g_build_filename(self, "../..", relative, NULL);
	return g_canonicalize_filename(path, NULL);
}

static void print_help(void)
{
	puts("Usage: ferry COMMAND [OPTIONS] [-- PROGRAM [ARGUMENT]...]\n\nCommands:");
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		printf("  %-9s%s\n", commands[i]->name, commands[i]->summary);
	options_print_common();
	puts("\n\"ferry COMMAND --help\" adds a command's own options.");
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (!strcmp(name, commands[i]->name))
			return commands[i];
	}
	if (name[0] == '-')
		fail_usage(
			"the command comes before '%s', as in \"ferry run [OPTIONS] -- PROGRAM\"",
			name);
	fail_usage("unknown command '%s'; \"ferry --help\" lists the commands", name);
}

/* A file that is opened later must not take the number of a closed standard stream. */
static void fill_standard_streams(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

static int dispatch(int argc, char **argv)
{
	const struct command *command;
	char **program;

	if (argc < 2)
		fail_usage("no command; try \"ferry run -- PROGRAM\" or \"ferry --help\"");
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		print_help();
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[1], "--version")) {
		puts("ferry " FERRY_VERSION);
		return EXIT_SUCCESS;
	}

	command = find_command(argv[1]);
	program = options_parse(command, argc - 1, argv + 1);
	if (command->source)
		return command->run(program);
	if (command->no_program && *program)
		fail_usage("%s takes no program, but got '%s'; the form is \"ferry %s %s\"",
			   command->name, *program, command->name, command->usage);
	if (!command->no_program && !*program)
		fail_usage("no program to run; the form is \"ferry %s %s\"", command->name,
			   command->usage);
	return command->run(program);
}

int main(int argc, char **argv)
{
	int status;

	fill_standard_streams();
	status = dispatch(argc, argv);
	if (fflush(stdout))
		fail("cannot write to standard output: %s", strerror(errno));
	return status;
}
