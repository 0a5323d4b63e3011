// SPDX-License-Identifier: GPL-2.0

/* Buffers as GEM objects: their kinds, their handles, import and export. */

#include <drm/drm_prime.h>
#include <linux/dma-buf.h>

#include "ferry_buffer.h"
#include "ferry_context.h"
#include "ferry_fence.h"
#include "ferry_mapping.h"

static int ferry_buffer_open(struct drm_gem_object *obj, struct drm_file *file)
{
	struct ferry_buffer *buffer = to_ferry_buffer(obj);

	/* A privileged process can pass any object on by its flink name. */
	if (buffer->owner && buffer->owner != file->client_id)
		return ferry_refuse(to_ferry_device(obj->dev), -EACCES,
				    "the buffer is private to another file");
	return PTR_ERR_OR_ZERO(ferry_mapping_open(file->driver_priv, buffer));
}

static void ferry_buffer_close(struct drm_gem_object *obj, struct drm_file *file)
{
	ferry_mapping_close(file->driver_priv, to_ferry_buffer(obj));
}

static void ferry_buffer_free(struct drm_gem_object *obj)
{
	struct ferry_buffer *buffer = to_ferry_buffer(obj);

	drm_gem_object_release(obj);
	ferry_userptr_unpin(&buffer->user);
	if (buffer->dmabuf)
		dma_buf_put(buffer->dmabuf);
	kfree(buffer);
}

/* An imported buffer never gets here: the core hands out its dma-buf again. */
static struct dma_buf *ferry_buffer_refuse_export(struct drm_gem_object *obj, int flags)
{
	return ERR_PTR(ferry_refuse(to_ferry_device(obj->dev), -EOPNOTSUPP,
				    "only a host buffer can be exported"));
}

static const struct drm_gem_object_funcs ferry_buffer_funcs = {
	.free = ferry_buffer_free,
	.open = ferry_buffer_open,
	.close = ferry_buffer_close,
	.export = ferry_buffer_refuse_export,
};

/*
 * The shmem helper's own handler counts pages from the start of the VMA, which
 * is wrong once mprotect() or munmap() has split it. The VMA keeps the pages.
 */
static vm_fault_t ferry_buffer_fault(struct vm_fault *vmf)
{
	struct drm_gem_object *obj = vmf->vma->vm_private_data;
	pgoff_t page = vmf->pgoff - drm_vma_node_start(&obj->vma_node);

	if (page >= obj->size >> PAGE_SHIFT)
		return VM_FAULT_SIGBUS;
	return vmf_insert_pfn(vmf->vma, vmf->address,
			      page_to_pfn(to_drm_gem_shmem_obj(obj)->pages[page]));
}

static void ferry_buffer_vm_open(struct vm_area_struct *vma)
{
	drm_gem_shmem_vm_ops.open(vma);
}

static void ferry_buffer_vm_close(struct vm_area_struct *vma)
{
	drm_gem_shmem_vm_ops.close(vma);
}

static const struct vm_operations_struct ferry_buffer_vm_ops = {
	.fault = ferry_buffer_fault,
	.open = ferry_buffer_vm_open,
	.close = ferry_buffer_vm_close,
};

/* The fences that the buffer already has become shared with it. */
static struct dma_buf *ferry_buffer_export(struct drm_gem_object *obj, int flags)
{
	struct dma_resv_iter cursor;
	struct dma_fence *fence;
	int ret = dma_resv_lock_interruptible(obj->resv, NULL);

	if (ret)
		return ERR_PTR(ret);
	to_ferry_buffer(obj)->shared = true;
	dma_resv_for_each_fence(&cursor, obj->resv, DMA_RESV_USAGE_BOOKKEEP, fence)
		ferry_fence_share(fence);
	dma_resv_unlock(obj->resv);
	return drm_gem_prime_export(obj, flags);
}

static const struct drm_gem_object_funcs ferry_host_buffer_funcs = {
	.free = drm_gem_shmem_object_free,
	.open = ferry_buffer_open,
	.close = ferry_buffer_close,
	.export = ferry_buffer_export,
	.print_info = drm_gem_shmem_object_print_info,
	.pin = drm_gem_shmem_object_pin,
	.unpin = drm_gem_shmem_object_unpin,
	.get_sg_table = drm_gem_shmem_object_get_sg_table,
	.vmap = drm_gem_shmem_object_vmap,
	.vunmap = drm_gem_shmem_object_vunmap,
	.mmap = drm_gem_shmem_object_mmap,
	.vm_ops = &ferry_buffer_vm_ops,
};

static struct ferry_buffer *ferry_buffer_alloc(enum drm_ferry_buffer_kind kind)
{
	struct ferry_buffer *buffer = kzalloc(sizeof(*buffer), GFP_KERNEL_ACCOUNT);

	if (!buffer)
		return ERR_PTR(-ENOMEM);
	buffer->kind = kind;
	spin_lock_init(&buffer->lock);
	INIT_LIST_HEAD(&buffer->mappings);
	return buffer;
}

/* The shmem helpers call this, for host buffers. */
struct drm_gem_object *ferry_buffer_create_object(struct drm_device *drm, size_t size)
{
	struct ferry_buffer *buffer = ferry_buffer_alloc(DRM_FERRY_BUFFER_HOST);

	if (IS_ERR(buffer))
		return ERR_CAST(buffer);
	buffer->shmem.base.funcs = &ferry_host_buffer_funcs;
	buffer->shmem.pages_mark_dirty_on_put = true;
	return &buffer->shmem.base;
}

/* Make a buffer of any kind but a host buffer. */
static struct ferry_buffer *ferry_buffer_new(struct drm_device *drm,
					     enum drm_ferry_buffer_kind kind, size_t size)
{
	struct ferry_buffer *buffer = ferry_buffer_alloc(kind);

	if (IS_ERR(buffer))
		return buffer;
	buffer->shmem.base.funcs = &ferry_buffer_funcs;
	drm_gem_private_object_init(drm, &buffer->shmem.base, PAGE_ALIGN(size));
	return buffer;
}

/*
 * The core would attach a foreign dma-buf for the object's whole life. Here the
 * mapping attaches it, so that an unbind can take the attachment back.
 */
struct drm_gem_object *ferry_buffer_import(struct drm_device *drm, struct dma_buf *dmabuf)
{
	/* With no gem_prime_import_sg_table, this takes only the device's own. */
	struct drm_gem_object *own = drm_gem_prime_import(drm, dmabuf);
	struct ferry_device *fdev = to_ferry_device(drm);
	struct ferry_buffer *buffer;

	if (!IS_ERR(own))
		return own;
	if (!dmabuf->size)
		return ERR_PTR(ferry_refuse(fdev, -EINVAL, "the dma-buf is empty"));

	/*
	 * Most exporters synchronise a whole attachment when they see fit, and at its end. That
	 * would copy a stale bounce buffer over newer data. DRM's helper leaves it to the importer.
	 */
	if (fdev->may_bounce && dmabuf->ops->unmap_dma_buf != drm_gem_unmap_dma_buf)
		return ERR_PTR(ferry_refuse(fdev, -EOPNOTSUPP,
					    "%s's dma-bufs do not work through bounce buffers",
					    dmabuf->exp_name));

	buffer = ferry_buffer_new(drm, DRM_FERRY_BUFFER_IMPORTED, dmabuf->size);
	if (IS_ERR(buffer))
		return ERR_CAST(buffer);
	get_dma_buf(dmabuf);
	buffer->dmabuf = dmabuf;
	buffer->shared = true;
	buffer->shmem.base.resv = dmabuf->resv;
	return &buffer->shmem.base;
}

static int ferry_buffer_check(struct ferry_device *fdev, const struct drm_ferry_buffer_create *args)
{
	bool device = args->kind == DRM_FERRY_BUFFER_DEVICE;
	bool user = args->kind == DRM_FERRY_BUFFER_USER;
	u32 flags = device ? DRM_FERRY_BUFFER_FROM_ADDRESS : user ? DRM_FERRY_BUFFER_READ_ONLY : 0;
	u64 end;

	if (args->kind > DRM_FERRY_BUFFER_USER || args->pad)
		return ferry_refuse(fdev, -EINVAL, "an unknown kind, or padding");
	if ((args->flags & ~flags) || (!user && args->pointer))
		return ferry_refuse(fdev, -EINVAL,
				    "flags or a pointer that this kind does not take");
	if (!args->size || check_add_overflow(args->pointer, args->size, &end) ||
	    PAGE_ALIGN(end) < end)
		return ferry_refuse(fdev, -EINVAL, "the size is 0, or wraps");

	if (args->size > (device ? fdev->info.memory_bytes : FERRY_MAPPING_HOST_BYTES))
		return ferry_refuse(fdev, -ENOSPC, "%llu bytes can never fit", args->size);
	if (!device && args->size >> PAGE_SHIFT > totalram_pages())
		return ferry_refuse(fdev, -ENOMEM, "%llu bytes are more than the host has",
				    args->size);
	return 0;
}

static struct ferry_buffer *ferry_buffer_create(struct ferry_context *ctx,
						const struct drm_ferry_buffer_create *args)
{
	struct drm_device *drm = &ctx->fdev->drm;
	struct ferry_buffer *buffer;
	int ret;

	if (args->kind == DRM_FERRY_BUFFER_HOST) {
		struct drm_gem_shmem_object *shmem = drm_gem_shmem_create(drm, args->size);

		/* shmem says ENOSPC when it has no memory for an inode. */
		return IS_ERR(shmem) ? ERR_PTR(-ENOMEM) : to_ferry_buffer(&shmem->base);
	}

	buffer = ferry_buffer_new(drm, args->kind, offset_in_page(args->pointer) + args->size);
	if (IS_ERR(buffer))
		return buffer;
	buffer->owner = ctx->file->client_id;
	buffer->flags = args->flags;
	buffer->bytes = args->size;
	if (args->flags & DRM_FERRY_BUFFER_FROM_ADDRESS)
		buffer->least_address = args->address;
	if (args->kind == DRM_FERRY_BUFFER_DEVICE)
		return buffer;

	ret = ferry_userptr_pin(&buffer->user, args->pointer, buffer->shmem.base.size >> PAGE_SHIFT,
				ferry_buffer_is_writable(buffer));
	if (ret) {
		drm_gem_object_put(&buffer->shmem.base);
		return ERR_PTR(ferry_refuse(ctx->fdev, ret, "cannot pin %#llx: %s", args->pointer,
					    ret == -ENOMEM ? "over RLIMIT_MEMLOCK, or no memory" :
							     "a bad page, or a signal"));
	}
	return buffer;
}

int ferry_buffer_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_ferry_buffer_create *args = data;
	struct ferry_context *ctx = file->driver_priv;
	struct ferry_mapping *mapping;
	struct ferry_buffer *buffer;
	struct drm_gem_object *obj;
	int ret;

	ret = ferry_buffer_check(ctx->fdev, args) ?: ferry_context_check(ctx);
	if (ret)
		return ret;
	buffer = ferry_buffer_create(ctx, args);
	if (IS_ERR(buffer))
		return PTR_ERR(buffer);
	obj = &buffer->shmem.base;

	/* Another thread can close the handle as soon as it exists, so map first. */
	mapping = ferry_mapping_open(ctx, buffer);
	ret = PTR_ERR_OR_ZERO(mapping);
	if (!ret) {
		args->address = mapping->range.start + buffer->user.offset;
		args->mmap_offset = drm_vma_node_offset_addr(&obj->vma_node);
		ret = drm_gem_handle_create(file, obj, &args->handle);
		ferry_mapping_close(ctx, buffer);
	}
	drm_gem_object_put(obj);
	return ret;
}

int ferry_buffer_info_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_ferry_buffer_info *args = data;
	struct ferry_mapping *mapping;
	struct ferry_buffer *buffer;

	if (args->pad)
		return ferry_refuse(to_ferry_device(drm), -EINVAL, "padding");
	mapping = ferry_mapping_lookup(file->driver_priv, args->handle);
	if (!mapping)
		return ferry_refuse(to_ferry_device(drm), -ENOENT, "no buffer %u", args->handle);

	buffer = mapping->buffer;
	args->size = ferry_buffer_size(buffer) - buffer->user.offset;
	args->address = mapping->range.start + buffer->user.offset;
	args->mmap_offset = drm_vma_node_offset_addr(&buffer->shmem.base.vma_node);
	args->kind = buffer->kind;
	args->flags = buffer->flags & DRM_FERRY_BUFFER_READ_ONLY;
	ferry_mapping_put(mapping);
	return 0;
}
