// SPDX-License-Identifier: MIT
/*
 * Finding races. For each class of access, each word keeps two marks that nothing orders. Whoever
 * comes next and differs from the one also races with the other, so two are enough. A mark is
 * stamped, so a barrier or a new group clears nothing.
 */
#include "history.h"

#include <string.h>

#include "order.h"
#include "report.h"

#define WRITE_CLASSES (1U << FERRY_ACCESS_WRITE | 1U << (FERRY_ACCESS_WRITE | FERRY_ACCESS_ATOMIC))
#define PLAIN_CLASSES (1U << 0 | 1U << FERRY_ACCESS_WRITE)
#define ALL_CLASSES ((1U << ACCESS_CLASSES) - 1)

/**
 * struct visit - An access on its way over the sheets.
 * @checker: The checker.
 * @access: The access.
 * @start: Its address.
 * @mark: The mark that it leaves.
 * @class: Its class.
 * @rivals: A bit for each class that it may race with.
 * @reported: Whether it has been found to race. It counts once, however long it is.
 */
struct visit {
	struct checker *checker;
	const struct access *access;
	__u64 start;
	struct mark mark;
	unsigned int class;
	unsigned int rivals;
	bool reported;
};

static const struct ferry_site *site_of(const struct mark *mark)
{
	return to_pointer(launch.image.start + mark->site * MARK_SITE_UNIT);
}

/* Whether neither the program's order nor a barrier puts @mark before the access. */
static hot_inline bool is_unordered(const struct visit *visit, const struct mark *mark,
				    unsigned int class, enum ferry_space space)
{
	if (space == FERRY_SPACE_GLOBAL && mark->group != visit->mark.group)
		return mark->stamp;
	/* The group's own copy has either been waited for, or is found among those in flight. */
	return mark->stamp >= visit->checker->since[space][class & FERRY_ACCESS_WRITE] &&
	       mark->item != visit->mark.item && mark->item != MARK_COPY;
}

static struct words name_earlier(const struct checker *checker, const struct mark *mark)
{
	const __u64 *groups = this_core->group.groups;
	bool own_group = mark->group == (checker->group & MARK_GROUP_MASK);
	struct words words = mark->item == MARK_COPY ?
				     (struct words){ "a copy" } :
				     name_item_of(own_group ? checker->group : mark->group,
						  mark->item);
	size_t length = strlen(words.text);

	if (!own_group && launch.groups > MARK_GROUP_MASK)
		snprintf(words.text + length, sizeof(words.text) - length,
			 " of another work-group");
	else if (!own_group)
		snprintf(words.text + length, sizeof(words.text) - length,
			 " of work-group (%llu,%llu,%llu)", mark->group % groups[0],
			 mark->group / groups[0] % groups[1], mark->group / groups[0] / groups[1]);
	return words;
}

static void report_between_groups(const struct visit *visit, const struct mark *earlier, bool wrote,
				  __u64 offset)
{
	const struct access *access = visit->access;
	const struct report race = {
		FERRY_FINDING_DATA_RACE, access->item, access->site, site_of(earlier),
		"No barrier orders work-groups: give each its own elements, use atomic functions, or launch twice."
	};

	report(visit->checker, &race, "%s %s byte %llu of %s, which %s %s", name_maker(access).text,
	       name_access(access->write), offset, name_object(access->object).text,
	       name_earlier(visit->checker, earlier).text, name_access(wrote));
}

static const char *mend_within_group(const struct access *access, const struct mark *earlier,
				     bool barrier_between)
{
	bool local = access->object->space == FERRY_SPACE_LOCAL;

	if (barrier_between)
		return local ? "Add CLK_LOCAL_MEM_FENCE to the flags of the barrier between them." :
			       "Add CLK_GLOBAL_MEM_FENCE to the flags of the barrier between them.";
	if (access->by_copy)
		return local ? "Put barrier(CLK_LOCAL_MEM_FENCE) before the copy, which may start as soon as any work-item reaches it." :
			       "Put barrier(CLK_GLOBAL_MEM_FENCE) before the copy, which may start as soon as any work-item reaches it.";
	if (site_of(earlier)->line == access->site->line)
		return "Give each work-item its own element, or use an atomic function.";
	return local ? "Put barrier(CLK_LOCAL_MEM_FENCE) between the two accesses; a wait is no barrier." :
		       "Put barrier(CLK_GLOBAL_MEM_FENCE) between the two accesses; a wait is no barrier.";
}

static void report_within_group(const struct visit *visit, const struct mark *earlier, bool wrote,
				__u64 offset)
{
	const struct access *access = visit->access;
	enum ferry_space space = access->object->space;
	const struct ferry_site *site = site_of(earlier);
	bool barrier_between = earlier->stamp < visit->checker->since[space][false];
	struct report race = { space == FERRY_SPACE_LOCAL || access->by_copy ?
				       FERRY_FINDING_MISSING_BARRIER :
				       FERRY_FINDING_DATA_RACE,
			       access->item, access->site, site,
			       mend_within_group(access, earlier, barrier_between) };
	/* A race is reported once, at the access that comes later in the source. */
	bool swap = !access->by_copy && site->order > access->site->order;

	if (swap) {
		race.item = earlier->item;
		race.site = site;
		race.related = access->site;
	}
	report(visit->checker, &race,
	       "%s %s byte %llu of %s, which %s %s with no barrier%s between",
	       swap ? name_item(race.item).text : name_maker(access).text,
	       name_access(swap ? wrote : access->write), offset, name_object(access->object).text,
	       name_item(swap ? access->item : earlier->item).text,
	       name_access(swap ? access->write : wrote), barrier_between ? " on that memory" : "");
}

/* Whether the access is known to write what the memory holds already. */
static bool keeps_value(const struct visit *visit, __u64 address, __u64 bytes)
{
	const __u8 *value = visit->access->value;

	return value && !memcmp(to_pointer(address), value + (address - visit->start), bytes);
}

/* Of atomic and volatile accesses, only two volatile ones can race. */
static bool is_atomic_pair(const struct visit *visit, const struct mark *earlier,
			   unsigned int class)
{
	return (class & visit->class & FERRY_ACCESS_ATOMIC) &&
	       !(site_of(earlier)->flags & FERRY_ACCESS_VOLATILE);
}

/* For a mark of the same group. A copy is the whole group's, which may be one sub-group. */
static bool sub_group_orders(const struct visit *visit, const struct mark *earlier, bool wrote)
{
	const struct access *access = visit->access;
	unsigned int sub_group = access->item / FERRY_SUB_GROUP_SIZE;

	return (!access->by_copy || this_core->items <= FERRY_SUB_GROUP_SIZE) &&
	       earlier->item / FERRY_SUB_GROUP_SIZE == sub_group &&
	       earlier->stamp <
		       visit->checker->sub_group_since[sub_group][access->object->space][wrote];
}

/* @earlier is of a rival class, and no work-group barrier orders it. */
static cold_path void examine(struct visit *visit, const struct mark *earlier, unsigned int class,
			      __u64 address, __u64 bytes)
{
	const struct checker *checker = visit->checker;
	const struct access *access = visit->access;
	bool own_group = earlier->group == visit->mark.group, wrote = class & FERRY_ACCESS_WRITE;
	__u64 offset = address - access->object->address;

	/* A lone work-item's accesses are over by the time that it starts a copy. */
	if (visit->reported || (own_group && this_core->items == 1) ||
	    is_atomic_pair(visit, earlier, class) ||
	    (own_group && sub_group_orders(visit, earlier, wrote)))
		return;
	if (wrote && !(checker->options.flags & FERRY_CHECK_SAME_VALUE) &&
	    !(own_group && access->by_copy) &&
	    !(own_group ? earlier->rewritten : earlier->varied) &&
	    !(site_of(earlier)->flags & FERRY_ACCESS_UPDATE) && keeps_value(visit, address, bytes))
		return;
	if ((checker->kernel_flags & FERRY_KERNEL_ORDERS) &&
	    order_precedes(checker, earlier, class & FERRY_ACCESS_ATOMIC, access))
		return;

	visit->reported = true;
	if (own_group)
		report_within_group(visit, earlier, wrote, offset);
	else
		report_between_groups(visit, earlier, wrote, offset);
}

/* Another writer of the value that stays would still race with the write that this one replaces. */
static cold_path void note_variation(const struct visit *visit, struct mark *mark,
				     const struct mark *old, __u64 address, __u64 bytes)
{
	const struct checker *checker = visit->checker;
	bool changes = !keeps_value(visit, address, bytes);

	if (checker->kernel_flags & FERRY_KERNEL_ORDERS)
		return;
	mark->varied = changes || old->varied;
	mark->rewritten = (changes || old->rewritten) && old->item == mark->item &&
			  old->stamp >= checker->since[visit->access->object->space][true];
}

/* One word, or one byte of a split sheet. */
static hot_inline void touch(struct visit *visit, struct sheet *sheet, enum ferry_space space,
			     __u64 address, __u64 bytes)
{
	struct mark *(*planes)[2] = sheet->planes[address % WORD_BYTES];
	__u64 word = address % SHEET_BYTES / WORD_BYTES;
	unsigned int class = visit->class;
	struct mark *slot, old;

	for (unsigned int rivals = visit->rivals & sheet->classes; rivals; rivals &= rivals - 1) {
		unsigned int theirs = __builtin_ctz(rivals);

		for (int i = 0; i < 2 && planes[theirs][i]; i++)
			if (unlikely(is_unordered(visit, &planes[theirs][i][word], theirs, space)))
				examine(visit, &planes[theirs][i][word], theirs, address, bytes);
	}

	if (space == FERRY_SPACE_LOCAL && visit->access->by_copy)
		return;
	if (unlikely(!planes[class][0]) && !sheet_add_plane(visit->checker, sheet, class, 0))
		return;
	slot = &planes[class][0][word];
	if (is_unordered(visit, slot, class, space)) {
		struct mark *second;

		if (unlikely(!planes[class][1]) &&
		    !sheet_add_plane(visit->checker, sheet, class, 1))
			return;
		/* A mark of another group stays, since it races with more. */
		second = &planes[class][1][word];
		if (space == FERRY_SPACE_LOCAL || !second->stamp ||
		    second->group == visit->mark.group || slot->group != visit->mark.group)
			slot = second;
	}

	old = *slot;
	*slot = visit->mark;
	if ((class & FERRY_ACCESS_WRITE) && visit->access->value &&
	    old.group == visit->mark.group &&
	    old.stamp >= (space == FERRY_SPACE_LOCAL ? visit->checker->since[space][true] : 1))
		note_variation(visit, slot, &old, address, bytes);
}

/* The bytes lie in one sheet. */
static hot_inline void visit_sheet(struct visit *visit, struct sheet *sheet, enum ferry_space space,
				   __u64 address, __u64 bytes)
{
	__u64 step;

	if (unlikely((address | bytes) % WORD_BYTES) && !sheet->split &&
	    !sheet_split(visit->checker, sheet))
		return;
	step = sheet->split ? 1 : WORD_BYTES;
	for (__u64 at = address; at < address + bytes; at += step)
		touch(visit, sheet, space, at, step);
}

static void visit_global(struct visit *visit, __u64 address, __u64 bytes)
{
	struct sheet *sheet = sheets_global(visit->checker, address / SHEET_BYTES);
	const struct access *access = visit->access;

	if (!sheet)
		return;
	lock_take(&sheet->lock);
	visit_sheet(visit, sheet, FERRY_SPACE_GLOBAL, address, bytes);
	if (access->value && !(visit->class & FERRY_ACCESS_ATOMIC))
		memcpy(to_pointer(address), access->value + (address - visit->start), bytes);
	lock_drop(&sheet->lock);
}

/* Which of the atomic classes an atomic or volatile access may race with. */
static unsigned int atomic_rivals(struct checker *checker, const struct access *access,
				  unsigned int class)
{
	struct extra *extra = extra_of(checker, access);

	if (!(access->site->flags & FERRY_ACCESS_VOLATILE)) {
		extra->has_atomics = true;
		return 0;
	}
	/* With fences, volatile variables may be flags that take turns. */
	if (checker->kernel_flags & FERRY_KERNEL_ORDERS)
		return 0;
	if (access->object->space == FERRY_SPACE_GLOBAL)
		return access->write ? 1U << class : 0;
	/*
	 * Beside atomic functions, volatile stands for OpenCL 1's missing atomic load and store.
	 * Without them it stands for a barrier, in code that counts on a GPU's warps.
	 */
	return extra->has_atomics ? 0 : ALL_CLASSES;
}

static hot_inline unsigned int rivals_of(struct checker *checker, const struct access *access,
					 unsigned int class)
{
	unsigned int rivals = access->write ? ALL_CLASSES : WRITE_CLASSES;

	if (class & FERRY_ACCESS_ATOMIC)
		rivals &= PLAIN_CLASSES | atomic_rivals(checker, access, class);
	return rivals;
}

void history_add(struct checker *checker, const struct access *access, __u64 address, __u64 bytes)
{
	unsigned int class = access->write | (access->site->flags & FERRY_ACCESS_ATOMIC);
	struct visit visit = {
		.checker = checker,
		.access = access,
		.start = address,
		.mark = { .stamp = checker->stamp,
			  .item = access->by_copy ? MARK_COPY : access->item,
			  .site = (to_address(access->site) - launch.image.start) / MARK_SITE_UNIT,
			  .group = checker->group },
		.class = class,
		.rivals = rivals_of(checker, access, class),
	};

	if (unlikely(checker->kernel_flags & FERRY_KERNEL_ORDERS) && !(class & FERRY_ACCESS_ATOMIC))
		order_note_access(checker, access);
	for (__u64 end = address + bytes; address < end; address += bytes) {
		bytes = MIN(end - address, SHEET_BYTES - address % SHEET_BYTES);
		if (access->object->space == FERRY_SPACE_GLOBAL)
			visit_global(&visit, address, bytes);
		else
			visit_sheet(
				&visit,
				&checker->sheets->local[(address - this_core->scratchpad.start) /
							SHEET_BYTES],
				FERRY_SPACE_LOCAL, address, bytes);
	}
}
