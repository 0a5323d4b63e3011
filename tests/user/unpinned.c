// SPDX-License-Identifier: MIT
/* An ordinary user copies far more than RLIMIT_MEMLOCK, in every shape. */
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "fixture.h"
#include "nobody.h"

#define LARGE (1024 * MIB)
#define BYTES (12 * MIB)

static struct rig rig;
static uint64_t seed = 3;

static void test_large(void)
{
	uint64_t *words = mmap(NULL, LARGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			       0);
	struct accel_buffer *buffer = rig_buffer(&rig, LARGE, 0);
	/* An odd step lands on every offset in a page, and is quick under emulation. */
	size_t count = LARGE / sizeof(*words), step = 61;
	bool right = true;

	tap_require(words != MAP_FAILED);
	madvise(words, LARGE, MADV_HUGEPAGE);
	for (size_t i = 0; i < count; i += step)
		words[i] = i + 1;
	rig_write(&rig, buffer, words, LARGE);
	for (size_t i = 0; i < count; i += step)
		words[i] = 0;
	rig_read(&rig, buffer, words, LARGE);
	for (size_t i = 0; i < count; i += step)
		right &= words[i] == i + 1;
	tap_ok(right, "1 GiB goes to the device and back");
	accel_buffer_destroy(buffer);
	munmap(words, LARGE);
}

static void test_shapes(void)
{
	static const struct accel_shape cuts[] = {
		{ 3 * MIB + 5, 2, 1, 4 * MIB, 0, 3 * MIB + 7, 0 },
		{ 1000, 2500, 2, 1001, 3 * MIB, 1003, 4 * MIB },
		{ 100, 30, 900, 101, 4000, 103, 5000 },
	};
	char *in = random_bytes(BYTES, 1), *out = zeroes(BYTES), *copy = zeroes(BYTES);
	char *on_device = zeroes(BYTES), *on_host = zeroes(BYTES);
	struct accel_buffer *buffer = rig_buffer(&rig, BYTES, 0);
	struct accel_place device = accel_at(buffer, 0);

	for (size_t i = 0; i < 2 * ARRAY_SIZE(cuts); i++) {
		struct accel_shape shape = i < ARRAY_SIZE(cuts) ? cuts[i] :
								  random_shape(&seed, BYTES - 1);

		must(accel_async_copy_3d(rig.queue, device, accel_host(in + 1), &shape, NULL));
		reference_copy(on_device, in + 1, &shape);
		must(accel_async_fill_3d(rig.queue, accel_host(out), "abc", 3, &shape, NULL));
		reference_fill(on_host, "abc", 3, &shape);
		must(accel_async_copy_3d(rig.queue, accel_host(out + 1), device, &shape, NULL));
		reference_copy(on_host + 1, on_device, &shape);
		must(accel_async_copy(rig.queue, accel_host(copy), accel_host(out), BYTES, NULL));
		must(accel_queue_finish(rig.queue));
		tap_ok(!memcmp(copy, on_host, BYTES),
		       "%" PRIu64 " x %" PRIu64 " x %" PRIu64 " bytes: in, fill, out and across",
		       shape.line_bytes, shape.lines, shape.planes);
	}
	accel_buffer_destroy(buffer);
	free(in);
	free(out);
	free(copy);
	free(on_device);
	free(on_host);
}

static void test_order(void)
{
	struct accel_buffer *buffer = rig_buffer(&rig, BYTES, 0);
	struct accel_queue *other = rig_queue(&rig);
	char *bytes = zeroes(BYTES);
	accel_event event = NULL;
	uint64_t start, end;
	struct gate gate;

	gate_close(&gate, &rig);
	must(accel_async_fill(rig.queue, accel_host(bytes), "\7", 1, 4, &event));
	must(accel_queue_depend(other, 1, &event));
	must(accel_async_copy(other, accel_at(buffer, 0), accel_host(bytes), BYTES, &event));
	tap_eq(accel_event_status(event), ACCEL_PENDING, "a large copy does not block its caller");
	gate_open(&gate);
	must(accel_queue_depend(rig.queue, 1, &event));
	tap_eq(rig_word(&rig, buffer), 0x07070707, "it keeps its place between other queues' jobs");
	tap_ok(!accel_event_get_times(event, &start, &end) && start < end, "and has its times");
	accel_event_release(event);
	accel_queue_destroy(other);
	accel_buffer_destroy(buffer);
	free(bytes);
}

/* As when later jobs have taken all of the bus's bounce buffers. */
static void test_no_staging_buffer(void)
{
	struct rig fresh = rig_with_queue(&rig, 0);
	struct accel_buffer *buffer = rig_buffer(&rig, BYTES, 0);
	char *in = random_bytes(BYTES, 2), *out = zeroes(BYTES);
	struct rlimit old, tight;

	/* This starts the queue's threads, and needs no staging buffer. */
	must(accel_async_fill(fresh.queue, accel_host(out), "\0", 1, BYTES, NULL));
	must(accel_queue_finish(fresh.queue));
	tap_require(!getrlimit(RLIMIT_AS, &old));
	tight = (struct rlimit){ process_status(getpid(), "VmSize") * KIB + MIB, old.rlim_max };
	tap_require(!setrlimit(RLIMIT_AS, &tight));
	rig_write(&fresh, buffer, in, BYTES);
	rig_read(&fresh, buffer, out, BYTES);
	tap_require(!setrlimit(RLIMIT_AS, &old));
	tap_ok(!memcmp(in, out, BYTES), "a copy goes through with no room for a staging buffer");
	accel_queue_destroy(fresh.queue);
	accel_buffer_destroy(buffer);
	free(in);
	free(out);
}

static void test_pin(void)
{
	bool pins = rig.info.backend == ACCEL_BACKEND_DRM;
	struct accel_buffer *buffer = NULL;
	char *bytes = zeroes(BYTES);

	tap_eq(accel_buffer_from_pointer(rig.context, bytes, BYTES, 0, &buffer), pins ? -ENOMEM : 0,
	       "the limit holds where memory is pinned");
	if (pins)
		tap_ok(strstr(accel_last_error(), "RLIMIT_MEMLOCK"), "the message names it");
	accel_buffer_destroy(buffer);
	free(bytes);
}

int main(void)
{
	rig_open(&rig, 0);
	tap_require(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 64 * KIB, 64 * KIB }));
	/* Root is exempt from the limit. The embedded device has none, and starts programs. */
	if (rig.info.backend == ACCEL_BACKEND_DRM && !getuid())
		tap_require(!setuid(NOBODY));

	test_pin();
	test_large();
	test_shapes();
	test_order();
	if (rig.info.backend == ACCEL_BACKEND_DRM)
		test_no_staging_buffer();
	rig_close(&rig);
	tap_eq(process_status(getpid(), "VmPin"), 0, "nothing stays pinned");
	return tap_done();
}
