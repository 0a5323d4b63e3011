// SPDX-License-Identifier: MIT
/* Loads ferry.ko, and does for its nodes what udev does on a full system. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "init.h"

#define PARAMETER_PREFIX "ferry."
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

/* The words "ferry.NAME=VALUE" of the kernel's command line, as modprobe would pass them on. */
static char *read_parameters(void)
{
	FILE *line = fopen("/proc/cmdline", "re");
	char *text = NULL, *word;
	size_t length;
	FILE *parameters = open_memstream(&text, &length);

	if (!line || !parameters)
		give_up("the guest cannot read its command line: %s", strerror(errno));
	while (fscanf(line, "%ms", &word) == 1) {
		if (!strncmp(word, PARAMETER_PREFIX, strlen(PARAMETER_PREFIX)))
			fprintf(parameters, "%s ", word + strlen(PARAMETER_PREFIX));
		free(word);
	}
	fclose(line);
	fclose(parameters);
	return text;
}

void load_driver(const struct request *request)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char path[PATH_MAX], link[PATH_MAX];
	char *parameters = read_parameters();
	struct utsname guest;
	int error;

	uname(&guest);
	snprintf(path, sizeof(path), "/lib/modules/%s/ferry.ko", guest.release);
	if (request->module && mount(request->module, path, NULL, MS_BIND, NULL))
		give_up("the guest cannot use %s as its module: %s", request->module,
			strerror(errno));

	lseek(log, 0, SEEK_END);
	error = load_module(path, parameters);
	free(parameters);
	if (error)
		give_up("the module %s does not load; build it for the guest's Linux %s with \"make guest\"\n  %s%s",
			request->module ?: "ferry.ko", guest.release, strerror(error),
			new_log_lines(log));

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
