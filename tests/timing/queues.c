// SPDX-License-Identifier: MIT
/* Launches in chip time through libaccel: their events, their order, and their failures. */
#include <accel.h>
#include <errno.h>
#include <glib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tap.h"

#define THREADS 3
#define LAUNCHES 8
/* Their steps are many times what the ring holds. */
#define MANY_GROUPS 20000

static struct accel_device *device;
static struct accel_context *context;
static struct accel_buffer *buffer;
static struct accel_image *image;

static void must(int error)
{
	if (error)
		g_error("%s", accel_last_error());
}

static accel_event launch(struct accel_queue *queue, const char *name, uint64_t groups,
			  uint32_t rounds)
{
	const struct accel_grid grid = { .dimensions = 1,
					 .groups = { groups },
					 .local_size = { 4 } };
	struct accel_kernel *kernel;
	accel_event event = NULL;

	must(accel_kernel_create(image, name, &kernel));
	must(accel_kernel_set_buffer(kernel, 0, buffer, 0));
	must(accel_kernel_set_value(kernel, 1, &rounds, sizeof(rounds)));
	must(accel_async_launch_kernel(queue, kernel, &grid, sizeof(grid), &event));
	accel_kernel_destroy(kernel);
	return event;
}

struct times {
	uint64_t start;
	uint64_t end;
};

static struct times times_of(accel_event event)
{
	struct times times;

	must(accel_wait_all(1, &event, ACCEL_FOREVER));
	must(accel_event_get_times(event, &times.start, &times.end));
	accel_event_release(event);
	return times;
}

static uint64_t duration_of(accel_event event)
{
	struct times times = times_of(event);

	return times.end - times.start;
}

static void test_order(struct accel_queue *queue)
{
	accel_event first = launch(queue, "divide", 1, 2000000),
		    second = launch(queue, "divide", 1, 1);
	accel_event fill = NULL;
	struct times a, b, c;
	uint64_t now;

	must(accel_async_fill(queue, accel_at(buffer, 0), "", 1, 4, &fill));
	a = times_of(first);
	b = times_of(second);
	c = times_of(fill);
	must(accel_device_get_time(device, &now));
	/* Four work-items divide in 30 cycles at 600 MHz, and do a few operations more each time. */
	tap_ok(a.end - a.start > 400000000 && a.end - a.start < 500000000,
	       "a duration is chip time");
	tap_ok(a.end <= b.start && b.end <= c.start && c.end <= now,
	       "later jobs and the device's clock come after it");
}

static void test_many_groups(struct accel_queue *queue)
{
	double few = (double)duration_of(launch(queue, "divide", MANY_GROUPS / 10, 1));
	double many = (double)duration_of(launch(queue, "divide", MANY_GROUPS, 1));

	tap_ok(many > 9.9 * few && many < 10.1 * few, "steps that outgrow the ring all arrive");
	tap_eq(duration_of(launch(queue, "divide", 0, 1)), 0,
	       "a launch of no groups takes no time");
}

static uint64_t expected[LAUNCHES];

static void *launch_all(void *queue)
{
	accel_event events[LAUNCHES];
	size_t wrong = 0;

	for (int i = 0; i < LAUNCHES; i++)
		events[i] = launch(queue, "divide", 50 + i, 10 * i);
	for (int i = 0; i < LAUNCHES; i++)
		wrong += duration_of(events[i]) != expected[i];
	return GSIZE_TO_POINTER(wrong);
}

static void test_threads(struct accel_queue *queue)
{
	struct accel_queue *urgent;
	GThread *threads[THREADS];
	size_t wrong = 0;

	for (int i = 0; i < LAUNCHES; i++)
		expected[i] = duration_of(launch(queue, "divide", 50 + i, 10 * i));
	must(accel_queue_create_with_flags(context, ACCEL_QUEUE_HIGH_PRIORITY, &urgent));
	for (int i = 0; i < THREADS; i++)
		threads[i] = g_thread_new("launcher", launch_all, i ? queue : urgent);
	for (int i = 0; i < THREADS; i++)
		wrong += GPOINTER_TO_SIZE(g_thread_join(threads[i]));
	tap_eq(wrong, 0, "each launch keeps its own time, among other threads' and queues'");
	accel_queue_destroy(urgent);
}

static void test_failures(struct accel_queue *queue)
{
	accel_event gate = NULL, event;
	int ends[2];

	/* An imported descriptor that is closed with no status has failed. */
	must(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
	must(accel_event_import(ends[0], &gate));
	must(accel_queue_depend(queue, 1, &gate));
	event = launch(queue, "divide", 1, 1);
	tap_eq(accel_wait_all(1, &event, 30000000), -ETIME, "a launch waits for its dependency");
	close(ends[1]);
	tap_eq(accel_wait_group_events(1, &event), -ECANCELED, "and fails with it");
	accel_event_release(gate);
	close(ends[0]);
	tap_eq(duration_of(launch(queue, "divide", 50, 0)), expected[0], "the next one is timed");

	event = launch(queue, "stray", 40, 1);
	tap_eq(accel_wait_group_events(1, &event), -EIO, "a fault reaches the launch's event");
	tap_ok(strstr(accel_last_error(), "stray"), "and names the kernel");
}

int main(int argc, char **argv)
{
	g_autofree char *file = NULL;
	struct accel_queue *queue;
	gsize size;

	if (argc != 2 || !g_file_get_contents(argv[1], &file, &size, NULL))
		g_error("give the image of queues.cl");
	must(accel_device_open(0, &device));
	must(accel_context_create(device, &context));
	must(accel_queue_create(context, &queue));
	must(accel_buffer_create(context, 1024, 0, &buffer));
	must(accel_image_create(context, file, size, &image));

	test_order(queue);
	test_many_groups(queue);
	test_threads(queue);
	test_failures(queue);

	accel_image_destroy(image);
	accel_buffer_destroy(buffer);
	accel_queue_destroy(queue);
	accel_context_destroy(context);
	accel_device_close(device);
	return tap_done();
}
