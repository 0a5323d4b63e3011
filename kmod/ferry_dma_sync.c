// SPDX-License-Identifier: GPL-2.0

/*
 * Handing a job's host memory to the chip and back, on a bus that is not coherent
 * or that bounces.
 *
 * Only the job's own bytes may change hands, line by line: the CPU and other jobs
 * go on using those in between. The driver finds them in the job's packets. That
 * protects nothing, so a program that changes its packets meanwhile spoils only its
 * own data, and a bad packet is left for the chip to refuse.
 *
 * All of this is on a path that signals fences, so it allocates nothing.
 */

#include <linux/dma-mapping.h>
#include <linux/highmem.h>
#include <linux/overflow.h>

#include "ferry_context.h"
#include "ferry_dma_sync.h"
#include "ferry_mapping.h"

/**
 * struct ferry_walk - One pass over a job's host memory.
 * @ctx: The job's context.
 * @for_cpu: The job has ended. Otherwise it is about to start.
 * @writes_host: It has a destination that needs the other pass too.
 * @to: Where ferry_walk_read() puts the next bytes.
 * @fault: The address that had no mapping.
 */
struct ferry_walk {
	struct ferry_context *ctx;
	bool for_cpu;
	bool writes_host;
	void *to;
	u64 fault;
};

/**
 * struct ferry_lines - One end of a descriptor.
 * @first: Its first byte.
 * @bytes: The bytes in a line.
 * @counts: The lines in a plane, and the planes.
 * @pitches: From one line to the next, and from one plane to the next.
 */
struct ferry_lines {
	u64 first;
	u64 bytes;
	u64 counts[2];
	u64 pitches[2];
};

/* What to do with @size bytes at @offset of a mapping, which lie in one of the chip's pages. */
typedef int (*ferry_walk_step)(struct ferry_walk *walk, struct ferry_mapping *mapping, u64 offset,
			       size_t size);

static struct ferry_mapping *ferry_dma_sync_find(struct ferry_context *ctx, u64 address)
{
	struct drm_mm_node *node;

	lockdep_assert_held(&ctx->dma_lock);

	if (address - FERRY_HOST_WINDOW >= FERRY_HOST_WINDOW_BYTES)
		return NULL;
	drm_mm_for_each_node_in_range(node, &ctx->host_window, address, address + 1) {
		struct ferry_mapping *mapping = container_of(node, struct ferry_mapping, range);

		if (mapping->bound && address - node->start < ferry_buffer_size(mapping->buffer))
			return mapping;
	}
	return NULL;
}

static bool ferry_dma_sync_is_device_memory(struct ferry_context *ctx, u64 address)
{
	return address - ctx->fdev->info.device_window < ctx->fdev->info.device_window_bytes;
}

static struct page *ferry_dma_sync_page(struct ferry_mapping *mapping, u64 offset)
{
	return ferry_buffer_pages(mapping->buffer)[offset >> PAGE_SHIFT];
}

static int ferry_walk_read(struct ferry_walk *walk, struct ferry_mapping *mapping, u64 offset,
			   size_t size)
{
	/* An importer may not touch the exporter's pages. */
	if (mapping->buffer->kind == DRM_FERRY_BUFFER_IMPORTED)
		return -EFAULT;
	memcpy_from_page(walk->to, ferry_dma_sync_page(mapping, offset), offset_in_page(offset),
			 size);
	walk->to += size;
	return 0;
}

static dma_addr_t ferry_dma_sync_bus(struct ferry_mapping *mapping, u64 offset)
{
	return ferry_mmu_translate(&mapping->ctx->mmu, mapping->range.start + offset);
}

static int ferry_walk_give_source(struct ferry_walk *walk, struct ferry_mapping *mapping,
				  u64 offset, size_t size)
{
	void *edge = ferry_edges_find(&mapping->edges, offset);

	if (edge)
		memcpy_from_page(edge, ferry_dma_sync_page(mapping, offset), offset_in_page(offset),
				 size);
	else if (mapping->needs_sync)
		dma_sync_single_for_device(walk->ctx->fdev->drm.dev,
					   ferry_dma_sync_bus(mapping, offset), size,
					   ferry_mapping_direction(mapping));
	return 0;
}

/* A dirty cache line must not land on top of what the chip writes. */
static int ferry_walk_give_destination(struct ferry_walk *walk, struct ferry_mapping *mapping,
				       u64 offset, size_t size)
{
	walk->writes_host |= mapping->needs_sync;
	return ferry_walk_give_source(walk, mapping, offset, size);
}

static int ferry_walk_take_destination(struct ferry_walk *walk, struct ferry_mapping *mapping,
				       u64 offset, size_t size)
{
	void *edge = ferry_edges_find(&mapping->edges, offset);

	if (!ferry_buffer_is_writable(mapping->buffer))
		return -EFAULT;
	if (edge)
		memcpy_to_page(ferry_dma_sync_page(mapping, offset), offset_in_page(offset), edge,
			       size);
	else if (mapping->needs_sync)
		dma_sync_single_for_cpu(walk->ctx->fdev->drm.dev,
					ferry_dma_sync_bus(mapping, offset), size,
					DMA_BIDIRECTIONAL);
	return 0;
}

/* Return: 0, -EFAULT where the chip would fault, or -ECANCELED once the context has failed. */
static int ferry_walk_piece(struct ferry_walk *walk, u64 address, size_t size, ferry_walk_step step)
{
	struct ferry_mapping *mapping;

	guard(mutex)(&walk->ctx->dma_lock);
	if (ferry_context_error(walk->ctx))
		return -ECANCELED;
	walk->fault = address;
	mapping = ferry_dma_sync_find(walk->ctx, address);
	return mapping ? step(walk, mapping, address - mapping->range.start, size) : -EFAULT;
}

/* One page at a time, since neighbours on the bus need not be neighbours in memory. */
static int ferry_walk_range(struct ferry_walk *walk, u64 address, u64 size, ferry_walk_step step)
{
	int ret = 0;

	for (u64 piece; !ret && size; address += piece, size -= piece) {
		piece = min(size, FERRY_PAGE_SIZE - address % FERRY_PAGE_SIZE);
		ret = ferry_walk_piece(walk, address, piece, step);
		cond_resched();
	}
	return ret;
}

/*
 * Join the lines that touch or repeat, so that a copy with no gaps is one range.
 * Return: Whether any byte can lie in the host window.
 */
static bool ferry_lines_join(struct ferry_lines *lines)
{
	u64 span = lines->bytes, more, end;
	bool solid = true;

	if (!lines->bytes || !lines->counts[0] || !lines->counts[1])
		return false;
	for (int i = 0; i < ARRAY_SIZE(lines->counts); i++) {
		solid = solid && (lines->counts[i] == 1 || lines->pitches[i] <= span);
		if (check_mul_overflow(lines->counts[i] - 1, lines->pitches[i], &more) ||
		    check_add_overflow(span, more, &span))
			return false;
		if (solid)
			lines->bytes = span;
		if (solid || !more)
			lines->counts[i] = 1;
	}
	return !check_add_overflow(lines->first, span, &end) && end > FERRY_HOST_WINDOW;
}

static int ferry_walk_lines(struct ferry_walk *walk, struct ferry_lines lines, ferry_walk_step step)
{
	int ret = 0;

	if (!ferry_lines_join(&lines))
		return 0;
	for (u64 z = 0; !ret && z < lines.counts[1]; z++) {
		for (u64 y = 0; !ret && y < lines.counts[0]; y++) {
			u64 line = lines.first + z * lines.pitches[1] + y * lines.pitches[0];

			/* A large pitch can lead from one window into the other. */
			if (ferry_dma_sync_is_device_memory(walk->ctx, line))
				ret = ferry_context_error(walk->ctx) ? -ECANCELED : 0;
			else
				ret = ferry_walk_range(walk, line, lines.bytes, step);
			cond_resched();
		}
	}
	return ret;
}

static struct ferry_lines ferry_lines_of(const struct ferry_descriptor *descriptor, __le64 first,
					 __le64 line_pitch, __le64 plane_pitch)
{
	return (struct ferry_lines){
		.first = le64_to_cpu(first),
		.bytes = le64_to_cpu(descriptor->line_bytes),
		.counts = { le64_to_cpu(descriptor->lines), le64_to_cpu(descriptor->planes) },
		.pitches = { le64_to_cpu(line_pitch), le64_to_cpu(plane_pitch) },
	};
}

/* A fill's source is at 0, and so in no host memory. */
static int ferry_walk_descriptor(struct ferry_walk *walk, const struct ferry_descriptor *d)
{
	struct ferry_lines src = ferry_lines_of(d, d->src, d->src_line_pitch, d->src_plane_pitch);
	struct ferry_lines dst = ferry_lines_of(d, d->dst, d->dst_line_pitch, d->dst_plane_pitch);

	if (walk->for_cpu)
		return ferry_walk_lines(walk, dst, ferry_walk_take_destination);
	return ferry_walk_lines(walk, dst, ferry_walk_give_destination) ?:
		       ferry_walk_lines(walk, src, ferry_walk_give_source);
}

/* Only copies and fills reach host memory, and both start as a &struct ferry_copy does. */
static int ferry_walk_packets(struct ferry_walk *walk, u64 packets, u32 bytes)
{
	struct ferry_copy copy;
	u32 size, opcode;
	int ret;

	BUILD_BUG_ON(offsetof(struct ferry_fill, descriptor) !=
		     offsetof(struct ferry_copy, descriptor));

	for (; bytes >= sizeof(copy); packets += size, bytes -= size) {
		walk->to = &copy;
		ret = ferry_walk_range(walk, packets, sizeof(copy), ferry_walk_read);
		if (ret)
			return ret;
		size = le32_to_cpu(copy.header.bytes);
		opcode = le32_to_cpu(copy.header.opcode);
		if (size < sizeof(copy) || size > bytes)
			break;
		if (opcode == FERRY_PACKET_COPY || opcode == FERRY_PACKET_FILL)
			ret = ferry_walk_descriptor(walk, &copy.descriptor);
		if (ret)
			return ret;
	}
	return 0;
}

/* Return: Whether the chip could run packets at this address that the driver cannot read. */
bool ferry_dma_sync_cannot_read(struct ferry_context *ctx, u64 packets)
{
	struct ferry_mapping *mapping;

	guard(mutex)(&ctx->dma_lock);
	mapping = ferry_dma_sync_find(ctx, packets);
	return mapping ? mapping->buffer->kind == DRM_FERRY_BUFFER_IMPORTED :
			 ferry_dma_sync_is_device_memory(ctx, packets);
}

/**
 * ferry_dma_sync_for_device() - Hand the chip a job's packets, sources and destinations.
 * @ctx: The job's context.
 * @packets: The context address of its packets.
 * @bytes: Their size.
 *
 * This stops where the chip will fault, and as soon as the context has failed.
 *
 * Return: Whether ferry_dma_sync_for_cpu() must follow, if the job succeeds.
 */
bool ferry_dma_sync_for_device(struct ferry_context *ctx, u64 packets, u32 bytes)
{
	struct ferry_walk walk = { .ctx = ctx };

	ferry_walk_range(&walk, packets, bytes, ferry_walk_give_source);
	/* If a buffer appears at the faulting address meanwhile, the job may yet succeed. */
	return ferry_walk_packets(&walk, packets, bytes) || walk.writes_host;
}

/**
 * ferry_dma_sync_for_cpu() - Hand the CPU what a job has written.
 * @ctx: The job's context.
 * @packets: The context address of its packets.
 * @bytes: Their size.
 * @fault: Takes the address at fault.
 *
 * Return: 0, -EFAULT if one of its buffers has been closed, or -ECANCELED if
 * the context has failed.
 */
int ferry_dma_sync_for_cpu(struct ferry_context *ctx, u64 packets, u32 bytes, u64 *fault)
{
	struct ferry_walk walk = { .ctx = ctx, .for_cpu = true };
	int ret = ferry_walk_packets(&walk, packets, bytes);

	*fault = walk.fault;
	return ret;
}

/* Wait until nothing here touches the memory of a context that has failed. */
void ferry_dma_sync_drain(struct ferry_context *ctx)
{
	mutex_lock(&ctx->dma_lock);
	mutex_unlock(&ctx->dma_lock);
}
