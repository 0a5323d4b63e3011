// SPDX-License-Identifier: MIT
/* Seeded descriptors over scattered pages, against a copy made one byte at a time. */
#include <string.h>

#include "rig.h"
#include "tap.h"

#define ROUNDS 400
#define HALF (RIG_DATA_BYTES / 2)

/* What each window should hold, by context address. */
static uint8_t host[RIG_DATA_BYTES], device[RIG_DATA_BYTES];

static uint64_t below(uint64_t limit)
{
	return (uint64_t)lrand48() % limit;
}

static uint8_t *expected(uint64_t address)
{
	return address >= RIG_DATA ? &host[address - RIG_DATA] :
				     &device[address - rig.info.device_window];
}

static uint8_t *host_page(uint64_t page)
{
	return (uint8_t *)&rig.bus + (RIG_DATA_WORD(page) & FERRY_PTE_ADDRESS);
}

static void scatter_pages(void)
{
	/* Few swaps, so that long runs remain too. */
	for (int i = 0; i < RIG_DATA_PAGES / 8; i++) {
		uint64_t a = below(RIG_DATA_PAGES), b = below(RIG_DATA_PAGES);
		uint64_t word = RIG_DATA_WORD(a);

		RIG_DATA_WORD(a) = RIG_DATA_WORD(b);
		RIG_DATA_WORD(b) = word;
	}
	for (size_t i = 0; i < sizeof(host); i++)
		host[i] = host_page(i / FERRY_PAGE_SIZE)[i % FERRY_PAGE_SIZE] = lrand48();
}

static bool host_is_right(void)
{
	for (uint64_t i = 0; i < RIG_DATA_PAGES; i++)
		if (memcmp(host_page(i), &host[i * FERRY_PAGE_SIZE], FERRY_PAGE_SIZE) != 0)
			return false;
	return true;
}

/* Lay one side out in the given half of either window. Gaps are often none. */
static void place(const struct ferry_descriptor *d, uint64_t half, __u64 *address,
		  __u64 *line_pitch, __u64 *plane_pitch)
{
	*line_pitch = d->line_bytes + below(2) * below(9);
	*plane_pitch = *line_pitch * d->lines + below(2) * below(5000);
	*address = (below(2) ? RIG_DATA : rig.info.device_window) + half * HALF +
		   below(HALF - *plane_pitch * d->planes);
}

static void run_random(void)
{
	static const uint64_t shapes[][3] = {
		{ 2500000, 2, 2 },
		{ 9, 3000, 4 },
		{ 9000, 12, 5 },
		{ 130, 3, 300 },
	};
	const uint64_t *shape = shapes[below(4)];
	struct ferry_fill fill = { .header = { FERRY_PACKET_COPY, sizeof(struct ferry_copy) } };
	struct ferry_descriptor *d = &fill.descriptor;
	uint64_t half = below(2);

	d->line_bytes = below(shape[0]);
	d->lines = below(20) ? 1 + below(shape[1] - 1) : 0;
	d->planes = 1 + below(shape[2] - 1);
	place(d, half, &d->dst, &d->dst_line_pitch, &d->dst_plane_pitch);
	if (below(3)) {
		place(d, !half, &d->src, &d->src_line_pitch, &d->src_plane_pitch);
	} else {
		fill.header = (struct ferry_packet){ FERRY_PACKET_FILL, sizeof(fill) };
		fill.pattern_bytes = 1 + below(below(2) ? 4 : FERRY_MAX_PATTERN_BYTES);
		for (size_t i = 0; i < sizeof(fill.pattern); i++)
			fill.pattern[i] = lrand48();
	}
	tap_require(!rig_run(0, &fill, fill.header.bytes).cause);

	for (uint64_t line = 0; line < d->lines * d->planes; line++) {
		uint64_t y = line % d->lines, z = line / d->lines;
		uint8_t *dst = expected(d->dst + y * d->dst_line_pitch + z * d->dst_plane_pitch);
		uint64_t src = d->src + y * d->src_line_pitch + z * d->src_plane_pitch;

		for (uint64_t x = 0; x < d->line_bytes; x++)
			dst[x] = src ? *expected(src + x) : fill.pattern[x % fill.pattern_bytes];
	}
}

static void test_random(void)
{
	struct ferry_copy back;
	int round = 0;

	rig_start();
	/* Two allocations that touch: a copy may run from one into the next. */
	rig_add_context(0, FERRY_PAGE_SIZE * 100);
	tap_require(!RIG_COMMAND(ALLOC, .address = rig.info.device_window + FERRY_PAGE_SIZE * 100,
				 .size = RIG_DATA_BYTES - FERRY_PAGE_SIZE * 100));
	srand48(1);
	scatter_pages();

	for (; round < ROUNDS && host_is_right(); round++)
		run_random();
	tap_ok(host_is_right(), "host memory is right after each of %d descriptors", round);

	back = rig_copy(RIG_DATA, rig.info.device_window, RIG_DATA_BYTES);
	rig_run(0, &back, sizeof(back));
	memcpy(host, device, sizeof(host));
	tap_ok(host_is_right(), "so is device memory at the end");
}

static void fails(const char *name, struct ferry_copy copy, enum ferry_cause cause,
		  uint64_t address)
{
	struct ferry_completion completion;

	rig_start();
	rig_add_context(0, FERRY_PAGE_SIZE);
	RIG_DATA_WORD(1) = sizeof(rig.bus) | FERRY_PTE_VALID;
	completion = rig_run(0, &copy, sizeof(copy));
	if (!tap_ok(completion.cause == cause && completion.address == address && !rig.stray_writes,
		    "%s fails with its cause and address", name))
		tap_diag("cause %u at %#llx", completion.cause, completion.address);
}

static void test_faults(void)
{
	const uint64_t window = rig.info.device_window, page = FERRY_PAGE_SIZE;
	const uint64_t end = RIG_DATA + RIG_DATA_BYTES, far = RIG_DATA + (1ULL << 32);
	struct ferry_copy copy = rig_copy(window, RIG_DATA, 8);

	fails("a null source", rig_copy(window, 0, 1), FERRY_CAUSE_PAGE_FAULT, 0);
	fails("a device overrun", rig_copy(window + 1, RIG_DATA, page), FERRY_CAUSE_PAGE_FAULT,
	      window + page);
	fails("a host overrun", rig_copy(end - 1, window, 2), FERRY_CAUSE_PAGE_FAULT, end);
	fails("a missing table", rig_copy(far, window, 1), FERRY_CAUSE_PAGE_FAULT, far);
	fails("a read-only page", rig_copy(RIG_PACKETS, window, 1), FERRY_CAUSE_PAGE_FAULT,
	      RIG_PACKETS);
	fails("a page off the bus", rig_copy(window, RIG_DATA + page, 1), FERRY_CAUSE_BUS_ERROR,
	      RIG_DATA + page);
	fails("a size that wraps", rig_copy(window, RIG_DATA, -page), FERRY_CAUSE_BAD_DESCRIPTOR,
	      RIG_PACKETS);

	copy.descriptor.lines = 1ULL << 60;
	fails("one line written for ever", copy, FERRY_CAUSE_BAD_DESCRIPTOR, RIG_PACKETS);
	copy.header.bytes -= FERRY_PACKET_ALIGN;
	fails("a short packet", copy, FERRY_CAUSE_BAD_PACKET, RIG_PACKETS);
	fails("zeroed memory", (struct ferry_copy){}, FERRY_CAUSE_BAD_PACKET, RIG_PACKETS);
}

int main(void)
{
	test_random();
	test_faults();
	rig_stop();
	return tap_done();
}
