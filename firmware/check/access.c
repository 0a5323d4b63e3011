// SPDX-License-Identifier: MIT
/* Checking a work-item's loads and stores. */
#include <string.h>

#include "flight.h"
#include "history.h"
#include "report.h"
#include "shadow.h"

#define ACCESSES_PER_TURN 16384

static cold_path void report_stray(struct checker *checker, const struct access *access,
				   __u64 address, __u64 bytes)
{
	const struct ferry_check_object *object = access->object;
	const struct report stray = {
		.kind = FERRY_FINDING_OUT_OF_BOUNDS,
		.item = access->item,
		.site = access->site,
		.mend = "Keep the index within the array, for the first and the last work-items too.",
	};

	if (check_null(checker, access, address))
		return;
	if (object)
		report(checker, &stray, "%s %s %llu bytes at byte %lld of %s, which has %llu",
		       name_item(access->item).text, name_access(access->write), bytes,
		       (__s64)(address - object->address), name_object(object).text, object->size);
	else
		report(checker, &stray, "%s %s %llu bytes outside every local array and buffer",
		       name_item(access->item).text, name_access(access->write), bytes);
}

void ferry_check_bad_index(__s64 index, __u64 length, const void *pointer,
			   const struct ferry_check_object *object, const struct ferry_site *site)
{
	struct checker *checker = this_core->checker;
	unsigned int item = current_item(this_core);
	const struct report stray = {
		FERRY_FINDING_OUT_OF_BOUNDS, item, site,
		.mend = "Keep each index within its own dimension, even where the array has more rows."
	};

	if (checker->refused == site)
		return;
	object = object ?: object_at(checker, item, to_address(pointer));
	report(checker, &stray, "%s %s at index %lld in a dimension of %llu elements, in %s",
	       name_item(item).text, name_access(site->flags & FERRY_ACCESS_WRITE), index, length,
	       object ? name_object(object).text : "its array");
	/* Whoever ignores this means to reach into the next row. */
	if (report_is_sure(checker, FERRY_FINDING_OUT_OF_BOUNDS, site, NULL))
		checker->refused = site;
}

static __u64 alignment_of(const struct ferry_site *site)
{
	return 1U << (site->flags >> FERRY_SITE_ALIGN_SHIFT & FERRY_SITE_ALIGN_MASK);
}

/* Return whether the access can be made all the same. The kernel makes no aligned plain one. */
static cold_path bool report_misaligned(struct checker *checker, const struct access *access,
					__u64 address, __u64 bytes)
{
	const struct report misaligned = {
		FERRY_FINDING_MISALIGNED_ACCESS, access->item, access->site,
		.mend = "Align the pointer for the type that it is cast to, or use vloadN() and vstoreN()."
	};

	report(checker, &misaligned,
	       "%s %s %llu bytes at byte %llu of %s, an address that is no multiple of %llu",
	       name_item(access->item).text, name_access(access->write), bytes,
	       address - access->object->address, name_object(access->object).text,
	       alignment_of(access->site));
	return (access->site->flags & (FERRY_ACCESS_ATOMIC | FERRY_ACCESS_VOLATILE)) !=
	       FERRY_ACCESS_ATOMIC;
}

static cold_path void report_constant(struct checker *checker, const struct access *access)
{
	const struct report constant = { FERRY_FINDING_READ_ONLY_WRITE, access->item, access->site,
					 .mend = "Write to a copy in private or local memory." };

	report(checker, &constant, "%s writes to %s", name_item(access->item).text,
	       name_object(access->object).text);
}

/* Memory that a kernel may rightly reach through a pointer that belongs to no object. */
static bool is_unlisted(const struct core *core, __u64 address, __u64 bytes)
{
	struct range args = { to_address(launch.args), FERRY_MAX_ARGS_BYTES };

	return range_holds(core->item_stacks.arena, address, bytes) ||
	       range_holds(launch.image, address, bytes) || range_holds(args, address, bytes);
}

/* Find the access's object if it has none yet. Return whether the access is to be made. */
static hot_inline bool locate(struct core *core, struct access *access, __u64 address, __u64 bytes)
{
	struct checker *checker = core->checker;

	if (unlikely(checker->refused == access->site)) {
		checker->refused = NULL;
		return false;
	}
	if (unlikely(!access->object || address < access->object->address)) {
		access->object = object_for(checker, access->item, access->object, address);
		if (!access->object && is_unlisted(core, address, bytes))
			return true;
	}
	if (unlikely(!access->object ||
		     !range_holds(object_range(access->object), address, bytes))) {
		report_stray(checker, access, address, bytes);
		return false;
	}
	if (access->write && unlikely(access->object->flags & FERRY_OBJECT_CONSTANT)) {
		report_constant(checker, access);
		return false;
	}
	return !unlikely(address & (alignment_of(access->site) - 1)) ||
	       report_misaligned(checker, access, address, bytes);
}

static hot_inline bool is_shared(const struct access *access)
{
	return access->object && access->object->space != FERRY_SPACE_PRIVATE;
}

/* Check an access that is to be made against all that others do. */
static hot_inline void watch(struct checker *checker, const struct access *access, __u64 address,
			     __u64 bytes)
{
	const struct extra *extra;

	if (!is_shared(access))
		return;
	extra = extra_of(checker, access);
	if (extra->flags)
		check_buffer_flags(checker, access);
	if (unlikely(flight_may_clash(checker->flight, access, address, bytes)))
		flight_check(checker, access, address, bytes);
	if (extra->watched)
		history_add(checker, access, address, bytes);
}

static hot_inline bool admit(struct core *core, struct access *access, __u64 address, __u64 bytes)
{
	bool made = locate(core, access, address, bytes);

	/* Before the access leaves its mark, so that no other comes between that and itself. */
	if (unlikely(++core->checker->accesses >= ACCESSES_PER_TURN))
		give_way(core);
	if (made)
		watch(core->checker, access, address, bytes);
	return made;
}

static cold_path void *stand_in(struct checker *checker, __u64 bytes)
{
	return memset(checker->stand_in, 0, MIN(bytes, sizeof(checker->stand_in)));
}

void *ferry_check_access(void *pointer, __u64 bytes, const struct ferry_check_object *object,
			 const struct ferry_site *site)
{
	struct core *core = this_core;
	struct access access = { site, object, .item = current_item(core),
				 .write = site->flags & FERRY_ACCESS_WRITE };

	return !bytes || admit(core, &access, to_address(pointer), bytes) ?
		       pointer :
		       stand_in(core->checker, bytes);
}

struct ferry_checked ferry_check_load(void *pointer, __u64 bytes,
				      const struct ferry_check_object *object,
				      const struct ferry_site *site)
{
	struct core *core = this_core;
	struct checker *checker = core->checker;
	struct access access = { site, object, .item = current_item(core) };
	__u64 address = to_address(pointer);
	__u8 *shadow;

	if (!admit(core, &access, address, bytes))
		return (struct ferry_checked){ stand_in(checker, bytes), checker->shadows->clean };
	shadow = shadow_at(checker, &access, address);
	if (!shadow || shadow_is_clean(shadow, bytes))
		return (struct ferry_checked){ pointer, checker->shadows->clean };
	shadow_note_read(checker, &access, address, shadow);
	return (struct ferry_checked){ pointer, shadow };
}

/* An update of memory that is uninitialised. Leave the old value's shadow in the sink. */
static cold_path void update_unset(struct checker *checker, const struct access *access,
				   __u64 address, const __u8 *shadow, __u64 bytes)
{
	shadow_note_read(checker, access, address, shadow);
	if (access->site->flags & FERRY_ACCESS_COMPUTES)
		shadow_report(checker, access->site, access->site, "atomically updates");
	else
		memcpy(checker->shadows->sink, shadow, bytes);
}

/* Kernels move the unused end of a tile about in local memory, as they do padding. */
static bool is_only_moved(const struct access *access, __u64 source)
{
	return source && !(source & FERRY_SOURCE_COMPUTED) &&
	       access->object->space == FERRY_SPACE_LOCAL;
}

struct ferry_checked ferry_check_store(void *pointer, __u64 bytes,
				       const struct ferry_check_object *object,
				       const struct ferry_site *site, const void *value,
				       __u64 source)
{
	struct core *core = this_core;
	struct checker *checker = core->checker;
	struct access access = { site, object, value, current_item(core), .write = true };
	bool update = site->flags & FERRY_ACCESS_UPDATE;
	__u8 *sink = checker->shadows->sink, *shadow;
	__u64 address = to_address(pointer);
	bool made = admit(core, &access, address, bytes);

	if (update)
		memset(sink, 0, bytes);
	if (!made)
		return (struct ferry_checked){ stand_in(checker, bytes), sink };
	shadow = shadow_at(checker, &access, address);
	if (!update && (!is_shared(&access) || is_only_moved(&access, source)))
		return (struct ferry_checked){ pointer, shadow ?: sink };

	/* What has been reported counts as initialised, so that it is not reported again. */
	if (unlikely(source) && access.object)
		shadow_report_store(checker, &access, source_site(source));
	if (shadow && !shadow_is_clean(shadow, bytes)) {
		if (update)
			update_unset(checker, &access, address, shadow, bytes);
		memset(shadow, 0, bytes);
	}
	return (struct ferry_checked){ pointer, sink };
}

/* Report a structure with a field that is uninitialised, and count its fields as set from now on. */
static void check_fields(struct checker *checker, const struct access *read,
			 const struct access *write, const __u8 *fields, __u64 src, __u64 dst,
			 __u64 bytes)
{
	const __u8 *from = shadow_at(checker, read, src);
	__u8 *to = shadow_at(checker, write, dst);
	bool found = false;

	for (__u64 i = 0; i < bytes; i++) {
		if (!fields[i] || !from[i])
			continue;
		if (!found) {
			shadow_note_read(checker, read, src + i, from + i);
			shadow_report_store(checker, write, read->site);
		}
		found = true;
		if (to)
			to[i] = 0;
	}
}

void ferry_check_move(void *dst, const void *src, __u64 bytes, const struct ferry_check_object *to,
		      const struct ferry_check_object *from, const struct ferry_check_block *block)
{
	struct core *core = this_core;
	struct checker *checker = core->checker;
	struct access read = { block->read, from, .item = current_item(core) };
	struct access write = { block->write, to, NULL, read.item, .write = true };
	bool readable;
	__u8 *shadow;

	if (!bytes)
		return;
	readable = admit(core, &read, to_address(src), bytes);
	/* A write whose value is known is made twice, which a move that overlaps must not be. */
	if (readable && to_address(dst) - to_address(src) + bytes - 1 >= 2 * bytes - 1)
		write.value = src;
	if (!admit(core, &write, to_address(dst), bytes))
		return;

	shadow = readable ? shadow_at(checker, &read, to_address(src)) : NULL;
	shadow_move(shadow_at(checker, &write, to_address(dst)), shadow, bytes);
	if (shadow && block->fields && write.object && write.object->space == FERRY_SPACE_GLOBAL)
		check_fields(checker, &read, &write, block->fields, to_address(src),
			     to_address(dst), bytes);
	if (readable)
		memmove(dst, src, bytes);
	else
		memset(dst, 0, bytes);
}

void ferry_check_fill(void *dst, __u32 value, __u64 bytes, const struct ferry_check_object *to,
		      const struct ferry_site *site)
{
	struct core *core = this_core;
	struct checker *checker = core->checker;
	struct access write = { site, to, .item = current_item(core), .write = true };
	__u64 address = to_address(dst);

	if (!bytes || !locate(core, &write, address, bytes))
		return;
	/* In pieces, so that the value of each can be compared with another writer's. */
	write.value = memset(checker->stand_in, (int)value, MIN(bytes, sizeof(checker->stand_in)));
	for (__u64 done = 0; done < bytes; done += sizeof(checker->stand_in))
		watch(checker, &write, address + done,
		      MIN(bytes - done, sizeof(checker->stand_in)));
	shadow_move(shadow_at(checker, &write, address), NULL, bytes);
	memset(dst, (int)value, bytes);
}
