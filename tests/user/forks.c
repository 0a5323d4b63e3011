// SPDX-License-Identifier: MIT
/* A forked child releases all that it inherited, as its exit handlers would. */
#include <glob.h>
#include <unistd.h>

#include "fixture.h"

#define BYTES (64 * KIB)

static struct accel_buffer *on_device, *on_host;
static accel_event filled;
static struct rig rig;

static void release_all(void)
{
	accel_event_release(filled);
	accel_buffer_destroy(on_device);
	accel_buffer_destroy(on_host);
	rig_close(&rig);
}

#ifdef __SANITIZE_ADDRESS__
static size_t threads_awake(void)
{
	size_t count = 0;
	glob_t threads;

	tap_require(!glob("/proc/self/task/*/stat", 0, NULL, &threads));
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		FILE *file = fopen(threads.gl_pathv[i], "re");
		char state;

		if (!file)
			continue;
		count += fscanf(file, "%*d (%*[^)]) %c", &state) == 1 && state != 'S';
		fclose(file);
	}
	globfree(&threads);
	return count;
}
#endif

/*
 * Unlike the C library's, the allocator of GCC 12's ASan stays locked in the child if another
 * thread was inside it. So with ASan, wait until only this thread is awake.
 */
static pid_t fork_safely(void)
{
#ifdef __SANITIZE_ADDRESS__
	uint64_t deadline = now_ns() + PATIENCE_MS * MS;

	while (threads_awake() > 1) {
		tap_require(now_ns() < deadline);
		usleep(1000);
	}
#endif
	return fork();
}

/* With @own, the child then shows that it can make objects of its own. */
static bool child_releases_all(bool own)
{
	pid_t child = fork_safely();

	tap_require(child >= 0);
	if (!child) {
		alarm(PATIENCE_MS / 1000);
		release_all();
		if (own)
			rig_open(&rig, 0);
		_exit(own && !rig_works(&rig));
	}
	return child_succeeds(child);
}

static bool holds(struct accel_buffer *buffer, char value)
{
	static char data[BYTES];

	rig_read(&rig, buffer, data, BYTES);
	return all_equal(data, BYTES, value);
}

int main(void)
{
	struct gate gate;

	rig_open(&rig, 0);
	on_device = rig_buffer(&rig, BYTES, 0);
	on_host = rig_buffer(&rig, BYTES, ACCEL_BUFFER_HOST);
	must(accel_async_fill(rig.queue, accel_at(on_device, 0), "d", 1, BYTES, &filled));
	must(accel_queue_finish(rig.queue));
	tap_ok(child_releases_all(true), "a child releases idle objects, and makes its own");
	tap_ok(holds(on_device, 'd'), "the parent's buffer is intact");

	gate_close(&gate, &rig);
	must(accel_async_fill(rig.queue, accel_at(on_host, 0), "h", 1, BYTES, &filled));
	tap_ok(child_releases_all(false), "a child does not wait for its parent's jobs");
	gate_open(&gate);
	tap_ok(holds(on_host, 'h') && rig_works(&rig), "and they run to their end");
	release_all();
	return tap_done();
}
