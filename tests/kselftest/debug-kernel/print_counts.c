// SPDX-License-Identifier: MIT
/*
 * Usage: kselftest-print-counts PROGRAM
 *
 * Run a program, and then print each file of gcov's line counts as "counts NAME HEX". This gets
 * them out of a guest that has been suspended, which can no longer reach the host's files.
 */
#include <ftw.h>
#include <stdio.h>
#include <string.h>

#include "../machine.h"

#define OPEN_DIRECTORIES 16

static int print_file(const char *path, const struct stat *status, int type, struct FTW *place)
{
	const char *suffix = strrchr(path, '.');
	FILE *file;
	int byte;

	if (type != FTW_F || !suffix || strcmp(suffix, ".gcda"))
		return 0;
	file = fopen(path, "re");
	must(file);
	printf("counts %s ", basename(path));
	while ((byte = getc(file)) != EOF)
		printf("%02x", byte);
	putchar('\n');
	return fclose(file);
}

int main(int argc, char **argv)
{
	pid_t child;
	int status;

	must(argc > 1);
	child = fork();
	if (!child)
		_exit(execv(argv[1], argv + 1));
	status = exit_status(child);
	must(!nftw("/sys/kernel/debug/gcov", print_file, OPEN_DIRECTORIES, FTW_PHYS));
	return status;
}
