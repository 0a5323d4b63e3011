// SPDX-License-Identifier: MIT
#include "imports.h"

#include <string.h>

#include "platform.h"

/* The imports that the firmware itself provides are named thus. */
#define CALL_PREFIX "ferry_"

#if __SIZEOF_POINTER__ == 4
#define IMPORTS FERRY_IMPORTS FERRY_32_BIT_IMPORTS
#else
#define IMPORTS FERRY_IMPORTS FERRY_64_BIT_IMPORTS
#endif

/* clang-format off */
/* One declaration of them all. Only addresses matter, and some have no prototype in C. */
#define FERRY_IMPORT(name) , import_##name(void) __asm__(#name)
void import_none(void) IMPORTS;
#undef FERRY_IMPORT
/* clang-format on */

static const struct {
	const char *name;
	void (*function)(void);
} imports[] = {
#define FERRY_IMPORT(name) { #name, import_##name },
	IMPORTS
#undef FERRY_IMPORT
};

__u64 imports_find(const char *name)
{
	const bool is_call = !strncmp(name, CALL_PREFIX, strlen(CALL_PREFIX));

	for (size_t i = 0; i < ARRAY_SIZE(imports); i++) {
		const __u64 address = to_address((void *)imports[i].function);

		if (!strcmp(imports[i].name, name))
			return is_call ? address : platform_runtime_address(address);
	}
	return 0;
}
