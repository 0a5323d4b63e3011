// SPDX-License-Identifier: MIT
/* Waiting for one fence, or watching it, whether it is a job's or an imported one. */
#include "queue.h"

static bool wait_handed_over(struct accel_queue *queue, struct fence *fence, uint64_t deadline)
{
	queue_release(queue, fence->number);
	while (!fence->handed_over && deadline &&
	       cond_wait_until(&queue->handed_over, &queue->lock, deadline))
		;
	return fence->handed_over;
}

void queue_wait_handed_over(struct accel_queue *queue, struct fence *fence)
{
	pthread_mutex_lock(&queue->lock);
	wait_handed_over(queue, fence, ACCEL_FOREVER);
	pthread_mutex_unlock(&queue->lock);
}

static int queue_wait_fence(struct accel_queue *queue, struct fence *fence, uint64_t deadline)
{
	pthread_mutex_lock(&queue->lock);
	if (wait_handed_over(queue, fence, deadline) && deadline)
		queue_sleep(queue, fence->point, deadline, true);
	else
		queue_reap(queue);
	pthread_mutex_unlock(&queue->lock);
	return fence->status;
}

int fence_wait(struct fence *fence, uint64_t deadline)
{
	if (fence->status != ACCEL_PENDING)
		return fence->status;
	if (fence->queue)
		return queue_wait_fence(fence->queue, fence, deadline);
	return imported_wait(fence, deadline);
}

int fence_watch(struct fence *fence, struct watch *watch)
{
	return fence->queue ? queue_watch(fence->queue, fence, watch) :
			      imported_watch(fence, watch);
}

void fence_unwatch(struct fence *fence, struct watch *watch)
{
	if (fence->queue)
		queue_unwatch(fence->queue, fence, watch);
	else
		imported_unwatch(fence, watch);
}

int fence_explain(struct fence *fence)
{
	int error = fence->status;

	if (!fence->queue)
		return fail(error, "an imported event failed: %s", strerror(-error));
	if (!queue_enter(fence->queue))
		return fail(error, "a job of a released queue failed: %s", strerror(-error));
	context_explain(fence->queue->context, error);
	queue_leave(fence->queue);
	return error;
}
