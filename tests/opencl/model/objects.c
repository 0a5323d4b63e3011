// SPDX-License-Identifier: MIT
/* A sequence's memory objects, with random flags and shapes. */

#include <string.h>

#include "model.h"

#define SUB_BUFFER_ALIGN 128

/* An image's most pixels across, and lines or slices. With padding, it fits OBJECT_BYTES. */
#define MAX_WIDTH 6
#define MAX_LINES 4

static const cl_image_format format = { CL_RGBA, CL_UNSIGNED_INT8 };

int16_t model[MODEL_BYTES];
struct object objects[OBJECTS];

static unsigned char initial[MODEL_BYTES];

static cl_mem_flags pick_flags(void)
{
	static const cl_mem_flags flags[] = { 0,
					      CL_MEM_ALLOC_HOST_PTR,
					      CL_MEM_USE_HOST_PTR,
					      CL_MEM_USE_HOST_PTR,
					      CL_MEM_COPY_HOST_PTR,
					      CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR };

	return flags[fixture_random(ARRAY_SIZE(flags))];
}

static cl_mem create_image(struct object *image, cl_mem_flags flags, void *data)
{
	static const cl_mem_object_type types[] = {
		CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE2D,
		CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_MEM_OBJECT_IMAGE3D
	};
	cl_mem_object_type type = types[fixture_random(ARRAY_SIZE(types))];
	bool deep = type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
	bool line_array = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
	cl_image_desc desc = { .image_type = type };
	size_t *size = image->size, row, slice;

	size[0] = 1 + fixture_random(MAX_WIDTH);
	size[1] = type == CL_MEM_OBJECT_IMAGE1D ? 1 : 1 + fixture_random(MAX_LINES);
	size[2] = deep ? 2 + fixture_random(MAX_LINES - 1) : 1;
	/* Only an image that is made from host memory may have pitches. */
	row = (size[0] + (data ? fixture_random(3) : 0)) * PIXEL_BYTES;
	slice = row * ((line_array ? 1 : size[1]) + (data ? fixture_random(3) : 0));

	image->type = type;
	image->pitch[0] = line_array ? slice : row;
	image->pitch[1] = slice;
	desc.image_width = size[0];
	desc.image_height = line_array ? 0 : size[1];
	desc.image_depth = size[2];
	desc.image_array_size = line_array ? size[1] : size[2];
	desc.image_row_pitch = data ? row : 0;
	desc.image_slice_pitch = data && (deep || line_array) ? slice : 0;
	return fixture_image(&ocl, flags, &format, &desc, data);
}

static void create_root(unsigned int index)
{
	struct object *root = &objects[index];
	cl_mem_flags flags = pick_flags();
	unsigned char *data = NULL;
	cl_int error;

	*root = (struct object){ .type = CL_MEM_OBJECT_BUFFER,
				 .start = index * OBJECT_BYTES,
				 .size = { OBJECT_BYTES, 1, 1 } };
	if (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR))
		data = initial + root->start;
	if (flags & CL_MEM_USE_HOST_PTR)
		root->host = data;
	for (size_t i = 0; i < OBJECT_BYTES; i++)
		model[root->start + i] = data ? data[i] : UNDEFINED;

	if (index < BUFFERS) {
		root->mem = clCreateBuffer(ocl.context, flags, OBJECT_BYTES, data, &error);
		OCL_CHECK(error);
	} else {
		root->mem = create_image(root, flags, data);
	}
	note("object %u: type %#x, flags %#lx, size %zu,%zu,%zu", index, root->type, flags,
	     root->size[0], root->size[1], root->size[2]);
}

static void create_sub_buffer(struct object *part)
{
	const struct object *parent = &objects[fixture_random(BUFFERS)];
	size_t origin = fixture_random(OBJECT_BYTES / SUB_BUFFER_ALIGN) * SUB_BUFFER_ALIGN;

	*part = *parent;
	part->start += origin;
	part->size[0] = PIXEL_BYTES + fixture_random(OBJECT_BYTES - origin - PIXEL_BYTES + 1);
	part->host = parent->host ? parent->host + origin : NULL;
	part->mem = fixture_sub_buffer(parent->mem, origin, part->size[0]);
}

static void create_image_of_buffer(struct object *part)
{
	size_t pick = fixture_random(BUFFERS + SUB_BUFFERS);
	const struct object *parent = &objects[pick < BUFFERS ? pick : pick + IMAGES];
	cl_image_desc desc = { .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .buffer = parent->mem };
	cl_int error;

	desc.image_width = 1 + fixture_random(parent->size[0] / PIXEL_BYTES);
	*part = *parent;
	part->type = desc.image_type;
	part->size[0] = desc.image_width;
	part->mem = clCreateImage(ocl.context, 0, &format, &desc, NULL, &error);
	if (error) {
		disagree("an image of object %td is refused with %d", parent - objects, error);
		*part = *parent;
		OCL_CHECK(clRetainMemObject(part->mem));
	}
}

/* Commands that use the old one may still be waiting. */
void objects_replace_part(struct object *part)
{
	if (part->mem)
		OCL_CHECK(clReleaseMemObject(part->mem));
	if (part == &objects[OBJECTS - 1])
		create_image_of_buffer(part);
	else
		create_sub_buffer(part);
	note("object %td: type %#x, at byte %zu, size %zu", part - objects, part->type, part->start,
	     part->size[0]);
}

void objects_create(void)
{
	fixture_scramble(initial, sizeof(initial));
	for (unsigned int i = 0; i < ROOTS; i++)
		create_root(i);
	for (unsigned int i = ROOTS; i < OBJECTS; i++)
		objects_replace_part(&objects[i]);
}

void objects_release(void)
{
	for (unsigned int i = 0; i < OBJECTS; i++)
		OCL_CHECK(clReleaseMemObject(objects[i].mem));
	memset(objects, 0, sizeof(objects));
}
