/*
 * Ferry accelerator: the system-bus form, "-device ferry-sysbus"
 *
 * Beside the properties in ferry.h, these say what the board gives the chip:
 *
 *   clock=on|off         a clock in the device tree
 *   reset-line=on|off    a reset line, which holds the chip until it is let go
 *   dma-coherent=on|off  that property in the device tree.  QEMU has no caches,
 *                        so "off" only makes the guest act as if it had to care
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/irq.h"
#include "hw/sysbus.h"
#include "qapi/error.h"
#include "qemu/module.h"

#include "ferry-sysbus.h"
#include "ferry.h"

#define RESET_REGISTERS_SIZE 4
#define RESET_LINE 1

OBJECT_DECLARE_SIMPLE_TYPE(FerrySysbusState, FERRY_SYSBUS)

struct FerrySysbusState {
    SysBusDevice parent_obj;

    FerryState ferry;
    MemoryRegion bus_registers;
    MemoryRegion reset_registers;
    qemu_irq irqs[FERRY_VECTOR_COUNT];

    /* System memory, while the driver lets the chip reach it. */
    MemoryRegion dma_root;
    MemoryRegion dma_window;
    AddressSpace dma_space;

    bool has_clock;
    bool has_reset_line;
    bool dma_coherent;
};

static void ferry_sysbus_interrupt(DeviceState *dev, enum ferry_vector vector)
{
    qemu_irq_pulse(FERRY_SYSBUS(dev)->irqs[vector]);
}

static void ferry_sysbus_set_dma(FerrySysbusState *s, bool on)
{
    memory_region_set_enabled(&s->dma_window, on);
    if (!on) {
        ferry_drain_dma(&s->ferry);
    }
}

/* Turning DMA off waits for every access, so it never reads as busy. */
static uint64_t ferry_sysbus_read_bus(void *opaque, hwaddr offset,
                                      unsigned size)
{
    FerrySysbusState *s = opaque;
    bool on = offset == FERRY_BUS_CONTROL && s->dma_window.enabled;

    return on ? FERRY_BUS_DMA : 0;
}

static void ferry_sysbus_write_bus(void *opaque, hwaddr offset, uint64_t value,
                                   unsigned size)
{
    FerrySysbusState *s = opaque;

    if (offset == FERRY_BUS_CONTROL && !s->ferry.held) {
        ferry_sysbus_set_dma(s, value & FERRY_BUS_DMA);
    }
}

static const MemoryRegionOps ferry_sysbus_bus_ops = {
    .read = ferry_sysbus_read_bus,
    .write = ferry_sysbus_write_bus,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid.min_access_size = sizeof(uint32_t),
    .valid.max_access_size = sizeof(uint32_t),
};

static void ferry_sysbus_reset(DeviceState *dev)
{
    FerrySysbusState *s = FERRY_SYSBUS(dev);

    s->ferry.held = s->has_reset_line;
    ferry_sysbus_set_dma(s, false);
    ferry_reset(&s->ferry);
}

static uint64_t ferry_sysbus_read_reset(void *opaque, hwaddr offset,
                                        unsigned size)
{
    FerrySysbusState *s = opaque;

    return s->ferry.held ? RESET_LINE : 0;
}

static void ferry_sysbus_write_reset(void *opaque, hwaddr offset,
                                     uint64_t value, unsigned size)
{
    FerrySysbusState *s = opaque;

    if (!(value & RESET_LINE)) {
        s->ferry.held = false;
    } else if (!s->ferry.held) {
        ferry_sysbus_reset(DEVICE(s));
    }
}

static const MemoryRegionOps ferry_sysbus_reset_ops = {
    .read = ferry_sysbus_read_reset,
    .write = ferry_sysbus_write_reset,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid.min_access_size = sizeof(uint32_t),
    .valid.max_access_size = sizeof(uint32_t),
};

static void ferry_sysbus_realize(DeviceState *dev, Error **errp)
{
    FerrySysbusState *s = FERRY_SYSBUS(dev);
    SysBusDevice *sbdev = SYS_BUS_DEVICE(dev);
    MemoryRegion *memory = get_system_memory();
    Object *obj = OBJECT(dev);

    /* The model uses no bus before the guest has enabled it. */
    if (!ferry_realize(&s->ferry, &s->dma_space, errp)) {
        return;
    }
    memory_region_init(&s->dma_root, obj, "ferry-dma", UINT64_MAX);
    memory_region_init_alias(&s->dma_window, obj, "ferry-dma-window", memory, 0,
                             memory_region_size(memory));
    memory_region_set_enabled(&s->dma_window, false);
    memory_region_add_subregion(&s->dma_root, 0, &s->dma_window);
    address_space_init(&s->dma_space, &s->dma_root, "ferry");

    sysbus_init_mmio(sbdev, &s->ferry.registers);
    memory_region_init_io(&s->bus_registers, obj, &ferry_sysbus_bus_ops, s,
                          "ferry-bus", FERRY_BUS_REGISTERS_SIZE);
    sysbus_init_mmio(sbdev, &s->bus_registers);
    if (s->has_reset_line) {
        memory_region_init_io(&s->reset_registers, obj, &ferry_sysbus_reset_ops,
                              s, "ferry-reset", RESET_REGISTERS_SIZE);
        sysbus_init_mmio(sbdev, &s->reset_registers);
    }
    for (unsigned i = 0; i < FERRY_VECTOR_COUNT; i++) {
        sysbus_init_irq(sbdev, &s->irqs[i]);
    }
}

static void ferry_sysbus_init(Object *obj)
{
    ferry_init(&FERRY_SYSBUS(obj)->ferry, obj, ferry_sysbus_interrupt);
}

static FerryProperty ferry_sysbus_properties[] = {
    DEFINE_FERRY_PROPERTIES(FerrySysbusState),
    DEFINE_PROP_BOOL("clock", FerrySysbusState, has_clock, true),
    DEFINE_PROP_BOOL("reset-line", FerrySysbusState, has_reset_line, true),
    DEFINE_PROP_BOOL("dma-coherent", FerrySysbusState, dma_coherent, true),
    FERRY_END_OF_PROPERTIES
};

static void ferry_sysbus_class_init(ObjectClass *oc, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(oc);

    ferry_class_init(dc);
    dc->realize = ferry_sysbus_realize;
    dc->user_creatable = true;
    device_class_set_legacy_reset(dc, ferry_sysbus_reset);
    device_class_set_props(dc, ferry_sysbus_properties);
}

static const TypeInfo ferry_sysbus_types[] = {
    {
        .name = TYPE_FERRY_SYSBUS,
        .parent = TYPE_SYS_BUS_DEVICE,
        .instance_size = sizeof(FerrySysbusState),
        .instance_init = ferry_sysbus_init,
        .class_init = ferry_sysbus_class_init,
    },
};

DEFINE_TYPES(ferry_sysbus_types)
