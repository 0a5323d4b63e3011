/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_MMU_H
#define FERRY_MMU_H

#include <linux/types.h>
#include <linux/xarray.h>

struct device;

/**
 * struct ferry_mmu - The page table of a context's host window.
 * @dev: The device that reads it.
 * @tables: Its pages, by level and place.
 * @stale: Pages that have left it, and that the chip may still be reading.
 */
struct ferry_mmu {
	struct device *dev;
	struct xarray tables;
	struct list_head stale;
};

int ferry_mmu_init(struct ferry_mmu *mmu, struct device *dev);
void ferry_mmu_fini(struct ferry_mmu *mmu);
dma_addr_t ferry_mmu_root(struct ferry_mmu *mmu);
int ferry_mmu_reserve(struct ferry_mmu *mmu, u64 address, u64 size);
void ferry_mmu_map(struct ferry_mmu *mmu, u64 address, dma_addr_t bus, u64 size, bool write);
dma_addr_t ferry_mmu_translate(struct ferry_mmu *mmu, u64 address);
void ferry_mmu_unmap(struct ferry_mmu *mmu, u64 address, u64 size);
void ferry_mmu_free_stale(struct ferry_mmu *mmu);

#endif /* FERRY_MMU_H */
