// SPDX-License-Identifier: MIT
/* Faults of kernels and of the chip: who fails, with what error, and what works afterwards. */
#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/pci_regs.h>
#include <sys/socket.h>

#include "ferry_crash.h"
#include "fixture.h"
#include "trace.h"

#define SHORT_TIMEOUT_MS 500
/* Short enough to wait out, and long enough for a healthy command on a busy host. */
#define ADMIN_TIMEOUT_MS 2000
#define WILD_ADDRESS 0x1230
#define JOBS 40

static const struct drm_ferry_job nothing;

/* Run @job in @guilty beside the innocent @c, and return how it ended. */
static struct drm_ferry_status fail_alone(struct __test_metadata *_metadata, struct client *c,
					  struct client *guilty, struct drm_ferry_job job,
					  long timeout_ms)
{
	struct drm_ferry_queue_create create = { .slots = 1 };
	struct queue second = queue_create(guilty, 1);
	struct drm_ferry_job jobs[] = { job, nothing };
	uint64_t resets = query_usage(c).resets;
	struct drm_ferry_context_state state;
	struct drm_ferry_status status;
	struct buffer buffer;
	struct gate gate;

	gate_create(&gate, 1);
	submit_after(guilty, guilty->queue, nothing, import_fence(guilty, gate_fence(&gate)));
	must(!try_submit(guilty, guilty->queue, jobs, ARRAY_SIZE(jobs), NULL));
	submit_after(guilty, second, nothing, point_of(guilty->queue, 2));
	gate_open(&gate);
	client_close(&gate.client);
	set_parameter("timeout_ms", timeout_ms);
	do {
		EXPECT_TRUE(computes(c));
	} while (!has_ended(guilty->queue, 2));

	status = finish(guilty, guilty->queue, 2);
	state = query_state(guilty);
	EXPECT_TRUE(status.flags & DRM_FERRY_STATUS_GUILTY);
	EXPECT_EQ(status.error, fence_result(export_point(guilty, point_of(guilty->queue, 2))));
	EXPECT_EQ(status.cause, state.cause);
	EXPECT_EQ(status.address, state.address);
	EXPECT_EQ(guilty->queue.id, state.queue);
	EXPECT_EQ(2, state.point);
	EXPECT_EQ(0, finish(guilty, guilty->queue, 1).error);
	EXPECT_EQ(-ECANCELED, finish(guilty, guilty->queue, 3).error);
	EXPECT_EQ(-ECANCELED, finish(guilty, second, 1).error);

	EXPECT_EQ(-ECANCELED, try_submit(guilty, guilty->queue, &nothing, 1, NULL));
	EXPECT_EQ(-ECANCELED, try_buffer(guilty, DRM_FERRY_BUFFER_HOST, NULL, 1, 0, &buffer));
	EXPECT_EQ(-ECANCELED, try_ioctl(guilty->fd, DRM_IOCTL_FERRY_QUEUE_CREATE, &create));
	queue_destroy(guilty, second);

	EXPECT_TRUE(computes(c));
	EXPECT_EQ(DRM_FERRY_STATE_OK, query_state(c).state);
	EXPECT_EQ(resets, query_usage(c).resets);
	return status;
}

static struct drm_ferry_status kernel_faults(struct __test_metadata *_metadata, struct client *c,
					     uint64_t entry, struct test_args args)
{
	struct drm_ferry_status status;
	struct client guilty;

	client_open(&guilty, 0);
	status = fail_alone(_metadata, c, &guilty, launch_job(&guilty, entry, 1, args),
			    PATIENCE_MS);
	EXPECT_EQ(-EIO, status.error);
	EXPECT_EQ(DRM_FERRY_STATE_FAULT, query_state(&guilty).state);
	return status;
}

static int try_read(struct client *client, uint32_t handle, uint64_t offset, void *to, size_t size)
{
	struct drm_ferry_read args = { handle, 0, offset, size, address_of(to) };

	return try_ioctl(client->fd, DRM_IOCTL_FERRY_READ, &args);
}

FERRY_TEST(remains_can_be_read)
{
	const struct test_args wild = { .out = WILD_ADDRESS };
	uint64_t before = query_usage(c).memory_bytes;
	static uint32_t words[MIB / sizeof(uint32_t)];
	struct buffer kept, host;
	struct ferry_crash crash;
	struct client guilty;

	client_open(&guilty, 0);
	kept = device_buffer(&guilty, MIB);
	host = host_buffer(&guilty, PAGE);
	ASSERT_EQ(0, run(&guilty, fill_job(&guilty, kept.address + PAGE, 7, MIB - PAGE)));
	EXPECT_EQ(-ENODATA, try_read(&guilty, kept.handle, 0, words, PAGE));
	ASSERT_EQ(-EIO, run(&guilty, launch_job(&guilty, TEST_ENTRY_WILD_STORE, 1, wild)));

	EXPECT_EQ(0, try_read(&guilty, kept.handle, PAGE, words, MIB - PAGE));
	EXPECT_TRUE(all_words_are(words, MIB - PAGE, 7));
	EXPECT_EQ(0, try_read(&guilty, DRM_FERRY_READ_CRASH, 0, &crash, sizeof(crash)));
	EXPECT_EQ(FERRY_CRASH_VERSION, crash.version);
	EXPECT_EQ(TEST_ENTRY_WILD_STORE, crash.entry);

	EXPECT_EQ(-EINVAL, try_read(&guilty, kept.handle, 0, words, 0));
	EXPECT_EQ(-EINVAL, try_read(&guilty, kept.handle, 1, words, MIB));
	EXPECT_EQ(-EINVAL, try_read(&guilty, kept.handle, UINT64_MAX, words, 2));
	EXPECT_EQ(-EINVAL, try_read(&guilty, host.handle, 0, words, 1));
	EXPECT_EQ(-EINVAL, try_read(&guilty, DRM_FERRY_READ_CRASH, FERRY_CRASH_BYTES(crash.cores),
				    words, 1));
	EXPECT_EQ(-EFAULT, try_read(&guilty, kept.handle, 0, NULL, 1));
	buffer_close(&guilty, kept);
	EXPECT_EQ(-ENOENT, try_read(&guilty, kept.handle, 0, words, 1));

	client_close(&guilty);
	EXPECT_EQ(before, query_usage(c).memory_bytes);
	EXPECT_TRUE(computes(c));
}

FERRY_TEST(endless_kernel)
{
	struct drm_ferry_job spin;
	struct client guilty;

	ASSERT_TRUE(computes(c));
	client_open(&guilty, 0);
	spin = launch_job(&guilty, TEST_ENTRY_SPIN, 64, (struct test_args){});
	EXPECT_EQ(-ETIMEDOUT, fail_alone(_metadata, c, &guilty, spin, 2 * SHORT_TIMEOUT_MS).error);
	EXPECT_EQ(DRM_FERRY_STATE_TIMEOUT, query_state(&guilty).state);
}

FERRY_TEST(wild_store)
{
	struct drm_ferry_status status = kernel_faults(_metadata, c, TEST_ENTRY_WILD_STORE,
						       (struct test_args){ .out = WILD_ADDRESS });

	EXPECT_EQ(FERRY_CAUSE_CORE_ACCESS, status.cause);
	EXPECT_EQ(WILD_ADDRESS, status.address);
}

FERRY_TEST(stack_overflow)
{
	struct test_args none = {};

	EXPECT_EQ(FERRY_CAUSE_STACK_OVERFLOW,
		  kernel_faults(_metadata, c, TEST_ENTRY_STACK_OVERFLOW, none).cause);
}

FERRY_TEST(forbidden_system_call)
{
	struct test_args args = { .n = TEST_SYS_GETPPID };

	EXPECT_EQ(FERRY_CAUSE_SYSTEM_CALL,
		  kernel_faults(_metadata, c, TEST_ENTRY_SYSTEM_CALL, args).cause);
}

FERRY_TEST(bad_descriptor_of_a_core)
{
	struct test_args none = {};

	EXPECT_EQ(FERRY_CAUSE_BAD_DESCRIPTOR,
		  kernel_faults(_metadata, c, TEST_ENTRY_BAD_DESCRIPTOR, none).cause);
}

FERRY_TEST(bad_descriptor_of_an_engine)
{
	struct drm_ferry_job job;
	struct client guilty;

	client_open(&guilty, 0);
	job = copy_job(&guilty, UINT64_MAX - 7, guilty.packets.address, PAGE);
	EXPECT_EQ(FERRY_CAUSE_BAD_DESCRIPTOR,
		  fail_alone(_metadata, c, &guilty, job, PATIENCE_MS).cause);
}

FERRY_TEST(watchdog_spares_progress_and_waiting)
{
	struct test_args args = { .out = device_buffer(c, PAGE).address, .n = 1000000 };
	struct drm_ferry_job endless = launch_job(c, TEST_ENTRY_DELAY, 1ULL << 40, args);
	struct queue chained = queue_create(c, 1), launches = queue_create(c, 1);

	ASSERT_TRUE(computes(c));
	set_parameter("timeout_ms", SHORT_TIMEOUT_MS);
	EXPECT_EQ(SHORT_TIMEOUT_MS, query_limits(c).timeout_ms);
	submit_after(c, chained, nothing, point_of(c->queue, submit(c, c->queue, endless)));
	submit(c, launches, endless);

	EXPECT_EQ(-ETIME, try_wait(c, point_of(chained, 1), 4L * SHORT_TIMEOUT_MS));
	EXPECT_EQ(DRM_FERRY_STATE_OK, query_state(c).state);
}

/* Return: How many of the jobs, which each fill a word, succeeded before the first that did not. */
static int each_job_ends_once(struct __test_metadata *_metadata, struct client *c,
			      const char *fault, unsigned int count)
{
	struct buffer out = host_buffer(c, PAGE);
	struct drm_ferry_job jobs[JOBS];
	uint64_t last = 0;
	int good = 0;

	for (int i = 0; i < JOBS; i++)
		jobs[i] = fill_job(c, out.address + i * sizeof(uint32_t), 7, sizeof(uint32_t));
	trace_start();
	for (int i = 0; i < JOBS; i += JOBS / 4) {
		if (i == JOBS / 2)
			inject(fault, count);
		if (try_submit(c, c->queue, &jobs[i], JOBS / 4, &last))
			break;
		/* A wait in the driver might look at the ring, and so hide a lost interrupt. */
		fence_result(export_point(c, point_of(c->queue, last)));
	}
	trace_stop();

	EXPECT_EQ(0, injections_left(fault));
	for (uint64_t point = 1; point <= last; point++) {
		EXPECT_TRUE(has_ended(c->queue, point));
		EXPECT_EQ(1, trace_count("ferry_job_complete", "point=%lu ", point));
	}
	while (good < JOBS && !c->queue.status[good].error && out.words[good] == 7)
		good++;
	return good;
}

FERRY_TEST(dropped_interrupt)
{
	EXPECT_EQ(JOBS, each_job_ends_once(_metadata, c, "drop-irq", 1));
}

FERRY_TEST(doubled_interrupt)
{
	EXPECT_EQ(JOBS, each_job_ends_once(_metadata, c, "double-irq", 1));
}

FERRY_TEST(spurious_interrupt)
{
	struct gate gate;

	EXPECT_EQ(JOBS, each_job_ends_once(_metadata, c, "spurious-irq", 2));

	gate_create(&gate, 0);
	inject("spurious-irq", 2);
	EXPECT_TRUE(computes(c));
	EXPECT_TRUE(eventually(!injections_left("spurious-irq")));
	EXPECT_FALSE(has_ended(gate.client.queue, gate.point));
}

FERRY_TEST(corrupt_completion)
{
	struct client other;

	client_open(&other, 0);
	EXPECT_EQ(JOBS / 2, each_job_ends_once(_metadata, c, "corrupt-completion", 1));
	EXPECT_EQ(-EIO, c->queue.status[JOBS / 2].error);
	EXPECT_EQ(-ECANCELED, c->queue.status[JOBS / 2 + 1].error);
	EXPECT_EQ(FERRY_CAUSE_BUS_ERROR, query_state(c).cause);
	EXPECT_TRUE(computes(&other));
}

static void new_context_works(struct __test_metadata *_metadata)
{
	struct client fresh;

	set_parameter("admin_timeout_ms", PATIENCE_MS);
	set_parameter("timeout_ms", PATIENCE_MS);
	client_open(&fresh, 0);
	EXPECT_TRUE(computes(&fresh));
	client_close(&fresh);
}

/* A hang whose context cannot be killed. The innocent @c has a job that waits for it. */
static void hang_with_a_dead_admin_queue(struct __test_metadata *_metadata, struct client *c)
{
	uint64_t resets = query_usage(c).resets;
	struct gate guilty;

	gate_create(&guilty, 0);
	trace_start();
	submit_after(c, c->queue, nothing, import_fence(c, gate_fence(&guilty)));
	inject("dead-admin", 1);
	set_parameter("admin_timeout_ms", ADMIN_TIMEOUT_MS);
	set_parameter("timeout_ms", SHORT_TIMEOUT_MS);

	EXPECT_EQ(-ETIMEDOUT, finish(&guilty.client, guilty.client.queue, guilty.point).error);
	EXPECT_EQ(-ECANCELED, finish(c, c->queue, 1).error);
	trace_stop();
	EXPECT_EQ(2, trace_count("ferry_job_complete", "point=1 "));
	EXPECT_EQ(DRM_FERRY_STATE_TIMEOUT, query_state(&guilty.client).state);
	EXPECT_EQ(DRM_FERRY_STATE_RESET, query_state(c).state);
	EXPECT_EQ(resets + 1, query_usage(c).resets);
	client_close(&guilty.client);
}

FERRY_TEST(failed_kill_resets_the_chip)
{
	hang_with_a_dead_admin_queue(_metadata, c);
	new_context_works(_metadata);
}

FERRY_TEST(failed_reset_resets_the_function)
{
	long before = bus_resets();

	inject("fail-reset", 1);
	hang_with_a_dead_admin_queue(_metadata, c);
	new_context_works(_metadata);
	EXPECT_EQ(0, injections_left("fail-reset"));
	EXPECT_EQ(is_on_pci() || has_property(0, "resets"), bus_resets() - before);
}

static bool may_use_dma(void)
{
	const char *config;

	if (!is_on_pci())
		return __atomic_load_n(map_registers(0, "bus"), __ATOMIC_RELAXED) & FERRY_BUS_DMA;
	config = read_text("%s", device_path(0, "config"));
	must(config);
	return config[PCI_COMMAND] & PCI_COMMAND_MASTER;
}

static int listen_for_uevents(void)
{
	struct sockaddr_nl kernel = { .nl_family = AF_NETLINK, .nl_groups = 1 };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK, NETLINK_KOBJECT_UEVENT);

	must(fd >= 0 && !bind(fd, (struct sockaddr *)&kernel, sizeof(kernel)));
	return fd;
}

/* Whether the next uevent, if there is one, is the accel node's and says that it is wedged. */
static bool hears_wedged(int uevents)
{
	static const char wedged[] = "WEDGED=rebind", subsystem[] = "SUBSYSTEM=accel";
	char event[PAGE];
	ssize_t size = recv(uevents, event, sizeof(event), 0);

	return size > 0 && memmem(event, size, wedged, sizeof(wedged)) &&
	       memmem(event, size, subsystem, sizeof(subsystem));
}

FERRY_TEST(chip_that_never_resets_loses_the_bus)
{
	int uevents = listen_for_uevents();

	inject("fail-reset", 2);
	hang_with_a_dead_admin_queue(_metadata, c);
	EXPECT_EQ(-ENODEV, try_open_device(0));
	EXPECT_FALSE(may_use_dma());
	EXPECT_TRUE(eventually(hears_wedged(uevents)));

	client_close(c);
	EXPECT_EQ(0, try_tell_driver(0, "unbind"));
	EXPECT_EQ(0, try_tell_driver(0, "bind"));
	EXPECT_TRUE(may_use_dma());
	new_context_works(_metadata);
}

FERRY_TEST(dead_admin_queue_at_a_close_and_an_open)
{
	struct buffer buffer = host_buffer(c, PAGE);

	set_parameter("admin_timeout_ms", ADMIN_TIMEOUT_MS);
	inject("dead-admin", 1);
	buffer_close(c, buffer);
	EXPECT_EQ(DRM_FERRY_STATE_RESET, query_state(c).state);

	inject("dead-admin", 1);
	EXPECT_GE(try_open_device(0), 0);
	new_context_works(_metadata);
}

FERRY_TEST(dead_admin_queue_at_a_ping)
{
	set_parameter("admin_timeout_ms", ADMIN_TIMEOUT_MS);
	inject("dead-admin", 1);
	EXPECT_EQ(NULL, read_text("/sys/kernel/debug/accel/%s/ping_ns", device_address(0)));
	EXPECT_EQ(DRM_FERRY_STATE_RESET, query_state(c).state);
	new_context_works(_metadata);
}

/* Clearing this much takes the slowed chip longer than the timeout, by free or by close. */
FERRY_TEST(slow_free_is_no_hang)
{
	uint64_t resets = query_usage(c).resets, size = 3072 * MIB;

	for (int by_close = 0; by_close < 2; by_close++) {
		struct buffer buffer;
		struct client other;
		int64_t start;

		client_open(&other, 0);
		buffer = device_buffer(&other, size);
		inject("slow-clear", 1000);
		set_parameter("admin_timeout_ms", ADMIN_TIMEOUT_MS);
		start = now_ns();
		if (by_close)
			client_close(&other);
		else
			buffer_close(&other, buffer);
		EXPECT_GT(now_ns() - start, ADMIN_TIMEOUT_MS * MS);
		set_parameter("admin_timeout_ms", PATIENCE_MS);
		inject("slow-clear", 0);
	}
	ASSERT_EQ(resets, query_usage(c).resets);
	EXPECT_TRUE(computes(c));
}

FERRY_TEST(watchdog_finds_a_chip_that_has_stopped)
{
	uint32_t *control = map_registers(FERRY_BAR_REGISTERS, "chip") +
			    FERRY_REG_CONTROL / sizeof(uint32_t);
	uint64_t resets = query_usage(c).resets;
	struct gate gate;
	int fence;

	gate_create(&gate, 0);
	fence = gate_fence(&gate);
	__atomic_store_n(control, FERRY_CONTROL_RESET, __ATOMIC_RELAXED);
	EXPECT_EQ(-ECANCELED, fence_result(fence));
	EXPECT_EQ(DRM_FERRY_STATE_RESET, query_state(&gate.client).state);
	new_context_works(_metadata);
	EXPECT_EQ(DRM_FERRY_STATE_RESET, query_state(c).state);
	EXPECT_EQ(resets + 1, query_usage(c).resets);
}

/* The admin vector's message is aimed at the chip's own CONTROL register, and says RESET. */
PCI_TEST(interrupt_cannot_write_the_chips_registers)
{
	uint64_t control = number_after(read_text("%s", device_path(0, "resource")), "") +
			   FERRY_REG_CONTROL;
	const uint32_t aimed[] = { control, control >> 32, FERRY_CONTROL_RESET };
	uint32_t *entry = map_registers(FERRY_BAR_MSIX, NULL);
	uint32_t saved[ARRAY_SIZE(aimed)];
	struct buffer buffer;

	for (size_t i = 0; i < ARRAY_SIZE(aimed); i++) {
		saved[i] = __atomic_load_n(&entry[i], __ATOMIC_RELAXED);
		__atomic_store_n(&entry[i], aimed[i], __ATOMIC_RELAXED);
	}
	/* With no interrupt, the driver finds the command's end at its next look. */
	EXPECT_EQ(0, try_buffer(c, DRM_FERRY_BUFFER_DEVICE, NULL, PAGE, 0, &buffer));
	for (size_t i = 0; i < ARRAY_SIZE(aimed); i++)
		__atomic_store_n(&entry[i], saved[i], __ATOMIC_RELAXED);
	EXPECT_TRUE(computes(c));
}

PCI_TEST(reset_through_sysfs)
{
	struct gate gate;

	gate_create(&gate, 0);
	ASSERT_EQ(0, try_write_device(0, "reset", "1"));
	EXPECT_EQ(DRM_FERRY_STATE_RESET, query_state(c).state);
	EXPECT_EQ(-ECANCELED, fence_result(gate_fence(&gate)));
	new_context_works(_metadata);
}

/* QEMU passes on no error without this bit. Only x86's firmware sets it, and only at boot. */
static void enable_error_reports(const char *config)
{
	int fd = open(device_path(0, config), O_RDWR);
	uint16_t command;

	must(pread(fd, &command, sizeof(command), PCI_COMMAND) == sizeof(command));
	command |= PCI_COMMAND_SERR;
	must(pwrite(fd, &command, sizeof(command), PCI_COMMAND) == sizeof(command) && !close(fd));
}

static void recovers_from(struct __test_metadata *_metadata, const char *error)
{
	char command[PAGE];
	struct gate gate;

	snprintf(command, sizeof(command),
		 "{\"command-line\": \"pcie_aer_inject_error ferry0 %s\"}", error);
	enable_error_reports("config");
	enable_error_reports("../config");
	gate_create(&gate, 0);
	qmp("human-monitor-command", command);
	EXPECT_EQ(-ECANCELED, fence_result(gate_fence(&gate)));
	EXPECT_EQ(DRM_FERRY_STATE_RESET, query_state(&gate.client).state);
	ASSERT_TRUE(eventually(!close(try_open_device(0))));
	new_context_works(_metadata);
	/* The PCI core has reported it as an error. */
	EXPECT_EQ(0, kernel_log_faults(kernel_log, LOG_CRIT));
}

PCI_TEST(pci_error)
{
	recovers_from(_metadata, "POISON_TLP");
}

/* This one takes a reset of the bus, which clears the configuration space. */
PCI_TEST(fatal_pci_error)
{
	recovers_from(_metadata, "MALF_TLP");
}

TEST_HARNESS_MAIN
