// SPDX-License-Identifier: MIT
/*
 * Walks a core's stack with libgcc's unwinder, through the firmware and the C library into the
 * kernel. The unwinder reads tables, so a kernel keeps no frame pointer and pays nothing.
 */
#include "backtrace.h"

#include <unwind.h>

#include "core.h"

/* Endless recursion leaves a very long stack. */
#define MAX_STEPS (1U << 16)

/* DWARF's codes for what each linker writes in .eh_frame_hdr: 4 bytes, from the table's start. */
#define TABLE_VERSION 1
#define ENCODING_UNSIGNED 0x03
#define ENCODING_FROM_TABLE 0x3b

/* The section .eh_frame_hdr: each function's start and its description, in address order. */
struct unwind_table {
	__u8 version;
	__u8 frames_encoding;
	__u8 count_encoding;
	__u8 entry_encoding;
	__s32 frames;
	__u32 count;
	struct {
		__s32 function;
		__s32 description;
	} entries[];
};

/* The start of a frame description entry, with 4-byte addresses. */
struct description {
	__u32 bytes;
	__u32 common;
	__s32 function;
	__u32 function_bytes;
};

/* As libgcc has it. */
struct bases {
	void *text;
	void *data;
	void *function;
};

/* libgcc finds only what the dynamic linker has loaded, so the build puts this in its way. */
const void *find_description(void *code, struct bases *bases) __asm__("__wrap__Unwind_Find_FDE");
const void *find_in_process(void *code, struct bases *bases) __asm__("__real__Unwind_Find_FDE");

const void *find_description(void *code, struct bases *bases)
{
	const struct unwind_table *table = launch.unwind_table;

	if (!range_holds(launch.image, to_address(code), 1))
		return find_in_process(code, bases);
	if (!table || table->version != TABLE_VERSION ||
	    table->count_encoding != ENCODING_UNSIGNED ||
	    table->entry_encoding != ENCODING_FROM_TABLE)
		return NULL;

	for (__u32 i = 0; i < table->count; i++) {
		const struct description *found =
			to_pointer(to_address(table) + table->entries[i].description);
		__u64 function = to_address(table) + table->entries[i].function;

		if (to_address(code) - function < found->function_bytes) {
			*bases = (struct bases){ .function = to_pointer(function) };
			return found;
		}
	}
	return NULL;
}

struct walk {
	__u32 *frames;
	unsigned int room;
	unsigned int count;
	unsigned int steps;
};

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *data)
{
	struct walk *walk = data;
	int interrupted;
	__u64 address = _Unwind_GetIPInfo(context, &interrupted);

	/* A return address belongs to the instruction after the call. */
	address -= !interrupted;
	if (range_holds(launch.image, address, 1)) {
		__u32 frame = address - launch.image.start;

		/* A function that calls itself counts once. */
		if (!walk->count || walk->frames[walk->count - 1] != frame)
			walk->frames[walk->count++] = frame;
	}
	return walk->count < walk->room && ++walk->steps < MAX_STEPS ? _URC_NO_REASON :
								       _URC_END_OF_STACK;
}

void backtrace_kernel(__u32 *frames, unsigned int room)
{
	_Unwind_Backtrace(note_frame, &(struct walk){ .frames = frames, .room = room });
}

void backtrace_init(void)
{
	__u32 frame;

	backtrace_kernel(&frame, 1);
}
