/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_DEPS_H
#define FERRY_DEPS_H

#include <linux/dma-fence.h>

#include "ferry_drm.h"

struct dma_resv;
struct ferry_context;
struct ferry_queue;

/**
 * struct ferry_fences - A list of fences, with a reference to each.
 * @fences: The fences.
 * @count: Their number.
 * @room: How many fit.
 */
struct ferry_fences {
	struct dma_fence **fences;
	u32 count;
	u32 room;
};

/**
 * struct ferry_deps - What something waits for. All zero stands for nothing.
 * @waits: The latest fence of each timeline, unless it had signalled.
 * @checks: The fences whose errors count, unless they had signalled.
 * @error: The first such error that was known already.
 * @long_running: One of them is a point of a long-running queue.
 * @chain_queue: Another queue of the context, for which the chip itself waits.
 * @chain: The fence of the job of @chain_queue.
 * @chain_scheduled: Signals when that job has started, unless it had.
 */
struct ferry_deps {
	struct ferry_fences waits;
	struct ferry_fences checks;
	int error;
	bool long_running;
	struct ferry_queue *chain_queue;
	struct dma_fence *chain;
	struct dma_fence *chain_scheduled;
};

/* Return: The error of a dependency that has failed or is bound to, or 0. */
static inline int ferry_deps_error(const struct ferry_deps *deps)
{
	int error = deps->error;

	for (u32 i = 0; !error && i < deps->checks.count; i++)
		error = READ_ONCE(deps->checks.fences[i]->error);
	return error;
}

int ferry_deps_add_sync(struct ferry_deps *deps, struct ferry_context *ctx,
			const struct drm_ferry_sync *sync);
int ferry_deps_add_resv(struct ferry_deps *deps, struct dma_resv *resv, bool write);
int ferry_deps_add_previous(struct ferry_deps *deps, struct ferry_queue *queue);
void ferry_deps_chain(struct ferry_deps *deps, struct ferry_queue *queue);
struct dma_fence *ferry_deps_take_waits(struct ferry_deps *deps);
struct dma_fence *ferry_deps_export(struct ferry_deps *deps);
void ferry_deps_fini(struct ferry_deps *deps);

#endif /* FERRY_DEPS_H */
