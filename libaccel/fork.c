// SPDX-License-Identifier: MIT
#include <pthread.h>

#include "fork.h"

unsigned int fork_generation;

static void count_fork(void)
{
	fork_generation++;
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, count_fork);
}
