// SPDX-License-Identifier: MIT
#include <string.h>

#include "dice.h"

#define DAMAGE_ONE_IN 24
/* Stacks and mappings lie above 2^40. */
#define POINTER_LEAST_BITS 40

static __thread uint64_t state;

/* SplitMix64. */
static uint64_t next(void)
{
	uint64_t bits = state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

void dice_seed(uint64_t seed, uint64_t stream)
{
	state = seed;
	state = next() ^ stream;
	state = next();
}

uint32_t roll(uint32_t limit)
{
	return next() % limit;
}

bool one_in(uint32_t chances)
{
	return !roll(chances);
}

/*
 * A large word may be a pointer, and is replaced whole. With only
 * one half changed, it could make the kernel write over the fuzzer's own memory.
 */
void maybe_damage(void *structure, size_t size)
{
	static const uint64_t wide[] = { 0, 1, 1ULL << 47, INT64_MAX, -4096ULL, UINT64_MAX };
	static const uint32_t narrow[] = { 0, 1, 2, 3, 4, 8, 64, 4096, 4097, 1U << 31, UINT32_MAX };
	uint64_t word;
	char *at;

	if (!one_in(DAMAGE_ONE_IN) || size < sizeof(word))
		return;
	at = (char *)structure + roll(size / sizeof(word)) * sizeof(word);
	memcpy(&word, at, sizeof(word));
	if (word >> POINTER_LEAST_BITS) {
		memcpy(at, &ANY_OF(wide), sizeof(word));
	} else {
		at += roll(2) * sizeof(*narrow);
		memcpy(at, &ANY_OF(narrow), sizeof(*narrow));
	}
}
