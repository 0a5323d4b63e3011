// SPDX-License-Identifier: MIT
/* Processes, the module and the device come and go under load. */
#include <linux/dma-buf.h>
#include <signal.h>
#include <sys/resource.h>

#include "fixture.h"

#define VICTIMS 100
/* They share a page, and DMA API debugging can count only seven mappings of one. */
#define VICTIMS_AT_ONCE 5
#define WORKERS 3
#define BUFFER_BYTES MIB
/* Half of what the victims' host buffers hold between them. */
#define MEMORY_SLACK_KIB (VICTIMS * BUFFER_BYTES / 1024 / 2)

/* Return: The error that ends a stream of copies, once @ready has been told of the first. */
static int submit_until_error(struct client *c, int ready)
{
	struct buffer host = host_buffer(c, BUFFER_BYTES), device = device_buffer(c, BUFFER_BYTES);
	struct queue second = queue_create(c, QUEUE_SLOTS);
	struct drm_ferry_use use = { host.handle, DRM_FERRY_USE_WRITE };
	struct drm_ferry_job in = copy_job(c, device.address, host.address, BUFFER_BYTES);
	struct drm_ferry_job out = copy_job(c, host.address, device.address, BUFFER_BYTES);
	struct buffer pinned;
	uint64_t point = 0;
	int ret;

	must(!try_buffer(c, DRM_FERRY_BUFFER_USER, malloc(BUFFER_BYTES), BUFFER_BYTES, 0, &pinned));
	in.buffers = array_of(&use, 1);
	out.buffers = in.buffers;
	do {
		ret = try_submit(c, c->queue, &in, 1, NULL);
		ret = ret ?: try_submit(c, second, &out, 1, &point);
		/* From then on it yields to the test, which would crawl on the debug kernel. */
		if (!ret && point == 1)
			must(!setpriority(PRIO_PROCESS, 0, PRIO_MAX) && write(ready, "", 1) == 1);
		if (!ret && point > 4)
			ret = try_wait(c, point_of(second, point - 4), PATIENCE_MS);
	} while (!ret);
	return ret;
}

/* Return: A process that submits until the device goes. One job reads @dmabuf after @held. */
static pid_t start_worker(int dmabuf, int held)
{
	int ready[2];
	pid_t child;
	char byte;

	must(!pipe(ready));
	child = fork();
	if (!child) {
		struct drm_ferry_use use = {};
		struct client client;

		client_open(&client, 0);
		if (dmabuf >= 0) {
			struct drm_ferry_job job = { .buffers = array_of(&use, 1) };

			use.handle = import_buffer(&client, dmabuf).handle;
			submit_after(&client, queue_create(&client, 1), job,
				     import_fence(&client, held));
		}
		_exit(-submit_until_error(&client, ready[1]));
	}
	close(ready[1]);
	must(read(ready[0], &byte, 1) == 1 && !close(ready[0]));
	return child;
}

/* What leaked buffers would hold: shmem, or anonymous pages that no process has any more. */
static long held_kib(void)
{
	const char *text = read_text("/proc/meminfo");

	return number_after(text, "Shmem:") + number_after(text, "AnonPages:");
}

static long pins(void)
{
	const char *text;

	must(!try_write_text("/proc/sys/vm/stat_refresh", "1"));
	text = read_text("/proc/vmstat");
	return number_after(text, "nr_foll_pin_acquired") -
	       number_after(text, "nr_foll_pin_released");
}

static void reload_module(struct __test_metadata *_metadata)
{
	EXPECT_TRUE(eventually(!run_modprobe("-r", "ferry")));
	EXPECT_EQ(NULL, find_path("/sys/module/ferry"));
	ASSERT_EQ(0, run_modprobe("--", "ferry"));
}

FERRY_TEST(killed_processes_leave_nothing)
{
	long memory = held_kib(), pinned = pins();
	struct buffer shared = host_buffer(c, PAGE);
	int dmabuf = export_buffer(c, shared), held;
	struct drm_ferry_usage before = query_usage(c), after;
	struct dma_buf_export_sync_file readers = { .flags = DMA_BUF_SYNC_WRITE };
	struct gate gate;

	gate_create(&gate, 1);
	held = gate_fence(&gate);
	for (int round = 0; round < VICTIMS / VICTIMS_AT_ONCE; round++) {
		pid_t victims[VICTIMS_AT_ONCE];

		for (int i = 0; i < VICTIMS_AT_ONCE; i++)
			victims[i] = start_worker(dmabuf, held);
		for (int i = 0; i < VICTIMS_AT_ONCE; i++)
			kill(victims[i], SIGKILL);
		for (int i = 0; i < VICTIMS_AT_ONCE; i++)
			EXPECT_EQ(-SIGKILL, exit_status(victims[i]));
	}
	ASSERT_EQ(0, try_ioctl(dmabuf, DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &readers));
	EXPECT_FALSE(is_readable(readers.fd, 0));
	after = query_usage(c);
	EXPECT_EQ(0, memcmp(&before, &after, sizeof(before)));
	EXPECT_EQ(pinned, pins());
	EXPECT_LT(held_kib(), memory + (long)MEMORY_SLACK_KIB);

	/* Each fence holds the module, so it unloads only if all have signalled and gone. */
	close(held);
	close(dmabuf);
	client_close(&gate.client);
	EXPECT_EQ(-ECANCELED, fence_result(readers.fd));
	client_close(c);
	reload_module(_metadata);
}

FERRY_TEST(fence_keeps_the_module)
{
	struct gate gate;
	int fence;

	gate_create(&gate, 0);
	fence = gate_fence(&gate);
	client_close(&gate.client);
	client_close(c);
	EXPECT_NE(0, run_modprobe("-r", "ferry"));
	EXPECT_EQ(-ECANCELED, fence_result(fence));
	reload_module(_metadata);
}

FERRY_TEST(module_unloads_right_after_the_last_close)
{
	ASSERT_TRUE(computes(c));
	client_close(c);
	EXPECT_EQ(0, number_after(read_text("/sys/module/ferry/refcnt"), ""));
}

static void unbind_driver(void)
{
	must(!try_tell_driver(0, "unbind"));
}

static void rebind(void)
{
	must(!try_tell_driver(0, "bind"));
}

static void unplug(void)
{
	qmp("device_del", "{\"id\": \"ferry0\"}");
	must(eventually(!find_path("%s", device_path(0, ""))));
}

static void replug(void)
{
	const char *device = getenv("FERRY_QEMU_DEVICE");

	must(device);
	/* QEMU lets go of the old one a moment after the guest. */
	must(eventually(!try_qmp("device_add", device)));
	must(eventually(!close(try_open_device(0))));
}

/* Return: A process that sleeps in the driver for as long as it takes to end the gate's job. */
static pid_t start_waiter(struct gate *gate)
{
	pid_t child = fork();

	if (!child)
		_exit(-try_wait(&gate->client, point_of(gate->client.queue, gate->point),
				TEST_TIMEOUT_DEFAULT * 1000L));
	return child;
}

static void remove_under_load(struct __test_metadata *_metadata, struct client *c,
			      void (*take_away)(void), void (*bring_back)(void))
{
	struct buffer host = host_buffer(c, BUFFER_BYTES), imported;
	int dmabuf = export_buffer(c, host), running, waiting;
	pid_t children[WORKERS + 1];
	struct gate here, elsewhere;
	struct client fresh;

	ASSERT_EQ(0, run(c, fill_job(c, host.address, 7, BUFFER_BYTES)));
	gate_create(&here, 0);
	gate_create(&elsewhere, 1);
	running = gate_fence(&here);
	import_buffer(c, export_buffer(&elsewhere.client, host_buffer(&elsewhere.client, PAGE)));
	submit_after(c, c->queue, (struct drm_ferry_job){},
		     import_fence(c, gate_fence(&elsewhere)));
	waiting = export_point(c, point_of(c->queue, 2));
	children[WORKERS] = start_waiter(&here);
	for (int i = 0; i < WORKERS; i++)
		children[i] = start_worker(-1, -1);

	take_away();
	for (int i = 0; i <= WORKERS; i++)
		EXPECT_EQ(ENODEV, exit_status(children[i]));
	EXPECT_EQ(-ENODEV, fence_result(running));
	EXPECT_FALSE(is_readable(waiting, 0));
	EXPECT_EQ(-ENODEV, try_wait(c, point_of(c->queue, 1), 0));

	/* No SIGBUS, and nothing lost. */
	EXPECT_TRUE(eventually(has_ended(c->queue, 2)));
	EXPECT_EQ(-ENODEV, c->queue.status[1].error);
	EXPECT_TRUE(all_words_are(host.words, BUFFER_BYTES, 7));
	gate_open(&elsewhere);
	EXPECT_EQ(-ENODEV, fence_result(waiting));
	EXPECT_TRUE(computes(&elsewhere.client));

	bring_back();
	client_open(&fresh, 0);
	EXPECT_TRUE(computes(&fresh));
	imported = import_buffer(&fresh, dmabuf);
	EXPECT_EQ(0, run(&fresh, fill_job(&fresh, imported.address, 9, BUFFER_BYTES)));
	EXPECT_TRUE(all_words_are(host.words, BUFFER_BYTES, 9));
}

FERRY_TEST(unbind_and_rebind)
{
	remove_under_load(_metadata, c, unbind_driver, rebind);
}

PCI_TEST(unplug_and_replug)
{
	remove_under_load(_metadata, c, unplug, replug);
}

FERRY_TEST(idle_chip_suspends)
{
	ASSERT_EQ(0, try_write_device(0, "power/control", "auto"));
	ASSERT_EQ(0, try_write_device(0, "power/autosuspend_delay_ms", "0"));
	for (int round = 0; round < 2; round++) {
		EXPECT_TRUE(computes(c));
		EXPECT_FALSE(is_suspended(0));
		client_close(c);
		EXPECT_TRUE(eventually(is_suspended(0)));
		EXPECT_GT(number_after(read_text("/sys/kernel/debug/accel/%s/ping_ns",
						 device_address(0)),
				       ""),
			  0);
		EXPECT_TRUE(eventually(is_suspended(0)));
		if (round) {
			unbind_driver();
			rebind();
			EXPECT_TRUE(eventually(is_suspended(0)));
		}
		client_open(c, 0);
	}
	EXPECT_TRUE(computes(c));
	EXPECT_EQ(0, try_write_device(0, "power/control", "on"));
}

/* The devices get their first minors back, which the links in /dev name. */
FERRY_TEST(module_reloads)
{
	client_close(c);
	reload_module(_metadata);
	for (unsigned int device = 0; device < 2; device++) {
		client_open(c, device);
		EXPECT_TRUE(computes(c));
	}
	EXPECT_EQ(0, access("/dev/accel0", R_OK) | access("/dev/accel1", R_OK));
}

TEST_HARNESS_MAIN
