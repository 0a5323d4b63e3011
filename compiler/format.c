// SPDX-License-Identifier: MIT
/* The grammar of OpenCL C's printf formats, shared by the compiler and the host. */
#include <string.h>

#include "format.h"

static bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

/* Numbers that are too large all come out as one more than the limit. */
static int take_number(const char **text)
{
	int number = 0;

	for (; **text >= '0' && **text <= '9'; ++*text) {
		number = number * 10 + (**text - '0');
		if (number > FERRY_PRINT_MAX_WIDTH)
			number = FERRY_PRINT_MAX_WIDTH + 1;
	}
	return number;
}

static unsigned int take_length(const char **text)
{
	/* "ll" and "z" are not OpenCL C, but kernels ported from C are full of them. */
	static const struct {
		char name[3];
		unsigned int bytes;
	} lengths[] = { { "hh", 1 }, { "hl", 4 }, { "h", 2 }, { "ll", 8 }, { "l", 8 }, { "z", 8 } };

	for (size_t i = 0; i < sizeof(lengths) / sizeof(lengths[0]); i++) {
		size_t size = strlen(lengths[i].name);

		if (!strncmp(*text, lengths[i].name, size)) {
			*text += size;
			return lengths[i].bytes;
		}
	}
	return 0;
}

static bool parse(const char *text, struct ferry_conversion *c)
{
	*c = (struct ferry_conversion){ .start = text++, .precision = -1, .lanes = 1 };

	for (; is_one_of(*text, "-+ #0"); text++)
		if (!strchr(c->flags, *text))
			c->flags[strlen(c->flags)] = *text;
	c->width = take_number(&text);
	if (*text == '.') {
		text++;
		c->precision = take_number(&text);
	}
	if (*text == 'v') {
		text++;
		c->lanes = take_number(&text);
		if ((c->lanes < 2 || c->lanes > 4) && c->lanes != 8 && c->lanes != 16)
			return false;
	}
	c->lane_bytes = take_length(&text);
	c->specifier = *text;
	c->end = text + 1;

	if (c->width > FERRY_PRINT_MAX_WIDTH || c->precision > FERRY_PRINT_MAX_WIDTH)
		return false;
	if (is_one_of(*text, "csp%"))
		return c->lanes == 1 && !c->lane_bytes;
	if (is_one_of(*text, "aAeEfFgG"))
		return c->lane_bytes != 1;
	return is_one_of(*text, "diouxX");
}

bool ferry_format_next(const char *format, struct ferry_conversion *conversion)
{
	for (format = strchr(format, '%'); format; format = strchr(format + 1, '%'))
		if (parse(format, conversion))
			return true;
	return false;
}
