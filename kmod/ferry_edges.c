// SPDX-License-Identifier: GPL-2.0

/*
 * The ends of a user buffer, on a bus that is not coherent.
 *
 * A buffer from malloc() or the stack shares its first and last cache line with
 * other data. If the CPU writes that data while the chip writes the buffer, the
 * line's write-back destroys what the chip wrote. So the chip gets coherent memory
 * in place of those two pages, and the CPU copies exactly the bytes of each job.
 */

#include <linux/dma-mapping.h>

#include "ferry_buffer.h"
#include "ferry_device.h"
#include "ferry_edges.h"
#include "ferry_mmu.h"

/* Return: What stands in for the byte at @offset of the buffer's pages, or NULL. */
void *ferry_edges_find(const struct ferry_edges *edges, u64 offset)
{
	for (int i = 0; i < FERRY_EDGE_COUNT; i++) {
		const struct ferry_edge *edge = &edges->ends[i];

		if (edge->bytes && offset - edge->offset < FERRY_PAGE_SIZE)
			return edge->bytes + (offset - edge->offset);
	}
	return NULL;
}

/* ferry_edges_free() follows this even if it fails. */
int ferry_edges_alloc(struct ferry_edges *edges, struct ferry_device *fdev,
		      const struct ferry_buffer *buffer)
{
	const u64 ends[FERRY_EDGE_COUNT] = { buffer->user.offset,
					     buffer->user.offset + buffer->bytes };

	if (buffer->kind != DRM_FERRY_BUFFER_USER || !ferry_buffer_is_writable(buffer))
		return 0;

	for (int i = 0; i < FERRY_EDGE_COUNT; i++) {
		struct ferry_edge *edge = &edges->ends[i];

		if (IS_ALIGNED(ends[i], fdev->line_bytes) || ferry_edges_find(edges, ends[i]))
			continue;
		edge->offset = round_down(ends[i], FERRY_PAGE_SIZE);
		edge->bytes = dma_alloc_coherent(fdev->drm.dev, FERRY_PAGE_SIZE, &edge->bus,
						 GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
		if (!edge->bytes)
			return -ENOMEM;
	}
	return 0;
}

void ferry_edges_free(struct ferry_edges *edges, struct ferry_device *fdev)
{
	for (int i = 0; i < FERRY_EDGE_COUNT; i++) {
		struct ferry_edge *edge = &edges->ends[i];

		if (edge->bytes)
			dma_free_coherent(fdev->drm.dev, FERRY_PAGE_SIZE, edge->bytes, edge->bus);
		edge->bytes = NULL;
	}
}

/* Replace the translations of a buffer that has just been mapped at @start. */
void ferry_edges_map(const struct ferry_edges *edges, struct ferry_mmu *mmu, u64 start)
{
	for (int i = 0; i < FERRY_EDGE_COUNT; i++) {
		const struct ferry_edge *edge = &edges->ends[i];

		if (edge->bytes)
			ferry_mmu_map(mmu, start + edge->offset, edge->bus, FERRY_PAGE_SIZE, true);
	}
}
