// SPDX-License-Identifier: MIT
/*
 * Lays out a kernel's local arguments so that padding does not refuse a kernel that fits.
 *
 * The kernel's own variables start the scratchpad. The arguments lie end to end on either side of
 * an anchor, which is an offset that has the largest of their alignments. On each side the most
 * aligned one is nearest to the anchor, so no padding is needed between them:
 *
 *	| own variables | gap | char | int | float4 | float4 | short |
 *	0                                           ^ anchor
 *
 * Programs cast a "local char *" or a "local void *" to wider types, so each argument gets the
 * largest alignment that there is room for. With little room, that is what its size is a multiple
 * of.
 *
 * Usually all of them are below the anchor. Then the total is their sum rounded up to the largest
 * alignment, which fits whenever the sum does and the scratchpad's size has that alignment too.
 * If it does not fit, those that make the gap smallest stay below, and the others go above.
 */
#include "locals.h"

#include "ferry_core.h"
#include "util.h"

/* Far more than any scratchpad, and so small that no sum of such sizes wraps. */
#define MAX_COUNTED_BYTES (1ULL << 48)

/* With no division, since this runs for each launch. */
static uint64_t align_up(uint64_t offset, uint64_t alignment)
{
	return (offset + alignment - 1) & -alignment;
}

static uint64_t counted_bytes(const struct local_arg *arg)
{
	return MIN(arg->bytes, MAX_COUNTED_BYTES);
}

static uint64_t padded_bytes(const struct local_arg *arg)
{
	return align_up(counted_bytes(arg), arg->alignment);
}

/* How far the arguments are aligned, from the most generous. */
enum generosity {
	FOR_ANY_TYPE,
	BY_SIZE,
	BY_TYPE,
};

/* Choose the arguments' alignments, and return the largest. */
static uint32_t choose_alignments(struct local_arg *args, unsigned int count,
				  enum generosity generosity)
{
	uint32_t largest = 1;

	for (struct local_arg *arg = args; arg < args + count; arg++) {
		uint64_t alignment = arg->bytes ? arg->type_alignment : 1;

		if (generosity == FOR_ANY_TYPE && arg->bytes)
			alignment = FERRY_CORE_ALIGN;
		else if (generosity == BY_SIZE)
			alignment = MAX(alignment, arg->bytes & -arg->bytes);
		arg->alignment = MIN(alignment, FERRY_CORE_ALIGN);
		arg->below = true;
		largest = MAX(largest, arg->alignment);
	}
	return largest;
}

/*
 * Choose the arguments below the anchor so that the gap is smallest. That is a subset sum modulo
 * @largest: for each remainder that some subset leaves, note the argument that first reached it.
 */
static void choose_sides(struct local_arg *args, unsigned int count, uint32_t own_bytes,
			 uint32_t largest)
{
	/* That argument's number from 1; 0 for the empty subset; UINT32_MAX if not reached. */
	uint32_t reached_by[FERRY_CORE_ALIGN];
	uint32_t mask = largest - 1, rest = 0;

	memset(reached_by, 0xff, sizeof(reached_by));
	reached_by[own_bytes & mask] = 0;
	for (uint32_t i = 0; i < count; i++) {
		args[i].below = false;
		for (uint32_t from = 0; from < largest; from++) {
			uint32_t to = (from + padded_bytes(&args[i])) & mask;

			if (reached_by[from] <= i && reached_by[to] == UINT32_MAX)
				reached_by[to] = i + 1;
		}
	}

	/* A remainder of 0 leaves no gap, and one of @largest - 1 leaves a byte. */
	while (reached_by[rest] == UINT32_MAX)
		rest = (rest - 1) & mask;
	while (reached_by[rest]) {
		struct local_arg *arg = &args[reached_by[rest] - 1];

		arg->below = true;
		rest = (rest - padded_bytes(arg)) & mask;
	}
}

/* Give each argument its offset, and return where the highest one ends. */
static uint64_t lay_out(struct local_arg *args, unsigned int count, uint32_t own_bytes,
			uint32_t largest)
{
	uint64_t low = own_bytes, high;
	uint32_t alignments = 0;

	for (const struct local_arg *arg = args; arg < args + count; arg++) {
		low += arg->below ? padded_bytes(arg) : 0;
		alignments |= arg->bytes ? arg->alignment : 0;
	}
	low = align_up(low, largest);
	high = low;

	for (uint32_t alignment = largest; alignment; alignment /= 2) {
		if (!(alignments & alignment))
			continue;
		for (struct local_arg *arg = args; arg < args + count; arg++) {
			if (arg->alignment != alignment)
				continue;
			if (arg->below) {
				low -= padded_bytes(arg);
				arg->offset = low;
			} else {
				arg->offset = align_up(high, alignment);
				high = arg->offset + counted_bytes(arg);
			}
		}
	}
	return high;
}

static uint64_t place(struct local_arg *args, unsigned int count, uint32_t own_bytes, uint32_t room,
		      enum generosity generosity)
{
	uint32_t largest = choose_alignments(args, count, generosity);
	uint64_t total = lay_out(args, count, own_bytes, largest);

	if (total <= room)
		return total;
	choose_sides(args, count, own_bytes, largest);
	return lay_out(args, count, own_bytes, largest);
}

uint64_t locals_place(struct local_arg *args, unsigned int count, uint32_t own_bytes, uint32_t room)
{
	uint64_t total = UINT64_MAX;

	for (enum generosity how = FOR_ANY_TYPE; how <= BY_TYPE && total > room; how++)
		total = place(args, count, own_bytes, room, how);
	return total;
}
