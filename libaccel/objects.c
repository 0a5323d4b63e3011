// SPDX-License-Identifier: MIT
/* Keeping devices, contexts, buffers, images and queues alive until their last user is done. */
#include "image.h"
#include "queue.h"

void accel_device_close(struct accel_device *device)
{
	if (!device || is_inherited(device) || !ref_put(&device->refs))
		return;
	device->backend->device_close(device);
	free(device);
}

void accel_context_destroy(struct accel_context *context)
{
	if (!context || is_inherited(context) || !ref_put(&context->refs))
		return;
	context->device->backend->context_destroy(context);
	accel_device_close(context->device);
	free(context->report.brief);
	free(context->report.full);
	free(context->explanation);
	free(context);
}

int buffer_try_new(struct accel_context *context, const struct accel_buffer *wanted,
		   struct accel_buffer **buffer)
{
	struct accel_buffer *made = malloc(sizeof(*made));
	int error;

	if (!made)
		return fail_no_memory();
	*made = *wanted;
	made->refs = 1;
	made->generation = fork_generation;
	made->context = context;

	error = context->device->backend->buffer_create(made);
	if (error) {
		free(made);
		return error;
	}
	ref_get(&context->refs);
	*buffer = made;
	return 0;
}

/* Returns the buffer's shadow, whose reference is now the caller's. */
static struct accel_buffer *free_buffer(struct accel_buffer *buffer)
{
	struct accel_buffer *shadow;

	pthread_mutex_lock(&buffer->context->shadow_lock);
	shadow = buffer->shadow;
	if (shadow)
		LIST_REMOVE(buffer, shadowed);
	pthread_mutex_unlock(&buffer->context->shadow_lock);

	buffer->context->device->backend->buffer_destroy(buffer);
	accel_context_destroy(buffer->context);
	free(buffer);
	return shadow;
}

void accel_buffer_destroy(struct accel_buffer *buffer)
{
	while (buffer && !is_inherited(buffer) && ref_put(&buffer->refs))
		buffer = free_buffer(buffer);
}

void accel_image_destroy(struct accel_image *image)
{
	while (image && ref_put(&image->refs)) {
		struct accel_image *twin = image->twin;

		accel_buffer_destroy(image->buffer);
		accel_buffer_destroy(image->variables);
		counted_image_free(&image->counted);
		kernel_table_free(&image->table);
		free(image->file);
		free(image);
		image = twin;
	}
}

void queue_put(struct accel_queue *queue)
{
	if (!ref_put(&queue->refs))
		return;
	accel_device_close(queue->device);
	free(queue);
}

bool queue_enter(struct accel_queue *queue)
{
	unsigned int users = queue->users;

	while (users && !atomic_compare_exchange_weak(&queue->users, &users, users + 1))
		;
	return users;
}

void queue_leave(struct accel_queue *queue)
{
	if (ref_put(&queue->users))
		sem_post(&queue->unused);
}
