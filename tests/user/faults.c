// SPDX-License-Identifier: MIT
/* Each fault, and the watchdog, fails one context while a second keeps working. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fixture.h"

#define WILD_ADDRESS 0x1230

static const struct fault {
	const char *name;
	uint64_t entry;
	struct test_args args;
	int error;
	uint32_t cause;
	const char *words;
} faults[] = {
	{ "an endless kernel", TEST_ENTRY_SPIN, {}, -ETIMEDOUT, FERRY_CAUSE_KILLED, "timed out" },
	{ "a wild store",
	  TEST_ENTRY_WILD_STORE,
	  { .out = WILD_ADDRESS },
	  -EIO,
	  FERRY_CAUSE_CORE_ACCESS,
	  "at 0x1230" },
	{ "a stack overflow",
	  TEST_ENTRY_STACK_OVERFLOW,
	  {},
	  -EIO,
	  FERRY_CAUSE_STACK_OVERFLOW,
	  "stack overflow" },
	{ "a bad descriptor",
	  TEST_ENTRY_BAD_DESCRIPTOR,
	  {},
	  -EIO,
	  FERRY_CAUSE_BAD_DESCRIPTOR,
	  "descriptor" },
	{ "a system call",
	  TEST_ENTRY_SYSTEM_CALL,
	  { .n = SYS_getppid },
	  -EIO,
	  FERRY_CAUSE_SYSTEM_CALL,
	  "system call" },
	{ "a trap", TEST_ENTRY_TRAP, {}, -EIO, FERRY_CAUSE_ILLEGAL_INSTRUCTION, "illegal" },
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

static void test_fault(const struct fault *wanted)
{
	accel_event guilty = NULL, later = NULL;
	struct accel_buffer *buffer;
	struct accel_queue *other;
	struct accel_fault fault;
	struct gate gate;
	struct rig rig;
	int turns;

	rig_open(&rig, 0);
	other = rig_queue(&rig);
	gate_close(&gate, &rig);
	must(rig_launch(&rig, wanted->entry, 1, wanted->args, &guilty));
	must(accel_queue_depend(other, 1, &guilty));
	must(accel_async_marker(other, &later));
	gate_open(&gate);

	tap_eq(accel_wait_group_events(1, &later), -ECANCELED, "%s cancels later jobs",
	       wanted->name);
	if (!tap_ok(strstr(accel_last_error(), "kernel 'test'") &&
			    strstr(accel_last_error(), wanted->words),
		    "the message names the kernel and the cause"))
		tap_diag("%s", accel_last_error());
	tap_eq(accel_wait_group_events(1, &guilty), wanted->error, "its own event has the error");
	must(accel_context_get_fault(rig.context, &fault, sizeof(fault)));
	tap_ok(fault.error == wanted->error && fault.cause == wanted->cause && fault.guilty &&
		       (!wanted->args.out || fault.address == wanted->args.out),
	       "the query gives the cause and the address");
	tap_ok(accel_async_marker(other, NULL) == -ECANCELED &&
		       accel_buffer_create(rig.context, 1, 0, &buffer) == -ECANCELED,
	       "the context starts nothing more");
	accel_queue_destroy(other);
	rig_close(&rig);

	for (turns = right_turns + wrong_turns; right_turns + wrong_turns < turns + 2;)
		usleep(1000);
}

static void test_progress(void)
{
	struct test_args args = { .n = 1000000 };
	uint64_t start = 0, end = 0, groups = 64;
	struct accel_buffer *count;
	struct accel_fault fault;
	struct rig rig;
	int error = 0;

	rig_open(&rig, 0);
	tap_require(rig.info.timeout_ms);
	count = rig_buffer(&rig, sizeof(uint32_t), 0);
	args.out = accel_buffer_address(count);
	while (!error && end - start < rig.info.timeout_ms * MS * 3 / 2) {
		accel_event event = NULL;

		if (end)
			groups = 1 + groups * 2 * rig.info.timeout_ms * MS / (end - start);
		must(rig_launch(&rig, TEST_ENTRY_DELAY, groups, args, &event));
		error = accel_wait_all(1, &event, ACCEL_FOREVER) ?:
				accel_event_get_times(event, &start, &end);
		accel_event_release(event);
	}
	tap_eq(error, 0, "a new context works, and the watchdog spares a long job that progresses");
	must(accel_context_get_fault(rig.context, &fault, sizeof(fault)));
	tap_ok(!fault.error && !fault.message[0], "a healthy context has no fault");
	accel_buffer_destroy(count);
	rig_close(&rig);
}

int main(void)
{
	struct rig healthy;
	pthread_t thread;

	rig_open(&healthy, 0);
	tap_require(!pthread_create(&thread, NULL, bystander, &healthy));
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		test_fault(&faults[i]);
	test_progress();
	stop = true;
	pthread_join(thread, NULL);
	tap_ok(right_turns && !wrong_turns, "a second context got %d right results meanwhile",
	       right_turns);
	rig_close(&healthy);
	return tap_done();
}
