// SPDX-License-Identifier: MIT
#include "flight.h"

#include <string.h>

#include "report.h"

/* The first offset from @at on that a side covers; its extent or more if there is none. */
static __u64 next_covered(const struct ferry_descriptor *shape, struct side side, __u64 at)
{
	__u64 plane = shape->planes > 1 ? at - at % side.plane_pitch : 0;
	__u64 line = shape->lines > 1 ? (at - plane) / side.line_pitch : 0;

	if (line < shape->lines && at - plane - line * side.line_pitch < shape->line_bytes)
		return at;
	if (line + 1 < shape->lines)
		return plane + (line + 1) * side.line_pitch;
	return shape->planes > 1 ? plane + side.plane_pitch : UINT64_MAX;
}

/* The first of some bytes that a footprint covers, or 0. */
static __u64 first_clash(const struct flying *copy, const struct footprint *footprint,
			 __u64 address, __u64 bytes)
{
	__u64 base = footprint->side.address, at;

	if (!footprint->extent || address >= base + footprint->extent || address + bytes <= base)
		return 0;
	at = next_covered(&copy->descriptor, footprint->side, MAX(address, base) - base);
	return at < footprint->extent && base + at < address + bytes ? base + at : 0;
}

bool flight_check(struct checker *checker, const struct access *access, __u64 address, __u64 bytes)
{
	const struct flight *flight = checker->flight;
	struct report clash = {
		.kind = FERRY_FINDING_ACCESS_IN_FLIGHT,
		.item = access->item,
		.site = access->site,
		.mend = access->by_copy ?
				"Wait for the earlier copy first, or put async_work_group_copy_fence() between the two." :
				"Call wait_group_events() on that copy's event first; a barrier is no wait.",
	};

	for (const struct flying *copy = flight->copies; copy < flight->copies + flight->count;
	     copy++) {
		if (access->by_copy && (copy->fences & fence_flag(access->object->space)))
			continue;
		for (int write = 1; write >= !access->write; write--) {
			__u64 at = first_clash(copy, &copy->by_write[write], address, bytes);

			if (!at)
				continue;
			clash.related = copy->site;
			report(checker, &clash, "%s %s byte %llu of %s, which a copy in flight %s",
			       name_maker(access).text, name_access(access->write),
			       at - access->object->address, name_object(access->object).text,
			       name_access(write));
			return true;
		}
	}
	return false;
}

static void widen_hulls(struct flight *flight, const struct flying *copy)
{
	for (int write = 0; write < 2; write++) {
		const struct footprint *footprint = &copy->by_write[write];
		struct hull *hull = &flight->hulls[footprint->space][write];
		__u64 start = footprint->side.address;

		if (!footprint->extent)
			continue;
		hull->start = hull->end ? MIN(hull->start, start) : start;
		hull->end = MAX(hull->end, start + footprint->extent);
	}
}

void flight_add(struct flight *flight, const struct flying *copy)
{
	if (flight->count == FLIGHT_COPIES) {
		flight->overflowed = true;
		return;
	}
	flight->copies[flight->count++] = *copy;
	widen_hulls(flight, copy);
}

void flight_fence(struct flight *flight, __u32 flags)
{
	for (unsigned int i = flight->count; i-- && (~flight->copies[i].fences & flags);)
		flight->copies[i].fences |= flags;
}

bool flight_has_event(const struct flight *flight, __u64 event)
{
	for (unsigned int i = flight->count; i--;)
		if (flight->copies[i].event == event)
			return true;
	return flight->overflowed;
}

void flight_release(struct flight *flight, __u64 event, const struct ferry_site *site)
{
	unsigned int kept = 0;

	flight->releases[event % FLIGHT_RELEASES] = (struct release){ event, site };
	memset(flight->hulls, 0, sizeof(flight->hulls));
	for (unsigned int i = 0; i < flight->count; i++) {
		if (flight->copies[i].event == event)
			continue;
		widen_hulls(flight, &flight->copies[i]);
		flight->copies[kept++] = flight->copies[i];
	}
	flight->count = kept;
}

const struct ferry_site *flight_releaser(const struct flight *flight, __u64 event)
{
	const struct release *release = &flight->releases[event % FLIGHT_RELEASES];
	const struct core *core = this_core;

	/* An earlier group's handle is one that this group never had. */
	return release->event == event && event >= core->first_event ? release->site : NULL;
}

void flight_end_group(struct checker *checker)
{
	struct flight *flight = checker->flight;
	struct report unwaited = {
		.kind = FERRY_FINDING_UNWAITED_COPY,
		.mend = "Keep the copy's event, and call wait_group_events() on it before the kernel ends.",
	};

	for (unsigned int i = 0; i < flight->count; i++) {
		unwaited.site = flight->copies[i].site;
		report(checker, &unwaited, "the work-group ends with this copy in flight");
	}
	if (flight->overflowed)
		report_gap(checker,
			   "a work-group had more copies in flight than the checker watches");
	memset(flight->hulls, 0, sizeof(flight->hulls));
	flight->count = 0;
	flight->overflowed = false;
}
