/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_CHECK_SHEETS_H
#define FIRMWARE_CHECK_SHEETS_H

/* The memory in which accesses leave their marks. */

#include "checker.h"

#define WORD_BYTES 4
#define SHEET_BYTES 1024
#define SHEET_WORDS (SHEET_BYTES / WORD_BYTES)
#define SHEET_CACHE 256

/* An access's class is its site's two lowest flags. */
#define ACCESS_CLASSES ((FERRY_ACCESS_WRITE | FERRY_ACCESS_ATOMIC) + 1)

#define MARK_GROUP_BITS 24
#define MARK_GROUP_MASK ((1U << MARK_GROUP_BITS) - 1)
#define MARK_COPY FERRY_MAX_GROUP_SIZE
#define MARK_SITE_UNIT _Alignof(struct ferry_site)

/**
 * struct mark - An access that later ones may race with.
 * @stamp: Its core's &checker.stamp, or 0 if there is no access.
 * @item: Its work-item, or ``MARK_COPY``.
 * @rewritten: It replaced its work-item's write of another value, with no barrier between.
 * @varied: It replaced its group's write of another value.
 * @site: Its site's offset in the image, in ``MARK_SITE_UNIT``.
 * @group: The low bits of its group's number. Taking two groups for one invents no race.
 */
struct mark {
	__u32 stamp;
	__u64 item : 13;
	__u64 rewritten : 1;
	__u64 varied : 1;
	__u64 site : 25;
	__u64 group : MARK_GROUP_BITS;
} __attribute__((packed, aligned(4)));

/**
 * struct sheet - The marks on ``SHEET_BYTES`` of memory.
 * @lock: Covers a sheet of device memory.
 * @split: Whether each byte has marks of its own. Otherwise those of byte 0 are the word's.
 * @classes: A bit for each class that has a plane.
 * @run: The serial number of the launch that it belongs to.
 * @number: Its address, divided by ``SHEET_BYTES``.
 * @next: The next in its bucket.
 * @older: The one that was made before it.
 * @planes: By byte of the word and by class, two planes with a mark for each word. A plane is
 *	NULL until it is needed, and the second is only needed for accesses that are unordered.
 */
struct sheet {
	struct lock lock;
	bool split;
	__u8 classes;
	__u32 run;
	__u64 number;
	struct sheet *next;
	struct sheet *older;
	struct mark *planes[WORD_BYTES][ACCESS_CLASSES][2];
};

/**
 * struct run - A launch that has begun. It may yield the cores to others before it ends.
 * @log: The address of its findings log, which no other unfinished launch has.
 * @groups_left: Its groups that have not ended, or 0 if this is free.
 * @bytes_left: How much more memory its marks may take.
 * @serial: Tells it from earlier launches.
 */
struct run {
	__u64 log;
	__u64 groups_left;
	__u64 bytes_left;
	__u32 serial;
};

/**
 * struct sheets - One core's way to the marks.
 * @local: The scratchpad's sheets.
 * @planes: Room for all of their planes.
 * @cache: The sheets of device memory that it has used lately.
 */
struct sheets {
	struct sheet *local;
	struct mark *planes;
	struct sheet *cache[SHEET_CACHE];
};

struct sheets *sheets_create(void);

/* Find or begin the launch's &struct run. Return whether the marks of all others were dropped. */
bool sheets_begin_launch(struct checker *checker, __u64 watched_bytes);
void sheets_clear_local(struct sheets *sheets);

/* These fail, with NULL or false, once the launch has used up its memory. They report that. */
struct sheet *sheets_find_global(struct checker *checker, __u64 number);
bool sheet_add_plane(struct checker *checker, struct sheet *sheet, unsigned int class,
		     unsigned int slot);
bool sheet_split(struct checker *checker, struct sheet *sheet);

static inline struct sheet *sheets_global(struct checker *checker, __u64 number)
{
	struct sheet *sheet = checker->sheets->cache[number % SHEET_CACHE];

	return sheet && sheet->number == number ? sheet : sheets_find_global(checker, number);
}

#endif /* FIRMWARE_CHECK_SHEETS_H */
