// SPDX-License-Identifier: GPL-2.0

/* The chip as a PCI Express function. */

#include <linux/module.h>
#include <linux/pci.h>

#include "ferry_chip.h"
#include "ferry_drv.h"
#include "ferry_pci.h"
#include "ferry_pm.h"

static void ferry_pci_start_dma(struct ferry_device *fdev)
{
	pci_set_master(to_pci_dev(fdev->drm.dev));
}

static void ferry_pci_stop_dma(struct ferry_device *fdev)
{
	struct pci_dev *pdev = to_pci_dev(fdev->drm.dev);

	pci_clear_master(pdev);
	if (pci_device_is_present(pdev))
		pci_wait_for_pending_transaction(pdev);
}

static int ferry_pci_reset(struct ferry_device *fdev)
{
	return pci_reset_function_locked(to_pci_dev(fdev->drm.dev));
}

static void ferry_pci_recover(struct ferry_device *fdev)
{
	/* The reset's own handler revives the chip, unless the reset cannot be tried. */
	if (pci_try_reset_function(to_pci_dev(fdev->drm.dev)))
		ferry_chip_revive(fdev);
}

static const struct ferry_bus_ops ferry_pci_ops = {
	.start_dma = ferry_pci_start_dma,
	.stop_dma = ferry_pci_stop_dma,
	.reset = ferry_pci_reset,
	.recover = ferry_pci_recover,
};

/* A bus error, or a reset that the PCI core makes, fails every context and restarts the chip. */
static pci_ers_result_t ferry_pci_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	struct ferry_device *fdev = pci_get_drvdata(pdev);

	ferry_chip_abort(fdev);
	if (state != pci_channel_io_perm_failure)
		return PCI_ERS_RESULT_NEED_RESET;
	ferry_chip_give_up(fdev);
	return PCI_ERS_RESULT_DISCONNECT;
}

static pci_ers_result_t ferry_pci_slot_reset(struct pci_dev *pdev)
{
	struct ferry_device *fdev = pci_get_drvdata(pdev);

	pci_load_saved_state(pdev, fdev->bus_data);
	pci_restore_state(pdev);
	return ferry_chip_revive(fdev) ? PCI_ERS_RESULT_RECOVERED : PCI_ERS_RESULT_DISCONNECT;
}

/* The PCI core calls these two for the probe's own reset too, before there is a chip to run. */
static void ferry_pci_reset_prepare(struct pci_dev *pdev)
{
	struct ferry_device *fdev = pci_get_drvdata(pdev);

	if (fdev->drm.registered)
		ferry_chip_abort(fdev);
}

static void ferry_pci_reset_done(struct pci_dev *pdev)
{
	struct ferry_device *fdev = pci_get_drvdata(pdev);

	if (fdev->drm.registered)
		ferry_chip_revive(fdev);
}

static const struct pci_error_handlers ferry_pci_error_handlers = {
	.error_detected = ferry_pci_error_detected,
	.slot_reset = ferry_pci_slot_reset,
	.reset_prepare = ferry_pci_reset_prepare,
	.reset_done = ferry_pci_reset_done,
};

static int ferry_pci_map(struct ferry_device *fdev, struct pci_dev *pdev)
{
	if (pci_resource_len(pdev, FERRY_BAR_REGISTERS) < FERRY_REGISTERS_SIZE)
		return dev_err_probe(&pdev->dev, -ENODEV, "the register BAR is too small\n");
	fdev->regs = pcim_iomap_region(pdev, FERRY_BAR_REGISTERS, DRM_FERRY_NAME);
	return PTR_ERR_OR_ZERO(fdev->regs);
}

static int ferry_pci_get_irqs(struct pci_dev *pdev, int irqs[FERRY_VECTOR_COUNT])
{
	int ret = pci_alloc_irq_vectors(pdev, FERRY_VECTOR_COUNT, FERRY_VECTOR_COUNT, PCI_IRQ_MSIX);

	if (ret < 0)
		return dev_err_probe(&pdev->dev, ret, "no MSI-X interrupts\n");
	for (int i = 0; i < FERRY_VECTOR_COUNT; i++)
		irqs[i] = pci_irq_vector(pdev, i);
	return 0;
}

static void ferry_pci_free_saved(void *state)
{
	kfree(state);
}

/* Keep the configuration space, to restore it after a bus error. */
static int ferry_pci_save(struct ferry_device *fdev, struct pci_dev *pdev)
{
	int ret = pci_save_state(pdev);

	if (ret)
		return ret;
	fdev->bus_data = pci_store_saved_state(pdev);
	if (!fdev->bus_data)
		return -ENOMEM;
	return devm_add_action_or_reset(&pdev->dev, ferry_pci_free_saved, fdev->bus_data);
}

static int ferry_pci_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct ferry_device *fdev = ferry_drv_alloc(&pdev->dev, &ferry_pci_ops);
	int irqs[FERRY_VECTOR_COUNT];
	int ret;

	if (IS_ERR(fdev))
		return PTR_ERR(fdev);
	ret = pcim_enable_device(pdev);
	ret = ret ?: ferry_pci_map(fdev, pdev);
	ret = ret ?: ferry_pci_get_irqs(pdev, irqs);
	ret = ret ?: ferry_pci_save(fdev, pdev);
	return ret ?: ferry_drv_probe(fdev, irqs);
}

static void ferry_pci_remove(struct pci_dev *pdev)
{
	ferry_drv_remove(pci_get_drvdata(pdev));
}

static void ferry_pci_shutdown(struct pci_dev *pdev)
{
	ferry_chip_fini(pci_get_drvdata(pdev));
}

/* clang-format off */
static const struct dev_pm_ops ferry_pci_pm_ops = {
	SYSTEM_SLEEP_PM_OPS(ferry_pm_suspend, ferry_pm_resume)
	RUNTIME_PM_OPS(ferry_pm_runtime_suspend, ferry_pm_runtime_resume, NULL)
};

static const struct pci_device_id ferry_pci_ids[] = {
	{ PCI_DEVICE(FERRY_PCI_VENDOR, FERRY_PCI_DEVICE) },
	{}
};
MODULE_DEVICE_TABLE(pci, ferry_pci_ids);

/* clang-format on */

static struct pci_driver ferry_pci_driver = {
	.name = DRM_FERRY_NAME,
	.id_table = ferry_pci_ids,
	.probe = ferry_pci_probe,
	.remove = ferry_pci_remove,
	.shutdown = ferry_pci_shutdown,
	.err_handler = &ferry_pci_error_handlers,
	.driver.pm = pm_ptr(&ferry_pci_pm_ops),
};

int ferry_pci_register(void)
{
	return pci_register_driver(&ferry_pci_driver);
}

void ferry_pci_unregister(void)
{
	pci_unregister_driver(&ferry_pci_driver);
}
