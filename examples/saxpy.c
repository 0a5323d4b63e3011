// SPDX-License-Identifier: MIT
/*
 * Copy, launch and wait with libaccel alone. Run it with:
 * ferry run -- build/examples/saxpy build/examples/saxpy.img
 */
#include <accel.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNT 4096
#define GROUP 64

static void check(int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", accel_last_error());
}

static struct accel_image *load_image(struct accel_context *context, const char *path)
{
	int fd = open(path, O_RDONLY);
	struct accel_image *image;
	struct stat file;
	void *data;

	if (fd < 0 || fstat(fd, &file))
		err(EXIT_FAILURE, "%s", path);
	/* For a file that cannot be mapped, such as an empty one, libaccel gives the error. */
	data = mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	check(accel_image_create(context, data, file.st_size, &image));
	munmap(data, file.st_size);
	close(fd);
	return image;
}

int main(int argc, char **argv)
{
	struct accel_grid grid = { .dimensions = 1,
				   .groups = { COUNT / GROUP },
				   .local_size = { GROUP } };
	static float x[COUNT], y[COUNT];
	const float a = 2;
	struct accel_device *device;
	struct accel_context *context;
	struct accel_queue *queue;
	struct accel_buffer *x_buffer, *y_buffer;
	struct accel_image *image;
	struct accel_kernel *kernel;
	accel_event event = NULL;
	int right = 0;

	if (argc != 2)
		errx(EXIT_FAILURE, "give the image that \"ferry compile\" made of saxpy.cl");
	for (int i = 0; i < COUNT; i++) {
		x[i] = (float)i;
		y[i] = 1;
	}

	check(accel_device_open(0, &device));
	check(accel_context_create(device, &context));
	check(accel_queue_create(context, &queue));
	check(accel_buffer_create(context, sizeof(x), 0, &x_buffer));
	check(accel_buffer_create(context, sizeof(y), 0, &y_buffer));

	image = load_image(context, argv[1]);
	check(accel_kernel_create(image, "saxpy", &kernel));
	check(accel_kernel_set_value(kernel, 0, &a, sizeof(a)));
	check(accel_kernel_set_buffer(kernel, 1, x_buffer, 0));
	check(accel_kernel_set_buffer(kernel, 2, y_buffer, 0));
	check(accel_kernel_set_local(kernel, 3, GROUP * sizeof(float)));

	/* The queue runs these four jobs in order, and one event covers them all. */
	check(accel_async_copy(queue, accel_at(x_buffer, 0), accel_host(x), sizeof(x), &event));
	check(accel_async_copy(queue, accel_at(y_buffer, 0), accel_host(y), sizeof(y), &event));
	check(accel_async_launch_kernel(queue, kernel, &grid, sizeof(grid), &event));
	check(accel_async_copy(queue, accel_host(y), accel_at(y_buffer, 0), sizeof(y), &event));
	check(accel_wait_group_events(1, &event));

	for (int i = 0; i < COUNT; i++)
		right += y[i] == a * x[i] + 1;
	printf("%d of %d results are right\n", right, COUNT);

	accel_kernel_destroy(kernel);
	accel_image_destroy(image);
	accel_buffer_destroy(x_buffer);
	accel_buffer_destroy(y_buffer);
	accel_queue_destroy(queue);
	accel_context_destroy(context);
	accel_device_close(device);
	return right == COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}
