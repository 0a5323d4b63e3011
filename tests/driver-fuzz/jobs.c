// SPDX-License-Identifier: MIT
/* Steps on queues and jobs. */
#include "packets.h"
#include "steps.h"

#define MOST_JOBS 4
#define MOST_SYNCS 3
#define MOST_USES 4

struct job_lists {
	struct drm_ferry_sync in[MOST_SYNCS];
	struct drm_ferry_sync out[MOST_SYNCS];
	struct drm_ferry_use uses[MOST_USES];
};

static uint32_t any_queue_flags(void)
{
	static const uint32_t priorities[] = { 0, 0, DRM_FERRY_QUEUE_LOW_PRIORITY,
					       DRM_FERRY_QUEUE_HIGH_PRIORITY };
	uint32_t priority = ANY_OF(priorities);

	/* Any of the low flags, whether or not this driver knows them. */
	if (one_in(16))
		return roll(32);
	return priority | (one_in(5) ? DRM_FERRY_QUEUE_LONG_RUNNING : 0);
}

void step_queue_create(struct context *context)
{
	struct known_queue *queue = entry_for_new(context->queues, id);
	struct drm_ferry_queue_destroy old = { .queue = queue->id };
	struct drm_ferry_queue_create args = { .slots = 1U << roll(9) };

	args.flags = any_queue_flags();
	if (rough_call(context_fd(context), DRM_IOCTL_FERRY_QUEUE_CREATE, &args))
		return;
	*queue = (struct known_queue){ .id = args.queue,
				       .long_running = args.flags & DRM_FERRY_QUEUE_LONG_RUNNING,
				       .mmap_offset = args.mmap_offset };
	if (old.queue)
		call(context_fd(context), DRM_IOCTL_FERRY_QUEUE_DESTROY, &old);
}

void step_queue_destroy(struct context *context)
{
	struct known_queue *queue = &ANY_OF(context->queues);
	struct drm_ferry_queue_destroy args = { .queue = queue->id };

	if (!rough_call(context_fd(context), DRM_IOCTL_FERRY_QUEUE_DESTROY, &args) && !one_in(8))
		*queue = (struct known_queue){};
}

/* The job lists the buffers that it uses, and maybe more, in any order and with repeats. */
static struct drm_ferry_job any_job(struct context *context, bool long_running,
				    struct job_lists *lists)
{
	struct known_buffer to = ANY_OF(context->buffers), from = ANY_OF(context->buffers);
	struct drm_ferry_job job = any_work(context, to, from);
	uint32_t ins = 0, outs = 0, uses = 0;

	for (uint32_t i = 0, count = one_in(8) ? 0 : 2 + roll(MOST_USES - 1); i < count; i++) {
		uint32_t handle = i == 0 ? to.handle : from.handle;

		if (i > 1)
			handle = ANY_OF(context->buffers).handle;
		lists->uses[uses] = (struct drm_ferry_use){ handle, roll(2) * DRM_FERRY_USE_WRITE };
		uses += !!handle;
	}
	for (uint32_t left = one_in(2) ? 0 : roll(MOST_SYNCS + 1); left; left--) {
		lists->in[ins] = any_point(context);
		ins += !!lists->in[ins].handle;
	}
	for (uint32_t left = one_in(2) ? 0 : roll(MOST_SYNCS + 1); left; left--) {
		struct known_syncobj *syncobj = &ANY_OF(context->syncobjs);

		syncobj->point = one_in(4) ? 0 : syncobj->point + 1;
		lists->out[outs] = (struct drm_ferry_sync){ syncobj->handle, 0, syncobj->point };
		outs += !!syncobj->handle;
	}
	/* The driver refuses a long-running job that has either, so most have none. */
	if (long_running) {
		outs *= one_in(8);
		uses *= one_in(8);
	}
	job.in_syncs = array_of(lists->in, ins);
	job.out_syncs = array_of(lists->out, outs);
	job.buffers = array_of(lists->uses, uses);
	maybe_damage(lists, sizeof(*lists));
	maybe_damage(&job, sizeof(job));
	return job;
}

void step_submit(struct context *context)
{
	struct known_queue *queue = &ANY_OF(context->queues);
	uint32_t count = 1 + roll(MOST_JOBS);
	struct drm_ferry_job jobs[MOST_JOBS] = {};
	struct job_lists lists[MOST_JOBS] = {};
	struct drm_ferry_submit args = { .jobs = array_of(jobs, count), .queue = queue->id };
	int ret;

	for (uint32_t i = 0; i < count; i++)
		jobs[i] = any_job(context, queue->long_running, &lists[i]);
	ret = rough_call(context_fd(context), DRM_IOCTL_FERRY_SUBMIT, &args);
	if (args.submitted)
		queue->point = args.point;

	/* Mend what is missing, but not at once: calls on a dead context are worth making too. */
	if (!one_in(3))
		return;
	if (ret == -ECANCELED || ret == -ENODEV || ret == -EBADF)
		step_open(context);
	else if (ret == -ENOENT)
		step_queue_create(context);
}
