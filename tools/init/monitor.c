// SPDX-License-Identifier: MIT
/* A socket in the guest that leads to QEMU's monitor, for one client at a time. */
#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "init.h"

static int listener;
static atomic_int client = -1;
static sem_t host_closed;

static void *serve_clients(void *unused)
{
	static char chunk[STREAM_CHUNK_BYTES];

	for (;;) {
		ssize_t size;

		client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
		if (client < 0)
			continue;
		port_send(MESSAGE_QMP_OPEN, NULL, 0);
		while ((size = read_some(client, chunk, sizeof(chunk))) > 0)
			port_send(MESSAGE_QMP, chunk, size);
		port_send(MESSAGE_QMP, NULL, 0);
		/* Replies that are on their way must not reach the next client. */
		sem_wait(&host_closed);
		close(atomic_exchange(&client, -1));
	}
	return NULL;
}

void monitor_listen(void)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX, .sun_path = GUEST_QMP_PATH };

	listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) ||
	    listen(listener, SOMAXCONN) || chmod(GUEST_QMP_PATH, 0666))
		give_up("the guest cannot listen at " GUEST_QMP_PATH ": %s", strerror(errno));
	sem_init(&host_closed, false, 0);
	start_thread(serve_clients, NULL);
}

void monitor_deliver(const struct message *message)
{
	if (message->header.size) {
		write_all(client, message->data, message->header.size);
		return;
	}
	shutdown(client, SHUT_RDWR);
	sem_post(&host_closed);
}
