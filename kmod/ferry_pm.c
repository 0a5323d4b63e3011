// SPDX-License-Identifier: GPL-2.0

/*
 * System sleep, in which the chip loses everything. Contexts live through it:
 * their jobs on the chip end first, and their device memory is kept in host
 * memory meanwhile. User space is frozen throughout.
 */

#include <drm/drm_print.h>
#include <linux/dma-mapping.h>
#include <linux/iopoll.h>
#include <linux/vmalloc.h>

#include "ferry_buffer.h"
#include "ferry_chip.h"
#include "ferry_context.h"
#include "ferry_mapping.h"
#include "ferry_pm.h"
#include "ferry_queue.h"
#include "ferry_watchdog.h"

/* Longer than the watchdog's default, so that a hang does not prevent a suspend. */
#define FERRY_PM_TIMEOUT_US (15 * USEC_PER_SEC)
#define FERRY_PM_DRAIN_POLL_US 1000
#define FERRY_PM_COPY_POLL_US 50

/* What the reserved start of a context's host window holds while memory moves. */
struct ferry_bounce {
	struct ferry_copy packet;
	u8 data[FERRY_MAPPING_RESERVED - sizeof(struct ferry_copy)];
};

/**
 * struct ferry_mover - Moves one context's device memory, on the spare queue.
 * @ctx: The context.
 * @ring: The queue.
 * @point: Its last point.
 * @bounce: The memory through which the data passes.
 * @save: The direction is from the chip to the host.
 */
struct ferry_mover {
	struct ferry_context *ctx;
	struct ferry_ring ring;
	u64 point;
	struct ferry_bounce *bounce;
	bool save;
};

static int ferry_mover_copy(struct ferry_mover *mover, u64 address, size_t size)
{
	const u64 data = FERRY_HOST_WINDOW + offsetof(struct ferry_bounce, data);
	struct ferry_ring *ring = &mover->ring;
	struct ferry_completion completion;
	u64 point = ++mover->point;
	bool ended;
	int ret;

	mover->bounce->packet = (struct ferry_copy){
		.header = { .opcode = FERRY_PACKET_COPY, .bytes = sizeof(struct ferry_copy) },
		.descriptor = {
			.src = mover->save ? address : data,
			.dst = mover->save ? data : address,
			.line_bytes = size,
			.lines = 1,
			.planes = 1,
		},
	};
	ring->entries[ferry_ring_slot(ring, point)] = (struct ferry_entry){
		.packets = FERRY_HOST_WINDOW,
		.packets_bytes = sizeof(struct ferry_copy),
	};
	ferry_ring_doorbell(mover->ctx->fdev, ring, point);

	ret = read_poll_timeout(ferry_ring_read, ended, ended, FERRY_PM_COPY_POLL_US,
				FERRY_PM_TIMEOUT_US, false, ring, point, &completion);
	return ret ?: completion.cause ? -EIO : 0;
}

static int ferry_mover_move(struct ferry_mover *mover, struct ferry_mapping *mapping)
{
	size_t total = mapping->buffer->shmem.base.size;
	u8 *data = mover->bounce->data;
	int ret = 0;

	if (mover->save) {
		mapping->backup = __vmalloc(total, GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
		ret = mapping->backup ? 0 : -ENOMEM;
	} else {
		ret = ferry_mapping_alloc_memory(mapping);
	}

	for (size_t at = 0, size; !ret && at < total; at += size) {
		size = min(total - at, sizeof(mover->bounce->data));
		if (!mover->save)
			memcpy(data, mapping->backup + at, size);
		ret = ferry_mover_copy(mover, mapping->range.start + at, size);
		if (mover->save)
			memcpy(mapping->backup + at, data, size);
	}
	return ret;
}

static int ferry_mover_move_all(struct ferry_mover *mover)
{
	struct ferry_context *ctx = mover->ctx;
	struct ferry_mapping *mapping;
	int ret;

	mover->ring.id = ferry_user_queues(ctx->fdev);
	ret = ferry_ring_create(ctx, &mover->ring);
	if (ret)
		return ret;
	list_for_each_entry(mapping, &ctx->mappings, node) {
		if (!ret && mapping->buffer->kind == DRM_FERRY_BUFFER_DEVICE)
			ret = ferry_mover_move(mover, mapping);
	}
	ferry_ring_destroy(ctx, &mover->ring, mover->point);
	return ret;
}

static int ferry_pm_move_memory(struct ferry_context *ctx, bool save)
{
	struct ferry_command invalidate = { .opcode = FERRY_ADMIN_INVALIDATE };
	struct ferry_mover mover = { .ctx = ctx, .save = save };
	const size_t size = sizeof(*mover.bounce);
	struct device *dev = ctx->fdev->drm.dev;
	dma_addr_t bus;
	int ret;

	lockdep_assert_held(&ctx->lock);

	if (drm_mm_clean(&ctx->device_window))
		return 0;
	ret = ferry_mmu_reserve(&ctx->mmu, FERRY_HOST_WINDOW, size);
	if (ret)
		return ret;
	mover.bounce = dma_alloc_coherent(dev, size, &bus, GFP_KERNEL);
	if (!mover.bounce)
		return -ENOMEM;

	ferry_mmu_map(&ctx->mmu, FERRY_HOST_WINDOW, bus, size, true);
	ret = ferry_mover_move_all(&mover);
	ferry_mmu_unmap(&ctx->mmu, FERRY_HOST_WINDOW, size);
	ferry_chip_revoke(ctx, &invalidate);
	dma_free_coherent(dev, size, mover.bounce, bus);
	return ret;
}

static int ferry_pm_pause(struct ferry_context *ctx)
{
	struct ferry_queue *queue;

	list_for_each_entry(queue, &ctx->queues, node)
		drm_sched_wqueue_stop(&queue->sched);
	return 0;
}

static int ferry_pm_save(struct ferry_context *ctx)
{
	return ferry_context_error(ctx) ? 0 : ferry_pm_move_memory(ctx, true);
}

static int ferry_pm_restore(struct ferry_context *ctx)
{
	const struct drm_ferry_context_state lost = { .state = DRM_FERRY_STATE_RESET };
	struct ferry_queue *queue;
	int ret;

	if (ferry_context_error(ctx))
		return 0;

	ret = ferry_chip_create_context(ctx);
	list_for_each_entry(queue, &ctx->queues, node)
		ret = ret ?: ferry_ring_restore(ctx, &queue->ring, queue->started);
	ret = ret ?: ferry_pm_move_memory(ctx, false);
	if (ret) {
		guard(spinlock_irq)(&ctx->fdev->job_lock);
		ferry_context_fail(ctx, &lost);
	}
	return 0;
}

static int ferry_pm_continue(struct ferry_context *ctx)
{
	struct ferry_mapping *mapping;
	struct ferry_queue *queue;

	list_for_each_entry(mapping, &ctx->mappings, node) {
		kvfree(mapping->backup);
		mapping->backup = NULL;
	}
	list_for_each_entry(queue, &ctx->queues, node)
		drm_sched_wqueue_start(&queue->sched);
	return 0;
}

/* Run @step on each context, with its lock held, up to the first error. */
static int ferry_pm_for_each(struct ferry_device *fdev, int (*step)(struct ferry_context *ctx))
{
	struct ferry_context *ctx;
	int ret = 0;

	guard(mutex)(&fdev->contexts_lock);
	list_for_each_entry(ctx, &fdev->contexts, node) {
		guard(mutex)(&ctx->lock);
		ret = ret ?: step(ctx);
	}
	return ret;
}

static int ferry_pm_drain(struct ferry_device *fdev)
{
	bool idle;

	if (read_poll_timeout(list_empty, idle, idle, FERRY_PM_DRAIN_POLL_US, FERRY_PM_TIMEOUT_US,
			      false, &fdev->active))
		return -EBUSY;

	/* Failed contexts leave the chip, and buffers that ended with a job are freed. */
	scoped_guard(spinlock_irq, &fdev->job_lock)
		ferry_watchdog_run_now(fdev);
	flush_delayed_work(&fdev->watchdog);
	flush_workqueue(fdev->cleanup_wq);
	return 0;
}

static int ferry_pm_suspend(struct device *dev)
{
	struct ferry_device *fdev = dev_get_drvdata(dev);
	int ret;

	ferry_pm_for_each(fdev, ferry_pm_pause);
	ret = ferry_pm_drain(fdev) ?: ferry_pm_for_each(fdev, ferry_pm_save);
	if (ret) {
		drm_warn(&fdev->drm, "cannot suspend: %s\n",
			 ret == -EBUSY ? "jobs are still running" : "device memory was not saved");
		ferry_pm_for_each(fdev, ferry_pm_continue);
		return ret;
	}

	guard(mutex)(&fdev->chip_lock);
	ferry_chip_halt(fdev);
	return 0;
}

static int ferry_pm_resume(struct device *dev)
{
	struct ferry_device *fdev = dev_get_drvdata(dev);
	int ret;

	scoped_guard(mutex, &fdev->chip_lock) {
		ret = ferry_chip_start(fdev);
		if (ret)
			ferry_chip_stop(fdev, -ECANCELED);
	}
	ferry_pm_for_each(fdev, ferry_pm_restore);
	ferry_pm_for_each(fdev, ferry_pm_continue);
	return ret;
}

DEFINE_SIMPLE_DEV_PM_OPS(ferry_pm_ops, ferry_pm_suspend, ferry_pm_resume);
