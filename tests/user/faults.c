// SPDX-License-Identifier: MIT
/*
 * The rules of failure, as one table that the driver and the embedded back end must both obey.
 * scenario.h says which jobs surround each scenario's launch. Meanwhile a bystander, in a context
 * of its own, must keep getting right results.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "ferry_core.h"
#include "scenario.h"

#define WILD_ADDRESS 0x1230

enum verdict {
	SUCCEEDS,
	FAULTS,
	HANGS,
	IS_SKIPPED,
};

#define LOST (-ECANCELED)

/* clang-format off */
static const struct rule {
	/* How each job ends, in the order of enum role. */
	int errors[ROLES];
	/* What accel_context_get_fault() gives, and what each later call returns. */
	int context;
	int later;
} rules[] = {
	[SUCCEEDS]   = { { 0,          0,    0,    0,    0,    0, 0    }, 0,          0 },
	[FAULTS]     = { { -EIO,       LOST, LOST, LOST, LOST, 0, LOST }, -EIO,       LOST },
	[HANGS]      = { { -ETIMEDOUT, LOST, LOST, LOST, LOST, 0, LOST }, -ETIMEDOUT, LOST },
	[IS_SKIPPED] = { { LOST,       0,    LOST, 0,    LOST, 0, LOST }, 0,          0 },
};

static const struct row {
	const char *name;
	struct scenario scenario;
	enum verdict verdict;
	uint32_t cause;
	/* What the message of the failed dependant holds. */
	const char *words;
} table[] = {
	{ "a wild store",
	  { .entry = TEST_ENTRY_WILD_STORE, .args.out = WILD_ADDRESS },
	  FAULTS, FERRY_CAUSE_CORE_ACCESS, "kernel 'test' failed: invalid memory access at 0x1230" },
	{ "a stack overflow",
	  { .entry = TEST_ENTRY_STACK_OVERFLOW },
	  FAULTS, FERRY_CAUSE_STACK_OVERFLOW, "kernel 'test' failed: stack overflow" },
	{ "a bad descriptor",
	  { .entry = TEST_ENTRY_BAD_DESCRIPTOR },
	  FAULTS, FERRY_CAUSE_BAD_DESCRIPTOR, "kernel 'test' failed: invalid descriptor" },
	{ "a system call",
	  { .entry = TEST_ENTRY_SYSTEM_CALL, .args.n = TEST_SYS_GETPPID },
	  FAULTS, FERRY_CAUSE_SYSTEM_CALL, "kernel 'test' failed: forbidden system call" },
	{ "a trap",
	  { .entry = TEST_ENTRY_TRAP },
	  FAULTS, FERRY_CAUSE_ILLEGAL_INSTRUCTION, "kernel 'test' failed: illegal instruction" },
	{ "a divergent barrier",
	  { .entry = TEST_ENTRY_DIVERGE, .items = 2 },
	  FAULTS, FERRY_CAUSE_DIVERGENT_BARRIER, "kernel 'test' failed: barrier" },
	{ "an entry outside the image",
	  { .entry = sizeof(test_image) + MIB },
	  FAULTS, FERRY_CAUSE_BAD_IMAGE, "kernel 'test' failed: invalid kernel image" },
	{ "too large a stack",
	  { .entry = TEST_ENTRY_EMPTY, .stack_bytes = FERRY_MAX_STACK_BYTES + 1ULL },
	  FAULTS, FERRY_CAUSE_BAD_LAUNCH, "kernel 'test' failed: launch needs more" },
	{ "a kernel that ends its cores",
	  { .entry = TEST_ENTRY_SYSTEM_CALL, .args.n = TEST_SYS_EXIT_GROUP },
	  FAULTS, FERRY_CAUSE_CORE_LOST, "kernel 'test' failed: cores lost" },

	{ "a hang",
	  { .entry = TEST_ENTRY_AWAIT },
	  HANGS, FERRY_CAUSE_KILLED, "kernel 'test' timed out" },
	/* The others outwait the timeout too: for their turn, for an event, or for the cores. */
	{ "slow progress",
	  { .entry = TEST_ENTRY_DELAY, .slow = true },
	  SUCCEEDS, FERRY_CAUSE_NONE, NULL },

	{ "a dependency that faults",
	  { .entry = TEST_ENTRY_DELAY, .needs = NEEDS_FAULTING_JOB },
	  IS_SKIPPED, FERRY_CAUSE_NONE, "an event that it depends on failed" },
	{ "a dependency whose process dies",
	  { .entry = TEST_ENTRY_DELAY, .needs = NEEDS_KILLED_PROCESS },
	  IS_SKIPPED, FERRY_CAUSE_NONE, "an event that it depends on failed" },

	{ "a release during a hang",
	  { .entry = TEST_ENTRY_AWAIT, .released = true },
	  HANGS, FERRY_CAUSE_KILLED, "a job of a released queue failed" },
	{ "a release during progress",
	  { .entry = TEST_ENTRY_DELAY, .slow = true, .released = true },
	  SUCCEEDS, FERRY_CAUSE_NONE, NULL },
};

/* clang-format on */

static const char *const role_names[ROLES] = {
	[SUBJECT] = "the job itself",
	[SUCCESSOR] = "the next job of its queue",
	[DEPENDANT] = "a dependant in its context",
	[RIVAL] = "an unrelated launch in its context",
	[NEIGHBOUR] = "a dependant in another context",
	[NEIGHBOUR_SUCCESSOR] = "the next job of that one's queue",
	[NEIGHBOUR_DEPENDANT] = "that one's own dependant",
};

static const char *const call_names[LATER_CALLS] = {
	[LATER_MARKER] = "marker", [LATER_FILL] = "fill",   [LATER_BUFFER] = "buffer",
	[LATER_QUEUE] = "queue",   [LATER_IMAGE] = "image",
};

static atomic_int right_turns, wrong_turns;
static atomic_bool stop;

static void *bystander(void *rig)
{
	while (!stop) {
		atomic_fetch_add(rig_works(rig) ? &right_turns : &wrong_turns, 1);
		usleep(5000);
	}
	return NULL;
}

/* Wait until the bystander has begun and ended a turn. Return: Whether all so far were right. */
static bool bystander_is_well(void)
{
	for (int turns = right_turns + wrong_turns; right_turns + wrong_turns < turns + 2;)
		usleep(1000);
	return !wrong_turns;
}

static void check_jobs(const struct row *row, const struct outcome *got)
{
	for (int role = 0; role < ROLES; role++) {
		int error = rules[row->verdict].errors[role];

		if (!tap_ok(got->errors[role] == error &&
				    (role == SUBJECT || got->ran[role] == !error),
			    "%s: %s ends with %s", row->name, role_names[role],
			    error ? strerrorname_np(-error) : "success"))
			tap_diag("got %d, and it %s", got->errors[role],
				 got->ran[role] ? "left a mark" : "left no mark");
	}
	if (row->words && !tap_ok(strstr(got->message, row->words), "%s: the message", row->name))
		tap_diag("%s", got->message);
}

static void check_contexts(const struct row *row, const struct outcome *got)
{
	const struct rule *rule = &rules[row->verdict];
	const struct accel_fault *fault = &got->fault;
	uint64_t address = row->scenario.args.out;

	if (!tap_ok(fault->error == rule->context && fault->cause == row->cause &&
			    fault->guilty == !!rule->context &&
			    !!strstr(fault->message, "kernel 'test'") == !!rule->context &&
			    (!address || fault->address == address),
		    "%s: the context's state", row->name))
		tap_diag("error %d, cause %u, guilty %u: %s", fault->error, fault->cause,
			 fault->guilty, fault->message);
	for (int call = 0; call < LATER_CALLS; call++)
		tap_eq(got->later[call], rule->later, "%s: a later %s", row->name,
		       call_names[call]);
	tap_ok(!got->neighbour_fault.error && !got->neighbour_fault.message[0],
	       "%s: the other context stays healthy", row->name);
	tap_ok(bystander_is_well(), "%s: the bystander gets right results", row->name);
}

int main(int argc, char **argv)
{
	struct rig healthy;
	pthread_t thread;

	if (argc > 1)
		return scenario_victim();
	rig_open(&healthy, 0);
	tap_require(!pthread_create(&thread, NULL, bystander, &healthy));
	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		struct outcome got = scenario_play(&table[i].scenario);

		check_jobs(&table[i], &got);
		check_contexts(&table[i], &got);
	}
	stop = true;
	pthread_join(thread, NULL);
	rig_close(&healthy);
	return tap_done();
}
