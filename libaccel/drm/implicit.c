// SPDX-License-Identifier: MIT
/* Making a buffer's unfinished jobs the implicit fences of its new dma-buf. */
#include <linux/dma-buf.h>
#include <unistd.h>

#include "ferry.h"

static struct fence *find_user_in(const struct job_list *jobs, const struct accel_buffer *buffer,
				  bool (*wanted)(const struct fence *fence))
{
	const struct job *job;

	TAILQ_FOREACH(job, jobs, link) {
		for (unsigned int i = 0; i < job->buffer_count; i++) {
			if (job->buffers[i] == buffer && wanted(job->fence))
				return fence_get(job->fence);
		}
	}
	return NULL;
}

/* Return a reference to a @wanted fence of a job that uses the buffer, or NULL. */
static struct fence *find_user(struct accel_buffer *buffer,
			       bool (*wanted)(const struct fence *fence))
{
	struct accel_queue *queue;
	struct fence *found = NULL;

	pthread_mutex_lock(&buffer->context->queues_lock);
	LIST_FOREACH(queue, &buffer->context->queues, link)
	{
		pthread_mutex_lock(&queue->lock);
		queue_reap(queue);
		found = found ?: find_user_in(&queue->flight, buffer, wanted);
		found = found ?: find_user_in(&queue->backlog, buffer, wanted);
		pthread_mutex_unlock(&queue->lock);
	}
	pthread_mutex_unlock(&buffer->context->queues_lock);
	return found;
}

static bool is_open_ended(const struct fence *fence)
{
	return fence->open_ended;
}

static bool is_held_back(const struct fence *fence)
{
	return !fence->handed_over && !fence->open_ended;
}

int drm_check_users(struct accel_buffer *buffer)
{
	struct fence *fence = find_user(buffer, is_open_ended);

	if (!fence)
		return 0;
	fence_put(fence);
	return fail(
		-EBUSY,
		"a job that is long-running, or waits for one, uses the buffer; wait for it first");
}

static int attach_fence(struct fence *fence, uint32_t access, int dmabuf)
{
	struct dma_buf_import_sync_file args = { .flags = access };
	int error = 0;

	if (!fence)
		return 0;
	args.fd = drm_export_fence(fence);
	if (args.fd < 0)
		return args.fd;
	if (drmIoctl(dmabuf, DMA_BUF_IOCTL_IMPORT_SYNC_FILE, &args))
		error = fail_driver("give the dma-buf its fences");
	close(args.fd);
	return error;
}

/* The queue's newest writer and reader of the buffer stand for its earlier ones. */
static int attach_queue_fences(struct accel_queue *queue, struct accel_buffer *buffer, int dmabuf)
{
	struct fence *writer = NULL, *reader = NULL;
	struct job *job;

	TAILQ_FOREACH(job, &queue->flight, link) {
		for (unsigned int i = 0; i < job->buffer_count && !job->fence->refusal; i++) {
			if (job->buffers[i] == buffer)
				*(i ? &reader : &writer) = job->fence;
		}
	}
	return attach_fence(writer, DMA_BUF_SYNC_WRITE, dmabuf) ?:
		       attach_fence(reader, DMA_BUF_SYNC_READ, dmabuf);
}

/* Jobs list only shared buffers, so those from before an export are made its fences here. */
static int attach_fences(struct accel_buffer *buffer, int dmabuf)
{
	struct accel_context *context = buffer->context;
	struct accel_queue *queue;
	int error = 0;

	pthread_mutex_lock(&context->queues_lock);
	LIST_FOREACH(queue, &context->queues, link)
	{
		pthread_mutex_lock(&queue->lock);
		error = error ?: attach_queue_fences(queue, buffer, dmabuf);
		pthread_mutex_unlock(&queue->lock);
	}
	pthread_mutex_unlock(&context->queues_lock);
	return error;
}

int drm_attach_fences(struct accel_buffer *buffer, int dmabuf)
{
	struct fence *fence;

	/* Such a job lists the buffer when it is handed over, and so becomes a fence by itself. */
	while ((fence = find_user(buffer, is_held_back))) {
		queue_wait_handed_over(fence->queue, fence);
		fence_put(fence);
	}
	return attach_fences(buffer, dmabuf);
}
