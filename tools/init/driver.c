// SPDX-License-Identifier: MIT
/* Loads ferry.ko, and does for its nodes what udev does on a full system. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "init.h"

#define MODPROBE "/sbin/modprobe"
#define LOG_RECORD_BYTES 8192

/* What the kernel has logged since this descriptor of /dev/kmsg was last read. */
static char *new_log_lines(int log)
{
	char record[LOG_RECORD_BYTES];
	char *text = NULL;
	size_t length;
	ssize_t size;
	FILE *lines = open_memstream(&text, &length);

	while (lines && (size = read(log, record, sizeof(record) - 1)) > 0) {
		const char *line;

		record[size] = '\0';
		line = strchr(record, ';');
		if (line)
			fprintf(lines, "\n  %.*s", (int)strcspn(line + 1, "\n"), line + 1);
	}
	return lines && !fclose(lines) ? text : "";
}

/* Return whether it worked, and in @output what modprobe printed. */
static bool modprobe(char *output, size_t size)
{
	char *argv[] = { MODPROBE, "ferry", NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], status, error;
	ssize_t length;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
		give_up("the guest cannot make a pipe: %s", strerror(errno));
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
	error = posix_spawn(&pid, MODPROBE, &actions, NULL, argv, NULL);
	posix_spawn_file_actions_destroy(&actions);
	if (error)
		give_up("the guest cannot run the host's " MODPROBE ": %s; install kmod",
			strerror(error));
	waitpid(pid, &status, 0);
	length = read(ends[0], output, size - 1);
	output[length > 0 ? length - 1 : 0] = '\0';
	close(ends[0]);
	close(ends[1]);
	return !status;
}

void load_driver(const struct request *request)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char path[PATH_MAX], link[PATH_MAX], output[LOG_RECORD_BYTES];
	struct utsname guest;

	uname(&guest);
	snprintf(path, sizeof(path), "/lib/modules/%s/ferry.ko", guest.release);
	if (request->module && mount(request->module, path, NULL, MS_BIND, NULL))
		give_up("the guest cannot use %s as its module: %s", request->module,
			strerror(errno));

	lseek(log, 0, SEEK_END);
	if (!modprobe(output, sizeof(output)))
		give_up("the module %s does not load; build it for the guest's Linux %s with \"make guest\"\n  %s%s",
			request->module ?: "ferry.ko", guest.release, output, new_log_lines(log));

	for (unsigned int i = 0; i < request->start.devices; i++) {
		snprintf(path, sizeof(path), "/dev/accel/accel%u", i);
		snprintf(link, sizeof(link), "/dev/accel%u", i);
		/* The link stays while the device is away, and dangles. */
		if (chmod(path, 0666) || symlink(path + strlen("/dev/"), link))
			give_up("the module loaded, but there is no %s; if the module and QEMU are of different builds, run \"make guest\"%s",
				path, new_log_lines(log));
	}
	chmod("/dev/udmabuf", 0666);
	close(log);
}
