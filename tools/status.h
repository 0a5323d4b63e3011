/* SPDX-License-Identifier: MIT */
#ifndef FERRY_STATUS_H
#define FERRY_STATUS_H

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The exit statuses that are not the program's own. The last three are those of env(1). */
enum {
	STATUS_BAD_SOURCE = 1,
	STATUS_USAGE = 2,
	STATUS_FAILED = 125,
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
};

/* Become the program, or say why not and exit as a shell would. */
static inline __attribute__((noreturn)) void exec_program(char **argv)
{
	int error;

	execvp(argv[0], argv);
	error = errno;
	dprintf(STDERR_FILENO, "ferry: cannot run '%s': %s%s\n", argv[0], strerror(error),
		error == ENOENT && !strchr(argv[0], '/') ?
			"; it is not on PATH, so give its path, such as ./program" :
			"");
	_exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

#endif /* FERRY_STATUS_H */
