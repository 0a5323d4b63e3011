// SPDX-License-Identifier: MIT
#include "harts.h"

#include <poll.h>
#include <sys/socket.h>

/* If the socket is full, the harts have enough to wake them. */
void harts_ring(int doorbell, enum ferry_doorbell reason)
{
	const char byte = (char)reason;

	send(doorbell, &byte, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

bool harts_wait(int doorbell, struct ferry_signal *signal, __u32 seen,
		const struct timespec *timeout)
{
	struct pollfd rung = { .fd = doorbell, .events = POLLIN };
	char bytes[256];

	if (ferry_signal_spin(signal, seen))
		return true;
	__atomic_add_fetch(&signal->sleepers, 1, __ATOMIC_SEQ_CST);
	if (ferry_signal_read(signal) == seen && ppoll(&rung, 1, timeout, NULL) > 0)
		recv(doorbell, bytes, sizeof(bytes), MSG_DONTWAIT);
	__atomic_sub_fetch(&signal->sleepers, 1, __ATOMIC_SEQ_CST);
	return ferry_signal_read(signal) != seen;
}
