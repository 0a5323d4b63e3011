// SPDX-License-Identifier: MIT
/* Threads share a context, a queue and an event, while objects come and go. */
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>

#include "fixture.h"

#define THREADS 8
#define TURNS 20
#define BYTES (8 * KIB)

static struct rig rig;
static struct accel_buffer *tally;
static accel_event shared;
static atomic_int wrong_data, wrong_message;

static void take_turn(uint64_t seed)
{
	struct accel_queue *own = rig_queue(&rig);
	struct accel_buffer *buffer = rig_buffer(&rig, BYTES, 0);
	struct test_args args = { .out = accel_buffer_address(tally) };
	char *in = random_bytes(BYTES, seed), *out = zeroes(BYTES);
	accel_event events[2] = {};

	accel_batch_begin(rig.queue);
	must(accel_async_copy(rig.queue, accel_at(buffer, 0), accel_host(in), BYTES, &events[0]));
	must(rig_launch(&rig, TEST_ENTRY_DELAY, 1, args, &shared));
	must(accel_batch_end(rig.queue));
	must(accel_queue_depend(own, 1, &events[0]));
	must(accel_async_copy(own, accel_host(out), accel_at(buffer, 0), BYTES, &events[1]));
	accel_buffer_destroy(buffer);

	/* Others depend on this queue and wait for it while it goes away. */
	must(accel_async_marker(own, &shared));
	must(accel_queue_depend(rig.queue, 1, &shared));
	must(accel_wait_any(2, events, ACCEL_FOREVER));
	accel_queue_destroy(own);
	must(accel_event_status(shared));
	must(accel_wait_group_events(2, events));
	wrong_data += memcmp(in, out, BYTES) != 0;
	free(in);
	free(out);
}

static void *run(void *data)
{
	uintptr_t number = *(uintptr_t *)data;
	uint64_t bytes;
	char text[32];

	snprintf(text, sizeof(text), "thread %" PRIuPTR, number);
	tap_require(accel_parse_size(text, &bytes) == -EINVAL);
	for (int turn = 0; turn < TURNS; turn++)
		take_turn(number * TURNS + turn);
	wrong_message += !strstr(accel_last_error(), text);
	return NULL;
}

int main(void)
{
	uintptr_t numbers[THREADS];
	pthread_t threads[THREADS];

	rig_open(&rig, 0);
	tally = rig_buffer(&rig, sizeof(uint32_t), 0);
	must(accel_async_marker(rig.queue, &shared));
	for (int i = 0; i < THREADS; i++) {
		numbers[i] = i;
		tap_require(!pthread_create(&threads[i], NULL, run, &numbers[i]));
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);

	tap_eq(accel_wait_group_events(1, &shared), 0, "the event that all threads extended ends");
	tap_eq(rig_word(&rig, tally), THREADS * TURNS, "every launch ran once");
	tap_eq(wrong_data, 0, "every copy is right");
	tap_eq(wrong_message, 0, "each thread keeps its own last error");
	accel_buffer_destroy(tally);
	rig_close(&rig);
	return tap_done();
}
