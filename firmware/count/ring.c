// SPDX-License-Identifier: MIT
/*
 * The ring that takes steps to the host. Cores get their turns in the order in which they ask. So
 * none is left behind with an early group, for which the host would have to keep all later ones.
 */
#include <string.h>

#include "core.h"
#include "count.h"
#include "debugger.h"

/* The host cannot wake a core, so one that finds the ring full looks again this often. */
#define POLL_NS 200000

static __u32 next_ticket;
static struct ferry_signal serving;

static void take_turn(void)
{
	__u32 ticket = __atomic_fetch_add(&next_ticket, 1, __ATOMIC_RELAXED), seen;

	while ((seen = signal_read(&serving)) != ticket)
		signal_wait(&serving, seen, PLATFORM_FOR_EVER);
}

void count_ring_send(const void *data, __u64 bytes)
{
	struct ferry_count_ring *ring = to_pointer(launch.packet.trace.address);
	const __u64 size = launch.packet.trace.size - sizeof(*ring);

	take_turn();
	while (bytes) {
		__u64 written = ring->written, at = written % size;
		__u32 unread = written - __atomic_load_n(&ring->read, __ATOMIC_ACQUIRE);
		__u64 full = MIN(unread, size);
		__u64 part = MIN(bytes, MIN(size - full, size - at));

		if (!part) {
			debugger_needs_host();
			signal_wait(&serving, signal_read(&serving), POLL_NS);
		}
		memcpy((char *)(ring + 1) + at, data, part);
		__atomic_store_n(&ring->written, written + part, __ATOMIC_RELEASE);
		data = (const char *)data + part;
		bytes -= part;
	}
	signal_post(&serving);
}
