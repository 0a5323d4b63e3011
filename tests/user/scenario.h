/* SPDX-License-Identifier: MIT */
/* Plays a failure scenario: one launch, with other jobs around it. faults.c has the table. */
#ifndef USER_SCENARIO_H
#define USER_SCENARIO_H

#include "fixture.h"

/* The jobs of every scenario. All but the rival are given to their queues before any starts. */
enum role {
	/* The launch that the scenario describes. */
	SUBJECT,
	/* The job after it in its queue. */
	SUCCESSOR,
	/* A job in another queue of its context, which depends on it. */
	DEPENDANT,
	/* An unrelated launch in a third queue, which wants the cores once the subject has them. */
	RIVAL,
	/* A job of another context, which depends on the subject. */
	NEIGHBOUR,
	/* The job after that one in its queue. */
	NEIGHBOUR_SUCCESSOR,
	/* A job in another queue of that context, which depends on the neighbour. */
	NEIGHBOUR_DEPENDANT,
	ROLES
};

/* What is tried in the subject's context when all those jobs have ended. */
enum later_call {
	LATER_MARKER,
	LATER_FILL,
	LATER_BUFFER,
	LATER_QUEUE,
	LATER_IMAGE,
	LATER_CALLS
};

/* What the subject itself depends on. */
enum prerequisite {
	NEEDS_NOTHING,
	/* A job of a third context, which faults. */
	NEEDS_FAULTING_JOB,
	/* A job of another process, which is killed while the job runs. */
	NEEDS_KILLED_PROCESS,
};

struct scenario {
	uint64_t entry;
	/* AWAIT and DELAY are given their addresses, and AWAIT then never ends. */
	struct test_args args;
	uint64_t stack_bytes;
	/* If not 0, the launch is SPMD, with this many work-items. */
	uint32_t items;
	enum prerequisite needs;
	/* It gets so many groups that it runs for longer than the watchdog's timeout. */
	bool slow;
	/* The image and the context's queues are released while their jobs are in flight. */
	bool released;
};

struct outcome {
	int errors[ROLES];
	/* Whether each job but the subject has left its mark in memory. */
	bool ran[ROLES];
	/* What accel_last_error() said after a wait for the dependant failed. */
	char message[2 * ACCEL_MESSAGE_SIZE];
	struct accel_fault fault;
	struct accel_fault neighbour_fault;
	int later[LATER_CALLS];
	/* How long the subject ran, or 0. */
	uint64_t run_ns;
};

struct outcome scenario_play(const struct scenario *scenario);
/* The process that NEEDS_KILLED_PROCESS starts: this program again, with any argument. */
int scenario_victim(void);

#endif /* USER_SCENARIO_H */
