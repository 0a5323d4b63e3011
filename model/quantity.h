/* SPDX-License-Identifier: MIT */
/* Numbers with units, as people type them. Nothing here depends on the locale. */
#ifndef FERRY_QUANTITY_H
#define FERRY_QUANTITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Holds any quantity as text. A longer text is never valid. */
#define FERRY_QUANTITY_TEXT 64

#define FERRY_BLANKS " \t\r\n"

/**
 * enum ferry_unit - What a number measures, and so which units may follow it.
 * @FERRY_UNIT_COUNT: None may.
 * @FERRY_UNIT_BYTES: B, or K, M, G or T for a power of 1,024, also as KB, Ki or KiB.
 * @FERRY_UNIT_NS: Nanoseconds: ns, us, µs, ms or s.
 * @FERRY_UNIT_MBPS: 10^6 bytes a second: MB/s or GB/s.
 * @FERRY_UNIT_HZ: Hz, kHz, MHz or GHz.
 * @FERRY_UNIT_TIMEOUT: Milliseconds: ms, s or min. A bare number is in seconds.
 */
enum ferry_unit {
	FERRY_UNIT_COUNT,
	FERRY_UNIT_BYTES,
	FERRY_UNIT_NS,
	FERRY_UNIT_MBPS,
	FERRY_UNIT_HZ,
	FERRY_UNIT_TIMEOUT,
};

/**
 * struct ferry_quantity - The values that a setting takes: one of some words, or a number.
 * @expected: What to call them in a message, such as "a size such as 64KiB".
 * @words: The words, ended by NULL, each of which stands for its index; or NULL for a number.
 * @unit: What the number measures.
 * @min: Its least value.
 * @max: Its greatest.
 * @or_zero: Whether 0 is valid too, below @min.
 */
struct ferry_quantity {
	const char *expected;
	const char *const *words;
	enum ferry_unit unit;
	uint64_t min;
	uint64_t max;
	bool or_zero;
};

#pragma GCC visibility push(default)

/**
 * ferry_quantity_parse() - Read a value.
 * @quantity: The values that are valid.
 * @text: What the user gave. Case, white space and a byte-order mark do not matter.
 * @value: Takes the value.
 * @error: Takes a message, to be freed, that says what is valid.
 *
 * Return: Whether it is valid.
 */
bool ferry_quantity_parse(const struct ferry_quantity *quantity, const char *text, uint64_t *value,
			  char **error);

#pragma GCC visibility pop

/* Leaves a message to be freed, and returns false, so that a check can end with it. */
bool config_error(char **error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts "@prefix: " before such a message, and returns false. */
bool config_prefix_error(char **error, const char *prefix);

/* Copies @text without what editors and shells leave round it. Too long a text becomes empty. */
void quantity_trim(char clean[FERRY_QUANTITY_TEXT], const char *text);

#endif /* FERRY_QUANTITY_H */
