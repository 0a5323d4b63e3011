// SPDX-License-Identifier: GPL-2.0

/*
 * Page tables. The caller serialises. After an unmap it has the chip invalidate,
 * and then frees the tables that became empty.
 */

#include <linux/dma-mapping.h>
#include <linux/slab.h>

#include "ferry_hw.h"
#include "ferry_mmu.h"

#define FERRY_ROOT_LEVEL (FERRY_TABLE_LEVELS - 1)
/* What one table of the last level translates. */
#define FERRY_LEAF_BYTES (FERRY_PAGE_SIZE << FERRY_TABLE_BITS)

struct ferry_table {
	__le64 *words;
	dma_addr_t bus;
	struct list_head stale_node;
};

static unsigned long ferry_table_key(u64 address, unsigned int level)
{
	u64 place = (address - FERRY_HOST_WINDOW) / FERRY_LEAF_BYTES >> (FERRY_TABLE_BITS * level);

	return place * FERRY_TABLE_LEVELS + level;
}

static struct ferry_table *ferry_table_find(struct ferry_mmu *mmu, u64 address, unsigned int level)
{
	return xa_load(&mmu->tables, ferry_table_key(address, level));
}

static void ferry_table_free(struct ferry_mmu *mmu, struct ferry_table *table)
{
	if (table->words)
		dma_free_coherent(mmu->dev, FERRY_PAGE_SIZE, table->words, table->bus);
	kfree(table);
}

/* Make sure of the table for @address at @level. The one above it exists. */
static int ferry_table_add(struct ferry_mmu *mmu, u64 address, unsigned int level)
{
	struct ferry_table *table, *parent;

	if (ferry_table_find(mmu, address, level))
		return 0;

	table = kzalloc(sizeof(*table), GFP_KERNEL_ACCOUNT);
	if (!table)
		return -ENOMEM;
	table->words = dma_alloc_coherent(mmu->dev, FERRY_PAGE_SIZE, &table->bus,
					  GFP_KERNEL_ACCOUNT);
	if (!table->words ||
	    xa_insert(&mmu->tables, ferry_table_key(address, level), table, GFP_KERNEL)) {
		ferry_table_free(mmu, table);
		return -ENOMEM;
	}
	if (level == FERRY_ROOT_LEVEL)
		return 0;

	/* The chip may be walking: it must find the new table zeroed. */
	dma_wmb();
	parent = ferry_table_find(mmu, address, level + 1);
	WRITE_ONCE(parent->words[FERRY_TABLE_INDEX(address, level + 1)],
		   cpu_to_le64(table->bus | FERRY_PTE_VALID));
	return 0;
}

/* Take the table for @address at @level out of the tree, if it maps nothing. */
static void ferry_table_prune(struct ferry_mmu *mmu, u64 address, unsigned int level)
{
	struct ferry_table *table = ferry_table_find(mmu, address, level), *parent;

	if (!table || memchr_inv(table->words, 0, FERRY_PAGE_SIZE))
		return;
	parent = ferry_table_find(mmu, address, level + 1);
	WRITE_ONCE(parent->words[FERRY_TABLE_INDEX(address, level + 1)], 0);
	xa_erase(&mmu->tables, ferry_table_key(address, level));
	list_add(&table->stale_node, &mmu->stale);
}

void ferry_mmu_free_stale(struct ferry_mmu *mmu)
{
	struct ferry_table *table, *next;

	list_for_each_entry_safe(table, next, &mmu->stale, stale_node)
		ferry_table_free(mmu, table);
	INIT_LIST_HEAD(&mmu->stale);
}

/* ferry_mmu_fini() follows this even if it fails. */
int ferry_mmu_init(struct ferry_mmu *mmu, struct device *dev)
{
	mmu->dev = dev;
	xa_init_flags(&mmu->tables, XA_FLAGS_ACCOUNT);
	INIT_LIST_HEAD(&mmu->stale);
	/* The window's first leaf always exists, so that a suspend need not allocate it. */
	return ferry_table_add(mmu, FERRY_HOST_WINDOW, FERRY_ROOT_LEVEL) ?:
		       ferry_mmu_reserve(mmu, FERRY_HOST_WINDOW, FERRY_LEAF_BYTES);
}

void ferry_mmu_fini(struct ferry_mmu *mmu)
{
	struct ferry_table *table;
	unsigned long key;

	xa_for_each(&mmu->tables, key, table)
		ferry_table_free(mmu, table);
	xa_destroy(&mmu->tables);
}

dma_addr_t ferry_mmu_root(struct ferry_mmu *mmu)
{
	return ferry_table_find(mmu, FERRY_HOST_WINDOW, FERRY_ROOT_LEVEL)->bus;
}

/* Make the tables for a range, so that mapping it cannot fail half way. */
int ferry_mmu_reserve(struct ferry_mmu *mmu, u64 address, u64 size)
{
	for (u64 at = round_down(address, FERRY_LEAF_BYTES); at < address + size;
	     at += FERRY_LEAF_BYTES) {
		for (int level = FERRY_ROOT_LEVEL - 1; level >= 0; level--) {
			int ret = ferry_table_add(mmu, at, level);

			if (ret)
				return ret;
		}
	}
	return 0;
}

void ferry_mmu_map(struct ferry_mmu *mmu, u64 address, dma_addr_t bus, u64 size, bool write)
{
	u64 word = bus | FERRY_PTE_VALID | (write ? FERRY_PTE_WRITE : 0);
	struct ferry_table *table = NULL;

	for (u64 at = address; at < address + size;
	     at += FERRY_PAGE_SIZE, word += FERRY_PAGE_SIZE) {
		unsigned int index = FERRY_TABLE_INDEX(at, 0);

		if (!table || !index)
			table = ferry_table_find(mmu, at, 0);
		WRITE_ONCE(table->words[index], cpu_to_le64(word));
	}
}

/* Return: The bus address of a byte. The caller only has to keep that byte mapped. */
dma_addr_t ferry_mmu_translate(struct ferry_mmu *mmu, u64 address)
{
	__le64 word = ferry_table_find(mmu, address, 0)->words[FERRY_TABLE_INDEX(address, 0)];

	return (le64_to_cpu(word) & FERRY_PTE_ADDRESS) + address % FERRY_PAGE_SIZE;
}

/* The range need not have all of its tables. */
void ferry_mmu_unmap(struct ferry_mmu *mmu, u64 address, u64 size)
{
	for (u64 leaf = round_down(address, FERRY_LEAF_BYTES); leaf < address + size;
	     leaf += FERRY_LEAF_BYTES) {
		struct ferry_table *table = ferry_table_find(mmu, leaf, 0);
		u64 end = min(leaf + FERRY_LEAF_BYTES, address + size);

		for (u64 at = max(leaf, address); table && at < end; at += FERRY_PAGE_SIZE)
			WRITE_ONCE(table->words[FERRY_TABLE_INDEX(at, 0)], 0);
		for (int level = 0; leaf != FERRY_HOST_WINDOW && level < FERRY_ROOT_LEVEL; level++)
			ferry_table_prune(mmu, leaf, level);
	}
}
