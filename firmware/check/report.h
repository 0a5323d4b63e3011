/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_CHECK_REPORT_H
#define FIRMWARE_CHECK_REPORT_H

#include <stdio.h>

#include "checker.h"

/**
 * struct report - A finding, apart from its message.
 * @kind: Its kind.
 * @item: The work-item's linear local id.
 * @site: Where it is.
 * @related: What it clashes with, or NULL.
 * @mend: One sentence.
 */
struct report {
	enum ferry_finding_kind kind;
	unsigned int item;
	const struct ferry_site *site;
	const struct ferry_site *related;
	const char *mend;
};

/* Words for a message, which live until the end of the full expression. */
struct words {
	char text[FERRY_FINDING_TEXT_SIZE / 2];
};

struct folds *folds_create(void);
void folds_clear(struct folds *folds);

/*
 * Count a finding. If it is new, return the record whose message is yet to be
 * written: a repeat, which may come with every access, formats nothing.
 */
struct ferry_finding *report_add(struct checker *checker, const struct report *report);

#define report(checker, what, ...)                                                   \
	do {                                                                         \
		struct ferry_finding *new_ = report_add(checker, what);              \
		if (new_)                                                            \
			snprintf(new_->message, sizeof(new_->message), __VA_ARGS__); \
	} while (0)

/* As "local array 'tile'". */
struct words name_object(const struct ferry_check_object *object);

/* As "work-item (3,0,0)". */
struct words name_item(unsigned int item);

static inline const char *name_access(bool write)
{
	return write ? "writes" : "reads";
}

#endif /* FIRMWARE_CHECK_REPORT_H */
