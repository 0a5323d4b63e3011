// SPDX-License-Identifier: MIT
/* 16 processes run many jobs. None is lost, and memory stays flat. Usage: soak JOBS */
#include <inttypes.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fixture.h"

#define PROCESSES 16
#define ROUND 250
/* Both are far below what leaking a job, or a fence, each time would add in a full run. */
#define PROCESS_SLACK_KIB 1024
#define KERNEL_SLACK_KIB 8192

/* Everyone meets here after warming up and at the end, and again once memory has been measured. */
static struct {
	pthread_barrier_t barrier;
	uint64_t ended[PROCESSES];
} *shared;

static void meet(void)
{
	pthread_barrier_wait(&shared->barrier);
	pthread_barrier_wait(&shared->barrier);
}

/* Fills on one queue, copies back on the other, and now and then a launch. */
static uint64_t run_round(struct rig *rig, struct accel_queue *back, struct accel_buffer *device,
			  struct accel_buffer *host, uint32_t round)
{
	accel_event events[ROUND] = {};
	uint64_t ended = 0;
	uint32_t *words;

	must(accel_buffer_map(host, (void **)&words));
	must(rig_launch(rig, TEST_ENTRY_EMPTY, 1, (struct test_args){}, &events[0]));
	must(accel_async_marker(back, &events[1]));
	/* Some rounds go job by job, and some in a batch. */
	if (round % 2)
		accel_batch_begin(rig->queue);
	for (uint32_t i = 2; i < ROUND; i += 2) {
		uint32_t value = round * ROUND + i;

		must(accel_async_fill(rig->queue, accel_at(device, i * sizeof(i)), &value,
				      sizeof(i), sizeof(i), &events[i]));
	}
	if (round % 2)
		must(accel_batch_end(rig->queue));
	for (uint32_t i = 2; i < ROUND; i += 2) {
		must(accel_queue_depend(back, 1, &events[i]));
		must(accel_async_copy(back, accel_at(host, i * sizeof(i)),
				      accel_at(device, i * sizeof(i)), sizeof(i), &events[i + 1]));
	}

	accel_wait_all(ROUND, events, 5 * PATIENCE_MS * MS);
	for (uint32_t i = 0; i < ROUND; i++) {
		ended += !accel_event_status(events[i]) &&
			 (i < 2 || words[i & ~1] == round * ROUND + (i & ~1));
		accel_event_release(events[i]);
	}
	return ended;
}

static void run_process(uint64_t *ended, uint32_t rounds)
{
	struct accel_buffer *device, *host;
	struct accel_queue *back;
	struct rig rig;

	rig_open(&rig, 0);
	back = rig_queue(&rig);
	device = rig_buffer(&rig, ROUND * sizeof(uint32_t), 0);
	host = rig_buffer(&rig, ROUND * sizeof(uint32_t), ACCEL_BUFFER_HOST);
	for (uint32_t round = 0; round < rounds; round++) {
		if (round == rounds / 4)
			meet();
		*ended += run_round(&rig, back, device, host, round);
	}
	meet();
	accel_buffer_destroy(device);
	accel_buffer_destroy(host);
	accel_queue_destroy(back);
	rig_close(&rig);
}

static void measure(const pid_t *children, long *process_kib, long *kernel_kib)
{
	pthread_barrier_wait(&shared->barrier);
	/* The kernel frees fences after a grace period. */
	sleep(1);
	for (int i = 0; i < PROCESSES; i++)
		*process_kib += process_status(children[i], "RssAnon") / PROCESSES;
	*kernel_kib = read_field("/proc/meminfo", "SUnreclaim");
	pthread_barrier_wait(&shared->barrier);
}

int main(int argc, char **argv)
{
	uint32_t rounds = argc == 2 ? strtoul(argv[1], NULL, 0) / PROCESSES / ROUND : 0;
	long process_kib[2] = {}, kernel_kib[2];
	struct accel_settings settings;
	pthread_barrierattr_t across;
	pid_t children[PROCESSES];
	uint64_t ended = 0;
	bool well = true;

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	tap_require(rounds && shared != MAP_FAILED);
	pthread_barrierattr_init(&across);
	pthread_barrierattr_setpshared(&across, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&shared->barrier, &across, PROCESSES + 1);
	for (int i = 0; i < PROCESSES; i++) {
		children[i] = fork();
		tap_require(children[i] >= 0);
		if (!children[i]) {
			run_process(&shared->ended[i], rounds);
			exit(EXIT_SUCCESS);
		}
	}

	for (int i = 0; i < 2; i++)
		measure(children, &process_kib[i], &kernel_kib[i]);
	for (int i = 0; i < PROCESSES; i++) {
		well &= child_succeeds(children[i]);
		ended += shared->ended[i];
	}
	tap_ok(well, "%d processes end well", PROCESSES);
	tap_eq(ended, (uint64_t)PROCESSES * ROUND * rounds,
	       "%" PRIu64 " jobs end, with the right data", ended);
	tap_ok(process_kib[1] < process_kib[0] + PROCESS_SLACK_KIB,
	       "a process's memory is flat: %ld KiB, then %ld", process_kib[0], process_kib[1]);
	must(accel_settings_get(&settings, sizeof(settings)));
	if (settings.backend == ACCEL_BACKEND_DRM)
		tap_ok(kernel_kib[1] < kernel_kib[0] + KERNEL_SLACK_KIB,
		       "the kernel's memory is flat: %ld KiB, then %ld", kernel_kib[0],
		       kernel_kib[1]);
	return tap_done();
}
