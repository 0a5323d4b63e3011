// SPDX-License-Identifier: GPL-2.0

/* Contexts, from open to close. */

#include <linux/slab.h>

#include "ferry_admin.h"
#include "ferry_chip.h"
#include "ferry_context.h"
#include "ferry_debug.h"
#include "ferry_fault.h"
#include "ferry_mapping.h"
#include "ferry_module.h"
#include "ferry_pm.h"
#include "ferry_queue.h"
#include "ferry_queue_ioctl.h"

/* A file that the chip does not know looks like one that it has let go of. */
static void ferry_context_set_absent(struct ferry_context *ctx, bool absent)
{
	ctx->error = absent ? -EBADF : 0;
	ctx->stopped = absent;
	ctx->detached = absent;
}

static struct ferry_context *ferry_context_alloc(struct ferry_device *fdev, struct drm_file *file)
{
	struct ferry_context *ctx = kzalloc(sizeof(*ctx), GFP_KERNEL_ACCOUNT);

	if (!ctx)
		return NULL;
	ctx->fdev = fdev;
	ctx->file = file;
	ctx->pid = task_tgid_nr(current);
	get_task_comm(ctx->comm, current);
	INIT_LIST_HEAD(&ctx->live_node);
	INIT_LIST_HEAD(&ctx->node);
	mutex_init(&ctx->lock);
	mutex_init(&ctx->dma_lock);
	xa_init_flags(&ctx->queue_ids, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	INIT_LIST_HEAD(&ctx->queues);
	init_waitqueue_head(&ctx->lingered);
	INIT_WORK(&ctx->dump_work, ferry_debug_dump_work);
	ferry_mappings_init(ctx);
	ferry_context_set_absent(ctx, true);
	return ctx;
}

static void ferry_context_free(struct ferry_context *ctx)
{
	if (ctx->sync_wq)
		destroy_workqueue(ctx->sync_wq);
	ferry_mappings_fini(ctx);
	xa_destroy(&ctx->queue_ids);
	mutex_destroy(&ctx->dma_lock);
	mutex_destroy(&ctx->lock);
	kfree(ctx);
}

/* Jobs can make their synchronisation take hours, and would fill a workqueue that others share. */
static int ferry_context_alloc_sync_wq(struct ferry_context *ctx)
{
	if (!ctx->fdev->needs_sync)
		return 0;
	ctx->sync_wq = alloc_workqueue("ferry-sync", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	return ctx->sync_wq ? 0 : -ENOMEM;
}

/* Put a file that is being opened on the chip. */
int ferry_context_attach(struct ferry_context *ctx)
{
	struct ferry_device *fdev = ctx->fdev;
	int ret;

	/* An unbind halts the chip before it takes the lock to detach every context. */
	guard(mutex)(&fdev->contexts_lock);
	if (!ferry_chip_await(fdev))
		return ferry_refuse(fdev, -ENODEV, "the chip does not run");

	ret = ida_alloc_max(&fdev->context_ids, fdev->info.contexts - 1, GFP_KERNEL);
	if (ret < 0)
		return ferry_refuse(fdev, ret, "no context is left");
	ctx->id = ret;

	ferry_context_set_absent(ctx, false);
	ret = ferry_mmu_init(&ctx->mmu, fdev->drm.dev) ?: ferry_context_alloc_sync_wq(ctx);
	ret = ret ?: ferry_admin_create_context(ctx);
	if (ret) {
		ferry_context_set_absent(ctx, true);
		ferry_mmu_fini(&ctx->mmu);
		ida_free(&fdev->context_ids, ctx->id);
		return ret;
	}
	list_add_tail(&ctx->node, &fdev->contexts);
	atomic_inc(&fdev->context_count);
	return 0;
}

static void ferry_context_detach(struct ferry_context *ctx)
{
	struct ferry_queue *queue;

	lockdep_assert_held(&ctx->fdev->contexts_lock);

	guard(mutex)(&ctx->lock);
	if (ctx->detached)
		return;
	list_for_each_entry(queue, &ctx->queues, node)
		ferry_ring_free(ctx->fdev, &queue->ring);
	ferry_mappings_detach(ctx);
	ferry_mmu_fini(&ctx->mmu);
	ctx->detached = true;
}

/* Give back the DMA memory of all contexts, which have stopped. */
void ferry_context_detach_all(struct ferry_device *fdev)
{
	struct ferry_context *ctx;

	guard(mutex)(&fdev->contexts_lock);
	list_for_each_entry(ctx, &fdev->contexts, node)
		ferry_context_detach(ctx);
}

int ferry_context_open(struct drm_device *drm, struct drm_file *file)
{
	struct ferry_context *ctx = ferry_context_alloc(to_ferry_device(drm), file);
	int ret;

	if (!ctx)
		return -ENOMEM;
	ret = ferry_pm_get(ctx->fdev);
	if (ret) {
		ferry_context_free(ctx);
		return ret;
	}
	file->driver_priv = ctx;
	ferry_module_get();
	return 0;
}

/* End all jobs of a file that is being closed. */
void ferry_context_kill(struct ferry_context *ctx)
{
	struct ferry_device *fdev = ctx->fdev;

	scoped_guard(spinlock_irq, &fdev->job_lock)
		ferry_fault_set_error(ctx, -ECANCELED);
	scoped_guard(mutex, &fdev->chip_lock)
		ferry_admin_destroy_context(ctx);
	flush_work(&ctx->dump_work);
}

void ferry_context_close(struct drm_device *drm, struct drm_file *file)
{
	struct ferry_context *ctx = file->driver_priv;
	struct ferry_device *fdev = ctx->fdev;

	ferry_queue_destroy_all(ctx);
	flush_work(&ctx->release_work);

	scoped_guard(mutex, &fdev->contexts_lock) {
		if (!list_empty(&ctx->node)) {
			ferry_context_detach(ctx);
			list_del(&ctx->node);
			ida_free(&fdev->context_ids, ctx->id);
			atomic_dec(&fdev->context_count);
		}
	}
	ferry_context_free(ctx);
	ferry_pm_put(fdev);
	ferry_module_put();
	ferry_module_sync();
}
