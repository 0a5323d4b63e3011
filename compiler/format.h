/* SPDX-License-Identifier: MIT */
#ifndef FERRY_FORMAT_H
#define FERRY_FORMAT_H

#include <stdbool.h>
#include <stddef.h>

/**
 * DOC: printf records
 *
 * A kernel's image comes with a table that has one entry for each printf call:
 * its format, a NUL, one byte for each argument, and a NUL. That byte is the
 * argument's size, or ``FERRY_PRINT_STRING``.
 *
 * A record's tag is its call's number in the table. It holds the arguments in
 * order, each padded to ``FERRY_PRINT_SLOT`` bytes. Scalars are widened to 64
 * bits. A string's slot holds its length, and the strings themselves follow
 * the last slot, end to end.
 */
#define FERRY_PRINT_SLOT 8
#define FERRY_PRINT_STRING 255
#define FERRY_PRINT_MAX_STRING (1U << 20)

/* A larger width or precision makes a conversion invalid. */
#define FERRY_PRINT_MAX_WIDTH 65535

/**
 * struct ferry_conversion - One conversion in a format.
 * @start: Its percent sign.
 * @end: The character after it.
 * @flags: Those of "-+ #0" that it has, as a string.
 * @width: The field width, or 0.
 * @precision: The precision, or -1.
 * @lanes: The vector width, or 1 for a scalar.
 * @lane_bytes: The size that its length modifier gives, or 0 without one.
 * @specifier: Its last character; '%' takes no argument.
 */
struct ferry_conversion {
	const char *start;
	const char *end;
	char flags[6];
	int width;
	int precision;
	unsigned int lanes;
	unsigned int lane_bytes;
	char specifier;
};

/**
 * ferry_format_next() - Find the next conversion. An invalid one counts as text.
 * @format: Where to start.
 * @conversion: The result.
 *
 * Return: Whether there is one.
 */
bool ferry_format_next(const char *format, struct ferry_conversion *conversion);

static inline size_t ferry_print_slot_bytes(unsigned int size)
{
	if (size == FERRY_PRINT_STRING)
		return FERRY_PRINT_SLOT;
	return ((size_t)size + FERRY_PRINT_SLOT - 1) / FERRY_PRINT_SLOT * FERRY_PRINT_SLOT;
}

#endif /* FERRY_FORMAT_H */
