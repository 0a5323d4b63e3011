/*
 * Ferry accelerator: what its PCI and system-bus forms share
 *
 *   -device TYPE[,chip=NAME|FILE][,set=SECTION.KEY=VALUE[;...]]
 *               [,cores=N][,scratchpad=SIZE][,memory=SIZE]
 *               [,dma=async|deferred|blocking][,dma-latency=NS]
 *               [,dma-bandwidth=MB_PER_S][,cpu=NAME][,firmware=PATH]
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
 * "bus-resets" counts the resets that came from outside the chip.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_FERRY_H
#define HW_FERRY_H

#include "hw/qdev-properties.h"
#include "ferry-dma.h"
#include "ferry_model.h"

typedef struct FerryState FerryState;

/* Deliver one interrupt.  It is called with the big lock held. */
typedef void FerryInterrupt(DeviceState *dev, enum ferry_vector vector);

typedef struct FerryInjection {
    FerryState *owner;
    enum ferry_injection kind;
    uint32_t at_start;
} FerryInjection;

/* The chip, which each form embeds as the field "ferry". */
struct FerryState {
    DeviceState *dev;
    FerryInterrupt *interrupt;
    MemoryRegion registers;
    bool held; /* in reset, so that the registers are dead */
    uint32_t resets;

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
    FerryInjection injections[FERRY_INJECT_COUNT];
};

/* clang-format off */
#define DEFINE_FERRY_PROPERTIES(type)                                         \
    DEFINE_PROP_STRING("chip", type, ferry.chip),                             \
    DEFINE_PROP_STRING("set", type, ferry.settings),                          \
    DEFINE_PROP_UINT32("cores", type, ferry.config.cores, 0),                 \
    DEFINE_PROP_SIZE("scratchpad", type, ferry.config.scratchpad_bytes, 0),   \
    DEFINE_PROP_SIZE("memory", type, ferry.config.memory_bytes, 0),           \
    DEFINE_PROP_STRING("dma", type, ferry.dma_mode),                          \
    DEFINE_PROP_UINT32("dma-latency", type, ferry.config.dma_latency_ns, 0),  \
    DEFINE_PROP_UINT32("dma-bandwidth", type,                                 \
                       ferry.config.dma_bandwidth_mbps, 0),                   \
    DEFINE_PROP_STRING("cpu", type, ferry.cpu),                               \
    DEFINE_PROP_STRING("firmware", type, ferry.firmware)
/* clang-format on */

void ferry_class_init(DeviceClass *dc);
void ferry_init(FerryState *s, Object *obj, FerryInterrupt *interrupt);

/* Make the chip and its registers.  It reaches memory through @as. */
bool ferry_realize(FerryState *s, AddressSpace *as, Error **errp);
void ferry_unrealize(FerryState *s);
void ferry_reset(FerryState *s);

/*
 * Wait for the accesses that are under way.  A driver frees its pages as soon
 * as it has turned the chip's DMA off.
 */
void ferry_drain_dma(FerryState *s);

#endif
