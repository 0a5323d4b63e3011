// SPDX-License-Identifier: MIT
#include "rig.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "tap.h"

#define PATIENCE_S 60

const char *rig_firmware = "../lib/ferry/ferry-firmware";

static char *const window = (char *)RIG_WINDOW; /* NOLINT(performance-no-int-to-ptr) */

/* The descriptor is above those that the firmware gets, so that none is overwritten. */
static int make_memory(size_t bytes)
{
	int fd = memfd_create("rig", MFD_CLOEXEC);
	int high = fcntl(fd, F_DUPFD_CLOEXEC, FERRY_FD_MEMORY + 1);

	tap_require(high >= 0 && !ftruncate(high, (off_t)bytes));
	close(fd);
	return high;
}

static pid_t spawn_firmware(int mailbox, int memory)
{
	char self[PATH_MAX], *argv[] = { NULL, NULL };
	posix_spawn_file_actions_t actions;
	pid_t pid;

	tap_require(realpath("/proc/self/exe", self));
	tap_require(asprintf(&argv[0], "%s/%s", dirname(self), rig_firmware) > 0);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, mailbox, FERRY_FD_MAILBOX);
	posix_spawn_file_actions_adddup2(&actions, memory, FERRY_FD_MEMORY);
	tap_require(!posix_spawn(&pid, argv[0], &actions, NULL, argv, argv + 1));
	posix_spawn_file_actions_destroy(&actions);
	free(argv[0]);
	return pid;
}

void rig_start(struct rig *rig, struct ferry_chip_info config)
{
	int mailbox = make_memory(sizeof(*rig->mailbox)), memory = make_memory(RIG_MEMORY_BYTES);

	*rig = (struct rig){ 0 };
	rig->mailbox = mmap(NULL, sizeof(*rig->mailbox), PROT_READ | PROT_WRITE, MAP_SHARED,
			    mailbox, 0);
	tap_require(rig->mailbox != MAP_FAILED);
	tap_require(mmap(window, RIG_MEMORY_BYTES, PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_FIXED_NOREPLACE, memory, 0) == window);

	config.device_window = RIG_WINDOW;
	config.device_window_bytes = RIG_WINDOW_BYTES;
	config.scratchpad_bytes = RIG_SCRATCHPAD_BYTES;
	rig->mailbox->version = FERRY_MAILBOX_VERSION;
	rig->mailbox->parent = getpid();
	rig->mailbox->chip = config;
	rig->mailbox->memory_bytes = RIG_MEMORY_BYTES;
	rig->image.size = sizeof(test_image);
	rig->image.address = address_of(
		memcpy(rig_alloc(rig, sizeof(test_image)), test_image, sizeof(test_image)));

	rig->pid = spawn_firmware(mailbox, memory);
	close(mailbox);
	close(memory);
}

void rig_stop(struct rig *rig)
{
	kill(rig->pid, SIGKILL);
	waitpid(rig->pid, NULL, 0);
	munmap(rig->mailbox, sizeof(*rig->mailbox));
	munmap(window, RIG_MEMORY_BYTES);
}

void *rig_alloc(struct rig *rig, size_t bytes)
{
	char *start = window + rig->used;

	rig->used += roundup(bytes, FERRY_CORE_ALIGN);
	tap_require(rig->used <= RIG_MEMORY_BYTES);
	return start;
}

struct ferry_launch rig_launch(const struct rig *rig, __u64 entry, __u64 groups, __u32 items,
			       __u32 flags)
{
	return (struct ferry_launch){
		.header = { FERRY_PACKET_LAUNCH,
			    sizeof(struct ferry_launch) + sizeof(struct test_args) },
		.image = rig->image,
		.image_id = 1,
		.entry = entry,
		.groups = { groups, 1, 1 },
		.local_size = { items, 1, 1 },
		.dimensions = 1,
		.flags = flags,
		.scratchpad_bytes = RIG_SCRATCHPAD_BYTES,
	};
}

void rig_post(struct rig *rig, const struct ferry_launch *launch, struct test_args args)
{
	rig->mailbox->launch = *launch;
	memcpy(rig->mailbox->args, &args, sizeof(args));
	ferry_signal_post(&rig->mailbox->request);
}

__u32 rig_wait(struct rig *rig)
{
	const struct timespec patience = { .tv_sec = PATIENCE_S };
	__u32 before = rig->mailbox->request.count - 1;
	time_t start = time(NULL);

	while (!ferry_signal_wait(&rig->mailbox->done, before, &patience))
		if (time(NULL) - start >= PATIENCE_S)
			tap_bail("the launch does not end");
	return rig->mailbox->cause;
}

__u32 rig_run(struct rig *rig, struct ferry_launch launch, struct test_args args)
{
	rig_post(rig, &launch, args);
	return rig_wait(rig);
}
