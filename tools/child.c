// SPDX-License-Identifier: MIT
/* Children that do not outlive the command. */
#include <sys/prctl.h>

#include "child.h"
#include "ferry.h"

void child_signals(sigset_t *signals)
{
	static const int passed[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
	struct sigaction action;

	sigemptyset(signals);
	for (size_t i = 0; i < G_N_ELEMENTS(passed); i++) {
		if (!sigaction(passed[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(signals, passed[i]);
	}
}

pid_t child_fork(const sigset_t *mask)
{
	pid_t parent = getpid();
	pid_t pid;

	/* If SIGCHLD came ignored, the child's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	pid = fork();
	if (pid < 0)
		fail("cannot start a process: %s", strerror(errno));
	if (pid)
		return pid;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(STATUS_FAILED);
	pthread_sigmask(SIG_SETMASK, mask, NULL);
	return 0;
}
