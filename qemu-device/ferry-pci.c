/*
 * Ferry accelerator: the PCI Express function, "-device ferry"
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/pci/msix.h"
#include "hw/pci/pcie.h"
#include "qapi/error.h"
#include "qemu/module.h"

#include "ferry.h"

#define TYPE_FERRY_PCI "ferry"
OBJECT_DECLARE_SIMPLE_TYPE(FerryPciState, FERRY_PCI)

struct FerryPciState {
    PCIDevice parent_obj;

    FerryState ferry;
};

static void ferry_pci_interrupt(DeviceState *dev, enum ferry_vector vector)
{
    if (msix_enabled(PCI_DEVICE(dev))) {
        msix_notify(PCI_DEVICE(dev), vector);
    }
}

static void ferry_pci_write_config(PCIDevice *dev, uint32_t address,
                                   uint32_t value, int size)
{
    pci_default_write_config(dev, address, value, size);
    pcie_cap_flr_write_config(dev, address, value, size);
    pcie_aer_write_config(dev, address, value, size);

    if (!(pci_get_word(dev->config + PCI_COMMAND) & PCI_COMMAND_MASTER)) {
        ferry_drain_dma(&FERRY_PCI(dev)->ferry);
    }
}

static void ferry_pci_reset(DeviceState *dev)
{
    FerryState *ferry = &FERRY_PCI(dev)->ferry;

    if (ferry->model) {
        pcie_cap_deverr_reset(PCI_DEVICE(dev));
    }
    ferry_reset(ferry);
}

static void ferry_pci_realize(PCIDevice *dev, Error **errp)
{
    FerryState *ferry = &FERRY_PCI(dev)->ferry;

    if (!pci_bus_is_express(pci_get_bus(dev))) {
        error_setg(errp, "ferry needs a PCI Express bus");
        error_append_hint(errp, "Use -machine q35.\n");
        return;
    }
    if (!ferry_realize(ferry, pci_get_address_space(dev), errp)) {
        return;
    }
    if (msix_init_exclusive_bar(dev, FERRY_VECTOR_COUNT, FERRY_BAR_MSIX,
                                errp)) {
        ferry_unrealize(ferry);
        return;
    }
    for (unsigned i = 0; i < FERRY_VECTOR_COUNT; i++) {
        msix_vector_use(dev, i);
    }
    pcie_endpoint_cap_init(dev, 0);
    pcie_cap_flr_init(dev);
    pcie_cap_deverr_init(dev);
    pcie_aer_init(dev, PCI_ERR_VER, PCI_CONFIG_SPACE_SIZE, PCI_ERR_SIZEOF,
                  &error_abort);
    pci_register_bar(dev, FERRY_BAR_REGISTERS,
                     PCI_BASE_ADDRESS_SPACE_MEMORY |
                         PCI_BASE_ADDRESS_MEM_TYPE_64,
                     &ferry->registers);
}

static void ferry_pci_exit(PCIDevice *dev)
{
    ferry_unrealize(&FERRY_PCI(dev)->ferry);
    pcie_aer_exit(dev);
    pcie_cap_exit(dev);
    msix_uninit_exclusive_bar(dev);
}

static void ferry_pci_init(Object *obj)
{
    ferry_init(&FERRY_PCI(obj)->ferry, obj, ferry_pci_interrupt);
}

/* clang-format off */
static FerryProperty ferry_pci_properties[] = {
    DEFINE_FERRY_PROPERTIES(FerryPciState),
    FERRY_END_OF_PROPERTIES
};
/* clang-format on */

static void ferry_pci_class_init(ObjectClass *oc, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(oc);
    PCIDeviceClass *pc = PCI_DEVICE_CLASS(oc);

    pc->realize = ferry_pci_realize;
    pc->exit = ferry_pci_exit;
    pc->config_write = ferry_pci_write_config;
    pc->vendor_id = FERRY_PCI_VENDOR;
    pc->device_id = FERRY_PCI_DEVICE;
    pc->revision = FERRY_HW_MAJOR;
    pc->class_id = FERRY_PCI_CLASS;

    ferry_class_init(dc);
    device_class_set_legacy_reset(dc, ferry_pci_reset);
    device_class_set_props(dc, ferry_pci_properties);
}

static const TypeInfo ferry_pci_types[] = {
    {
        .name = TYPE_FERRY_PCI,
        .parent = TYPE_PCI_DEVICE,
        .instance_size = sizeof(FerryPciState),
        .instance_init = ferry_pci_init,
        .class_init = ferry_pci_class_init,
        .interfaces = (InterfaceInfo[]){ { INTERFACE_PCIE_DEVICE }, {} },
    },
};

DEFINE_TYPES(ferry_pci_types)
