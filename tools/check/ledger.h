/* SPDX-License-Identifier: MIT */
#ifndef FERRY_CHECK_LEDGER_H
#define FERRY_CHECK_LEDGER_H

#include <glib.h>
#include <json-c/json.h>
#include <stdio.h>

/**
 * struct verdict - What all of a program's processes have entered in the ledger of accel_check.h.
 * @findings: Each finding once, as a json_object.
 * @gaps: Each reason once why something was not checked.
 * @launches: The launches that began.
 * @left_out: Those of them that --kernel left out.
 */
struct verdict {
	GPtrArray *findings;
	GPtrArray *gaps;
	guint64 launches;
	guint64 left_out;
};

struct verdict ledger_read(const char *text);

/* A finding's field as text, or NULL if it is null. */
static inline const char *finding_text(json_object *finding, const char *field)
{
	return json_object_get_string(json_object_object_get(finding, field));
}

void sarif_write(FILE *file, const struct verdict *verdict);

#endif /* FERRY_CHECK_LEDGER_H */
