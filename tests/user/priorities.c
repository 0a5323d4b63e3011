// SPDX-License-Identifier: MIT
/* Queue priorities: whose launch gets the cores, and that a launch which gives way loses nothing. */
#include <unistd.h>

#include "fixture.h"
#include "nobody.h"

/* Together, far longer than PATIENCE_MS. */
#define GROUPS 50000
#define TURNS 10000000
#define INTERRUPTIONS 5
#define TRIES 100

static struct rig rig;

static void await_word(struct accel_buffer *buffer, uint64_t index)
{
	uint32_t word = 0;

	while (!word) {
		must(accel_async_copy(rig.queue, accel_host(&word),
				      accel_at(buffer, index * sizeof(word)), sizeof(word), NULL));
		must(accel_queue_finish(rig.queue));
	}
}

static bool launch_ends(struct rig *on, uint64_t entry, struct test_args args)
{
	accel_event event = NULL;
	int error;

	must(rig_launch(on, entry, 1, args, &event));
	error = accel_wait_all(1, &event, PATIENCE_MS * MS);
	accel_event_release(event);
	return !error;
}

static void test_yield(uint32_t below, uint32_t above, bool chained, const char *name)
{
	struct rig slow = rig_with_queue(&rig, below), urgent = rig_with_queue(&rig, above);
	struct slog slog;
	int passed = 0;

	slog_begin(&slog, &slow, chained ? GROUPS / 25 : GROUPS, TURNS, chained);
	await_word(slog.counts, 0);
	for (int i = 0; i < INTERRUPTIONS; i++)
		passed += launch_ends(&urgent, TEST_ENTRY_EMPTY, (struct test_args){});
	tap_ok(passed == INTERRUPTIONS && accel_event_status(slog.event) == ACCEL_PENDING,
	       "%s: launches pass one that is running", name);
	slog_hasten(&slog, &rig);
	tap_ok(slog_end(&slog, &rig), "%s: and each of its groups runs once", name);
	accel_queue_destroy(slow.queue);
	accel_queue_destroy(urgent.queue);
}

/* However often it is interrupted, and whatever its groups wait for. */
static void test_many_yields(bool chained)
{
	struct rig slow = rig_with_queue(&rig, ACCEL_QUEUE_LOW_PRIORITY);
	struct slog slog;

	slog_begin(&slog, &slow, GROUPS / 50, TURNS / 1000, chained);
	while (accel_event_status(slog.event) == ACCEL_PENDING)
		tap_require(launch_ends(&rig, TEST_ENTRY_EMPTY, (struct test_args){}));
	tap_ok(slog_end(&slog, &rig), "each %s group runs once among a stream of higher launches",
	       chained ? "chained" : "independent");
	accel_queue_destroy(slow.queue);
}

/* Launches wait behind a gate, and COUNT then gives each its place. */
static void test_order(void)
{
	static const uint32_t flags[] = { ACCEL_QUEUE_LOW_PRIORITY, 0, ACCEL_QUEUE_HIGH_PRIORITY };
	struct accel_buffer *places = rig_buffer(&rig, sizeof(flags), 0);
	struct accel_buffer *words = rig_buffer(&rig, 2 * sizeof(uint32_t), 0);
	struct rig gated = rig_with_queue(&rig, 0), rigs[ARRAY_SIZE(flags)];
	uint64_t address = accel_buffer_address(words);
	uint32_t got[ARRAY_SIZE(flags)];

	must(rig_launch(&gated, TEST_ENTRY_AWAIT, 1,
			(struct test_args){ .a = address, .out = address + sizeof(uint32_t) },
			NULL));
	await_word(words, 1);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		struct test_args args = { .out = accel_buffer_address(places) + i * sizeof(*got) };

		rigs[i] = rig_with_queue(&rig, flags[i]);
		must(rig_launch(&rigs[i], TEST_ENTRY_COUNT, 1, args, NULL));
	}
	/* The engines take queues in turn, so after these copies each launch has been read. */
	for (int i = 0; i < TRIES; i++)
		rig_word(&rig, words);
	rig_write(&rig, words, "\1", 1);

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		accel_queue_destroy(rigs[i].queue);
	rig_read(&rig, places, got, sizeof(got));
	tap_ok(got[2] < got[1] && got[1] < got[0], "waiting launches start by priority");
	accel_queue_destroy(gated.queue);
	accel_buffer_destroy(words);
	accel_buffer_destroy(places);
}

static void test_first_groups_stay_together(void)
{
	struct rig slow = rig_with_queue(&rig, ACCEL_QUEUE_LOW_PRIORITY);
	struct accel_buffer *count = rig_buffer(&rig, sizeof(uint32_t), 0);
	struct test_args args = { .out = accel_buffer_address(count) };
	int met = 0;

	for (int i = 0; i < TRIES; i++) {
		rig_write(&rig, count, &(uint32_t){ 0 }, sizeof(uint32_t));
		must(rig_launch(&slow, TEST_ENTRY_RENDEZVOUS, rig.info.cores, args, NULL));
		tap_require(launch_ends(&rig, TEST_ENTRY_EMPTY, args));
		met += rig_word(&slow, count) == rig.info.cores;
	}
	tap_eq(met, TRIES, "groups that wait for each other, one on each core, are not parted");
	accel_queue_destroy(slow.queue);
	accel_buffer_destroy(count);
}

/* From before the call until an empty launch has ended, on the device's clock. */
static uint64_t launch_ns(struct rig *on)
{
	uint64_t before, start, end;
	accel_event event = NULL;

	must(accel_device_get_time(on->device, &before));
	must(rig_launch(on, TEST_ENTRY_EMPTY, 1, (struct test_args){}, &event));
	must(accel_wait_all(1, &event, PATIENCE_MS * MS));
	must(accel_event_get_times(event, &start, &end));
	accel_event_release(event);
	return end - before;
}

static bool can_be_quick(struct rig *on)
{
	for (int i = 0; i < TRIES; i++) {
		if (launch_ns(on) < FERRY_HOLD_MS * MS)
			return true;
		/* Past the time for which a context is spared after a hold. */
		usleep(2 * FERRY_SPARE_MS * 1000);
	}
	return false;
}

static void test_hold(void)
{
	struct rig busy = rig_with_queue(&rig, 0), other, low, high;
	struct slog slog;

	rig_open(&other, 0);
	low = rig_with_queue(&other, ACCEL_QUEUE_LOW_PRIORITY);
	high = rig_with_queue(&other, ACCEL_QUEUE_HIGH_PRIORITY);
	slog_begin(&slog, &busy, GROUPS, TURNS, false);
	await_word(slog.counts, 0);

	tap_ok(can_be_quick(&other) && can_be_quick(&high),
	       "another context's launch of the same or a higher priority is not held");
	tap_ok(launch_ns(&low) >= FERRY_HOLD_MS * MS, "one of a lower priority is");
	tap_ok(rig_works(&low) && accel_event_status(slog.event) == ACCEL_PENDING,
	       "but it does not starve");
	slog_hasten(&slog, &rig);
	tap_require(slog_end(&slog, &rig));
	tap_ok(can_be_quick(&low), "and is not held once the cores are free");

	accel_queue_destroy(busy.queue);
	accel_queue_destroy(low.queue);
	accel_queue_destroy(high.queue);
	rig_close(&other);
}

static void test_fault_after_a_yield(void)
{
	struct rig doomed, slow;
	struct slog slog;

	rig_open(&doomed, 0);
	slow = rig_with_queue(&doomed, ACCEL_QUEUE_LOW_PRIORITY);
	slog_begin(&slog, &slow, GROUPS, TURNS, false);
	while (!rig_word(&doomed, slog.counts))
		;
	must(rig_launch(&doomed, TEST_ENTRY_TRAP, 1, (struct test_args){}, NULL));
	tap_eq(accel_queue_finish(doomed.queue), -EIO, "a launch faults while another has yielded");
	tap_eq(accel_wait_group_events(1, &slog.event), -ECANCELED, "and that one is cancelled");

	accel_buffer_destroy(slog.counts);
	accel_buffer_destroy(slog.flag);
	accel_queue_destroy(slow.queue);
	rig_close(&doomed);
}

static void test_refusals(void)
{
	struct accel_queue *queue;

	refused(accel_queue_create_with_flags(
			rig.context, ACCEL_QUEUE_LOW_PRIORITY | ACCEL_QUEUE_HIGH_PRIORITY, &queue),
		-EINVAL, "both", "two priorities are refused");
	refused(accel_queue_create_with_flags(rig.context, 1U << 31, &queue), -EINVAL, "unknown",
		"and so is an unknown flag");
	if (rig.info.backend == ACCEL_BACKEND_DRM) {
		tap_require(!seteuid(NOBODY));
		refused(accel_queue_create_with_flags(rig.context, ACCEL_QUEUE_HIGH_PRIORITY,
						      &queue),
			-EPERM, "CAP_SYS_NICE", "and a high priority for any user");
		tap_require(!seteuid(0));
	}
}

int main(void)
{
	rig_open(&rig, 0);
	test_yield(0, ACCEL_QUEUE_HIGH_PRIORITY, false, "high over normal");
	test_yield(ACCEL_QUEUE_LOW_PRIORITY, 0, true, "normal over low, whose groups are chained");
	test_many_yields(false);
	test_many_yields(true);
	test_order();
	test_first_groups_stay_together();
	test_hold();
	test_fault_after_a_yield();
	test_refusals();
	rig_close(&rig);
	return tap_done();
}
