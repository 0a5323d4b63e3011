// SPDX-License-Identifier: MIT
/* Making, sharing and mapping buffers. */
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "accel_private.h"
#include "check/check.h"

/* Fault the pages in, which fails where an access would. */
int check_host_range(void *pointer, uint64_t size, bool write)
{
	uint64_t offset = (uintptr_t)pointer % getpagesize();

	if (fits_address_space(pointer, size) &&
	    !madvise((char *)pointer - offset, size + offset,
		     write ? MADV_POPULATE_WRITE : MADV_POPULATE_READ))
		return 0;
	return fail(-EFAULT, "the %" PRIu64 " bytes at %p are not all mapped and %s", size, pointer,
		    write ? "writable" : "readable");
}

int buffer_new(struct accel_context *context, const struct accel_buffer *wanted,
	       struct accel_buffer **buffer)
{
	int error = buffer_try_new(context, wanted, buffer);

	if (error == -ENOMEM) {
		context_reap(context);
		error = buffer_try_new(context, wanted, buffer);
	}
	if (error == -ENOMEM && wanted->kind == BUFFER_DEVICE && check_drop_shadows(context))
		error = buffer_try_new(context, wanted, buffer);
	return error == -ECANCELED ? context_explain(context, error) : error;
}

static int check_request(uint64_t size, uint32_t flags, uint32_t allowed)
{
	if (flags & ~allowed)
		return fail(-EINVAL, "the buffer flags %#x have no meaning here", flags & ~allowed);
	if (!size)
		return fail(-EINVAL, "a buffer needs a size of at least 1");
	if (size > FERRY_HOST_WINDOW_BYTES)
		return fail(-ENOMEM, "no buffer can hold %" PRIu64 " bytes", size);
	return 0;
}

static int fail_no_room(const struct accel_device_info *info, uint64_t size)
{
	bool limited = info->context_memory_bytes;

	return fail(-ENOMEM,
		    "no room for %" PRIu64 " bytes in the %s's %" PRIu64
		    "; release buffers, or raise %s",
		    size, limited ? "context" : "device",
		    info->context_memory_bytes ?: info->memory_bytes,
		    limited ? "--context-memory" : "--memory");
}

int accel_buffer_create(struct accel_context *context, uint64_t size, uint32_t flags,
			struct accel_buffer **buffer)
{
	struct accel_buffer wanted = {
		.kind = flags & ACCEL_BUFFER_HOST ? BUFFER_HOST : BUFFER_DEVICE,
		.size = size,
	};
	int error = check_request(size, flags, ACCEL_BUFFER_HOST) ?:
			    buffer_new(context, &wanted, buffer);

	return error == -ENOMEM && wanted.kind == BUFFER_DEVICE ?
		       fail_no_room(&context->device->info, size) :
		       error;
}

int accel_private_buffer_create_from(struct accel_context *context, uint64_t size, uint64_t least,
				     struct accel_buffer **buffer)
{
	struct accel_buffer wanted = { .kind = BUFFER_DEVICE, .size = size, .address = least ?: 1 };
	int error = check_request(size, 0, 0);

	/* The checker knows a pointer's buffer by its value, so no end may be another's start. */
	wanted.size += check_is_on();
	error = error ?: buffer_new(context, &wanted, buffer);
	if (!error)
		(*buffer)->size = size;
	return error == -ENOMEM ? fail_no_room(&context->device->info, size) : error;
}

int accel_buffer_from_pointer(struct accel_context *context, void *pointer, uint64_t size,
			      uint32_t flags, struct accel_buffer **buffer)
{
	struct accel_buffer wanted = {
		.kind = BUFFER_POINTER,
		.read_only = flags & ACCEL_BUFFER_READ_ONLY,
		.size = size,
		.pointer = pointer,
	};
	int error = check_request(size, flags, ACCEL_BUFFER_READ_ONLY) ?:
			    buffer_new(context, &wanted, buffer);

	if (error)
		return error;
	/* The embedded back end pins nothing, so it has not looked at every page. */
	error = check_host_range(pointer, size, !wanted.read_only);
	if (error) {
		accel_buffer_destroy(*buffer);
		*buffer = NULL;
	}
	return error;
}

int accel_buffer_import(struct accel_context *context, int fd, struct accel_buffer **buffer)
{
	struct accel_buffer wanted = { .kind = BUFFER_IMPORTED, .fd = fd, .shared = true };

	return buffer_new(context, &wanted, buffer);
}

int accel_buffer_export(struct accel_buffer *buffer)
{
	if (buffer->kind != BUFFER_HOST)
		return fail(-EINVAL, "only a buffer made with ACCEL_BUFFER_HOST can be exported");
	return buffer->context->device->backend->buffer_export(buffer);
}

int accel_buffer_map(struct accel_buffer *buffer, void **pointer)
{
	if (!buffer->pointer)
		return fail(-EINVAL, "%s cannot be mapped; copy it to host memory",
			    buffer->kind == BUFFER_DEVICE ? "device memory" : "this dma-buf");
	*pointer = buffer->pointer;
	return 0;
}

int accel_buffer_salvage(struct accel_buffer *buffer, uint64_t offset, void *to, uint64_t size)
{
	struct accel_context *context = buffer->context;
	struct accel_fault fault = {};

	if (buffer->kind != BUFFER_DEVICE)
		return fail(-EINVAL, "only device memory needs salvaging; map a host buffer");
	if (offset > buffer->size || size > buffer->size - offset)
		return fail(-EINVAL,
			    "%" PRIu64 " bytes at offset %" PRIu64 " pass the buffer's %" PRIu64,
			    size, offset, buffer->size);
	if (is_inherited(buffer))
		return fail(-ENODEV, "the buffer belongs to the parent process");

	context_reap(context);
	context->device->backend->context_fault(context, &fault);
	if (!fault.error)
		return fail(-EBUSY, "the context has not failed; use accel_async_copy()");
	if (!size)
		return 0;
	return check_host_range(to, size, true) ?:
		       context->device->backend->read_remains(context, buffer, offset, to, size);
}

uint64_t accel_buffer_address(const struct accel_buffer *buffer)
{
	/* A kernel can now write to it without having it for an argument. */
	((struct accel_buffer *)buffer)->untracked = true;
	return buffer->address;
}

uint64_t accel_buffer_size(const struct accel_buffer *buffer)
{
	return buffer->size;
}
