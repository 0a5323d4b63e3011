// SPDX-License-Identifier: MIT
#include <string.h>
#include <sys/socket.h>

#include "post.h"
#include "steps.h"

union control {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

static int sockets[2];

void post_create(void)
{
	must(!socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, sockets));
}

static struct msghdr envelope(struct iovec *contents, union control *control)
{
	return (struct msghdr){ .msg_iov = contents,
				.msg_iovlen = 1,
				.msg_control = control,
				.msg_controllen = sizeof(*control) };
}

void post_send(enum fd_kind kind, unsigned int slot)
{
	union control control = { .header = { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	struct letter letter = { kind, contexts[slot] };
	struct iovec contents = { &letter, sizeof(letter) };
	struct msghdr message = envelope(&contents, &control);
	int fd = slot_fd(kind, slot);

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	sendmsg(sockets[0], &message, 0);
}

int post_receive(struct letter *letter)
{
	struct iovec contents = { letter, sizeof(*letter) };
	union control control = {};
	struct msghdr message = envelope(&contents, &control);
	int fd;

	if (recvmsg(sockets[1], &message, 0) < 0)
		return -1;
	must(message.msg_controllen);
	memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	return fd;
}

void step_send(struct context *context)
{
	post_send(roll(FD_KINDS), context - contexts);
}

void step_receive(struct context *context)
{
	struct letter letter;
	int fd = post_receive(&letter);

	if (fd < 0)
		return;
	keep_fd(letter.kind, context - contexts, fd);
	if (letter.kind == FD_CONTEXT)
		*context = letter.context;
}
