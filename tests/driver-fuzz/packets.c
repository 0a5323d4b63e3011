// SPDX-License-Identifier: MIT
#include <sys/mman.h>
#include <sys/param.h>

#include "packets.h"

#define PACKETS 1024
#define MOST_DELAY_TURNS 20000000
#define MOST_SHORT_GROUPS 1000
#define SHORT_GROUP_TURNS 1000000

struct launch {
	struct ferry_launch launch;
	struct test_args args;
};

union packet {
	struct ferry_packet header;
	struct ferry_copy copy;
	struct ferry_fill fill;
	struct launch launch;
};

static struct {
	union packet packets[PACKETS];
	/* On a page that the chip cannot reach. */
	unsigned int used __attribute__((aligned(PAGE)));
} *shared;

void packets_create(void)
{
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	must(shared != MAP_FAILED);
}

static struct drm_ferry_job job_of(const struct context *context, union packet packet, size_t size)
{
	unsigned int index = __atomic_fetch_add(&shared->used, 1, __ATOMIC_RELAXED) % PACKETS;

	shared->packets[index] = packet;
	return (struct drm_ferry_job){ .packets = context->packets + index * sizeof(packet),
				       .packets_bytes = size };
}

static struct ferry_descriptor line(uint64_t to, uint64_t from, uint64_t size)
{
	return (struct ferry_descriptor){
		.src = from, .dst = to, .line_bytes = size, .lines = 1, .planes = 1
	};
}

static struct drm_ferry_job copy(const struct context *context, struct ferry_descriptor what)
{
	struct ferry_copy packet = { { FERRY_PACKET_COPY, sizeof(packet) }, .descriptor = what };

	return job_of(context, (union packet){ .copy = packet }, sizeof(packet));
}

static struct drm_ferry_job fill(const struct context *context, struct ferry_descriptor what)
{
	struct ferry_fill packet = { { FERRY_PACKET_FILL, sizeof(packet) },
				     .descriptor = what,
				     .pattern_bytes = 1 };

	return job_of(context, (union packet){ .fill = packet }, sizeof(packet));
}

static struct drm_ferry_job launch(const struct context *context)
{
	static const uint64_t fatal[] = { TEST_ENTRY_SPIN, TEST_ENTRY_TRAP, TEST_ENTRY_WILD_STORE };
	struct launch packet = {
		.launch = { .header = { FERRY_PACKET_LAUNCH, sizeof(packet) },
			    .image = { context->image, sizeof(test_image) },
			    .image_id = 1,
			    .entry = TEST_ENTRY_DELAY,
			    .groups = { 1 + roll(3), 1, 1 },
			    .local_size = { 1, 1, 1 },
			    .dimensions = 1,
			    .scratchpad_bytes = PAGE },
		/* The kernel counts in the spare page after the image. */
		.args.out = context->image + roundup(sizeof(test_image), PAGE),
	};

	packet.args.n = roll(MOST_DELAY_TURNS);
	if (one_in(6)) {
		packet.launch.entry = ANY_OF(fatal);
		packet.args.out = 0;
	} else if (one_in(4)) {
		/* It yields to higher priorities, and may hold up a shared fence for too long. */
		packet.launch.groups[0] = 1 + roll(MOST_SHORT_GROUPS);
		packet.args.n = SHORT_GROUP_TURNS;
	}
	return job_of(context, (union packet){ .launch = packet }, sizeof(packet));
}

/* The buffer's address, or 0. It is a device buffer if there is no memory to pin. */
static uint64_t lasting_buffer(const struct context *context, const void *memory, size_t size)
{
	struct drm_ferry_buffer_create args = {
		.size = size,
		.pointer = address_of(memory),
		.kind = memory ? DRM_FERRY_BUFFER_USER : DRM_FERRY_BUFFER_DEVICE,
		.flags = memory ? DRM_FERRY_BUFFER_READ_ONLY : 0,
	};

	return call(context_fd(context), DRM_IOCTL_FERRY_BUFFER_CREATE, &args) ? 0 : args.address;
}

void packets_attach(struct context *context)
{
	uint64_t source = lasting_buffer(context, test_image, sizeof(test_image));
	struct drm_ferry_queue_create queue = { .slots = 1 };
	struct drm_ferry_job job;
	struct drm_ferry_submit args = { .jobs = array_of(&job, 1) };

	context->packets = lasting_buffer(context, shared->packets, sizeof(shared->packets));
	context->image = lasting_buffer(context, NULL, sizeof(test_image) + 2 * PAGE);
	if (call(context_fd(context), DRM_IOCTL_FERRY_QUEUE_CREATE, &queue))
		return;
	job = copy(context, line(context->image, source, sizeof(test_image)));
	args.queue = queue.queue;
	call(context_fd(context), DRM_IOCTL_FERRY_SUBMIT, &args);
}

struct drm_ferry_job any_work(const struct context *context, struct known_buffer to,
			      struct known_buffer from)
{
	if (one_in(16))
		return launch(context);
	if (one_in(4) || !to.handle)
		return (struct drm_ferry_job){};
	if (one_in(2) || !from.handle)
		return fill(context, line(to.address, 0, to.size));
	/* From the first half to the second, since the two may be one buffer. */
	return copy(context,
		    line(to.address + to.size / 2, from.address, MIN(to.size, from.size) / 2));
}
