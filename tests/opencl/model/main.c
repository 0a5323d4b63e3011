// SPDX-License-Identifier: MIT
/* opencl-model FIRST COUNT: run the sequences of COUNT seeds, on all of the platform's devices. */

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "model.h"

#define MAX_DEVICES 4

/* Enough to compile every kernel on a busy machine. */
#define HANG_SECONDS 200

struct ocl ocl;

/* The current sequence, as TAP's comments. */
static char story[1 << 16];
static size_t story_length;
static bool agrees;

static void append(const char *format, va_list args)
{
	char line[256];

	vsnprintf(line, sizeof(line), format, args);
	if (story_length + 2 * sizeof(line) < sizeof(story))
		story_length += sprintf(story + story_length, "# %s\n", line);
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	append(format, args);
	va_end(args);
}

void disagree(const char *format, ...)
{
	va_list args;

	note("wrong:");
	va_start(args, format);
	append(format, args);
	va_end(args);
	agrees = false;
}

/* After a hang or a crash. */
static void tell_and_end(int number)
{
	if (write(STDOUT_FILENO, story, story_length) < 0)
		_exit(EXIT_FAILURE);
	signal(number, SIG_DFL);
	raise(number);
}

static void run_sequence(unsigned long seed, const cl_device_id *devices, unsigned int count)
{
	story_length = 0;
	agrees = true;
	alarm(HANG_SECONDS);
	note("seed %lu", seed);

	fixture_seed(seed);
	objects_create();
	order_begin(devices, count);
	while (agrees && !steps_are_over())
		steps_take_one();
	steps_finish();
	order_end();
	objects_release();

	if (!tap_ok(agrees, "seed %lu agrees with the model", seed))
		fwrite(story, 1, story_length, stdout);
}

int main(int argc, char **argv)
{
	cl_command_queue queues[MAX_DEVICES];
	cl_device_id devices[MAX_DEVICES];
	unsigned long first, count;
	unsigned int device_count;

	if (argc != 3)
		tap_bail("usage: %s FIRST COUNT", argv[0]);
	first = strtoul(argv[1], NULL, 0);
	count = strtoul(argv[2], NULL, 0);

	device_count = fixture_open_all(&ocl, queues, MAX_DEVICES);
	OCL_CHECK(
		clGetContextInfo(ocl.context, CL_CONTEXT_DEVICES, sizeof(devices), devices, NULL));
	steps_build_kernels();
	signal(SIGALRM, tell_and_end);
	signal(SIGSEGV, tell_and_end);
	for (unsigned long seed = first; seed < first + count; seed++)
		run_sequence(seed, devices, device_count);
	return tap_done();
}
