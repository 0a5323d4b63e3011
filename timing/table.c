// SPDX-License-Identifier: MIT
/* Checks a kernel's table, so that the other files can index with what it holds. */
#include "timing.h"

static bool is_sound(const struct timing_table *table)
{
	const struct ferry_count_table *head = table->head;

	for (const struct ferry_term *term = table->terms; term < table->terms + head->terms;
	     term++) {
		if (term->counter >= head->counters || term->line >= head->lines ||
		    term->kind >= FERRY_TERM_KINDS)
			return false;
	}
	for (uint32_t i = 0; i < head->lines; i++) {
		if (table->lines[i].file >= head->string_bytes ||
		    table->lines[i].text >= head->string_bytes)
			return false;
	}
	return head->options < head->string_bytes && !table->strings[head->string_bytes - 1];
}

size_t timing_table_read(struct timing_table *table, const void *data, size_t size)
{
	const struct ferry_count_table *head = data;
	uint64_t bytes;

	if (size < sizeof(*head) || head->version != FERRY_COUNTS_VERSION || !head->lines ||
	    head->counters > FERRY_MAX_COUNTERS ||
	    head->lines > head->counters / FERRY_LINE_COUNTERS ||
	    head->string_bytes % _Alignof(struct ferry_count_table))
		return 0;
	bytes = sizeof(*head) + (uint64_t)head->terms * sizeof(*table->terms) +
		(uint64_t)head->lines * sizeof(*table->lines) + head->string_bytes;
	if (bytes > size)
		return 0;

	table->head = head;
	table->terms = (const void *)(head + 1);
	table->lines = (const void *)(table->terms + head->terms);
	table->strings = (const void *)(table->lines + head->lines);
	return is_sound(table) ? bytes : 0;
}
