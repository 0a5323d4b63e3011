// SPDX-License-Identifier: MIT
/* Every command but a launch, as one descriptor for a copy engine, or as an empty job. */

#include "contents.h"
#include "driver.h"

/* One end of a rectangular transfer: its first byte, and its pitches. */
struct side {
	struct accel_place place;
	size_t line_pitch;
	size_t plane_pitch;
};

/* Where a transfer's job goes. */
struct target {
	struct accel_queue *queue;
	accel_event *fence;
};

static struct accel_place in_device(const pocl_mem_identifier *id, size_t offset)
{
	return accel_at(ferry_memory_buffer(id), offset);
}

static struct side rect_side(struct accel_place base, const size_t origin[3], size_t line_pitch,
			     size_t plane_pitch)
{
	base.offset += origin[0] + origin[1] * line_pitch + origin[2] * plane_pitch;
	return (struct side){ base, line_pitch, plane_pitch };
}

/* For an image of a buffer, @id is that of the object that has the storage. */
static struct side image_side(cl_mem image, const pocl_mem_identifier *id, const size_t origin[3])
{
	size_t offset = ferry_pixel_offset(image, origin);
	cl_mem storage = image;

	POCL_CONVERT_SUBBUFFER_OFFSET(storage, offset);
	return (struct side){ in_device(id, offset), ferry_line_pitch(image),
			      image->image_slice_pitch };
}

/* The other end of an image's transfer, where a pitch of 0 means tightly packed. */
static struct side pixels_side(struct accel_place place, cl_mem image, const size_t region[3],
			       size_t row_pitch, size_t slice_pitch)
{
	if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
		row_pitch = slice_pitch;
	row_pitch = row_pitch ?: region[0] * ferry_pixel_bytes(image);
	return (struct side){ place, row_pitch, slice_pitch ?: row_pitch * region[1] };
}

static struct accel_shape shape_of(struct side dst, struct side src, const size_t region[3],
				   size_t element_bytes)
{
	return (struct accel_shape){
		.line_bytes = region[0] * element_bytes,
		.lines = region[1],
		.planes = region[2],
		.src_line_pitch = src.line_pitch,
		.src_plane_pitch = src.plane_pitch,
		.dst_line_pitch = dst.line_pitch,
		.dst_plane_pitch = dst.plane_pitch,
	};
}

static int copy(struct target to, struct accel_place dst, struct accel_place src, size_t size)
{
	return accel_async_copy(to.queue, dst, src, size, to.fence);
}

static int copy_region(struct target to, struct side dst, struct side src, const size_t region[3],
		       size_t element_bytes)
{
	struct accel_shape shape = shape_of(dst, src, region, element_bytes);

	return accel_async_copy_3d(to.queue, dst.place, src.place, &shape, to.fence);
}

static int do_nothing(struct target to)
{
	return accel_async_marker(to.queue, to.fence);
}

static int read_rect(struct target to, const _cl_command_read_rect *c)
{
	struct side dst = rect_side(accel_host(c->dst_host_ptr), c->host_origin, c->host_row_pitch,
				    c->host_slice_pitch);
	struct side src = rect_side(in_device(c->src_mem_id, 0), c->buffer_origin,
				    c->buffer_row_pitch, c->buffer_slice_pitch);

	return copy_region(to, dst, src, c->region, 1);
}

static int write_rect(struct target to, const _cl_command_write_rect *c)
{
	struct side dst = rect_side(in_device(c->dst_mem_id, 0), c->buffer_origin,
				    c->buffer_row_pitch, c->buffer_slice_pitch);
	struct side src = rect_side(accel_host(c->src_host_ptr), c->host_origin, c->host_row_pitch,
				    c->host_slice_pitch);

	return copy_region(to, dst, src, c->region, 1);
}

static int copy_rect(struct target to, const _cl_command_copy_rect *c)
{
	struct side dst = rect_side(in_device(c->dst_mem_id, 0), c->dst_origin, c->dst_row_pitch,
				    c->dst_slice_pitch);
	struct side src = rect_side(in_device(c->src_mem_id, 0), c->src_origin, c->src_row_pitch,
				    c->src_slice_pitch);

	return copy_region(to, dst, src, c->region, 1);
}

static int read_image(struct target to, const _cl_command_read_image *c)
{
	struct side dst;

	if (c->dst_host_ptr)
		dst = pixels_side(accel_host(c->dst_host_ptr), c->src, c->region, c->dst_row_pitch,
				  c->dst_slice_pitch);
	else
		dst = pixels_side(in_device(c->dst_mem_id, c->dst_offset), c->src, c->region, 0, 0);
	return copy_region(to, dst, image_side(c->src, c->src_mem_id, c->origin), c->region,
			   ferry_pixel_bytes(c->src));
}

static int write_image(struct target to, const _cl_command_write_image *c)
{
	struct side src;

	if (c->src_host_ptr)
		src = pixels_side(accel_host(c->src_host_ptr), c->dst, c->region, c->src_row_pitch,
				  c->src_slice_pitch);
	else
		src = pixels_side(in_device(c->src_mem_id, c->src_offset), c->dst, c->region, 0, 0);
	return copy_region(to, image_side(c->dst, c->dst_mem_id, c->origin), src, c->region,
			   ferry_pixel_bytes(c->dst));
}

static int copy_image(struct target to, const _cl_command_copy_image *c)
{
	return copy_region(to, image_side(c->dst, c->dst_mem_id, c->dst_origin),
			   image_side(c->src, c->src_mem_id, c->src_origin), c->region,
			   ferry_pixel_bytes(c->src));
}

static int fill_image(struct target to, cl_mem image, const _cl_command_fill_image *c)
{
	struct side dst = image_side(image, c->mem_id, c->origin);
	struct accel_shape shape = shape_of(dst, dst, c->region, c->pixel_size);

	return accel_async_fill_3d(to.queue, dst.place, c->fill_pixel, c->pixel_size, &shape,
				   to.fence);
}

/* Copy what a mapping covers, and no byte beside it: another mapping may cover that. */
static int copy_mapping(struct target to, cl_mem mem, const pocl_mem_identifier *id,
			const mem_mapping_t *map, bool to_host)
{
	struct side device = { .place = in_device(id, map->offset) };
	size_t region[3] = { map->size, 1, 1 };
	struct side host;

	if (mem->is_image) {
		device = image_side(mem, id, map->origin);
		region[0] = map->region[0] * ferry_pixel_bytes(mem);
		region[1] = map->region[1];
		region[2] = map->region[2];
	} else if (map->region[1]) {
		/* Rows of a 2D image of this buffer, whose width is in bytes. */
		device.line_pitch = map->row_pitch;
		region[0] = map->region[0];
		region[1] = map->region[1];
	}
	host = device;
	host.place = accel_host(map->host_ptr);
	return to_host ? copy_region(to, host, device, region, 1) :
			 copy_region(to, device, host, region, 1);
}

static int map(struct target to, cl_mem mem, const _cl_command_map *c)
{
	if (c->mapping->map_flags & CL_MAP_WRITE_INVALIDATE_REGION)
		return do_nothing(to);
	return copy_mapping(to, mem, c->mem_id, c->mapping, true);
}

static int unmap(struct target to, cl_mem mem, const _cl_command_unmap *c)
{
	if (c->mapping->map_flags == CL_MAP_READ)
		return do_nothing(to);
	return copy_mapping(to, mem, c->mem_id, c->mapping, false);
}

/* In a context with another driver's device, PoCL moves an object through its host copy. */
static int migrate(struct target to, cl_mem mem, const _cl_command_migrate *c)
{
	switch (c->type) {
	case ENQUEUE_MIGRATE_TYPE_D2H:
		return copy(to, accel_host(mem->mem_host_ptr), in_device(c->mem_id, 0), mem->size);
	case ENQUEUE_MIGRATE_TYPE_H2D:
		return copy(to, in_device(c->mem_id, 0), accel_host(mem->mem_host_ptr), mem->size);
	default:
		return do_nothing(to);
	}
}

static int start_job(struct target to, const _cl_command_node *node)
{
	cl_mem mem = node->sync.event.event->mem_objs[0];
	const _cl_command_t *c = &node->command;

	switch (node->type) {
	case CL_COMMAND_READ_BUFFER:
		return copy(to, accel_host(c->read.dst_host_ptr),
			    in_device(c->read.src_mem_id, c->read.offset), c->read.size);
	case CL_COMMAND_WRITE_BUFFER:
		return copy(to, in_device(c->write.dst_mem_id, c->write.offset),
			    accel_host(c->write.src_host_ptr), c->write.size);
	case CL_COMMAND_COPY_BUFFER:
		return copy(to, in_device(c->copy.dst_mem_id, c->copy.dst_offset),
			    in_device(c->copy.src_mem_id, c->copy.src_offset), c->copy.size);
	case CL_COMMAND_FILL_BUFFER:
		return accel_async_fill(to.queue,
					in_device(c->memfill.dst_mem_id, c->memfill.offset),
					c->memfill.pattern, c->memfill.pattern_size,
					c->memfill.size, to.fence);
	case CL_COMMAND_READ_BUFFER_RECT:
		return read_rect(to, &c->read_rect);
	case CL_COMMAND_WRITE_BUFFER_RECT:
		return write_rect(to, &c->write_rect);
	case CL_COMMAND_COPY_BUFFER_RECT:
		return copy_rect(to, &c->copy_rect);
	case CL_COMMAND_READ_IMAGE:
	case CL_COMMAND_COPY_IMAGE_TO_BUFFER:
		return read_image(to, &c->read_image);
	case CL_COMMAND_WRITE_IMAGE:
	case CL_COMMAND_COPY_BUFFER_TO_IMAGE:
		return write_image(to, &c->write_image);
	case CL_COMMAND_COPY_IMAGE:
		return copy_image(to, &c->copy_image);
	case CL_COMMAND_FILL_IMAGE:
		/* The event has only the storage of an image of a buffer. */
		return fill_image(to, node->memobj_count ? node->memobj_list[0] : mem,
				  &c->fill_image);
	case CL_COMMAND_MAP_BUFFER:
	case CL_COMMAND_MAP_IMAGE:
		return map(to, mem, &c->map);
	case CL_COMMAND_UNMAP_MEM_OBJECT:
		return unmap(to, mem, &c->unmap);
	case CL_COMMAND_MIGRATE_MEM_OBJECTS:
		return migrate(to, mem, &c->migrate);
	default:
		return do_nothing(to);
	}
}

/* As ferry_transfer_start(), for a command whose objects are in place. */
int ferry_transfer_start_job(const _cl_command_node *node, struct accel_queue *queue,
			     accel_event *fence)
{
	struct target to = { queue, fence };
	const _cl_command_svm_cpy *c = &node->command.svm_memcpy;

	/* PoCL turns such a copy into a buffer's command if either end is shared virtual memory. */
	if (node->type == CL_COMMAND_SVM_MEMCPY)
		return copy(to, accel_host(c->dst), accel_host(c->src), c->size);
	return node->sync.event.event->num_buffers ? start_job(to, node) : do_nothing(to);
}

/* The object that a command writes to, or NULL. */
cl_mem ferry_transfer_destination(const _cl_command_node *node)
{
	cl_event event = node->sync.event.event;
	cl_mem mem = event->num_buffers ? event->mem_objs[0] : NULL;
	const _cl_command_t *c = &node->command;

	switch (node->type) {
	case CL_COMMAND_WRITE_BUFFER:
	case CL_COMMAND_WRITE_BUFFER_RECT:
	case CL_COMMAND_FILL_BUFFER:
	case CL_COMMAND_FILL_IMAGE:
		return mem;
	case CL_COMMAND_COPY_BUFFER:
		return c->copy.dst;
	case CL_COMMAND_COPY_BUFFER_RECT:
		return c->copy_rect.dst;
	case CL_COMMAND_COPY_IMAGE_TO_BUFFER:
		return c->read_image.dst;
	case CL_COMMAND_WRITE_IMAGE:
	case CL_COMMAND_COPY_BUFFER_TO_IMAGE:
		return ferry_memory_storage(c->write_image.dst);
	case CL_COMMAND_COPY_IMAGE:
		return ferry_memory_storage(c->copy_image.dst);
	case CL_COMMAND_UNMAP_MEM_OBJECT:
		return c->unmap.mapping->map_flags == CL_MAP_READ ? NULL : mem;
	default:
		return NULL;
	}
}

/**
 * ferry_transfer_start() - Start a command's job.
 * @node: The command. PoCL enqueues none of a kind that the device does not advertise.
 * @queue: The queue that takes it.
 * @fence: Takes the job's end.
 *
 * Return: 0, or libaccel's error.
 */
int ferry_transfer_start(const _cl_command_node *node, struct accel_queue *queue,
			 accel_event *fence)
{
	cl_mem written = ferry_transfer_destination(node);
	const struct ferry_access access = { node, queue, &written, !!written };
	int err = ferry_contents_begin(&access) ?: ferry_transfer_start_job(node, queue, fence);

	ferry_contents_end(&access, err ? NULL : *fence);
	return err;
}
