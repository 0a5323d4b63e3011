// SPDX-License-Identifier: MIT
/*
 * The host's side of a program that runs in the guest. The calling thread takes the guest's
 * messages; standard input, signals and the monitor have a thread each, so that none of them
 * waits for an output that is not being read.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "../child.h"
#include "channel.h"
#include "session.h"

/* How long a guest may take to accept a signal, before it counts as hung. */
#define SIGNAL_SECONDS 10

static struct session {
	const struct qemu_config *config;
	const struct session_program *program;
	struct qemu qemu;
	struct start start;
	sigset_t signals;
	atomic_uint boots;
	sem_t stdin_taken;
	atomic_bool stdin_ended;
	pthread_t stdin_thread;
	pthread_t monitor_thread;
	int monitor;
	int write_error;
} session;

static void send_data(enum message_type type, const void *data, size_t size)
{
	/* If QEMU has gone, the receiving thread says so. */
	channel_send(session.qemu.channel, type, data, size);
}

static void send_text(enum message_type type, const char *text)
{
	send_data(type, text, strlen(text));
}

static void restore_terminal(void)
{
	if (session.start.terminal && session.boots)
		tcsetattr(STDIN_FILENO, TCSADRAIN, &session.start.termios);
}

static void *relay_stdin(void *unused)
{
	static char chunk[STREAM_CHUNK_BYTES];
	ssize_t size;

	while ((size = read_some(STDIN_FILENO, chunk, sizeof(chunk))) > 0) {
		send_data(MESSAGE_STDIN, chunk, size);
		sem_wait(&session.stdin_taken);
	}
	session.stdin_ended = true;
	send_data(MESSAGE_STDIN, NULL, 0);
	return NULL;
}

static void *relay_signals(void *unused)
{
	int last = SIGALRM;
	siginfo_t info;

	for (;;) {
		int number = sigwaitinfo(&session.signals, &info);
		struct winsize window;

		if (number == SIGWINCH) {
			if (session.boots && !ioctl(STDIN_FILENO, TIOCGWINSZ, &window))
				send_data(MESSAGE_WINDOW, &window, sizeof(window));
		} else if (number == SIGALRM || (number > 0 && !session.boots)) {
			restore_terminal();
			program_exit(W_EXITCODE(0, number == SIGALRM ? last : number));
		} else if (number > 0) {
			last = number;
			/* A terminal signals a whole process group. */
			if (info.si_code == SI_KERNEL)
				number = -number;
			alarm(SIGNAL_SECONDS);
			send_data(MESSAGE_SIGNAL, &number, sizeof(number));
		}
	}
	return NULL;
}

static void *relay_monitor(void *unused)
{
	static char chunk[STREAM_CHUNK_BYTES];
	ssize_t size;

	while ((size = read_some(session.monitor, chunk, sizeof(chunk))) > 0)
		send_data(MESSAGE_QMP, chunk, size);
	send_data(MESSAGE_QMP, NULL, 0);
	return NULL;
}

static void close_monitor(void)
{
	if (session.monitor < 0)
		return;
	shutdown(session.monitor, SHUT_RDWR);
	pthread_join(session.monitor_thread, NULL);
	close(session.monitor);
	session.monitor = -1;
}

static void open_monitor(void)
{
	close_monitor();
	session.monitor = qemu_connect_monitor(&session.qemu);
	if (session.monitor < 0)
		send_data(MESSAGE_QMP, NULL, 0);
	else
		pthread_create(&session.monitor_thread, NULL, relay_monitor, NULL);
}

static void describe_process(struct start *start)
{
	struct stat out, err;

	uname(&start->host);
	getrlimit(RLIMIT_NOFILE, &start->files);
	getrlimit(RLIMIT_STACK, &start->stack);
	start->umask = umask(0);
	umask(start->umask);
	start->user = session.program->user;
	start->devices = session.config->settings.devices;
	start->ledger = session.program->ledger;
	start->qmp = session.config->qmp;
	start->one_output = !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &err) &&
			    out.st_dev == err.st_dev && out.st_ino == err.st_ino;
	start->terminal = isatty(STDOUT_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp() &&
			  !tcgetattr(STDIN_FILENO, &start->termios);
}

static void send_environment(void)
{
	g_autofree char *device = qemu_device_json(session.config, 0);
	g_autofree char *boot = g_strdup_printf("%u", session.boots + 1);
	g_auto(GStrv) variables = g_get_environ();

	if (session.config->reboot)
		variables = g_environ_setenv(variables, "FERRY_BOOT", boot, true);
	if (session.config->qmp) {
		variables = g_environ_setenv(variables, "FERRY_QMP", GUEST_QMP_PATH, true);
		variables = g_environ_setenv(variables, "FERRY_QEMU_DEVICE", device, true);
	}
	for (char **variable = variables; *variable; variable++)
		send_text(MESSAGE_VARIABLE, *variable);
}

static void start_program(const char *directory)
{
	struct termios raw = session.start.termios;

	close_monitor();
	for (char **argument = session.program->argv; *argument; argument++)
		send_text(MESSAGE_ARGUMENT, *argument);
	send_environment();
	send_text(MESSAGE_DIRECTORY, directory);
	if (session.program->module)
		send_text(MESSAGE_MODULE, session.program->module);
	ioctl(STDIN_FILENO, TIOCGWINSZ, &session.start.window);
	clock_gettime(CLOCK_REALTIME, &session.start.time);
	send_data(MESSAGE_START, &session.start, sizeof(session.start));

	if (session.boots++) {
		if (session.stdin_ended)
			send_data(MESSAGE_STDIN, NULL, 0);
		return;
	}
	/* The guest's terminal does the editing, and turns keys into signals. */
	cfmakeraw(&raw);
	if (session.start.terminal)
		tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
	pthread_create(&session.stdin_thread, NULL, relay_stdin, NULL);
}

static void write_output(int fd, const struct message *message)
{
	if (write_all(fd, message->data, message->header.size))
		return;
	if (errno != EPIPE)
		session.write_error = errno;
	send_data(MESSAGE_CLOSE, &fd, sizeof(fd));
}

static bool guest_panicked(void)
{
	g_autofree char *console = qemu_console_tail(&session.qemu);

	return strstr(console, "Kernel panic");
}

/* Serve the guest until a message ends the session. Return false if the guest ended first. */
static bool serve(struct message *message, const char *directory)
{
	while (channel_receive(session.qemu.channel, message)) {
		switch (message->header.type) {
		case MESSAGE_READY:
			if (message->number != CHANNEL_VERSION)
				fail("the guest was packed by another version of Ferry; pack it again");
			if (session.boots && guest_panicked())
				return false;
			start_program(directory);
			break;
		case MESSAGE_STDOUT:
			write_output(STDOUT_FILENO, message);
			break;
		case MESSAGE_STDERR:
			write_output(STDERR_FILENO, message);
			break;
		case MESSAGE_LEDGER:
			if (session.program->ledger)
				g_string_append_len(session.program->ledger, message->data,
						    message->header.size);
			break;
		case MESSAGE_STDIN_TAKEN:
			sem_post(&session.stdin_taken);
			break;
		case MESSAGE_SIGNAL_TAKEN:
			alarm(0);
			break;
		case MESSAGE_QMP_OPEN:
			open_monitor();
			break;
		case MESSAGE_QMP:
			if (message->header.size)
				write_all(session.monitor, message->data, message->header.size);
			else
				close_monitor();
			break;
		default:
			return message->header.type == MESSAGE_EXIT ||
			       message->header.type == MESSAGE_FAIL;
		}
	}
	return false;
}

static G_NORETURN void report_lost_guest(int qemu_status)
{
	g_autofree char *console = qemu_console_tail(&session.qemu);

	if (*console)
		fprintf(stderr, "%s\n", console);
	if (guest_panicked())
		fail("the guest's kernel panicked; its last words are above, and --console FILE keeps all");
	if (WIFSIGNALED(qemu_status) && WTERMSIG(qemu_status) != SIGKILL)
		fail("QEMU died: %s", strsignal(WTERMSIG(qemu_status)));
	if (!session.boots)
		fail("the guest did not boot; see any message above, or add --console FILE");
	if (strstr(console, "reboot: Restarting system") || strstr(console, "sysrq: Resetting"))
		fail("the guest rebooted before the program ended; if that is intended, add --reboot");
	fail("the guest stopped before the program ended; --console FILE keeps its kernel's messages");
}

static void stop_thread(pthread_t thread)
{
	pthread_cancel(thread);
	pthread_join(thread, NULL);
}

int session_run(const struct qemu_config *config, const struct session_program *program)
{
	g_autofree char *directory = getcwd(NULL, 0);
	static struct message last;
	sigset_t blocked, before;
	pthread_t signal_thread;
	int qemu_status;
	bool ended;

	if (!directory)
		fail("cannot name the current directory: %s; change to one that exists",
		     strerror(errno));
	session = (struct session){ .config = config, .program = program, .monitor = -1 };
	describe_process(&session.start);
	sem_init(&session.stdin_taken, false, 0);

	child_signals(&session.signals);
	sigaddset(&session.signals, SIGWINCH);
	sigaddset(&session.signals, SIGALRM);
	blocked = session.signals;
	/* Reading ahead for a program that may never read must not stop a background job. */
	sigaddset(&blocked, SIGTTIN);
	pthread_sigmask(SIG_BLOCK, &blocked, &before);
	qemu_start(&session.qemu, config, &before);
	signal(SIGPIPE, SIG_IGN);
	pthread_create(&signal_thread, NULL, relay_signals, NULL);

	ended = serve(&last, directory);

	qemu_status = qemu_stop(&session.qemu);
	close_monitor();
	if (session.boots)
		stop_thread(session.stdin_thread);
	stop_thread(signal_thread);
	alarm(0);
	restore_terminal();
	signal(SIGPIPE, SIG_DFL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);

	if (!ended)
		report_lost_guest(qemu_status);
	if (last.header.type == MESSAGE_FAIL)
		fail("%s", last.data);
	if (session.write_error)
		fail("cannot write the program's output: %s", strerror(session.write_error));
	return last.number;
}
