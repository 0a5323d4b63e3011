// SPDX-License-Identifier: MIT
/* The thread that waits, or stages data, for a job that cannot go to the device at once. */
#include "queue.h"

/* How soon a wait for another context's job notices that the driver may take it over. */
#define SHARING_POLL_NS (20 * NS_PER_MS)

static void wait_for_obstacle(struct accel_queue *queue, struct fence *fence)
{
	/* Once it is handed over, the device may be able to take it from there. */
	bool until_handed_over = fence->queue && !fence->handed_over;
	bool for_now = fence->queue && fence->queue->context != queue->context &&
		       queue->backend->export_fence;

	fence_get(fence);
	pthread_mutex_unlock(&queue->lock);
	if (until_handed_over)
		queue_wait_handed_over(fence->queue, fence);
	else
		fence_wait(fence, for_now ? deadline_after(SHARING_POLL_NS) : ACCEL_FOREVER);
	fence_put(fence);
	pthread_mutex_lock(&queue->lock);
}

static void run_staged(struct accel_queue *queue, struct job *job)
{
	int error = job->fence->refusal;

	/* Earlier jobs may still use the memory that the CPU is about to touch. */
	if (!job->collect && !TAILQ_EMPTY(&queue->flight))
		queue_sleep(queue, queue->last_point, ACCEL_FOREVER, false);
	if (!error) {
		pthread_mutex_unlock(&queue->lock);
		if (job->collect)
			error = job->collect(queue, job);
		else
			error = queue->context->failed ? -ECANCELED : stage(queue, job);
		pthread_mutex_lock(&queue->lock);
	}
	job->fence->refusal = error;
	job->packet_bytes = 0;
	job->staged = 0;
}

void *run_feeder(void *data)
{
	struct accel_queue *queue = data;

	pthread_mutex_lock(&queue->lock);
	while (!queue->closing) {
		struct job *job = queue_pump(queue);
		struct fence *obstacle = job ? queue_find_obstacle(queue, job) : NULL;

		if (!job) {
			pthread_cond_wait(&queue->feeder.wake, &queue->lock);
		} else if (obstacle) {
			wait_for_obstacle(queue, obstacle);
		} else if (job->staged) {
			run_staged(queue, job);
		} else if (!TAILQ_EMPTY(&queue->flight)) {
			/* Refill by halves, which shares the wake-up and keeps the device busy. */
			queue_sleep(queue, (queue->reaped_point + queue->last_point + 1) / 2,
				    ACCEL_FOREVER, false);
		}
	}
	pthread_mutex_unlock(&queue->lock);
	return NULL;
}
