/* SPDX-License-Identifier: MIT */
#ifndef DRIVER_FUZZ_WORKER_H
#define DRIVER_FUZZ_WORKER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define MOST_PROCESSES 16
#define MOST_THREADS 16

/* All that decides a round. */
struct round {
	uint64_t seed;
	unsigned int processes;
	unsigned int threads;
	/* Of each thread. */
	unsigned int steps;
	bool faults;
};

/* Before the first fork: make the counters that worker_progress() reads. */
void workers_create(void);
/* A number that changes with each step that the process ends. */
unsigned int worker_progress(unsigned int process);
/* Fork one of the round's processes. It exits with 0 once its threads have taken their steps. */
pid_t worker_start(const struct round *round, unsigned int process);

#endif /* DRIVER_FUZZ_WORKER_H */
