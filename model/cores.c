// SPDX-License-Identifier: MIT
/* Starting, watching and ending a firmware process. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "cores.h"
#include "ferry_debugging.h"
#include "harts.h"

#define FIRST_SPARE_FD (FERRY_FD_MEMORY + 1)

/* Other contexts' admin commands wait meanwhile, so cores that do not halt get only this long. */
#define HALT_NS 250000000
#define HALT_POLL_NS 10000000

struct cores {
	struct ferry_mailbox *mailbox;
	/* The program may reap children that are not its own, so a bare id could go stale. */
	int pidfd;
	pid_t pid; /* only for gdb */
	int doorbell; /* or -1, if the cores are threads */
};

static bool map_mailbox(struct cores *cores, int fd, off_t offset)
{
	void *mailbox = mmap(NULL, sizeof(*cores->mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			     offset);

	cores->mailbox = mailbox == MAP_FAILED ? NULL : mailbox;
	return cores->mailbox;
}

/* This and the next map the mailbox. They return the process's first descriptor, or -1. */
static int link_to_threads(struct cores *cores)
{
	int fd = memfd_create("ferry-mailbox", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (fd >= 0 && (ftruncate(fd, sizeof(*cores->mailbox)) ||
			fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) ||
			!map_mailbox(cores, fd, 0))) {
		close(fd);
		return -1;
	}
	return fd;
}

static int link_to_harts(struct cores *cores, int memory_fd)
{
	int ends[2];

	if (!map_mailbox(cores, memory_fd, FERRY_HARTS_MAILBOX) ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -1;
	cores->doorbell = ends[0];
	return ends[1];
}

static void configure(struct ferry_mailbox *mailbox, const struct ferry_chip_info *chip)
{
	mailbox->version = FERRY_MAILBOX_VERSION;
	mailbox->parent = getpid();
	mailbox->chip = *chip;
	mailbox->perf_map = ferry_variable_is_on(FERRY_PERF_MAP_VARIABLE);
}

/* Either descriptor may have the other's number, so the memory's moves aside first. */
static bool plan_descriptors(posix_spawn_file_actions_t *actions, int mailbox_fd, int memory_fd)
{
	int aside = mailbox_fd == FIRST_SPARE_FD ? FIRST_SPARE_FD + 1 : FIRST_SPARE_FD;

	return !posix_spawn_file_actions_adddup2(actions, memory_fd, aside) &&
	       !posix_spawn_file_actions_adddup2(actions, mailbox_fd, FERRY_FD_MAILBOX) &&
	       !posix_spawn_file_actions_adddup2(actions, aside, FERRY_FD_MEMORY) &&
	       !posix_spawn_file_actions_addclosefrom_np(actions, FIRST_SPARE_FD) &&
	       !posix_spawn_file_actions_addclose(actions, STDIN_FILENO) &&
	       !posix_spawn_file_actions_addclose(actions, STDOUT_FILENO) &&
	       !posix_spawn_file_actions_addclose(actions, STDERR_FILENO);
}

/* Returns a pidfd, or -1. */
static int spawn(const char *firmware, int mailbox_fd, int memory_fd, pid_t *pid)
{
	char *const argv[] = { (char *)firmware, NULL }, *const envp[] = { NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t all;
	int pidfd = -1;

	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	/*
	 * The firmware stays in the program's process group, since QEMU's sandbox may forbid
	 * setpgid(). It starts with all signals blocked, so that a Ctrl-C does not end it.
	 */
	posix_spawnattr_setsigmask(&attributes, &all);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&actions);

	if (plan_descriptors(&actions, mailbox_fd, memory_fd) &&
	    !posix_spawn(pid, firmware, &actions, &attributes, argv, envp)) {
		pidfd = pidfd_open(*pid, 0);
		if (pidfd < 0) {
			kill(*pid, SIGKILL);
			waitpid(*pid, NULL, 0);
		}
	}
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return pidfd;
}

struct cores *cores_start(const char *firmware, const struct ferry_chip_info *chip, int memory_fd)
{
	struct cores *cores = calloc(1, sizeof(*cores));
	int link;

	if (!cores)
		return NULL;

	cores->pidfd = -1;
	cores->doorbell = -1;
	link = has_harts(chip) ? link_to_harts(cores, memory_fd) : link_to_threads(cores);
	if (link >= 0) {
		configure(cores->mailbox, chip);
		cores->pidfd = spawn(firmware, link, memory_fd, &cores->pid);
		close(link);
	}
	if (cores->pidfd < 0) {
		cores_stop(cores);
		return NULL;
	}
	return cores;
}

struct ferry_mailbox *cores_mailbox(struct cores *cores)
{
	return cores->mailbox;
}

void cores_post(struct cores *cores, struct ferry_signal *signal)
{
	if (cores->doorbell < 0)
		ferry_signal_post(signal);
	else if (ferry_signal_raise(signal))
		harts_ring(cores->doorbell, signal == &cores->mailbox->request ?
						    FERRY_DOORBELL_FIRST :
						    FERRY_DOORBELL_ALL);
}

/* Under gdb, harts run only while the program stands here (tools/debug/ferry_harts.py). */
static __attribute__((noinline)) void debugger_needs_harts(const struct cores *cores)
{
	__asm__ volatile("" : : "r"(cores) : "memory");
}

bool cores_wait(struct cores *cores, struct ferry_signal *signal, uint32_t seen,
		const struct timespec *timeout)
{
	if (cores->doorbell < 0)
		return ferry_signal_wait(signal, seen, timeout);
	if (signal == &cores->mailbox->done && ferry_signal_read(signal) == seen)
		debugger_needs_harts(cores);
	return harts_wait(cores->doorbell, signal, seen, timeout);
}

enum ferry_cause cores_death(struct cores *cores)
{
	siginfo_t info = {};

	if (waitid(P_PIDFD, cores->pidfd, &info, WEXITED | WNOHANG | WNOWAIT))
		return FERRY_CAUSE_CORE_LOST;
	if (!info.si_pid)
		return FERRY_CAUSE_NONE;
	return info.si_code != CLD_EXITED && info.si_status == SIGSYS ? FERRY_CAUSE_SYSTEM_CALL :
									FERRY_CAUSE_CORE_LOST;
}

void cores_halt(struct cores *cores, uint32_t count)
{
	const struct timespec poll = { .tv_nsec = HALT_POLL_NS };
	struct ferry_signal *halted = &cores->mailbox->halted;
	uint64_t deadline = ferry_time_ns() + HALT_NS;
	uint32_t seen;

	if (cores->doorbell >= 0) {
		harts_ring(cores->doorbell, FERRY_DOORBELL_HALT);
	} else {
		for (uint32_t i = 0; i < count; i++)
			pidfd_send_signal(cores->pidfd, FERRY_HALT_SIGNAL, NULL, 0);
	}
	while ((seen = ferry_signal_read(halted)) < count && ferry_time_ns() < deadline &&
	       !cores_death(cores))
		cores_wait(cores, halted, seen, &poll);
}

void cores_stop(struct cores *cores)
{
	siginfo_t info;

	if (cores->pidfd >= 0) {
		pidfd_send_signal(cores->pidfd, SIGKILL, NULL, 0);
		waitid(P_PIDFD, cores->pidfd, &info, WEXITED);
		close(cores->pidfd);
	}
	if (cores->doorbell >= 0)
		close(cores->doorbell);
	if (cores->mailbox)
		munmap(cores->mailbox, sizeof(*cores->mailbox));
	free(cores);
}
