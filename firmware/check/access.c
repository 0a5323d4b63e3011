// SPDX-License-Identifier: MIT
/* Checking a work-item's loads and stores. */
#include <string.h>

#include "flight.h"
#include "history.h"
#include "report.h"

#define ACCESSES_PER_TURN 16384

const struct ferry_check_object *object_at(const struct checker *checker, unsigned int item,
					   __u64 address)
{
	const struct ferry_check_object *objects = checker->objects[item], *found = NULL;

	/* Of buffers that overlap, the one that reaches furthest allows the most. */
	for (const struct ferry_check_object *object = objects;
	     object < objects + checker->object_count; object++)
		if (range_holds(object_range(object), address, 1) &&
		    (!found || object->address + object->size > found->address + found->size))
			found = object;
	return found;
}

static __attribute__((cold)) void *refuse(struct checker *checker, const struct access *access,
					  __u64 address, __u64 bytes)
{
	const struct ferry_check_object *object = access->object;
	const struct report stray = {
		.kind = FERRY_FINDING_OUT_OF_BOUNDS,
		.item = access->item,
		.site = access->site,
		.mend = "Keep the index within the array, for the first and the last work-items too.",
	};

	if (object)
		report(checker, &stray, "%s %s %llu bytes at byte %lld of %s, which has %llu",
		       name_item(access->item).text, name_access(access->write), bytes,
		       (__s64)(address - object->address), name_object(object).text, object->size);
	else
		report(checker, &stray, "%s %s %llu bytes outside every local array and buffer",
		       name_item(access->item).text, name_access(access->write), bytes);
	return memset(checker->stand_in, 0, MIN(bytes, sizeof(checker->stand_in)));
}

/* Memory that a kernel may rightly reach through a pointer that belongs to no object. */
static bool is_unlisted(const struct core *core, __u64 address, __u64 bytes)
{
	struct range args = { to_address(launch.args), sizeof(launch.args) };

	return range_holds(core->item_stacks.arena, address, bytes) ||
	       range_holds(launch.image, address, bytes) || range_holds(args, address, bytes);
}

void *ferry_check_access(void *pointer, __u64 bytes, const struct ferry_check_object *object,
			 const struct ferry_site *site)
{
	struct core *core = this_core;
	struct checker *checker = core->checker;
	struct access access = { site, object, current_item(core),
				 site->flags & FERRY_ACCESS_WRITE };
	__u64 address = to_address(pointer);

	if (unlikely(++checker->accesses == ACCESSES_PER_TURN))
		give_way(core);
	if (unlikely(!bytes))
		return pointer;
	if (unlikely(!object)) {
		object = access.object = object_at(checker, access.item, address);
		if (!object)
			return is_unlisted(core, address, bytes) ?
				       pointer :
				       refuse(checker, &access, address, bytes);
	}
	if (unlikely(!range_holds(object_range(object), address, bytes)))
		return refuse(checker, &access, address, bytes);
	if (object->space == FERRY_SPACE_PRIVATE)
		return pointer;

	if (unlikely(flight_may_clash(checker->flight, &access, address, bytes)))
		flight_check(checker, &access, false, address, bytes);
	if (object->space == FERRY_SPACE_LOCAL)
		history_add_local(checker, &access, address, bytes);
	else if (checker->copies)
		history_add_global(checker->history, &access, address, bytes);
	return pointer;
}
