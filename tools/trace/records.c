// SPDX-License-Identifier: MIT
/*
 * The file lies in /tmp, which a guest shares. The program may run as another user, so anyone may
 * write to it; but it has a random name in a directory that only its owner can list.
 */
#include "records.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../ferry.h"
#include "../vm/vm.h"

static struct {
	char *directory;
	char *path;
	int fd;
	/* While this is open, the janitor waits. */
	int lifeline;
	struct trace_file *mapped;
} records;

static void remove_file(void)
{
	unlink(records.path);
	rmdir(records.directory);
}

/* A process in a session of its own removes the file, whichever signal ends this one. */
static void start_janitor(void)
{
	int ends[2];
	pid_t child;
	char byte;

	if (pipe2(ends, O_CLOEXEC))
		return;
	child = fork();
	if (child) {
		close(ends[0]);
		records.lifeline = ends[1];
		waitpid(child, NULL, 0);
		return;
	}
	setsid();
	if (!fork()) {
		dup2(ends[0], STDIN_FILENO);
		closefrom(STDIN_FILENO + 1);
		if (!TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1)))
			remove_file();
	}
	_exit(EXIT_SUCCESS);
}

/* A store to a mapped page that a full disk has no room for would be a signal, not an error. */
static bool reserve(off_t start, off_t end)
{
	errno = posix_fallocate(records.fd, start, end - start);
	return !errno;
}

struct trace_file *records_create(void)
{
	g_autofree char *name = g_uuid_string_random();

	records.directory = g_strdup("/tmp/ferry-trace-XXXXXX");
	if (!g_mkdtemp(records.directory))
		fail("cannot make a directory in /tmp for the records: %s", g_strerror(errno));
	records.path = g_build_filename(records.directory, name, NULL);
	records.lifeline = -1;
	start_janitor();

	records.fd = open(records.path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (records.fd < 0 || fchmod(records.fd, 0666) || chmod(records.directory, 0711) ||
	    ftruncate(records.fd, sizeof(struct trace_file)) ||
	    !reserve(0, offsetof(struct trace_file, kernels)) ||
	    !reserve(offsetof(struct trace_file, untimed_launches),
		     offsetof(struct trace_file, builds)))
		fail("cannot make %s for the records: %s", records.path, g_strerror(errno));
	records.mapped = mmap(NULL, sizeof(struct trace_file), PROT_READ | PROT_WRITE, MAP_SHARED,
			      records.fd, 0);
	if (records.mapped == MAP_FAILED)
		fail("cannot map %s: %s", records.path, g_strerror(errno));

	records.mapped->magic = TRACE_MAGIC;
	records.mapped->version = TRACE_VERSION;
	records.mapped->writes_through = vm_wanted;
	setenv(TRACE_VARIABLE, records.path, true);
	return records.mapped;
}

struct trace_file *records_take(void)
{
	struct trace_file *file = g_new0(struct trace_file, 1);

	remove_file();
	munmap(records.mapped, sizeof(*file));
	if (pread(records.fd, file, sizeof(*file), 0) < 0)
		fail("cannot read the records: %s", g_strerror(errno));
	close(records.fd);
	close(records.lifeline);
	g_free(records.path);
	g_free(records.directory);
	return file;
}
