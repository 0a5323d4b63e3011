// SPDX-License-Identifier: GPL-2.0

/* The module: a PCI driver that registers a DRM accel device. */

#include <drm/drm_accel.h>
#include <drm/drm_drv.h>
#include <drm/drm_ioctl.h>
#include <drm/drm_managed.h>
#include <linux/devcoredump.h>
#include <linux/module.h>
#include <linux/pci.h>

#include "ferry_admin.h"
#include "ferry_buffer.h"
#include "ferry_chip.h"
#include "ferry_compat.h"
#include "ferry_context.h"
#include "ferry_debug.h"
#include "ferry_error.h"
#include "ferry_flight.h"
#include "ferry_module.h"
#include "ferry_pm.h"
#include "ferry_query.h"
#include "ferry_queue_ioctl.h"
#include "ferry_remains.h"
#include "ferry_submit.h"
#include "ferry_wait.h"
#include "ferry_watchdog.h"

#define FERRY_DESCRIPTION "Ferry multicore accelerator"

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
	kfree(fdev->pci_state);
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

static int ferry_pci_init(struct ferry_device *fdev, struct pci_dev *pdev)
{
	int ret = pcim_enable_device(pdev);

	if (ret)
		return ret;
	if (pci_resource_len(pdev, FERRY_BAR_REGISTERS) < FERRY_REGISTERS_SIZE)
		return dev_err_probe(&pdev->dev, -ENODEV, "the register BAR is too small\n");
	fdev->regs = pcim_iomap_region(pdev, FERRY_BAR_REGISTERS, DRM_FERRY_NAME);
	if (IS_ERR(fdev->regs))
		return PTR_ERR(fdev->regs);

	pci_set_drvdata(pdev, fdev);
	dma_set_max_seg_size(&pdev->dev, UINT_MAX);
	return dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
}

static int ferry_pci_request_irqs(struct ferry_device *fdev, struct pci_dev *pdev)
{
	int ret;

	ret = pci_alloc_irq_vectors(pdev, FERRY_VECTOR_COUNT, FERRY_VECTOR_COUNT, PCI_IRQ_MSIX);
	if (ret < 0)
		return ret;
	ret = devm_request_irq(&pdev->dev, pci_irq_vector(pdev, FERRY_VECTOR_ADMIN),
			       ferry_admin_irq, 0, "ferry-admin", fdev);
	if (ret)
		return ret;
	return devm_request_irq(&pdev->dev, pci_irq_vector(pdev, FERRY_VECTOR_COMPLETION),
				ferry_flight_irq, 0, "ferry-completion", fdev);
}

static int ferry_pci_save(struct ferry_device *fdev, struct pci_dev *pdev)
{
	int ret = pci_save_state(pdev);

	if (ret)
		return ret;
	fdev->pci_state = pci_store_saved_state(pdev);
	return fdev->pci_state ? 0 : -ENOMEM;
}

static int ferry_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct ferry_device *fdev;
	int ret;

	fdev = devm_drm_dev_alloc(&pdev->dev, &ferry_drm_driver, struct ferry_device, drm);
	if (IS_ERR(fdev))
		return PTR_ERR(fdev);

	ret = ferry_device_init(fdev);
	ret = ret ?: ferry_pci_init(fdev, pdev);
	ret = ret ?: ferry_chip_init(fdev);
	if (ret)
		return ret;
	ret = ferry_pci_request_irqs(fdev, pdev);
	if (ret)
		return dev_err_probe(&pdev->dev, ret, "no MSI-X interrupts\n");
	scoped_guard(mutex, &fdev->chip_lock)
		ferry_chip_enable(fdev);

	ret = ferry_pci_save(fdev, pdev) ?: ferry_pm_init(fdev);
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

static void ferry_remove(struct pci_dev *pdev)
{
	struct ferry_device *fdev = pci_get_drvdata(pdev);

	/* First, so that whoever a fence wakes finds the device gone. */
	drm_dev_unplug(&fdev->drm);
	ferry_pm_fini(fdev);
	ferry_chip_fini(fdev);
	ferry_context_detach_all(fdev);
	dev_coredump_put(&pdev->dev);
}

static void ferry_shutdown(struct pci_dev *pdev)
{
	ferry_chip_fini(pci_get_drvdata(pdev));
}

static const struct pci_device_id ferry_pci_ids[] = { { PCI_DEVICE(FERRY_PCI_VENDOR,
								   FERRY_PCI_DEVICE) },
						      {} };
MODULE_DEVICE_TABLE(pci, ferry_pci_ids);

static struct pci_driver ferry_pci_driver = {
	.name = DRM_FERRY_NAME,
	.id_table = ferry_pci_ids,
	.probe = ferry_probe,
	.remove = ferry_remove,
	.shutdown = ferry_shutdown,
	.err_handler = &ferry_error_handlers,
	.driver.pm = pm_ptr(&ferry_pm_ops),
};

static int __init ferry_init(void)
{
	int ret = ferry_module_init();

	if (ret)
		return ret;
	ret = pci_register_driver(&ferry_pci_driver);
	if (ret)
		ferry_module_fini();
	return ret;
}
module_init(ferry_init);

static void __exit ferry_exit(void)
{
	pci_unregister_driver(&ferry_pci_driver);
	ferry_module_fini();
}
module_exit(ferry_exit);

MODULE_DESCRIPTION(FERRY_DESCRIPTION);
MODULE_LICENSE("GPL");
FERRY_IMPORT_NS(DMA_BUF);
