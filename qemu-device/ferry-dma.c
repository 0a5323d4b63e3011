/*
 * Ferry accelerator: bus DMA from the model's threads
 *
 * Reset and unplug wait for those threads with the big lock held, so the
 * threads must never ask for it.  They copy to and from plain RAM themselves.
 * Anything else, such as an IOMMU that may fault and raise an interrupt, is
 * left to the main loop, in a request that a reset can fail.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/lockable.h"
#include "qemu/main-loop.h"
#include "qemu/rcu.h"
#include "ferry-dma.h"
#include "ferry_model.h"

typedef struct FerryDmaRequest {
    uint64_t address;
    uint8_t *data;
    size_t size;
    bool is_write;
    bool ended;
    QSIMPLEQ_ENTRY(FerryDmaRequest) next;
} FerryDmaRequest;

static void ferry_dma_store(void *ram, const void *data, size_t size)
{
    if (size == sizeof(uint64_t) && QEMU_PTR_IS_ALIGNED(ram, size)) {
        /* This may be the point that publishes a completion. */
        qatomic_store_release((uint64_t *)ram, ldq_he_p(data));
    } else {
        ferry_bus_copy(ram, data, size);
    }
}

/* Move the request forward by one stretch of RAM, if RAM comes next. */
static bool ferry_dma_direct(FerryDma *dma, FerryDmaRequest *req)
{
    MemoryRegionCache cache;
    size_t size;

    RCU_READ_LOCK_GUARD();
    size = address_space_cache_init(&cache, dma->as, req->address, req->size,
                                    req->is_write);
    if (!cache.ptr) {
        size = 0;
    } else if (req->is_write) {
        ferry_dma_store(cache.ptr, req->data, size);
        address_space_cache_invalidate(&cache, 0, size);
    } else {
        ferry_bus_copy(req->data, cache.ptr, size);
    }
    address_space_cache_destroy(&cache);

    req->address += size;
    req->data += size;
    req->size -= size;
    return size != 0;
}

static void ferry_dma_end_first(FerryDma *dma)
{
    QSIMPLEQ_FIRST(&dma->deferred)->ended = true;
    QSIMPLEQ_REMOVE_HEAD(&dma->deferred, next);
    qemu_cond_broadcast(&dma->changed);
}

static void ferry_dma_bh(void *opaque)
{
    /* Memory only: the guest must not aim DMA at any device's registers. */
    const MemTxAttrs attrs = { .memory = true };
    FerryDma *dma = opaque;
    FerryDmaRequest *req;

    QEMU_LOCK_GUARD(&dma->lock);
    while (!dma->paused && (req = QSIMPLEQ_FIRST(&dma->deferred))) {
        DMADirection dir =
            req->is_write ? DMA_DIRECTION_FROM_DEVICE : DMA_DIRECTION_TO_DEVICE;

        if (dma_memory_rw(dma->as, req->address, req->data, req->size, dir,
                          attrs) == MEMTX_OK) {
            req->size = 0;
        }
        ferry_dma_end_first(dma);
    }
}

bool ferry_dma_rw(FerryDma *dma, uint64_t address, void *data, size_t size,
                  bool is_write)
{
    FerryDmaRequest req = { address, data, size, is_write };
    bool in_ram = true;

    WITH_QEMU_LOCK_GUARD(&dma->lock) {
        while (dma->paused && !dma->closed) {
            qemu_cond_wait(&dma->changed, &dma->lock);
        }
        if (dma->closed) {
            return false;
        }
        dma->direct++;
    }

    while (req.size && in_ram) {
        in_ram = ferry_dma_direct(dma, &req);
    }

    QEMU_LOCK_GUARD(&dma->lock);
    if (--dma->direct == 0 && dma->paused) {
        qemu_cond_broadcast(&dma->changed);
    }
    if (req.size && !dma->closed) {
        QSIMPLEQ_INSERT_TAIL(&dma->deferred, &req, next);
        qemu_bh_schedule(dma->bh);
        while (!req.ended) {
            qemu_cond_wait(&dma->changed, &dma->lock);
        }
    }
    return req.size == 0;
}

void ferry_dma_set_paused(FerryDma *dma, bool paused)
{
    QEMU_LOCK_GUARD(&dma->lock);
    dma->paused = paused;
    if (paused) {
        while (dma->direct) {
            qemu_cond_wait(&dma->changed, &dma->lock);
        }
    } else {
        qemu_cond_broadcast(&dma->changed);
        qemu_bh_schedule(dma->bh);
    }
}

void ferry_dma_set_closed(FerryDma *dma, bool closed)
{
    QEMU_LOCK_GUARD(&dma->lock);
    dma->closed = closed;
    while (closed && !QSIMPLEQ_EMPTY(&dma->deferred)) {
        ferry_dma_end_first(dma);
    }
    qemu_cond_broadcast(&dma->changed);
}

void ferry_dma_init(FerryDma *dma, DeviceState *dev, AddressSpace *as)
{
    dma->as = as;
    dma->bh =
        qemu_bh_new_guarded(ferry_dma_bh, dma, &dev->mem_reentrancy_guard);
    qemu_mutex_init(&dma->lock);
    qemu_cond_init(&dma->changed);
    QSIMPLEQ_INIT(&dma->deferred);
}

void ferry_dma_destroy(FerryDma *dma)
{
    qemu_bh_delete(dma->bh);
    qemu_cond_destroy(&dma->changed);
    qemu_mutex_destroy(&dma->lock);
}
