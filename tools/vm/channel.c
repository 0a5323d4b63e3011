// SPDX-License-Identifier: MIT
/* Messages over a byte stream. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include "channel.h"

static bool try_again(int fd, short events)
{
	struct pollfd wanted = { .fd = fd, .events = events };

	if (errno != EAGAIN)
		return errno == EINTR;
	poll(&wanted, 1, -1);
	return true;
}

ssize_t read_some(int fd, void *data, size_t size)
{
	ssize_t done;

	do {
		done = read(fd, data, size);
	} while (done < 0 && try_again(fd, POLLIN));
	return done;
}

static bool read_all(int fd, void *data, size_t size)
{
	for (size_t at = 0; at < size;) {
		ssize_t done = read_some(fd, (char *)data + at, size - at);

		if (done <= 0)
			return false;
		at += done;
	}
	return true;
}

bool write_all(int fd, const void *data, size_t size)
{
	for (size_t at = 0; at < size;) {
		ssize_t done = write(fd, (const char *)data + at, size - at);

		if (done >= 0)
			at += done;
		else if (!try_again(fd, POLLOUT))
			return false;
	}
	return true;
}

static void unlock(void *mutex)
{
	pthread_mutex_unlock(mutex);
}

bool channel_send(int fd, enum message_type type, const void *data, size_t size)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct message_header header = { .type = type, .size = size };
	bool sent;

	pthread_mutex_lock(&lock);
	pthread_cleanup_push(unlock, &lock);
	sent = write_all(fd, &header, sizeof(header)) && write_all(fd, data, size);
	pthread_cleanup_pop(true);
	return sent;
}

bool channel_receive(int fd, struct message *message)
{
	struct message_header *header = &message->header;

	if (!read_all(fd, header, sizeof(*header)) || header->size > MESSAGE_MAX_BYTES ||
	    !read_all(fd, message->data, header->size))
		return false;
	message->data[header->size] = '\0';
	return true;
}
