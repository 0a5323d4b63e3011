// SPDX-License-Identifier: MIT
/* In place of libFuzzer: a quick run on seeded noise, which keeps each fuzzer working. */
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz.h"
#include "tap.h"

#define INPUTS 200
#define MAX_BYTES 600

static void run_inputs(void)
{
	srand48(1);
	for (int run = 0; run < INPUTS; run++) {
		size_t size = 1 + lrand48() % MAX_BYTES;
		uint8_t *data = malloc(size);

		tap_require(data);
		for (size_t i = 0; i < size; i++)
			data[i] = lrand48();
		LLVMFuzzerTestOneInput(data, size);
		free(data);
	}
}

/* A fuzzer aborts when a check of its own fails, so it runs in a child whose end is judged. */
int main(void)
{
	pid_t child = fork();
	int status;

	tap_require(child >= 0);
	if (!child) {
		run_inputs();
		return EXIT_SUCCESS;
	}
	tap_require(waitpid(child, &status, 0) == child);
	tap_eq(status, 0, "the fuzzer's own checks hold on seeded inputs");
	return tap_done();
}
