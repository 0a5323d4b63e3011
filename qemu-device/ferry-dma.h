/*
 * Ferry accelerator: bus DMA from the model's threads
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_FERRY_DMA_H
#define HW_FERRY_DMA_H

#include "qemu/queue.h"
#include "qemu/thread.h"
#include "ferry-compat.h"

typedef struct FerryDma {
    AddressSpace *as;
    QEMUBH *bh;

    /* Protects the rest.  It nests inside the big lock. */
    QemuMutex lock;
    QemuCond changed;
    QSIMPLEQ_HEAD(, FerryDmaRequest) deferred;
    unsigned direct; /* accesses under way on the model's threads */
    bool paused;
    bool closed;
} FerryDma;

/* Called on the model's threads.  Returns false for a bus error. */
bool ferry_dma_rw(FerryDma *dma, uint64_t address, void *data, size_t size,
                  bool is_write);

/* The rest is called with the big lock held. */
void ferry_dma_init(FerryDma *dma, DeviceState *dev, AddressSpace *as);
void ferry_dma_destroy(FerryDma *dma);

/* While paused, accesses wait.  None is under way when this returns. */
void ferry_dma_set_paused(FerryDma *dma, bool paused);

/* While closed, accesses fail, so the model's threads can be waited for. */
void ferry_dma_set_closed(FerryDma *dma, bool closed);

#endif
