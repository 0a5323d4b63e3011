// SPDX-License-Identifier: MIT
/* Runs the program, and carries its streams, signals and exit status. */
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <pty.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "../status.h"
#include "init.h"

#define STREAMS 3
#define LEDGER STREAMS
#define SYSTEM_PATH "/usr/sbin"
#define GUEST_CACHE "/dev/shm/pocl"

static struct {
	pid_t pid;
	bool terminal;
	/* This end of each standard stream and of the checker's ledger, or -1. */
	int ends[STREAMS + 1];
	atomic_bool unread[STREAMS + 1];
	/* Readable once the program has ended. */
	int ended;
	int outputs;
	sem_t drained;
	struct message input;
} program;

static void *relay_output(void *argument)
{
	int *end = argument;
	static const enum message_type types[] = { [STDOUT_FILENO] = MESSAGE_STDOUT,
						   [STDERR_FILENO] = MESSAGE_STDERR,
						   [LEDGER] = MESSAGE_LEDGER };
	long stream = end - program.ends;
	struct pollfd fds[] = { { *end, POLLIN, 0 }, { program.ended, POLLIN, 0 } };
	char chunk[STREAM_CHUNK_BYTES];

	/* A process that cannot be killed may hold the stream open, so its end is not awaited. */
	while (poll(fds, 2, -1) > 0 && fds[0].revents && !program.unread[stream]) {
		ssize_t size = read_some(*end, chunk, sizeof(chunk));

		if (size <= 0)
			break;
		port_send(types[stream], chunk, size);
	}
	close(*end);
	sem_post(&program.drained);
	return NULL;
}

/* The host sends one chunk at a time, and no more once the program has closed its input. */
static void *feed_input(void *unused)
{
	if (write_all(program.ends[STDIN_FILENO], program.input.data, program.input.header.size))
		port_send(MESSAGE_STDIN_TAKEN, NULL, 0);
	return NULL;
}

static void *await_exit(void *unused)
{
	int status;

	/* Orphans end here too. */
	while (wait(&status) != program.pid)
		continue;
	kill(-1, SIGKILL);
	eventfd_write(program.ended, 1);
	for (int i = 0; i < program.outputs; i++)
		sem_wait(&program.drained);
	sync();
	port_send(MESSAGE_EXIT, &status, sizeof(status));
	return NULL;
}

static void open_pipe(int stream, int *theirs, uid_t user)
{
	int pair[2];

	/* Opening /dev/stdout checks the pipe's owner. */
	if (pipe2(pair, O_CLOEXEC) || fchown(pair[0], user, user))
		give_up("the guest cannot make a pipe: %s", strerror(errno));
	theirs[stream] = pair[stream != STDIN_FILENO];
	program.ends[stream] = pair[stream == STDIN_FILENO];
}

static void open_terminal(const struct start *start, int *theirs)
{
	int near, far;

	if (openpty(&near, &far, NULL, &start->termios, &start->window) ||
	    fchown(far, start->user, start->user))
		give_up("the guest cannot make a terminal: %s", strerror(errno));
	fcntl(near, F_SETFD, FD_CLOEXEC);
	fcntl(far, F_SETFD, FD_CLOEXEC);
	for (int stream = STDIN_FILENO; stream <= STDOUT_FILENO; stream++) {
		program.ends[stream] = fcntl(near, F_DUPFD_CLOEXEC, 0);
		theirs[stream] = fcntl(far, F_DUPFD_CLOEXEC, 0);
	}
	close(near);
	close(far);
}

static void open_streams(const struct start *start, int *theirs)
{
	if (start->terminal) {
		open_terminal(start, theirs);
	} else {
		open_pipe(STDIN_FILENO, theirs, start->user);
		open_pipe(STDOUT_FILENO, theirs, start->user);
	}
	if (start->one_output)
		theirs[STDERR_FILENO] = fcntl(theirs[STDOUT_FILENO], F_DUPFD_CLOEXEC, 0);
	else
		open_pipe(STDERR_FILENO, theirs, start->user);
	program.terminal = start->terminal;
	program.outputs = start->one_output ? 1 : 2;
}

/* Any user may write to it. It is open for writing here too, so that it never ends. */
static void open_ledger(void)
{
	if (mkfifo(GUEST_LEDGER_PATH, 0) || chmod(GUEST_LEDGER_PATH, 0622))
		give_up("the guest cannot make %s: %s", GUEST_LEDGER_PATH, strerror(errno));
	program.ends[LEDGER] = open(GUEST_LEDGER_PATH, O_RDWR | O_CLOEXEC);
}

/* The program is root here, but an ordinary user's PATH does not lead to modprobe. */
static void extend_path(void)
{
	const char *path = getenv("PATH");
	char *longer;

	if (path && !strstr(path, SYSTEM_PATH) && asprintf(&longer, "%s:" SYSTEM_PATH, path) > 0)
		setenv("PATH", longer, true);
}

/* OpenCL keeps its kernels below HOME, which is that of whoever ran the command. */
static void choose_kernel_cache(uid_t user)
{
	struct stat home;

	if (!getenv("XDG_CACHE_HOME") && (stat(getenv("HOME") ?: "", &home) || home.st_uid != user))
		setenv("POCL_CACHE_DIR", GUEST_CACHE, false);
}

static __attribute__((noreturn)) void become_program(const struct request *request,
						     const int *theirs)
{
	const struct start *start = &request->start;

	setsid();
	for (int stream = 0; stream < STREAMS; stream++)
		dup2(theirs[stream], stream);
	if (start->terminal)
		ioctl(STDIN_FILENO, TIOCSCTTY, 0);
	signal(SIGPIPE, SIG_DFL);
	umask(start->umask);
	setrlimit(RLIMIT_NOFILE, &start->files);
	setrlimit(RLIMIT_STACK, &start->stack);
	environ = request->envp;
	if (start->user)
		choose_kernel_cache(start->user);
	else
		extend_path();
	if (chdir(request->directory) ||
	    (start->user && (setgroups(0, NULL) || setgid(start->user) || setuid(start->user)))) {
		dprintf(STDERR_FILENO, "ferry: the guest cannot enter %s as user %u: %s\n",
			request->directory, start->user, strerror(errno));
		_exit(STATUS_FAILED);
	}
	exec_program(request->argv);
}

static void take_input(const struct message *message)
{
	if (message->header.size) {
		program.input.header = message->header;
		memcpy(program.input.data, message->data, message->header.size);
		start_thread(feed_input, NULL);
	} else if (program.ends[STDIN_FILENO] >= 0) {
		close(program.ends[STDIN_FILENO]);
		program.ends[STDIN_FILENO] = -1;
	}
}

static void take(const struct message *message)
{
	switch (message->header.type) {
	case MESSAGE_STDIN:
		take_input(message);
		break;
	case MESSAGE_SIGNAL:
		kill(message->number < 0 ? -program.pid : program.pid, abs(message->number));
		port_send(MESSAGE_SIGNAL_TAKEN, NULL, 0);
		break;
	case MESSAGE_CLOSE:
		program.unread[message->number] = true;
		break;
	case MESSAGE_WINDOW:
		if (program.terminal)
			ioctl(program.ends[STDIN_FILENO], TIOCSWINSZ, &message->window);
		break;
	case MESSAGE_QMP:
		monitor_deliver(message);
		break;
	default:
		break;
	}
}

void run_program(const struct request *request)
{
	static struct message message;
	int theirs[STREAMS];

	open_streams(&request->start, theirs);
	if (request->start.ledger)
		open_ledger();
	program.ended = eventfd(0, EFD_CLOEXEC);
	sem_init(&program.drained, false, 0);
	program.pid = fork();
	if (program.pid < 0)
		give_up("the guest cannot start a process: %s", strerror(errno));
	if (!program.pid)
		become_program(request, theirs);

	for (int stream = 0; stream < STREAMS; stream++)
		close(theirs[stream]);
	for (int i = 0; i < program.outputs; i++)
		start_thread(relay_output, &program.ends[STDOUT_FILENO + i]);
	if (request->start.ledger) {
		program.outputs++;
		start_thread(relay_output, &program.ends[LEDGER]);
	}
	start_thread(await_exit, NULL);
	for (;;) {
		port_receive(&message);
		take(&message);
	}
}
