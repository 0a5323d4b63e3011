// SPDX-License-Identifier: MIT
/*
 * A stateful fuzzer of the driver's system calls; see Documentation/driver-fuzzer.rst.
 *
 * Its files, lowest first: dice, world, packets, the steps, worker, faults, round and main.
 */
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>

#include "machine.h"
#include "packets.h"
#include "post.h"
#include "round.h"
#include "tap.h"

static struct round next = { .seed = 1,
			     .processes = 3,
			     .threads = 3,
			     .steps = 300,
			     .faults = true };
static uint64_t rounds = UINT64_MAX, seconds = 30;

static __attribute__((noreturn)) void usage(void)
{
	fputs("Usage: driver-fuzz [--seed N] [--rounds N] [--seconds N] [--processes N]\n"
	      "                   [--threads N] [--steps N] [--no-faults] [--verbose]\n"
	      "Run it under \"ferry run --vm --qmp --devices 2\".\n",
	      stderr);
	exit(2);
}

static uint64_t number(uint64_t most)
{
	char *end;
	uint64_t value = strtoull(optarg, &end, 0);

	if (*end || *optarg == '-' || !value || value > most) {
		fprintf(stderr, "'%s' is no number from 1 to %" PRIu64 "\n", optarg, most);
		usage();
	}
	return value;
}

static void read_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "seed", required_argument, NULL, 's' },
		{ "rounds", required_argument, NULL, 'r' },
		{ "seconds", required_argument, NULL, 'S' },
		{ "processes", required_argument, NULL, 'p' },
		{ "threads", required_argument, NULL, 't' },
		{ "steps", required_argument, NULL, 'n' },
		{ "no-faults", no_argument, NULL, 'F' },
		{ "verbose", no_argument, NULL, 'v' },
		{},
	};
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		switch (option) {
		case 's':
			next.seed = number(UINT64_MAX);
			break;
		case 'r':
			rounds = number(UINT64_MAX);
			break;
		case 'S':
			seconds = number(INT_MAX);
			break;
		case 'p':
			next.processes = number(MOST_PROCESSES);
			break;
		case 't':
			next.threads = number(MOST_THREADS);
			break;
		case 'n':
			next.steps = number(INT_MAX);
			break;
		case 'F':
			next.faults = false;
			break;
		case 'v':
			verbose = true;
			break;
		default:
			usage();
		}
	}
	if (optind < argc)
		usage();
}

int main(int argc, char **argv)
{
	int64_t deadline;

	read_options(argc, argv);
	/* Only the guest of "ferry run --qmp" has this, and no other machine should be fuzzed. */
	if (!getenv("FERRY_QMP"))
		usage();
	device_address(DEVICES - 1);
	world_create();
	packets_create();
	post_create();
	workers_create();

	deadline = now_ns() + (int64_t)seconds * 1000 * MS;
	do {
		const char *problem;

		tap_diag("seed %" PRIu64 " begins", next.seed);
		problem = round_run(&next);
		if (!tap_ok(!problem, "seed %" PRIu64, next.seed)) {
			tap_diag("%s; replay it with --seed %" PRIu64 " --rounds 1", problem,
				 next.seed);
			break;
		}
		next.seed++;
	} while (--rounds && now_ns() < deadline);
	return tap_done();
}
