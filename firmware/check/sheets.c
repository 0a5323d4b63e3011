// SPDX-License-Identifier: MIT
/*
 * Each core has sheets for all of its scratchpad. Those of device memory are shared: they are
 * taken from a pool as a launch touches its buffers, and all go back once no launch is unfinished.
 */
#include "sheets.h"

#include <string.h>

#include "arena.h"
#include "report.h"

#define PLANE_BYTES (SHEET_WORDS * sizeof(struct mark))
#define SHEET_PLANES (WORD_BYTES * ACCESS_CLASSES * 2UL)

/* A launch's marks take at most this many times its buffers' size, and some more for small ones. */
#define BYTES_PER_BYTE 40
#define SPARE_BYTES (16UL << 20)
#define MAX_POOL_BYTES (16ULL << 30)
#define POOL_STEP_BYTES (2UL << 20)

#define BUCKET_BITS 20
#define MAX_RUNS 256

static struct {
	struct lock lock;
	struct range pool;
	__u64 opened;
	__u64 used;
	struct sheet **buckets;
	struct sheet *newest;
	struct run runs[MAX_RUNS];
	__u32 serial;
	/* The launch that has the cores, by &launch.number, and its run. */
	__u64 launch;
	struct run *run;
} shared;

struct sheets *sheets_create(void)
{
	__u64 count = howmany(chip.scratchpad_bytes, SHEET_BYTES);
	struct sheets *sheets = arena_alloc(sizeof(*sheets));

	sheets->local = arena_alloc(count * sizeof(*sheets->local));
	sheets->planes = arena_alloc(count * SHEET_PLANES * PLANE_BYTES);
	if (!shared.buckets) {
		__u64 bytes = MIN(chip.memory_bytes * BYTES_PER_BYTE + SPARE_BYTES, MAX_POOL_BYTES);

		bytes = platform_ration(bytes);
		shared.buckets = arena_alloc(sizeof(struct sheet *) << BUCKET_BITS);
		shared.pool = arena_reserve(roundup(bytes, POOL_STEP_BYTES));
	}
	return sheets;
}

void sheets_clear_local(struct sheets *sheets)
{
	memset(sheets->local, 0,
	       howmany(launch.packet.scratchpad_bytes, SHEET_BYTES) * sizeof(*sheets->local));
}

static struct sheet **bucket_of(__u64 number)
{
	return &shared.buckets[(number ^ number >> BUCKET_BITS) % (1U << BUCKET_BITS)];
}

static void empty_pool(void)
{
	for (const struct sheet *sheet = shared.newest; sheet; sheet = sheet->older)
		*bucket_of(sheet->number) = NULL;
	shared.newest = NULL;
	shared.used = 0;
}

static bool choose_run(__u64 watched_bytes)
{
	struct run *vacant = shared.runs;
	bool alone = true;

	for (struct run *run = shared.runs; run < shared.runs + MAX_RUNS; run++) {
		if (run->groups_left && run->log == launch.packet.findings.address) {
			shared.run = run;
			return false;
		}
		alone = alone && !run->groups_left;
		vacant = run->groups_left ? vacant : run;
	}
	if (alone)
		empty_pool();
	*vacant = (struct run){ launch.packet.findings.address, launch.groups,
				watched_bytes * BYTES_PER_BYTE + SPARE_BYTES, ++shared.serial };
	shared.run = vacant;
	return alone;
}

bool sheets_begin_launch(struct checker *checker, __u64 watched_bytes)
{
	bool emptied = false;

	lock_take(&shared.lock);
	if (shared.launch != launch.number)
		emptied = choose_run(watched_bytes);
	shared.launch = launch.number;
	checker->run = shared.run;
	lock_drop(&shared.lock);

	memset(checker->sheets->cache, 0, sizeof(checker->sheets->cache));
	sheets_clear_local(checker->sheets);
	return emptied;
}

/* The shared lock is held. */
static void *take(struct checker *checker, __u64 bytes)
{
	__u64 address = shared.pool.start + shared.used;

	if (bytes > checker->run->bytes_left || bytes > shared.pool.size - shared.used) {
		report_gap(
			checker,
			"the checker ran out of memory for races; use smaller buffers, or --ignore data-race");
		return NULL;
	}
	checker->run->bytes_left -= bytes;
	shared.used += bytes;
	for (; shared.opened < shared.used; shared.opened += POOL_STEP_BYTES)
		arena_open(shared.pool.start + shared.opened, POOL_STEP_BYTES);
	return to_pointer(address);
}

static struct sheet *look_up(__u32 run, __u64 number)
{
	struct sheet *sheet = __atomic_load_n(bucket_of(number), __ATOMIC_ACQUIRE);

	while (sheet && (sheet->number != number || sheet->run != run))
		sheet = sheet->next;
	return sheet;
}

static struct sheet *add_sheet(struct checker *checker, __u64 number)
{
	struct sheet *sheet = take(checker, roundup(sizeof(*sheet), FERRY_CACHE_LINE));

	if (!sheet)
		return NULL;
	*sheet = (struct sheet){ .run = checker->run->serial,
				 .number = number,
				 .next = *bucket_of(number),
				 .older = shared.newest };
	shared.newest = sheet;
	__atomic_store_n(bucket_of(number), sheet, __ATOMIC_RELEASE);
	return sheet;
}

struct sheet *sheets_find_global(struct checker *checker, __u64 number)
{
	struct sheet *sheet = look_up(checker->run->serial, number);

	if (!sheet) {
		lock_take(&shared.lock);
		sheet = look_up(checker->run->serial, number) ?: add_sheet(checker, number);
		lock_drop(&shared.lock);
	}
	checker->sheets->cache[number % SHEET_CACHE] = sheet;
	return sheet;
}

/* Room for @count planes of a class and slot, from that of @byte on. */
static struct mark *take_planes(struct checker *checker, const struct sheet *sheet,
				unsigned int class, unsigned int slot, unsigned int byte,
				unsigned int count)
{
	const struct sheets *sheets = checker->sheets;
	struct mark *planes;

	/* Only device memory's sheets belong to a launch. */
	if (!sheet->run)
		return sheets->planes +
		       ((sheet - sheets->local) * SHEET_PLANES + (class * 2UL + slot) * WORD_BYTES +
			byte) * SHEET_WORDS;
	lock_take(&shared.lock);
	planes = take(checker, count * PLANE_BYTES);
	lock_drop(&shared.lock);
	return planes;
}

bool sheet_add_plane(struct checker *checker, struct sheet *sheet, unsigned int class,
		     unsigned int slot)
{
	unsigned int count = sheet->split ? WORD_BYTES : 1;
	struct mark *planes = take_planes(checker, sheet, class, slot, 0, count);

	if (!planes)
		return false;
	memset(planes, 0, count * PLANE_BYTES);
	for (size_t byte = 0; byte < count; byte++)
		sheet->planes[byte][class][slot] = planes + byte * SHEET_WORDS;
	sheet->classes |= 1U << class;
	return true;
}

bool sheet_split(struct checker *checker, struct sheet *sheet)
{
	for (unsigned int i = 0; i < ACCESS_CLASSES * 2; i++) {
		const struct mark *whole = sheet->planes[0][i / 2][i % 2];
		struct mark *planes;

		if (!whole)
			continue;
		planes = take_planes(checker, sheet, i / 2, i % 2, 1, WORD_BYTES - 1);
		if (!planes)
			return false;
		for (size_t byte = 1; byte < WORD_BYTES; byte++)
			sheet->planes[byte][i / 2][i % 2] =
				memcpy(planes + (byte - 1) * SHEET_WORDS, whole, PLANE_BYTES);
	}
	sheet->split = true;
	return true;
}
