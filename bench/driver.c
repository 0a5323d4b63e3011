// SPDX-License-Identifier: MIT
/* Measures the driver, in a guest, for rows_driver.py. */
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "fixture.h"

#define COPY_BYTES (64 * MIB)
#define COPY_TURNS 10
#define EMPTY_TURNS 20
#define EMPTY_JOBS_A_TURN 100
#define SMALL_JOBS 10000
#define BATCH 100
#define US 1000.0

static struct rig rig;

static void time_copy(const char *key, struct accel_buffer *dst, struct accel_buffer *src)
{
	uint64_t start = now_ns();
	accel_event event = 0;

	must(accel_async_copy(rig.queue, accel_at(dst, 0), accel_at(src, 0), COPY_BYTES, &event));
	must(accel_wait_group_events(1, &event));
	printf("%s %f\n", key, (double)(now_ns() - start) / MS);
}

static void copy_pinned(void)
{
	char *in = random_bytes(COPY_BYTES, 1), *out = zeroes(COPY_BYTES);
	struct accel_buffer *device = rig_buffer(&rig, COPY_BYTES, 0), *from, *to;

	must(accel_buffer_from_pointer(rig.context, in, COPY_BYTES, 0, &from));
	must(accel_buffer_from_pointer(rig.context, out, COPY_BYTES, 0, &to));
	/* The first turn only faults the host's pages in. */
	for (int turn = 0; turn <= COPY_TURNS; turn++) {
		in[turn * MIB]++;
		time_copy(turn ? "to-device" : "cold", device, from);
		time_copy(turn ? "to-host" : "cold", to, device);
		tap_require(in[turn * MIB] == out[turn * MIB]);
	}
	tap_require(!memcmp(in, out, COPY_BYTES));
}

/* Each read of the file times one empty admin command, from its doorbell to its interrupt. */
static void ping(int file)
{
	char text[32] = "";

	tap_require(pread(file, text, sizeof(text) - 1, 0) > 0);
	printf("doorbell %f\n", strtod(text, NULL) / US);
}

static void empty_jobs(void)
{
	double times[EMPTY_JOBS_A_TURN];
	glob_t found;
	int file;

	tap_require(!glob("/sys/kernel/debug/accel/*/ping_ns", 0, NULL, &found));
	file = open(found.gl_pathv[0], O_RDONLY);
	globfree(&found);

	for (int turn = 0; turn < EMPTY_TURNS; turn++) {
		for (int i = 0; i < EMPTY_JOBS_A_TURN; i++)
			ping(file);
		for (int i = 0; i < EMPTY_JOBS_A_TURN; i++) {
			uint64_t start = now_ns();
			accel_event event = 0;

			must(accel_async_marker(rig.queue, &event));
			must(accel_wait_group_events(1, &event));
			times[i] = (double)(now_ns() - start) / US;
		}
		for (int i = 0; i < EMPTY_JOBS_A_TURN; i++)
			printf("empty %f\n", times[i]);
	}
	close(file);
}

static unsigned long interrupts(void)
{
	FILE *file = fopen("/proc/interrupts", "re");
	unsigned long total = 0;
	char line[1024];

	tap_require(file);
	while (fgets(line, sizeof(line), file)) {
		char *at = strchr(line, ':'), *before = NULL;

		if (!at || !strstr(line, "ferry-"))
			continue;
		for (at++; at != before; total += strtoul(before, &at, 10))
			before = at;
	}
	fclose(file);
	return total;
}

static void small_jobs(void)
{
	static accel_event events[SMALL_JOBS];
	struct accel_buffer *word = rig_buffer(&rig, sizeof(uint32_t), 0);
	unsigned long before = interrupts();

	for (uint32_t i = 0; i < SMALL_JOBS; i++) {
		if (i % BATCH == 0)
			accel_batch_begin(rig.queue);
		must(accel_async_fill(rig.queue, accel_at(word, 0), &i, sizeof(i), sizeof(i),
				      &events[i]));
		if (i % BATCH == BATCH - 1)
			must(accel_batch_end(rig.queue));
	}
	must(accel_wait_all(1, &events[SMALL_JOBS - 1], ACCEL_FOREVER));
	printf("jobs-per-interrupt %f\n", SMALL_JOBS / (double)(interrupts() - before));
	must(accel_wait_group_events(SMALL_JOBS, events));
	tap_require(rig_word(&rig, word) == SMALL_JOBS - 1);
}

int main(void)
{
	/* Output leaves the guest by an interrupt of its own, which must not come while measuring. */
	static char output[MIB];

	setvbuf(stdout, output, _IOFBF, sizeof(output));
	rig_open(&rig, 0);
	copy_pinned();
	empty_jobs();
	small_jobs();
	return EXIT_SUCCESS;
}
