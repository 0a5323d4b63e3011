// SPDX-License-Identifier: MIT
/* The virtio serial port that leads to the ferry command. */
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "init.h"

#define RETRY_MICROSECONDS 2000

static atomic_int port = -1;

/* The port appears some time after its driver has probed, and connects later still. */
void port_open(void)
{
	struct pollfd wanted = { .fd = -1, .events = POLLOUT };
	glob_t found;

	while (wanted.fd < 0 || poll(&wanted, 1, 0) != 1 || wanted.revents != POLLOUT) {
		if (wanted.fd < 0 && !glob("/dev/vport*p1", 0, NULL, &found)) {
			wanted.fd = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC);
			globfree(&found);
		} else {
			usleep(RETRY_MICROSECONDS);
		}
	}
	if (port < 0) {
		port = wanted.fd;
	} else {
		dup3(wanted.fd, port, O_CLOEXEC);
		close(wanted.fd);
	}
}

/* Suspending the guest replaces the port. The receiver opens the new one, and senders wait. */
void port_send(enum message_type type, const void *data, size_t size)
{
	while (!channel_send(port, type, data, size))
		usleep(RETRY_MICROSECONDS);
}

void port_receive(struct message *message)
{
	while (!channel_receive(port, message))
		port_open();
}

void give_up(const char *format, ...)
{
	static char text[STREAM_CHUNK_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);

	/* Without the port there is the console, which the host shows when the kernel panics. */
	if (port < 0) {
		fprintf(stderr, "%s\n", text);
		exit(EXIT_FAILURE);
	}
	port_send(MESSAGE_FAIL, text, strlen(text));
	for (;;)
		pause();
}
