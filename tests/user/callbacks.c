// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "fixture.h"

#define MANY 3000
#define CHAIN 50

static struct rig rig;
static pthread_t main_thread;
static sem_t called;

struct call {
	atomic_int count;
	int status;
	bool on_main_thread;
};

static void record(int status, void *data)
{
	struct call *call = data;

	call->status = status;
	call->on_main_thread = pthread_equal(pthread_self(), main_thread);
	call->count++;
	sem_post(&called);
}

static void test_one(void)
{
	struct accel_queue *other = rig_queue(&rig);
	struct call early = {}, late = {}, whole = {};
	accel_event event = NULL;
	struct gate gate;

	must(accel_async_marker(other, &event));
	must(accel_event_add_callback(event, record, &early));
	gate_close(&gate, &rig);
	must(accel_async_marker(rig.queue, &event));
	must(accel_async_marker(other, &event));
	must(accel_event_add_callback(event, record, &whole));
	sem_wait(&called);
	must(accel_queue_finish(other));
	tap_ok(early.count == 1 && !whole.count, "a callback covers the event as it stood");

	gate_open(&gate);
	sem_wait(&called);
	tap_ok(whole.count == 1 && !whole.status, "it comes with nobody waiting");
	must(accel_event_add_callback(event, record, &late));
	accel_event_release(event);
	sem_wait(&called);
	tap_ok(late.count == 1 && !late.on_main_thread,
	       "on an ended event too, from its own thread");
	accel_queue_destroy(other);
}

static void test_many(void)
{
	static struct call calls[MANY];
	bool once = true;

	for (int i = 0; i < MANY; i++) {
		accel_event event = NULL;

		must(accel_async_marker(rig.queue, &event));
		must(accel_event_add_callback(event, record, &calls[i]));
		accel_event_release(event);
	}
	for (int i = 0; i < MANY; i++)
		sem_wait(&called);
	for (int i = 0; i < MANY; i++)
		once &= calls[i].count == 1;
	tap_ok(once, "each of %d callbacks comes once", MANY);
}

struct chain {
	struct accel_queue *queue;
	int links;
};

/* The chain stops short at the first call that fails. */
static void next_link(int status, void *data)
{
	struct chain *chain = data;
	accel_event event = NULL;
	int error;

	accel_queue_destroy(chain->queue);
	if (status || ++chain->links == CHAIN) {
		sem_post(&called);
		return;
	}
	chain->queue = rig_queue(&rig);
	error = accel_async_marker(chain->queue, &event);
	error = error ?: accel_wait_any(1, &event, ACCEL_FOREVER);
	error = error ?: accel_async_marker(chain->queue, &event);
	error = error ?: accel_event_add_callback(event, next_link, chain);
	accel_event_release(event);
	if (error)
		sem_post(&called);
}

static void test_failure(void)
{
	accel_event event = NULL;
	struct call call = {};

	must(rig_launch(&rig, TEST_ENTRY_TRAP, 1, (struct test_args){}, &event));
	must(accel_event_add_callback(event, record, &call));
	accel_event_release(event);
	sem_wait(&called);
	tap_eq(call.status, -EIO, "a failed job's callback gets its error");
}

int main(void)
{
	struct chain chain = {};

	main_thread = pthread_self();
	sem_init(&called, 0, 0);
	rig_open(&rig, 0);
	test_one();
	test_many();
	next_link(0, &chain);
	sem_wait(&called);
	tap_eq(chain.links, CHAIN, "a callback may start jobs, wait, and release its own queue");
	test_failure();
	rig_close(&rig);
	return tap_done();
}
