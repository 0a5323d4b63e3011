// SPDX-License-Identifier: GPL-2.0

/* A context's address space: giving buffers their addresses, and taking them back. */

#include <linux/dma-buf.h>
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "ferry_admin.h"
#include "ferry_buffer.h"
#include "ferry_context.h"
#include "ferry_mapping.h"

/*
 * The CPU goes on using a buffer while it is mapped, and buffers may share pages. So a
 * mapping takes over none of its bytes; ferry_dma_sync.c hands over those of each job.
 */
#define FERRY_DMA_ATTRS (DMA_ATTR_SKIP_CPU_SYNC | DMA_ATTR_NO_WARN)

static unsigned int context_memory_mib;
module_param(context_memory_mib, uint, 0644);
MODULE_PARM_DESC(context_memory_mib,
		 "Device memory that one context may have, 0 for all of it (default 0)");

unsigned int ferry_mappings_limit_mib(void)
{
	return READ_ONCE(context_memory_mib);
}

static u64 ferry_mapping_size(const struct ferry_mapping *mapping)
{
	return ferry_buffer_size(mapping->buffer);
}

static int ferry_mapping_attach_dmabuf(struct ferry_mapping *mapping)
{
	struct dma_buf *dmabuf = mapping->buffer->dmabuf;
	struct dma_buf_attachment *attachment;
	struct sg_table *sgt;

	attachment = dma_buf_attach(dmabuf, mapping->ctx->fdev->drm.dev);
	if (IS_ERR(attachment))
		return PTR_ERR(attachment);
	sgt = dma_buf_map_attachment_unlocked(attachment, DMA_BIDIRECTIONAL);
	if (IS_ERR(sgt)) {
		dma_buf_detach(dmabuf, attachment);
		return PTR_ERR(sgt);
	}
	mapping->attachment = attachment;
	mapping->sgt = sgt;
	return 0;
}

/* drm_prime_pages_to_sg() would charge no cgroup for the list, which can be long. */
static int ferry_mapping_attach_pages(struct ferry_mapping *mapping, struct page **pages)
{
	struct sg_table *sgt = kzalloc(sizeof(*sgt), GFP_KERNEL_ACCOUNT);
	struct device *dev = mapping->ctx->fdev->drm.dev;
	u64 size = ferry_mapping_size(mapping);
	int ret;

	if (!sgt)
		return -ENOMEM;
	ret = sg_alloc_table_from_pages_segment(sgt, pages, size >> PAGE_SHIFT, 0, size,
						min_t(size_t, dma_max_mapping_size(dev), UINT_MAX),
						GFP_KERNEL_ACCOUNT);
	if (ret) {
		kfree(sgt);
		return ret;
	}
	ret = dma_map_sgtable(dev, sgt, ferry_mapping_direction(mapping), FERRY_DMA_ATTRS);
	if (ret) {
		sg_free_table(sgt);
		kfree(sgt);
		return ferry_refuse(mapping->ctx->fdev, -ENOMEM,
				    "the bus has no addresses or bounce buffers for %llu bytes",
				    size);
	}
	mapping->sgt = sgt;
	return 0;
}

/* Find the bus addresses of a buffer in host memory. */
static int ferry_mapping_attach(struct ferry_mapping *mapping)
{
	struct ferry_buffer *buffer = mapping->buffer;
	int ret;

	if (buffer->kind == DRM_FERRY_BUFFER_IMPORTED)
		return ferry_mapping_attach_dmabuf(mapping);
	if (buffer->kind == DRM_FERRY_BUFFER_USER)
		return ferry_mapping_attach_pages(mapping, buffer->user.pages);

	ret = drm_gem_shmem_pin(&buffer->shmem);
	if (ret)
		return ret;
	ret = ferry_mapping_attach_pages(mapping, buffer->shmem.pages);
	if (ret)
		drm_gem_shmem_unpin(&buffer->shmem);
	return ret;
}

static void ferry_mapping_detach(struct ferry_mapping *mapping)
{
	struct ferry_buffer *buffer = mapping->buffer;
	struct sg_table *sgt = mapping->sgt;

	if (!sgt)
		return;
	mapping->sgt = NULL;
	ferry_edges_free(&mapping->edges, mapping->ctx->fdev);

	if (buffer->kind == DRM_FERRY_BUFFER_IMPORTED) {
		dma_buf_unmap_attachment_unlocked(mapping->attachment, sgt, DMA_BIDIRECTIONAL);
		dma_buf_detach(buffer->dmabuf, mapping->attachment);
		return;
	}
	dma_unmap_sgtable(mapping->ctx->fdev->drm.dev, sgt, ferry_mapping_direction(mapping),
			  FERRY_DMA_ATTRS);
	sg_free_table(sgt);
	kfree(sgt);
	if (buffer->kind == DRM_FERRY_BUFFER_HOST)
		drm_gem_shmem_unpin(&buffer->shmem);
}

/* An exporter may give part of a page, and the chip would then reach the rest of it. */
static bool ferry_mapping_is_whole_pages(struct ferry_mapping *mapping)
{
	struct scatterlist *sg;
	unsigned int i;
	u64 total = 0;

	for_each_sgtable_dma_sg(mapping->sgt, sg, i) {
		if (!IS_ALIGNED(sg_dma_address(sg) | sg_dma_len(sg), FERRY_PAGE_SIZE))
			return false;
		total += sg_dma_len(sg);
	}
	return total >= ferry_mapping_size(mapping);
}

static bool ferry_mapping_needs_sync(struct ferry_mapping *mapping)
{
	struct scatterlist *sg;
	unsigned int i;

	/* With this option, the DMA API says so of all that an IOMMU maps, even on x86. */
	if (IS_ENABLED(CONFIG_DMA_API_DEBUG) && !mapping->ctx->fdev->needs_sync)
		return false;
	for_each_sgtable_dma_sg(mapping->sgt, sg, i) {
		if (dma_need_sync(mapping->ctx->fdev->drm.dev, sg_dma_address(sg)))
			return true;
	}
	return false;
}

/* Caches are cleaned through the kernel's linear map, which a "no-map" carve-out is not in. */
static bool ferry_mapping_is_in_linear_map(struct ferry_mapping *mapping)
{
	struct scatterlist *sg;
	unsigned int i;

	for_each_sgtable_sg(mapping->sgt, sg, i) {
		if (!virt_addr_valid(sg_virt(sg)))
			return false;
	}
	return true;
}

/*
 * A new page may be zero only in the cache, and the chip would read its old contents. This
 * goes by bus address, since only the exporter may synchronise an imported list as a whole.
 */
static void ferry_mapping_sync_all(struct ferry_mapping *mapping)
{
	struct scatterlist *sg;
	unsigned int i;

	for_each_sgtable_dma_sg(mapping->sgt, sg, i) {
		for (size_t at = 0; at < sg_dma_len(sg); at += FERRY_PAGE_SIZE)
			dma_sync_single_for_device(mapping->ctx->fdev->drm.dev,
						   sg_dma_address(sg) + at, FERRY_PAGE_SIZE,
						   ferry_mapping_direction(mapping));
		cond_resched();
	}
}

static int ferry_mapping_prepare_sync(struct ferry_mapping *mapping)
{
	struct ferry_device *fdev = mapping->ctx->fdev;

	mapping->needs_sync = ferry_mapping_needs_sync(mapping);
	if (!mapping->needs_sync)
		return 0;
	if (!fdev->needs_sync)
		return ferry_refuse(fdev, -EOPNOTSUPP,
				    "the memory needs synchronising, on a bus that seemed not to");
	if (fdev->line_bytes > 1 && !ferry_mapping_is_in_linear_map(mapping))
		return ferry_refuse(fdev, -EOPNOTSUPP,
				    "the kernel cannot clean this memory's cache");
	ferry_mapping_sync_all(mapping);
	return ferry_edges_alloc(&mapping->edges, fdev, mapping->buffer);
}

static void ferry_mapping_set_bound(struct ferry_mapping *mapping, bool bound)
{
	guard(mutex)(&mapping->ctx->dma_lock);
	mapping->bound = bound;
}

/* Take the range out of the page table, and wait until the chip has forgotten it. */
static void ferry_mapping_unmap(struct ferry_mapping *mapping)
{
	struct ferry_command command = { .opcode = cpu_to_le32(FERRY_ADMIN_INVALIDATE) };
	struct ferry_context *ctx = mapping->ctx;

	ferry_mmu_unmap(&ctx->mmu, mapping->range.start, ferry_mapping_size(mapping));
	ferry_admin_revoke(ctx, &command);
	ferry_mmu_free_stale(&ctx->mmu);
}

static int ferry_mapping_bind_host(struct ferry_mapping *mapping)
{
	u64 address = mapping->range.start, left = ferry_mapping_size(mapping);
	struct ferry_mmu *mmu = &mapping->ctx->mmu;
	struct scatterlist *sg;
	unsigned int i;
	int ret;

	ret = ferry_mapping_attach(mapping);
	if (ret)
		return ret;
	if (ferry_mapping_is_whole_pages(mapping))
		ret = ferry_mapping_prepare_sync(mapping) ?: ferry_mmu_reserve(mmu, address, left);
	else
		ret = ferry_refuse(mapping->ctx->fdev, -EINVAL, "the memory is not whole pages");
	if (ret) {
		/* Some of its tables may have been made. */
		ferry_mapping_unmap(mapping);
		ferry_mapping_detach(mapping);
		return ret;
	}

	for_each_sgtable_dma_sg(mapping->sgt, sg, i) {
		u64 size = min_t(u64, sg_dma_len(sg), left);

		ferry_mmu_map(mmu, address, sg_dma_address(sg), size,
			      ferry_buffer_is_writable(mapping->buffer));
		address += size;
		left -= size;
	}
	ferry_edges_map(&mapping->edges, mmu, mapping->range.start);
	ferry_mapping_set_bound(mapping, true);
	return 0;
}

/* Have the chip put zeroed device memory at the mapping's addresses. */
int ferry_mapping_alloc_memory(struct ferry_mapping *mapping)
{
	struct ferry_command command = {
		.opcode = cpu_to_le32(FERRY_ADMIN_ALLOC),
		.address = cpu_to_le64(mapping->range.start),
		.size = cpu_to_le64(ferry_mapping_size(mapping)),
	};

	return ferry_admin_command(mapping->ctx, &command);
}

/* If the system is about to sleep, make sure of room for a device buffer's contents. */
int ferry_mapping_alloc_backup(struct ferry_mapping *mapping)
{
	lockdep_assert_held(&mapping->ctx->lock);

	if (!READ_ONCE(mapping->ctx->fdev->mover) || mapping->backup ||
	    mapping->buffer->kind != DRM_FERRY_BUFFER_DEVICE)
		return 0;
	mapping->backup = __vmalloc(ferry_mapping_size(mapping),
				    GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	return mapping->backup ? 0 : -ENOMEM;
}

/* Find addresses for the buffer. Host memory gets a guard page, so that an overrun faults. */
static int ferry_mapping_take_range(struct ferry_mapping *mapping)
{
	bool lowest = mapping->buffer->flags & DRM_FERRY_BUFFER_FROM_ADDRESS;
	struct ferry_context *ctx = mapping->ctx;
	u64 size = ferry_mapping_size(mapping);
	u64 align = size >= FERRY_HUGE_PAGE_SIZE ? FERRY_HUGE_PAGE_SIZE : FERRY_PAGE_SIZE;

	guard(mutex)(&ctx->dma_lock);
	if (mapping->buffer->kind != DRM_FERRY_BUFFER_DEVICE)
		return drm_mm_insert_node_generic(&ctx->host_window, &mapping->range,
						  size + PAGE_SIZE, PAGE_SIZE, 0,
						  DRM_MM_INSERT_BEST);
	return drm_mm_insert_node_in_range(&ctx->device_window, &mapping->range, size, align, 0,
					   mapping->buffer->least_address, U64_MAX,
					   lowest ? DRM_MM_INSERT_LOW : DRM_MM_INSERT_BEST);
}

static void ferry_mapping_release_range(struct ferry_mapping *mapping)
{
	guard(mutex)(&mapping->ctx->dma_lock);
	drm_mm_remove_node(&mapping->range);
}

static int ferry_mapping_bind(struct ferry_mapping *mapping)
{
	bool device = mapping->buffer->kind == DRM_FERRY_BUFFER_DEVICE;
	struct ferry_context *ctx = mapping->ctx;
	u64 size = ferry_mapping_size(mapping);
	u64 limit = (u64)ferry_mappings_limit_mib() * SZ_1M;
	int ret;

	if (device && limit && ctx->device_bytes + size > limit)
		return ferry_refuse(ctx->fdev, -ENOMEM, "%llu more bytes exceed context_memory_mib",
				    size);

	ret = ferry_mapping_take_range(mapping);
	if (ret)
		return ferry_refuse(ctx->fdev, ret, "the window has no room for %llu bytes", size);

	ret = device ? ferry_mapping_alloc_memory(mapping) : ferry_mapping_bind_host(mapping);
	if (ret) {
		ferry_mapping_release_range(mapping);
	} else if (device) {
		ctx->device_bytes += size;
		atomic64_add(size, &ctx->fdev->memory_bytes);
	}
	return ret;
}

static void ferry_mapping_unbind(struct ferry_mapping *mapping)
{
	struct ferry_context *ctx = mapping->ctx;
	struct ferry_command command = {
		.opcode = cpu_to_le32(FERRY_ADMIN_FREE),
		.address = cpu_to_le64(mapping->range.start),
		.size = cpu_to_le64(ferry_mapping_size(mapping)),
	};

	lockdep_assert_held(&ctx->lock);

	if (mapping->buffer->kind == DRM_FERRY_BUFFER_DEVICE) {
		ferry_admin_revoke(ctx, &command);
		ctx->device_bytes -= ferry_mapping_size(mapping);
		atomic64_sub(ferry_mapping_size(mapping), &ctx->fdev->memory_bytes);
	} else if (!ctx->detached) {
		ferry_mapping_set_bound(mapping, false);
		/* The pages go back only after the chip has forgotten them. */
		ferry_mapping_unmap(mapping);
		ferry_mapping_detach(mapping);
	}
	ferry_mapping_release_range(mapping);
}

static struct ferry_mapping *ferry_mapping_create(struct ferry_context *ctx,
						  struct ferry_buffer *buffer)
{
	struct ferry_mapping *mapping = kzalloc(sizeof(*mapping), GFP_KERNEL_ACCOUNT);
	int ret;

	if (!mapping)
		return ERR_PTR(-ENOMEM);
	mapping->ctx = ctx;
	mapping->buffer = buffer;
	ret = ferry_context_check(ctx) ?: ferry_mapping_alloc_backup(mapping);
	ret = ret ?: ferry_mapping_bind(mapping);
	if (ret) {
		vfree(mapping->backup);
		kfree(mapping);
		return ERR_PTR(ret);
	}

	drm_gem_object_get(&buffer->shmem.base);
	refcount_set(&mapping->refs, 1);
	list_add_tail(&mapping->node, &ctx->mappings);
	scoped_guard(spinlock, &buffer->lock)
		list_add(&mapping->buffer_node, &buffer->mappings);
	return mapping;
}

static void ferry_mapping_free(struct ferry_mapping *mapping)
{
	scoped_guard(mutex, &mapping->ctx->lock) {
		ferry_mapping_unbind(mapping);
		list_del(&mapping->node);
	}
	drm_gem_object_put(&mapping->buffer->shmem.base);
	vfree(mapping->backup);
	kfree(mapping);
}

void ferry_mapping_put(struct ferry_mapping *mapping)
{
	if (refcount_dec_and_test(&mapping->refs))
		ferry_mapping_free(mapping);
}

static void ferry_mapping_release_work(struct work_struct *work)
{
	struct ferry_context *ctx = container_of(work, struct ferry_context, release_work);
	struct ferry_mapping *mapping, *next;

	llist_for_each_entry_safe(mapping, next, llist_del_all(&ctx->released), released_node)
		ferry_mapping_free(mapping);
}

static struct ferry_mapping *ferry_mapping_find(struct ferry_context *ctx,
						struct ferry_buffer *buffer)
{
	struct ferry_mapping *mapping;

	lockdep_assert_held(&buffer->lock);

	list_for_each_entry(mapping, &buffer->mappings, buffer_node) {
		if (mapping->ctx == ctx)
			return mapping;
	}
	return NULL;
}

/* Count a handle for @buffer, which gets its address with the first. */
struct ferry_mapping *ferry_mapping_open(struct ferry_context *ctx, struct ferry_buffer *buffer)
{
	struct ferry_mapping *mapping;

	guard(mutex)(&ctx->lock);
	scoped_guard(spinlock, &buffer->lock)
		mapping = ferry_mapping_find(ctx, buffer);
	if (!mapping)
		mapping = ferry_mapping_create(ctx, buffer);
	if (!IS_ERR(mapping))
		mapping->handles++;
	return mapping;
}

void ferry_mapping_close(struct ferry_context *ctx, struct ferry_buffer *buffer)
{
	struct ferry_mapping *mapping;

	scoped_guard(mutex, &ctx->lock) {
		guard(spinlock)(&buffer->lock);
		mapping = ferry_mapping_find(ctx, buffer);
		if (--mapping->handles)
			return;
		list_del(&mapping->buffer_node);
	}
	ferry_mapping_put(mapping);
}

/* Return: A reference to the mapping of the buffer with this handle, or NULL. */
struct ferry_mapping *ferry_mapping_lookup(struct ferry_context *ctx, u32 handle)
{
	struct drm_gem_object *obj = drm_gem_object_lookup(ctx->file, handle);
	struct ferry_mapping *mapping;
	struct ferry_buffer *buffer;

	if (!obj)
		return NULL;
	buffer = to_ferry_buffer(obj);
	scoped_guard(spinlock, &buffer->lock) {
		mapping = ferry_mapping_find(ctx, buffer);
		if (mapping)
			refcount_inc(&mapping->refs);
	}
	drm_gem_object_put(obj);
	return mapping;
}

void ferry_mappings_init(struct ferry_context *ctx)
{
	const struct ferry_chip_info *info = &ctx->fdev->info;

	drm_mm_init(&ctx->device_window, info->device_window, info->device_window_bytes);
	drm_mm_init(&ctx->host_window, FERRY_HOST_WINDOW + FERRY_MAPPING_RESERVED,
		    FERRY_MAPPING_HOST_BYTES);
	INIT_LIST_HEAD(&ctx->mappings);
	init_llist_head(&ctx->released);
	INIT_WORK(&ctx->release_work, ferry_mapping_release_work);
}

/* Give back the bus addresses of a context that has stopped. */
void ferry_mappings_detach(struct ferry_context *ctx)
{
	struct ferry_mapping *mapping;

	lockdep_assert_held(&ctx->lock);

	list_for_each_entry(mapping, &ctx->mappings, node) {
		ferry_mapping_set_bound(mapping, false);
		ferry_mapping_detach(mapping);
		cond_resched();
	}
}

void ferry_mappings_fini(struct ferry_context *ctx)
{
	drm_mm_takedown(&ctx->host_window);
	drm_mm_takedown(&ctx->device_window);
}
