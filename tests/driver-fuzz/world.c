// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "world.h"

/* Far above the numbers that the kernel picks for new descriptors. */
#define FIRST_SLOT_FD 512

struct context contexts[SLOTS];
bool verbose;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *windows;

void world_create(void)
{
	windows = mmap(NULL, WINDOWS * WINDOW_BYTES, PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	must(windows != MAP_FAILED);
}

void world_lock(void)
{
	pthread_mutex_lock(&lock);
}

void world_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

int slot_fd(enum fd_kind kind, unsigned int slot)
{
	return (int)(FIRST_SLOT_FD + kind * SLOTS + slot);
}

int any_fd(enum fd_kind kind)
{
	if (one_in(32))
		kind = roll(FD_KINDS);
	return slot_fd(kind, roll(SLOTS));
}

int context_fd(const struct context *context)
{
	return slot_fd(FD_CONTEXT, context - contexts);
}

void keep_fd(enum fd_kind kind, unsigned int slot, int fd)
{
	if (fd < 0)
		return;
	must(unlocked(dup2(fd, slot_fd(kind, slot))) >= 0);
	(void)unlocked(close(fd));
}

char *any_window(void)
{
	return windows + roll(WINDOWS) * WINDOW_BYTES;
}

static bool is_ferry_ioctl(unsigned long request)
{
	return _IOC_TYPE(request) == DRM_IOCTL_BASE && _IOC_NR(request) >= DRM_COMMAND_BASE &&
	       _IOC_NR(request) < DRM_COMMAND_END;
}

/* Those of ferry_drm.h, and EBADF for an empty slot and EINTR for a signal. */
static bool is_documented(int error)
{
	static const int errors[] = { E2BIG,  EACCES,	  EBADF,   EBUSY,  ECANCELED, EFAULT,
				      EINTR,  EINVAL,	  ENODATA, ENODEV, ENOENT,    ENOMEM,
				      ENOSPC, EOPNOTSUPP, EPERM,   ETIME };

	for (size_t i = 0; i < COUNT_OF(errors); i++) {
		if (errors[i] == error)
			return true;
	}
	return false;
}

int named_call(int fd, unsigned long request, const char *name, void *args)
{
	int ret = (int)unlocked(ioctl(fd, request, args));
	bool wrong = ret && is_ferry_ioctl(request) && !is_documented(-ret);

	if (verbose || wrong)
		dprintf(STDOUT_FILENO, "# thread %d: %s on %d: %s\n", gettid(), name, fd,
			ret ? strerrorname_np(-ret) : "done");
	must(!wrong);
	return ret;
}
