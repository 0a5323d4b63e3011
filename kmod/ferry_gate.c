// SPDX-License-Identifier: GPL-2.0

/*
 * drm_sched cannot be told to stop waiting for a fence, and only a fence's owner
 * may signal it. So the scheduler waits for a gate, which never leaves the driver.
 */

#include <linux/slab.h>

#include "ferry_drm.h"
#include "ferry_gate.h"

static const char *ferry_gate_driver_name(struct dma_fence *fence)
{
	return DRM_FERRY_NAME;
}

static const char *ferry_gate_timeline_name(struct dma_fence *fence)
{
	return "gate";
}

static const struct dma_fence_ops ferry_gate_ops = {
	.get_driver_name = ferry_gate_driver_name,
	.get_timeline_name = ferry_gate_timeline_name,
};

static void ferry_gate_open(struct dma_fence *waits, struct dma_fence_cb *cb)
{
	dma_fence_signal(&container_of(cb, struct ferry_gate, cb)->fence);
}

/* Return: A gate, which has its own reference to @waits, or NULL. */
struct ferry_gate *ferry_gate_create(struct dma_fence *waits)
{
	struct ferry_gate *gate = kzalloc(sizeof(*gate), GFP_KERNEL_ACCOUNT);

	/* dma_fence_free() frees the gate by way of its fence. */
	BUILD_BUG_ON(offsetof(struct ferry_gate, fence));

	if (!gate)
		return NULL;
	spin_lock_init(&gate->lock);
	dma_fence_init(&gate->fence, &ferry_gate_ops, &gate->lock, dma_fence_context_alloc(1), 1);
	gate->waits = dma_fence_get(waits);
	if (dma_fence_add_callback(waits, &gate->cb, ferry_gate_open))
		dma_fence_signal(&gate->fence);
	return gate;
}

void ferry_gate_destroy(struct ferry_gate *gate)
{
	if (!gate)
		return;
	dma_fence_remove_callback(gate->waits, &gate->cb);
	dma_fence_put(gate->waits);
	dma_fence_put(&gate->fence);
}
