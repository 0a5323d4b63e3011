// SPDX-License-Identifier: GPL-2.0

/* A chip as a DRM accel device, from its probe to its removal, on any bus. */

#include <drm/drm_accel.h>
#include <drm/drm_drv.h>
#include <drm/drm_ioctl.h>
#include <drm/drm_managed.h>
#include <linux/devcoredump.h>
#include <linux/dma-mapping.h>
#include <linux/module.h>

#include "ferry_admin.h"
#include "ferry_buffer.h"
#include "ferry_chip.h"
#include "ferry_context.h"
#include "ferry_debug.h"
#include "ferry_drv.h"
#include "ferry_flight.h"
#include "ferry_pm.h"
#include "ferry_query.h"
#include "ferry_queue_ioctl.h"
#include "ferry_remains.h"
#include "ferry_submit.h"
#include "ferry_wait.h"
#include "ferry_watchdog.h"

static const struct drm_ioctl_desc ferry_ioctls[] = {
	DRM_IOCTL_DEF_DRV(FERRY_QUERY, ferry_query_ioctl, 0),
	DRM_IOCTL_DEF_DRV(FERRY_BUFFER_CREATE, ferry_buffer_create_ioctl, 0),
	DRM_IOCTL_DEF_DRV(FERRY_BUFFER_INFO, ferry_buffer_info_ioctl, 0),
	DRM_IOCTL_DEF_DRV(FERRY_QUEUE_CREATE, ferry_queue_create_ioctl, 0),
	DRM_IOCTL_DEF_DRV(FERRY_QUEUE_DESTROY, ferry_queue_destroy_ioctl, 0),
	DRM_IOCTL_DEF_DRV(FERRY_SUBMIT, ferry_submit_ioctl, 0),
	DRM_IOCTL_DEF_DRV(FERRY_WAIT, ferry_wait_ioctl, 0),
	DRM_IOCTL_DEF_DRV(FERRY_EXPORT, ferry_export_ioctl, 0),
	DRM_IOCTL_DEF_DRV(FERRY_READ, ferry_remains_read_ioctl, 0),
};

/* DRM closes a file's handles before postclose, which would make running jobs fault. */
static int ferry_release(struct inode *inode, struct file *filp)
{
	struct drm_file *file = filp->private_data;

	ferry_context_kill(file->driver_priv);
	return drm_release(inode, filp);
}

/* DRM's own open callback cannot see the file's mode. */
static int ferry_open(struct inode *inode, struct file *filp)
{
	int ret = accel_open(inode, filp);
	struct drm_file *file = filp->private_data;

	if (ret || !(filp->f_mode & (FMODE_READ | FMODE_WRITE)))
		return ret;
	ret = ferry_context_attach(file->driver_priv);
	if (ret)
		drm_release(inode, filp);
	return ret;
}

static const struct file_operations ferry_fops = {
	.owner = THIS_MODULE,
	.open = ferry_open,
	.release = ferry_release,
	.unlocked_ioctl = drm_ioctl,
	.compat_ioctl = drm_compat_ioctl,
	.llseek = noop_llseek,
	.mmap = drm_gem_mmap,
	.show_fdinfo = drm_show_fdinfo,
	.fop_flags = FOP_UNSIGNED_OFFSET,
};

static const struct drm_driver ferry_drm_driver = {
	.driver_features = DRIVER_COMPUTE_ACCEL | DRIVER_GEM | DRIVER_SYNCOBJ |
			   DRIVER_SYNCOBJ_TIMELINE,
	.open = ferry_context_open,
	.postclose = ferry_context_close,
	.show_fdinfo = ferry_debug_show_fdinfo,
	.gem_create_object = ferry_buffer_create_object,
	.gem_prime_import = ferry_buffer_import,
	.ioctls = ferry_ioctls,
	.num_ioctls = ARRAY_SIZE(ferry_ioctls),
	.fops = &ferry_fops,
	.name = DRM_FERRY_NAME,
	.desc = FERRY_DESCRIPTION,
	.major = DRM_FERRY_MAJOR,
	.minor = DRM_FERRY_MINOR,
};

static void ferry_device_release(struct drm_device *drm, void *unused)
{
	struct ferry_device *fdev = to_ferry_device(drm);

	/* For ferry_fence_visit_job(). */
	synchronize_rcu();
	if (fdev->watchdog_wq)
		destroy_workqueue(fdev->watchdog_wq);
	if (fdev->sched_wq)
		destroy_workqueue(fdev->sched_wq);
	if (fdev->cleanup_wq)
		destroy_workqueue(fdev->cleanup_wq);
	ida_destroy(&fdev->queue_ids);
	ida_destroy(&fdev->context_ids);
	mutex_destroy(&fdev->chip_lock);
	mutex_destroy(&fdev->contexts_lock);
}

static int ferry_device_init(struct ferry_device *fdev)
{
	int ret;

	mutex_init(&fdev->contexts_lock);
	mutex_init(&fdev->chip_lock);
	spin_lock_init(&fdev->job_lock);
	ida_init(&fdev->context_ids);
	ida_init(&fdev->queue_ids);
	INIT_LIST_HEAD(&fdev->contexts);
	INIT_LIST_HEAD(&fdev->live);
	INIT_LIST_HEAD(&fdev->active);
	INIT_DELAYED_WORK(&fdev->watchdog, ferry_watchdog_work);
	ret = drmm_add_action_or_reset(&fdev->drm, ferry_device_release, NULL);
	if (ret)
		return ret;

	fdev->watchdog_wq = alloc_ordered_workqueue("ferry-watchdog", WQ_MEM_RECLAIM);
	fdev->sched_wq = alloc_workqueue("ferry-sched", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	fdev->cleanup_wq = alloc_workqueue("ferry-cleanup", WQ_UNBOUND, 0);
	return fdev->watchdog_wq && fdev->sched_wq && fdev->cleanup_wq ? 0 : -ENOMEM;
}

/* Return: The device, which lives until its last file is closed, or an error. */
struct ferry_device *ferry_drv_alloc(struct device *dev, const struct ferry_bus_ops *bus_ops)
{
	struct ferry_device *fdev;
	int ret;

	fdev = devm_drm_dev_alloc(dev, &ferry_drm_driver, struct ferry_device, drm);
	if (IS_ERR(fdev))
		return fdev;
	fdev->bus_ops = bus_ops;
	dev_set_drvdata(dev, fdev);
	ret = ferry_device_init(fdev);
	return ret ? ERR_PTR(ret) : fdev;
}

static int ferry_drv_init_dma(struct device *dev)
{
	int ret = dma_set_mask_and_coherent(dev, DMA_BIT_MASK(64));

	if (ret)
		return dev_err_probe(dev, ret, "the bus gives the chip no DMA\n");
	dma_set_max_seg_size(dev, UINT_MAX);
	/* The page table holds whole pages, so a bounce buffer must be aligned as they are. */
	dma_set_min_align_mask(dev, FERRY_PAGE_SIZE - 1);
	return 0;
}

static int ferry_drv_request_irqs(struct ferry_device *fdev, const int irqs[FERRY_VECTOR_COUNT])
{
	struct device *dev = fdev->drm.dev;
	int ret;

	ret = devm_request_irq(dev, irqs[FERRY_VECTOR_ADMIN], ferry_admin_irq, 0, "ferry-admin",
			       fdev);
	if (!ret)
		ret = devm_request_irq(dev, irqs[FERRY_VECTOR_COMPLETION], ferry_flight_irq, 0,
				       "ferry-completion", fdev);
	return ret ? dev_err_probe(dev, ret, "cannot have the interrupts\n") : 0;
}

/**
 * ferry_drv_probe() - Start a chip, and offer it to user space.
 * @fdev: The device, whose registers the bus has mapped.
 * @irqs: Its interrupts, by &enum ferry_vector.
 *
 * The caller holds a runtime PM reference, which this takes over if it succeeds.
 * ferry_drv_remove() gives it back.
 *
 * Return: 0 or an errno.
 */
int ferry_drv_probe(struct ferry_device *fdev, const int irqs[FERRY_VECTOR_COUNT])
{
	int ret;

	ret = ferry_drv_init_dma(fdev->drm.dev);
	ret = ret ?: ferry_chip_init(fdev);
	ret = ret ?: ferry_drv_request_irqs(fdev, irqs);
	if (ret)
		return ret;
	scoped_guard(mutex, &fdev->chip_lock)
		ferry_chip_enable(fdev);

	ret = ferry_pm_init(fdev);
	if (ret)
		goto fini_chip;
	ret = drm_dev_register(&fdev->drm, 0);
	if (ret)
		goto fini_pm;
	ferry_debug_init(fdev);
	return 0;

fini_pm:
	ferry_pm_fini(fdev);
fini_chip:
	ferry_chip_fini(fdev);
	return ret;
}

void ferry_drv_remove(struct ferry_device *fdev)
{
	/* First, so that whoever a fence wakes finds the device gone. */
	drm_dev_unplug(&fdev->drm);
	ferry_pm_fini(fdev);
	ferry_chip_fini(fdev);
	ferry_context_detach_all(fdev);
	dev_coredump_put(fdev->drm.dev);
}
