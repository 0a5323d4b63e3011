// SPDX-License-Identifier: MIT
/* Long-running queues, and the limit on a job that holds up a shared fence. */
#include <linux/sync_file.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "fixture.h"

#define FENCE_TIMEOUT "/sys/module/ferry/parameters/fence_timeout_ms"
#define USUAL_FENCE_TIMEOUT_MS 60000
#define GROUPS 200000
#define TURNS 2000000

static struct rig rig;

static bool is_sync_file(int fd)
{
	return !ioctl(fd, SYNC_IOC_FILE_INFO, &(struct sync_file_info){});
}

static bool is_readable(int fd, int timeout_ms)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, timeout_ms) == 1;
}

static bool outlasts_the_watchdog(accel_event event)
{
	return accel_wait_all(1, &event, 2 * MS * rig.info.timeout_ms) == -ETIME;
}

static void test_persistent_kernel(void)
{
	struct rig lasting = rig_with_queue(&rig, ACCEL_QUEUE_LONG_RUNNING);
	struct rig second = rig_with_queue(&rig, ACCEL_QUEUE_LONG_RUNNING);
	struct rig plain = rig_with_queue(&rig, 0);
	accel_event events[3] = {};
	struct gate gate;
	int fds[3];

	gate_close(&gate, &lasting);
	must(accel_queue_depend(second.queue, 1, &gate.event));
	must(accel_async_marker(second.queue, &events[0]));
	must(accel_queue_depend(plain.queue, 1, &gate.event));
	must(accel_async_marker(plain.queue, &events[1]));
	must(accel_async_marker(plain.queue, &events[2]));
	fds[0] = must(accel_event_export(gate.event));
	fds[1] = must(accel_event_export(events[1]));
	fds[2] = must(accel_event_export(events[2]));

	tap_ok(outlasts_the_watchdog(gate.event), "a long-running kernel needs no progress");
	tap_eq(rig_word(&rig, gate.flag), 0, "its context copies meanwhile");
	tap_eq(accel_wait_any(ARRAY_SIZE(events), events, 0), -ETIME, "what depends on it waits");
	tap_ok(!is_sync_file(fds[0]) && !is_sync_file(fds[1]) && !is_sync_file(fds[2]),
	       "neither it nor what waits for it becomes a kernel fence");
	tap_ok(!is_readable(fds[0], 0), "its descriptor is not ready");

	gate_open(&gate);
	tap_eq(accel_wait_group_events(ARRAY_SIZE(events), events), 0,
	       "it ends when it is told to");
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		tap_ok(is_readable(fds[i], PATIENCE_MS), "and descriptor %zu is then ready", i);
		close(fds[i]);
	}
	tap_ok(rig_works(&lasting), "its queue goes on working");
	accel_queue_destroy(plain.queue);
	accel_queue_destroy(second.queue);
	accel_queue_destroy(lasting.queue);
}

/* One copy releases both queues, and the lower one, which launched last, has only a fill. */
static void test_copy_beside_a_higher_kernel(void)
{
	struct rig high = rig_with_queue(&rig,
					 ACCEL_QUEUE_HIGH_PRIORITY | ACCEL_QUEUE_LONG_RUNNING);
	struct accel_buffer *flag = rig_buffer(&rig, sizeof(uint32_t), 0);
	struct test_args args = { .a = accel_buffer_address(flag) };
	struct rig low = rig_with_queue(&rig, 0);
	struct rig copier = rig_with_queue(&rig, 0);
	accel_event copied = NULL;
	struct gate gate;

	must(rig_launch(&low, TEST_ENTRY_EMPTY, 1, args, NULL));
	must(rig_launch(&high, TEST_ENTRY_EMPTY, 1, args, NULL));
	must(accel_queue_finish(low.queue) ?: accel_queue_finish(high.queue));
	gate_close(&gate, &rig);
	must(accel_queue_depend(copier.queue, 1, &gate.event));
	must(accel_async_fill(copier.queue, accel_at(flag, 0), "", 1, 1, &copied));
	must(accel_queue_depend(low.queue, 1, &copied));
	must(accel_async_fill(low.queue, accel_at(flag, 0), "\1", 1, 1, NULL));
	must(accel_queue_depend(high.queue, 1, &copied));
	must(rig_launch(&high, TEST_ENTRY_AWAIT, 1, args, NULL));
	/* Time for both to reach their waits. */
	usleep(50000);
	gate_open(&gate);
	tap_eq(accel_queue_finish(low.queue) ?: accel_queue_finish(high.queue), 0,
	       "a fill does not wait for a kernel of a higher priority");
	accel_event_release(copied);
	accel_queue_destroy(copier.queue);
	accel_queue_destroy(low.queue);
	accel_queue_destroy(high.queue);
	accel_buffer_destroy(flag);
}

static void test_dma_buf(void)
{
	struct rig lasting = rig_with_queue(&rig, ACCEL_QUEUE_LONG_RUNNING);
	struct accel_buffer *buffer = rig_buffer(&rig, 1, ACCEL_BUFFER_HOST);
	struct accel_buffer *behind = rig_buffer(&rig, 1, ACCEL_BUFFER_HOST);
	struct rig plain = rig_with_queue(&rig, 0);
	struct gate gate;

	gate_close(&gate, &lasting);
	must(accel_async_fill(lasting.queue, accel_at(buffer, 0), "\7", 1, 1, NULL));
	refused(accel_buffer_export(buffer), -EBUSY, "long-running",
		"a buffer that a long-running job uses cannot be exported");
	must(accel_queue_depend(plain.queue, 1, &gate.event));
	must(accel_async_fill(plain.queue, accel_at(behind, 0), "\7", 1, 1, NULL));
	tap_eq(accel_buffer_export(behind), -EBUSY, "nor can one whose job waits for such a job");
	gate_open(&gate);
	accel_queue_destroy(plain.queue);
	accel_buffer_destroy(behind);
	must(accel_async_fill(lasting.queue, accel_at(buffer, 0), "\7", 1, 1, NULL));
	must(accel_queue_finish(lasting.queue));

	close(must(accel_buffer_export(buffer)));
	refused(accel_async_fill(lasting.queue, accel_at(buffer, 0), "\7", 1, 1, NULL), -EINVAL,
		"dma-buf", "and an exported one cannot be used by such a job");
	accel_buffer_destroy(buffer);
	accel_queue_destroy(lasting.queue);
}

static void *open_soon(void *gate)
{
	usleep(100000);
	gate_open(gate);
	return NULL;
}

/* The driver cannot wait for a socket, so libaccel holds the fill back. */
static void test_export_of_a_held_job(void)
{
	struct rig lasting = rig_with_queue(&rig, ACCEL_QUEUE_LONG_RUNNING);
	struct accel_buffer *buffer = rig_buffer(&rig, 1, ACCEL_BUFFER_HOST);
	accel_event imported = NULL;
	struct gate gate;
	pthread_t opener;
	int socket, fd;
	void *byte;

	gate_close(&gate, &lasting);
	socket = must(accel_event_export(gate.event));
	must(accel_event_import(socket, &imported));
	must(accel_queue_depend(rig.queue, 1, &imported));
	must(accel_async_fill(rig.queue, accel_at(buffer, 0), "\7", 1, 1, NULL));
	must(accel_buffer_map(buffer, &byte));
	tap_require(!pthread_create(&opener, NULL, open_soon, &gate));
	fd = must(accel_buffer_export(buffer));
	tap_ok(is_readable(fd, PATIENCE_MS) && all_equal(byte, 1, 7),
	       "a dma-buf is not ready before a job that was held on the host");

	pthread_join(opener, NULL);
	close(fd);
	close(socket);
	accel_event_release(imported);
	accel_buffer_destroy(buffer);
	accel_queue_destroy(lasting.queue);
}

static void set_fence_timeout(unsigned int ms)
{
	FILE *file = fopen(FENCE_TIMEOUT, "we");

	tap_require(file && fprintf(file, "%u", ms) > 0 && !fclose(file));
}

/* This comes before the process has shared anything. */
static void test_dependency_shares_nothing(void)
{
	accel_event after = NULL;
	struct rig slow, idle;
	struct slog slog;
	int fd;

	set_fence_timeout(1);
	rig_open(&slow, 0);
	idle = rig_with_queue(&slow, 0);
	slog_begin(&slog, &slow, GROUPS, TURNS, false);
	must(accel_queue_depend(rig.queue, 1, &slog.event));
	must(accel_async_marker(rig.queue, &after));
	tap_ok(outlasts_the_watchdog(after), "a job that another context depends on has no limit");
	set_fence_timeout(USUAL_FENCE_TIMEOUT_MS);

	fd = must(accel_event_export(after));
	tap_ok(is_sync_file(fd) && !is_readable(fd, 0),
	       "the other's event can still be a sync_file");
	slog_hasten(&slog, &idle);
	tap_ok(slog_end(&slog, &slow) && !accel_wait_group_events(1, &after), "and both end");
	close(fd);
	accel_queue_destroy(idle.queue);
	rig_close(&slow);
}

static void test_shared_fence(void)
{
	struct slog slog;
	struct rig slow;
	int fd;

	set_fence_timeout(1);
	rig_open(&slow, 0);
	slog_begin(&slog, &slow, GROUPS, TURNS, false);
	tap_ok(outlasts_the_watchdog(slog.event), "a job with progress has no limit by itself");
	fd = must(accel_event_export(slog.event));
	refused(accel_wait_group_events(1, &slog.event), -ETIMEDOUT, "shared fence",
		"but it has once its event is exported");
	tap_ok(is_readable(fd, PATIENCE_MS), "so the sync_file signals");
	set_fence_timeout(USUAL_FENCE_TIMEOUT_MS);

	close(fd);
	accel_buffer_destroy(slog.counts);
	accel_buffer_destroy(slog.flag);
	rig_close(&slow);
}

int main(void)
{
	rig_open(&rig, 0);
	if (rig.info.backend == ACCEL_BACKEND_DRM)
		test_dependency_shares_nothing();
	test_persistent_kernel();
	test_copy_beside_a_higher_kernel();
	if (rig.info.backend == ACCEL_BACKEND_DRM) {
		test_dma_buf();
		test_export_of_a_held_job();
		test_shared_fence();
	}
	rig_close(&rig);
	return tap_done();
}
