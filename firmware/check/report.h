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

/* Count a finding that this core has met before, or drop one that is not wanted. Else false. */
bool report_repeats(struct checker *checker, const struct report *report);
void report_add(struct checker *checker, const struct report *report, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Whether the options, or a comment at either site, ask not to be told. @related may be NULL. */
bool report_is_ignored(const struct checker *checker, enum ferry_finding_kind kind,
		       const struct ferry_site *site, const struct ferry_site *related);

/*
 * Whether the user is sure to be told. The host applies the rules that name a line, so it may still
 * drop a finding that is not ignored here. Only a sure one may refuse an access or hide another.
 */
bool report_is_sure(const struct checker *checker, enum ferry_finding_kind kind,
		    const struct ferry_site *site, const struct ferry_site *related);

/* Report no more of @kinds in this group, since they would only follow from @cause. */
void report_mute_echoes(struct checker *checker, const struct report *cause, __u32 kinds);

/* Say why the launch is not being wholly checked. */
void report_gap(struct checker *checker, const char *why);

/* A repeat, which may come with every access, formats nothing. */
#define report(checker, what, ...)                              \
	do {                                                    \
		if (!report_repeats(checker, what))             \
			report_add(checker, what, __VA_ARGS__); \
	} while (0)

/* As "local array 'tile'". */
struct words name_object(const struct ferry_check_object *object);

/* As "work-item (3,0,0)". */
struct words name_item(unsigned int item);

/* The same in the group with this linear number, which may be of another size. */
struct words name_item_of(__u64 group, unsigned int item);

/* The same, or "this copy". */
struct words name_maker(const struct access *access);

static inline const char *name_access(bool write)
{
	return write ? "writes" : "reads";
}

#endif /* FIRMWARE_CHECK_REPORT_H */
