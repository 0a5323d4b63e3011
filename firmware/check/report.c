// SPDX-License-Identifier: MIT
#include "report.h"

#include <stdarg.h>
#include <string.h>

#include "arena.h"
#include "log.h"

#define FOLD_SLOTS 4096

/* A work-item that repeats these may be waiting for something that will never come. */
#define SPINNING_KINDS \
	(KIND(ACCESS_IN_FLIGHT) | KIND(MISSING_BARRIER) | KIND(OUT_OF_BOUNDS) | KIND(NULL_POINTER))

/* A report that this core has made before, and its record; NULL if the log was full. */
struct fold {
	struct ferry_finding *finding;
	const struct ferry_site *site;
	const struct ferry_site *related;
	unsigned int kind;
	bool used;
};

/* A cache, which spares a repeat the search of the log. */
struct folds {
	bool used;
	struct fold slots[FOLD_SLOTS];
};

/* Covers the log, in which all cores share one record for each kind and pair of lines. */
static struct lock log_lock;

struct folds *folds_create(void)
{
	return arena_alloc(sizeof(struct folds));
}

void folds_clear(struct folds *folds)
{
	if (folds->used)
		memset(folds, 0, sizeof(*folds));
}

static struct fold *fold_for(struct folds *folds, const struct report *report)
{
	__u64 slot = (to_address(report->site) * 31 + to_address(report->related)) /
		     sizeof(struct ferry_site);

	return &folds->slots[(slot * FERRY_FINDING_KINDS + report->kind) % (FOLD_SLOTS - 1)];
}

static void fill_place(struct ferry_place *place, const struct ferry_site *site)
{
	if (!site)
		return;
	place->line = site->line;
	snprintf(place->file, sizeof(place->file), "%s", (const char *)to_pointer(site->file));
	snprintf(place->text, sizeof(place->text), "%s", (const char *)to_pointer(site->text));
}

static struct ferry_finding *find_record(__u32 kind, const struct ferry_finding *wanted)
{
	const struct ferry_buffer_ref *log = &launch.packet.findings;
	struct ferry_record *record = NULL;

	while ((record = log_next(log, log_used(log), record))) {
		struct ferry_finding *finding = (struct ferry_finding *)(record + 1);

		if (record->tag == kind &&
		    !memcmp(&finding->place, &wanted->place, sizeof(wanted->place)) &&
		    !memcmp(&finding->related, &wanted->related, sizeof(wanted->related)))
			return finding;
	}
	return NULL;
}

/* The tag comes last, since the core may be killed at any time. */
static struct ferry_finding *add_record(__u32 kind, const struct ferry_finding *new)
{
	struct ferry_finding *finding = log_reserve(&launch.packet.findings, FERRY_RECORD_PADDING,
						    sizeof(*finding));

	if (finding) {
		*finding = *new;
		__atomic_store_n(&((struct ferry_record *)finding)[-1].tag, kind, __ATOMIC_RELEASE);
	}
	return finding;
}

static bool is_before(const __u64 group[3], const __u64 other[3])
{
	int d = 2;

	while (d && group[d] == other[d])
		d--;
	return group[d] < other[d];
}

bool report_is_ignored(const struct checker *checker, enum ferry_finding_kind kind,
		       const struct ferry_site *site, const struct ferry_site *related)
{
	__u32 flags = (site ? site->flags : 0) | (related ? related->flags : 0);

	return (checker->options.ignored | flags >> FERRY_SITE_IGNORED_SHIFT) >> kind & 1;
}

bool report_is_sure(const struct checker *checker, enum ferry_finding_kind kind,
		    const struct ferry_site *site, const struct ferry_site *related)
{
	return !(checker->options.ignored_at_lines >> kind & 1) &&
	       !report_is_ignored(checker, kind, site, related);
}

void report_mute_echoes(struct checker *checker, const struct report *cause, __u32 kinds)
{
	if (report_is_sure(checker, cause->kind, cause->site, cause->related))
		checker->muted |= kinds;
}

bool report_repeats(struct checker *checker, const struct report *report)
{
	const struct fold *fold = fold_for(checker->folds, report);

	if (report_is_ignored(checker, report->kind, report->site, report->related))
		return true;
	if (this_core->spmd.current && (SPINNING_KINDS >> report->kind & 1) &&
	    report_is_sure(checker, report->kind, report->site, report->related))
		checker->repeats[current_item(this_core)]++;
	if (checker->muted >> report->kind & 1)
		return true;
	if (!fold->used || fold->site != report->site || fold->related != report->related ||
	    fold->kind != report->kind)
		return false;
	if (fold->finding)
		__atomic_add_fetch(&fold->finding->count, 1, __ATOMIC_RELAXED);
	return true;
}

void report_add(struct checker *checker, const struct report *report, const char *format, ...)
{
	const size_t start = offsetof(struct ferry_finding, group_id);
	struct ferry_finding new = { .count = 1 }, *finding;
	va_list arguments;

	memcpy(new.group_id, this_core->group.group_id, sizeof(new.group_id));
	spmd_local_id(report->item, new.local_id);
	fill_place(&new.place, report->site);
	fill_place(&new.related, report->related);
	snprintf(new.mend, sizeof(new.mend), "%s", report->mend);
	va_start(arguments, format);
	vsnprintf(new.message, sizeof(new.message), format, arguments);
	va_end(arguments);

	lock_take(&log_lock);
	finding = find_record(report->kind, &new);
	if (finding) {
		/* Other cores go on counting meanwhile. */
		if (is_before(new.group_id, finding->group_id))
			memcpy((char *)finding + start, (char *)&new + start, sizeof(new) - start);
		__atomic_add_fetch(&finding->count, 1, __ATOMIC_RELAXED);
	} else {
		finding = add_record(report->kind, &new);
	}
	lock_drop(&log_lock);

	checker->folds->used = true;
	*fold_for(checker->folds, report) = (struct fold){ finding, report->site, report->related,
							   report->kind, true };
}

void report_gap(struct checker *checker, const char *why)
{
	const struct report gap = { (enum ferry_finding_kind)FERRY_FINDING_GAP, .mend = "" };

	report(checker, &gap, "%s", why);
}

struct words name_object(const struct ferry_check_object *object)
{
	static const char *const kinds[] = {
		[FERRY_SPACE_LOCAL] = "local array",
		[FERRY_SPACE_GLOBAL] = "buffer",
		[FERRY_SPACE_PRIVATE] = "private array",
	};
	const char *kind = object->flags & FERRY_OBJECT_CONSTANT ? "constant array" :
			   object->flags & FERRY_OBJECT_VARIABLE ? "global variable" :
								   kinds[object->space];
	const char *name = to_pointer(object->name);
	struct words words;

	if (name && *name)
		snprintf(words.text, sizeof(words.text), "%s '%.64s'", kind, name);
	else
		snprintf(words.text, sizeof(words.text), "its %s", kind);
	return words;
}

struct words name_item_of(__u64 group, unsigned int item)
{
	struct words words;
	__u64 id[3];

	for (int d = 0; d < 3; d++) {
		__u32 size = launch_group_size(d, group % launch.packet.groups[d]);

		id[d] = item % size;
		item /= size;
		group /= launch.packet.groups[d];
	}
	snprintf(words.text, sizeof(words.text), "work-item (%llu,%llu,%llu)", id[0], id[1], id[2]);
	return words;
}

struct words name_item(unsigned int item)
{
	return name_item_of(this_core->checker->group, item);
}

struct words name_maker(const struct access *access)
{
	return access->by_copy ? (struct words){ "this copy" } : name_item(access->item);
}
