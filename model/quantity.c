// SPDX-License-Identifier: MIT
#include "quantity.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct unit {
	const char *name;
	uint64_t scale;
};

#define BINARY_UNIT(letter, shift)                                    \
	{ letter, 1ULL << (shift) }, { letter "B", 1ULL << (shift) }, \
		{ letter "i", 1ULL << (shift) },                      \
	{                                                             \
		letter "iB", 1ULL << (shift)                          \
	}

/* Each list ends with an empty entry. */
static const struct unit no_units[] = { { "", 1 }, {} };
static const struct unit size_units[] = {
	{ "", 1 },
	{ "B", 1 },
	BINARY_UNIT("K", 10),
	BINARY_UNIT("M", 20),
	BINARY_UNIT("G", 30),
	BINARY_UNIT("T", 40),
	{},
};

static const struct unit ns_units[] = {
	{ "", 1 },	{ "ns", 1 },	   { "us", 1000 },	{ "µs", 1000 },
	{ "μs", 1000 }, { "ms", 1000000 }, { "s", 1000000000 }, {},
};

static const struct unit mbps_units[] = { { "", 1 }, { "MB/s", 1 }, { "GB/s", 1000 }, {} };
static const struct unit ms_units[] = {
	{ "", 1000 }, { "s", 1000 }, { "ms", 1 }, { "min", 60000 }, {},
};

static const struct unit hz_units[] = {
	{ "", 1 }, { "Hz", 1 }, { "kHz", 1000 }, { "MHz", 1000000 }, { "GHz", 1000000000 }, {},
};

static const struct unit *const all_units[] = {
	[FERRY_UNIT_COUNT] = no_units, [FERRY_UNIT_BYTES] = size_units,
	[FERRY_UNIT_NS] = ns_units,    [FERRY_UNIT_MBPS] = mbps_units,
	[FERRY_UNIT_HZ] = hz_units,    [FERRY_UNIT_TIMEOUT] = ms_units,
};

bool config_error(char **error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (vasprintf(error, format, args) < 0)
		*error = NULL;
	va_end(args);
	return false;
}

bool config_prefix_error(char **error, const char *prefix)
{
	char *message = *error;

	config_error(error, "%s: %s", prefix, message ?: "out of memory");
	free(message);
	return false;
}

void quantity_trim(char clean[FERRY_QUANTITY_TEXT], const char *text)
{
	size_t length;

	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);
	text += strspn(text, FERRY_BLANKS);
	length = strlen(text);
	while (length && strchr(FERRY_BLANKS, text[length - 1]))
		length--;
	snprintf(clean, FERRY_QUANTITY_TEXT, "%.*s", length < FERRY_QUANTITY_TEXT ? (int)length : 0,
		 text);
}

/* Both numbers are below @modulus. Return whether their sum reached it. */
static bool add_modulo(uint64_t *sum, uint64_t more, uint64_t modulus)
{
	bool wraps = *sum >= modulus - more;

	*sum += wraps ? more - modulus : more;
	return wraps;
}

/* Divide @a times @b, a bit of @b at a time, since that product may not fit any type. */
static bool divide_product(uint64_t a, uint64_t b, uint64_t divisor, uint64_t *quotient,
			   uint64_t *remainder)
{
	const uint64_t part = a % divisor;
	uint64_t whole;

	*quotient = 0;
	*remainder = 0;
	for (int bit = 63; bit >= 0; bit--) {
		*quotient = 2 * *quotient + add_modulo(remainder, *remainder, divisor);
		if (b >> bit & 1)
			*quotient += add_modulo(remainder, part, divisor);
	}
	return !__builtin_mul_overflow(a / divisor, b, &whole) &&
	       !__builtin_add_overflow(whole, *quotient, quotient);
}

/* A decimal number and a unit, whose product must be whole: 1.5k is, and 1.5 is not. */
static bool parse_number(const char *text, const struct unit *units, uint64_t *value)
{
	uint64_t digits = 0, divisor = 1;
	bool point = false, any = false;
	uint64_t quotient, remainder;

	for (; (*text >= '0' && *text <= '9') || (*text == '.' && !point); text++) {
		if (*text == '.') {
			point = true;
			continue;
		}
		if (__builtin_mul_overflow(digits, 10, &digits) ||
		    __builtin_add_overflow(digits, *text - '0', &digits) ||
		    (point && __builtin_mul_overflow(divisor, 10, &divisor)))
			return false;
		any = true;
	}
	text += strspn(text, FERRY_BLANKS);
	while (units->name && strcasecmp(text, units->name) != 0)
		units++;

	if (!any || !units->name ||
	    !divide_product(digits, units->scale, divisor, &quotient, &remainder))
		return false;
	/* Nobody means a part of a byte by 0.1G. */
	if (remainder && (units->scale == 1 || !quotient))
		return false;
	*value = quotient;
	return true;
}

/* Write a limit as a user would. */
static const char *show(char text[FERRY_QUANTITY_TEXT], const struct unit *units, uint64_t value)
{
	bool scaled = value && (units == size_units || units == hz_units);
	const struct unit *best = units;

	for (const struct unit *unit = units; scaled && unit->name; unit++) {
		if (value % unit->scale == 0)
			best = unit;
	}
	snprintf(text, FERRY_QUANTITY_TEXT, "%" PRIu64 "%s", value / best->scale, best->name);
	return text;
}

bool ferry_quantity_parse(const struct ferry_quantity *quantity, const char *text, uint64_t *value,
			  char **error)
{
	char clean[FERRY_QUANTITY_TEXT], min[FERRY_QUANTITY_TEXT], max[FERRY_QUANTITY_TEXT];
	const struct unit *units = all_units[quantity->unit];

	quantity_trim(clean, text);
	if (quantity->words) {
		for (*value = 0; quantity->words[*value]; ++*value) {
			if (!strcasecmp(clean, quantity->words[*value]))
				return true;
		}
	} else if (parse_number(clean, units, value) && *value <= quantity->max &&
		   (*value >= quantity->min || (!*value && quantity->or_zero))) {
		return true;
	}

	if (quantity->words || quantity->max == UINT64_MAX)
		return config_error(error, "'%.64s' is not valid; give %s", text,
				    quantity->expected);
	return config_error(error, "'%.64s' is not valid; give %s from %s to %s", text,
			    quantity->expected, show(min, units, quantity->min),
			    show(max, units, quantity->max));
}
