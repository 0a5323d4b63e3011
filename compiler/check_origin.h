/* SPDX-License-Identifier: MIT */
#ifndef FERRY_CHECK_ORIGIN_H
#define FERRY_CHECK_ORIGIN_H

/* For the checker: which object each pointer of a kernel's body was derived from. */

#include "unit.h"

/**
 * struct ferry_origins - An *origin* is a pointer to a &struct ferry_check_object.
 * @unit: The unit.
 * @known: The origin of each value that has been asked about.
 * @table: The objects of &ferry_unit.objects, in the work-item's frame.
 * @unknown: The origin of a pointer that was stored in memory: NULL.
 * @unchecked: That of memory which only the compiler's own code uses.
 * @start: The call of ferry_check_begin(), before which objects are filled in.
 */
struct ferry_origins {
	struct ferry_unit *unit;
	GHashTable *known;
	LLVMValueRef table;
	LLVMValueRef unknown;
	LLVMValueRef unchecked;
	LLVMValueRef start;
};

/* Also makes the body call ferry_check_begin(). */
void ferry_origins_init(struct ferry_origins *origins, struct ferry_unit *u, bool copies);
void ferry_origins_clear(struct ferry_origins *origins);

/* For a pointer, or an integer made from one. This moves the builder. */
LLVMValueRef ferry_origin_of(struct ferry_origins *origins, LLVMValueRef value);

/* The private or constant variable at a fixed offset in which @pointer points, or NULL. */
LLVMValueRef ferry_fixed_variable(LLVMValueRef pointer);

/* The address of a constant that holds text. */
LLVMValueRef ferry_check_text(struct ferry_unit *u, const char *text);

#endif /* FERRY_CHECK_ORIGIN_H */
