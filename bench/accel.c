// SPDX-License-Identifier: MIT
/* Measures libaccel for rows_accel.py. */
#include <time.h>
#include <unistd.h>

#include "fixture.h"

#define COPY_BYTES (64 * MIB)
#define FEW 1000
#define MANY 100000
#define IDLE_CONTEXTS 8
#define IDLE_SECONDS 2
#define BUSY_CLIENTS 3
/* Groups of some tens of microseconds, and enough of them for minutes. */
#define BUSY_TURNS 20000
#define BUSY_GROUPS (4 * MIB)
#define URGENT_LAUNCHES 60

static struct rig rig;

static void sample(const char *key, uint64_t since, double unit_ns)
{
	printf("%s %f\n", key, (double)(now_ns() - since) / unit_ns);
}

static void copy(void)
{
	struct accel_buffer *buffer = rig_buffer(&rig, COPY_BYTES, 0);
	char *in = random_bytes(COPY_BYTES, 1), *plain = zeroes(COPY_BYTES);
	char *out = zeroes(COPY_BYTES);

	/* The first turn only faults the pages in. */
	for (int turn = 0; turn <= 10; turn++) {
		uint64_t start;

		in[turn * MIB]++;
		start = now_ns();
		memcpy(plain, in, COPY_BYTES);
		sample(turn ? "memcpy" : "cold", start, MS);
		tap_require(!memcmp(in, plain, COPY_BYTES));

		start = now_ns();
		rig_write(&rig, buffer, in, COPY_BYTES);
		sample(turn ? "to-device" : "cold", start, MS);
		start = now_ns();
		rig_read(&rig, buffer, out, COPY_BYTES);
		sample(turn ? "to-host" : "cold", start, MS);
		tap_require(!memcmp(in, out, COPY_BYTES));
	}
}

/* Each job has its own event, and none can end before the last has been started. */
static void cycle_jobs(uint32_t live)
{
	static accel_event events[MANY];
	struct accel_buffer *word = rig_buffer(&rig, sizeof(live), 0);
	struct gate gate;

	gate_close(&gate, &rig);
	for (uint32_t i = 0; i < live; i++)
		must(accel_async_fill(rig.queue, accel_at(word, 0), &i, sizeof(i), sizeof(i),
				      &events[i]));
	gate_open(&gate);
	must(accel_wait_group_events(live, events));
	tap_require(rig_word(&rig, word) == live - 1);
	accel_buffer_destroy(word);
}

static void cycle_buffers(uint32_t live)
{
	static struct accel_buffer *buffers[MANY];

	for (uint32_t i = 0; i < live; i++)
		buffers[i] = rig_buffer(&rig, 4 * KIB, 0);
	tap_require(!rig_word(&rig, buffers[live - 1]));
	/* In an order that leaves holes. The step is prime to both counts. */
	for (uint32_t i = 0; i < live; i++)
		accel_buffer_destroy(buffers[i * 7919 % live]);
}

static void time_cycles(const char *key, void (*cycle)(uint32_t), uint32_t live)
{
	uint64_t start = now_ns();

	for (uint32_t done = 0; done < MANY; done += live)
		cycle(live);
	sample(key, start, MANY);
}

static void scale(void)
{
	tap_require(rig_works(&rig));
	time_cycles("few-jobs", cycle_jobs, FEW);
	time_cycles("many-jobs", cycle_jobs, MANY);
	time_cycles("few-buffers", cycle_buffers, FEW);
	time_cycles("many-buffers", cycle_buffers, MANY);
}

static uint64_t read_clock(clockid_t clock)
{
	struct timespec time;

	tap_require(!clock_gettime(clock, &time));
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

/* Of the cores' processes, and of this one's threads other than the caller. */
static uint64_t device_cpu_ns(const pid_t *children, size_t count)
{
	uint64_t total = 0;
	clockid_t clock;

	for (size_t i = 0; i < count; i++) {
		tap_require(!clock_getcpuclockid(children[i], &clock));
		total += read_clock(clock);
	}
	return total + read_clock(CLOCK_PROCESS_CPUTIME_ID) - read_clock(CLOCK_THREAD_CPUTIME_ID);
}

static long resident_kib(void)
{
	pid_t children[IDLE_CONTEXTS + 1];
	long total = process_status(getpid(), "VmRSS");

	for (size_t i = process_children(getpid(), children, ARRAY_SIZE(children)); i--;)
		total += process_status(children[i], "VmRSS");
	return total;
}

static void idle(void)
{
	long before = resident_kib();
	pid_t children[IDLE_CONTEXTS + 1];
	struct rig rigs[IDLE_CONTEXTS];
	int64_t cpu_ns;
	size_t count;

	for (int i = 0; i < IDLE_CONTEXTS; i++) {
		rig_open(&rigs[i], 0);
		tap_require(rig_works(&rigs[i]));
	}
	count = process_children(getpid(), children, ARRAY_SIZE(children));
	tap_require(count >= IDLE_CONTEXTS && rig_works(&rig));
	usleep(10000);

	cpu_ns = (int64_t)-device_cpu_ns(children, count);
	sleep(IDLE_SECONDS);
	cpu_ns += (int64_t)device_cpu_ns(children, count);
	/* In whole microseconds, as reading two clocks in turn is no finer. */
	printf("cpu %lld\n", (long long)(cpu_ns / 1000 / IDLE_SECONDS));
	printf("memory %f\n", (double)(resident_kib() - before) / KIB / IDLE_CONTEXTS);
}

static void kernel(void)
{
	struct accel_buffer *count = rig_buffer(&rig, sizeof(uint32_t), 0);
	struct test_args args = { .out = accel_buffer_address(count), .n = 500000 };
	uint32_t groups = 16 * rig.info.cores, turns = 40;

	for (uint32_t turn = 0; turn < turns; turn++) {
		uint64_t start = now_ns();

		must(rig_launch(&rig, TEST_ENTRY_DELAY, groups, args, NULL));
		must(accel_queue_finish(rig.queue));
		sample(turn ? "time" : "cold", start, MS);
	}
	tap_require(rig_word(&rig, count) == turns * groups);
}

/* From before the call until an empty launch has run, on the device's clock. */
static void sample_start(const char *key, struct rig *on)
{
	uint64_t before, start, end;
	accel_event event = NULL;

	must(accel_device_get_time(on->device, &before));
	must(rig_launch(on, TEST_ENTRY_EMPTY, 1, (struct test_args){}, &event));
	must(accel_wait_all(1, &event, ACCEL_FOREVER));
	must(accel_event_get_times(event, &start, &end));
	accel_event_release(event);
	printf("%s %f\n", key, (double)(end - before) / 1000);
}

static void priority(void)
{
	struct rig high = rig_with_queue(&rig, ACCEL_QUEUE_HIGH_PRIORITY);
	struct rig clients[BUSY_CLIENTS], busy[BUSY_CLIENTS];
	struct slog slogs[BUSY_CLIENTS];
	uint64_t seed = 1;

	for (int i = 0; i < BUSY_CLIENTS; i++) {
		rig_open(&clients[i], 0);
		busy[i] = rig_with_queue(&clients[i], 0);
		slog_begin(&slogs[i], &busy[i], BUSY_GROUPS, BUSY_TURNS, false);
	}
	sample_start("cold", &rig);
	sample_start("cold", &high);
	for (int i = 0; i < 2 * URGENT_LAUNCHES; i++) {
		/* Long enough for the others to have the cores again, and in step with nothing. */
		usleep(10000 + random_below(&seed, 10000));
		sample_start(i % 2 ? "high" : "normal", i % 2 ? &high : &rig);
	}
	for (int i = 0; i < BUSY_CLIENTS; i++) {
		tap_require(accel_event_status(slogs[i].event) == ACCEL_PENDING);
		slog_hasten(&slogs[i], &clients[i]);
	}
	for (int i = 0; i < BUSY_CLIENTS; i++)
		tap_require(slog_end(&slogs[i], &clients[i]));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} rows[] = {
		{ "copy", copy },     { "scale", scale },	{ "idle", idle },
		{ "kernel", kernel }, { "priority", priority },
	};

	for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(rows); i++) {
		if (!strcmp(argv[1], rows[i].name)) {
			rig_open(&rig, 0);
			rows[i].run();
			return EXIT_SUCCESS;
		}
	}
	fprintf(stderr, "usage: %s copy|scale|idle|kernel|priority\n", argv[0]);
	return EXIT_FAILURE;
}
