// SPDX-License-Identifier: MIT
#include "report.h"

#include <string.h>

#include "arena.h"
#include "log.h"

#define FOLD_SLOTS 1024
#define MAX_FOLDS (FOLD_SLOTS / 2)

struct fold {
	struct ferry_finding *finding;
	const struct ferry_site *site;
	const struct ferry_site *related;
	enum ferry_finding_kind kind;
};

/* A hash table with open addressing. */
struct folds {
	unsigned int count;
	struct fold slots[FOLD_SLOTS];
};

struct folds *folds_create(void)
{
	return arena_alloc(sizeof(struct folds));
}

void folds_clear(struct folds *folds)
{
	if (folds->count)
		memset(folds, 0, sizeof(*folds));
}

static struct fold *find_fold(struct folds *folds, const struct report *report)
{
	__u64 slot = (to_address(report->site) * 31 + to_address(report->related)) /
		     sizeof(struct ferry_site);

	for (;; slot++) {
		struct fold *fold = &folds->slots[slot % FOLD_SLOTS];

		if (!fold->finding ||
		    (fold->site == report->site && fold->related == report->related &&
		     fold->kind == report->kind))
			return fold;
	}
}

static void fill_place(struct ferry_place *place, const struct ferry_site *site)
{
	if (!site)
		return;
	place->line = site->line;
	snprintf(place->file, sizeof(place->file), "%s", (const char *)to_pointer(site->file));
	snprintf(place->text, sizeof(place->text), "%s", (const char *)to_pointer(site->text));
}

/* The folds last for one turn on the cores, so after a yield the log itself is searched. */
static struct ferry_finding *find_from_earlier_turn(const struct report *report)
{
	const struct ferry_buffer_ref *log = &launch.packet.findings;
	struct ferry_place place = { 0 }, related = { 0 };
	struct ferry_record *record = NULL;

	if (!launch.earlier_findings)
		return NULL;
	fill_place(&place, report->site);
	fill_place(&related, report->related);
	while ((record = log_next(log, launch.earlier_findings, record))) {
		struct ferry_finding *finding = (struct ferry_finding *)(record + 1);

		if (record->tag == report->kind &&
		    !memcmp(&finding->place, &place, sizeof(place)) &&
		    !memcmp(&finding->related, &related, sizeof(related)))
			return finding;
	}
	return NULL;
}

static void remember(struct folds *folds, struct fold *fold, const struct report *report,
		     struct ferry_finding *finding)
{
	if (fold->finding || folds->count == MAX_FOLDS)
		return;
	folds->count++;
	*fold = (struct fold){ finding, report->site, report->related, report->kind };
}

struct ferry_finding *report_add(struct checker *checker, const struct report *report)
{
	struct ferry_finding *finding;
	struct fold *fold;

	if (this_core->spmd.current)
		checker->repeats[current_item(this_core)]++;
	if (checker->muted & 1U << report->kind)
		return NULL;

	fold = find_fold(checker->folds, report);
	finding = fold->finding ?: find_from_earlier_turn(report);
	if (finding) {
		remember(checker->folds, fold, report, finding);
		__atomic_add_fetch(&finding->count, 1, __ATOMIC_RELAXED);
		return NULL;
	}

	finding = log_reserve(&launch.packet.findings, report->kind, sizeof(*finding));
	if (!finding)
		return NULL;
	remember(checker->folds, fold, report, finding);

	*finding = (struct ferry_finding){ .count = 1 };
	memcpy(finding->group_id, this_core->group.group_id, sizeof(finding->group_id));
	spmd_local_id(report->item, finding->local_id);
	fill_place(&finding->place, report->site);
	fill_place(&finding->related, report->related);
	snprintf(finding->mend, sizeof(finding->mend), "%s", report->mend);
	return finding;
}

struct words name_object(const struct ferry_check_object *object)
{
	static const char *const kinds[] = {
		[FERRY_SPACE_LOCAL] = "local array",
		[FERRY_SPACE_GLOBAL] = "buffer",
		[FERRY_SPACE_PRIVATE] = "array",
	};
	const char *name = to_pointer(object->name);
	struct words words;

	if (name && *name)
		snprintf(words.text, sizeof(words.text), "%s '%.64s'", kinds[object->space], name);
	else
		snprintf(words.text, sizeof(words.text), "its %s", kinds[object->space]);
	return words;
}

struct words name_item(unsigned int item)
{
	struct words words;
	__u64 id[3];

	spmd_local_id(item, id);
	snprintf(words.text, sizeof(words.text), "work-item (%llu,%llu,%llu)", id[0], id[1], id[2]);
	return words;
}
