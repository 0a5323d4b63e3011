/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_ERROR_H
#define FERRY_ERROR_H

#include <linux/pci.h>

extern const struct pci_error_handlers ferry_error_handlers;

#endif /* FERRY_ERROR_H */
