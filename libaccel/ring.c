// SPDX-License-Identifier: MIT
/* Room in a ring of bytes. */
#include "util.h"

bool ring_take(struct ring *ring, uint64_t bytes, uint64_t *offset)
{
	uint64_t start = ring->head;

	if (start % ring->size + bytes > ring->size)
		start = roundup(start, ring->size);
	if (start + bytes - ring->tail > ring->size)
		return false;
	ring->head = start + bytes;
	*offset = start % ring->size;
	return true;
}

void ring_release(struct ring *ring, uint64_t head)
{
	ring->tail = MAX(ring->tail, head);
	/* An empty ring starts again at its beginning, whose pages are warm. */
	if (ring->tail == ring->head) {
		ring->head = roundup(ring->head, ring->size);
		ring->tail = ring->head;
	}
}
