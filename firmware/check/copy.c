// SPDX-License-Identifier: MIT
/* Checking a group's copies and waits, and making those that can do no harm. */
#include "flight.h"
#include "history.h"
#include "report.h"
#include "shadow.h"

static const char *name_side(bool write)
{
	return write ? "destination" : "source";
}

/* Whether the copy would fit, had its count been divided by the size of an element. */
static bool counts_bytes(const struct call *call, const struct ferry_check_object *object,
			 struct side side)
{
	struct ferry_descriptor meant = *call->descriptor;
	__u64 element = call->element_bytes;

	if (element < 2)
		return false;
	if (meant.line_bytes == element && meant.lines % element == 0)
		meant.lines /= element;
	else if (meant.line_bytes / element % element == 0)
		meant.line_bytes /= element;
	return range_holds(object_range(object), side.address, descriptor_extent(&meant, side));
}

static bool check_bounds(struct checker *checker, const struct call *call,
			 const struct access *access, struct side side)
{
	const struct ferry_check_object *object = access->object;
	__u64 extent = descriptor_extent(call->descriptor, side);
	struct report stray = { FERRY_FINDING_OUT_OF_BOUNDS, access->item, access->site };
	bool in_bytes;

	if ((!object || !object->address) && check_null(checker, access, side.address))
		return false;
	if (!object) {
		stray.mend = "Pass a pointer into a local array or a buffer.";
		report(checker, &stray, "this copy's %s lies in no local array or buffer",
		       name_side(access->write));
		return false;
	}
	if (range_holds(object_range(object), side.address, extent))
		return true;

	in_bytes = counts_bytes(call, object, side);
	stray.mend =
		in_bytes ?
			"Give the count in elements, not in bytes." :
			"Limit the start, the count and the stride to what the array holds, in the last work-group too.";
	report(checker, &stray, "this copy %s %llu bytes from byte %lld of %s, which has %llu%s",
	       name_access(access->write), extent, (__s64)(side.address - object->address),
	       name_object(object).text, object->size,
	       in_bytes ? "; the count looks like a size in bytes" : "");
	return false;
}

static bool check_shape(struct checker *checker, const struct call *call,
			const struct access *access, struct side side)
{
	struct report invalid = { FERRY_FINDING_INVALID_COPY, access->item, access->site };
	const char *name = name_side(access->write);
	struct ferry_descriptor plane = *call->descriptor;

	plane.planes = 1;
	if (plane.lines > 1 && !side.line_pitch && plane.line_bytes == call->element_bytes) {
		invalid.mend = "Give a stride of at least 1.";
		report(checker, &invalid, "this copy's %s has a stride of zero", name);
	} else if (plane.lines > 1 && side.line_pitch < plane.line_bytes) {
		invalid.mend = "Give a total line length of at least the elements in a line.";
		report(checker, &invalid,
		       "the lines of this copy's %s overlap: they have %llu bytes, and start %llu apart",
		       name, plane.line_bytes, side.line_pitch);
	} else if (call->descriptor->planes > 1 &&
		   side.plane_pitch < descriptor_extent(&plane, side)) {
		invalid.mend =
			"Give a plane area of at least the lines times the total line length.";
		report(checker, &invalid,
		       "the planes of this copy's %s overlap: they span %llu bytes, and start %llu apart",
		       name, descriptor_extent(&plane, side), side.plane_pitch);
	}
	return !invalid.mend;
}

static __u64 line_address(const struct ferry_descriptor *descriptor, struct side side, __u64 line)
{
	return side.address + line / descriptor->lines * side.plane_pitch +
	       line % descriptor->lines * side.line_pitch;
}

static struct side side_of(const struct ferry_descriptor *descriptor, bool write)
{
	return write ? descriptor_dst(descriptor) : descriptor_src(descriptor);
}

/* Check one side, and fill in its footprint if it can be watched. Return whether it is in bounds. */
static bool check_side(struct checker *checker, const struct call *call,
		       const struct access *access, struct footprint *footprint)
{
	struct side side = side_of(call->descriptor, access->write);
	bool well_shaped = check_shape(checker, call, access, side);

	if (!check_bounds(checker, call, access, side))
		return false;
	if (well_shaped && access->object->space < SHARED_SPACES) {
		check_buffer_flags(checker, access);
		*footprint = (struct footprint){ side, descriptor_extent(call->descriptor, side),
						 access->object->space };
	}
	return true;
}

/* Check each line of a copy that is in bounds against what others do, and move its shadow. */
static void check_lines(struct checker *checker, const struct flying *copy, struct access sides[2])
{
	const struct ferry_descriptor *descriptor = &copy->descriptor;
	__u64 bytes = descriptor->line_bytes;
	bool clashed[2] = { false, false };

	for (__u64 line = 0; line < descriptor->lines * descriptor->planes; line++) {
		__u64 at[] = { line_address(descriptor, descriptor_src(descriptor), line),
			       line_address(descriptor, descriptor_dst(descriptor), line) };

		sides[true].value = to_pointer(at[false]);
		for (int write = 1; write >= 0; write--) {
			const struct access *side = &sides[write];

			if (!copy->by_write[write].extent)
				continue;
			if (extra_of(checker, side)->watched)
				history_add(checker, side, at[write], bytes);
			if (!clashed[write] &&
			    flight_may_clash(checker->flight, side, at[write], bytes))
				clashed[write] = flight_check(checker, side, at[write], bytes);
		}
		shadow_move(shadow_at(checker, &sides[true], at[true]),
			    shadow_at(checker, &sides[false], at[false]), bytes);
	}
}

/* Return whether the copy can be made. */
static bool check_copy(struct checker *checker, const struct call *call, unsigned int item,
		       struct flying *copy)
{
	const struct ferry_descriptor *descriptor = call->descriptor;
	struct access sides[] = {
		{ call->site, object_for(checker, item, call->src, descriptor->src), .item = item,
		  .by_copy = true },
		{ call->site, object_for(checker, item, call->dst, descriptor->dst), .item = item,
		  .write = true, .by_copy = true },
	};
	bool dst_fits = check_side(checker, call, &sides[true], &copy->by_write[true]);
	bool src_fits = check_side(checker, call, &sides[false], &copy->by_write[false]);

	/* With a zero stride, a copy within bounds can still be endless. */
	if (!dst_fits || !src_fits || descriptor_bytes(descriptor) > chip.memory_bytes)
		return false;
	check_lines(checker, copy, sides);
	return true;
}

static bool check_event(struct checker *checker, const struct call *call, unsigned int item,
			__u64 event)
{
	struct report invalid = { FERRY_FINDING_INVALID_EVENT, item, call->site };

	/* Kernels commonly wait on an event that is still 0, when a copy was not needed. */
	if (!event || flight_has_event(checker->flight, event))
		return true;

	invalid.related = flight_releaser(checker->flight, event);
	invalid.mend =
		invalid.related ?
			"Wait for an event once, and set it to 0 before a new copy uses it." :
			"Pass 0, or an event that a copy returned and no wait has released.";
	report(checker, &invalid, "this %s is given an event that %s",
	       call->kind == CALL_COPY ? "copy" : "wait",
	       invalid.related ? "an earlier wait has released" : "belongs to no copy in flight");
	return false;
}

__u64 copy_start(struct checker *checker, const struct call *call, unsigned int item)
{
	struct flying copy = { .site = call->site, .descriptor = *call->descriptor };
	__u64 event = check_event(checker, call, item, call->event) ? call->event : 0;

	if (!descriptor_is_empty(call->descriptor)) {
		if (!check_copy(checker, call, item, &copy))
			copy = (struct flying){ .site = call->site };
		/* What a bad copy leaves unwritten is only its echo. */
		if (!copy.by_write[true].extent)
			checker->muted |= KIND(UNINITIALISED_READ);
	}
	/* It lands at once, so that values, marks and shadows change together. */
	copy.event = ferry_dma_start(&copy.descriptor, event, call->element_bytes, 0);
	ferry_dma_wait(1, &(ferry_event_t){ copy.event }, 0);
	flight_add(checker->flight, &copy);
	return copy.event;
}

void copy_wait(struct checker *checker, const struct call *call, unsigned int item)
{
	/* Nothing is released until all are checked: a list may hold a shared event twice. */
	for (__s32 i = 0; i < call->count; i++)
		check_event(checker, call, item, call->events[i]);
	for (__s32 i = 0; i < call->count; i++)
		if (flight_has_event(checker->flight, call->events[i]))
			flight_release(checker->flight, call->events[i], call->site);
}
