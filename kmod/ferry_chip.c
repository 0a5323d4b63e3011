// SPDX-License-Identifier: GPL-2.0

/* The chip as a whole: starting it, halting it, and resetting it when it fails. */

#include <drm/drm_drv.h>
#include <drm/drm_managed.h>
#include <drm/drm_print.h>
#include <linux/dma-mapping.h>

#include "ferry_chip.h"
#include "ferry_context.h"
#include "ferry_flight.h"
#include "ferry_regs.h"

/* Start a chip that has just been reset. */
void ferry_chip_enable(struct ferry_device *fdev)
{
	struct ferry_admin *admin = &fdev->admin;

	lockdep_assert_held(&fdev->chip_lock);

	memset(admin->rings, 0, sizeof(*admin->rings));
	admin->point = 0;
	fdev->starts++;
	fdev->bus_ops->start_dma(fdev);
	ferry_write64(fdev, FERRY_REG_ADMIN_RING_LO, admin->bus);
	ferry_write64(fdev, FERRY_REG_ADMIN_COMPLETIONS_LO,
		      admin->bus + offsetof(struct ferry_admin_rings, completions));
	ferry_write(fdev, FERRY_REG_ADMIN_SLOTS, FERRY_ADMIN_SLOTS);
	ferry_write(fdev, FERRY_REG_CONTROL, FERRY_CONTROL_ENABLE);

	guard(spinlock_irq)(&fdev->job_lock);
	fdev->running = true;
	ferry_flight_set_irq_delay(fdev);
	ferry_write(fdev, FERRY_REG_IRQ_ARM, 1);
}

/* Start a chip that is in any state, and on which no job is in flight. */
int ferry_chip_start(struct ferry_device *fdev)
{
	int ret = ferry_regs_reset(fdev);

	if (!ret)
		ferry_chip_enable(fdev);
	return ret;
}

/**
 * ferry_chip_halt() - Make sure that the chip no longer touches host memory.
 * @fdev: The device.
 *
 * Return: Whether a reset did it. If not, the bus has stopped the chip's DMA.
 */
bool ferry_chip_halt(struct ferry_device *fdev)
{
	struct ferry_context *ctx;

	lockdep_assert_held(&fdev->chip_lock);

	if (!fdev->running)
		return false;
	list_for_each_entry(ctx, &fdev->live, live_node) {
		guard(spinlock_irq)(&fdev->job_lock);
		ferry_regs_read_times(ctx);
	}
	scoped_guard(spinlock_irq, &fdev->job_lock)
		fdev->running = false;
	if (!ferry_regs_reset(fdev))
		return true;

	drm_warn(&fdev->drm, "the reset did not end: stopping the chip's DMA\n");
	fdev->bus_ops->stop_dma(fdev);
	return false;
}

/* Stop all contexts of a halted chip. */
void ferry_chip_stop(struct ferry_device *fdev, int error)
{
	struct ferry_context *ctx, *next;

	lockdep_assert_held(&fdev->chip_lock);

	list_for_each_entry_safe(ctx, next, &fdev->live, live_node)
		ferry_flight_stop(ctx, error);
}

/* Halt the chip and fail all contexts, before a reset that its bus makes. */
void ferry_chip_abort(struct ferry_device *fdev)
{
	guard(mutex)(&fdev->chip_lock);
	if (fdev->running)
		atomic64_inc(&fdev->resets);
	ferry_chip_halt(fdev);
	ferry_chip_stop(fdev, -ECANCELED);
}

/*
 * Tell user space that the chip stays halted, in the uevent that DRM defines for
 * that. drm_dev_wedged_event() sends it from the primary node, which an accel
 * device does not have.
 */
void ferry_chip_give_up(struct ferry_device *fdev)
{
	char *environment[2] = { "WEDGED=rebind", NULL };
	int cookie;

	if (!drm_dev_enter(&fdev->drm, &cookie))
		return;
	fdev->bus_ops->stop_dma(fdev);
	drm_warn(&fdev->drm, "the chip does not recover: bind the driver again to retry\n");
	kobject_uevent_env(&fdev->drm.accel->kdev->kobj, KOBJ_CHANGE, environment);
	drm_dev_exit(cookie);
}

/* Start a halted chip that has no contexts, or give up. Return: Whether it runs. */
bool ferry_chip_revive(struct ferry_device *fdev)
{
	scoped_guard(mutex, &fdev->chip_lock) {
		if (fdev->running || !ferry_chip_start(fdev))
			return true;
	}
	ferry_chip_give_up(fdev);
	return false;
}

/* A bus may allocate under the locks that this takes, so no fence may wait for it. */
static void ferry_chip_revive_work(struct work_struct *work)
{
	struct ferry_device *fdev = container_of(work, struct ferry_device, revive_work);

	fdev->bus_ops->recover(fdev);
}

void ferry_chip_reset(struct ferry_device *fdev, const char *why)
{
	bool was_reset;

	drm_warn(&fdev->drm, "%s: resetting the chip\n", why);
	atomic64_inc(&fdev->resets);
	was_reset = ferry_chip_halt(fdev);
	ferry_chip_stop(fdev, -ECANCELED);

	if (was_reset)
		ferry_chip_enable(fdev);
	else
		queue_work(fdev->cleanup_wq, &fdev->revive_work);
}

/* Return: Whether the chip takes commands, once any recovery that is under way has ended. */
bool ferry_chip_await(struct ferry_device *fdev)
{
	scoped_guard(mutex, &fdev->chip_lock) {
		if (fdev->running)
			return true;
	}
	flush_work(&fdev->revive_work);
	guard(mutex)(&fdev->chip_lock);
	return fdev->running;
}

/* Reset and identify the chip, and leave it ready for ferry_chip_enable(). */
int ferry_chip_init(struct ferry_device *fdev)
{
	struct device *dev = fdev->drm.dev;
	int ret;

	/* Another kernel may have left it running, or this one may have given up on it. */
	if (ferry_regs_reset(fdev)) {
		ret = fdev->bus_ops->reset(fdev) ?: ferry_regs_reset(fdev);
		if (ret)
			return dev_err_probe(dev, ret, "the chip does not reset\n");
	}
	ret = ferry_regs_identify(fdev);
	if (ret)
		return ret;

	fdev->last_points = drmm_kcalloc(&fdev->drm, fdev->info.queues, sizeof(u64), GFP_KERNEL);
	fdev->admin.rings = dmam_alloc_coherent(dev, sizeof(*fdev->admin.rings), &fdev->admin.bus,
						GFP_KERNEL);
	if (!fdev->last_points || !fdev->admin.rings)
		return -ENOMEM;

	/* Coherent memory does not bounce, so only the caches can make it seem to need a sync. */
	fdev->line_bytes = dma_need_sync(dev, fdev->admin.bus) ? dma_get_cache_alignment() : 1;
	/* The DMA API limits a mapping's size only where it may need a bounce buffer. */
	fdev->may_bounce = dma_max_mapping_size(dev) < SIZE_MAX;
	fdev->needs_sync = fdev->line_bytes > 1 || fdev->may_bounce;
	init_waitqueue_head(&fdev->admin.wait);
	INIT_WORK(&fdev->revive_work, ferry_chip_revive_work);
	return 0;
}

/* Halt the chip for good. Every job then ends with ENODEV. */
void ferry_chip_fini(struct ferry_device *fdev)
{
	disable_work_sync(&fdev->revive_work);
	scoped_guard(mutex, &fdev->chip_lock) {
		ferry_chip_halt(fdev);
		fdev->bus_ops->stop_dma(fdev);
		ferry_chip_stop(fdev, -ENODEV);
	}
	cancel_delayed_work_sync(&fdev->watchdog);
}
