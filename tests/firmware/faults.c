// SPDX-License-Identifier: MIT
/* Each fault is reported with its cause and address, and the sandbox holds. */
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/wait.h>

#include "damage.h"
#include "ferry_cause.h"
#include "rig.h"
#include "tap.h"

#define ANY_ADDRESS UINT64_MAX

static const struct ferry_chip_info two_cores = { .cores = 2 };

struct fault {
	const char *name;
	__u64 entry;
	struct test_args args;
	__u32 cause;
	__u64 address;
	__u64 stack_bytes;
};

/* clang-format off */
static const struct fault in_both_modes[] = {
	{ "a store near NULL", TEST_ENTRY_WILD_STORE, { .out = 64 }, FERRY_CAUSE_CORE_ACCESS, 64, 0 },
	{ "a store past device memory", TEST_ENTRY_WILD_STORE,
	  { .out = RIG_WINDOW + RIG_MEMORY_BYTES }, FERRY_CAUSE_CORE_ACCESS,
	  RIG_WINDOW + RIG_MEMORY_BYTES, 0 },
	{ "endless recursion", TEST_ENTRY_STACK_OVERFLOW, { 0 }, FERRY_CAUSE_STACK_OVERFLOW,
	  ANY_ADDRESS, 0 },
	{ "an undeclared array", TEST_ENTRY_PRIVATE, { 0 }, FERRY_CAUSE_STACK_OVERFLOW, ANY_ADDRESS, 0 },
	{ "too large a stack", TEST_ENTRY_EMPTY, { 0 }, FERRY_CAUSE_BAD_LAUNCH, 0,
	  FERRY_MAX_STACK_BYTES + 1 },
	{ "a trap", TEST_ENTRY_TRAP, { 0 }, FERRY_CAUSE_ILLEGAL_INSTRUCTION, ANY_ADDRESS, 0 },
	{ "a wrapping copy", TEST_ENTRY_BAD_DESCRIPTOR, { 0 }, FERRY_CAUSE_BAD_DESCRIPTOR,
	  UINT64_MAX - 7, 0 },
	{ "a copy past the scratchpad", TEST_ENTRY_COPY_LOOP,
	  { .a = RIG_WINDOW, .n = 1, .m = RIG_SCRATCHPAD_BYTES + 1 }, FERRY_CAUSE_BAD_DESCRIPTOR,
	  ANY_ADDRESS, 0 },
	{ "a copy past device memory", TEST_ENTRY_COPY_LOOP,
	  { .a = RIG_WINDOW + RIG_MEMORY_BYTES, .n = 1, .m = 1 }, FERRY_CAUSE_CORE_ACCESS,
	  RIG_WINDOW + RIG_MEMORY_BYTES, 0 },
	{ "an entry outside the code", 0, { 0 }, FERRY_CAUSE_BAD_IMAGE, RIG_WINDOW, 0 },
};

static const struct fault divergent[] = {
	{ "the first work-item's return", TEST_ENTRY_DIVERGE, { .n = 0 },
	  FERRY_CAUSE_DIVERGENT_BARRIER, 0, 0 },
	{ "the last work-item's return", TEST_ENTRY_DIVERGE, { .n = 7 },
	  FERRY_CAUSE_DIVERGENT_BARRIER, 0, 0 },
	{ "another barrier", TEST_ENTRY_DIVERGE, { .n = 3, .m = 1 },
	  FERRY_CAUSE_DIVERGENT_BARRIER, 0, 0 },
};
/* clang-format on */

static void expect_fault(const struct fault *fault, __u32 flags)
{
	struct ferry_launch launch;
	struct rig rig;
	__u32 cause;

	rig_start(&rig, two_cores);
	launch = rig_launch(&rig, fault->entry, 4, 8, flags);
	launch.stack_bytes = fault->stack_bytes;
	cause = rig_run(&rig, launch, fault->args);
	if (!tap_ok(cause == fault->cause && (fault->address == ANY_ADDRESS ||
					      rig.mailbox->address == fault->address),
		    "%s%s: %s", fault->name, flags ? " in SPMD mode" : "",
		    ferry_cause_name(fault->cause)))
		tap_diag("got %s at %#llx", ferry_cause_name(cause), rig.mailbox->address);
	rig_stop(&rig);
}

/* The arguments are null, so these would do nothing even if they were let through. */
static void test_system_calls(void)
{
	static const struct {
		const char *name;
		__u64 number;
		__u64 second;
	} calls[] = {
		{ "getpid", SYS_getpid, 0 },
		{ "open", SYS_open, 0 },
		{ "write", SYS_write, 0 },
		{ "mmap", SYS_mmap, 0 },
		{ "execve", SYS_execve, 0 },
		{ "prctl", SYS_prctl, 0 },
		{ "rt_sigaction", SYS_rt_sigaction, 0 },
		{ "futex with FUTEX_LOCK_PI", SYS_futex, FUTEX_LOCK_PI },
		{ "madvise with MADV_NORMAL", SYS_madvise, 0 },
		{ "sched_yield of the x32 ABI", __X32_SYSCALL_BIT | SYS_sched_yield, 0 },
	};

	for (size_t i = 0; i < sizeof(calls) / sizeof(calls[0]); i++) {
		const struct fault fault = {
			.name = calls[i].name,
			.entry = TEST_ENTRY_SYSTEM_CALL,
			.args = { .n = calls[i].number, .b = calls[i].second },
			.cause = FERRY_CAUSE_SYSTEM_CALL,
			.address = ANY_ADDRESS,
		};

		expect_fault(&fault, 0);
	}
}

static void test_bad_images(void)
{
	const char *name = "";

	for (int which = 0; name; which++) {
		struct ferry_launch launch;
		struct rig rig;
		void *image;

		rig_start(&rig, two_cores);
		image = memcpy(rig_alloc(&rig, sizeof(test_image)), test_image, sizeof(test_image));
		launch = rig_launch(&rig, TEST_ENTRY_EMPTY, 1, 1, 0);
		launch.image.address = address_of(image);
		name = damage_image(which, image, &launch.image.size).name;
		tap_eq(rig_run(&rig, launch, (struct test_args){ 0 }),
		       name ? FERRY_CAUSE_BAD_IMAGE : 0, "an image with %s is %s",
		       name ?: "no damage", name ? "refused" : "loaded");
		rig_stop(&rig);
	}
}

static void start_and_run(struct rig *rig)
{
	rig_start(rig, two_cores);
	tap_require(
		!rig_run(rig, rig_launch(rig, TEST_ENTRY_EMPTY, 2, 1, 0), (struct test_args){ 0 }));
}

static void test_process(void)
{
	char pattern[64];
	glob_t found;
	struct rig rig;

	start_and_run(&rig);
	snprintf(pattern, sizeof(pattern), "/proc/%d/fd/*", rig.pid);
	tap_eq(glob(pattern, GLOB_ERR, NULL, &found), GLOB_NOMATCH, "the cores hold no descriptor");
	globfree(&found);

	kill(rig.pid, SIGINT);
	tap_eq(rig_run(&rig, rig_launch(&rig, TEST_ENTRY_EMPTY, 2, 1, 0), (struct test_args){ 0 }),
	       0, "they leave a terminal's signals to their parent");
	rig_stop(&rig);
}

static void test_death_with_parent(void)
{
	struct pollfd firmware = { .events = POLLIN };
	pid_t parent, pid;
	int channel[2];

	tap_require(!pipe(channel));
	parent = fork();
	if (!parent) {
		struct ferry_launch launch;
		struct rig rig;

		start_and_run(&rig);
		launch = rig_launch(&rig, TEST_ENTRY_SPIN, 1, 1, 0);
		rig_post(&rig, &launch, (struct test_args){ 0 });
		tap_require(write(channel[1], &rig.pid, sizeof(rig.pid)) == sizeof(rig.pid));
		rig_wait(&rig);
		_exit(EXIT_FAILURE);
	}

	close(channel[1]);
	tap_require(parent > 0 && read(channel[0], &pid, sizeof(pid)) == sizeof(pid));
	firmware.fd = pidfd_open(pid, 0);
	kill(parent, SIGKILL);
	waitpid(parent, NULL, 0);
	tap_eq(poll(&firmware, 1, 30000), 1, "an endless kernel dies with the parent");
}

int main(void)
{
	for (size_t i = 0; i < sizeof(in_both_modes) / sizeof(in_both_modes[0]); i++) {
		expect_fault(&in_both_modes[i], 0);
		expect_fault(&in_both_modes[i], FERRY_LAUNCH_SPMD);
	}
	for (size_t i = 0; i < sizeof(divergent) / sizeof(divergent[0]); i++)
		expect_fault(&divergent[i], FERRY_LAUNCH_SPMD);
	test_system_calls();
	test_bad_images();
	test_process();
	test_death_with_parent();
	return tap_done();
}
