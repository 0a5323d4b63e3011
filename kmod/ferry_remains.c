// SPDX-License-Identifier: GPL-2.0

/* Reading what a failed context has left on the chip: its device memory and its crash record. */

#include <drm/drm_drv.h>
#include <linux/dma-mapping.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "ferry_admin.h"
#include "ferry_buffer.h"
#include "ferry_context.h"
#include "ferry_crash.h"
#include "ferry_mapping.h"
#include "ferry_remains.h"

/* Have the chip write @size bytes to @data. The bus address lives no longer than the device. */
static int ferry_remains_fetch(struct ferry_context *ctx, enum ferry_admin_opcode opcode,
			       u64 address, void *data, size_t size)
{
	struct ferry_command command = {
		.opcode = cpu_to_le32(opcode),
		.address = cpu_to_le64(address),
		.size = cpu_to_le64(size),
	};
	struct drm_device *drm = &ctx->fdev->drm;
	int cookie, ret = -ENOMEM;
	dma_addr_t bus;

	if (!drm_dev_enter(drm, &cookie))
		return ferry_refuse(ctx->fdev, -ENODEV, "the device is gone");
	bus = dma_map_single(drm->dev, data, size, DMA_FROM_DEVICE);
	if (!dma_mapping_error(drm->dev, bus)) {
		command.destination = cpu_to_le64(bus);
		ret = ferry_admin_read_remains(ctx, &command);
		dma_unmap_single(drm->dev, bus, size, DMA_FROM_DEVICE);
	}
	drm_dev_exit(cookie);
	return ret;
}

/* Read from an object of @bytes that starts at @start. User pages may fault, so nothing is held. */
static int ferry_remains_copy(struct ferry_context *ctx, const struct drm_ferry_read *args,
			      enum ferry_admin_opcode opcode, u64 start, u64 bytes)
{
	size_t room = min_t(u64, args->size, FERRY_MAX_READ_BYTES);
	void *bounce;
	int ret = 0;

	if (!args->size || args->offset > bytes || args->size > bytes - args->offset)
		return ferry_refuse(ctx->fdev, -EINVAL, "the range is empty, or passes the end");
	bounce = kzalloc(room, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!bounce)
		return -ENOMEM;

	for (u64 at = 0; !ret && at < args->size; at += room) {
		size_t size = min_t(u64, args->size - at, room);

		ret = ferry_remains_fetch(ctx, opcode, start + args->offset + at, bounce, size);
		if (!ret && copy_to_user(u64_to_user_ptr(args->pointer + at), bounce, size))
			ret = ferry_refuse(ctx->fdev, -EFAULT, "cannot write to %#llx",
					   args->pointer + at);
		if (!ret && fatal_signal_pending(current))
			ret = -EINTR;
	}
	kfree(bounce);
	return ret;
}

int ferry_remains_read_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct ferry_context *ctx = file->driver_priv;
	const struct drm_ferry_read *args = data;
	struct ferry_mapping *mapping;
	int ret;

	if (args->pad)
		return ferry_refuse(ctx->fdev, -EINVAL, "padding");
	if (args->handle == DRM_FERRY_READ_CRASH)
		return ferry_remains_copy(ctx, args, FERRY_ADMIN_READ_CRASH, 0,
					  FERRY_CRASH_BYTES((u64)ctx->fdev->info.cores));

	mapping = ferry_mapping_lookup(ctx, args->handle);
	if (!mapping)
		return ferry_refuse(ctx->fdev, -ENOENT, "no buffer %u", args->handle);
	if (mapping->buffer->kind == DRM_FERRY_BUFFER_DEVICE)
		ret = ferry_remains_copy(ctx, args, FERRY_ADMIN_READ_MEMORY, mapping->range.start,
					 ferry_buffer_size(mapping->buffer));
	else
		ret = ferry_refuse(ctx->fdev, -EINVAL, "buffer %u is host memory", args->handle);
	ferry_mapping_put(mapping);
	return ret;
}
