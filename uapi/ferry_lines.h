/* SPDX-License-Identifier: MIT */
#ifndef FERRY_LINES_H
#define FERRY_LINES_H

#include <linux/types.h>

/**
 * DOC: Source lines
 *
 * An image may say which line each instruction is from. The cores load none of
 * this; the host reads it after a fault. ``strip`` removes it.
 *
 * Addresses are in a DWARF line table. Each row's discriminator is the number
 * of a &struct ferry_line_record, counted from 1, which has what DWARF lacks. A
 * row with none belongs to a neighbour.
 *
 * The section ``FERRY_LINES_SECTION`` has one part for each kernel. A part is a
 * &struct ferry_lines, its line records, its object records and its strings,
 * end to end. A field that names a string holds its offset among the strings.
 * Any change to this layout raises ``FERRY_LINES_VERSION``.
 */
#define FERRY_LINES_SECTION ".debug_ferry"
#define FERRY_LINES_VERSION 1

/**
 * struct ferry_lines - The start of one kernel's part.
 * @version: ``FERRY_LINES_VERSION``.
 * @kernel: A string: the kernel's name.
 * @lines: The number of line records.
 * @objects: The number of object records.
 * @string_bytes: The size of the strings, each of which ends with a NUL.
 */
struct ferry_lines {
	__u32 version;
	__u32 kernel;
	__u32 lines;
	__u32 objects;
	__u32 string_bytes;
};

/* The optimiser has lost the instruction's own line, and this is a neighbour's. */
#define FERRY_LINE_NEAR (1U << 0)
/* The instruction is a load, and does nothing else. */
#define FERRY_LINE_LOAD (1U << 1)

/**
 * struct ferry_line_record - A line, as one chain of inlined calls reaches it.
 * @number: The line's number, or 0 for the code of a built-in that was not inlined.
 * @file: A string: its file's name, or nothing for an OpenCL program's own source.
 * @text: A string: its text, or nothing if that is unknown.
 * @flags: ``FERRY_LINE_*``.
 * @caller: The number of the record into which its function was inlined, or 0.
 * @other: The number of a record that the instruction may be from instead, or 0.
 * @reads: The number of the only object that the line reads, counted from 1, or 0.
 * @writes: Likewise for what it writes.
 * @copies: Likewise for the buffer that it copies from or to.
 *
 * @caller and @other are below the record's own number.
 */
struct ferry_line_record {
	__u32 number;
	__u32 file;
	__u32 text;
	__u32 flags;
	__u32 caller;
	__u32 other;
	__u32 reads;
	__u32 writes;
	__u32 copies;
};

/**
 * struct ferry_object_record - A pointer argument, or a ``__local`` variable.
 * @name: A string: its name in the source.
 * @offset: Where a variable lies in the scratchpad.
 * @bytes: A variable's size; 0 for an argument, which the kernel table has by this name.
 */
struct ferry_object_record {
	__u32 name;
	__u32 offset;
	__u32 bytes;
};

#endif /* FERRY_LINES_H */
