/* SPDX-License-Identifier: MIT */
#ifndef FERRY_CHILD_H
#define FERRY_CHILD_H

#include <signal.h>
#include <sys/types.h>

/* The signals that are passed on to the program: those for it that are not being ignored. */
void child_signals(sigset_t *signals);

/* fork() a child that has this signal mask, and dies with the calling thread. */
pid_t child_fork(const sigset_t *mask);

#endif /* FERRY_CHILD_H */
