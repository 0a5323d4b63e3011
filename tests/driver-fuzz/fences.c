// SPDX-License-Identifier: MIT
/* Steps that wait for fences, or move them between queues, syncobjs, sync_files and dma-bufs. */
#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <poll.h>

#include "machine.h"
#include "steps.h"

#define MOST_POINTS 4
#define MOST_WAIT_MS 4

struct drm_ferry_sync any_point(struct context *context)
{
	struct known_syncobj syncobj = ANY_OF(context->syncobjs);
	struct known_queue queue = ANY_OF(context->queues);
	uint64_t back = one_in(4) ? roll(8) : 0;

	if (one_in(2) || queue.point <= back)
		return (struct drm_ferry_sync){ syncobj.handle, 0, back ? 0 : syncobj.point };
	return (struct drm_ferry_sync){ queue.id, DRM_FERRY_SYNC_QUEUE, queue.point - back };
}

void step_wait(struct context *context)
{
	struct drm_ferry_sync points[MOST_POINTS];
	struct drm_ferry_wait args = { .points = array_of(points, 1 + roll(MOST_POINTS)) };

	for (int i = 0; i < MOST_POINTS; i++)
		points[i] = any_point(context);
	args.flags = roll(2) * DRM_FERRY_WAIT_ANY;
	args.deadline_ns = one_in(4) ? 0 : now_ns() + roll(MOST_WAIT_MS * MS);
	maybe_damage(points, sizeof(points));
	rough_call(context_fd(context), DRM_IOCTL_FERRY_WAIT, &args);
}

void step_point_export(struct context *context)
{
	struct drm_ferry_export args = { .point = any_point(context) };

	if (!rough_call(context_fd(context), DRM_IOCTL_FERRY_EXPORT, &args))
		keep_fd(FD_SYNC_FILE, roll(SLOTS), args.fd);
}

static void remember(struct context *context, uint32_t handle)
{
	struct known_syncobj *syncobj = entry_for_new(context->syncobjs, handle);
	struct drm_syncobj_destroy old = { .handle = syncobj->handle };

	*syncobj = (struct known_syncobj){ .handle = handle };
	if (old.handle)
		call(context_fd(context), DRM_IOCTL_SYNCOBJ_DESTROY, &old);
}

void step_syncobj_create(struct context *context)
{
	struct drm_syncobj_create args = { .flags = one_in(8) ? 0 : DRM_SYNCOBJ_CREATE_SIGNALED };

	if (!call(context_fd(context), DRM_IOCTL_SYNCOBJ_CREATE, &args))
		remember(context, args.handle);
}

/* These are DRM's own ioctls. What is on trial is the fences that they hand to the driver. */
void step_syncobj_change(struct context *context)
{
	struct known_syncobj from = ANY_OF(context->syncobjs), *to = &ANY_OF(context->syncobjs);
	struct drm_syncobj_array array = { .handles = address_of(&from.handle),
					   .count_handles = 1 };
	struct drm_syncobj_transfer transfer = { .src_handle = from.handle,
						 .dst_handle = to->handle,
						 .src_point = from.point };

	if (one_in(6)) {
		call(context_fd(context), DRM_IOCTL_SYNCOBJ_RESET, &array);
	} else if (one_in(4)) {
		call(context_fd(context), DRM_IOCTL_SYNCOBJ_SIGNAL, &array);
	} else {
		transfer.dst_point = to->point = one_in(2) ? 0 : to->point + 1;
		call(context_fd(context), DRM_IOCTL_SYNCOBJ_TRANSFER, &transfer);
	}
}

/* Export or import a syncobj itself, or its fence as a sync_file. */
void step_syncobj_share(struct context *context)
{
	struct known_syncobj *syncobj = &ANY_OF(context->syncobjs);
	struct drm_syncobj_handle args = { .handle = syncobj->handle };
	enum fd_kind kind = one_in(3) ? FD_SYNCOBJ : FD_SYNC_FILE;

	if (one_in(3)) {
		if (kind == FD_SYNC_FILE)
			args.flags = DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE;
		if (!call(context_fd(context), DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, &args))
			keep_fd(kind, roll(SLOTS), args.fd);
		return;
	}
	args.fd = any_fd(kind);
	if (kind == FD_SYNC_FILE)
		args.flags = DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE;
	if (call(context_fd(context), DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, &args))
		return;
	if (kind == FD_SYNCOBJ)
		remember(context, args.handle);
	else
		syncobj->point = 0;
}

void step_sync_file(struct context *context)
{
	struct sync_fence_info fences[MOST_POINTS];
	struct sync_file_info info = { .num_fences = MOST_POINTS,
				       .sync_fence_info = address_of(fences) };
	struct sync_merge_data merge = { .fd2 = any_fd(FD_SYNC_FILE) };
	uint64_t deadline[2] = { now_ns() };
	int fd = any_fd(FD_SYNC_FILE);

	if (one_in(4))
		call(fd, SET_DEADLINE, deadline);
	else if (one_in(3))
		call(fd, SYNC_IOC_FILE_INFO, &info);
	else if (one_in(3))
		(void)unlocked(is_readable(fd, (int)roll(MOST_WAIT_MS)));
	else if (!call(fd, SYNC_IOC_MERGE, &merge))
		keep_fd(FD_SYNC_FILE, roll(SLOTS), merge.fence);
}

/* Read, add to or poll a dma-buf's implicit fences. */
void step_dmabuf_fences(struct context *context)
{
	uint32_t access = 1 + roll(DMA_BUF_SYNC_RW);
	struct dma_buf_import_sync_file in = { access, any_fd(FD_SYNC_FILE) };
	struct dma_buf_export_sync_file out = { .flags = access };
	struct pollfd ready = { .fd = any_fd(FD_DMABUF), .events = POLLIN | POLLOUT };

	if (one_in(3))
		(void)unlocked(poll(&ready, 1, 0));
	else if (one_in(2))
		call(ready.fd, DMA_BUF_IOCTL_IMPORT_SYNC_FILE, &in);
	else if (!call(ready.fd, DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &out))
		keep_fd(FD_SYNC_FILE, roll(SLOTS), out.fd);
}
