// SPDX-License-Identifier: MIT
/* The peak memory of a process and of its cores, for one launch in chip time of so many groups. */
#include <accel.h>
#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <sys/resource.h>

static void must(int error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", accel_last_error());
}

static void run(struct accel_context *context, const char *path, uint64_t groups)
{
	const struct accel_grid grid = { .dimensions = 1,
					 .groups = { groups },
					 .local_size = { 4 } };
	g_autofree char *file = NULL;
	const uint32_t rounds = 4;
	struct accel_kernel *kernel;
	struct accel_buffer *buffer;
	struct accel_image *image;
	struct accel_queue *queue;
	gsize size;

	if (!g_file_get_contents(path, &file, &size, NULL))
		errx(EXIT_FAILURE, "cannot read %s", path);
	must(accel_queue_create(context, &queue));
	must(accel_buffer_create(context, 1024, 0, &buffer));
	must(accel_image_create(context, file, size, &image));
	must(accel_kernel_create(image, "divide", &kernel));
	must(accel_kernel_set_buffer(kernel, 0, buffer, 0));
	must(accel_kernel_set_value(kernel, 1, &rounds, sizeof(rounds)));
	must(accel_async_launch_kernel(queue, kernel, &grid, sizeof(grid), NULL));
	must(accel_queue_finish(queue));

	accel_kernel_destroy(kernel);
	accel_image_destroy(image);
	accel_buffer_destroy(buffer);
	accel_queue_destroy(queue);
}

int main(int argc, char **argv)
{
	struct accel_context *context;
	struct accel_device *device;
	struct rusage self, cores;
	gint64 start_us;

	if (argc != 3)
		errx(EXIT_FAILURE, "usage: groups IMAGE GROUPS");
	must(accel_device_open(0, &device));
	must(accel_context_create(device, &context));
	start_us = g_get_monotonic_time();
	run(context, argv[1], g_ascii_strtoull(argv[2], NULL, 10));
	printf("time %.3f\n", (double)(g_get_monotonic_time() - start_us) / 1e3);
	accel_context_destroy(context);
	accel_device_close(device);

	getrusage(RUSAGE_SELF, &self);
	getrusage(RUSAGE_CHILDREN, &cores);
	printf("memory %.2f\n", (double)(self.ru_maxrss + cores.ru_maxrss) / 1024);
	return EXIT_SUCCESS;
}
