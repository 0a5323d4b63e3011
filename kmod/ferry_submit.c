// SPDX-License-Identifier: GPL-2.0

/* The submit ioctl. Each job is prepared, which may fail, and then committed, which may not. */

#include <drm/drm_exec.h>
#include <drm/drm_syncobj.h>
#include <linux/dma-fence-chain.h>
#include <linux/sort.h>

#include "ferry_array.h"
#include "ferry_buffer.h"
#include "ferry_context.h"
#include "ferry_deps.h"
#include "ferry_dma_sync.h"
#include "ferry_fence.h"
#include "ferry_flight.h"
#include "ferry_job.h"
#include "ferry_mapping.h"
#include "ferry_queue.h"
#include "ferry_sched.h"
#include "ferry_submit.h"

struct ferry_out_sync {
	struct drm_syncobj *syncobj;
	struct dma_fence_chain *chain;
	u64 point;
};

/* A reservation that gets the job's fence. */
struct ferry_use {
	struct drm_gem_object *obj;
	bool write;
};

/**
 * struct ferry_submit - One job on its way in.
 * @fdev: The device.
 * @queue: Its queue.
 * @args: What user space asked for.
 * @job: The job, until it is committed.
 * @deps: What it waits for.
 * @outs: The syncobjs that get its fence.
 * @uses: The reservations of the buffers that it lists, each once.
 * @use_count: Their number.
 */
struct ferry_submit {
	struct ferry_device *fdev;
	struct ferry_queue *queue;
	struct drm_ferry_job args;
	struct ferry_job *job;
	struct ferry_deps deps;
	struct ferry_out_sync *outs;
	struct ferry_use *uses;
	u32 use_count;
};

static int ferry_submit_check(struct ferry_device *fdev, const struct drm_ferry_job *args)
{
	const size_t sync = sizeof(struct drm_ferry_sync), use = sizeof(struct drm_ferry_use);
	int ret;

	if (args->flags)
		return ferry_refuse(fdev, -EINVAL, "unknown job flags %#x", args->flags);
	if (args->packets_bytes > FERRY_MAX_JOB_BYTES ||
	    !IS_ALIGNED(args->packets | args->packets_bytes, FERRY_PACKET_ALIGN) ||
	    args->packets > U64_MAX - args->packets_bytes)
		return ferry_refuse(fdev, -EINVAL,
				    "the packets are too long or unaligned, or wrap");

	ret = ferry_array_check(fdev, "in-syncs", &args->in_syncs, sync, FERRY_MAX_JOB_SYNCS);
	ret = ret   ?:
		      ferry_array_check(fdev, "out-syncs", &args->out_syncs, sync,
					FERRY_MAX_JOB_SYNCS);
	return ret   ?:
		       ferry_array_check(fdev, "buffers", &args->buffers, use,
					 FERRY_MAX_JOB_BUFFERS);
}

static int ferry_submit_read_in_syncs(struct ferry_submit *submit)
{
	for (u32 i = 0; i < submit->args.in_syncs.count; i++) {
		struct drm_ferry_sync sync;
		int ret = ferry_array_read(submit->fdev, &submit->args.in_syncs, i, &sync,
					   sizeof(sync));

		ret = ret ?: ferry_deps_add_sync(&submit->deps, submit->queue->ctx, &sync);
		if (ret)
			return ret;
	}
	return 0;
}

/* No fence that can leave the driver may wait for a long-running job, or be one's. */
static int ferry_submit_check_long_running(struct ferry_submit *submit)
{
	bool long_running = submit->queue->long_running;

	if (long_running && (submit->args.out_syncs.count || submit->args.buffers.count))
		return ferry_refuse(submit->fdev, -EOPNOTSUPP,
				    "a long-running job has out-syncs, or lists buffers");
	if (!long_running && submit->deps.long_running)
		return ferry_refuse(submit->fdev, -EOPNOTSUPP,
				    "only a long-running job may wait for another");
	return 0;
}

static int ferry_submit_read_out_syncs(struct ferry_submit *submit)
{
	u32 count = submit->args.out_syncs.count;

	if (!count)
		return 0;
	submit->outs = kvcalloc(count, sizeof(*submit->outs), GFP_KERNEL);
	if (!submit->outs)
		return -ENOMEM;

	for (u32 i = 0; i < count; i++) {
		struct ferry_out_sync *out = &submit->outs[i];
		struct drm_ferry_sync sync;
		int ret = ferry_array_read(submit->fdev, &submit->args.out_syncs, i, &sync,
					   sizeof(sync));

		if (ret)
			return ret;
		if (sync.flags)
			return ferry_refuse(submit->fdev, -EINVAL, "an out-sync has flags");
		out->syncobj = drm_syncobj_find(submit->queue->ctx->file, sync.handle);
		if (!out->syncobj)
			return ferry_refuse(submit->fdev, -ENOENT, "no syncobj %u", sync.handle);
		if (!sync.point)
			continue;
		out->point = sync.point;
		out->chain = dma_fence_chain_alloc();
		if (!out->chain)
			return -ENOMEM;
	}
	return 0;
}

static int ferry_use_compare(const void *left, const void *right)
{
	const struct ferry_use *a = left, *b = right;

	return (a->obj->resv > b->obj->resv) - (a->obj->resv < b->obj->resv);
}

/*
 * A job may list a buffer twice, and two imported buffers may share a
 * reservation. Each reservation gets the fence once, as a write if any use is.
 */
static void ferry_submit_merge_uses(struct ferry_submit *submit)
{
	struct ferry_use *uses = submit->uses, *last = uses;
	u32 count = submit->job->mapping_count;

	sort(uses, count, sizeof(*uses), ferry_use_compare, NULL);
	for (u32 i = 1; i < count; i++) {
		if (uses[i].obj->resv == last->obj->resv)
			last->write |= uses[i].write;
		else
			*++last = uses[i];
	}
	submit->use_count = last - uses + 1;
}

static int ferry_submit_read_buffers(struct ferry_submit *submit)
{
	u32 count = submit->args.buffers.count;
	struct ferry_job *job = submit->job;

	if (!count)
		return 0;
	submit->uses = kvmalloc_array(count, sizeof(*submit->uses), GFP_KERNEL);
	if (!submit->uses)
		return -ENOMEM;

	for (u32 i = 0; i < count; i++) {
		struct drm_ferry_use use;
		int ret = ferry_array_read(submit->fdev, &submit->args.buffers, i, &use,
					   sizeof(use));

		if (ret)
			return ret;
		if (use.flags & ~DRM_FERRY_USE_WRITE)
			return ferry_refuse(submit->fdev, -EINVAL, "unknown use flags %#x",
					    use.flags);
		job->mappings[i] = ferry_mapping_lookup(submit->queue->ctx, use.handle);
		if (!job->mappings[i])
			return ferry_refuse(submit->fdev, -ENOENT, "no buffer %u", use.handle);
		job->mapping_count++;
		submit->uses[i].obj = &job->mappings[i]->buffer->shmem.base;
		submit->uses[i].write = use.flags & DRM_FERRY_USE_WRITE;
	}
	ferry_submit_merge_uses(submit);
	return 0;
}

/* Lock the job's buffers, and wait for their implicit fences. */
static int ferry_submit_lock_buffers(struct ferry_submit *submit, struct drm_exec *exec)
{
	const struct ferry_use *uses = submit->uses;
	int ret = 0;

	drm_exec_until_all_locked(exec) {
		for (u32 i = 0; i < submit->use_count; i++) {
			ret = drm_exec_prepare_obj(exec, uses[i].obj, 1);
			drm_exec_retry_on_contention(exec);
			if (ret)
				return ret;
		}
	}
	for (u32 i = 0; !ret && i < submit->use_count; i++)
		ret = ferry_deps_add_resv(&submit->deps, uses[i].obj->resv, uses[i].write);
	return ret;
}

/*
 * A job with nothing to wait for on the host skips the scheduler, and so two
 * trips through its worker. Once true, this stays true under the submit lock.
 */
static bool ferry_submit_can_start(struct ferry_submit *submit)
{
	struct ferry_queue *queue = submit->queue;

	if (submit->deps.waits.count || submit->deps.chain_scheduled || submit->job->needs_sync)
		return false;

	guard(spinlock_irq)(&queue->ctx->fdev->job_lock);
	return queue->started == queue->submitted &&
	       queue->started - queue->ended < FERRY_RING_SHARE;
}

static void ferry_submit_signal_out_syncs(struct ferry_submit *submit, struct dma_fence *fence)
{
	for (u32 i = 0; i < submit->args.out_syncs.count; i++) {
		struct ferry_out_sync *out = &submit->outs[i];

		if (out->chain)
			drm_syncobj_add_point(out->syncobj, out->chain, fence, out->point);
		else
			drm_syncobj_replace_fence(out->syncobj, fence);
		out->chain = NULL;
	}
}

static bool ferry_submit_is_shared(struct ferry_submit *submit)
{
	for (u32 i = 0; i < submit->use_count; i++) {
		if (to_ferry_buffer(submit->uses[i].obj)->shared)
			return true;
	}
	return submit->args.out_syncs.count;
}

/*
 * Handing a job's memory to the chip would undo what an earlier job has written
 * there and the CPU has not yet been given. So such jobs run one at a time.
 */
static int ferry_submit_plan_sync(struct ferry_submit *submit)
{
	struct ferry_context *ctx = submit->queue->ctx;
	struct ferry_job *job = submit->job;

	if (!job->packets_bytes || !submit->fdev->needs_sync)
		return 0;
	if (ferry_dma_sync_cannot_read(ctx, job->packets))
		return ferry_refuse(submit->fdev, -EOPNOTSUPP,
				    "on this bus, packets must lie in a host or user buffer");
	job->needs_sync = true;
	job->lazy = false;
	return ferry_deps_add_previous(&submit->deps, submit->queue);
}

/* The buffers are locked, which also keeps them alive if the job ends at once. */
static int ferry_submit_commit(struct ferry_submit *submit)
{
	struct ferry_queue *queue = submit->queue;
	struct ferry_sched_job *held = NULL;
	struct ferry_job *job = submit->job;
	struct dma_fence *fence;
	int ret;

	ferry_deps_chain(&submit->deps, queue);
	ret = ferry_submit_plan_sync(submit);
	if (ret)
		return ret;
	job->before[FERRY_BEFORE_CHAIN] = dma_fence_get(submit->deps.chain);
	if (!ferry_submit_can_start(submit)) {
		held = ferry_sched_prepare(queue, &submit->deps);
		if (IS_ERR(held))
			return PTR_ERR(held);
	}

	submit->job = NULL;
	ferry_fence_arm(job, queue);
	fence = dma_fence_get(&job->fence);
	for (u32 i = 0; i < submit->use_count; i++)
		dma_resv_add_fence(submit->uses[i].obj->resv, fence,
				   submit->uses[i].write ? DMA_RESV_USAGE_WRITE :
							   DMA_RESV_USAGE_READ);
	if (held) {
		ferry_sched_push(held, job);
	} else {
		guard(spinlock_irq)(&job->fdev->job_lock);
		ferry_flight_publish(job);
		ferry_flight_start(job, &submit->deps);
	}
	if (ferry_submit_is_shared(submit))
		ferry_fence_share(fence);
	ferry_submit_signal_out_syncs(submit, fence);
	dma_fence_put(fence);
	return 0;
}

static int ferry_submit_lock_and_commit(struct ferry_submit *submit)
{
	struct drm_exec exec;
	int ret;

	if (!submit->use_count)
		return ferry_submit_commit(submit);

	drm_exec_init(&exec, DRM_EXEC_INTERRUPTIBLE_WAIT, submit->use_count);
	ret = ferry_submit_lock_buffers(submit, &exec) ?: ferry_submit_commit(submit);
	drm_exec_fini(&exec);
	return ret;
}

/* Free a job that was never armed. */
static void ferry_submit_free_job(struct ferry_job *job)
{
	for (u32 i = 0; i < job->mapping_count; i++)
		ferry_mapping_put(job->mappings[i]);
	dma_fence_put(job->before[FERRY_BEFORE_CHAIN]);
	kfree(job);
}

static void ferry_submit_fini(struct ferry_submit *submit)
{
	for (u32 i = 0; submit->outs && i < submit->args.out_syncs.count; i++) {
		if (submit->outs[i].syncobj)
			drm_syncobj_put(submit->outs[i].syncobj);
		dma_fence_chain_free(submit->outs[i].chain);
	}
	kvfree(submit->outs);
	kvfree(submit->uses);
	ferry_deps_fini(&submit->deps);
	if (submit->job)
		ferry_submit_free_job(submit->job);
}

static int ferry_submit_job(struct ferry_queue *queue, const struct drm_ferry_array *jobs,
			    u32 index)
{
	struct ferry_submit submit = { .fdev = queue->ctx->fdev, .queue = queue };
	int ret;

	ret = ferry_array_read(submit.fdev, jobs, index, &submit.args, sizeof(submit.args));
	ret = ret ?: ferry_submit_check(submit.fdev, &submit.args);
	ret = ret ?: ferry_context_check(queue->ctx);
	if (ret)
		return ret;
	if (queue->submitted - READ_ONCE(queue->ended) >= queue->slots)
		return ferry_refuse(queue->ctx->fdev, -EBUSY, "the queue is full");

	submit.job = ferry_job_alloc(submit.args.buffers.count);
	if (!submit.job)
		return -ENOMEM;
	submit.job->packets = submit.args.packets;
	submit.job->packets_bytes = submit.args.packets_bytes;
	submit.job->lazy = index + 1 < jobs->count;

	ret = ferry_submit_read_in_syncs(&submit);
	ret = ret ?: ferry_submit_check_long_running(&submit);
	ret = ret ?: ferry_submit_read_out_syncs(&submit);
	ret = ret ?: ferry_submit_read_buffers(&submit);
	ret = ret ?: ferry_submit_lock_and_commit(&submit);
	ferry_submit_fini(&submit);
	return ret;
}

static int ferry_submit_jobs(struct ferry_queue *queue, struct drm_ferry_submit *args)
{
	int ret = 0;

	if (queue->closed)
		return ferry_refuse(queue->ctx->fdev, -ENOENT, "the queue is being destroyed");

	while (!ret && args->submitted < args->jobs.count) {
		ret = ferry_submit_job(queue, &args->jobs, args->submitted);
		if (!ret)
			args->submitted++;
		if (!ret && args->submitted < args->jobs.count) {
			ret = fatal_signal_pending(current) ? -EINTR : 0;
			cond_resched();
		}
	}
	args->point = queue->submitted;

	/* The last job rings the doorbell, so a call that stops short has to. */
	if (ret) {
		guard(spinlock_irq)(&queue->ctx->fdev->job_lock);
		ferry_flight_kick(queue);
	}
	return ret;
}

int ferry_submit_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct ferry_device *fdev = to_ferry_device(drm);
	struct drm_ferry_submit *args = data;
	struct ferry_queue *queue;
	int ret;

	if (args->flags || args->pad)
		return ferry_refuse(fdev, -EINVAL, "unknown flags, or padding");
	if (args->submitted >= args->jobs.count)
		return ferry_refuse(fdev, -EINVAL, "no job is left to submit");
	ret = ferry_array_check(fdev, "jobs", &args->jobs, sizeof(struct drm_ferry_job),
				FERRY_MAX_SUBMIT_JOBS);
	if (ret)
		return ret;
	queue = ferry_queue_lookup(file->driver_priv, args->queue);
	if (!queue)
		return ferry_refuse(fdev, -ENOENT, "no queue %u", args->queue);

	ret = mutex_lock_interruptible(&queue->submit_lock);
	if (!ret) {
		ret = ferry_submit_jobs(queue, args);
		mutex_unlock(&queue->submit_lock);
	}
	ferry_queue_put(queue);
	return ret;
}
