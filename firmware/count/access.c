// SPDX-License-Identifier: MIT
/* What a counted kernel calls about its own loads and stores. */
#include "core.h"
#include "count.h"

/* The largest pixel. A built-in's accesses within so many bytes count as one. */
#define TOUCH_BYTES 16

/* No load or store is ever in this line. */
#define NO_LINE UINT64_MAX

static void add(struct counting *counting, __u32 line, enum ferry_line_counter counter,
		__u64 amount)
{
	struct ferry_counts *counts = counting->counts;

	line %= sizeof(counts->changed);
	counts->counters[line * FERRY_LINE_COUNTERS + counter] += amount;
	counts->changed[line] = 1;
}

void count_reset_accesses(struct counting *counting, bool is_sample)
{
	struct ferry_counts *counts = counting->counts;

	cache_reset(&counting->cache, counting->cache_lines);
	cache_reset(&counting->footprint, is_sample ? FERRY_MAX_CACHE_LINES : 0);
	counting->footprint_lines[false] = 0;
	counting->footprint_lines[true] = 0;
	counts->mask = is_sample || counting->cache_lines ? ~0ULL << counting->line_shift : 0;
	counts->last[false] = NO_LINE;
	counts->last[true] = NO_LINE;
}

static void wait_for_memory(struct counting *counting, __u32 line, __u64 bytes, bool write)
{
	add(counting, line, FERRY_LINE_WAITS, 1);
	add(counting, line, write ? FERRY_LINE_BURSTS_OUT : FERRY_LINE_BURSTS_IN,
	    howmany(bytes, counting->burst_bytes));
}

/* A store that misses fetches nothing: its line costs one burst, when it is written back. */
static void use_lines(struct counting *counting, __u64 address, __u64 bytes, __u32 line, bool write)
{
	__u64 end = address + bytes - 1;
	unsigned int all = 0;

	for (__u64 at = address >> counting->line_shift; at <= end >> counting->line_shift; at++) {
		unsigned int result;

		if (counting->footprint.capacity) {
			result = cache_use(&counting->footprint, at, write);
			counting->footprint_lines[write] +=
				!!(result & (write ? CACHE_DIRTIED : CACHE_MISSED));
		}
		result = counting->cache_lines ? cache_use(&counting->cache, at, write) : 0;
		if (result & (write ? CACHE_DIRTIED : CACHE_MISSED))
			add(counting, line, write ? FERRY_LINE_BURSTS_OUT : FERRY_LINE_BURSTS_IN,
			    1);
		all |= result;
	}
	if (all & CACHE_MISSED)
		add(counting, line, FERRY_LINE_WAITS, 1);
	counting->counts->last[false] = end;
	counting->counts->last[true] = write ? end : NO_LINE;
}

/* Counts an access that no term covers by its size, and tells whether it is to device memory. */
static bool count_bytes(struct core *core, __u64 address, __u64 bytes, __u32 line, bool write)
{
	bool is_global = bytes && (range_holds(device_window(), address, bytes) ||
				   range_holds(launch.image, address, bytes));

	if (is_global)
		add(&core->counting, line, write ? FERRY_LINE_WRITTEN_BYTES : FERRY_LINE_READ_BYTES,
		    bytes);
	else if (!write && range_holds(core->scratchpad, address, bytes))
		add(&core->counting, line, FERRY_LINE_LOCAL_BYTES, bytes);
	return is_global;
}

static void pass_cache(struct counting *counting, __u32 line, __u64 bytes, __u32 flags)
{
	wait_for_memory(counting, line, bytes, flags & FERRY_COUNT_WRITE);
	add(counting, line, FERRY_LINE_UNCACHED, 1);
	if (flags & FERRY_COUNT_STEERS)
		add(counting, line, FERRY_LINE_STEERS, 1);
}

void ferry_count_access(const void *pointer, __u64 bytes, __u32 line, __u32 flags)
{
	struct core *core = this_core;
	struct counting *counting = &core->counting;
	bool write = flags & FERRY_COUNT_WRITE;
	__u64 address = to_address(pointer);

	if (flags & FERRY_COUNT_COVERED) {
		use_lines(counting, address, bytes, line, write);
		return;
	}
	if (!counting->on || !count_bytes(core, address, bytes, line, write))
		return;
	if (flags & FERRY_COUNT_UNCACHED) {
		pass_cache(counting, line, bytes, flags);
		return;
	}
	if (!counting->cache_lines)
		wait_for_memory(counting, line, bytes, write);
	if (counting->counts->mask)
		use_lines(counting, address, bytes, line, write);
}

void ferry_count_call(__u32 line, __u32 flags)
{
	struct counting *counting = &this_core->counting;

	counting->counts->line = line;
	counting->call_flags = flags;
	counting->touched_count = 0;
}

static bool is_first_touch(struct counting *counting, __u64 place)
{
	for (unsigned int i = 0; i < counting->touched_count; i++) {
		if (counting->touched[i] == place)
			return false;
	}
	if (counting->touched_count < MAX_TOUCHED)
		counting->touched[counting->touched_count++] = place;
	return true;
}

void ferry_count_touch(const void *pointer, __u64 bytes, __u32 flags)
{
	struct core *core = this_core;
	struct counting *counting = &core->counting;
	__u64 address = to_address(pointer), size = MAX(counting->burst_bytes, TOUCH_BYTES);
	bool write = flags & FERRY_COUNT_WRITE;
	__u32 line = counting->counts->line;

	/* A built-in may try an atomic operation again, as often as the host's timing has it. */
	if (flags & FERRY_COUNT_UNCACHED) {
		if (is_first_touch(counting, NO_LINE))
			ferry_count_access(pointer, bytes, line, flags | counting->call_flags);
		return;
	}
	if (!counting->on || !count_bytes(core, address, bytes, line, write))
		return;
	for (__u64 at = address / size; at <= (address + bytes - 1) / size; at++) {
		if (!counting->cache_lines && is_first_touch(counting, at))
			wait_for_memory(counting, line, size, write);
	}
	if (counting->counts->mask)
		use_lines(counting, address, bytes, line, write);
}
