// SPDX-License-Identifier: MIT
/* Events as descriptors, and dependencies across contexts, devices and processes. */
#include <linux/sync_file.h>
#include <poll.h>
#include <semaphore.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "fixture.h"

#define MANY_DEPENDENCIES 40

static struct rig rig;

static bool readable(int fd, int timeout_ms)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, timeout_ms) == 1;
}

static void post(int status, void *semaphore)
{
	must(status);
	sem_post(semaphore);
}

static void test_polling(void)
{
	struct epoll_event ready = { .events = EPOLLIN };
	struct accel_queue *other = rig_queue(&rig);
	int epoll = epoll_create1(0), early, fd;
	accel_event event = NULL, imported = NULL;
	struct sync_file_info info = {};
	uint64_t start, end;
	struct gate gate;
	sem_t called;

	must(accel_async_marker(other, &event));
	early = must(accel_event_export(event));
	gate_close(&gate, &rig);
	must(accel_async_marker(rig.queue, &event));
	must(accel_async_marker(other, &event));
	fd = must(accel_event_export(event));
	tap_eq(!ioctl(fd, SYNC_IOC_FILE_INFO, &info), rig.info.backend == ACCEL_BACKEND_DRM,
	       "an export is a sync_file through the driver");
	tap_ok(readable(early, PATIENCE_MS), "it is a snapshot, which later jobs do not extend");

	tap_require(!epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &ready));
	must(accel_event_import(fd, &imported));
	sem_init(&called, 0, 0);
	must(accel_event_add_callback(imported, post, &called));
	tap_ok(!readable(fd, 20) && !epoll_wait(epoll, &ready, 1, 0), "it is quiet while pending");
	tap_eq(accel_wait_all(1, &imported, 10 * MS), -ETIME, "its import is pending too");
	tap_eq(accel_wait_any(1, &imported, 10 * MS), -ETIME, "in a wait for any as well");
	gate_open(&gate);
	tap_eq(epoll_wait(epoll, &ready, 1, PATIENCE_MS), 1, "epoll sees it end");
	tap_ok(!sem_wait(&called) && readable(fd, 0), "so do a callback on the import, and poll");
	tap_eq(accel_event_get_times(imported, &start, &end), -ENODATA, "an import has no times");
	must(accel_wait_group_events(1, &imported));
	close(fd);

	accel_queue_destroy(other);
	fd = must(accel_event_export(event));
	tap_ok(readable(fd, 0), "an event can be exported after its queue has gone");
	accel_event_release(event);
	close(fd);
	close(early);
	close(epoll);
}

/* Data flows from the rig, through the host, to @peer, with no wait in between. */
static void test_dependency(unsigned int device, bool by_descriptor, const char *name)
{
	accel_event sent[MANY_DEPENDENCIES] = {}, received = NULL;
	struct accel_queue *queues[MANY_DEPENDENCIES];
	const size_t pitch = getpagesize() / DEBUG_WRITE_PINS + 1;
	const struct accel_shape gather = { 1, MANY_DEPENDENCIES, 1, pitch, 0, 1, 0 };
	uint8_t *bytes = zeroes(MANY_DEPENDENCIES * pitch), result[MANY_DEPENDENCIES];
	struct accel_buffer *buffer;
	struct gate gate;
	struct rig peer;

	rig_open(&peer, device);
	buffer = rig_buffer(&peer, sizeof(result), 0);
	gate_close(&gate, &rig);
	for (int i = 0; i < MANY_DEPENDENCIES; i++) {
		queues[i] = i < 4 ? rig_queue(&rig) : NULL;
		must(accel_queue_depend(queues[i % 4], 1, &gate.event));
		must(accel_async_fill(queues[i % 4], accel_host(&bytes[i * pitch]), "x", 1, 1,
				      &sent[i]));
		if (by_descriptor) {
			int fd = must(accel_event_export(sent[i]));

			accel_event_release(sent[i]);
			sent[i] = NULL;
			must(accel_event_import(fd, &sent[i]));
			close(fd);
		}
	}
	must(accel_queue_depend(peer.queue, MANY_DEPENDENCIES, sent));
	must(accel_async_copy_3d(peer.queue, accel_at(buffer, 0), accel_host(bytes), &gather,
				 &received));
	tap_eq(accel_wait_all(1, &received, 20 * MS), -ETIME, "a job waits for %s", name);
	gate_open(&gate);
	rig_read(&peer, buffer, result, sizeof(result));
	tap_ok(all_equal(result, sizeof(result), 'x'), "and then sees what they wrote");

	must(accel_wait_group_events(MANY_DEPENDENCIES, sent));
	accel_event_release(received);
	for (int i = 0; i < MANY_DEPENDENCIES; i++)
		accel_queue_destroy(queues[i]);
	accel_buffer_destroy(buffer);
	rig_close(&peer);
	free(bytes);
}

static void test_failure(void)
{
	struct accel_buffer *buffer = rig_buffer(&rig, sizeof(uint32_t), 0);
	accel_event doomed = NULL, imported = NULL, first = NULL, second = NULL;
	struct accel_queue *other = rig_queue(&rig);
	struct gate gate;
	struct rig peer;
	int fd;

	rig_open(&peer, 1);
	gate_close(&gate, &peer);
	must(rig_launch(&peer, TEST_ENTRY_TRAP, 1, (struct test_args){}, &doomed));
	fd = must(accel_event_export(doomed));
	must(accel_event_import(fd, &imported));
	must(accel_queue_depend(rig.queue, 1, &doomed));
	must(accel_async_fill(rig.queue, accel_at(buffer, 0), "x", 1, 1, &first));
	must(accel_async_fill(rig.queue, accel_at(buffer, 1), "\1", 1, 1, &first));
	must(accel_queue_depend(other, 1, &first));
	must(accel_async_fill(other, accel_at(buffer, 2), "x", 1, 1, &second));
	gate_open(&gate);

	tap_eq(accel_wait_group_events(1, &imported), -EIO, "a descriptor carries its error");
	tap_eq(accel_wait_group_events(1, &second), -ECANCELED,
	       "a failure reaches every dependant");
	tap_ok(strstr(accel_last_error(), "depends on failed"), "with a message that says so");
	tap_eq(accel_queue_finish(rig.queue), -ECANCELED, "finishing the queue reports it");
	tap_eq(rig_word(&rig, buffer), 0x100, "the dependants did not run, but the next job did");

	must(accel_queue_depend(rig.queue, 1, &doomed));
	must(accel_async_marker(rig.queue, NULL));
	tap_eq(accel_queue_finish(rig.queue), -ECANCELED,
	       "an event that has failed already counts");
	accel_event_release(first);
	accel_event_release(doomed);
	close(fd);
	accel_queue_destroy(other);
	accel_buffer_destroy(buffer);
	rig_close(&peer);
}

/* Standard input is an event. Say on standard output that a job waits for it. */
static int run_child(void)
{
	accel_event imported = NULL, event = NULL;

	must(accel_event_import(STDIN_FILENO, &imported));
	must(accel_queue_depend(rig.queue, 1, &imported));
	must(accel_async_marker(rig.queue, &event));
	tap_require(accel_wait_all(1, &event, 20 * MS) == -ETIME);
	tap_require(write(STDOUT_FILENO, "!", 1) == 1);
	must(accel_wait_group_events(1, &imported));
	return must(accel_wait_group_events(1, &event));
}

static void test_process(char *program)
{
	posix_spawn_file_actions_t actions;
	int fd, reply[2];
	struct gate gate;
	char byte = 0;
	pid_t child;

	gate_close(&gate, &rig);
	fd = must(accel_event_export(gate.event));
	tap_require(!pipe(reply) && !posix_spawn_file_actions_init(&actions));
	posix_spawn_file_actions_adddup2(&actions, fd, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, reply[1], STDOUT_FILENO);
	tap_require(!posix_spawn(&child, program, &actions, NULL,
				 (char *[]){ program, "child", NULL }, environ));
	posix_spawn_file_actions_destroy(&actions);
	tap_ok(read(reply[0], &byte, 1) == 1 && byte == '!', "another process's job waits");
	gate_open(&gate);
	tap_ok(child_succeeds(child), "and runs once the event has ended");
}

int main(int argc, char **argv)
{
	rig_open(&rig, 0);
	if (argc > 1) {
		int status = run_child();

		rig_close(&rig);
		return status;
	}
	test_polling();
	test_dependency(0, false, "another context's events");
	test_dependency(1, false, "another device's events");
	test_dependency(1, true, "imported events");
	test_failure();
	test_process(argv[0]);
	rig_close(&rig);
	return tap_done();
}
