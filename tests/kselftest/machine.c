// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>

#include "machine.h"

#define MAX_DEVICES 8
#define LINE_BYTES 8192
#define PCI_DRIVER "/sys/bus/pci/drivers/" DRM_FERRY_NAME
#define PLATFORM_DRIVER "/sys/bus/platform/drivers/" DRM_FERRY_NAME

int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * MS + now.tv_nsec;
}

int exit_status(pid_t child)
{
	int status;

	must(child > 0 && waitpid(child, &status, 0) == child);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

int run_modprobe(const char *option, const char *module)
{
	pid_t child = fork();

	if (!child)
		_exit(execl("/sbin/modprobe", "modprobe", "-q", option, module, NULL));
	return exit_status(child);
}

const char *read_text(const char *path_format, ...)
{
	static char text[MIB];
	char path[PATH_MAX];
	size_t size = 0;
	va_list values;
	ssize_t got;
	int fd;

	va_start(values, path_format);
	vsnprintf(path, sizeof(path), path_format, values);
	va_end(values);

	fd = open(path, O_RDONLY);
	if (fd < 0)
		return NULL;
	while ((got = read(fd, text + size, sizeof(text) - 1 - size)) > 0)
		size += got;
	close(fd);
	text[size] = '\0';
	return got ? NULL : text;
}

int try_write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_TRUNC);
	int ret;

	if (fd < 0)
		return -errno;
	ret = write(fd, text, strlen(text)) < 0 ? -errno : 0;
	close(fd);
	return ret;
}

void write_number(const char *path, long number)
{
	char text[32];

	snprintf(text, sizeof(text), "%ld", number);
	must(!try_write_text(path, text));
}

long number_after(const char *text, const char *label)
{
	const char *found = text ? strstr(text, label) : NULL;

	must(found);
	return strtol(found + strlen(label), NULL, 0);
}

const char *find_path(const char *pattern_format, ...)
{
	static char path[PATH_MAX];
	char pattern[PATH_MAX];
	va_list values;
	glob_t found;

	va_start(values, pattern_format);
	vsnprintf(pattern, sizeof(pattern), pattern_format, values);
	va_end(values);

	if (glob(pattern, 0, NULL, &found))
		return NULL;
	snprintf(path, sizeof(path), "%s", found.gl_pathv[0]);
	globfree(&found);
	return path;
}

long set_parameter(const char *name, long value)
{
	char path[PATH_MAX];
	long old;

	snprintf(path, sizeof(path), "/sys/module/ferry/parameters/%s", name);
	old = number_after(read_text("%s", path), "");
	write_number(path, value);
	return old;
}

const char *device_address(unsigned int device)
{
	static char addresses[MAX_DEVICES][NAME_MAX];
	glob_t found;

	if (!addresses[0][0]) {
		must(!glob(PCI_DRIVER "/*:*", 0, NULL, &found) ||
		     !glob(PLATFORM_DRIVER "/*.*", 0, NULL, &found));
		for (size_t i = 0; i < found.gl_pathc && i < MAX_DEVICES; i++)
			snprintf(addresses[i], NAME_MAX, "%s", basename(found.gl_pathv[i]));
		globfree(&found);
	}
	must(device < MAX_DEVICES && addresses[device][0]);
	return addresses[device];
}

bool bus_bounces(void)
{
	return strstr(read_text("/proc/cmdline"), "swiotlb=force");
}

bool is_on_pci(void)
{
	return strchr(device_address(0), ':');
}

const char *device_path(unsigned int device, const char *file)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/bus/%s/devices/%s/%s", is_on_pci() ? "pci" : "platform",
		 device_address(device), file);
	return path;
}

bool has_property(unsigned int device, const char *name)
{
	return find_path("%s/%s", device_path(device, "of_node"), name);
}

bool is_suspended(unsigned int device)
{
	return !strcmp(read_text("%s", device_path(device, "power/runtime_status")), "suspended\n");
}

/* A device that comes back while its old files are open gets another minor. */
int try_open_device(unsigned int device)
{
	const char *node = find_path("%s", device_path(device, "accel/accel*"));
	char path[PATH_MAX];
	int fd;

	if (!node)
		return -ENOENT;
	snprintf(path, sizeof(path), "/dev/accel/%s", basename(node));
	fd = open(path, O_RDWR | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int try_write_device(unsigned int device, const char *file, const char *text)
{
	return try_write_text(device_path(device, file), text);
}

int try_tell_driver(unsigned int device, const char *order)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", is_on_pci() ? PCI_DRIVER : PLATFORM_DRIVER, order);
	return try_write_text(path, device_address(device));
}

static uint64_t bar_address(int bar)
{
	const char *line = read_text("%s", device_path(0, "resource"));

	for (; line && bar; bar--)
		line = strchr(line + 1, '\n');
	return number_after(line, "");
}

static uint64_t region_address(const char *name)
{
	const char *regions = read_text("/proc/iomem"), *at;
	char owner[PATH_MAX];

	snprintf(owner, sizeof(owner), " : %s %s\n", device_address(0), name);
	at = strstr(regions, owner);
	must(at);
	while (at > regions && at[-1] != '\n')
		at--;
	return strtoull(at, NULL, 16);
}

/* To map registers that a driver has claimed, the kernel may need the argument iomem=relaxed. */
static uint32_t *map_word(const char *path, uint64_t position)
{
	const size_t offset = position % HOST_PAGE;
	int fd = open(path, O_RDWR | O_SYNC);
	char *page = mmap(NULL, HOST_PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			  (off_t)(position - offset));

	must(page != MAP_FAILED && !close(fd));
	return (uint32_t *)(page + offset);
}

uint32_t *map_registers(int bar, const char *name)
{
	char file[NAME_MAX];
	size_t offset;

	if (!is_on_pci())
		return map_word("/dev/mem", region_address(name));
	offset = bar_address(bar) % HOST_PAGE;
	snprintf(file, sizeof(file), "resource%d", bar);
	return map_word(device_path(0, file), offset);
}

uint32_t *map_reset_line(void)
{
	/* The device's link to its supplier has the controller's address in its name. */
	const char *link = find_path("%s", device_path(0, "supplier:*.reset-controller"));

	must(link);
	return map_word("/dev/mem", strtoull(strrchr(link, ':') + 1, NULL, 16));
}

long completion_interrupts(void)
{
	FILE *file = fopen("/proc/interrupts", "re");
	char line[LINE_BYTES];
	long total = 0;

	must(file);
	while (fgets(line, sizeof(line), file)) {
		char *at = strchr(line, ':'), *before = NULL;

		if (!at || !strstr(line, "ferry-completion"))
			continue;
		for (at++; at != before; total += strtol(before, &at, 10))
			before = at;
	}
	fclose(file);
	return total;
}

int kernel_log_open(void)
{
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	must(log >= 0 && !lseek(log, 0, SEEK_END));
	return log;
}

int kernel_log_faults(int log, int priority)
{
	char record[LINE_BYTES];
	int faults = 0;
	ssize_t size;

	while ((size = read(log, record, sizeof(record) - 1)) > 0 || errno == EPIPE) {
		if (size < 0)
			continue;
		record[size] = '\0';
		if (LOG_PRI(strtol(record, NULL, 10)) <= priority || strstr(record, "WARNING:") ||
		    strstr(record, "BUG:")) {
			dprintf(STDOUT_FILENO, "# kernel: %.*s\n", (int)strcspn(record, "\n"),
				record);
			faults++;
		}
	}
	return faults;
}

/* QEMU writes a message on each line, and events may come before the answer. */
static long qmp_exchange(FILE *monitor, const char *command, const char *arguments)
{
	static const char success[] = "{\"return\":", failure[] = "{\"error\":";
	char line[LINE_BYTES] = "";

	dprintf(fileno(monitor), "{\"execute\": \"%s\", \"arguments\": %s}\n", command, arguments);
	while (fgets(line, sizeof(line), monitor) && !strstr(line, failure)) {
		if (strstr(line, success) == line)
			return number_after(line, success);
	}
	return -1;
}

long try_qmp(const char *command, const char *arguments)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const char *path = getenv("FERRY_QMP");
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);
	FILE *monitor;
	long result;

	must(path && fd >= 0);
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	must(!connect(fd, (struct sockaddr *)&address, sizeof(address)));
	monitor = fdopen(fd, "r");
	must(monitor);
	qmp_exchange(monitor, "qmp_capabilities", "{}");
	result = qmp_exchange(monitor, command, arguments);
	fclose(monitor);
	return result;
}

long qmp(const char *command, const char *arguments)
{
	long result = try_qmp(command, arguments);

	must(result >= 0);
	return result;
}

#define FIRST_DEVICE "\"path\": \"/machine/peripheral/ferry0\""
#define INJECTION FIRST_DEVICE ", \"property\": \"inject-%s\""

void inject(const char *fault, unsigned int count)
{
	char arguments[LINE_BYTES];

	snprintf(arguments, sizeof(arguments), "{" INJECTION ", \"value\": %u}", fault, count);
	qmp("qom-set", arguments);
}

long injections_left(const char *fault)
{
	char arguments[LINE_BYTES];

	snprintf(arguments, sizeof(arguments), "{" INJECTION "}", fault);
	return qmp("qom-get", arguments);
}

long bus_resets(void)
{
	return qmp("qom-get", "{" FIRST_DEVICE ", \"property\": \"bus-resets\"}");
}
