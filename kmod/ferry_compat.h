/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_COMPAT_H
#define FERRY_COMPAT_H

/* All that differs between the supported kernels. Kbuild probes for it. */

#include <drm/gpu_scheduler.h>
#include <linux/dma-fence-array.h>
#include <linux/module.h>

#ifdef FERRY_HAVE_TIMEOUT_HEADER
#include <drm/drm_timeout.h>
#else
#include <drm/drm_utils.h>
#endif

#ifdef FERRY_HAVE_BARE_NAMESPACE
#define FERRY_IMPORT_NS(name) MODULE_IMPORT_NS(name)
#else
#define FERRY_IMPORT_NS(name) MODULE_IMPORT_NS(#name)
#endif

#ifdef FERRY_HAVE_SW_SIGNALING
#define dma_fence_enable_signaling dma_fence_enable_sw_signaling
#endif

/* A scheduler with one run queue and no timeout. */
static inline int ferry_compat_sched_init(struct drm_gpu_scheduler *sched,
					  const struct drm_sched_backend_ops *ops,
					  struct workqueue_struct *wq, u32 credits,
					  const char *name, struct device *dev)
{
#ifdef FERRY_HAVE_SCHED_INIT_ARGS
	const struct drm_sched_init_args args = {
		.ops = ops,
		.submit_wq = wq,
		.num_rqs = 1,
		.credit_limit = credits,
		.timeout = MAX_SCHEDULE_TIMEOUT,
		.name = name,
		.dev = dev,
	};

	return drm_sched_init(sched, &args);
#else
	return drm_sched_init(sched, ops, wq, 1, credits, 0, MAX_SCHEDULE_TIMEOUT, NULL, NULL, name,
			      dev);
#endif
}

/* A job that takes one credit. */
static inline int ferry_compat_sched_job_init(struct drm_sched_job *job,
					      struct drm_sched_entity *entity, u64 client_id)
{
#ifdef FERRY_HAVE_SCHED_CLIENT_ID
	return drm_sched_job_init(job, entity, 1, NULL, client_id);
#else
	return drm_sched_job_init(job, entity, 1, NULL);
#endif
}

static inline const struct dma_fence_ops *ferry_compat_fence_ops(struct dma_fence *fence)
{
#ifdef FERRY_HAVE_RCU_FENCE_OPS
	return rcu_access_pointer(fence->ops);
#else
	return fence->ops;
#endif
}

/* An array that signals when all of @fences have. */
static inline struct dma_fence_array *ferry_compat_fence_array(int count, struct dma_fence **fences)
{
#ifdef FERRY_HAVE_SIGNAL_ON_ANY
	return dma_fence_array_create(count, fences, dma_fence_context_alloc(1), 1, false);
#else
	return dma_fence_array_create(count, fences, dma_fence_context_alloc(1), 1);
#endif
}

#endif /* FERRY_COMPAT_H */
