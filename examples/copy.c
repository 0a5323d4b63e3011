// SPDX-License-Identifier: MIT
/* Send a text to the device and back. Run it with: ferry run -- build/examples/copy */
#include <accel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(int result)
{
	if (result < 0) {
		fprintf(stderr, "copy: %s\n", accel_last_error());
		exit(EXIT_FAILURE);
	}
}

int main(void)
{
	char text[] = "There and back again", back[sizeof(text)] = "";
	struct accel_device *device;
	struct accel_context *context;
	struct accel_queue *queue;
	struct accel_buffer *buffer;
	accel_event event = NULL;

	check(accel_device_open(0, &device));
	check(accel_context_create(device, &context));
	check(accel_queue_create(context, &queue));
	check(accel_buffer_create(context, sizeof(text), 0, &buffer));

	/* The first copy makes the event, the second extends it, and the wait releases it. */
	check(accel_async_copy(queue, accel_at(buffer, 0), accel_host(text), sizeof(text), &event));
	check(accel_async_copy(queue, accel_host(back), accel_at(buffer, 0), sizeof(back), &event));
	check(accel_wait_group_events(1, &event));
	puts(back);

	accel_buffer_destroy(buffer);
	accel_queue_destroy(queue);
	accel_context_destroy(context);
	accel_device_close(device);
	return strcmp(text, back) ? EXIT_FAILURE : EXIT_SUCCESS;
}
