// SPDX-License-Identifier: MIT
/* Process 1 of the guest that "ferry run --vm" boots. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "init.h"

void start_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;
	int error = pthread_create(&thread, NULL, function, argument);

	if (error)
		give_up("the guest cannot start a thread: %s", strerror(error));
	pthread_detach(thread);
}

static char **append(char **list, size_t *count, const char *text)
{
	list = reallocarray(list, *count + 2, sizeof(*list));
	if (!list)
		give_up("the guest is out of memory; raise --vm-memory");
	list[(*count)++] = strdup(text);
	list[*count] = NULL;
	return list;
}

static void receive_request(struct request *request)
{
	static struct message message;
	size_t arguments = 0, variables = 0;

	for (;;) {
		port_receive(&message);
		switch (message.header.type) {
		case MESSAGE_ARGUMENT:
			request->argv = append(request->argv, &arguments, message.data);
			break;
		case MESSAGE_VARIABLE:
			request->envp = append(request->envp, &variables, message.data);
			break;
		case MESSAGE_DIRECTORY:
			request->directory = strdup(message.data);
			break;
		case MESSAGE_MODULE:
			request->module = strdup(message.data);
			break;
		case MESSAGE_START:
			request->start = message.start;
			return;
		default:
			/* It was meant for the boot before this one. */
			break;
		}
	}
}

static void raise_loopback(void)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	ioctl(fd, SIOCSIFFLAGS, &loopback);
	close(fd);
}

/* The kernel boots on one CPU. */
static void start_other_cpus(void)
{
	glob_t found;

	if (glob("/sys/devices/system/cpu/cpu[1-9]*/online", 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		int fd = open(found.gl_pathv[i], O_WRONLY);

		if (fd < 0 || !write_all(fd, "1", 1))
			give_up("the guest cannot write %s: %s", found.gl_pathv[i],
				strerror(errno));
		close(fd);
	}
	globfree(&found);
}

int main(void)
{
	static struct request request;
	const struct start *start = &request.start;
	int version = CHANNEL_VERSION;

	signal(SIGPIPE, SIG_IGN);
	mount_early();
	port_open();
	port_send(MESSAGE_READY, &version, sizeof(version));
	receive_request(&request);

	clock_settime(CLOCK_REALTIME, &start->time);
	sethostname(start->host.nodename, strlen(start->host.nodename));
	raise_loopback();
	enter_host_files(request.directory, start->user);
	load_driver(&request);
	start_other_cpus();
	if (start->qmp)
		monitor_listen();
	run_program(&request);
}
