/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_BUFFER_H
#define FERRY_BUFFER_H

#include <drm/drm_gem_shmem_helper.h>

#include "ferry_drm.h"
#include "ferry_userptr.h"

/**
 * struct ferry_buffer - A GEM object that jobs can use.
 * @shmem: The object. Only a host buffer uses more than its base.
 * @kind: Where its memory comes from.
 * @flags: ``DRM_FERRY_BUFFER_*``.
 * @bytes: The size that was asked for, unless it is a host buffer.
 * @least_address: With ``DRM_FERRY_BUFFER_FROM_ADDRESS``, that address. Otherwise 0.
 * @owner: For a device or user buffer, the client id of the one file that may have it.
 * @user: The pages of a user buffer.
 * @dmabuf: What an imported buffer stands for.
 * @shared: It is imported, or has been exported. Under its reservation.
 * @lock: Protects @mappings.
 * @mappings: Its place in each context that has a handle for it.
 */
struct ferry_buffer {
	struct drm_gem_shmem_object shmem;
	enum drm_ferry_buffer_kind kind;
	u32 flags;
	u64 bytes;
	u64 least_address;
	u64 owner;
	struct ferry_userptr user;
	struct dma_buf *dmabuf;
	bool shared;
	spinlock_t lock; /* innermost */
	struct list_head mappings;
};

static inline struct ferry_buffer *to_ferry_buffer(struct drm_gem_object *obj)
{
	return container_of(obj, struct ferry_buffer, shmem.base);
}

static inline bool ferry_buffer_is_writable(const struct ferry_buffer *buffer)
{
	return !(buffer->flags & DRM_FERRY_BUFFER_READ_ONLY);
}

/* Return: How much of it the chip reaches. Only host memory comes in the host's pages. */
static inline u64 ferry_buffer_size(const struct ferry_buffer *buffer)
{
	if (buffer->kind == DRM_FERRY_BUFFER_DEVICE)
		return ALIGN(buffer->bytes, FERRY_PAGE_SIZE);
	return buffer->shmem.base.size;
}

/* Return: The pages of a host or user buffer that has a mapping. */
static inline struct page **ferry_buffer_pages(const struct ferry_buffer *buffer)
{
	return buffer->kind == DRM_FERRY_BUFFER_USER ? buffer->user.pages : buffer->shmem.pages;
}

struct drm_gem_object *ferry_buffer_create_object(struct drm_device *drm, size_t size);
struct drm_gem_object *ferry_buffer_import(struct drm_device *drm, struct dma_buf *dmabuf);
int ferry_buffer_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int ferry_buffer_info_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

#endif /* FERRY_BUFFER_H */
