/* SPDX-License-Identifier: MIT */
#ifndef DRIVER_FUZZ_DICE_H
#define DRIVER_FUZZ_DICE_H

/* Every choice of the fuzzer. Each thread has its own generator. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
#define ANY_OF(array) ((array)[roll(COUNT_OF(array))])

/* Start the sequence that belongs to this seed and this stream. */
void dice_seed(uint64_t seed, uint64_t stream);
/* A number below the limit. */
uint32_t roll(uint32_t limit);
bool one_in(uint32_t chances);
/* Now and then, give one field of a structure a value that is likely to be wrong. */
void maybe_damage(void *structure, size_t size);

#endif /* DRIVER_FUZZ_DICE_H */
