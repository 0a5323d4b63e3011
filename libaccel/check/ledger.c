// SPDX-License-Identifier: MIT
/* Appending to the file that FERRY_CHECK names. Each line is one write, as processes share it. */
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"

#define DRAIN_STEP_US 200
#define DRAIN_STEPS 10000

static struct {
	char *path;
	/* Whether "ferry check" reads it, and wants more than the findings. */
	bool full;
	/* Kept open, so that a process that runs out of descriptors loses nothing. Or -1. */
	int fd;
	dev_t device;
	ino_t inode;
	int error;
} ledger = { .fd = -1 };

/* The program may have closed it, and used its number for something else. */
static bool is_still_open(void)
{
	struct stat status;

	return ledger.fd >= 0 && !fstat(ledger.fd, &status) && status.st_dev == ledger.device &&
	       status.st_ino == ledger.inode;
}

static void open_once(void)
{
	const char *inherited = secure_getenv(CHECK_LEDGER_VARIABLE);
	g_auto(GStrv) numbers = g_strsplit(inherited ?: "", ":", 0);
	struct stat status;

	ledger.path = g_strdup(secure_getenv(FERRY_CHECK_VARIABLE));
	ledger.full = inherited;
	if (!ledger.full)
		return;

	ledger.fd = open(ledger.path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (ledger.fd >= 0 && !fstat(ledger.fd, &status)) {
		ledger.device = status.st_dev;
		ledger.inode = status.st_ino;
		return;
	}
	ledger.error = errno;
	if (g_strv_length(numbers) == 3) {
		ledger.fd = (int)g_ascii_strtoull(numbers[0], NULL, 10);
		ledger.device = g_ascii_strtoull(numbers[1], NULL, 10);
		ledger.inode = g_ascii_strtoull(numbers[2], NULL, 10);
		ledger.error = is_still_open() ? 0 : ledger.error;
	}
}

int ledger_open(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (!check_is_on())
		return 0;
	pthread_once(&once, open_once);
	if (ledger.error)
		return fail(-ledger.error,
			    "cannot send findings to \"ferry check\" through '%s': %s", ledger.path,
			    g_strerror(ledger.error));
	return 0;
}

static void wait_until_read(int pipe)
{
	int unread;

	for (int i = 0; i < DRAIN_STEPS && !ioctl(pipe, FIONREAD, &unread) && unread; i++)
		g_usleep(DRAIN_STEP_US);
}

/* A guest may die at any time. Once its init asks the pipe for more, it has passed on the rest. */
static void wait_for_delivery(int fd)
{
	struct stat status;

	if (!ledger.full || fstat(fd, &status) || !S_ISFIFO(status.st_mode))
		return;
	wait_until_read(fd);
	if (write(fd, "\n", 1) == 1)
		wait_until_read(fd);
}

static bool append(const char *line)
{
	bool kept = is_still_open();
	int fd = kept ? ledger.fd :
			open(ledger.path,
			     O_WRONLY | O_APPEND | O_CLOEXEC | (ledger.full ? 0 : O_CREAT), 0666);
	ssize_t written = fd < 0 ? -1 : TEMP_FAILURE_RETRY(write(fd, line, strlen(line)));
	bool whole = written == (ssize_t)strlen(line);

	if (!whole)
		fprintf(stderr, "ferry: cannot record what the checker found in '%s': %s\n",
			ledger.path, g_strerror(written < 0 ? errno : ENOSPC));
	else if (*line == CHECK_ENTRY_FINDING)
		wait_for_delivery(fd);
	if (!kept && fd >= 0)
		close(fd);
	return whole;
}

bool ledger_add_finding(const char *json)
{
	g_autofree char *line = g_strconcat(json, "\n", NULL);

	return append(line);
}

bool ledger_add(enum check_entry entry, const char *kernel)
{
	g_autofree char *line = ledger.full ? g_strdup_printf("%c%s\n", entry, kernel) : NULL;

	if (!line)
		return true;
	for (char *at = line; at[1]; at++)
		*at = g_ascii_iscntrl(*at) ? ' ' : *at;
	return append(line);
}

bool ledger_add_gap(const char *kernel, const char *format, ...)
{
	g_autoptr(GString) sentence = g_string_new(NULL);
	va_list arguments;

	if (kernel)
		g_string_printf(sentence, "kernel '%s': ", kernel);
	va_start(arguments, format);
	g_string_append_vprintf(sentence, format, arguments);
	va_end(arguments);

	if (!ledger.full)
		fprintf(stderr, "ferry: not checked: %s\n", sentence->str);
	return ledger_add(CHECK_ENTRY_GAP, sentence->str);
}

void accel_check_refused(const char *kernel)
{
	if (check_is_on())
		ledger_add_gap(kernel, "a launch was refused");
}
