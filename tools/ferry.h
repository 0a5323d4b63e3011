/* SPDX-License-Identifier: MIT */
#ifndef FERRY_TOOL_H
#define FERRY_TOOL_H

#include <stdbool.h>

#include <glib.h>

#include "status.h"

/**
 * struct command_option - One option. Exactly one of @variable, @flag, @text and @list is set.
 * @name: Its long name, without the dashes. A table ends with an entry that has none.
 * @letter: Its short name, or 0.
 * @argument: What --help calls its value, or NULL if it takes none.
 * @help: One line.
 * @variable: The libaccel setting that takes its value, or 1 if it has none.
 * @flag: Becomes true.
 * @text: Takes its last value.
 * @list: Takes each of its values. It stays NULL if there is none.
 */
struct command_option {
	const char *name;
	char letter;
	const char *argument;
	const char *help;
	const char *variable;
	bool *flag;
	const char **text;
	GPtrArray **list;
};

/**
 * struct command - A subcommand.
 * @name: The word after "ferry".
 * @usage: What follows that word.
 * @summary: One line.
 * @options: Further options, or NULL.
 * @run: Does the work, given the program and its arguments, and returns the exit status.
 * @no_program: It takes no program. Otherwise it needs one.
 * @source: If set, it takes the one file that stands among the options. Such a command uses no
 *	device, so it lacks the device's and the guest's options, and @run gets what follows "--".
 */
struct command {
	const char *name;
	const char *usage;
	const char *summary;
	const struct command_option *options;
	int (*run)(char **argv);
	bool no_program;
	const char **source;
};

extern const struct command run_command;
extern const struct command check_command;
extern const struct command debug_command;
extern const struct command trace_command;
extern const struct command compile_command;
extern const struct command info_command;

/* Apply the options in argv, whose first word is the command's name. Return what follows them. */
char **options_parse(const struct command *command, int argc, char **argv);
void options_print_common(void);

/* Print "ferry: " and a line on standard error, and exit with STATUS_FAILED or STATUS_USAGE. */
G_NORETURN void fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
G_NORETURN void fail_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The path of a file in the tree that this command is part of, such as "lib/ferry". */
char *tree_path(const char *relative);

/* Set the environment so that a program finds the device. */
void present_device(void);

/*
 * Run a program as a child with the device present, in a guest if --vm was given, and return its
 * wait status. It gets this process's environment, directory, streams and signals.
 */
int program_run(char **argv);

/* Have @hook called at exit(), and also when program_exit() ends this process by a signal. */
void program_at_exit(void (*hook)(void));

/* End this process as one with this wait status ended. */
G_NORETURN void program_exit(int status);

#endif /* FERRY_TOOL_H */
