// SPDX-License-Identifier: MIT
/* A context sees only its own memory, new memory is zero, and nobody is starved. */
#include <unistd.h>

#include "fixture.h"

#define BYTES (3 * MIB + 1)

static void test_zeroed(uint32_t flags, const char *name)
{
	char *bytes = zeroes(BYTES);
	bool zero = true;
	struct rig rig;

	for (int context = 0; context < 2; context++) {
		rig_open(&rig, 0);
		for (int turn = 0; turn < 3; turn++) {
			struct accel_buffer *buffer = rig_buffer(&rig, BYTES, flags);

			rig_read(&rig, buffer, bytes, BYTES);
			zero &= all_equal(bytes, BYTES, 0);
			must(accel_async_fill(rig.queue, accel_at(buffer, 0), "x", 1, BYTES, NULL));
			must(accel_queue_finish(rig.queue));
			accel_buffer_destroy(buffer);
		}
		rig_close(&rig);
	}
	tap_ok(zero, "new %s memory is zero, after this context's use and another's", name);
	free(bytes);
}

static void test_private(void)
{
	struct accel_buffer *secret, *twin, *loot;
	struct test_args args = { .n = 1 };
	struct rig owner, thief;

	rig_open(&owner, 0);
	rig_open(&thief, 0);
	secret = rig_buffer(&owner, 2 * BYTES, 0);
	twin = rig_buffer(&thief, BYTES, 0);
	loot = rig_buffer(&thief, sizeof(uint32_t), 0);
	must(accel_async_fill(owner.queue, accel_at(secret, 0), "s", 1, 2 * BYTES, NULL));
	must(accel_queue_finish(owner.queue));

	/* Both windows start alike, so this address is good in both. */
	args.a = accel_buffer_address(secret);
	args.b = args.a;
	args.out = accel_buffer_address(loot);
	must(rig_launch(&thief, TEST_ENTRY_ADD, 1, args, NULL));
	tap_eq(rig_word(&thief, loot), 0, "a kernel cannot read another context's buffer");
	must(rig_launch(&thief, TEST_ENTRY_WILD_STORE, 1, (struct test_args){ .out = args.a },
			NULL));
	accel_queue_finish(thief.queue);
	tap_eq(rig_word(&owner, secret), 0x73737373, "or write it");

	accel_buffer_destroy(secret);
	accel_buffer_destroy(twin);
	accel_buffer_destroy(loot);
	rig_close(&owner);
	rig_close(&thief);
}

static void test_fairness(void)
{
	struct accel_buffer *flag, *started;
	struct accel_queue *busy;
	accel_event event = NULL;
	struct rig hog, other;
	bool right = true;

	rig_open(&hog, 0);
	rig_open(&other, 0);
	flag = rig_buffer(&hog, sizeof(uint32_t), 0);
	started = rig_buffer(&hog, sizeof(uint32_t), 0);
	must(rig_launch(&hog, TEST_ENTRY_AWAIT, hog.info.cores,
			(struct test_args){ .out = accel_buffer_address(started),
					    .a = accel_buffer_address(flag) },
			&event));
	busy = hog.queue;
	hog.queue = rig_queue(&hog);
	while (rig_word(&hog, started) < hog.info.cores)
		usleep(1000);

	for (int i = 0; i < 10; i++)
		right &= rig_works(&other);
	tap_ok(right && accel_event_status(event) == ACCEL_PENDING,
	       "a context's kernels run while another's holds every core");
	rig_write(&hog, flag, "\1", 1);
	tap_eq(accel_wait_group_events(1, &event), 0, "and the long kernel ends well");

	accel_queue_destroy(busy);
	accel_buffer_destroy(flag);
	accel_buffer_destroy(started);
	rig_close(&hog);
	rig_close(&other);
}

int main(void)
{
	test_zeroed(0, "device");
	test_zeroed(ACCEL_BUFFER_HOST, "host");
	test_private();
	test_fairness();
	return tap_done();
}
