/*
 * Ferry accelerator: the system-bus form, as a machine sees it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_FERRY_SYSBUS_H
#define HW_FERRY_SYSBUS_H

#include "hw/platform-bus.h"

#define TYPE_FERRY_SYSBUS "ferry-sysbus"

/* Its MMIO regions.  Its interrupts go by enum ferry_vector. */
enum {
    FERRY_REGION_CHIP,
    FERRY_REGION_BUS,
    /* The board's reset controller, whose bit 0 is the chip's reset line. */
    FERRY_REGION_RESET,
};

/* Describe every such device on @pbus, below the node @parent, once. */
void ferry_add_fdt_nodes(void *fdt, const char *parent, PlatformBusDevice *pbus,
                         int irq_start);

/* For the table in hw/core/sysbus-fdt.c, to which that type is private. */
#define FERRY_DEFINE_FDT_BINDING(name)                                   \
    static int name(SysBusDevice *sbdev, void *opaque)                   \
    {                                                                    \
        PlatformBusFDTData *data = opaque;                               \
                                                                         \
        ferry_add_fdt_nodes(data->fdt, data->pbus_node_name, data->pbus, \
                            data->irq_start);                            \
        return 0;                                                        \
    }

#endif
