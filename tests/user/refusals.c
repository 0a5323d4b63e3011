// SPDX-License-Identifier: MIT
/* Each bad argument gives its errno and a message, starts nothing, and harms nothing. */
#include <sys/mman.h>
#include <unistd.h>

#include "fixture.h"

#define PAGE ((size_t)getpagesize())
#define BYTES (16 * KIB)
#define PAST_32_BITS ((1ULL << 32) + 1)

static struct rig rig, other;
static struct accel_buffer *buffer, *foreign;
static accel_event event;

static int copy(struct accel_place dst, struct accel_place src, uint64_t size)
{
	return accel_async_copy(rig.queue, dst, src, size, &event);
}

static void test_buffers(char *pages)
{
	struct accel_context *context = rig.context;
	struct accel_device *device;
	struct accel_buffer *made;
	void *pointer;

	refused(accel_device_open(accel_device_count(), &device), -ENODEV, "no device",
		"a device past the last");
	refused(accel_buffer_create(context, 0, 0, &made), -EINVAL, "size", "an empty buffer");
	refused(accel_buffer_create(context, 1, 1U << 31, &made), -EINVAL, "flags",
		"an unknown flag");
	refused(accel_buffer_create(context, UINT64_MAX, 0, &made), -ENOMEM, "--memory",
		"a size that wraps");
	refused(accel_buffer_from_pointer(context, pages, 4 * PAGE, ACCEL_BUFFER_READ_ONLY, &made),
		-EFAULT, "", "a pin across a hole");
	refused(accel_buffer_from_pointer(context, pages + 3 * PAGE - 1, 2, 0, &made), -EFAULT, "",
		"a pin that starts in one");
	refused(accel_buffer_map(buffer, &pointer), -EINVAL, "device memory",
		"mapping device memory");
	refused(accel_buffer_export(buffer), -EINVAL, "ACCEL_BUFFER_HOST",
		"exporting device memory");
	refused(accel_event_import(-1, &event), -EBADF, "not open", "importing no descriptor");
	refused(accel_event_import(STDOUT_FILENO, &event), -EINVAL, "sync_file",
		"importing another kind of file");
	refused(accel_event_export(NULL), -EINVAL, "zero event", "exporting the zero event");
}

static void test_copies(char *pages)
{
	struct accel_shape overlapping = { 8, 4, 1, 8, 0, 4, 0 };
	struct accel_shape wrapping = { 1, 3, 1, 1ULL << 63, 0, 1, 0 };
	struct accel_place start = accel_at(buffer, 0);
	struct accel_buffer *read_only;

	refused(copy(accel_at(buffer, 1), start, BYTES), -EINVAL, "destination needs 16384 bytes",
		"a destination one byte too long");
	refused(copy(start, accel_at(buffer, UINT64_MAX), 2), -EINVAL, "source",
		"an offset that wraps");
	refused(copy(start, accel_at(foreign, 0), 1), -EINVAL, "another context",
		"another context's buffer");
	refused(copy(start, accel_host(NULL), 1), -EFAULT, "mapped", "a null pointer");
	refused(copy(start, accel_host(pages + 2 * PAGE - 1), 2), -EFAULT, "mapped",
		"a source with a hole");
	refused(accel_async_fill(rig.queue, accel_host(pages), "x", 1, PAST_32_BITS, &event),
		-EFAULT, "mapped", "a size whose low 32 bits would fit");
	refused(copy(accel_host(pages + PAGE), start, 1), -EFAULT, "writable",
		"a read-only page as the destination");
	must(accel_buffer_from_pointer(rig.context, pages, PAGE, ACCEL_BUFFER_READ_ONLY,
				       &read_only));
	refused(copy(accel_at(read_only, 0), start, 1), -EACCES, "read-only",
		"a read-only buffer as the destination");
	accel_buffer_destroy(read_only);
	refused(accel_async_copy_3d(rig.queue, start, start, &overlapping, &event), -EINVAL,
		"overlap", "lines that overlap");
	refused(accel_async_copy_3d(rig.queue, start, start, &wrapping, &event), -EINVAL, "2^64",
		"a pitch that wraps");
	refused(accel_async_fill(rig.queue, start, pages, 0, 1, &event), -EINVAL, "pattern",
		"an empty pattern");
	refused(accel_async_fill(rig.queue, start, pages, rig.info.max_pattern_bytes + 1, 1,
				 &event),
		-EINVAL, "pattern", "too long a pattern");
}

/* Launch a good kernel with one field changed. */
#define launch_with(field, value)                                                          \
	({                                                                                 \
		struct accel_launch launch = rig_kernel(&rig, TEST_ENTRY_EMPTY, 1, &args); \
		launch.field = (value);                                                    \
		accel_async_launch(rig.queue, &launch, sizeof(launch), &event);            \
	})

static void test_launches(void)
{
	struct test_args args = {};

	refused(launch_with(image, NULL), -EINVAL, "image", "a launch with no image");
	refused(launch_with(image, other.image), -EINVAL, "own context", "another context's image");
	refused(launch_with(print, foreign), -EINVAL, "own context", "another context's log");
	refused(launch_with(dimensions, 4), -EINVAL, "dimensions", "four dimensions");
	refused(launch_with(flags, 1U << 31), -EINVAL, "flags", "an unknown launch flag");
	refused(launch_with(local_size[0], 0), -EINVAL, "work-items", "an empty group");
	refused(launch_with(local_size[0], rig.info.max_group_size + 1), -EINVAL, "work-items",
		"too large a group");
	refused(launch_with(groups[0], 1ULL << 63), -EINVAL, "work-groups", "too many groups");
	refused(launch_with(args_bytes, rig.info.max_args_bytes + 1), -EINVAL, "arguments",
		"too many arguments");
	refused(launch_with(scratchpad_bytes, rig.info.scratchpad_bytes + 1), -ENOSPC,
		"--scratchpad", "too much scratchpad");
}

static void test_growth(void)
{
	struct test_args args = {};
	struct {
		struct accel_launch launch;
		uint64_t more;
	} newer = { rig_kernel(&rig, TEST_ENTRY_EMPTY, 1, &args), 1 };
	struct {
		struct accel_device_info info;
		uint64_t more;
	} answer = { .more = 1 };

	refused(accel_async_launch(rig.queue, &newer.launch, sizeof(&newer), &event), -EINVAL,
		"sizeof", "too short a structure");
	refused(accel_async_launch(rig.queue, &newer.launch, sizeof(newer), &event), -E2BIG,
		"newer", "a field from the future");
	newer.more = 0;
	tap_eq(accel_async_launch(rig.queue, &newer.launch, sizeof(newer), NULL), 0,
	       "unless it is zero");
	must(accel_device_get_info(rig.device, &answer.info, sizeof(answer)));
	tap_ok(answer.info.cores && !answer.more, "a field from the future reads as zero");
}

int main(void)
{
	char *pages;

	rig_open(&rig, 0);
	rig_open(&other, 0);
	buffer = rig_buffer(&rig, BYTES, 0);
	foreign = rig_buffer(&other, PAGE, 0);
	/* Writable, read-only, out of reach, writable. */
	pages = mmap(NULL, 4 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	tap_require(pages != MAP_FAILED && !mprotect(pages + PAGE, PAGE, PROT_READ) &&
		    !mprotect(pages + 2 * PAGE, PAGE, PROT_NONE));

	test_buffers(pages);
	test_copies(pages);
	test_launches();
	test_growth();
	tap_ok(!event, "no refusal made an event");
	tap_ok(rig_works(&rig), "the context still works");
	accel_buffer_destroy(buffer);
	accel_buffer_destroy(foreign);
	rig_close(&rig);
	rig_close(&other);
	return tap_done();
}
