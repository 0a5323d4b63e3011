// SPDX-License-Identifier: MIT
/*
 * The one page table, in the format Sv39 or Sv32. All harts share it. An address never changes
 * its place in RAM, so a translation that is out of date can be wrong only about what may be done
 * there. The place is fixed from the start, except for the own memory of 32-bit harts: that has
 * more addresses than there is RAM, so each page gets its place when it is first used.
 */
#include "monitor.h"
#include "platform.h"

#if __riscv_xlen == 32
#define LEVELS 2
#define LEVEL_BITS 10
#define SATP_MODE (1UL << 31)
#define ADDRESS_END (1ULL << 32)
#else
#define LEVELS 3
#define LEVEL_BITS 9
#define SATP_MODE (8UL << 60)
#define ADDRESS_END (2 * FERRY_HARTS_DEVICE_WINDOW)
#endif

#define LEAF_TABLE_BYTES (FERRY_PAGE_SIZE << LEVEL_BITS)

/* An entry of the table has the size of a register. */
typedef unsigned long pte_t;

#define PTE_VALID (1U << 0)
/* The bits for reading, writing, executing and user mode are in the order of PLATFORM_READ's. */
#define PTE_ACCESS(access) ((pte_t)(access) << 1)
#define PTE_ACCESSED (1U << 6)
#define PTE_DIRTY (1U << 7)
#define PTE_PAGE_SHIFT 10
#define PTE_PLACE (~0UL << PTE_PAGE_SHIFT)

#define NO_PLACE 0

#define READ_WRITE (PLATFORM_READ | PLATFORM_WRITE)
#define READ_EXECUTE (PLATFORM_READ | PLATFORM_EXECUTE)
#define ANY_DATA_ACCESS (READ_WRITE | PLATFORM_KERNELS)
#define ANY_ACCESS (ANY_DATA_ACCESS | PLATFORM_EXECUTE)

/* Addresses that the firmware may ask for, and where in RAM they start, or NO_PLACE. */
struct region {
	struct range addresses;
	__u64 physical;
};

bool trusts_kernels;

static struct region window, own;
static const struct region stacks = { { STACKS_ADDRESS, STACKS_BYTES }, NO_PLACE };
static unsigned long next_free_page = FERRY_HARTS_RAM + FERRY_HARTS_TABLES + FERRY_PAGE_SIZE;

static pte_t *root(void)
{
	return to_pointer(FERRY_HARTS_RAM + FERRY_HARTS_TABLES);
}

static pte_t place_for(__u64 physical)
{
	return physical >> FERRY_PAGE_SHIFT << PTE_PAGE_SHIFT;
}

static void *target_of(pte_t entry)
{
	return to_pointer(entry >> PTE_PAGE_SHIFT << FERRY_PAGE_SHIFT);
}

/*
 * Point an entry that was @old at a new page of zeros, as a table or as memory. If two harts do so
 * at once, the page of one is never used.
 */
static bool give_place(pte_t *entry, pte_t old)
{
	__u64 page = __atomic_fetch_add(&next_free_page, FERRY_PAGE_SIZE, __ATOMIC_RELAXED);

	if (page >= FERRY_HARTS_RAM + FERRY_HARTS_TABLES_END)
		return false;
	__atomic_compare_exchange_n(entry, &old, old | place_for(page) | PTE_VALID, false,
				    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
	return true;
}

/* A page's entry, or NULL if it has no table and is not to get one. */
static pte_t *find_entry(__u64 address, bool adds)
{
	pte_t *table = root();

	for (int level = LEVELS - 1;; level--) {
		pte_t *entry = &table[(address >> (FERRY_PAGE_SHIFT + level * LEVEL_BITS)) %
				      (1U << LEVEL_BITS)];

		if (!level)
			return entry;
		if (!*entry && !(adds && give_place(entry, 0)))
			return NULL;
		table = target_of(*entry);
	}
}

static void flush(void)
{
	__asm__ volatile("sfence.vma" : : : "memory");
}

/* A page keeps its dirty bit, which tells pages_reset() whether there is anything to clear. */
static bool map(__u64 start, __u64 size, __u64 physical, unsigned int access)
{
	const pte_t bits = PTE_ACCESS(access | (trusts_kernels ? PLATFORM_KERNELS : 0)) |
			   PTE_ACCESSED;
	pte_t *entry = NULL, place;

	for (__u64 at = 0; at < size; at += FERRY_PAGE_SIZE, entry++) {
		if (!at || !((start + at) % LEAF_TABLE_BYTES))
			entry = find_entry(start + at, true);
		if (!entry)
			return false;
		place = physical ? place_for(physical + at) : *entry & PTE_PLACE;
		*entry = (*entry & PTE_DIRTY) | place | (access ? bits : 0) |
			 (access && place ? PTE_VALID : 0);
	}
	return true;
}

static void map_in_place(const void *start, const void *end, unsigned int access)
{
	map(to_address(start), to_address(end) - to_address(start), to_address(start), access);
}

static void map_alias(const void *start, const void *end, unsigned int access)
{
	map(to_address(start) + ALIAS_OFFSET, to_address(end) - to_address(start),
	    to_address(start), access | PLATFORM_KERNELS);
}

void pages_init(const struct ferry_chip_info *chip)
{
	window = (struct region){ { chip->device_window, chip->device_window_bytes },
				  FERRY_HARTS_RAM + FERRY_HARTS_WINDOW };
	own = (struct region){ { OWN_ADDRESS, OWN_BYTES(chip) },
			       __riscv_xlen == 32 ? NO_PLACE :
						    window.physical + window.addresses.size };

	map_in_place(firmware_text, firmware_constants, READ_EXECUTE);
	map_in_place(firmware_constants, maths_data, PLATFORM_READ | PLATFORM_KERNELS);
	map_in_place(maths_data, firmware_data, READ_WRITE | PLATFORM_KERNELS);
	map_in_place(firmware_data, firmware_end, READ_WRITE);
	map_in_place(MAILBOX, MAILBOX + 1, READ_WRITE);

	/* Some of the C library finds its data by address, and some by its distance from the code. */
	map_alias(firmware_text, firmware_constants, READ_EXECUTE);
	map_alias(firmware_constants, maths_data, PLATFORM_READ);
	map_alias(maths_data, firmware_data, READ_WRITE);
}

void pages_enable(void)
{
	csr_write(satp, SATP_MODE | (unsigned long)root() >> FERRY_PAGE_SHIFT);
	flush();
}

static __u64 physical_of(const struct region *region, __u64 address)
{
	return region->physical ? region->physical + (address - region->addresses.start) : NO_PLACE;
}

/* The part of the cores' own memory that holds these addresses, or NULL. */
static const struct region *own_region(__u64 start, __u64 size)
{
	if (range_holds(own.addresses, start, size))
		return &own;
	return range_holds(stacks.addresses, start, size) ? &stacks : NULL;
}

bool pages_protect(__u64 start, __u64 size, unsigned int access)
{
	const struct region *region = own_region(start, size) ?: &window;
	bool mapped;

	if (!range_holds(region->addresses, start, size) || (start | size) % FERRY_PAGE_SIZE ||
	    access & ~(region == &own ? ANY_ACCESS : ANY_DATA_ACCESS) ||
	    (access && !(access & PLATFORM_READ)))
		return false;
	mapped = map(start, size, physical_of(region, start), access);
	flush();
	return mapped;
}

bool pages_reset(__u64 start, __u64 size)
{
	if (!own_region(start, size) || (start | size) % FERRY_PAGE_SIZE)
		return false;
	for (__u64 at = start; at < start + size; at += FERRY_PAGE_SIZE) {
		pte_t *entry = find_entry(at, false);

		if (!entry) {
			at |= LEAF_TABLE_BYTES - FERRY_PAGE_SIZE;
			continue;
		}
		if (*entry & PTE_DIRTY)
			memset(target_of(*entry), 0, FERRY_PAGE_SIZE);
		*entry &= PTE_PLACE;
	}
	flush();
	return true;
}

/* Some cores trap in place of setting the dirty bit, so that is done here too. */
enum mending pages_mend(__u64 address, unsigned int access)
{
	pte_t *entry = address < ADDRESS_END ? find_entry(address, false) : NULL;
	pte_t old = entry ? __atomic_load_n(entry, __ATOMIC_RELAXED) : 0;

	if (old & PTE_ACCESS(PLATFORM_READ) && __atomic_load_n(&trusts_kernels, __ATOMIC_RELAXED))
		old = __atomic_or_fetch(entry, PTE_ACCESS(PLATFORM_KERNELS), __ATOMIC_RELAXED);
	if (~old & PTE_ACCESS(access))
		return FORBIDDEN;
	if (!(old & PTE_VALID) && !give_place(entry, old))
		return OUT_OF_RAM;
	if (access & PLATFORM_WRITE)
		__atomic_or_fetch(entry, PTE_DIRTY, __ATOMIC_RELAXED);
	flush();
	return MENDED;
}
