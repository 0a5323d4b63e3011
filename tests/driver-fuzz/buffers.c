// SPDX-License-Identifier: MIT
/* Steps on buffers and dma-bufs. */
#include <fcntl.h>
#include <linux/udmabuf.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "ferry_crash.h"
#include "steps.h"

#define MOST_LARGE_MIB 512

/* A new buffer takes the place of an old one, whose handle is closed. */
static void remember(struct context *context, uint32_t handle)
{
	struct known_buffer *buffer = entry_for_new(context->buffers, handle);
	struct drm_ferry_buffer_info info = { .handle = handle };
	struct drm_gem_close old = { .handle = buffer->handle };

	if (rough_call(context_fd(context), DRM_IOCTL_FERRY_BUFFER_INFO, &info))
		return;
	*buffer = (struct known_buffer){ info.handle, info.address, info.size, info.mmap_offset };
	if (old.handle && old.handle != handle)
		call(context_fd(context), DRM_IOCTL_GEM_CLOSE, &old);
}

/* Mostly near another buffer, where the search meets both taken ranges and holes. */
static uint64_t any_least_address(const struct context *context)
{
	static const uint64_t rare[] = {
		0,     1,	  FERRY_HOST_WINDOW - PAGE, FERRY_HOST_WINDOW, INT64_MAX, -2 * MIB,
		-PAGE, UINT64_MAX
	};

	if (one_in(8))
		return ANY_OF(rare);
	return ANY_OF(context->buffers).address + roll(2 * WINDOW_BYTES) - WINDOW_BYTES;
}

/* As the ioctl. It ends the process if a buffer lies below the address that was asked for. */
static int create(struct context *context, struct drm_ferry_buffer_create *args)
{
	uint64_t least = args->address;
	int ret = call(context_fd(context), DRM_IOCTL_FERRY_BUFFER_CREATE, args);

	if (!ret && args->flags & DRM_FERRY_BUFFER_FROM_ADDRESS)
		must(args->kind == DRM_FERRY_BUFFER_DEVICE && args->address >= least &&
		     args->address < FERRY_HOST_WINDOW && !(args->address % PAGE));
	return ret;
}

void step_buffer_create(struct context *context)
{
	/* No size lies between these, since gigabytes of host memory only wake the OOM killer. */
	static const uint64_t possible[] = { 1, PAGE, PAGE + 1, WINDOW_BYTES / 2, WINDOW_BYTES };
	static const uint64_t rare[] = { 0, 2 * MIB + PAGE, 1ULL << 62, -PAGE, UINT64_MAX };
	const size_t rest = offsetof(struct drm_ferry_buffer_create, kind);
	struct drm_ferry_buffer_create args = { .kind = DRM_FERRY_BUFFER_HOST };

	args.size = one_in(24) ? ANY_OF(rare) : ANY_OF(possible);
	if (one_in(2))
		args.kind = roll(DRM_FERRY_BUFFER_IMPORTED);
	if (args.kind == DRM_FERRY_BUFFER_USER) {
		args.pointer = address_of(any_window());
		args.pointer += roll(PAGE);
		args.flags = one_in(8) ? DRM_FERRY_BUFFER_READ_ONLY : 0;
		/* The chip must not write past the windows, into the fuzzer's own memory. */
		if (args.size >= WINDOW_BYTES && args.size < UINT32_MAX)
			args.size = WINDOW_BYTES - PAGE;
	}
	if (one_in(args.kind == DRM_FERRY_BUFFER_DEVICE ? 2 : 32)) {
		args.flags |= DRM_FERRY_BUFFER_FROM_ADDRESS;
		args.address = any_least_address(context);
	}
	maybe_damage((char *)&args + rest, sizeof(args) - rest);
	if (!create(context, &args))
		remember(context, args.handle);
}

/* The chip clears this in several steps. No job is told of it, since a fill would take long. */
void step_large_buffer(struct context *context)
{
	struct drm_ferry_buffer_create args = { .size = (1 + roll(MOST_LARGE_MIB)) * MIB,
						.kind = DRM_FERRY_BUFFER_DEVICE };

	if (one_in(2)) {
		args.flags = DRM_FERRY_BUFFER_FROM_ADDRESS;
		args.address = any_least_address(context);
	}
	if (!create(context, &args) && !one_in(4))
		call(context_fd(context), DRM_IOCTL_GEM_CLOSE,
		     &(struct drm_gem_close){ .handle = args.handle });
}

void step_buffer_close(struct context *context)
{
	struct known_buffer *buffer = &ANY_OF(context->buffers);
	struct drm_gem_close args = { .handle = buffer->handle };

	if (!one_in(8))
		*buffer = (struct known_buffer){};
	rough_call(context_fd(context), DRM_IOCTL_GEM_CLOSE, &args);
}

/* It succeeds once a job has faulted or hung. A window may be unmapped, or be the driver's own. */
void step_read_remains(struct context *context)
{
	const struct known_buffer *buffer = &ANY_OF(context->buffers);
	struct drm_ferry_read args = { .handle = DRM_FERRY_READ_CRASH,
				       .size = 1 + roll(sizeof(struct ferry_crash)),
				       .pointer = address_of(any_window()) };

	if (buffer->handle && !one_in(4)) {
		args.handle = buffer->handle;
		args.size = 1 + roll(MIN(buffer->size, WINDOW_BYTES));
		args.offset = one_in(2) ? buffer->size - args.size : roll(PAGE);
	}
	rough_call(context_fd(context), DRM_IOCTL_FERRY_READ, &args);
}

void step_buffer_export(struct context *context)
{
	struct drm_prime_handle args = { .handle = ANY_OF(context->buffers).handle };

	args.flags = one_in(8) ? 0 : DRM_RDWR;
	if (!rough_call(context_fd(context), DRM_IOCTL_PRIME_HANDLE_TO_FD, &args))
		keep_fd(FD_DMABUF, roll(SLOTS), args.fd);
}

void step_buffer_import(struct context *context)
{
	struct drm_prime_handle args = { .fd = any_fd(FD_DMABUF) };

	if (!rough_call(context_fd(context), DRM_IOCTL_PRIME_FD_TO_HANDLE, &args))
		remember(context, args.handle);
}

/*
 * A dma-buf of another exporter, udmabuf. No step calls DMA_BUF_IOCTL_SYNC: udmabuf maps its pages
 * for the first call's direction and syncs them for any, which DMA API debugging reports.
 */
void step_foreign_dmabuf(struct context *context)
{
	struct udmabuf_create args = { .size = (1 + roll(WINDOW_PAGES)) * PAGE };
	int memory = memfd_create("foreign", MFD_ALLOW_SEALING);
	int device = open("/dev/udmabuf", O_RDWR);

	must(memory >= 0 && device >= 0);
	args.memfd = memory;
	if (!ftruncate(memory, (off_t)args.size) && !fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK))
		keep_fd(FD_DMABUF, roll(SLOTS),
			(int)unlocked(ioctl(device, UDMABUF_CREATE, &args)));
	close(device);
	close(memory);
}
