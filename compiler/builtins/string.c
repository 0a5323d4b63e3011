// SPDX-License-Identifier: MIT
/* What printf needs at run time for %s. */
#include "format.h"

/* The bytes of @string to put in a record, when at most @most of them are printed. */
unsigned int __ferry_string_bytes(const char *string, unsigned int most)
{
	unsigned int bytes = 0;

	while (bytes < most && bytes < FERRY_PRINT_MAX_STRING && string[bytes])
		bytes++;
	return bytes;
}
