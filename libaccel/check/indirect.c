// SPDX-License-Identifier: MIT
/* The table that tells the checker of the buffers that a kernel reaches through stored pointers. */
#include "check.h"

static int by_address(const void *first, const void *second)
{
	const struct ferry_check_object *a = first, *b = second;

	return (a->address > b->address) - (a->address < b->address);
}

int check_list_indirect(struct accel_buffer *const *buffers, size_t count,
			struct accel_buffer **table)
{
	struct ferry_check_object *objects = calloc(count, sizeof(*objects));
	size_t bytes = count * sizeof(*objects);
	int error;

	if (!objects)
		return fail_no_memory();
	for (size_t i = 0; i < count; i++)
		objects[i] = (struct ferry_check_object){
			.address = accel_buffer_address(buffers[i]),
			.size = buffers[i]->size,
			.space = FERRY_SPACE_GLOBAL,
			.flags = FERRY_OBJECT_INDIRECT,
		};
	qsort(objects, count, sizeof(*objects), by_address);
	error = accel_buffer_create(buffers[0]->context, bytes, 0, table);
	error = error ?: buffer_upload(*table, objects, bytes);
	free(objects);
	return error;
}
