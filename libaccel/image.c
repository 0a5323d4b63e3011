// SPDX-License-Identifier: MIT
/* Kernel images: checked on the host, and then copied to the device. */
#include "image.h"

#include "check/check.h"

static int read_image(struct accel_image *image, const struct accel_device_info *device,
		      const void *data, size_t size)
{
	struct kernel_table *table = &image->table;
	struct image_file file;
	struct extent note;
	int error;

	error = image_file_open(&file, data, size, device->triple);
	error = error ?: kernel_table_read(table, &file);
	error = error ?: counted_image_read(&image->counted, &file, table->count);
	if (error || !table->head)
		return error;
	image->is_checked = image_file_find_note(&file, FERRY_NOTE_CHECKED, &note);
	return image_file_check_cpu(&file, table->strings + table->head->cpu, device->cpu);
}

static int keep_lines(struct accel_image *image, const void *data, size_t size)
{
	if (!image->table.count)
		return 0;
	image->file = malloc(size);
	if (!image->file)
		return fail_no_memory();
	memcpy(image->file, data, size);
	return 0;
}

static int upload(struct accel_image *image, struct accel_context *context, const void *data,
		  size_t size)
{
	struct accel_queue *queue = NULL;
	int error;

	/* On a queue of its own, where no job of the program's can be in the way. */
	pthread_mutex_lock(&context->image_lock);
	image->id = ++context->last_image_id;
	error = accel_buffer_create(context, size, 0, &image->buffer);
	if (!error)
		error = queue_new(context, 0, &queue);
	if (!error)
		error = accel_async_copy(queue, accel_at(image->buffer, 0), accel_host(data), size,
					 NULL);
	if (!error)
		error = accel_queue_finish(queue);
	accel_queue_destroy(queue);
	pthread_mutex_unlock(&context->image_lock);
	return error;
}

static int image_new(struct accel_context *context, const void *data, size_t size,
		     struct accel_image **image)
{
	struct accel_image *made = calloc(1, sizeof(*made));
	int error;

	if (!made)
		return fail_no_memory();
	made->refs = 1;

	error = read_image(made, &context->device->info, data, size);
	error = error ?: keep_lines(made, data, size);
	error = error ?: upload(made, context, data, size);
	if (error)
		accel_image_destroy(made);
	else
		*image = made;
	return error;
}

/* The size of the file's first image, which is all of it unless it has a twin. */
static size_t first_image_bytes(const char *data, size_t size)
{
	struct ferry_twin_trailer trailer;

	if (size < sizeof(trailer))
		return size;
	memcpy(&trailer, data + size - sizeof(trailer), sizeof(trailer));
	return trailer.magic == FERRY_TWIN_MAGIC && trailer.offset &&
			       trailer.offset < size - sizeof(trailer) ?
		       trailer.offset :
		       size;
}

int accel_image_create(struct accel_context *context, const void *data, size_t size,
		       struct accel_image **image)
{
	struct accel_image *made;
	size_t first;
	int error;

	if (!size)
		return bad_image("is empty: its size is 0");
	if (size > FERRY_MAX_IMAGE_BYTES)
		return bad_image("has %zu bytes, which is over the size limit of %u MiB", size,
				 FERRY_MAX_IMAGE_BYTES >> 20);
	error = check_host_range((void *)data, size, false);
	if (error)
		return error;

	first = first_image_bytes(data, size);
	error = image_new(context, data, first, &made);
	if (error)
		return error;
	if (first < size && check_is_on())
		error = image_new(context, (const char *)data + first,
				  size - first - sizeof(struct ferry_twin_trailer), &made->twin);
	if (error)
		accel_image_destroy(made);
	else
		*image = made;
	return error;
}

const char *accel_image_kernel_name(const struct accel_image *image, unsigned int index)
{
	const struct kernel_table *table = &image->table;

	return index < table->count ? table->strings + table->kernels[index].name : NULL;
}
