// SPDX-License-Identifier: MIT
/* Kernel images: checked on the host, and then copied to the device. */
#include "image.h"

#include "accel_private.h"
#include "check/check.h"
#include "variables.h"

static int read_image(struct accel_image *image, const struct accel_device_info *device,
		      const void *data, size_t size, struct variables *variables)
{
	struct kernel_table *table = &image->table;
	struct image_file file;
	struct extent note;
	int error;

	error = image_file_open(&file, data, size, device->triple);
	error = error ?: kernel_table_read(table, &file);
	error = error ?: variables_read(variables, &file, device->pointer_bits);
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
	pthread_mutex_lock(&context->image_lock);
	image->id = ++context->last_image_id;
	pthread_mutex_unlock(&context->image_lock);
	return accel_buffer_create(context, size, 0, &image->buffer) ?:
		       buffer_upload(image->buffer, data, size);
}

static int create_variables(struct accel_image *image, struct accel_context *context,
			    const struct variables *variables)
{
	uint32_t bytes = variables->head.initial_bytes;
	uint8_t *initial;
	int error;

	error = accel_buffer_create(context, variables->head.bytes, 0, &image->variables);
	if (error || !bytes)
		return error;
	initial = malloc(bytes);
	if (!initial)
		return fail_no_memory();
	variables_fill(variables, accel_buffer_address(image->variables), initial);
	error = buffer_upload(image->variables, initial, bytes);
	free(initial);
	return error;
}

static int find_variables(struct accel_image *image, struct accel_context *context,
			  const struct variables *variables, const struct accel_image *sibling)
{
	if (!variables->head.bytes)
		return 0;
	if (!sibling)
		return create_variables(image, context, variables);
	if (!sibling->variables || sibling->variables->size != variables->head.bytes)
		return bad_image("has other variables than the rest of its program");
	image->variables = sibling->variables;
	ref_get(&image->variables->refs);
	return 0;
}

static int image_new(struct accel_context *context, const void *data, size_t size,
		     const struct accel_image *sibling, struct accel_image **image)
{
	struct variables variables;
	struct accel_image *made = calloc(1, sizeof(*made));
	int error;

	if (!made)
		return fail_no_memory();
	made->refs = 1;

	error = read_image(made, &context->device->info, data, size, &variables);
	error = error ?: keep_lines(made, data, size);
	error = error ?: upload(made, context, data, size);
	error = error ?: find_variables(made, context, &variables, sibling);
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

int accel_private_image_create(struct accel_context *context, const void *data, size_t size,
			       const struct accel_image *sibling, struct accel_image **image)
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
	error = image_new(context, data, first, sibling, &made);
	if (error)
		return error;
	if (first < size && check_is_on())
		error = image_new(context, (const char *)data + first,
				  size - first - sizeof(struct ferry_twin_trailer), made,
				  &made->twin);
	if (error)
		accel_image_destroy(made);
	else
		*image = made;
	return error;
}

int accel_image_create(struct accel_context *context, const void *data, size_t size,
		       struct accel_image **image)
{
	return accel_private_image_create(context, data, size, NULL, image);
}

const char *accel_image_kernel_name(const struct accel_image *image, unsigned int index)
{
	const struct kernel_table *table = &image->table;

	return index < table->count ? table->strings + table->kernels[index].name : NULL;
}
