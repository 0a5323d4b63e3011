// SPDX-License-Identifier: MIT
/*
 * cl_khr_external_memory_dma_buf.
 *
 * The cores reach only device memory, so such an object has storage there like any other. An
 * acquire copies the dma-buf in, and a release copies it back if a command may have changed it.
 * A copy engine does both, in the order of the dma-buf's implicit fences.
 */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <unistd.h>

#include "contents.h"
#include "interop.h"

/**
 * struct description - What a list of properties asks for.
 * @length: That of the list, with its final 0.
 * @has_fd: It has a descriptor.
 * @fd: That descriptor.
 * @devices: The list of devices in it, or NULL.
 */
struct description {
	unsigned int length;
	bool has_fd;
	int fd;
	const cl_mem_properties *devices;
};

static cl_int describe(cl_context context, const cl_mem_properties *properties,
		       struct description *is)
{
	const cl_mem_properties *at;

	for (at = properties; *at; at++) {
		if (*at == CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR && !is->has_fd) {
			is->has_fd = true;
			is->fd = (int)*++at;
		} else if (*at == CL_MEM_DEVICE_HANDLE_LIST_KHR && !is->devices) {
			is->devices = ++at;
			do {
				if (!ferry_context_device(context, *at))
					return CL_INVALID_DEVICE;
			} while (*++at != CL_MEM_DEVICE_HANDLE_LIST_END_KHR);
		} else {
			return CL_INVALID_PROPERTY;
		}
	}
	is->length = at + 1 - properties;
	return is->has_fd ? CL_SUCCESS : CL_INVALID_PROPERTY;
}

static bool is_for(const struct description *is, cl_device_id device)
{
	const cl_mem_properties *at = is->devices;

	while (at && *at && *at != (uintptr_t)device)
		at++;
	return !at || *at;
}

static void CL_CALLBACK free_dma_buf(cl_mem mem, void *data)
{
	struct ferry_dma_buf *dma_buf = data;

	for (unsigned int i = 0; i < dma_buf->count; i++)
		accel_buffer_destroy(dma_buf->imports[i]);
	g_free(dma_buf);
}

static cl_int import(cl_mem mem, cl_device_id device, int fd, struct accel_buffer **buffer)
{
	struct ferry_context *context = ferry_context_of(mem->context, device);
	int err = accel_buffer_import(context->accel, fd, buffer);

	if (err == -EBADF || err == -EINVAL) {
		ferry_context_report(context, "descriptor %d is no dma-buf", fd);
		return CL_INVALID_PROPERTY;
	}
	if (err == -EOPNOTSUPP) {
		ferry_context_report(context, "cannot import descriptor %d: %s", fd,
				     accel_last_error());
		return CL_INVALID_PROPERTY;
	}
	if (err)
		return ferry_context_error(context, err, "import a dma-buf");

	if (accel_buffer_size(*buffer) < mem->size) {
		ferry_context_report(
			context, "a memory object of %zu bytes does not fit a dma-buf of %" PRIu64,
			mem->size, accel_buffer_size(*buffer));
		return mem->is_image ? CL_INVALID_IMAGE_SIZE : CL_INVALID_BUFFER_SIZE;
	}
	if ((fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY && !(mem->flags & CL_MEM_READ_ONLY)) {
		ferry_context_report(context, "a read-only dma-buf needs CL_MEM_READ_ONLY");
		return CL_INVALID_VALUE;
	}
	return CL_SUCCESS;
}

/* If this fails, PoCL releases the object. If it succeeds, it has closed the descriptor. */
cl_int ferry_dma_buf_take_properties(cl_mem mem, const cl_mem_properties *properties,
				     unsigned int *length)
{
	cl_context context = mem->context;
	struct description is = { 0 };
	struct ferry_dma_buf *dma_buf;
	cl_int err = describe(context, properties, &is);

	if (err)
		return err;
	if (mem->parent || mem->has_device_address)
		return CL_INVALID_PROPERTY;
	if (mem->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR))
		return CL_INVALID_VALUE;
	/* What another driver's device writes would go unnoticed. */
	for (unsigned int i = 0; i < context->num_devices; i++) {
		if (!ferry_device_shares(context->devices[i]))
			return CL_INVALID_DEVICE;
	}

	dma_buf =
		g_malloc0(sizeof(*dma_buf) + context->num_devices * sizeof(struct accel_buffer *));
	dma_buf->count = context->num_devices;
	for (unsigned int i = 0; !err && i < dma_buf->count; i++) {
		if (is_for(&is, context->devices[i]))
			err = import(mem, context->devices[i], is.fd, &dma_buf->imports[i]);
	}
	err = err ?: mem->dispatch->clSetMemObjectDestructorCallback(mem, free_dma_buf, dma_buf);
	if (err) {
		free_dma_buf(mem, dma_buf);
		return err;
	}
	close(is.fd);
	mem->property_data = dma_buf;
	*length = is.length;
	return CL_SUCCESS;
}

static struct accel_buffer *import_on(cl_mem mem, cl_device_id device)
{
	const struct ferry_dma_buf *dma_buf = mem->property_data;
	unsigned int i = 0;

	while (mem->context->devices[i] != device)
		i++;
	return dma_buf->imports[i];
}

static bool is_acquire(cl_event event)
{
	return event->command_type == CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR;
}

bool ferry_dma_buf_is_misused(cl_event event)
{
	if (is_acquire(event) || event->command_type == CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR)
		return false;
	for (size_t i = 0; i < event->num_buffers; i++) {
		const struct ferry_dma_buf *dma_buf = event->mem_objs[i]->property_data;

		if (dma_buf && !dma_buf->acquired)
			return true;
	}
	return false;
}

static int start_copy(struct ferry_cl_command *command, struct accel_queue *queue,
		      struct accel_place to, struct accel_place from, size_t size)
{
	int err = command->fence ? ferry_command_guard(command, queue) : 0;

	return err ?: accel_async_copy(queue, to, from, size, &command->fence);
}

static void note_release(cl_mem mem)
{
	struct ferry_dma_buf *dma_buf = mem->property_data;

	dma_buf->acquired = false;
	dma_buf->changed = false;
}

static int start_object(struct ferry_cl_command *command, struct accel_queue *queue, cl_mem mem)
{
	cl_device_id device = command->event->queue->device;
	struct accel_place outside = accel_at(import_on(mem, device), 0);
	struct accel_place inside =
		accel_at(ferry_memory_buffer(&mem->device_ptrs[device->global_mem_id]), 0);
	struct ferry_dma_buf *dma_buf = mem->property_data;
	int err;

	if (is_acquire(command->event)) {
		/* A second acquire must not undo what commands have written since the first. */
		err = dma_buf->changed ? 0 : start_copy(command, queue, inside, outside, mem->size);
		if (!err && !dma_buf->acquired) {
			dma_buf->acquirer = command;
			dma_buf->acquired = true;
		}
	} else {
		err = dma_buf->changed ? start_copy(command, queue, outside, inside, mem->size) : 0;
		note_release(mem);
	}
	return err;
}

static int start(struct ferry_cl_command *command, struct accel_queue *queue)
{
	cl_event event = command->event;
	const struct ferry_access access = { event->command, queue, event->mem_objs,
					     is_acquire(event) ? event->num_buffers : 0 };
	int err = ferry_contents_begin(&access);

	for (size_t i = 0; !err && i < event->num_buffers; i++)
		err = start_object(command, queue, event->mem_objs[i]);
	if (!err && !command->fence)
		err = accel_async_marker(queue, &command->fence);
	ferry_contents_end(&access, err ? NULL : command->fence);
	return err;
}

/*
 * An acquire that has failed has brought no contents, and a release that could not start gives up
 * the changes. After either, the next acquire copies again.
 */
static void end(struct ferry_cl_command *command, cl_int status)
{
	cl_event event = command->event;
	bool started = command->fence && !command->error;

	for (size_t i = 0; i < event->num_buffers; i++) {
		struct ferry_dma_buf *dma_buf = event->mem_objs[i]->property_data;
		const struct ferry_cl_command *self = command;
		bool first = atomic_compare_exchange_strong(&dma_buf->acquirer, &self, NULL);

		if (is_acquire(event) ? first && status != CL_COMPLETE : !started)
			note_release(event->mem_objs[i]);
	}
}

static cl_int enqueue(const struct ferry_request *request, cl_uint count, const cl_mem *objects)
{
	/* The event has all that such a command needs. */
	static struct ferry_task task = { .start = start, .end = end };
	cl_int err = ferry_request_check_strictly(request);

	if (err)
		return err;
	if (!count != !objects)
		return CL_INVALID_VALUE;
	for (cl_uint i = 0; i < count; i++) {
		if (!IS_CL_OBJECT_VALID(objects[i]) || !objects[i]->property_data)
			return CL_INVALID_MEM_OBJECT;
		if (!ferry_context_device(objects[i]->context, (uintptr_t)request->queue->device) ||
		    !import_on(objects[i], request->queue->device))
			return CL_INVALID_COMMAND_QUEUE;
		if (objects[i]->context != request->queue->context)
			return CL_INVALID_CONTEXT;
	}
	return ferry_task_enqueue(&task, request, count, objects);
}

static cl_int acquire(cl_command_queue queue, cl_uint count, const cl_mem *objects,
		      cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
	const struct ferry_request request = { queue, CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR,
					       wait_count, wait_list, event };

	return enqueue(&request, count, objects);
}

static cl_int release(cl_command_queue queue, cl_uint count, const cl_mem *objects,
		      cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
	const struct ferry_request request = { queue, CL_COMMAND_RELEASE_EXTERNAL_MEM_OBJECTS_KHR,
					       wait_count, wait_list, event };

	return enqueue(&request, count, objects);
}

const struct ferry_function ferry_dma_buf_functions[] = {
	{ "clEnqueueAcquireExternalMemObjectsKHR", acquire },
	{ "clEnqueueReleaseExternalMemObjectsKHR", release },
	{ 0 },
};
