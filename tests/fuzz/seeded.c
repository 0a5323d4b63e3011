// SPDX-License-Identifier: MIT
/* In place of libFuzzer: a quick run on seeded noise, which keeps each fuzzer working. */
#include "fuzz.h"
#include "tap.h"

#define INPUTS 200
#define MAX_BYTES 600

int main(void)
{
	int run = 0;

	srand48(1);
	for (; run < INPUTS; run++) {
		size_t size = 1 + lrand48() % MAX_BYTES;
		uint8_t *data = malloc(size);

		tap_require(data);
		for (size_t i = 0; i < size; i++)
			data[i] = lrand48();
		LLVMFuzzerTestOneInput(data, size);
		free(data);
	}
	tap_eq(run, INPUTS, "the fuzzer's own checks hold on seeded inputs");
	return tap_done();
}
