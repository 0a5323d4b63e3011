/*
 * Ferry accelerator: its nodes in the device tree of the "virt" machine
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "hw/arm/fdt.h"
#include "qapi/error.h"

#include "ferry-compat.h"
#include "ferry-sysbus.h"
#include "ferry_hw.h"

/* Nothing depends on the rate.  The chip's own is in its registers. */
#define CLOCK_HZ 100000000

typedef struct FerryFdt {
    void *fdt;
    const char *parent;
    PlatformBusDevice *pbus;
    int irq_start;
    GSList *devices;
} FerryFdt;

static uint32_t ferry_fdt_address(FerryFdt *f, SysBusDevice *sbdev, int region)
{
    return platform_bus_get_mmio_addr(f->pbus, sbdev, region);
}

static uint32_t ferry_fdt_size(SysBusDevice *sbdev, int region)
{
    return memory_region_size(sysbus_mmio_get_region(sbdev, region));
}

static uint32_t ferry_fdt_irq(FerryFdt *f, SysBusDevice *sbdev, int vector)
{
    return f->irq_start + platform_bus_get_irqn(f->pbus, sbdev, vector);
}

static bool ferry_fdt_has(SysBusDevice *sbdev, const char *property)
{
    return object_property_get_bool(OBJECT(sbdev), property, &error_abort);
}

/* Add a node that others refer to.  Returns its phandle. */
static uint32_t ferry_fdt_add_provider(FerryFdt *f, const char *node,
                                       const char *compatible)
{
    uint32_t phandle = qemu_fdt_alloc_phandle(f->fdt);

    qemu_fdt_add_subnode(f->fdt, node);
    qemu_fdt_setprop_string(f->fdt, node, "compatible", compatible);
    qemu_fdt_setprop_cell(f->fdt, node, "phandle", phandle);
    return phandle;
}

static uint32_t ferry_fdt_add_clock(FerryFdt *f, uint32_t chip_address)
{
    g_autofree char *node = g_strdup_printf("/clock-ferry-%x", chip_address);
    uint32_t phandle = ferry_fdt_add_provider(f, node, "fixed-clock");

    qemu_fdt_setprop_cell(f->fdt, node, "#clock-cells", 0);
    qemu_fdt_setprop_cell(f->fdt, node, "clock-frequency", CLOCK_HZ);
    return phandle;
}

/* This binding is for any register in which a set bit holds a line. */
static uint32_t ferry_fdt_add_reset(FerryFdt *f, SysBusDevice *sbdev)
{
    uint32_t address = ferry_fdt_address(f, sbdev, FERRY_REGION_RESET);
    g_autofree char *node =
        g_strdup_printf("%s/reset-controller@%x", f->parent, address);
    uint32_t phandle = ferry_fdt_add_provider(f, node, "snps,dw-high-reset");

    qemu_fdt_setprop_cells(f->fdt, node, "reg", address,
                           ferry_fdt_size(sbdev, FERRY_REGION_RESET));
    qemu_fdt_setprop_cell(f->fdt, node, "#reset-cells", 1);
    return phandle;
}

static void ferry_fdt_add_chip(gpointer device, gpointer opaque)
{
    static const char regions[] = "chip\0bus", irqs[] = "admin\0completion";
    SysBusDevice *sbdev = device;
    FerryFdt *f = opaque;
    uint32_t address = ferry_fdt_address(f, sbdev, FERRY_REGION_CHIP);
    g_autofree char *node =
        g_strdup_printf("%s/accelerator@%x", f->parent, address);

    if (fdt_path_offset(f->fdt, node) >= 0) {
        return;
    }
    qemu_fdt_add_subnode(f->fdt, node);
    qemu_fdt_setprop_string(f->fdt, node, "compatible", FERRY_DT_COMPATIBLE);
    qemu_fdt_setprop_cells(f->fdt, node, "reg", address,
                           ferry_fdt_size(sbdev, FERRY_REGION_CHIP),
                           ferry_fdt_address(f, sbdev, FERRY_REGION_BUS),
                           ferry_fdt_size(sbdev, FERRY_REGION_BUS));
    qemu_fdt_setprop(f->fdt, node, "reg-names", regions, sizeof(regions));
    qemu_fdt_setprop_cells(f->fdt, node, "interrupts", GIC_FDT_IRQ_TYPE_SPI,
                           ferry_fdt_irq(f, sbdev, FERRY_VECTOR_ADMIN),
                           GIC_FDT_IRQ_FLAGS_EDGE_LO_HI, GIC_FDT_IRQ_TYPE_SPI,
                           ferry_fdt_irq(f, sbdev, FERRY_VECTOR_COMPLETION),
                           GIC_FDT_IRQ_FLAGS_EDGE_LO_HI);
    qemu_fdt_setprop(f->fdt, node, "interrupt-names", irqs, sizeof(irqs));

    if (ferry_fdt_has(sbdev, "clock")) {
        qemu_fdt_setprop_cell(f->fdt, node, "clocks",
                              ferry_fdt_add_clock(f, address));
    }
    if (ferry_fdt_has(sbdev, "reset-line")) {
        qemu_fdt_setprop_cells(f->fdt, node, "resets",
                               ferry_fdt_add_reset(f, sbdev), 0);
    }
    if (ferry_fdt_has(sbdev, "dma-coherent")) {
        qemu_fdt_setprop(f->fdt, node, "dma-coherent", NULL, 0);
    }
}

static gint ferry_fdt_highest_first(gconstpointer a, gconstpointer b,
                                    gpointer opaque)
{
    return ferry_fdt_address(opaque, SYS_BUS_DEVICE(b), FERRY_REGION_CHIP) -
           ferry_fdt_address(opaque, SYS_BUS_DEVICE(a), FERRY_REGION_CHIP);
}

static void ferry_fdt_collect(SysBusDevice *sbdev, void *opaque)
{
    FerryFdt *f = opaque;

    if (object_dynamic_cast(OBJECT(sbdev), TYPE_FERRY_SYSBUS)) {
        f->devices = g_slist_insert_sorted_with_data(
            f->devices, sbdev, ferry_fdt_highest_first, f);
    }
}

/*
 * The machine visits its devices in any order, and libfdt puts each new node
 * first.  So all are added at once, and backwards: the guest then numbers them
 * as the command line does.
 */
void ferry_add_fdt_nodes(void *fdt, const char *parent, PlatformBusDevice *pbus,
                         int irq_start)
{
    FerryFdt f = { fdt, parent, pbus, irq_start };

    foreach_dynamic_sysbus_device(ferry_fdt_collect, &f);
    g_slist_foreach(f.devices, ferry_fdt_add_chip, &f);
    g_slist_free(f.devices);
}
