# SPDX-License-Identifier: GPL-2.0-or-later
# Let the "virt" machine take -device ferry-sysbus. QEMU has no way to do that from outside. This
# edits hw/arm/virt.c and hw/core/sysbus-fdt.c, beside the lines for another such device.
/^#include "hw\/display\/ramfb.h"/a #include "hw/ferry/ferry-sysbus.h"
/allow_dynamic_sysbus_dev(mc, TYPE_RAMFB_DEVICE)/{p; s/TYPE_RAMFB_DEVICE/TYPE_FERRY_SYSBUS/}
/^static const BindingEntry bindings/i FERRY_DEFINE_FDT_BINDING(add_ferry_fdt_nodes)
/TYPE_BINDING(TYPE_RAMFB_DEVICE/{p; s/(.*)/(TYPE_FERRY_SYSBUS, add_ferry_fdt_nodes)/}
