// SPDX-License-Identifier: MIT
/* Groups, work-items, barriers, the image cache and the printf log. */
#include <string.h>

#include "rig.h"
#include "tap.h"

static size_t count_wrong(const __u32 *words, size_t count, __u32 first, __u32 step)
{
	size_t wrong = 0;

	for (size_t i = 0; i < count; i++)
		wrong += words[i] != first + i * step;
	return wrong;
}

static __u32 progress(const struct rig *rig)
{
	__u32 groups = 0;

	for (int core = 0; core < FERRY_MAX_CORES; core++)
		groups += rig->mailbox->progress[core].groups;
	return groups;
}

static void test_ids(struct rig *rig, __u32 flags)
{
	struct ferry_launch launch = rig_launch(rig, TEST_ENTRY_IDS, 37, 1, flags);
	size_t groups = 37UL * 11 * 5, calls = flags ? groups * 3 * 2 * 4 : groups;
	__u32 *out = rig_alloc(rig, (calls + 1) * sizeof(*out));
	__u32 before = progress(rig);

	launch.dimensions = 3;
	launch.groups[1] = 11;
	launch.groups[2] = 5;
	if (flags)
		memcpy(launch.local_size, (__u32[]){ 3, 2, 4 }, sizeof(launch.local_size));
	tap_require(!rig_run(rig, launch, (struct test_args){ .out = address_of(out) }));
	tap_eq(count_wrong(out, calls, 1, 0) + out[calls], 0, "each %s of a 3D launch runs once",
	       flags ? "work-item" : "group");
	tap_eq(progress(rig) - before, groups, "progress counts the groups");
}

static void test_forward_progress(struct rig *rig, __u32 cores)
{
	const size_t groups = 500;
	__u32 *out = rig_alloc(rig, groups * sizeof(*out));
	struct test_args args = { .out = address_of(out) };

	tap_require(!rig_run(rig, rig_launch(rig, TEST_ENTRY_RENDEZVOUS, cores, 1, 0), args));
	tap_eq(out[0], cores, "%u groups on %u cores run side by side", cores, cores);

	tap_require(!rig_run(rig, rig_launch(rig, TEST_ENTRY_CHAIN, groups, 1, 0), args));
	tap_eq(count_wrong(out, groups, 1, 1), 0, "a group can wait for the one before it");
}

static void test_back_to_back(struct rig *rig)
{
	__u32 *out = rig_alloc(rig, sizeof(*out));
	__u32 expected = 0, early = 0;

	for (__u32 i = 0; i < 1000; i++) {
		tap_require(!rig_run(rig, rig_launch(rig, TEST_ENTRY_DELAY, i % 7, 1, 0),
				     (struct test_args){ .out = address_of(out), .n = i }));
		expected += i % 7;
		early += *out != expected;
	}
	tap_eq(early, 0, "short launches, empty ones too, end when all their groups have");
}

static void test_barriers(struct rig *rig, __u32 items, __u32 groups)
{
	const __u32 turns = 5;
	__u32 *out = rig_alloc(rig, sizeof(*out) * groups * items);
	size_t wrong = 0;

	tap_require(!rig_run(rig,
			     rig_launch(rig, TEST_ENTRY_ROTATE, groups, items, FERRY_LAUNCH_SPMD),
			     (struct test_args){ .out = address_of(out), .n = turns }));
	for (__u32 i = 0; i < groups * items; i++)
		wrong += (out[i] + turns) % items != i % items;
	tap_eq(wrong, 0, "barriers order %u groups of %u work-items", groups, items);
}

static void test_private_arrays(struct rig *rig)
{
	const __u32 items = 256;
	struct ferry_launch launch = rig_launch(rig, TEST_ENTRY_PRIVATE, 1, items,
						FERRY_LAUNCH_SPMD);
	__u32 *out = rig_alloc(rig, items * sizeof(*out));

	launch.stack_bytes = TEST_PRIVATE_WORDS * sizeof(*out);
	tap_require(!rig_run(rig, launch, (struct test_args){ .out = address_of(out) }));
	tap_eq(count_wrong(out, items, 0, TEST_PRIVATE_WORDS), 0,
	       "large private arrays outlive a barrier");
}

static void test_images(struct rig *rig)
{
	struct ferry_launch launch = rig_launch(rig, TEST_ENTRY_COUNT, 1, 1, 0);
	__u32 *out = rig_alloc(rig, sizeof(*out));
	float *numbers = rig_alloc(rig, 2 * sizeof(*numbers));
	struct test_args args = { .out = address_of(out) };
	size_t wrong = 0;

	tap_require(!rig_run(rig, launch, args) && !rig_run(rig, launch, args));
	tap_eq(*out, 2, "an image stays loaded between launches");

	for (launch.image_id = 2; launch.image_id < 700; launch.image_id++)
		wrong += rig_run(rig, launch, args) || *out != 1;
	tap_eq(wrong, 0, "each new image starts afresh, beyond the cache's size too");

	numbers[0] = 2;
	numbers[1] = 10;
	args.out = args.a = address_of(numbers);
	tap_require(!rig_run(rig, rig_launch(rig, TEST_ENTRY_MATH, 1, 1, 0), args));
	tap_eq(numbers[0], 1024, "a kernel can call libm");
}

static void test_print(struct rig *rig, size_t bytes, size_t fitting)
{
	struct ferry_launch launch = rig_launch(rig, TEST_ENTRY_PRINT, 10, 10, FERRY_LAUNCH_SPMD);
	struct ferry_log *log = memset(rig_alloc(rig, bytes + 1), 0xff, bytes + 1);
	const char *at = (char *)(log + 1), *end = (char *)log + bytes;
	size_t whole = 0;

	*log = (struct ferry_log){ 0 };
	launch.print = (struct ferry_buffer_ref){ address_of(log), bytes };
	tap_require(!rig_run(rig, launch, (struct test_args){ .n = 10, .m = 12 }));

	while (at + sizeof(struct ferry_record) <= end && at < (char *)(log + 1) + log->used) {
		const struct ferry_record *record = (const void *)at;

		if (!record->bytes)
			break;
		whole += record->bytes == 24 &&
			 !count_wrong((void *)(record + 1), 3, record->tag, 0);
		at += record->bytes;
	}
	tap_ok(whole == fitting && log->lost == 1000 - fitting && *end == (char)0xff,
	       "a printf log of %zu bytes holds %zu whole records, and counts the rest", bytes,
	       fitting);
}

/* Every turn is told to yield from its start, and each group waits for the one before. */
static void test_yields(__u32 cores)
{
	const __u64 groups = 500;
	__u64 turns = 0, once = 0;
	struct test_args args = { .m = 1 };
	struct ferry_launch launch;
	struct rig rig;
	__u32 *counts;

	rig_start(&rig, (struct ferry_chip_info){ .cores = cores });
	counts = rig_alloc(&rig, groups * sizeof(*counts));
	args.out = address_of(counts);
	args.a = address_of(rig_alloc(&rig, sizeof(__u32)));
	launch = rig_launch(&rig, TEST_ENTRY_PACED, groups, 1, 0);
	rig.mailbox->yield = true;
	do {
		tap_require(!rig_run(&rig, launch, args) && ++turns <= groups);
	} while (rig.mailbox->rest.groups);

	while (once < groups && counts[once] == 1)
		once++;
	tap_ok(once == groups && turns > 1, "%u cores: a launch that yields runs each group once",
	       cores);
	if (cores == 1)
		tap_eq(turns, groups, "and it yields after a single group of its batch");
	rig_stop(&rig);
}

int main(void)
{
	struct rig rig;

	for (__u32 cores = 1; cores <= 3; cores++) {
		rig_start(&rig, (struct ferry_chip_info){ .cores = cores });
		test_ids(&rig, 0);
		test_ids(&rig, FERRY_LAUNCH_SPMD);
		test_forward_progress(&rig, cores);
		test_back_to_back(&rig);
		rig_stop(&rig);
	}

	rig_start(&rig, (struct ferry_chip_info){ .cores = 2 });
	test_barriers(&rig, 1, 3);
	test_barriers(&rig, 1024, 5);
	test_private_arrays(&rig);
	test_barriers(&rig, FERRY_MAX_GROUP_SIZE, 3);
	test_images(&rig);
	test_print(&rig, 32768, 1000);
	test_print(&rig, 16 + 24 * 100, 100);
	test_print(&rig, 16 + 24 * 100 + 16, 100);
	rig_stop(&rig);

	test_yields(1);
	test_yields(2);
	test_yields(7);

	/* More stacks than Linux lets one process map. */
	rig_start(&rig, (struct ferry_chip_info){ .cores = 40 });
	test_barriers(&rig, 1024, 80);
	test_barriers(&rig, FERRY_MAX_GROUP_SIZE, 40);
	rig_stop(&rig);
	return tap_done();
}
