// SPDX-License-Identifier: MIT
/*
 * Killing the embedding program, or QEMU, while a kernel spins leaves no process behind.
 * Run it with the path of the ferry command.
 */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

#define MAX_CHILDREN 16

static int spin(void)
{
	struct gate gate;
	struct rig rig;

	rig_open(&rig, 0);
	tap_require(rig_works(&rig));
	gate_close(&gate, &rig);
	tap_require(accel_wait_all(1, &gate.event, 100 * MS) == -ETIME);
	tap_require(write(STDOUT_FILENO, "!", 1) == 1);
	return accel_wait_all(1, &gate.event, ACCEL_FOREVER);
}

static bool is_firmware(pid_t pid)
{
	char path[64], name[32] = "";
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/comm", pid);
	file = fopen(path, "re");
	tap_require(file && fgets(name, sizeof(name), file));
	fclose(file);
	return !strcmp(name, "ferry-firmware\n");
}

/* The process at or under @root that started the cores' process, or 0. */
static pid_t find_host(pid_t root)
{
	pid_t children[MAX_CHILDREN], host = 0;

	for (size_t i = process_children(root, children, MAX_CHILDREN); !host && i--;)
		host = is_firmware(children[i]) ? root : find_host(children[i]);
	return host;
}

/* Orphans come to this process, so there are none once it has no child. */
static bool all_end(void)
{
	uint64_t deadline = now_ns() + PATIENCE_MS * MS;
	pid_t children[MAX_CHILDREN];

	while (now_ns() < deadline) {
		if (waitpid(-1, NULL, WNOHANG) < 0)
			return true;
		usleep(10000);
	}
	for (size_t i = process_children(getpid(), children, MAX_CHILDREN); i--;)
		kill(children[i], SIGKILL);
	return false;
}

static void test_kill(char **argv, const char *name)
{
	pid_t child, host;
	char byte = 0;
	int ready[2];

	tap_require(!pipe(ready));
	child = fork();
	tap_require(child >= 0);
	if (!child) {
		dup2(ready[1], STDOUT_FILENO);
		execv(argv[0], argv);
		_exit(EXIT_FAILURE);
	}
	close(ready[1]);
	tap_require(read(ready[0], &byte, 1) == 1 && byte == '!');

	host = find_host(child);
	tap_ok(host, "%s runs a kernel in a process of its own", name);
	kill(host ?: child, SIGKILL);
	tap_ok(all_end(), "killing it leaves no process behind");
	close(ready[0]);
}

int main(int argc, char **argv)
{
	if (argc == 1)
		return spin();
	tap_require(!prctl(PR_SET_CHILD_SUBREAPER, 1));
	test_kill((char *[]){ argv[1], "run", "--timeout=0", "--", argv[0], NULL },
		  "the embedding program");
	test_kill((char *[]){ argv[1], "run", "--timeout=0", "--vm", "--", argv[0], NULL }, "QEMU");
	return tap_done();
}
