/* SPDX-License-Identifier: MIT */
#ifndef FERRY_COUNT_H
#define FERRY_COUNT_H

#include "ferry_core.h"

/**
 * DOC: Counted kernels
 *
 * The part of the core ABI behind chip time. A counted kernel adds to *counters*
 * as it runs, and its image has a table that says what each counter stands for.
 * In a launch with ``FERRY_LAUNCH_COUNT``, the cores write down what was counted
 * from each copy, wait or copy fence to the next as a *step*. They pass the steps
 * to the host through a ring, while the launch runs.
 *
 * Nothing that is counted depends on the host's speed or CPU, or on which core
 * ran a group. So each group starts with an empty cache.
 */
#define FERRY_NOTE_COUNTS 3
#define FERRY_COUNTS_VERSION 1

#define FERRY_MAX_COUNTERS (1U << 18)

/**
 * enum ferry_line_counter - The counters that each source line has.
 * @FERRY_LINE_WAITS: Its accesses that waited for device memory.
 * @FERRY_LINE_BURSTS_IN: The bursts that they read.
 * @FERRY_LINE_BURSTS_OUT: The bursts that they wrote.
 * @FERRY_LINE_READ_BYTES: The bytes of device memory that it asked to read.
 * @FERRY_LINE_WRITTEN_BYTES: The bytes that it wrote.
 * @FERRY_LINE_LOCAL_BYTES: The bytes that it read from the scratchpad.
 * @FERRY_LINE_UNCACHED: Those of its waits that were atomic or volatile.
 * @FERRY_LINE_STEERS: Those of these whose result the kernel used.
 * @FERRY_LINE_COUNTERS: Their number.
 *
 * The counters of line N start at N times their number, and those that terms
 * refer to come after all of them. Only ferry_count_access() and
 * ferry_count_touch() add to a line's, and they leave out what a term covers.
 */
enum ferry_line_counter {
	FERRY_LINE_WAITS,
	FERRY_LINE_BURSTS_IN,
	FERRY_LINE_BURSTS_OUT,
	FERRY_LINE_READ_BYTES,
	FERRY_LINE_WRITTEN_BYTES,
	FERRY_LINE_LOCAL_BYTES,
	FERRY_LINE_UNCACHED,
	FERRY_LINE_STEERS,
	FERRY_LINE_COUNTERS,
};

/**
 * struct ferry_count_table - The start of one kernel's table.
 * @version: ``FERRY_COUNTS_VERSION``.
 * @counters: The number of its counters.
 * @terms: The number of its terms.
 * @lines: The number of its lines. The first is where the kernel is defined.
 * @string_bytes: The size of its strings, a multiple of 4.
 * @options: A string: the options that the program was built with.
 * @build: A hash of those, of the program's source and of the kernel's code.
 *
 * A &struct ferry_term for each term follows, then a &struct ferry_count_line
 * for each line, and then the strings, as in ferry_kernels.h. A note of the type
 * ``FERRY_NOTE_COUNTS`` holds these tables end to end, one for each kernel of
 * the kernel table.
 */
struct ferry_count_table {
	__u32 version;
	__u32 counters;
	__u32 terms;
	__u32 lines;
	__u32 string_bytes;
	__u32 options;
	__u32 build;
};

/**
 * enum ferry_term_kind - What a term stands for, if not an &enum ferry_op_class.
 * @FERRY_TERM_LOAD: A load from device memory. If there is no cache, it waits.
 * @FERRY_TERM_STORE: A store to it, likewise.
 * @FERRY_TERM_LOCAL_LOAD: A load from the scratchpad, which takes no more time.
 * @FERRY_TERM_KINDS: The end of the kinds.
 */
enum ferry_term_kind {
	FERRY_TERM_LOAD = FERRY_MAX_OP_CLASSES,
	FERRY_TERM_STORE,
	FERRY_TERM_LOCAL_LOAD,
	FERRY_TERM_KINDS,
};

/* The work-items of a group can share a core's vector lanes for this operation. */
#define FERRY_TERM_WIDE (1U << 0)
/* Each work-item counts this operation, but it is the same for all, and the group does it once. */
#define FERRY_TERM_ONCE (1U << 1)

/**
 * struct ferry_term - Something that happened each time that a counter went up.
 * @counter: The counter.
 * @line: The index of its source line.
 * @times: How often it happened.
 * @size: An operation's elements, or an access's bytes.
 * @kind: An &enum ferry_op_class or an &enum ferry_term_kind.
 * @flags: ``FERRY_TERM_WIDE``, ``FERRY_TERM_ONCE``, or 0.
 */
struct ferry_term {
	__u32 counter;
	__u32 line;
	__u32 times;
	__u32 size;
	__u16 kind;
	__u16 flags;
};

/**
 * struct ferry_count_line - A line of source.
 * @number: Its number from 1, or 0 if that is unknown.
 * @file: A string: the included file that holds it; empty for the program's own source.
 * @text: A string: its text.
 */
struct ferry_count_line {
	__u32 number;
	__u32 file;
	__u32 text;
};

/**
 * struct ferry_counts - A core's counters, at &ferry_item.counts.
 * @mask: The bits that tell the address of one cache line from another's, or 0
 *	if the addresses of loads and stores do not matter.
 * @last: For loads and for stores, an address in the line that was used last.
 *	An access that a term covers, and that lies within that line, need not
 *	call ferry_count_access().
 * @used: The kernel's number of counters. It sets this when it starts.
 * @line: The index of the line of the next copy, wait, fence or built-in.
 * @changed: A byte for each ``FERRY_LINE_COUNTERS`` counters, which is set to 1
 *	whenever one of them goes up.
 * @counters: The counters.
 */
struct ferry_counts {
	__u64 mask;
	__u64 last[2];
	__u32 used;
	__u32 line;
	__u8 changed[FERRY_MAX_COUNTERS / FERRY_LINE_COUNTERS];
	__u64 counters[FERRY_MAX_COUNTERS];
};

#define FERRY_COUNT_WRITE (1U << 0)
/* It is known to be in device memory, and a term covers it. */
#define FERRY_COUNT_COVERED (1U << 1)
/* It is atomic or volatile, and so passes the cache by. */
#define FERRY_COUNT_UNCACHED (1U << 2)
/* It is uncached, and its result is used. */
#define FERRY_COUNT_STEERS (1U << 3)

/**
 * ferry_count_access() - Count a load or a store of the kernel's own code.
 * @address: Its address, in any memory.
 * @bytes: Its size.
 * @line: The index of its line.
 * @flags: ``FERRY_COUNT_*``.
 */
void ferry_count_access(const void *address, __u64 bytes, __u32 line, __u32 flags);

/**
 * ferry_count_call() - Announce a call of a built-in that may access memory.
 * @line: The index of its line.
 * @flags: ``FERRY_COUNT_STEERS`` if its result is used.
 */
void ferry_count_call(__u32 line, __u32 flags);

/**
 * ferry_count_touch() - Count a load or a store within that built-in.
 * @address: Its address, in any memory.
 * @bytes: Its size.
 * @flags: ``FERRY_COUNT_*``.
 *
 * How a built-in splits its accesses depends on the host's CPU. So one call
 * waits only once for each burst that it touches.
 */
void ferry_count_touch(const void *address, __u64 bytes, __u32 flags);

/**
 * struct ferry_count_ring - The start of a counted launch's ``trace`` buffer.
 * @written: The bytes that the cores have written since the ring was made.
 * @read: The bytes that the host has taken. A core waits while the ring is full.
 * @burst_bytes: As in &struct ferry_chip_timing.
 * @cache_bytes: Likewise.
 * @samples: For how many groups of each launch the cores measure a footprint.
 * @reserved: Zero.
 *
 * 32-bit cores access each count in two halves, so each side goes only by the low
 * half of the other's.
 *
 * The rest of the buffer is the ring. Its bytes are a stream of &struct ferry_piece.
 */
struct ferry_count_ring {
	__u64 written;
	__u64 read;
	__u32 burst_bytes;
	__u32 cache_bytes;
	__u32 samples;
	__u32 reserved;
};

/**
 * struct ferry_piece - Some steps of one group, which follow it in the stream.
 * @group: The group's linear number.
 * @bytes: The size of the steps.
 * @is_last: Whether the group ends with them.
 *
 * A group's pieces are in order, but those of different groups are not.
 */
struct ferry_piece {
	__u64 group;
	__u32 bytes;
	__u32 is_last;
};

/**
 * enum ferry_action - What ends a step.
 * @FERRY_ACTION_END: The group's end.
 * @FERRY_ACTION_COPY_IN: The start of a copy from device memory.
 * @FERRY_ACTION_COPY_OUT: The start of any other copy.
 * @FERRY_ACTION_WAIT: A wait for one event.
 * @FERRY_ACTION_FENCE: A copy fence.
 */
enum ferry_action {
	FERRY_ACTION_END,
	FERRY_ACTION_COPY_IN,
	FERRY_ACTION_COPY_OUT,
	FERRY_ACTION_WAIT,
	FERRY_ACTION_FENCE,
};

/* A count is a 64-bit word: the counter's number above this bit, and its value below. */
#define FERRY_COUNT_SHIFT 46

/**
 * struct ferry_step - Some work of a group, and the action after it.
 * @repeats: How many times in a row all of this happened.
 * @counts: The number of counts that follow this structure.
 * @action: An &enum ferry_action.
 * @line: The index of the action's line.
 * @copy: For a copy or a wait.
 * @copy.event: The event. A group's events have rising numbers.
 * @copy.bytes: The copy's size.
 * @copy.moved_bytes: The same, with each line rounded up to whole bursts.
 * @footprint: For the end.
 * @footprint.is_measured: Whether the group is one of the samples.
 * @footprint.read_bytes: The size of all the bursts that its own loads touched.
 * @footprint.written_bytes: The same for its stores.
 */
struct ferry_step {
	__u32 repeats;
	__u32 counts;
	__u32 action;
	__u32 line;
	union {
		struct {
			__u64 event;
			__u64 bytes;
			__u64 moved_bytes;
		} copy;
		struct {
			__u64 is_measured;
			__u64 read_bytes;
			__u64 written_bytes;
		} footprint;
	};
};

#endif /* FERRY_COUNT_H */
