// SPDX-License-Identifier: MIT
/* Structures that are passed with their size, so that they may grow. */
#include "util.h"

static int check_struct(const void *given, size_t given_size, size_t first)
{
	if (!given || given_size < first)
		return fail(-EINVAL, "a structure is missing or under %zu bytes; pass its sizeof",
			    first);
	return 0;
}

int struct_in(void *known, size_t known_size, size_t first, const void *given, size_t given_size)
{
	if (check_struct(given, given_size, first))
		return -EINVAL;
	for (size_t i = known_size; i < given_size; i++) {
		if (((const char *)given)[i])
			return fail(-E2BIG, "a field at offset %zu needs a newer libaccel", i);
	}
	memset(known, 0, known_size);
	memcpy(known, given, MIN(known_size, given_size));
	return 0;
}

int struct_out(void *given, size_t given_size, size_t first, const void *known, size_t known_size)
{
	if (check_struct(given, given_size, first))
		return -EINVAL;
	memset(given, 0, given_size);
	memcpy(given, known, MIN(known_size, given_size));
	return 0;
}
