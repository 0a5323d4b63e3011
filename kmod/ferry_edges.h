/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_EDGES_H
#define FERRY_EDGES_H

#include <linux/types.h>

struct ferry_buffer;
struct ferry_device;
struct ferry_mmu;

#define FERRY_EDGE_COUNT 2

/**
 * struct ferry_edge - Coherent memory that the chip uses in place of one of its pages of a buffer.
 * @offset: Where that page is in the buffer.
 * @bytes: The memory, or NULL if the buffer needs none at this end.
 * @bus: Its bus address.
 */
struct ferry_edge {
	u64 offset;
	void *bytes;
	dma_addr_t bus;
};

/**
 * struct ferry_edges - Both ends of a buffer. All zero stands for none.
 * @ends: Its start and its end.
 */
struct ferry_edges {
	struct ferry_edge ends[FERRY_EDGE_COUNT];
};

int ferry_edges_alloc(struct ferry_edges *edges, struct ferry_device *fdev,
		      const struct ferry_buffer *buffer);
void ferry_edges_free(struct ferry_edges *edges, struct ferry_device *fdev);
void ferry_edges_map(const struct ferry_edges *edges, struct ferry_mmu *mmu, u64 start);
void *ferry_edges_find(const struct ferry_edges *edges, u64 offset);

#endif /* FERRY_EDGES_H */
