/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_PCI_H
#define FERRY_PCI_H

/* These exist only with CONFIG_PCI_MSI. */
int ferry_pci_register(void);
void ferry_pci_unregister(void);

#endif /* FERRY_PCI_H */
