// SPDX-License-Identifier: MIT
/*
 * The accesses that no barrier has ordered yet. Each is stamped with the number
 * of barriers before it, so a barrier or a new group clears nothing. Any barrier
 * puts a read behind it; a write needs one whose flags name its memory.
 */
#include "history.h"

#include <string.h>

#include "arena.h"
#include "report.h"

#define WORD_BYTES 4
#define ACCESS_CLASSES ((FERRY_ACCESS_WRITE | FERRY_ACCESS_ATOMIC) + 1)

/* Device memory is remembered in a cache of words: forgetting one invents no race. */
#define GLOBAL_BITS 17

/* An access. Its site is an offset in the image, so that a cell is one cache line. */
struct mark {
	__u32 site;
	__u16 item;
} __attribute__((packed));

/* The latest access of a class, and one by another work-item if there was any. */
struct marks {
	__u32 stamp;
	struct mark latest;
	struct mark other;
};

/* One word of the scratchpad, or one byte of a word that has been split. */
struct cell {
	struct marks classes[ACCESS_CLASSES];
};

struct global_mark {
	__u32 stamp;
	struct mark mark;
	__u8 byte_mask;
};

struct global_word {
	__u64 word;
	struct global_mark by_write[2];
};

/**
 * struct history - One core's history.
 * @stamp: The barriers and groups so far.
 * @fenced: For each space, the stamp from which writes are unordered.
 * @words: The scratchpad's size in words.
 * @cells: First byte 0 of each word, then byte 1, and so on.
 * @split: For each word, whether a part of it has been accessed alone.
 * @global: The cache for device memory.
 */
struct history {
	__u32 stamp;
	__u32 fenced[SHARED_SPACES];
	__u64 words;
	struct cell *cells;
	bool *split;
	struct global_word *global;
};

struct history *history_create(void)
{
	__u64 words = howmany(chip.scratchpad_bytes, WORD_BYTES);
	struct history *history = arena_alloc(sizeof(*history));

	history->words = words;
	history->cells = arena_alloc(words * WORD_BYTES * sizeof(*history->cells));
	history->split = arena_alloc(words * sizeof(*history->split));
	history->global = arena_alloc(sizeof(*history->global) << GLOBAL_BITS);
	return history;
}

void history_begin_launch(struct history *history)
{
	memset(history->split, 0, howmany(launch.packet.scratchpad_bytes, WORD_BYTES));
}

void history_barrier(struct history *history, __u32 flags)
{
	if (unlikely(!++history->stamp)) {
		arena_zero(to_address(history->cells),
			   page_align(history->words * WORD_BYTES * sizeof(*history->cells)));
		arena_zero(to_address(history->global), sizeof(*history->global) << GLOBAL_BITS);
		history->stamp = 1;
		flags = FERRY_FENCE_LOCAL | FERRY_FENCE_GLOBAL;
	}
	for (int space = 0; space < SHARED_SPACES; space++)
		if (flags & fence_flag(space))
			history->fenced[space] = history->stamp;
}

static struct mark make_mark(const struct access *access)
{
	return (struct mark){ to_address(access->site) - launch.image.start, access->item };
}

static bool is_unordered(const struct history *history, __u32 stamp, bool write, int space)
{
	return stamp >= (write ? history->fenced[space] : history->stamp);
}

static __attribute__((cold)) void report_race(struct checker *checker, const struct access *access,
					      bool by_copy, struct mark earlier, __u32 stamp,
					      __u64 address)
{
	const struct ferry_site *site = to_pointer(launch.image.start + earlier.site);
	const struct ferry_check_object *object = access->object;
	struct report race = { FERRY_FINDING_MISSING_BARRIER, access->item, access->site, site };
	bool local = object->space == FERRY_SPACE_LOCAL;
	bool swap = !by_copy && site->order > access->site->order;

	if (stamp != checker->history->stamp)
		race.mend =
			local ? "Add CLK_LOCAL_MEM_FENCE to the flags of the barrier between them." :
				"Add CLK_GLOBAL_MEM_FENCE to the flags of the barrier between them.";
	else if (by_copy)
		race.mend =
			local ? "Put barrier(CLK_LOCAL_MEM_FENCE) before the copy, which may start as soon as any work-item reaches it." :
				"Put barrier(CLK_GLOBAL_MEM_FENCE) before the copy, which may start as soon as any work-item reaches it.";
	else if (site == access->site)
		race.mend = "Give each work-item its own element, or use an atomic function.";
	else
		race.mend =
			"Put barrier(CLK_LOCAL_MEM_FENCE) between the two accesses; a wait is no barrier.";

	/* A race is reported once, at the access that comes later in the source. */
	if (swap) {
		race.item = earlier.item;
		race.site = site;
		race.related = access->site;
	}

	report(checker, &race, "%s %s byte %llu of %s, which %s %s with no barrier%s between",
	       by_copy ? "this copy" : name_item(race.item).text,
	       name_access(by_copy ? access->write : race.site->flags & FERRY_ACCESS_WRITE),
	       MAX(address, object->address) - object->address, name_object(object).text,
	       name_item(swap ? access->item : earlier.item).text,
	       name_access(race.related->flags & FERRY_ACCESS_WRITE),
	       stamp == checker->history->stamp ? "" : " on that memory");
}

static inline void touch_cell(struct checker *checker, const struct access *access,
			      struct cell *cell, __u64 address)
{
	const struct history *history = checker->history;
	__u32 class = access->site->flags % ACCESS_CLASSES;
	struct marks *mine = &cell->classes[class];

#pragma GCC unroll 4
	for (__u32 theirs = 0; theirs < ACCESS_CLASSES; theirs++) {
		const struct marks *marks = &cell->classes[theirs];
		struct mark earlier;

		if (!((class | theirs) & FERRY_ACCESS_WRITE) ||
		    (class & theirs & FERRY_ACCESS_ATOMIC) ||
		    !is_unordered(history, marks->stamp, theirs & FERRY_ACCESS_WRITE,
				  FERRY_SPACE_LOCAL))
			continue;
		earlier = marks->latest.item != access->item ? marks->latest : marks->other;
		if (earlier.item != access->item)
			report_race(checker, access, false, earlier, marks->stamp, address);
	}

	if (mine->stamp != history->stamp)
		mine->other = make_mark(access);
	else if (mine->latest.item != access->item)
		mine->other = mine->latest;
	mine->latest = make_mark(access);
	mine->stamp = history->stamp;
}

static struct cell *cell_at(const struct history *history, __u64 offset)
{
	__u64 word = offset / WORD_BYTES;

	return &history->cells[(history->split[word] ? offset % WORD_BYTES * history->words : 0) +
			       word];
}

static void split_word(struct history *history, __u64 word)
{
	for (int byte = 1; byte < WORD_BYTES; byte++)
		history->cells[byte * history->words + word] = history->cells[word];
	history->split[word] = true;
}

void history_add_local(struct checker *checker, const struct access *access, __u64 address,
		       __u64 bytes)
{
	struct history *history = checker->history;
	__u64 base = this_core->scratchpad.start, end = address + bytes - base;

	for (__u64 at = address - base; at < end;) {
		__u64 word = at / WORD_BYTES;

		if (unlikely(at % WORD_BYTES || end - at < WORD_BYTES) && !history->split[word])
			split_word(history, word);
		touch_cell(checker, access, cell_at(history, at), base + at);
		at += history->split[word] ? 1 : WORD_BYTES;
	}
}

static struct global_word *global_word(const struct history *history, __u64 word)
{
	/* Neighbours stay together, while rows a power of two apart do not collide. */
	const int near_bits = 6;
	__u64 scattered = (word >> near_bits) * 0x9e3779b97f4a7c15ULL >> (64 - GLOBAL_BITS);

	return &history->global[scattered ^ (word % (1U << near_bits))];
}

/* Which bytes of a word lie from @start to below @end. */
static __u8 byte_mask(__u64 word, __u64 start, __u64 end)
{
	__u64 first = word * WORD_BYTES;

	return (1U << MIN(end - first, WORD_BYTES)) - (1U << (MAX(start, first) - first));
}

void history_add_global(struct history *history, const struct access *access, __u64 address,
			__u64 bytes)
{
	for (__u64 word = address / WORD_BYTES; word * WORD_BYTES < address + bytes; word++) {
		struct global_word *entry = global_word(history, word);
		struct global_mark *mark = &entry->by_write[access->write];

		if (entry->word != word)
			*entry = (struct global_word){ .word = word };
		if (mark->stamp != history->stamp)
			*mark = (struct global_mark){ .stamp = history->stamp };
		mark->mark = make_mark(access);
		mark->byte_mask |= byte_mask(word, address, address + bytes);
	}
}

static bool check_global_copy(struct checker *checker, const struct access *side, __u64 address,
			      __u64 bytes)
{
	const struct history *history = checker->history;

	for (__u64 word = address / WORD_BYTES; word * WORD_BYTES < address + bytes; word++) {
		const struct global_word *entry = global_word(history, word);

		for (int write = 1; entry->word == word && write >= !side->write; write--) {
			const struct global_mark *mark = &entry->by_write[write];

			if (is_unordered(history, mark->stamp, write, FERRY_SPACE_GLOBAL) &&
			    (mark->byte_mask & byte_mask(word, address, address + bytes))) {
				report_race(checker, side, true, mark->mark, mark->stamp,
					    MAX(address, word * WORD_BYTES));
				return true;
			}
		}
	}
	return false;
}

static bool check_local_copy(struct checker *checker, const struct access *side, __u64 address,
			     __u64 bytes)
{
	const struct history *history = checker->history;
	__u64 base = this_core->scratchpad.start, end = address + bytes - base;

	for (__u64 at = address - base; at < end;
	     at += history->split[at / WORD_BYTES] ? 1 : WORD_BYTES - at % WORD_BYTES) {
		const struct cell *cell = cell_at(history, at);

		for (int class = ACCESS_CLASSES; class --;) {
			const struct marks *marks = &cell->classes[class];
			bool write = class & FERRY_ACCESS_WRITE;

			if ((write || side->write) &&
			    is_unordered(history, marks->stamp, write, FERRY_SPACE_LOCAL)) {
				report_race(checker, side, true, marks->latest, marks->stamp,
					    base + at);
				return true;
			}
		}
	}
	return false;
}

bool history_check_copy(struct checker *checker, const struct access *side, __u64 address,
			__u64 bytes)
{
	if (side->object->space == FERRY_SPACE_LOCAL)
		return check_local_copy(checker, side, address, bytes);
	return check_global_copy(checker, side, address, bytes);
}
