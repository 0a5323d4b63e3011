// SPDX-License-Identifier: MIT
/* Copies of libaccel's own data to the device. They take turns on the queue kept for images. */
#include "queue.h"

int buffer_upload(struct accel_buffer *buffer, const void *data, size_t size)
{
	struct accel_context *context = buffer->context;
	struct accel_queue *queue = NULL;
	int error;

	pthread_mutex_lock(&context->image_lock);
	error = queue_new(context, 0, &queue);
	error = error ?: accel_async_copy(queue, accel_at(buffer, 0), accel_host(data), size, NULL);
	error = error ?: accel_queue_finish(queue);
	accel_queue_destroy(queue);
	pthread_mutex_unlock(&context->image_lock);
	return error;
}
