// SPDX-License-Identifier: MIT
/* "ferry run", and how every command runs its program. */
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "child.h"
#include "chip.h"
#include "ferry.h"
#include "ferry_device_type.h"
#include "vm/vm.h"

void present_device(void)
{
	g_autofree char *driver = tree_path(FERRY_ICD_LIBRARY);
	const char *backend = getenv("FERRY_BACKEND");

	/* A back end that the user has named stays: that is how a real device is traced. */
	if (vm_wanted)
		setenv("FERRY_BACKEND", "drm", true);
	else if (!backend || !*backend)
		setenv("FERRY_BACKEND", "embedded", true);
	chips_extend_timeout();
	setenv("OCL_ICD_VENDORS", driver, true);
	/* The program sees no other platform, so asking for another type leaves it with nothing. */
	setenv(FERRY_TYPE_NOTICE_VARIABLE, "1", false);
}

static int run_child(char **argv)
{
	sigset_t signals, before;
	siginfo_t info;
	int status;
	pid_t pid;

	child_signals(&signals);
	sigaddset(&signals, SIGCHLD);
	pthread_sigmask(SIG_BLOCK, &signals, &before);
	pid = child_fork(&before);
	if (!pid)
		exec_program(argv);

	while (!waitpid(pid, &status, WNOHANG)) {
		/* What the terminal sends has reached the child already. */
		if (sigwaitinfo(&signals, &info) > 0 && info.si_signo != SIGCHLD &&
		    info.si_code != SI_KERNEL)
			kill(pid, info.si_signo);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return status;
}

int program_run(char **argv)
{
	present_device();
	return vm_wanted ? vm_run(argv) : run_child(argv);
}

static void (*exit_hook)(void);

void program_at_exit(void (*hook)(void))
{
	exit_hook = hook;
	atexit(hook);
}

void program_exit(int status)
{
	sigset_t signals;

	if (WIFEXITED(status))
		exit(WEXITSTATUS(status));

	if (exit_hook)
		exit_hook();
	fflush(NULL);
	/* A core file of this process would pass for the program's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&signals);
	pthread_sigmask(SIG_SETMASK, &signals, NULL);
	raise(WTERMSIG(status));
	exit(STATUS_FAILED);
}

static int run(char **argv)
{
	if (vm_wanted)
		program_exit(program_run(argv));
	present_device();
	exec_program(argv);
}

const struct command run_command = {
	.name = "run",
	.usage = "[OPTIONS] -- PROGRAM [ARGUMENT]...",
	.summary = "run a program with the device present",
	.run = run,
};
