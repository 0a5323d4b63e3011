// SPDX-License-Identifier: MIT
/* When the process runs out of file descriptors or of address space, the message says which. */
#include <sys/resource.h>
#include <unistd.h>

#include "fixture.h"

static struct rig rig;

static rlim_t set_limit(int resource, rlim_t value)
{
	struct rlimit limit;
	rlim_t old;

	tap_require(!getrlimit(resource, &limit));
	old = limit.rlim_cur;
	limit.rlim_cur = value;
	tap_require(!setrlimit(resource, &limit));
	return old;
}

static rlim_t forbid_more_descriptors(void)
{
	int lowest_free = dup(STDOUT_FILENO);

	close(lowest_free);
	return set_limit(RLIMIT_NOFILE, lowest_free);
}

static rlim_t allow_more_address_space(uint64_t bytes)
{
	return set_limit(RLIMIT_AS, process_status(getpid(), "VmSize") * KIB + bytes);
}

static int first_launch(struct rig *fresh)
{
	accel_event event = NULL;

	return rig_launch(fresh, TEST_ENTRY_EMPTY, 1, (struct test_args){}, &event) ?:
		       accel_wait_group_events(1, &event);
}

static void test_descriptors(void)
{
	rlim_t old = forbid_more_descriptors();
	struct accel_context *context;

	if (rig.info.backend == ACCEL_BACKEND_EMBEDDED) {
		refused(accel_context_create(rig.device, &context), -ENOMEM, "ulimit -n",
			"a context needs a file descriptor");
	} else {
		refused(accel_context_create(rig.device, &context), -EMFILE, "ulimit -n",
			"a context needs a file descriptor");
		refused(accel_device_count(), -EMFILE, "ulimit -n", "so does looking for devices");
	}
	set_limit(RLIMIT_NOFILE, old);
}

/* Through the driver, device memory and the cores take nothing of this process's. */
static void test_embedded(void)
{
	struct accel_context *context;
	struct accel_buffer *buffer;
	struct rig fresh[2];
	rlim_t old;

	rig_open(&fresh[0], 0);
	old = forbid_more_descriptors();
	refused(first_launch(&fresh[0]), -EIO, "out of file descriptors", "so do its cores");
	set_limit(RLIMIT_NOFILE, old);

	old = allow_more_address_space(256 * MIB);
	refused(accel_context_create(rig.device, &context), -ENOMEM, "out of address space",
		"a context needs address space");
	refused(accel_buffer_create(rig.context, 1024 * MIB, ACCEL_BUFFER_HOST, &buffer), -ENOMEM,
		"ulimit -v", "so does a host buffer");
	set_limit(RLIMIT_AS, old);

	rig_open(&fresh[1], 0);
	old = allow_more_address_space(0);
	refused(first_launch(&fresh[1]), -EIO, "process is out of address space",
		"and starting the cores");
	set_limit(RLIMIT_AS, old);
	rig_close(&fresh[0]);
	rig_close(&fresh[1]);
}

/* The cores reserve their stacks beside a context's memory, so they need more than one context. */
static void test_cores(void)
{
	rlim_t old = allow_more_address_space(256 * MIB);

	refused(first_launch(&rig), -EIO, "cores are out of address space",
		"the cores' process has the program's limit");
	set_limit(RLIMIT_AS, old);
	rig_close(&rig);
	rig_open(&rig, 0);
}

int main(void)
{
	rig_open(&rig, 0);
	test_descriptors();
	if (rig.info.backend == ACCEL_BACKEND_EMBEDDED) {
		test_cores();
		test_embedded();
	}
	tap_ok(rig_works(&rig), "an older context goes on working");
	return tap_done();
}
