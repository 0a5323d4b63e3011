/* SPDX-License-Identifier: MIT */
#ifndef FERRY_FUZZ_H
#define FERRY_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define fuzz_check(condition) \
	((condition) ? (void)0 : (fprintf(stderr, "not true: %s\n", #condition), abort()))

/* An input, read from the front. Past its end it gives zeros. */
struct input {
	const uint8_t *data;
	size_t size;
};

static inline uint64_t take(struct input *input, size_t bytes)
{
	uint64_t value = 0;

	if (bytes > input->size)
		bytes = input->size;
	if (!bytes)
		return 0;
	memcpy(&value, input->data, bytes);
	input->data += bytes;
	input->size -= bytes;
	return value;
}

/* Mostly the usual value, so that an input gets past one check to try the next. */
static inline uint64_t take_or(struct input *input, uint64_t usual)
{
	uint8_t choice = take(input, 1);

	if (choice < 240)
		return usual;
	return choice < 248 ? usual + (int8_t)take(input, 1) : take(input, sizeof(uint64_t));
}

#endif /* FERRY_FUZZ_H */
