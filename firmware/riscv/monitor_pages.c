// SPDX-License-Identifier: MIT
/*
 * User mode's page table, in the format Sv39. Each of its addresses has a fixed place in RAM, so
 * the table only decides what may be done there. All harts share it.
 */
#include "monitor.h"
#include "platform.h"

#define LEVELS 3
#define LEVEL_BITS 9
#define LEAF_TABLE_BYTES (FERRY_PAGE_SIZE << LEVEL_BITS)
#define SATP_SV39 (8ULL << 60)

#define PTE_VALID (1U << 0)
/* The bits for reading, writing and executing are in the order of PLATFORM_READ and the rest. */
#define PTE_ACCESS(access) ((__u64)(access) << 1)
#define PTE_USER (1U << 4)
#define PTE_ACCESSED (1U << 6)
#define PTE_DIRTY (1U << 7)
#define PTE_PAGE_SHIFT 10

#define READ_WRITE (PLATFORM_READ | PLATFORM_WRITE)
#define ANY_ACCESS (READ_WRITE | PLATFORM_EXECUTE)

/* Addresses that user mode may ask for, and where in RAM they start. */
struct region {
	struct range addresses;
	__u64 physical;
};

static struct region window, own;
static __u64 next_table = FERRY_HARTS_RAM + FERRY_HARTS_TABLES + FERRY_PAGE_SIZE;

static __u64 *root(void)
{
	return to_pointer(FERRY_HARTS_RAM + FERRY_HARTS_TABLES);
}

static __u64 entry_for(__u64 physical)
{
	return physical >> FERRY_PAGE_SHIFT << PTE_PAGE_SHIFT | PTE_VALID;
}

static void *target_of(__u64 entry)
{
	return to_pointer(entry >> PTE_PAGE_SHIFT << FERRY_PAGE_SHIFT);
}

/* If two harts add a table at once, that of one is never used. */
static bool add_table(__u64 *entry)
{
	__u64 table = __atomic_fetch_add(&next_table, FERRY_PAGE_SIZE, __ATOMIC_RELAXED), none = 0;

	if (table >= FERRY_HARTS_RAM + FERRY_HARTS_TABLES_END)
		return false;
	__atomic_compare_exchange_n(entry, &none, entry_for(table), false, __ATOMIC_SEQ_CST,
				    __ATOMIC_SEQ_CST);
	return true;
}

/* A page's entry, or NULL if it has no table and is not to get one. */
static __u64 *find_entry(__u64 address, bool adds)
{
	__u64 *table = root();

	for (int level = LEVELS - 1;; level--) {
		__u64 *entry = &table[(address >> (FERRY_PAGE_SHIFT + level * LEVEL_BITS)) %
				      (1U << LEVEL_BITS)];

		if (!level)
			return entry;
		if (!*entry && !(adds && add_table(entry)))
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
	const __u64 bits = PTE_ACCESS(access) | PTE_USER | PTE_ACCESSED;
	__u64 *entry = NULL;

	for (__u64 at = 0; at < size; at += FERRY_PAGE_SIZE, entry++) {
		if (!at || !((start + at) % LEAF_TABLE_BYTES))
			entry = find_entry(start + at, true);
		if (!entry)
			return false;
		*entry = (*entry & PTE_DIRTY) | (access ? entry_for(physical + at) | bits : 0);
	}
	return true;
}

static void map_in_place(const void *start, const void *end, unsigned int access)
{
	map(to_address(start), to_address(end) - to_address(start), to_address(start), access);
}

void pages_init(const struct ferry_chip_info *chip)
{
	window = (struct region){ { chip->device_window, chip->device_window_bytes },
				  FERRY_HARTS_RAM + FERRY_HARTS_WINDOW };
	own = (struct region){ { OWN_ADDRESS, FERRY_HARTS_OWN_BYTES(chip->cores) },
			       window.physical + window.addresses.size };

	map_in_place(user_text, user_constants, PLATFORM_READ | PLATFORM_EXECUTE);
	map_in_place(user_constants, user_data, PLATFORM_READ);
	map_in_place(user_data, user_end, READ_WRITE);
	map_in_place(MAILBOX, MAILBOX + 1, READ_WRITE);
}

void pages_enable(void)
{
	csr_write(satp, SATP_SV39 | to_address(root()) >> FERRY_PAGE_SHIFT);
	flush();
}

static __u64 physical_of(const struct region *region, __u64 address)
{
	return region->physical + (address - region->addresses.start);
}

bool pages_protect(__u64 start, __u64 size, unsigned int access)
{
	const struct region *region = range_holds(own.addresses, start, size) ? &own : &window;
	bool mapped;

	if (!range_holds(region->addresses, start, size) || (start | size) % FERRY_PAGE_SIZE ||
	    access & ~(region == &own ? ANY_ACCESS : READ_WRITE) ||
	    (access && !(access & PLATFORM_READ)))
		return false;
	mapped = map(start, size, physical_of(region, start), access);
	flush();
	return mapped;
}

bool pages_reset(__u64 start, __u64 size)
{
	if (!range_holds(own.addresses, start, size) || (start | size) % FERRY_PAGE_SIZE)
		return false;
	for (__u64 at = start; at < start + size; at += FERRY_PAGE_SIZE) {
		__u64 *entry = find_entry(at, false);

		if (!entry) {
			at |= LEAF_TABLE_BYTES - FERRY_PAGE_SIZE;
			continue;
		}
		if (*entry & PTE_DIRTY)
			memset(to_pointer(physical_of(&own, at)), 0, FERRY_PAGE_SIZE);
		*entry = 0;
	}
	flush();
	return true;
}

/* Some cores trap in place of setting the dirty bit, so that is done here too. */
bool pages_mend(__u64 address, unsigned int access)
{
	const __u64 needed = PTE_VALID | PTE_ACCESS(access);
	__u64 *entry = address < 2 * FERRY_HARTS_DEVICE_WINDOW ? find_entry(address, false) : NULL;

	if (!entry || (*entry & needed) != needed)
		return false;
	if (access & PLATFORM_WRITE)
		__atomic_or_fetch(entry, PTE_DIRTY, __ATOMIC_RELAXED);
	flush();
	return true;
}
