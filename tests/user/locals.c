// SPDX-License-Identifier: MIT
/* The layout of local arguments, on random kernels, against a search of every order. */
#include "locals.h"

#include <sys/param.h>

#include "ferry_core.h"
#include "tap.h"

#define MAX_ARGS 5
#define ROUNDS 20000

struct sample {
	struct local_arg args[MAX_ARGS];
	unsigned int count;
	uint32_t own_bytes;
	uint32_t sum;
};

/* With @whole, each size is a whole number of elements. */
static struct sample random_sample(bool whole)
{
	struct sample s = { .count = 1 + lrand48() % MAX_ARGS };

	s.own_bytes = lrand48() % 2 ? lrand48() % 300 : 0;
	s.sum = s.own_bytes;
	for (unsigned int i = 0; i < s.count; i++) {
		s.args[i].type_alignment = 1U << lrand48() % 8;
		s.args[i].bytes = (1 + lrand48() % 40) * (whole ? s.args[i].type_alignment : 1);
		s.sum += s.args[i].bytes;
	}
	return s;
}

/* The least scratchpad that any order of the arguments outside @placed needs, from @start on. */
static uint64_t least_bytes(const struct sample *s, unsigned int placed, uint64_t start)
{
	uint64_t least = UINT64_MAX;

	for (unsigned int i = 0; i < s->count; i++) {
		uint64_t end = roundup(start, s->args[i].type_alignment) + s->args[i].bytes;

		if (!(placed & 1U << i)) {
			end = least_bytes(s, placed | 1U << i, end);
			least = MIN(least, end);
		}
	}
	return least == UINT64_MAX ? start : least;
}

/* Whether the arguments fit in @room, aligned and apart. With @by_size, as their sizes allow. */
static bool fits(struct sample *s, uint32_t room, bool by_size)
{
	uint64_t total = locals_place(s->args, s->count, s->own_bytes, room);
	bool good = total <= room;

	for (const struct local_arg *a = s->args; a < s->args + s->count; a++) {
		good &= a->offset >= s->own_bytes && a->offset + a->bytes <= total &&
			!(a->offset % a->type_alignment);
		good &= !by_size || !(a->offset % MIN(a->bytes & -a->bytes, FERRY_CORE_ALIGN));
		for (const struct local_arg *b = s->args; b < a; b++)
			good &= a->offset + a->bytes <= b->offset ||
				b->offset + b->bytes <= a->offset;
	}
	return good;
}

int main(void)
{
	struct local_arg huge[] = { { .bytes = 1ULL << 63, .type_alignment = 4 },
				    { .bytes = 1ULL << 63, .type_alignment = 4 },
				    { .bytes = UINT64_MAX, .type_alignment = 4 } };
	int full = 0, tight = 0, refused = 0, ragged = 0, roomy = 0;

	srand48(1);
	for (int round = 0; round < ROUNDS; round++) {
		struct sample s = random_sample(true);
		uint64_t least = least_bytes(&s, 0, s.own_bytes);

		full += fits(&s, roundup(s.sum, FERRY_CORE_ALIGN), true);
		tight += fits(&s, least, false);
		refused += locals_place(s.args, s.count, s.own_bytes, least - 1) == least;
		s = random_sample(false);
		ragged += fits(&s, s.sum + (s.count + 1) * FERRY_CORE_ALIGN, true);
		roomy += !(s.args[round % s.count].offset % FERRY_CORE_ALIGN);
	}
	tap_eq(full, ROUNDS, "a sum that fits a scratchpad of whole lines is aligned by size");
	tap_eq(tight, ROUNDS, "what fits in any order fits, whatever the scratchpad's size");
	tap_eq(refused, ROUNDS, "with a byte less, the result is the size that would do");
	tap_eq(ragged, ROUNDS, "sizes that end within an element stay aligned and apart");
	tap_eq(roomy, ROUNDS, "with room to spare, each is aligned for any type");
	tap_ok(locals_place(huge, 2, 8, 1024) > UINT32_MAX &&
		       locals_place(huge + 2, 1, 8, 1024) > UINT32_MAX,
	       "huge sizes do not wrap");
	return tap_done();
}
