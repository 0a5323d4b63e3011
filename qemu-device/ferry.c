/*
 * Ferry accelerator: libferry-model as a device, on any bus
 *
 * The guest's kernels run on the host, in a confined process for each
 * context.  Their state cannot be saved, so the device blocks migration.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "migration/vmstate.h"
#include "qapi/error.h"
#include "qapi/util.h"
#include "qapi/visitor.h"
#include "qemu/config-file.h"
#include "qemu/main-loop.h"
#include "qemu/option.h"
#include "qemu/rcu.h"
#include "trace.h"

#include "ferry.h"
#include "ferry_cause.h"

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
 * One interrupt each time, and as the last act: the guest chooses where an MSI
 * is written, so it may reset or unplug this very device.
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
    s->interrupt(s->dev, vector);
}

static uint64_t ferry_read(void *opaque, hwaddr offset, unsigned size)
{
    FerryState *s = opaque;
    uint32_t value =
        s->model && !s->held ? ferry_model_read(s->model, offset) : 0;

    trace_ferry_read(offset, value);
    return value;
}

static void ferry_write(void *opaque, hwaddr offset, uint64_t value,
                        unsigned size)
{
    FerryState *s = opaque;

    trace_ferry_write(offset, value);
    /* An access that waited for the big lock can arrive after an unplug. */
    if (s->model && !s->held) {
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

void ferry_drain_dma(FerryState *s)
{
    if (s->model) {
        ferry_dma_set_paused(&s->dma, true);
        ferry_dma_set_paused(&s->dma, !runstate_is_running());
    }
}

static void ferry_run_state_changed(void *opaque, bool running, RunState state)
{
    FerryState *s = opaque;

    ferry_dma_set_paused(&s->dma, !running);
}

void ferry_reset(FerryState *s)
{
    trace_ferry_reset();
    if (!s->model) {
        return;
    }
    s->resets++;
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

void ferry_unrealize(FerryState *s)
{
    qemu_del_vm_change_state_handler(s->run_state);
    ferry_dma_set_closed(&s->dma, true);
    g_clear_pointer(&s->model, ferry_model_destroy);
    ferry_dma_destroy(&s->dma);
    qemu_bh_delete(s->interrupt_bh);
}

bool ferry_realize(FerryState *s, AddressSpace *as, Error **errp)
{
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

    if (!ferry_finish_config(s, errp)) {
        return false;
    }
    memory_region_init_io(&s->registers, OBJECT(s->dev), &ferry_register_ops, s,
                          "ferry-registers", FERRY_REGISTERS_SIZE);
    s->interrupt_bh = qemu_bh_new_guarded(ferry_interrupt_bh, s,
                                          &s->dev->mem_reentrancy_guard);
    ferry_dma_init(&s->dma, s->dev, as);
    ferry_dma_set_paused(&s->dma, !runstate_is_running());
    s->run_state = qemu_add_vm_change_state_handler(ferry_run_state_changed, s);

    s->model = ferry_model_create(&s->config, &bus, &message);
    if (!s->model) {
        error_setg(errp, "%s", message);
        ferry_unrealize(s);
        return false;
    }
    /* So that qom-get tells the sizes in use, wherever they came from. */
    s->config.scratchpad_bytes = ferry_model_info(s->model)->scratchpad_bytes;
    s->config.memory_bytes = ferry_model_info(s->model)->memory_bytes;
    for (unsigned i = 0; i < FERRY_INJECT_COUNT; i++) {
        ferry_model_inject(s->model, i, s->injections[i].at_start);
    }
    return true;
}

static void ferry_get_injection(Object *obj, Visitor *v, const char *name,
                                void *opaque, Error **errp)
{
    FerryInjection *injection = opaque;
    struct ferry_model *model = injection->owner->model;
    uint32_t count = model ? ferry_model_injections_left(model, injection->kind)
                           : injection->at_start;

    visit_type_uint32(v, name, &count, errp);
}

static void ferry_set_injection(Object *obj, Visitor *v, const char *name,
                                void *opaque, Error **errp)
{
    FerryInjection *injection = opaque;
    struct ferry_model *model = injection->owner->model;
    uint32_t count;

    if (!visit_type_uint32(v, name, &count, errp)) {
        return;
    }
    if (model) {
        ferry_model_inject(model, injection->kind, count);
    } else {
        injection->at_start = count;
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

void ferry_init(FerryState *s, Object *obj, FerryInterrupt *interrupt)
{
    s->dev = DEVICE(obj);
    s->interrupt = interrupt;
    for (unsigned i = 0; i < FERRY_INJECT_COUNT; i++) {
        s->injections[i] = (FerryInjection){ .owner = s, .kind = i };
        object_property_add(obj, ferry_injection_names[i], "uint32",
                            ferry_get_injection, ferry_set_injection, NULL,
                            &s->injections[i]);
    }
    object_property_add_uint32_ptr(obj, "bus-resets", &s->resets,
                                   OBJ_PROP_FLAG_READ);
}

static const VMStateDescription ferry_vmstate = {
    .name = "ferry",
    .unmigratable = true,
};

void ferry_class_init(DeviceClass *dc)
{
    dc->desc = "Ferry multicore accelerator";
    dc->vmsd = &ferry_vmstate;
    set_bit(DEVICE_CATEGORY_MISC, dc->categories);
}
