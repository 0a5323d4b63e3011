/*
 * Ferry accelerator: what differs between the supported QEMU releases
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_FERRY_COMPAT_H
#define HW_FERRY_COMPAT_H

#if QEMU_VERSION_MAJOR >= 10
#include "hw/pci/pci_device.h"
#include "system/device_tree.h"
#include "system/dma.h"
#include "system/runstate.h"
#define FERRY_END_OF_PROPERTIES
#define FerryProperty const Property
#else
#include "hw/pci/pci.h"
#include "sysemu/device_tree.h"
#include "sysemu/dma.h"
#include "sysemu/runstate.h"
#define FERRY_END_OF_PROPERTIES DEFINE_PROP_END_OF_LIST()
#define FerryProperty Property
#define device_class_set_legacy_reset(dc, fn) ((dc)->reset = (fn))
#endif

#endif
