// SPDX-License-Identifier: GPL-2.0

/* A queue's two rings in DMA memory, and its doorbell. */

#include <linux/dma-mapping.h>

#include "ferry_device.h"
#include "ferry_ring.h"

int ferry_ring_alloc(struct ferry_device *fdev, struct ferry_ring *ring)
{
	ring->entries = dma_alloc_coherent(fdev->drm.dev, FERRY_RING_BYTES, &ring->bus,
					   GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!ring->entries)
		return -ENOMEM;
	ring->completions = (void *)ring->entries + FERRY_ENTRIES_BYTES;
	return 0;
}

void ferry_ring_free(struct ferry_device *fdev, struct ferry_ring *ring)
{
	if (ring->entries)
		dma_free_coherent(fdev->drm.dev, FERRY_RING_BYTES, ring->entries, ring->bus);
	ring->entries = NULL;
}

void ferry_ring_doorbell(struct ferry_device *fdev, struct ferry_ring *ring, u64 point)
{
	ferry_write(fdev, FERRY_REG_QUEUE(ring->id) + FERRY_QUEUE_DOORBELL,
		    lower_32_bits(ring->base + point));
}

/* Return: Whether the job at @point has a completion, which is then in @completion. */
bool ferry_ring_read(struct ferry_ring *ring, u64 point, struct ferry_completion *completion)
{
	const struct ferry_completion *slot = &ring->completions[ferry_ring_slot(ring, point)];

	if (le64_to_cpu(READ_ONCE(slot->point)) != ring->base + point)
		return false;
	/* The chip writes the point last. */
	dma_rmb();
	*completion = *slot;
	/* What the caller checks must be what it uses, whatever the chip writes next. */
	barrier();
	return true;
}
