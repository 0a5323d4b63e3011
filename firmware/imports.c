// SPDX-License-Identifier: MIT
#include "imports.h"

#include <string.h>

#include "util.h"

/* clang-format off */
/* One declaration of them all. Only addresses matter, and some have no prototype in C. */
#define FERRY_IMPORT(name) , import_##name(void) __asm__(#name)
void import_none(void) FERRY_IMPORTS;
#undef FERRY_IMPORT
/* clang-format on */

static const struct {
	const char *name;
	void (*function)(void);
} imports[] = {
#define FERRY_IMPORT(name) { #name, import_##name },
	FERRY_IMPORTS
#undef FERRY_IMPORT
};

__u64 imports_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(imports); i++)
		if (!strcmp(imports[i].name, name))
			return to_address((void *)imports[i].function);
	return 0;
}
