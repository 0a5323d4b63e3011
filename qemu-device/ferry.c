/*
 * Ferry accelerator: a PCI Express function around libferry-model
 *
 *   -device ferry[,chip=NAME|FILE][,set=SECTION.KEY=VALUE[;...]]
 *                [,cores=N][,scratchpad=SIZE][,memory=SIZE]
 *                [,dma=async|deferred|blocking][,dma-latency=NS]
 *                [,dma-bandwidth=MB_PER_S][,cpu=NAME][,firmware=PATH]
 *
 * "set" overrides the chip file, and the other properties override both.
 * What none of them gives, or only as 0, takes the default in ferry_model.h.
 *
 * These properties fake faults.  Each is a count of how many more times,
 * which qom-set changes and qom-get reads while the guest runs:
 *
 *   inject-drop-irq            lose a completion interrupt
 *   inject-double-irq          raise one twice
 *   inject-spurious-irq        raise both vectors for no reason
 *   inject-corrupt-completion  write garbage for a completion
 *   inject-dead-admin          run no admin command until a reset
 *   inject-fail-reset          never end a reset through CONTROL
 *   inject-slow-clear          take long over a step in clearing memory
 *
 * The guest's kernels run on the host, in a confined process for each
 * context.  Their state cannot be saved, so the device blocks migration.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/pci/msix.h"
#include "hw/pci/pcie.h"
#include "hw/qdev-properties.h"
#include "migration/vmstate.h"
#include "qapi/error.h"
#include "qapi/util.h"
#include "qapi/visitor.h"
#include "qemu/config-file.h"
#include "qemu/main-loop.h"
#include "qemu/module.h"
#include "qemu/option.h"
#include "qemu/rcu.h"
#include "trace.h"

#include "ferry-dma.h"
#include "ferry_cause.h"
#include "ferry_model.h"

#define TYPE_FERRY "ferry"
OBJECT_DECLARE_SIMPLE_TYPE(FerryState, FERRY)

struct FerryState {
    PCIDevice parent_obj;

    MemoryRegion registers;
    struct ferry_model *model;
    FerryDma dma;
    VMChangeStateEntry *run_state;
    QEMUBH *interrupt_bh;
    unsigned pending[FERRY_VECTOR_COUNT]; /* atomic */

    struct ferry_model_config config;
    char *chip;
    char *settings;
    char *dma_mode;
    char *cpu;
    char *firmware;
    uint32_t inject_at_start[FERRY_INJECT_COUNT];
};

static bool ferry_bus_read(void *opaque, uint64_t address, void *data,
                           size_t size)
{
    FerryState *s = opaque;

    return ferry_dma_rw(&s->dma, address, data, size, false);
}

static bool ferry_bus_write(void *opaque, uint64_t address, const void *data,
                            size_t size)
{
    FerryState *s = opaque;

    return ferry_dma_rw(&s->dma, address, (void *)data, size, true);
}

static void ferry_bus_interrupt(void *opaque, enum ferry_vector vector)
{
    FerryState *s = opaque;

    qatomic_inc(&s->pending[vector]);
    qemu_bh_schedule(s->interrupt_bh);
}

static void ferry_bus_mistake(void *opaque, enum ferry_mistake mistake,
                              uint64_t value)
{
    switch (mistake) {
    case FERRY_MISTAKE_READ:
        trace_ferry_err_read(value);
        break;
    case FERRY_MISTAKE_WRITE:
        trace_ferry_err_write(value);
        break;
    case FERRY_MISTAKE_ADMIN_RING:
        trace_ferry_err_admin_ring(value);
        break;
    case FERRY_MISTAKE_COMMAND:
        trace_ferry_err_command(value);
        break;
    case FERRY_MISTAKE_DOORBELL:
        trace_ferry_err_doorbell(value);
        break;
    case FERRY_MISTAKE_FAULT:
        trace_ferry_err_fault(ferry_cause_name(value));
        break;
    }
}

static void ferry_thread_start(void *opaque)
{
    rcu_register_thread();
}

static void ferry_thread_end(void *opaque)
{
    rcu_unregister_thread();
}

/*
 * One message each time, and as the last act: the guest chooses where it is
 * written, so it may reset or unplug this very device.
 */
static void ferry_interrupt_bh(void *opaque)
{
    FerryState *s = opaque;
    unsigned total = 0, vector = 0;

    for (unsigned i = 0; i < FERRY_VECTOR_COUNT; i++) {
        unsigned count = qatomic_read(&s->pending[i]);

        total += count;
        vector = count ? i : vector;
    }
    if (!total) {
        return;
    }
    if (total > 1) {
        qemu_bh_schedule(s->interrupt_bh);
    }
    qatomic_dec(&s->pending[vector]);
    trace_ferry_interrupt(vector);
    if (msix_enabled(PCI_DEVICE(s))) {
        msix_notify(PCI_DEVICE(s), vector);
    }
}

static uint64_t ferry_read(void *opaque, hwaddr offset, unsigned size)
{
    FerryState *s = opaque;
    uint32_t value = s->model ? ferry_model_read(s->model, offset) : 0;

    trace_ferry_read(offset, value);
    return value;
}

static void ferry_write(void *opaque, hwaddr offset, uint64_t value,
                        unsigned size)
{
    FerryState *s = opaque;

    trace_ferry_write(offset, value);
    /* An access that waited for the big lock can arrive after an unplug. */
    if (s->model) {
        ferry_model_write(s->model, offset, value);
    }
}

static const MemoryRegionOps ferry_register_ops = {
    .read = ferry_read,
    .write = ferry_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid.min_access_size = sizeof(uint32_t),
    .valid.max_access_size = sizeof(uint32_t),
};

static void ferry_write_config(PCIDevice *dev, uint32_t address, uint32_t value,
                               int size)
{
    FerryState *s = FERRY(dev);

    pci_default_write_config(dev, address, value, size);
    pcie_cap_flr_write_config(dev, address, value, size);
    pcie_aer_write_config(dev, address, value, size);

    /* A driver frees its pages as soon as it has cleared bus mastering. */
    if (s->model &&
        !(pci_get_word(dev->config + PCI_COMMAND) & PCI_COMMAND_MASTER)) {
        ferry_dma_set_paused(&s->dma, true);
        ferry_dma_set_paused(&s->dma, !runstate_is_running());
    }
}

static void ferry_run_state_changed(void *opaque, bool running, RunState state)
{
    FerryState *s = opaque;

    ferry_dma_set_paused(&s->dma, !running);
}

static void ferry_reset(DeviceState *dev)
{
    FerryState *s = FERRY(dev);

    trace_ferry_reset();
    if (!s->model) {
        return;
    }
    pcie_cap_deverr_reset(PCI_DEVICE(dev));
    ferry_dma_set_closed(&s->dma, true);
    ferry_model_reset(s->model);
    ferry_dma_set_closed(&s->dma, false);
    for (unsigned i = 0; i < FERRY_VECTOR_COUNT; i++) {
        qatomic_set(&s->pending[i], 0);
    }
}

static int ferry_denies_spawn(void *opaque, QemuOpts *opts, Error **errp)
{
    return qemu_opt_get_bool(opts, "enable", false) &&
           !g_strcmp0(qemu_opt_get(opts, "spawn"), "deny");
}

static bool ferry_finish_config(FerryState *s, Error **errp)
{
    static const char *const names[] = FERRY_DMA_MODE_NAMES;
    static const QEnumLookup modes = { .array = names,
                                       .size = ARRAY_SIZE(names) };
    QemuOptsList *sandbox = qemu_find_opts_err("sandbox", NULL);
    int mode = s->dma_mode ? qapi_enum_parse(&modes, s->dma_mode, -1, NULL)
                           : FERRY_DMA_ASYNC;

    if (sandbox && qemu_opts_foreach(sandbox, ferry_denies_spawn, NULL, NULL)) {
        error_setg(errp, "ferry runs kernels in processes of their own, "
                         "which -sandbox spawn=deny forbids");
        error_append_hint(errp, "Use spawn=allow.\n");
        return false;
    }
    if (mode < 0) {
        error_setg(errp, "dma must be async, deferred or blocking, not '%s'",
                   s->dma_mode);
        return false;
    }
    if (s->dma_mode) {
        /* The field cannot override a chip file with async, which is 0. */
        g_autofree char *given = s->settings;

        s->settings =
            g_strdup_printf("%s;dma.mode=%s", given ?: "", s->dma_mode);
    }
    s->config.chip = s->chip;
    s->config.settings = s->settings;
    s->config.cpu = s->cpu;
    s->config.firmware = s->firmware;
    return true;
}

static void ferry_exit(PCIDevice *dev)
{
    FerryState *s = FERRY(dev);

    qemu_del_vm_change_state_handler(s->run_state);
    ferry_dma_set_closed(&s->dma, true);
    g_clear_pointer(&s->model, ferry_model_destroy);
    ferry_dma_destroy(&s->dma);
    qemu_bh_delete(s->interrupt_bh);
    pcie_aer_exit(dev);
    pcie_cap_exit(dev);
    msix_uninit_exclusive_bar(dev);
}

static void ferry_realize(PCIDevice *dev, Error **errp)
{
    FerryState *s = FERRY(dev);
    const struct ferry_bus bus = {
        .opaque = s,
        .read = ferry_bus_read,
        .write = ferry_bus_write,
        .interrupt = ferry_bus_interrupt,
        .mistake = ferry_bus_mistake,
        .thread_start = ferry_thread_start,
        .thread_end = ferry_thread_end,
    };
    g_autofree char *message = NULL;

    if (!pci_bus_is_express(pci_get_bus(dev))) {
        error_setg(errp, "ferry needs a PCI Express bus");
        error_append_hint(errp, "Use -machine q35.\n");
        return;
    }
    if (!ferry_finish_config(s, errp) ||
        msix_init_exclusive_bar(dev, FERRY_VECTOR_COUNT, FERRY_BAR_MSIX,
                                errp)) {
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

    memory_region_init_io(&s->registers, OBJECT(s), &ferry_register_ops, s,
                          "ferry-registers", FERRY_REGISTERS_SIZE);
    pci_register_bar(dev, FERRY_BAR_REGISTERS,
                     PCI_BASE_ADDRESS_SPACE_MEMORY |
                         PCI_BASE_ADDRESS_MEM_TYPE_64,
                     &s->registers);

    s->interrupt_bh = qemu_bh_new_guarded(ferry_interrupt_bh, s,
                                          &DEVICE(dev)->mem_reentrancy_guard);
    ferry_dma_init(&s->dma, dev);
    ferry_dma_set_paused(&s->dma, !runstate_is_running());
    s->run_state = qemu_add_vm_change_state_handler(ferry_run_state_changed, s);

    s->model = ferry_model_create(&s->config, &bus, &message);
    if (!s->model) {
        error_setg(errp, "%s", message);
        ferry_exit(dev);
        return;
    }
    /* So that qom-get tells the sizes in use, wherever they came from. */
    s->config.scratchpad_bytes = ferry_model_info(s->model)->scratchpad_bytes;
    s->config.memory_bytes = ferry_model_info(s->model)->memory_bytes;
    for (unsigned i = 0; i < FERRY_INJECT_COUNT; i++) {
        ferry_model_inject(s->model, i, s->inject_at_start[i]);
    }
}

static void ferry_get_injection(Object *obj, Visitor *v, const char *name,
                                void *opaque, Error **errp)
{
    FerryState *s = FERRY(obj);
    enum ferry_injection kind = GPOINTER_TO_UINT(opaque);
    uint32_t count = s->model ? ferry_model_injections_left(s->model, kind)
                              : s->inject_at_start[kind];

    visit_type_uint32(v, name, &count, errp);
}

static void ferry_set_injection(Object *obj, Visitor *v, const char *name,
                                void *opaque, Error **errp)
{
    FerryState *s = FERRY(obj);
    enum ferry_injection kind = GPOINTER_TO_UINT(opaque);
    uint32_t count;

    if (!visit_type_uint32(v, name, &count, errp)) {
        return;
    }
    if (s->model) {
        ferry_model_inject(s->model, kind, count);
    } else {
        s->inject_at_start[kind] = count;
    }
}

static const char *const ferry_injection_names[FERRY_INJECT_COUNT] = {
    [FERRY_INJECT_DROP_IRQ] = "inject-drop-irq",
    [FERRY_INJECT_DOUBLE_IRQ] = "inject-double-irq",
    [FERRY_INJECT_SPURIOUS_IRQ] = "inject-spurious-irq",
    [FERRY_INJECT_CORRUPT_COMPLETION] = "inject-corrupt-completion",
    [FERRY_INJECT_DEAD_ADMIN] = "inject-dead-admin",
    [FERRY_INJECT_FAIL_RESET] = "inject-fail-reset",
    [FERRY_INJECT_SLOW_CLEAR] = "inject-slow-clear",
};

static FerryProperty ferry_properties[] = {
    DEFINE_PROP_STRING("chip", FerryState, chip),
    DEFINE_PROP_STRING("set", FerryState, settings),
    DEFINE_PROP_UINT32("cores", FerryState, config.cores, 0),
    DEFINE_PROP_SIZE("scratchpad", FerryState, config.scratchpad_bytes, 0),
    DEFINE_PROP_SIZE("memory", FerryState, config.memory_bytes, 0),
    DEFINE_PROP_STRING("dma", FerryState, dma_mode),
    DEFINE_PROP_UINT32("dma-latency", FerryState, config.dma_latency_ns, 0),
    DEFINE_PROP_UINT32("dma-bandwidth", FerryState, config.dma_bandwidth_mbps,
                       0),
    DEFINE_PROP_STRING("cpu", FerryState, cpu),
    DEFINE_PROP_STRING("firmware", FerryState, firmware),
    FERRY_END_OF_PROPERTIES
};

static const VMStateDescription ferry_vmstate = {
    .name = TYPE_FERRY,
    .unmigratable = true,
};

static void ferry_class_init(ObjectClass *oc, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(oc);
    PCIDeviceClass *pc = PCI_DEVICE_CLASS(oc);

    pc->realize = ferry_realize;
    pc->exit = ferry_exit;
    pc->config_write = ferry_write_config;
    pc->vendor_id = FERRY_PCI_VENDOR;
    pc->device_id = FERRY_PCI_DEVICE;
    pc->revision = FERRY_HW_MAJOR;
    pc->class_id = FERRY_PCI_CLASS;

    dc->desc = "Ferry multicore accelerator";
    dc->vmsd = &ferry_vmstate;
    device_class_set_legacy_reset(dc, ferry_reset);
    device_class_set_props(dc, ferry_properties);
    set_bit(DEVICE_CATEGORY_MISC, dc->categories);

    for (unsigned i = 0; i < FERRY_INJECT_COUNT; i++) {
        object_class_property_add(oc, ferry_injection_names[i], "uint32",
                                  ferry_get_injection, ferry_set_injection,
                                  NULL, GUINT_TO_POINTER(i));
    }
}

static const TypeInfo ferry_types[] = {
    {
        .name = TYPE_FERRY,
        .parent = TYPE_PCI_DEVICE,
        .instance_size = sizeof(FerryState),
        .class_init = ferry_class_init,
        .interfaces = (InterfaceInfo[]){ { INTERFACE_PCIE_DEVICE }, {} },
    },
};

DEFINE_TYPES(ferry_types)
