// SPDX-License-Identifier: MIT
/* A launch's buffers and arrays, and what the host says about them. */
#include <string.h>

#include "report.h"
#include "shadow.h"

/* Returns the entries for the buffers, which lie before the options. */
static const __u64 *read_options(struct ferry_check_options *options)
{
	__u64 bytes = MIN(launch.packet.header.bytes - sizeof(launch.packet), FERRY_MAX_ARGS_BYTES);

	if (bytes >= sizeof(*options)) {
		bytes -= sizeof(*options);
		memcpy(options, launch.args + bytes, sizeof(*options));
		if (options->magic == FERRY_CHECK_MAGIC &&
		    options->buffers <= bytes / sizeof(__u64))
			return (const __u64 *)(launch.args + bytes) - options->buffers;
	}
	*options = (struct ferry_check_options){ 0 };
	return NULL;
}

/* The table's place lies before the entries for the buffers. Returns the size of all in it. */
static __u64 read_indirect(struct checker *checker, const __u64 *buffers)
{
	const struct range window = { chip.device_window, chip.device_window_bytes };
	struct ferry_buffer_ref table;
	__u64 bytes = 0;

	checker->indirect_count = 0;
	if (!(checker->options.flags & FERRY_CHECK_INDIRECT) ||
	    to_address(buffers) - to_address(launch.args) < sizeof(table))
		return 0;
	memcpy(&table, (const __u8 *)buffers - sizeof(table), sizeof(table));
	if (!range_holds(window, table.address, table.size))
		return 0;

	checker->indirect = to_pointer(table.address);
	checker->indirect_count = table.size / sizeof(*checker->indirect);
	for (size_t i = 0; i < checker->indirect_count; i++)
		bytes += page_align(checker->indirect[i].size);
	return bytes;
}

static const struct ferry_check_object *indirect_at(const struct checker *checker, __u64 address)
{
	size_t low = 0, high = checker->indirect_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct ferry_check_object *object = &checker->indirect[middle];

		if (range_holds(object_range(object), address, 1))
			return object;
		if (address < object->address)
			high = middle;
		else
			low = middle + 1;
	}
	return NULL;
}

/* Two arguments may be the same buffer, and only one of them be written. */
static bool may_change(const struct ferry_check_object *buffer,
		       const struct ferry_check_object *objects, __u32 count)
{
	for (const struct ferry_check_object *other = objects; other < objects + count; other++)
		if (!(other->flags & FERRY_OBJECT_NOT_WRITTEN) &&
		    other->address < buffer->address + buffer->size &&
		    buffer->address < other->address + other->size)
			return true;
	return false;
}

__u64 objects_begin_launch(struct checker *checker, const struct ferry_check_object *objects)
{
	const __u64 *buffers = read_options(&checker->options);
	bool shadows = checker->kernel_flags & FERRY_KERNEL_SHADOWS;
	/* A race with the group's own copy is a missing barrier. */
	__u32 races = KIND(DATA_RACE) |
		      (checker->kernel_flags & FERRY_KERNEL_COPIES ? KIND(MISSING_BARRIER) : 0);
	__u32 count = MIN(checker->object_count, MAX_SHARED_OBJECTS), buffer = 0;
	__u64 watched_bytes = read_indirect(checker, buffers);

	checker->indirect_extra = (struct extra){ .watched = races & ~checker->options.ignored };
	for (__u32 i = 0; i < count; i++) {
		struct extra *extra = &checker->extras[i];

		*extra = (struct extra){ 0 };
		if (objects[i].space == FERRY_SPACE_LOCAL) {
			extra->to_shadow = shadows ? shadow_scratchpad_distance(checker) : 0;
			extra->watched = KIND(MISSING_BARRIER) & ~checker->options.ignored;
		}
		if (objects[i].space != FERRY_SPACE_GLOBAL)
			continue;

		if (buffer < checker->options.buffers) {
			__u64 shadow = buffers[buffer] % (1ULL << FERRY_BUFFER_FLAGS_SHIFT);

			extra->to_shadow = shadow ? shadow - objects[i].address : 0;
			extra->flags = buffers[buffer++] >> FERRY_BUFFER_FLAGS_SHIFT;
		}
		extra->watched = (races & ~checker->options.ignored) &&
				 may_change(&objects[i], objects, count);
		watched_bytes += extra->watched ? page_align(objects[i].size) : 0;
	}
	return watched_bytes;
}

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
	return found ?: indirect_at(checker, address);
}

/* An argument may point into the middle of shared virtual memory, and be used backwards. */
const struct ferry_check_object *object_for(const struct checker *checker, unsigned int item,
					    const struct ferry_check_object *origin, __u64 address)
{
	if (!origin)
		return object_at(checker, item, address);
	if (address >= origin->address)
		return origin;
	return indirect_at(checker, origin->address + origin->size - 1) ?: origin;
}

void ferry_check_escape(const void *pointer, const struct ferry_check_object *object)
{
	if (object && object->space != FERRY_SPACE_GLOBAL &&
	    !range_holds(object_range(object), to_address(pointer), 1))
		this_core->checker->loose = true;
}

/* One array's end may be the next one's start, and buffers may overlap. */
const struct ferry_check_object *ferry_check_origin(const void *pointer)
{
	const struct checker *checker = this_core->checker;
	const struct ferry_check_object *object =
		checker->loose ? NULL :
				 object_at(checker, current_item(this_core), to_address(pointer));

	return object && object->space != FERRY_SPACE_GLOBAL ? object : NULL;
}

void check_buffer_flags(struct checker *checker, const struct access *access)
{
	__u32 flags = extra_of(checker, access)->flags;
	struct report wrong = { .item = access->item, .site = access->site };

	if (access->write && (flags & FERRY_BUFFER_READ_ONLY)) {
		wrong.kind = FERRY_FINDING_READ_ONLY_WRITE;
		wrong.mend = "Create the buffer with CL_MEM_READ_WRITE, or write to another one.";
		report(checker, &wrong, "%s writes to %s, which is CL_MEM_READ_ONLY",
		       name_maker(access).text, name_object(access->object).text);
	} else if ((!access->write || (access->site->flags & FERRY_ACCESS_UPDATE)) &&
		   (flags & FERRY_BUFFER_WRITE_ONLY)) {
		wrong.kind = FERRY_FINDING_WRITE_ONLY_READ;
		wrong.mend =
			"Create the buffer with CL_MEM_READ_WRITE, or keep the value in a variable.";
		report(checker, &wrong, "%s reads %s, which is CL_MEM_WRITE_ONLY",
		       name_maker(access).text, name_object(access->object).text);
	}
}

bool check_null(struct checker *checker, const struct access *access, __u64 address)
{
	const struct ferry_check_object *object = access->object;
	struct report null = { FERRY_FINDING_NULL_POINTER, access->item, access->site };

	if (object ? object->address : address >= NULL_BYTES)
		return false;
	if (object) {
		null.mend = "Pass a buffer for that argument, or test it before use.";
		report(checker, &null, "%s %s %s, which is a null pointer", name_maker(access).text,
		       name_access(access->write), name_object(object).text);
	} else {
		null.mend = "Set the pointer on every path, or test it before use.";
		report(checker, &null, "%s %s through a null pointer, at byte %llu",
		       name_maker(access).text, name_access(access->write), address);
	}
	return true;
}
