// SPDX-License-Identifier: MIT
/*
 * Usage: user-run-image IMAGE ITEMS GROUP
 * Run k(in, out) as tests/cases describes, with in[i] = 3 * i + 1, and print out[] for each
 * work-item. The first line is the kernel's launch flags and local size.
 */
#include <sys/param.h>

#include "fixture.h"

int main(int argc, char **argv)
{
	struct accel_grid grid = { .dimensions = 1, .flags = ACCEL_GRID_DISCARD_PRINTF };
	struct accel_buffer *in, *out;
	struct accel_kernel_info info;
	struct accel_kernel *kernel;
	struct accel_image *image;
	size_t items, count, size;
	int32_t *words;
	struct rig rig;
	void *data;

	tap_require(argc == 4);
	items = strtoul(argv[2], NULL, 10);
	grid.local_size[0] = strtoul(argv[3], NULL, 10);
	tap_require(grid.local_size[0]);
	grid.groups[0] = items / grid.local_size[0];

	rig_open(&rig, 0);
	data = read_file(argv[1], &size);
	must(accel_image_create(rig.context, data, size, &image));
	must(accel_kernel_create(image, "k", &kernel));
	must(accel_kernel_get_info(kernel, &info, sizeof(info)));

	count = MAX(4096, 16 * items);
	words = zeroes(count * sizeof(*words));
	for (size_t i = 0; i < count; i++)
		words[i] = (int32_t)(3 * i + 1);
	in = rig_buffer(&rig, count * sizeof(*words), 0);
	out = rig_buffer(&rig, count * sizeof(*words), 0);
	rig_write(&rig, in, words, count * sizeof(*words));
	must(accel_kernel_set_buffer(kernel, 0, in, 0));
	must(accel_kernel_set_buffer(kernel, 1, out, 0));
	must(accel_async_launch_kernel(rig.queue, kernel, &grid, sizeof(grid), NULL));
	rig_read(&rig, out, words, items * sizeof(*words));

	printf("%u %u,%u,%u\n", info.flags, info.local_size[0], info.local_size[1],
	       info.local_size[2]);
	for (size_t i = 0; i < items; i++)
		printf("%d\n", words[i]);

	free(words);
	free(data);
	accel_kernel_destroy(kernel);
	accel_image_destroy(image);
	accel_buffer_destroy(in);
	accel_buffer_destroy(out);
	rig_close(&rig);
	return EXIT_SUCCESS;
}
