// SPDX-License-Identifier: MIT
/*
 * The CPU and jobs share host memory. These hold on every bus. With swiotlb=force the chip sees
 * only what the driver has synchronised, so they also show a sync that is missing or too wide.
 */
#include <sys/resource.h>

#include "fixture.h"

#define LINES 64
#define LARGE (8 * MIB)
#define LIMIT_MS 1000

static const struct drm_ferry_job nothing;

/* A job of the client's own queue that runs until its flag is set. */
struct hold {
	struct buffer flag;
	uint64_t point;
};

/* Make @job go on with a kernel that runs until it is let go, and wait until that has begun. */
static void start_and_hold(struct client *c, struct hold *hold, struct drm_ferry_job job)
{
	struct test_args args = { .a = hold->flag.address, .out = hold->flag.address + 4 };
	struct buffer begun = host_buffer(c, PAGE);
	struct queue other = queue_create(c, 1);

	job.packets_bytes += launch_job(c, TEST_ENTRY_AWAIT, 1, args).packets_bytes;
	hold->point = submit(c, c->queue, job);
	job = copy_job(c, begun.address, args.out, sizeof(uint32_t));
	must(eventually(!finish(c, other, submit(c, other, job)).error && begun.words[0]));
}

/* This also loads the kernels, whose packet must not come between those of one job. */
static struct hold new_hold(struct client *c)
{
	must(computes(c));
	return (struct hold){ .flag = device_buffer(c, PAGE) };
}

/* Return: The error of the job that was held. */
static int let_go(struct client *c, struct hold *hold)
{
	submit(c, queue_create(c, 1), fill_job(c, hold->flag.address, 1, sizeof(uint32_t)));
	return finish(c, c->queue, hold->point).error;
}

/* Fill every other line of @bytes, in two planes with a gap of their own. */
static struct drm_ferry_job striped_job(struct client *c, uint64_t dst, size_t bytes, uint8_t value)
{
	const struct ferry_fill fill = {
		.header = { FERRY_PACKET_FILL, sizeof(fill) },
		.descriptor = { .dst = dst,
				.line_bytes = bytes,
				.lines = LINES / 4,
				.planes = 2,
				.dst_line_pitch = 2 * bytes,
				.dst_plane_pitch = LINES / 2 * bytes },
		.pattern_bytes = 1,
		.pattern = { value },
	};

	return packet_job(c, &fill, sizeof(fill));
}

static bool is_striped(const uint8_t *memory, size_t bytes, uint8_t even, uint8_t odd)
{
	for (size_t i = 0; i < LINES * bytes; i++) {
		if (memory[i] != (i / bytes % 2 ? odd : even))
			return false;
	}
	return true;
}

FERRY_TEST(driver_notices_the_bus)
{
	bool coherent = is_on_pci() || has_property(0, "dma-coherent");
	/* A job may be submitted before the buffers that it names are made. */
	struct client without_buffers = { .fd = try_open_device(0) };

	EXPECT_EQ(bus_bounces() || !coherent, is_synchronised(&without_buffers));
	EXPECT_EQ(coherent, query_bus(c).line_bytes == 1);
}

FERRY_TEST(cpu_writes_between_the_lines_of_a_job)
{
	const size_t bytes = 3UL * query_bus(c).line_bytes;
	struct buffer buffer = host_buffer(c, LINES * bytes);
	uint8_t *memory = (uint8_t *)buffer.words;
	struct hold hold = new_hold(c);

	start_and_hold(c, &hold, striped_job(c, buffer.address, bytes, 7));
	for (size_t line = 1; line < LINES; line += 2)
		memset(memory + line * bytes, 9, bytes);
	EXPECT_EQ(0, let_go(c, &hold));
	EXPECT_TRUE(is_striped(memory, bytes, 7, 9));
}

FERRY_TEST(jobs_write_between_each_others_lines)
{
	const size_t bytes = 5;
	struct buffer buffer = host_buffer(c, LINES * bytes);
	struct queue other = queue_create(c, 1);
	struct hold hold = new_hold(c);

	start_and_hold(c, &hold, striped_job(c, buffer.address, bytes, 7));
	submit(c, other, striped_job(c, buffer.address + bytes, bytes, 9));
	EXPECT_EQ(0, finish(c, other, 1).error);
	EXPECT_EQ(0, let_go(c, &hold));
	EXPECT_TRUE(is_striped((uint8_t *)buffer.words, bytes, 7, 9));
}

/* Both neighbours share a cache line with the buffer. */
FERRY_TEST(cpu_writes_beside_a_user_buffer)
{
	const size_t last = 3 * PAGE / sizeof(uint32_t) - 1, bytes = (last - 1) * sizeof(uint32_t);
	uint32_t *words = aligned_alloc(PAGE, 3 * PAGE);
	struct buffer pinned, copy = host_buffer(c, bytes);
	struct hold hold = new_hold(c);

	ASSERT_EQ(0, try_buffer(c, DRM_FERRY_BUFFER_USER, &words[1], bytes, 0, &pinned));
	start_and_hold(c, &hold, fill_job(c, pinned.address, 7, bytes));
	words[0] = 1;
	words[last] = 2;
	EXPECT_EQ(0, let_go(c, &hold));
	EXPECT_TRUE(all_words_are(&words[1], bytes, 7));
	EXPECT_TRUE(words[0] == 1 && words[last] == 2);

	memset(words, 0, 3 * PAGE);
	EXPECT_EQ(0, run(c, copy_job(c, copy.address, pinned.address, bytes)));
	EXPECT_TRUE(all_words_are(copy.words, bytes, 0));
	free(words);
}

FERRY_TEST(job_reads_what_the_one_before_wrote)
{
	struct buffer first = host_buffer(c, LARGE), second = host_buffer(c, PAGE);
	struct drm_ferry_job jobs[] = {
		fill_job(c, first.address, 7, LARGE),
		copy_job(c, second.address, first.address + LARGE - PAGE, PAGE),
	};

	ASSERT_EQ(0, try_submit(c, c->queue, jobs, ARRAY_SIZE(jobs), NULL));
	EXPECT_EQ(0, finish(c, c->queue, 2).error);
	EXPECT_TRUE(all_words_are(second.words, PAGE, 7));
	EXPECT_TRUE(all_words_are(first.words, LARGE, 7));
}

FERRY_TEST(data_is_there_when_a_dependant_ends)
{
	struct buffer buffer = host_buffer(c, LARGE);
	struct queue other = queue_create(c, 1);

	for (uint32_t round = 1; round <= 8; round++) {
		submit(c, c->queue, fill_job(c, buffer.address, round, LARGE));
		submit_after(c, other, nothing, point_of(c->queue, submit(c, c->queue, nothing)));
		EXPECT_EQ(0, finish(c, other, round).error);
		EXPECT_EQ(round, buffer.words[LARGE / sizeof(uint32_t) - 1]);
	}
}

FERRY_TEST(packets_that_the_driver_cannot_read)
{
	struct buffer out = host_buffer(c, PAGE), homes[2] = { device_buffer(c, PAGE) };
	struct drm_ferry_job job = fill_job(c, out.address, 7, PAGE);
	const bool refused = is_synchronised(c);
	const uint64_t packet = job.packets;
	struct client other;

	client_open(&other, 1);
	homes[1] = import_buffer(c, export_buffer(&other, host_buffer(&other, PAGE)));
	for (size_t i = 0; i < ARRAY_SIZE(homes); i++) {
		job.packets = homes[i].address;
		ASSERT_EQ(0, run(c, copy_job(c, job.packets, packet, job.packets_bytes)));
		memset(out.words, 0, PAGE);
		EXPECT_EQ(refused ? -EOPNOTSUPP : 0, try_submit(c, c->queue, &job, 1, NULL));
		EXPECT_EQ(0, run(c, nothing));
		EXPECT_TRUE(all_words_are(out.words, PAGE, refused ? 0 : 7));
	}
}

/* Each import has its own bounce buffer, which must never be copied back whole. */
FERRY_TEST(two_contexts_share_another_devices_buffer)
{
	struct buffer shared, mine, theirs, out = host_buffer(c, PAGE);
	struct client exporter, other;
	int dmabuf;

	client_open(&exporter, 1);
	client_open(&other, 0);
	shared = host_buffer(&exporter, PAGE);
	dmabuf = export_buffer(&exporter, shared);
	mine = import_buffer(c, dmabuf);
	theirs = import_buffer(&other, dmabuf);

	EXPECT_EQ(0, run(&other, fill_job(&other, theirs.address, 7, PAGE)));
	EXPECT_EQ(0, run(c, copy_job(c, out.address, mine.address, PAGE)));
	EXPECT_TRUE(all_words_are(out.words, PAGE, 7));
	memset(shared.words, 0, PAGE);
	buffer_close(c, mine);
	buffer_close(&other, theirs);
	EXPECT_TRUE(all_words_are(shared.words, PAGE, 0));
}

FERRY_TEST(destination_that_is_closed_too_soon)
{
	static uint32_t words[PAGE / sizeof(uint32_t)];
	struct hold hold = new_hold(c);
	struct buffer pinned;

	ASSERT_EQ(0, try_buffer(c, DRM_FERRY_BUFFER_USER, words, PAGE, 0, &pinned));
	start_and_hold(c, &hold, fill_job(c, pinned.address, 7, PAGE));
	buffer_close(c, pinned);
	if (is_synchronised(c)) {
		EXPECT_EQ(-EIO, let_go(c, &hold));
		EXPECT_EQ(pinned.address, query_state(c).address);
	} else {
		EXPECT_EQ(0, let_go(c, &hold));
		EXPECT_TRUE(all_words_are(words, PAGE, 7));
	}
}

#define ENDLESS_BYTES (2048 * MIB)

/* Its two billion lines keep the driver or the chip busy for minutes. */
static struct drm_ferry_job endless_copy(struct client *c, uint64_t dst)
{
	const struct ferry_copy copy = slow_copy(c, dst, ENDLESS_BYTES);

	return packet_job(c, &copy, sizeof(copy));
}

static uint64_t submit_endless_copy(struct client *c)
{
	return submit(c, c->queue, endless_copy(c, device_buffer(c, ENDLESS_BYTES).address));
}

FERRY_TEST(endless_copy_cannot_hold_up_a_shared_fence)
{
	int fence = export_point(c, point_of(c->queue, submit_endless_copy(c)));

	set_parameter("fence_timeout_ms", 1);
	set_parameter("timeout_ms", LIMIT_MS);
	EXPECT_EQ(-ETIMEDOUT, fence_result(fence));
}

FERRY_TEST(endless_copy_ends_with_its_file)
{
	int fence = export_point(c, point_of(c->queue, submit_endless_copy(c)));

	EXPECT_FALSE(is_readable(fence, LIMIT_MS / 10));
	client_close(c);
	EXPECT_EQ(-ECANCELED, fence_result(fence));
}

/* There are more of them than a workqueue runs at a time. */
FERRY_TEST(endless_copies_hold_up_no_other_context)
{
	static struct {
		struct client client;
		struct queue queues[52];
		struct drm_ferry_job job;
	} hogs[5];
	const size_t count = is_synchronised(c) ? ARRAY_SIZE(hogs) : 0;
	struct buffer out = host_buffer(c, PAGE);

	for (size_t i = 0; i < count; i++) {
		struct client *hog = &hogs[i].client;

		client_open(hog, 0);
		/* The chip would find the destination too short, but never gets to see it. */
		hogs[i].job = endless_copy(hog, device_buffer(hog, PAGE).address);
		for (size_t q = 0; q < ARRAY_SIZE(hogs[i].queues); q++)
			hogs[i].queues[q] = queue_create(hog, 1);
	}
	/* The workers would leave this process little time to start the last of them. */
	ASSERT_EQ(0, setpriority(PRIO_PROCESS, 0, PRIO_MIN));
	for (size_t i = 0; i < count; i++) {
		for (size_t q = 0; q < ARRAY_SIZE(hogs[i].queues); q++)
			submit(&hogs[i].client, hogs[i].queues[q], hogs[i].job);
	}
	EXPECT_EQ(0, run(c, fill_job(c, out.address, 7, PAGE)));
	EXPECT_TRUE(all_words_are(out.words, PAGE, 7));
}

TEST_HARNESS_MAIN
