// SPDX-License-Identifier: MIT
/* Buffers as GEM objects. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ferry.h"

struct shared_handle {
	LIST_ENTRY(shared_handle) link;
	uint32_t handle;
	unsigned int users;
};

static struct shared_handle *find_shared(struct drm_context *context, uint32_t handle)
{
	struct shared_handle *shared;

	LIST_FOREACH(shared, &context->shared, link)
	{
		if (shared->handle == handle)
			break;
	}
	return shared;
}

static int add_user(struct drm_context *context, uint32_t handle)
{
	struct shared_handle *shared = find_shared(context, handle);

	if (!shared) {
		shared = calloc(1, sizeof(*shared));
		if (!shared)
			return fail_no_memory();
		shared->handle = handle;
		LIST_INSERT_HEAD(&context->shared, shared, link);
	}
	shared->users++;
	return 0;
}

static void close_handle(struct accel_buffer *buffer)
{
	struct drm_context *context = buffer->context->priv;
	struct shared_handle *shared;

	if (!buffer->shared) {
		drmCloseBufferHandle(context->fd, buffer->handle);
		return;
	}
	/* The lock covers the close, or an import could be given the dying handle. */
	pthread_mutex_lock(&context->lock);
	shared = find_shared(context, buffer->handle);
	if (!shared || !--shared->users) {
		if (shared)
			LIST_REMOVE(shared, link);
		free(shared);
		drmCloseBufferHandle(context->fd, buffer->handle);
	}
	pthread_mutex_unlock(&context->lock);
}

static void *map(int fd, uint64_t size, uint64_t offset)
{
	void *pointer = MAP_FAILED;

	if (fits_address_space(NULL, size))
		pointer = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
	return pointer == MAP_FAILED ? NULL : pointer;
}

static int fail_import(void)
{
	if (errno == EOPNOTSUPP)
		return fail(
			-EOPNOTSUPP,
			"this dma-buf cannot be kept in step with the bus's bounce buffers or caches; let Ferry allocate the memory, and export it");
	return fail_driver("import the descriptor as a dma-buf");
}

static int import(struct drm_context *context, struct accel_buffer *buffer)
{
	struct drm_ferry_buffer_info info = {};
	int error;

	sharing_begin();
	pthread_mutex_lock(&context->lock);
	if (!drmPrimeFDToHandle(context->fd, buffer->fd, &buffer->handle))
		error = add_user(context, buffer->handle);
	else
		error = fail_import();
	pthread_mutex_unlock(&context->lock);
	if (error)
		return error;

	info.handle = buffer->handle;
	if (drmIoctl(context->fd, DRM_IOCTL_FERRY_BUFFER_INFO, &info)) {
		error = fail_driver("find the dma-buf's address");
		close_handle(buffer);
		return error;
	}
	buffer->size = info.size;
	buffer->address = info.address;
	buffer->read_only = info.flags & DRM_FERRY_BUFFER_READ_ONLY;
	/* Not every exporter allows this, and copies work without it. */
	buffer->pointer = map(buffer->fd, info.size, 0);
	return 0;
}

static int fail_create(const struct accel_buffer *buffer)
{
	if (errno == ENOMEM && buffer->kind == BUFFER_POINTER)
		return fail(
			-ENOMEM,
			"pinning %" PRIu64
			" bytes would exceed RLIMIT_MEMLOCK or the bus's bounce buffers; raise ulimit -l, or use accel_host()",
			buffer->size);
	if (errno == ENOSPC)
		errno = ENOMEM;
	return fail_driver(buffer->kind == BUFFER_POINTER ? "pin the memory" : "make a buffer");
}

int drm_buffer_create(struct accel_buffer *buffer)
{
	static const uint32_t kinds[] = {
		[BUFFER_DEVICE] = DRM_FERRY_BUFFER_DEVICE,
		[BUFFER_HOST] = DRM_FERRY_BUFFER_HOST,
		[BUFFER_POINTER] = DRM_FERRY_BUFFER_USER,
		[BUFFER_IMPORTED] = DRM_FERRY_BUFFER_IMPORTED,
	};
	struct drm_context *context = buffer->context->priv;
	struct drm_ferry_buffer_create args = {
		.size = buffer->size,
		.pointer = (uintptr_t)buffer->pointer,
		.kind = kinds[buffer->kind],
		.flags = buffer->read_only ? DRM_FERRY_BUFFER_READ_ONLY : 0,
	};

	if (buffer->kind == BUFFER_IMPORTED)
		return import(context, buffer);
	if (buffer->address) {
		args.flags |= DRM_FERRY_BUFFER_FROM_ADDRESS;
		args.address = buffer->address;
	}
	if (drmIoctl(context->fd, DRM_IOCTL_FERRY_BUFFER_CREATE, &args))
		return fail_create(buffer);
	buffer->handle = args.handle;
	buffer->address = args.address;

	if (buffer->kind == BUFFER_HOST) {
		buffer->pointer = map(context->fd, buffer->size, args.mmap_offset);
		if (!buffer->pointer) {
			close_handle(buffer);
			return fail(
				-ENOMEM,
				"cannot map another buffer; see vm.max_map_count and the address space");
		}
	}
	return 0;
}

void drm_buffer_destroy(struct accel_buffer *buffer)
{
	if (buffer->pointer && buffer->kind != BUFFER_POINTER)
		munmap(buffer->pointer, buffer->size);
	close_handle(buffer);
}

int drm_buffer_export(struct accel_buffer *buffer)
{
	struct drm_context *context = buffer->context->priv;
	int error = drm_check_users(buffer), fd = -1;

	if (error)
		return error;
	sharing_begin();
	buffer->shared = true;
	pthread_mutex_lock(&context->lock);
	error = find_shared(context, buffer->handle) ? 0 : add_user(context, buffer->handle);
	pthread_mutex_unlock(&context->lock);
	if (!error && drmPrimeHandleToFD(context->fd, buffer->handle, DRM_CLOEXEC | DRM_RDWR, &fd))
		error = fail_driver("export the buffer");
	error = error ?: drm_attach_fences(buffer, fd);
	if (error && fd >= 0)
		close(fd);
	return error ?: fd;
}
