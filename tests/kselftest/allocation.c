// SPDX-License-Identifier: MIT
/* Each allocation of each call fails in turn. This needs a kernel with fault injection. */
#include <fcntl.h>
#include <sys/ioctl.h>

#include "fixture.h"

#define FAULTS "/sys/kernel/debug/"

static int fail_nth;

static void allow_faults(void)
{
	write_number(FAULTS "failslab/ignore-gfp-wait", 0);
	write_number(FAULTS "failslab/verbose", 0);
	write_number(FAULTS "fail_page_alloc/ignore-gfp-wait", 0);
	write_number(FAULTS "fail_page_alloc/ignore-gfp-highmem", 0);
	write_number(FAULTS "fail_page_alloc/min-order", 0);
	write_number(FAULTS "fail_page_alloc/verbose", 0);
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	must(fail_nth >= 0);
}

static void arm(int nth)
{
	must(dprintf(fail_nth, "%d", nth) > 0);
}

/* Return: Whether the allocation that was to fail was reached. */
static bool disarm(void)
{
	char left[16] = "";

	must(pread(fail_nth, left, sizeof(left) - 1, 0) > 0);
	arm(0);
	return left[0] == '0';
}

/* Run @call with each of its allocations failing, and last with none. Return: The failures. */
static int fail_each(int (*call)(void *data), void *data)
{
	int failures = 0;

	allow_faults();
	for (int nth = 1;; nth++) {
		int ret;

		arm(nth);
		ret = call(data);
		if (!disarm()) {
			/* The kernel's helpers log an allocation that fails as an error. */
			must(!ret && !kernel_log_faults(kernel_log, LOG_CRIT));
			return failures;
		}
		failures += !!ret;
	}
}

struct request {
	int fd;
	unsigned long number;
	const void *args;
};

static int call_ioctl(void *data)
{
	const struct request *request = data;
	union {
		struct drm_ferry_buffer_create buffer;
		uint64_t any[16];
	} args;
	int ret;

	memcpy(&args, request->args, _IOC_SIZE(request->number));
	ret = try_ioctl(request->fd, request->number, &args);
	if (!ret && request->number == DRM_IOCTL_FERRY_BUFFER_CREATE)
		try_ioctl(request->fd, DRM_IOCTL_GEM_CLOSE,
			  &(struct drm_gem_close){ .handle = args.buffer.handle });
	must(!ret || ret == -ENOMEM || ret == -EFAULT);
	return ret;
}

static int fail_ioctl(struct client *c, unsigned long number, const void *args)
{
	return fail_each(call_ioctl, &(struct request){ c->fd, number, args });
}

static int call_open(void *path)
{
	int fd = open(path, O_RDWR);

	return fd < 0 ? fd : close(fd);
}

FERRY_TEST(opening)
{
	EXPECT_GT(fail_each(call_open, "/dev/accel/accel0"), 0);
	EXPECT_TRUE(computes(c));
}

FERRY_TEST(making_buffers_and_queues)
{
	static char memory[3 * MIB];
	struct drm_ferry_buffer_create buffer = { .size = 4 * PAGE };
	struct drm_ferry_queue_create queue = { .slots = 4 };

	EXPECT_GT(fail_ioctl(c, DRM_IOCTL_FERRY_BUFFER_CREATE, &buffer), 0);
	buffer.kind = DRM_FERRY_BUFFER_HOST;
	EXPECT_GT(fail_ioctl(c, DRM_IOCTL_FERRY_BUFFER_CREATE, &buffer), 0);
	memset(memory, 1, sizeof(memory));
	buffer = (struct drm_ferry_buffer_create){ .size = sizeof(memory),
						   .pointer = address_of(memory),
						   .kind = DRM_FERRY_BUFFER_USER };
	EXPECT_GT(fail_ioctl(c, DRM_IOCTL_FERRY_BUFFER_CREATE, &buffer), 0);
	EXPECT_GT(fail_ioctl(c, DRM_IOCTL_FERRY_QUEUE_CREATE, &queue), 0);
	EXPECT_TRUE(computes(c));

	client_close(c);
	EXPECT_EQ(0, number_after(read_text("/proc/self/status"), "VmPin:"));
}

FERRY_TEST(importing)
{
	struct drm_prime_handle prime = {};
	struct client other;

	client_open(&other, 1);
	prime.fd = export_buffer(&other, host_buffer(&other, PAGE));
	EXPECT_GT(fail_ioctl(c, DRM_IOCTL_PRIME_FD_TO_HANDLE, &prime), 0);
	EXPECT_EQ(0, run(c, fill_job(c, import_buffer(c, prime.fd).address, 1, PAGE)));
}

FERRY_TEST(submitting_and_exporting)
{
	struct drm_ferry_sync ins[2], out = { .handle = syncobj_create(c), .point = 1 };
	struct drm_ferry_use use = { host_buffer(c, PAGE).handle, DRM_FERRY_USE_WRITE };
	struct drm_ferry_job job = {
		0, 0, 0, array_of(ins, 2), array_of(&out, 1), array_of(&use, 1)
	};
	struct drm_ferry_submit args = { .jobs = array_of(&job, 1), .queue = c->queue.id };
	struct drm_ferry_export export = { .point = out };
	struct queue second = queue_create(c, 1);
	struct gate gate;

	gate_create(&gate, 0);
	ins[0] = import_fence(c, gate_fence(&gate));
	ins[1] = point_of(second, submit_after(c, second, (struct drm_ferry_job){}, ins[0]));
	EXPECT_GT(fail_ioctl(c, DRM_IOCTL_FERRY_SUBMIT, &args), 0);
	EXPECT_GT(fail_ioctl(c, DRM_IOCTL_FERRY_EXPORT, &export), 0);

	gate_open(&gate);
	EXPECT_EQ(0, try_wait(c, out, PATIENCE_MS));
	EXPECT_TRUE(computes(c));
}

TEST_HARNESS_MAIN
