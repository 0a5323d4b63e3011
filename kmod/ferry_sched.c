// SPDX-License-Identifier: GPL-2.0

/*
 * Each queue's drm_sched, which holds back a job while it waits for fences, for
 * room in the ring, or for its host memory to be synchronised. Its timeout is not
 * used: only the chip knows whether a job is running, waiting or making progress,
 * and the watchdog asks it.
 */

#include <linux/slab.h>

#include "ferry_compat.h"
#include "ferry_context.h"
#include "ferry_deps.h"
#include "ferry_flight.h"
#include "ferry_gate.h"
#include "ferry_job.h"
#include "ferry_queue.h"
#include "ferry_sched.h"

/**
 * struct ferry_sched_job - What a job needs while the scheduler has it.
 * @base: The scheduler's part.
 * @job: The job, of whose fence this holds a reference.
 * @deps: Its dependencies.
 * @gate: Stands for all of its waits, if it has any.
 */
struct ferry_sched_job {
	struct drm_sched_job base;
	struct ferry_job *job;
	struct ferry_deps deps;
	struct ferry_gate *gate;
};

static struct dma_fence *ferry_sched_run(struct drm_sched_job *base)
{
	struct ferry_sched_job *held = container_of(base, struct ferry_sched_job, base);
	struct ferry_queue *queue = container_of(base->sched, struct ferry_queue, sched);
	struct ferry_job *job = held->job;

	if (job->needs_sync && !ferry_deps_error(&held->deps))
		ferry_flight_sync_for_device(job);

	guard(spinlock_irq)(&job->fdev->job_lock);
	ferry_flight_start(job, &held->deps);
	ferry_flight_kick(queue);
	/* A failed context's job takes no room in the ring, and may linger past the queue. */
	return queue->ctx->error ? NULL : dma_fence_get(&job->fence);
}

static void ferry_sched_free(struct drm_sched_job *base)
{
	struct ferry_sched_job *held = container_of(base, struct ferry_sched_job, base);
	struct ferry_queue *queue = container_of(base->sched, struct ferry_queue, sched);

	drm_sched_job_cleanup(base);
	ferry_gate_destroy(held->gate);
	ferry_deps_fini(&held->deps);
	dma_fence_put(&held->job->fence);
	kfree(held);
	if (atomic_dec_and_test(&queue->sched_jobs))
		wake_up(&queue->sched_idle);
}

static const struct drm_sched_backend_ops ferry_sched_ops = {
	.run_job = ferry_sched_run,
	.free_job = ferry_sched_free,
};

int ferry_sched_init(struct ferry_queue *queue)
{
	struct drm_gpu_scheduler *sched = &queue->sched;
	struct ferry_device *fdev = queue->ctx->fdev;
	struct workqueue_struct *wq = queue->ctx->sync_wq ?: fdev->sched_wq;
	int ret;

	init_waitqueue_head(&queue->sched_idle);
	INIT_WORK(&queue->sync_work, ferry_flight_sync_work);
	ret = ferry_compat_sched_init(sched, &ferry_sched_ops, wq, FERRY_RING_SHARE, DRM_FERRY_NAME,
				      fdev->drm.dev);
	if (ret)
		return ret;
	ret = drm_sched_entity_init(&queue->entity, DRM_SCHED_PRIORITY_KERNEL, &sched, 1, NULL);
	if (ret)
		drm_sched_fini(sched);
	return ret;
}

/* Every job leaves by way of run_job, cancelled or not, so the entity never kills one. */
void ferry_sched_drain(struct ferry_queue *queue)
{
	wait_event(queue->sched_idle, !atomic_read(&queue->sched_jobs));
}

void ferry_sched_fini(struct ferry_queue *queue)
{
	cancel_work_sync(&queue->sync_work);
	drm_sched_entity_fini(&queue->entity);
	drm_sched_fini(&queue->sched);
}

static int ferry_sched_add_dependencies(struct ferry_sched_job *held, struct ferry_deps *deps)
{
	int ret = drm_sched_job_add_dependency(&held->base, dma_fence_get(deps->chain_scheduled));
	struct dma_fence *waits;

	if (ret || !deps->waits.count)
		return ret;
	waits = ferry_deps_take_waits(deps);
	if (!waits)
		return -ENOMEM;
	held->gate = ferry_gate_create(waits);
	dma_fence_put(waits);
	if (!held->gate)
		return -ENOMEM;
	return drm_sched_job_add_dependency(&held->base, dma_fence_get(&held->gate->fence));
}

/**
 * ferry_sched_prepare() - Do all that can fail in handing a job to the scheduler.
 * @queue: The job's queue.
 * @deps: Its dependencies, which are left empty on success.
 *
 * Return: What must then go to ferry_sched_push(), or an error.
 */
struct ferry_sched_job *ferry_sched_prepare(struct ferry_queue *queue, struct ferry_deps *deps)
{
	struct ferry_sched_job *held = kzalloc(sizeof(*held), GFP_KERNEL_ACCOUNT);
	int ret;

	if (!held)
		return ERR_PTR(-ENOMEM);
	ret = ferry_compat_sched_job_init(&held->base, &queue->entity, queue->ctx->file->client_id);
	if (ret)
		goto free;
	ret = ferry_sched_add_dependencies(held, deps);
	if (ret)
		goto cleanup;

	swap(held->deps, *deps);
	return held;

cleanup:
	drm_sched_job_cleanup(&held->base);
	ferry_gate_destroy(held->gate);
free:
	kfree(held);
	return ERR_PTR(ret);
}

/* Publish an armed job, and leave it to the scheduler to start. */
void ferry_sched_push(struct ferry_sched_job *held, struct ferry_job *job)
{
	dma_fence_get(&job->fence);
	held->job = job;
	atomic_inc(&job->queue->sched_jobs);
	drm_sched_job_arm(&held->base);

	if (held->gate) {
		job->gate = &held->gate->fence;
		job->before[FERRY_BEFORE_WAITS] = dma_fence_get(held->gate->waits);
	}
	job->scheduled = &held->base.s_fence->scheduled;
	scoped_guard(spinlock_irq, &job->fdev->job_lock) {
		ferry_flight_publish(job);
		/* Earlier jobs of the batch have left their doorbell to this one. */
		ferry_flight_kick(job->queue);
	}
	drm_sched_entity_push_job(&held->base);
}
