/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_MAPPING_H
#define FERRY_MAPPING_H

#include <drm/drm_mm.h>
#include <linux/dma-direction.h>
#include <linux/llist.h>
#include <linux/refcount.h>
#include <linux/sizes.h>

#include "ferry_buffer.h"
#include "ferry_context.h"
#include "ferry_edges.h"

/* The start of the host window is the driver's own, for use during a suspend. */
#define FERRY_MAPPING_RESERVED SZ_1M
#define FERRY_MAPPING_HOST_BYTES (FERRY_HOST_WINDOW_BYTES - FERRY_MAPPING_RESERVED)

/**
 * struct ferry_mapping - A buffer's place in one context.
 * @ctx: The context.
 * @buffer: The buffer, of which this holds a reference.
 * @range: Its addresses.
 * @refs: One for all handles together, and one for each job that lists it.
 * @handles: The context's handles for it, under the context's lock.
 * @node: In &ferry_context.mappings.
 * @buffer_node: In &ferry_buffer.mappings, while it has handles.
 * @released_node: In &ferry_context.released.
 * @sgt: The bus addresses of host memory, until the context is detached.
 * @attachment: The source of @sgt for an imported buffer.
 * @edges: What stands in for the first and the last page of a user buffer.
 * @needs_sync: The DMA API wants to know when @sgt changes hands.
 * @bound: Host memory is behind @range. Under &ferry_context.dma_lock.
 * @backup: Room for a device buffer's contents, while the device has a mover.
 */
struct ferry_mapping {
	struct ferry_context *ctx;
	struct ferry_buffer *buffer;
	struct drm_mm_node range;
	refcount_t refs;
	unsigned int handles;
	struct list_head node;
	struct list_head buffer_node;
	struct llist_node released_node;
	struct sg_table *sgt;
	struct dma_buf_attachment *attachment;
	struct ferry_edges edges;
	bool needs_sync;
	bool bound;
	void *backup;
};

static inline enum dma_data_direction ferry_mapping_direction(const struct ferry_mapping *mapping)
{
	return ferry_buffer_is_writable(mapping->buffer) ? DMA_BIDIRECTIONAL : DMA_TO_DEVICE;
}

/* As ferry_mapping_put(), for a path that signals fences. */
static inline void ferry_mapping_put_atomic(struct ferry_mapping *mapping)
{
	struct ferry_context *ctx = mapping->ctx;

	if (!refcount_dec_and_test(&mapping->refs))
		return;
	llist_add(&mapping->released_node, &ctx->released);
	queue_work(ctx->fdev->cleanup_wq, &ctx->release_work);
}

unsigned int ferry_mappings_limit_mib(void);
void ferry_mappings_init(struct ferry_context *ctx);
void ferry_mappings_detach(struct ferry_context *ctx);
void ferry_mappings_fini(struct ferry_context *ctx);

struct ferry_mapping *ferry_mapping_open(struct ferry_context *ctx, struct ferry_buffer *buffer);
void ferry_mapping_close(struct ferry_context *ctx, struct ferry_buffer *buffer);
struct ferry_mapping *ferry_mapping_lookup(struct ferry_context *ctx, u32 handle);
void ferry_mapping_put(struct ferry_mapping *mapping);
int ferry_mapping_alloc_memory(struct ferry_mapping *mapping);
int ferry_mapping_alloc_backup(struct ferry_mapping *mapping);

#endif /* FERRY_MAPPING_H */
