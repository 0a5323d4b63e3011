// SPDX-License-Identifier: GPL-2.0

/*
 * System sleep, in which the chip loses everything. Contexts live through it:
 * their jobs on the chip end first, and their device memory is kept in host
 * memory meanwhile. User space is frozen throughout.
 *
 * The suspend and resume callbacks allocate nothing, because the kernel can
 * neither swap nor write back by then. A notifier does that beforehand.
 *
 * Runtime suspend only halts the chip, since each open file keeps it awake.
 */

#include <drm/drm_print.h>
#include <linux/dma-mapping.h>
#include <linux/iopoll.h>
#include <linux/pm_runtime.h>
#include <linux/suspend.h>
#include <linux/vmalloc.h>

#include "ferry_admin.h"
#include "ferry_buffer.h"
#include "ferry_chip.h"
#include "ferry_context.h"
#include "ferry_fault.h"
#include "ferry_mapping.h"
#include "ferry_pm.h"
#include "ferry_queue.h"
#include "ferry_watchdog.h"

/* Longer than the watchdog's default, so that a hang does not prevent a suspend. */
#define FERRY_PM_TIMEOUT_US (15 * USEC_PER_SEC)
#define FERRY_PM_DRAIN_POLL_US 1000
#define FERRY_PM_COPY_POLL_US 50
#define FERRY_PM_AUTOSUSPEND_MS 1000

/* What the reserved start of a context's host window holds while memory moves. */
struct ferry_bounce {
	struct ferry_copy packet;
	u8 data[FERRY_MAPPING_RESERVED - sizeof(struct ferry_copy)];
};

/**
 * struct ferry_mover - Moves device memory on the spare queue, one context at a time.
 * @ctx: The context.
 * @ring: The queue.
 * @point: Its last point.
 * @bounce: The memory through which the data passes.
 * @bus: Its bus address.
 * @save: The direction is from the chip to the host.
 */
struct ferry_mover {
	struct ferry_context *ctx;
	struct ferry_ring ring;
	u64 point;
	struct ferry_bounce *bounce;
	dma_addr_t bus;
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
		.header = {
			.opcode = cpu_to_le32(FERRY_PACKET_COPY),
			.bytes = cpu_to_le32(sizeof(struct ferry_copy)),
		},
		.descriptor = {
			.src = cpu_to_le64(mover->save ? address : data),
			.dst = cpu_to_le64(mover->save ? data : address),
			.line_bytes = cpu_to_le64(size),
			.lines = cpu_to_le64(1),
			.planes = cpu_to_le64(1),
		},
	};
	ring->entries[ferry_ring_slot(ring, point)] = (struct ferry_entry){
		.packets = cpu_to_le64(FERRY_HOST_WINDOW),
		.packets_bytes = cpu_to_le32(sizeof(struct ferry_copy)),
	};
	ferry_ring_doorbell(mover->ctx->fdev, ring, point);

	ret = read_poll_timeout(ferry_ring_read, ended, ended, FERRY_PM_COPY_POLL_US,
				FERRY_PM_TIMEOUT_US, false, ring, point, &completion);
	return ret ?: completion.cause ? -EIO : 0;
}

static int ferry_mover_move(struct ferry_mover *mover, struct ferry_mapping *mapping)
{
	size_t total = ferry_buffer_size(mapping->buffer);
	u8 *data = mover->bounce->data;
	int ret = mover->save ? 0 : ferry_mapping_alloc_memory(mapping);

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

	mover->point = 0;
	ret = ferry_admin_create_queue(ctx, &mover->ring);
	if (ret)
		return ret;
	list_for_each_entry(mapping, &ctx->mappings, node) {
		if (!ret && mapping->buffer->kind == DRM_FERRY_BUFFER_DEVICE)
			ret = ferry_mover_move(mover, mapping);
	}
	ferry_admin_destroy_queue(ctx, &mover->ring, mover->point);
	return ret;
}

static int ferry_pm_move_memory(struct ferry_context *ctx, bool save)
{
	struct ferry_command invalidate = { .opcode = cpu_to_le32(FERRY_ADMIN_INVALIDATE) };
	struct ferry_mover *mover = ctx->fdev->mover;
	int ret;

	lockdep_assert_held(&ctx->lock);

	if (drm_mm_clean(&ctx->device_window))
		return 0;
	/* The device was bound after the notifiers had run. */
	if (!mover)
		return -ENOMEM;

	mover->ctx = ctx;
	mover->save = save;
	ferry_mmu_map(&ctx->mmu, FERRY_HOST_WINDOW, mover->bus, sizeof(*mover->bounce), true);
	ret = ferry_mover_move_all(mover);
	ferry_mmu_unmap(&ctx->mmu, FERRY_HOST_WINDOW, sizeof(*mover->bounce));
	ferry_admin_revoke(ctx, &invalidate);
	return ret;
}

static int ferry_pm_alloc_backups(struct ferry_context *ctx)
{
	struct ferry_mapping *mapping;
	int ret = 0;

	if (ferry_context_error(ctx))
		return 0;
	list_for_each_entry(mapping, &ctx->mappings, node)
		ret = ret ?: ferry_mapping_alloc_backup(mapping);
	return ret;
}

static int ferry_pm_free_backups(struct ferry_context *ctx)
{
	struct ferry_mapping *mapping;

	list_for_each_entry(mapping, &ctx->mappings, node) {
		vfree(mapping->backup);
		mapping->backup = NULL;
	}
	return 0;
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

	ret = ferry_admin_create_context(ctx);
	list_for_each_entry(queue, &ctx->queues, node)
		ret = ret ?: ferry_admin_restore_queue(ctx, &queue->ring, queue->started);
	ret = ret ?: ferry_pm_move_memory(ctx, false);
	if (ret) {
		guard(spinlock_irq)(&ctx->fdev->job_lock);
		ferry_fault_raise(ctx, &lost);
	}
	return 0;
}

static int ferry_pm_continue(struct ferry_context *ctx)
{
	struct ferry_queue *queue;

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

/* User space still runs. From here on, each new device buffer gets its backup as it is made. */
static int ferry_pm_prepare(struct ferry_device *fdev)
{
	struct ferry_mover *mover = kzalloc(sizeof(*mover), GFP_KERNEL);

	if (!mover)
		return -ENOMEM;
	WRITE_ONCE(fdev->mover, mover);
	mover->ring.id = ferry_user_queues(fdev);
	mover->bounce = dma_alloc_coherent(fdev->drm.dev, sizeof(*mover->bounce), &mover->bus,
					   GFP_KERNEL);
	if (!mover->bounce)
		return -ENOMEM;
	if (ferry_ring_alloc(fdev, &mover->ring))
		return -ENOMEM;
	return ferry_pm_for_each(fdev, ferry_pm_alloc_backups);
}

static void ferry_pm_unprepare(struct ferry_device *fdev)
{
	struct ferry_mover *mover = fdev->mover;

	if (!mover)
		return;
	WRITE_ONCE(fdev->mover, NULL);
	ferry_pm_for_each(fdev, ferry_pm_free_backups);
	ferry_ring_free(fdev, &mover->ring);
	if (mover->bounce)
		dma_free_coherent(fdev->drm.dev, sizeof(*mover->bounce), mover->bounce, mover->bus);
	kfree(mover);
}

static int ferry_pm_notify(struct notifier_block *notifier, unsigned long event, void *unused)
{
	struct ferry_device *fdev = container_of(notifier, struct ferry_device, pm_notifier);
	int ret = 0;

	if (event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
	    event == PM_RESTORE_PREPARE) {
		ret = ferry_pm_prepare(fdev);
		if (!ret)
			return NOTIFY_OK;
		drm_warn(&fdev->drm, "cannot suspend: no room to save device memory\n");
	}
	ferry_pm_unprepare(fdev);
	return notifier_from_errno(ret);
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

int ferry_pm_suspend(struct device *dev)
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

int ferry_pm_resume(struct device *dev)
{
	struct ferry_device *fdev = dev_get_drvdata(dev);
	int ret;

	scoped_guard(mutex, &fdev->chip_lock) {
		ret = ferry_chip_start(fdev);
		if (ret)
			ferry_chip_stop(fdev, -ECANCELED);
	}
	if (ret)
		ferry_chip_give_up(fdev);
	ferry_pm_for_each(fdev, ferry_pm_restore);
	ferry_pm_for_each(fdev, ferry_pm_continue);
	return ret;
}

/* In place of ferry_pm_resume(), for a chip whose registers must not be touched. */
void ferry_pm_abandon(struct device *dev)
{
	struct ferry_device *fdev = dev_get_drvdata(dev);

	scoped_guard(mutex, &fdev->chip_lock)
		ferry_chip_stop(fdev, -ECANCELED);
	ferry_pm_for_each(fdev, ferry_pm_continue);
}

int ferry_pm_runtime_suspend(struct device *dev)
{
	struct ferry_device *fdev = dev_get_drvdata(dev);

	guard(mutex)(&fdev->chip_lock);
	/* It is being recovered, or has been given up: a resume must not start it. */
	if (!fdev->running)
		return -EBUSY;
	ferry_chip_halt(fdev);
	return 0;
}

/* An error here would stick to the device even through a rebind, so open() reports it. */
int ferry_pm_runtime_resume(struct device *dev)
{
	ferry_chip_revive(dev_get_drvdata(dev));
	return 0;
}

/* Keep the chip awake until ferry_pm_put(). */
int ferry_pm_get(struct ferry_device *fdev)
{
	return pm_runtime_resume_and_get(fdev->drm.dev);
}

void ferry_pm_put(struct ferry_device *fdev)
{
	pm_runtime_mark_last_busy(fdev->drm.dev);
	pm_runtime_put_autosuspend(fdev->drm.dev);
}

/* The bus has kept the device awake for the probe. From here on, open files do. */
int ferry_pm_init(struct ferry_device *fdev)
{
	int ret;

	fdev->pm_notifier.notifier_call = ferry_pm_notify;
	ret = register_pm_notifier(&fdev->pm_notifier);
	if (ret)
		return ret;
	pm_runtime_set_autosuspend_delay(fdev->drm.dev, FERRY_PM_AUTOSUSPEND_MS);
	pm_runtime_use_autosuspend(fdev->drm.dev);
	ferry_pm_put(fdev);
	return 0;
}

void ferry_pm_fini(struct ferry_device *fdev)
{
	pm_runtime_get_sync(fdev->drm.dev);
	pm_runtime_dont_use_autosuspend(fdev->drm.dev);
	unregister_pm_notifier(&fdev->pm_notifier);
	ferry_pm_unprepare(fdev);
}
