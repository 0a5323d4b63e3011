// SPDX-License-Identifier: MIT
/* The guest's file tree: the host's, with the guest's own /dev, /proc, /run, /sys and modules. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "init.h"

#define NEW_ROOT "/host"
#define SHARE_OPTIONS "trans=virtio,version=9p2000.L,msize=512000"

static void make_directories(const char *path)
{
	char part[PATH_MAX + sizeof(NEW_ROOT)];

	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');
		snprintf(part, sizeof(part), "%.*s", (int)(end - path), path);
		mkdir(part, 0755);
	}
}

static void must_mount(const char *source, const char *target, const char *type,
		       unsigned long flags, const char *options)
{
	if (mount(source, target, type, flags, options))
		give_up("the guest cannot mount %s on %s: %s", source, target, strerror(errno));
}

static void mount_new(const char *type, const char *target, const char *options)
{
	mkdir(target, 0755);
	must_mount(type, target, type, 0, options);
}

int load_module(const char *path, const char *parameters)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int error = fd < 0 || syscall(SYS_finit_module, fd, parameters, 0) ? errno : 0;

	close(fd);
	return error;
}

/* scripts/build-guest lists those that reach the host's files and those that ferry.ko needs. */
static void load_boot_modules(void)
{
	FILE *list = fopen("/boot-modules", "re");
	char path[PATH_MAX];

	if (!list)
		give_up("the initramfs has no /boot-modules; make it with scripts/build-guest");
	while (fgets(path, sizeof(path), list)) {
		int error;

		path[strcspn(path, "\n")] = '\0';
		error = load_module(path, "");
		if (error)
			give_up("the guest cannot load %s: %s", path, strerror(error));
	}
	fclose(list);
}

void mount_early(void)
{
	static const char *const links[][2] = {
		{ "/proc/self/fd", "/dev/fd" },
		{ "fd/0", "/dev/stdin" },
		{ "fd/1", "/dev/stdout" },
		{ "fd/2", "/dev/stderr" },
	};

	mount_new("devtmpfs", "/dev", NULL);
	mount_new("tmpfs", "/dev/shm", NULL);
	mount_new("devpts", "/dev/pts", NULL);
	mount_new("proc", "/proc", NULL);
	mount_new("sysfs", "/sys", NULL);
	mount_new("tmpfs", "/run", NULL);
	/* A kernel may be built without these. */
	mount("debugfs", "/sys/kernel/debug", "debugfs", 0, NULL);
	mount("tracefs", "/sys/kernel/tracing", "tracefs", 0, NULL);
	for (size_t i = 0; i < sizeof(links) / sizeof(*links); i++) {
		if (symlink(links[i][0], links[i][1]))
			give_up("the guest cannot make %s: %s", links[i][1], strerror(errno));
	}
	load_boot_modules();
}

static bool is_below(const char *path, const char *top)
{
	return !strncmp(path, top, strlen(top)) && path[strlen(top)] == '/';
}

/* Show a directory of the host's that the guest's own files would hide, if there is one. */
static void keep_visible(const char *directory)
{
	char source[PATH_MAX + sizeof(NEW_ROOT)];

	snprintf(source, sizeof(source), NEW_ROOT "%s", directory);
	if (access(source, F_OK))
		return;
	make_directories(directory);
	must_mount(source, directory, NULL, MS_BIND, NULL);
}

void enter_host_files(const char *directory, uid_t user)
{
	static const char *const own[] = { "/dev", "/proc", "/run", "/sys" };
	char target[32];

	/*
	 * Most of what a program reads is in /usr, which does not change, and is cached. Elsewhere
	 * each side sees what the other writes while the guest runs. With access=user, QEMU learns
	 * who makes a file, and gives it to that user if the host allows.
	 */
	mkdir(NEW_ROOT, 0755);
	must_mount(SHARE_ROOT, NEW_ROOT, "9p", 0,
		   user ? SHARE_OPTIONS ",cache=mmap,access=user" :
			  SHARE_OPTIONS ",cache=mmap,access=any");
	keep_visible("/run/media");
	keep_visible("/run/user");
	if (is_below(directory, "/run") || is_below(directory, "/dev") ||
	    !strcmp(directory, "/dev/shm"))
		keep_visible(directory);
	must_mount(SHARE_USR, NEW_ROOT "/usr", "9p", 0, SHARE_OPTIONS ",cache=loose,access=any");

	/* The host may have no /lib/modules to mount on, and must not be given one. */
	must_mount("overlay", NEW_ROOT "/usr/lib", "overlay", 0,
		   "lowerdir=/lib:" NEW_ROOT "/usr/lib");

	for (size_t i = 0; i < sizeof(own) / sizeof(*own); i++) {
		snprintf(target, sizeof(target), NEW_ROOT "%s", own[i]);
		must_mount(own[i], target, NULL, MS_BIND | MS_REC, NULL);
	}
	if (chdir(NEW_ROOT) || mount(".", "/", NULL, MS_MOVE, NULL) || chroot("."))
		give_up("the guest cannot make the host's files its root: %s", strerror(errno));
}
