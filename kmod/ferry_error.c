// SPDX-License-Identifier: GPL-2.0

/* Bus errors, and resets that the PCI core makes. Both fail every context, and restart the chip. */

#include "ferry_chip.h"
#include "ferry_error.h"

static pci_ers_result_t ferry_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	struct ferry_device *fdev = pci_get_drvdata(pdev);

	ferry_chip_abort(fdev);
	if (state != pci_channel_io_perm_failure)
		return PCI_ERS_RESULT_NEED_RESET;
	ferry_chip_give_up(fdev);
	return PCI_ERS_RESULT_DISCONNECT;
}

static pci_ers_result_t ferry_error_slot_reset(struct pci_dev *pdev)
{
	struct ferry_device *fdev = pci_get_drvdata(pdev);

	pci_load_saved_state(pdev, fdev->pci_state);
	pci_restore_state(pdev);
	return ferry_chip_revive(fdev) ? PCI_ERS_RESULT_RECOVERED : PCI_ERS_RESULT_DISCONNECT;
}

/* The PCI core calls these two for the probe's own reset too, before there is a chip to run. */
static void ferry_error_reset_prepare(struct pci_dev *pdev)
{
	struct ferry_device *fdev = pci_get_drvdata(pdev);

	if (fdev->drm.registered)
		ferry_chip_abort(fdev);
}

static void ferry_error_reset_done(struct pci_dev *pdev)
{
	struct ferry_device *fdev = pci_get_drvdata(pdev);

	if (fdev->drm.registered)
		ferry_chip_revive(fdev);
}

const struct pci_error_handlers ferry_error_handlers = {
	.error_detected = ferry_error_detected,
	.slot_reset = ferry_error_slot_reset,
	.reset_prepare = ferry_error_reset_prepare,
	.reset_done = ferry_error_reset_done,
};
