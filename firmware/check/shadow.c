// SPDX-License-Identifier: MIT
/*
 * Uninitialised values. Loading or copying one is no finding, since padding is moved that way. The
 * kernel follows the value, and comes here when it is used.
 */
#include "shadow.h"

#include "arena.h"
#include "report.h"

struct shadows *shadows_create(void)
{
	struct shadows *shadows = arena_alloc(sizeof(*shadows));

	shadows->scratchpad = arena_alloc(chip.scratchpad_bytes);
	return shadows;
}

void shadow_begin_group(struct checker *checker)
{
	if (checker->kernel_flags & FERRY_KERNEL_SHADOWS)
		memset(checker->shadows->scratchpad, SHADOW_UNSET, launch.packet.scratchpad_bytes);
}

void shadow_note_read(struct checker *checker, const struct access *access, __u64 address,
		      const __u8 *shadow)
{
	__u64 offset = address - access->object->address;

	while (offset + 1 < access->object->size && !*shadow++)
		offset++;
	checker->shadows->recent[access->site->order % RECENT_READS] =
		(struct unset_read){ *access, offset };
}

void shadow_move(__u8 *to, const __u8 *from, __u64 bytes)
{
	if (to && from)
		memmove(to, from, bytes);
	else if (to)
		memset(to, 0, bytes);
}

/* The load at @source, if it is still known. */
static const struct unset_read *find_read(const struct checker *checker,
					  const struct ferry_site *source)
{
	const struct unset_read *read = &checker->shadows->recent[source->order % RECENT_READS];

	return read->access.site == source ? read : NULL;
}

static struct words name_source(const struct checker *checker, const struct ferry_site *source)
{
	const struct unset_read *read = source ? find_read(checker, source) : NULL;
	struct words words = { "memory" };

	if (source && (source->flags & FERRY_SITE_DECLARATION)) {
		const char *text = to_pointer(source->text), *name = text + strlen(text) + 1;

		snprintf(words.text, sizeof(words.text), *name ? "variable '%.64s'" : "a variable",
			 name);
	} else if (source && (source->flags & FERRY_SITE_SHUFFLE)) {
		words = (struct words){ "a shuffle that names a work-item which is not there" };
	} else if (read && read->access.item == current_item(this_core)) {
		snprintf(words.text, sizeof(words.text), "byte %llu of %s", read->offset,
			 name_object(read->access.object).text);
	} else if (read) {
		words = name_object(read->access.object);
	}
	return words;
}

static const char *mend_for(const struct checker *checker, const struct ferry_site *source)
{
	const struct unset_read *read = source ? find_read(checker, source) : NULL;

	if (source && (source->flags & FERRY_SITE_SHUFFLE))
		return "Use its result only if that work-item makes the same call; the last sub-group may be smaller.";
	if (read && read->access.object->space == FERRY_SPACE_GLOBAL)
		return "Write or fill that part of the buffer first; a new buffer holds no zeros.";
	if (read && read->access.object->space == FERRY_SPACE_LOCAL)
		return "Set every element that is read, edges too, before a barrier; local memory holds no zeros.";
	return "Give it a value first, on every path.";
}

void shadow_report(struct checker *checker, const struct ferry_site *site,
		   const struct ferry_site *source, const char *deed)
{
	unsigned int item = current_item(this_core);
	const struct report unset = { FERRY_FINDING_UNINITIALISED_READ, item, site, source,
				      mend_for(checker, source) };

	report(checker, &unset, "%s %s an uninitialised value, which comes from %s",
	       name_item(item).text, deed, name_source(checker, source).text);
}

void shadow_report_store(struct checker *checker, const struct access *access,
			 const struct ferry_site *source)
{
	const struct report unset = { FERRY_FINDING_UNINITIALISED_READ, access->item, access->site,
				      source, mend_for(checker, source) };

	report(checker, &unset, "%s stores an uninitialised value in %s; it comes from %s",
	       name_item(access->item).text, name_object(access->object).text,
	       name_source(checker, source).text);
}

/* The edge of a tile may rightly be computed with and dropped, but a variable with no value not. */
static void report_operand(struct checker *checker, const struct ferry_site *site,
			   const struct ferry_site *source)
{
	const struct report unset = { (enum ferry_finding_kind)FERRY_FINDING_UNSET_OPERAND,
				      current_item(this_core), site, source,
				      mend_for(checker, source) };

	if (source && (source->flags & FERRY_SITE_DECLARATION) &&
	    !(checker->muted & KIND(UNINITIALISED_READ)) &&
	    !report_is_ignored(checker, FERRY_FINDING_UNINITIALISED_READ, site, source))
		report(checker, &unset,
		       "%s gives a built-in function an uninitialised value, which comes from %s",
		       name_item(unset.item).text, name_source(checker, source).text);
}

void ferry_check_uninitialised(__u32 use, __u64 source, const struct ferry_site *site)
{
	struct checker *checker = this_core->checker;

	if (use == FERRY_USE_OPERAND) {
		report_operand(checker, site, source_site(source));
		return;
	}
	shadow_report(checker, site, source_site(source),
		      use == FERRY_USE_BRANCH  ? "branches on" :
		      use == FERRY_USE_ADDRESS ? "computes an address from" :
						 "gives a built-in function");
	if (use == FERRY_USE_ADDRESS &&
	    report_is_sure(checker, FERRY_FINDING_UNINITIALISED_READ, site, source_site(source)))
		checker->refused = site;
}
